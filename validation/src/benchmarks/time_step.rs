//! The error of compressibility that the default time step leaves in forces.

use anyhow::Result;

use super::check::{Check, Evidence};
use super::curve::Curve;
use super::cylinder::STREAM;
use super::rig::{Rig, Run};

type Measure = fn(&Run) -> f64;

pub fn run(rig: &Rig) -> Result<Evidence> {
    let about = "Forces at the default step, beside those at a quarter of it, whose error of compressibility is \
                 sixteen times smaller. The speed that sets the step is an inflow's, a fall's, a heave's and a tail's.";
    let street = "domain = { size = [12.5, 5], cell = 0.05, left = { kind = 'inflow', speed = 1 }, right = 'outflow' }
        fluid = { kinematic_viscosity = 0.005 }
        body = [{ name = 'cylinder', shape = { kind = 'disc', diameter = 1 }, position = [2.5, 2.6] }]";
    let fall = "domain = { size = [2, 6], cell = 0.01 }
        fluid = { kinematic_viscosity = 0.02, gravity = [0, -981] }
        body = [{ name = 'disc', shape = { kind = 'disc', diameter = 0.25 }, position = [1, 5], density = 1.5 }]";
    let section = "name = 'foil'\nshape = { kind = 'naca', code = '0012', length = 1 }\nposition = [2.5, 2]";
    let heave = format!(
        "domain = {{ size = [8, 4], cell = 0.02, {STREAM} }}\nfluid = {{ kinematic_viscosity = 0.002 }}
         [[body]]\n{section}\nmotion.y = {{ amplitude = 0.25, period = 2, ramp = 2 }}"
    );
    let tail = format!(
        "domain = {{ size = [5, 4], cell = 0.0125 }}\nfluid = {{ kinematic_viscosity = 0.0002 }}
         [[body]]\n{section}\ngait = {{ kind = 'carangiform', period = 1 }}"
    );
    let cases: [(&str, &str, f64, Measure); 5] = [
        ("cylinder in a channel: mean drag", street, 100.0, |run| late(run, 0).mean()),
        ("cylinder in a channel: lift", street, 100.0, swing),
        ("falling disc: mean drag", fall, 0.2, |run| late(run, 1).mean()),
        ("heaving foil: lift", &heave, 16.0, |run| root_mean_square(&late(run, 1))),
        ("tethered fish: side force", &tail, 4.0, |run| root_mean_square(&late(run, 1))),
    ];
    let check = |(name, case, end, measure): (&str, &str, f64, Measure)| {
        let usual = rig.run(&format!("time = {{ end = {end} }}\n{case}"), 400)?;
        let step = usual.simulation.scales().time_step / 4.0;
        let fine = rig.run(&format!("time = {{ end = {end}, step = {step} }}\n{case}"), 400)?;
        Ok(Check::new(name, measure(&usual), &[measure(&fine)], 0.02))
    };
    Ok(Evidence { about: about.into(), checks: cases.into_iter().map(check).collect::<Result<_>>()?, plots: vec![] })
}

/// The force in the second half of the run.
fn late(run: &Run, axis: usize) -> Curve {
    let end = run.simulation.time(0);
    run.force(axis, 1.0).between(end / 2.0, end)
}

/// The root mean square of the late force along y, over its whole cycles.
fn swing(run: &Run) -> f64 {
    let force = late(run, 1);
    let ([from, to], _) = force.cycles();
    root_mean_square(&force.between(from, to))
}

fn root_mean_square(force: &Curve) -> f64 {
    (force.values().map(|force| force * force).sum::<f64>() / force.0.len() as f64).sqrt()
}
