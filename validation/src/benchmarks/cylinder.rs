//! A cylinder of unit diameter in open water: in a stream, started at once, and oscillating.

use std::f64::consts::TAU;

use anyhow::Result;
use finwake_record::Plot;

use super::check::{Check, Evidence};
use super::curve::Curve;
use super::rig::Rig;

/// The sides of a unit stream along x.
pub const STREAM: &str = "left = { kind = 'inflow', speed = 1 }, right = 'outflow', bottom = 'slip', top = 'slip'";
pub const OPEN_WATER: &str = "left = 'open', right = 'open', bottom = 'open', top = 'open'";

/// Cd against time in radii travelled.
#[rustfmt::skip]
const IMPULSIVE_DRAG: &[[f64; 2]] = &[
    [0.45, 0.754], [0.61, 0.707], [0.79, 0.703],
    [1.07, 0.753], [1.3, 0.83], [1.55, 0.93], [1.79, 1.026], [2.01, 1.119],
    [2.45, 1.242], [2.7, 1.276], [2.89, 1.287], [3.31, 1.271], [3.95, 1.212], [4.34, 1.173],
    [4.81, 1.137], [5.31, 1.105], [5.84, 1.07], [6.56, 1.037],
];
/// The force over ρU²D against the fraction of a period.
#[rustfmt::skip]
const IN_LINE_FORCE: &[[f64; 2]] = &[
    [0.023, 0.735], [0.063, 0.28], [0.104, -0.151], [0.148, -0.624], [0.197, -1.073],
    [0.27, -1.528], [0.347, -1.64], [0.422, -1.518], [0.486, -1.101], [0.532, -0.653],
    [0.573, -0.17], [0.62, 0.33], [0.67, 0.845], [0.728, 1.313], [0.802, 1.622],
    [0.894, 1.596], [0.963, 1.273],
];

pub fn stream(rig: &Rig) -> Result<Evidence> {
    let about = "A domain of 50 x 48 diameters with slip sides, at 25 cells a diameter. Published ranges: at Re 40, \
                 from Gautier et al. (2013) to Wu and Shu (2009); at Re 100, from Qu et al. (2013) and Williamson \
                 (1989) to Russell and Wang (2003); at Re 200, from Liu et al. (1998) to Linnick and Fasel (2005).";
    let mut checks = Vec::new();
    let mut plots = ["Drag", "Lift"].map(|title| Plot::new(title, "time", "coefficient"));
    let published = [
        (40.0, [1.493, 1.565], None),
        (100.0, [1.317, 1.38], Some([0.164, 0.169])),
        (200.0, [1.31, 1.34], Some([0.192, 0.197])),
    ];
    for (reynolds, drag, strouhal) in published {
        // A sideways puff behind the cylinder starts the shedding.
        let (viscosity, puff, end) = (1.0 / reynolds, strouhal.map_or(0.0, |_| 0.5), strouhal.map_or(60.0, |_| 90.0));
        let case = format!(
            "domain = {{ size = [50, 48], cell = 0.04, {STREAM} }}
             fluid = {{ kinematic_viscosity = {viscosity} }}
             time = {{ end = {end} }}
             initial = {{ vx = 1, vy = '{puff} * exp(-(x - 21.5)^2 - (y - 24)^2)' }}
             body = [{{ name = 'cylinder', shape = {{ kind = 'disc', diameter = 1 }}, position = [20, 24] }}]"
        );
        let run = rig.run(&case, 500)?;
        let forces = [0, 1].map(|axis| run.force(axis, 0.5).between(5.0, end));
        let (cycles, frequency) = forces[1].between(end - 32.0, end).cycles();
        let [from, to] = strouhal.map_or([end - 10.0, end], |_| cycles);
        checks.push(Check::new(format!("Re {reynolds}: mean Cd"), forces[0].between(from, to).mean(), &drag, 0.03));
        checks.extend(strouhal.map(|range| Check::new(format!("Re {reynolds}: St"), frequency, &range, 0.03)));
        plots = [0, 1].map(|axis| plots[axis].clone().line(&format!("Re {reynolds}"), forces[axis].0.clone()));
    }
    Ok(Evidence { about: about.into(), checks, plots: plots.into() })
}

pub fn impulsive(rig: &Rig) -> Result<Evidence> {
    let about = "Re 550, at 80 cells a diameter in 16 x 16 diameters, seen from the cylinder. It is compared from 0.45 \
                 radii on; before that the boundary layer is under two cells thick, and the drag is too high. The \
                 same start is shown with the cylinder moving through the grid, which is less accurate. The error is a \
                 fraction of the published curve's peak of 1.287. Published: Koumoutsakos and Leonard (1995).";
    let drag = |stream: f64| -> Result<Curve> {
        let case = format!(
            "fluid = {{ kinematic_viscosity = {} }}
             time = {{ end = 3.5 }}
             initial = {{ vx = {stream} }}
             domain = {{ size = [16, 16], cell = 0.0125, left = 'outflow', right = 'outflow', bottom = 'outflow', top = 'outflow' }}
             [[body]]
             name = 'cylinder'
             shape = {{ kind = 'disc', diameter = 1 }}
             position = [{}, 8]
             motion.x.speed = {}",
            1.0 / 550.0,
            9.5 - 1.5 * stream,
            stream - 1.0
        );
        Ok(Curve(rig.run(&case, 70)?.force(0, 0.5).0.into_iter().map(|[time, drag]| [2.0 * time, drag]).collect()))
    };
    let (held, moving) = (drag(1.0)?, drag(0.0)?);
    let checks = vec![
        Check::along("Cd", &held, IMPULSIVE_DRAG, 1.287, 0.05),
        Check::along("Cd when it moves", &moving, IMPULSIVE_DRAG, 1.287, 0.05).only_shown(),
    ];
    let plot =
        Plot::new("Drag", "radii travelled", "Cd").y_range(0.0, 2.0).line("held", held.0).line("moving", moving.0);
    let plots = vec![plot.dots("Koumoutsakos and Leonard", IMPULSIVE_DRAG.to_vec())];
    Ok(Evidence { about: about.into(), checks, plots })
}

pub fn oscillating(rig: &Rig) -> Result<Evidence> {
    let about = "Re 100 and KC 5, at 32 cells a diameter in 24 x 24 diameters of still water; the fifth period. The \
                 error is a fraction of the published curve's peak of 1.65. Published: Dütsch et al. (1998).";
    let case = format!(
        "domain = {{ size = [24, 24], cell = 0.03125, {OPEN_WATER} }}
         fluid = {{ kinematic_viscosity = 0.01 }}
         time = {{ end = 25.2 }}
         [[body]]
         name = 'cylinder'
         shape = {{ kind = 'disc', diameter = 1 }}
         position = [12, 12]
         motion.x = {{ amplitude = {}, period = 5, phase_deg = 180, ramp = 5 }}",
        5.0 / TAU
    );
    let force = rig.run(&case, 500)?.force(0, 1.0).between(19.9, 25.1);
    let force = Curve(force.0.into_iter().map(|[time, force]| [time / 5.0 - 4.0, force]).collect());
    let plot = Plot::new("Force along the motion", "fraction of a period", "force / ρU²D");
    Ok(Evidence {
        about: about.into(),
        checks: vec![Check::along("force", &force, IN_LINE_FORCE, 1.65, 0.05)],
        plots: vec![plot.line("Finwake", force.0).dots("Dütsch et al.", IN_LINE_FORCE.to_vec())],
    })
}
