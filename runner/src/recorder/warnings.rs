//! Doubts about a case that is within the limits, each with the way to settle it.

use finwake_record::figures;
use finwake_solver::{Case, Scales};

/// Past each of these, forces are off by several percent.
const HIGH_MACH: f64 = 0.35;
const LONG_RELAXATION: f64 = 2.0;
const FEW_CELLS: f64 = 10.0;
/// A boundary layer is about a body's length over the root of its Reynolds number; this is that many cells.
const THIN_LAYER: f64 = 1.0;

/// `mach` is the largest that the flow is expected to reach, or did.
pub fn of_grid(case: &Case, scales: &Scales, mach: f64) -> Vec<String> {
    let mut warnings = Vec::new();
    if mach > HIGH_MACH {
        warnings.push(format!(
            "The flow reaches Mach {mach:.2} on the lattice, so forces may be several percent off. Set time.step to {} \
             or less.",
            figures(scales.time_step * 0.2 / mach, 2)
        ));
    }
    if scales.relaxation_time > LONG_RELAXATION {
        warnings.push(format!(
            "The time step is long for this viscosity, so the fluid slips on bodies. Remove time.step, or set it to {}.",
            figures(scales.time_step * 0.5 / (scales.relaxation_time - 0.5), 2)
        ));
    }
    let cells = |index: usize| scales.bodies[index].length / scales.cell;
    let layer = |index: usize| (cells(index) / scales.cell_reynolds).sqrt();
    if let Some(index) =
        (0..scales.bodies.len()).find(|index| cells(*index) < FEW_CELLS - 1e-6 || layer(*index) < THIN_LAYER)
    {
        warnings.push(format!(
            "The grid is coarse for {}, which is {} cells long at a Reynolds number of {}. `run --converge` shows how \
             far its results move on finer grids.",
            case.bodies[index].name,
            figures(cells(index), 3),
            figures(cells(index) * scales.cell_reynolds, 2)
        ));
    }
    warnings
}

pub fn unsettled(bodies: &[&str]) -> Option<String> {
    let named = match bodies {
        [] => return None,
        [first, _, _, ..] => format!("{first} and {} more", bodies.len() - 1),
        _ => bodies.join(" and "),
    };
    Some(format!("The means for {named} still change within the window. If you expect a steady state, raise time.end."))
}
