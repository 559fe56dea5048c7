//! A neutrally buoyant disc migrates to the centre line of a Couette flow.

use anyhow::Result;
use finwake_record::Plot;

use super::check::{Check, Evidence};
use super::rig::Rig;

/// Height over the gap, against time in gaps over the walls' relative speed.
#[rustfmt::skip]
const FENG_HU_JOSEPH: &[[f64; 2]] = &[
    [10.0, 0.296], [20.0, 0.35], [30.1, 0.394], [40.1, 0.426], [50.0, 0.448],
    [60.0, 0.464], [70.0, 0.476], [80.0, 0.481], [89.9, 0.487], [100.0, 0.491],
];
#[rustfmt::skip]
const FENG_MICHAELIDES: &[[f64; 2]] = &[
    [3.4, 0.261], [11.5, 0.308], [19.2, 0.35], [25.7, 0.381], [31.9, 0.407],
    [37.9, 0.427], [45.3, 0.446], [52.1, 0.459], [59.3, 0.471], [65.6, 0.477],
    [72.1, 0.483], [77.9, 0.487], [85.6, 0.489], [93.3, 0.493],
];

pub fn run(rig: &Rig) -> Result<Evidence> {
    let about = "A gap of 4 diameters at Re 40, periodic over 10 gaps, at 20 cells a diameter. Errors are fractions \
                 of the gap. Published: Feng, Hu and Joseph (1994); Feng and Michaelides (2004).";
    let case = "fluid = { kinematic_viscosity = 0.025 }
        time = { end = 101 }
        initial = { vx = 'y - 0.5' }
        body = [{ name = 'disc', shape = { kind = 'disc', diameter = 0.25 }, position = [5, 0.25], density = 1 }]
        [domain]
        size = [10, 1]
        cell = 0.0125
        left = 'periodic'
        right = 'periodic'
        bottom = { kind = 'wall', speed = -0.5 }
        top = { kind = 'wall', speed = 0.5 }";
    let height = rig.run(case, 200)?.curve(|bodies| bodies[0].position.y);
    let published = [("Feng, Hu and Joseph", FENG_HU_JOSEPH), ("Feng and Michaelides", FENG_MICHAELIDES)];
    let checks =
        published.map(|(source, points)| Check::along(&format!("height, {source}"), &height, points, 1.0, 0.02));
    let plot = Plot::new("Migration", "time", "height / gap").line("Finwake", height.0);
    let plot = published.into_iter().fold(plot, |plot, (source, points)| plot.dots(source, points.to_vec()));
    Ok(Evidence { about: about.into(), checks: checks.into(), plots: vec![plot] })
}
