//! One disc: just released, creeping between two walls, and settling in a box.

use std::f64::consts::PI;

use anyhow::Result;
use finwake_record::Plot;

use super::check::{Check, Evidence};
use super::cylinder::OPEN_WATER;
use super::rig::Rig;

/// Speed in cm/s against time in s.
#[rustfmt::skip]
const KOBLITZ: &[[f64; 2]] = &[
    [0.026, 1.66], [0.041, 2.32], [0.059, 2.97], [0.08, 3.59], [0.105, 4.14],
    [0.14, 4.69], [0.202, 5.19], [0.28, 5.43], [0.357, 5.52], [0.435, 5.56],
    [0.512, 5.58], [0.59, 5.59], [0.668, 5.57],
];

pub fn added_mass(rig: &Rig) -> Result<Evidence> {
    const VISCOSITY: f64 = 0.002;
    const END: f64 = 0.8;
    let about = "A disc of 24 cells is released in open water, with its speed over the acceleration that its own and \
                 its added mass would give. Exact: the first three terms, for short times, of Stokes's solution.";
    let mut checks = Vec::new();
    let mut plot = Plot::new("Speed after release", "time", "speed");
    for ratio in [0.3, 1.5, 10.0_f64] {
        let case = format!(
            "domain = {{ size = [12, 12], cell = {}, {OPEN_WATER} }}
             fluid = {{ kinematic_viscosity = {VISCOSITY}, gravity = [0, {}] }}
             time = {{ end = {END}, step = 0.0005 }}
             body = [{{ name = 'disc', shape = {{ kind = 'disc', diameter = 1 }}, position = [6, 6], density = {ratio} }}]",
            1.0 / 24.0,
            0.25 * (ratio + 1.0) / (ratio - 1.0)
        );
        let exact = |time: f64| {
            let (layer, share) = (2.0 * (VISCOSITY * time).sqrt(), 4.0 / (ratio + 1.0));
            time * (1.0 - share * layer * 4.0 / (3.0 * PI.sqrt()) + (share * share - share / 2.0) * layer * layer / 2.0)
        };
        let speed = rig.run(&case, 16)?.curve(|bodies| bodies[0].velocity.y / 0.25);
        checks.push(Check::new(format!("speed at density ratio {ratio}"), speed.last(), &[exact(END)], 0.02));
        let label = format!("ratio {ratio}; dots are exact");
        plot = plot.dots(&label, speed.0.iter().map(|&[time, _]| [time, exact(time)])).line(&label, speed.0);
    }
    Ok(Evidence { about: about.into(), checks, plots: vec![plot] })
}

pub fn faxen(rig: &Rig) -> Result<Evidence> {
    const WIDTH: f64 = 4.0;
    let about = "A disc of 20 cells moves at Re 0.05 midway between walls 4 diameters apart; it is seen from the \
                 disc. Published: Faxén (1946), whose constant 0.9157 is quoted from memory.";
    let case = format!(
        "fluid = {{ kinematic_viscosity = 20 }}
         time = {{ end = 0.8 }}
         initial = {{ vx = 1 }}
         body = [{{ name = 'disc', shape = {{ kind = 'disc', diameter = 1 }}, position = [6, {}] }}]
         [domain]
         size = [12, {WIDTH}]
         cell = 0.05
         left = {{ kind = 'inflow', speed = 1 }}
         right = 'outflow'
         bottom = {{ kind = 'wall', speed = 1 }}
         top = {{ kind = 'wall', speed = 1 }}",
        WIDTH / 2.0
    );
    let k = WIDTH.powi(-2);
    let exact = 4.0 * PI / (WIDTH.ln() - 0.9157 + k * (1.7244 + k * (-1.7302 + k * (2.4056 - 4.5913 * k))));
    let drag = rig.run(&case, 40)?.force(0, 20.0);
    let checks = vec![Check::new("drag / μU", drag.last(), &[exact], 0.02)];
    let plot = Plot::new("Drag", "time", "drag / μU").dashed("Faxén", [[0.0, exact], [0.8, exact]]);
    Ok(Evidence { about: about.into(), checks, plots: vec![plot.line("Finwake", drag.0)] })
}

pub fn one_disc(rig: &Rig) -> Result<Evidence> {
    let about = "A disc of 0.25 cm and density ratio 1.25 falls in a closed box of 2 x 6 cm, at ν = 0.1 cm²/s and 25 \
                 cells a diameter. Published: Glowinski et al. (2001); Koblitz et al. (2017).";
    let case = "domain = { size = [2, 6], cell = 0.01 }
        fluid = { kinematic_viscosity = 0.1, gravity = [0, -981] }
        time = { end = 0.9 }
        body = [{ name = 'disc', shape = { kind = 'disc', diameter = 0.25 }, position = [1, 4], density = 1.25 }]";
    let speed = rig.run(case, 200)?.curve(|bodies| -bodies[0].velocity.y);
    let checks = vec![
        Check::new("peak speed, cm/s", speed.max(), &[5.575, 5.591], 0.02),
        Check::along("speed", &speed, KOBLITZ, 5.591, 0.02),
    ];
    let plot = Plot::new("Fall", "time, s", "speed, cm/s").line("Finwake", speed.0);
    Ok(Evidence { about: about.into(), checks, plots: vec![plot.dots("Koblitz et al.", KOBLITZ.to_vec())] })
}
