//! The cases that are timed, at any size.

use std::str::FromStr;

use anyhow::Result;
use finwake_input::{Builtin, CASES, read_case};
use finwake_runner::Job;
use finwake_solver::{Case, DVec2};

/// Those that are timed when none is named.
pub const NAMES: [&str; 4] = ["fluid", "street", "swim", "dkt"];

const FLUID: Builtin = Builtin { name: "fluid", text: include_str!("../fluid.toml") };

/// On a coarser grid no body is left thinner than this many cells, or shorter than the next.
const THINNEST: f64 = 2.0;
const SHORTEST: f64 = 5.0;

/// A grid's size, written as `500x200`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cells(pub [u32; 2]);

impl FromStr for Cells {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let count = |text: &str| text.trim().parse().ok().filter(|&count| count > 0);
        let counts = text.split_once(['x', 'X', '×']).and_then(|(nx, ny)| Some([count(nx)?, count(ny)?]));
        counts.map(Self).ok_or("write it as two whole numbers, such as 500x200")
    }
}

/// A built-in case or a file, with the job's overrides, on its own grid or on one of `cells`.
pub fn workload(job: &Job, name: &str, cells: Option<Cells>) -> Result<Case> {
    let document = job.document(name, &[&[FLUID], CASES].concat())?;
    let mut case = read_case(&document)?;
    let scales = case.check().map_err(|error| document.error(&error.key, error.message))?;
    let Some(Cells([nx, ny])) = cells.filter(|Cells(cells)| cells.map(|count| count as usize) != scales.cells) else {
        return Ok(case);
    };
    // Bodies grow with the side that grows less, and the domain is stretched along the other.
    let cells = DVec2::new(nx.into(), ny.into());
    let longest_cell = scales.bodies.iter().map(|body| (body.thickness / THINNEST).min(body.length / SHORTEST));
    let cell = longest_cell
        .reduce(f64::min)
        .map_or(scales.cell, |longest| (case.domain.size / cells).max_element().min(longest));
    let stretch = cell * cells / case.domain.size;
    // The bodies move as one, so that they keep their distances.
    let middle = case.bodies.iter().map(|body| body.position / case.bodies.len() as f64).sum::<DVec2>();
    case.bodies.iter_mut().for_each(|body| body.position += (stretch - 1.0) * middle);
    for probe in &mut case.probes {
        probe.position += (stretch - 1.0) * if probe.body.is_some() { middle } else { probe.position };
    }
    (case.domain.size, case.domain.cell) = (cell * cells, cell);
    // The Mach number stays, and the cells' Reynolds number does not rise.
    case.time.step = Some(scales.time_step * cell / scales.cell);
    case.fluid.kinematic_viscosity *= (cell / scales.cell).max(1.0);
    case.check().map_err(|error| document.error(&error.key, format!("on {nx} x {ny} cells, {}", error.message)))?;
    Ok(case)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_workload_fits_odd_tall_tiny_and_large_grids_at_its_own_mach_number() {
        for name in NAMES {
            let usual = workload(&Job::default(), name, None).unwrap().check().unwrap();
            for text in ["333x127", "64x4000", "4000x64", "64x64", "4000X4000"] {
                let cells: Cells = text.parse().unwrap();
                let scales = workload(&Job::default(), name, Some(cells)).unwrap().check().unwrap();
                assert_eq!(scales.cells, cells.0.map(|count| count as usize), "{name}");
                assert!(scales.mach <= 1.01 * usual.mach, "{name} on {text}");
            }
        }
    }

    #[test]
    fn a_grid_that_is_misspelt_or_too_small_is_refused() {
        ["500", "0x5", "5x-1", "5x5x5", "1e3x4"]
            .iter()
            .for_each(|text| assert!(text.parse::<Cells>().is_err(), "{text}"));
        let error = workload(&Job::default(), "street", Some(Cells([5, 5]))).unwrap_err();
        assert!(error.is::<finwake_input::BadInput>() && error.to_string().contains("on 5 x 5 cells"), "{error}");
    }
}
