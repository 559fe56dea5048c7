//! The cylinder in a channel of Schäfer and Turek (1996), at 40 cells a diameter.

use anyhow::Result;
use finwake_record::Plot;

use super::check::{Check, Evidence};
use super::curve::Curve;
use super::rig::Rig;

/// The coefficients of drag and lift at a mean inflow of `speed`, from the developed profile.
fn coefficients(rig: &Rig, speed: f64, end: f64) -> Result<[Curve; 2]> {
    let case = format!(
        "fluid = {{ kinematic_viscosity = 0.001 }}
         time = {{ end = {end} }}
         initial = {{ vx = '6 * {speed} * y * (0.41 - y) / 0.41^2' }}
         body = [{{ name = 'cylinder', shape = {{ kind = 'disc', diameter = 0.1 }}, position = [0.2, 0.2] }}]
         [domain]
         size = [2.2, 0.41]
         cell = 0.0025
         left = {{ kind = 'inflow', speed = {speed}, profile = 'parabolic' }}
         right = 'outflow'"
    );
    let run = rig.run(&case, 2000)?;
    Ok([0, 1].map(|axis| run.force(axis, 0.05 * speed * speed)))
}

pub fn steady(rig: &Rig) -> Result<Evidence> {
    let about = "Case 2D-1, at Re 20 and 40 cells a diameter. Published: Nabh (1998).";
    let [drag, lift] = coefficients(rig, 0.2, 16.0)?.map(|curve| curve.between(1.0, 16.0));
    let checks = vec![
        Check::new("Cd", drag.last(), &[5.5795], 0.015),
        Check::new("Cl", lift.last(), &[0.010619], 0.0).only_shown(),
    ];
    let plot = Plot::new("Drag", "time", "Cd").line("Finwake", drag.0).dashed("Nabh", [[1.0, 5.5795], [16.0, 5.5795]]);
    Ok(Evidence { about: about.into(), checks, plots: vec![plot] })
}

pub fn shedding(rig: &Rig) -> Result<Evidence> {
    let about = "Case 2D-2, at Re 100 and 40 cells a diameter. Published: the FeatFlow benchmark, level 6.";
    let [drag, lift] = coefficients(rig, 1.0, 8.0)?.map(|curve| curve.between(6.0, 8.0));
    let checks = vec![
        Check::new("peak Cd", drag.max(), &[3.2274], 0.015),
        Check::new("peak Cl", lift.max(), &[0.98658], 0.04),
        Check::new("St", 0.1 * lift.cycles().1, &[0.1 / 0.3313], 0.015),
    ];
    let plot = |title: &str, curve: Curve, peak: f64| {
        Plot::new(title, "time", "coefficient")
            .line("Finwake", curve.0)
            .dashed("published peak", [[6.0, peak], [8.0, peak]])
    };
    Ok(Evidence { about: about.into(), checks, plots: vec![plot("Drag", drag, 3.2274), plot("Lift", lift, 0.98658)] })
}
