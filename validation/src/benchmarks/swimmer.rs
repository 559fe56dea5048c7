//! Free swimmers of unit length and period, in a window that follows them, as the cell and the step are refined.

use anyhow::Result;
use finwake_record::Plot;

use super::check::{Check, Evidence};
use super::rig::{Rig, Run};

const EEL: &str = "kind = 'eel'";

#[derive(Clone, Copy)]
struct Swimmer<'a> {
    shape: &'a str,
    gait: &'a str,
    viscosity: f64,
    beats: u64,
}

impl Swimmer<'_> {
    /// One row a beat. Without `steps` a beat, the step is the default.
    fn swim(&self, rig: &Rig, cells: f64, steps: Option<f64>) -> Result<Run> {
        let Self { shape, gait, viscosity, beats } = *self;
        let step = steps.map(|steps| format!(", step = {}", 1.0 / steps)).unwrap_or_default();
        let case = format!(
            "domain = {{ size = [3, 1.5], cell = {}, follow = 'fish' }}
             fluid = {{ kinematic_viscosity = {viscosity} }}
             time = {{ end = {beats}{step} }}
             [[body]]
             name = 'fish'
             shape = {{ {shape}, length = 1 }}
             position = [1, 0.75]
             density = 1
             gait = {{ kind = '{gait}', period = 1 }}",
            1.0 / cells
        );
        rig.run(&case, beats)
    }
}

/// The straight distance between the fish's places at two times after its first beat.
fn covered(run: &Run, from: f64, to: f64) -> f64 {
    let [x, y] = [0, 1].map(|axis| run.curve(|bodies| bodies[0].position[axis]));
    (x.at(to) - x.at(from)).hypot(y.at(to) - y.at(from))
}

fn from_start(run: &Run) -> f64 {
    run.simulation.body(0, 0).position.distance(run.simulation.case(0).bodies[0].position)
}

pub fn eel(rig: &Rig) -> Result<Evidence> {
    let about = "The eel of Kern and Koumoutsakos (2006) at νT/L² = 0.00014: its speed in its last two of twelve \
                 beats. Their speed of 0.54 and that viscosity are quoted from memory, and unconfirmed.";
    let eel = Swimmer { shape: EEL, gait: "anguilliform", viscosity: 1.4e-4, beats: 12 };
    let mut plot = Plot::new("Speed", "beat", "lengths a beat");
    let mut speeds = Vec::new();
    for (cells, steps) in [(100.0, 2000.0), (200.0, 4000.0), (200.0, 8000.0), (300.0, 6000.0)] {
        let run = eel.swim(rig, cells, Some(steps))?;
        let by_beat = (2..=12).map(f64::from).map(|beat| [beat, covered(&run, beat - 1.0, beat)]);
        plot = plot.line(&format!("{cells} cells, {steps} steps"), by_beat);
        speeds.push(covered(&run, 10.0, 12.0) / 2.0);
    }
    let checks = vec![
        Check::new("speed at 100 cells, beside 300", speeds[0], &[speeds[3]], 0.05),
        Check::new("speed at 200 cells, beside 300", speeds[1], &[speeds[3]], 0.02),
        Check::new("speed at 200 cells, beside half the step", speeds[1], &[speeds[2]], 0.01),
        Check::new("speed at 300 cells, beside the recalled value", speeds[3], &[0.54], 0.0).only_shown(),
    ];
    Ok(Evidence { about: about.into(), checks, plots: vec![plot.dashed("recalled", [[2.0, 0.54], [12.0, 0.54]])] })
}

pub fn convergence(rig: &Rig) -> Result<Evidence> {
    const FINEST: f64 = 500.0;
    let about = format!(
        "The distance swum in six beats from rest, at νT/L² = 0.0002. The reference is our own result at {FINEST} \
         cells a length and 8000 steps a beat."
    );
    let swimmers = [
        ("NACA0012", "kind = 'naca', code = '0012'", "carangiform"),
        ("NACA0005", "kind = 'naca', code = '0005'", "carangiform"),
        ("NACA0020", "kind = 'naca', code = '0020'", "carangiform"),
        ("eel", EEL, "anguilliform"),
    ];
    let mut checks = Vec::new();
    let mut by_cell = Plot::new("Refining the cell", "cells a body length", "error in distance, %").log_x();
    let mut by_step = Plot::new("Refining the step, at 100 cells", "steps a beat", "error in distance, %").log_x();
    for (name, shape, gait) in swimmers {
        let swimmer = Swimmer { shape, gait, viscosity: 2e-4, beats: 6 };
        let distance = |cells: f64, steps: Option<f64>| swimmer.swim(rig, cells, steps).map(|run| from_start(&run));
        let (usual, converged) = (swimmer.swim(rig, 100.0, None)?, distance(FINEST, Some(8000.0))?);
        let halved = distance(100.0, Some(2.0 / usual.simulation.scales().time_step))?;
        checks.extend([
            Check::new(format!("{name}: 100 cells, default step"), from_start(&usual), &[converged], 0.05),
            Check::new(format!("{name}: the same, beside half the step"), from_start(&usual), &[halved], 0.03),
            Check::new(format!("{name}: 64 cells, 1000 steps"), distance(64.0, Some(1000.0))?, &[converged], 0.05)
                .only_shown(),
        ]);
        let error = |x: f64, cells: f64, steps: f64| Ok([x, 100.0 * (distance(cells, Some(steps))? / converged - 1.0)]);
        let cells = [40.0, 50.0, 64.0, 80.0, 100.0, 140.0, 200.0, 300.0].map(|cells| error(cells, cells, 16.0 * cells));
        let cells = cells.into_iter().chain([Ok([FINEST, 0.0])]);
        by_cell = by_cell.line(name, cells.collect::<Result<Vec<_>>>()?);
        let steps = [1000.0, 2000.0, 4000.0, 8000.0].map(|steps| error(steps, 100.0, steps));
        by_step = by_step.line(name, steps.into_iter().collect::<Result<Vec<_>>>()?);
    }
    Ok(Evidence { about, checks, plots: vec![by_cell, by_step.y_range(-5.0, 5.0)] })
}
