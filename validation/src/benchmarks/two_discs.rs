//! Two discs draft, kiss and tumble in a closed box. Lengths are in cm and times in s.
//!
//! What follows the kiss depends on the contact law, which differs between papers, so only drafting is compared.

use anyhow::Result;
use finwake_record::Plot;

use super::check::{Check, Evidence};
use super::rig::Rig;

const NAMES: [&str; 2] = ["upper", "lower"];

struct Pair {
    about: &'static str,
    height: f64,
    cell: f64,
    end: f64,
    diameter: f64,
    density: f64,
    starts: [[f64; 2]; 2],
    /// For each disc: times, each with the published speeds then.
    drafting: [&'static [(f64, &'static [f64])]; 2],
    /// When the discs must kiss, and when the upper must overtake.
    events: [[f64; 2]; 2],
}

pub fn light(rig: &Rig) -> Result<Evidence> {
    let about = "Discs of 0.2 cm and density ratio 1.01 in a box of 2 x 8 cm, at 20 cells a diameter. Published: Wan \
                 and Turek (2006), read from their plots.";
    let drafting: [&[(f64, &[f64])]; 2] =
        [&[(0.47, &[1.03]), (0.71, &[1.34]), (1.02, &[1.67])], &[(0.47, &[0.98]), (0.71, &[1.14]), (1.02, &[1.26])]];
    let (starts, events) = ([[0.999, 7.2], [1.0, 6.8]], [[1.0, 1.6], [2.0, 3.2]]);
    run(rig, &Pair { about, height: 8.0, cell: 0.01, end: 3.5, diameter: 0.2, density: 1.01, starts, drafting, events })
}

pub fn heavy(rig: &Rig) -> Result<Evidence> {
    let about = "Discs of 0.25 cm and density ratio 1.5 in a box of 2 x 6 cm, at 50 cells a diameter. Published: from \
                 Uhlmann (2005) to Koblitz et al. (2017), read from their plots.";
    let drafting: [&[(f64, &[f64])]; 2] = [
        &[(0.06, &[8.94, 9.61]), (0.1, &[11.81, 12.8]), (0.15, &[18.88, 20.58])],
        &[(0.06, &[9.15, 10.0]), (0.1, &[11.66, 12.9]), (0.15, &[13.05, 14.38])],
    ];
    let (starts, events) = ([[1.001, 5.0], [0.999, 4.5]], [[0.15, 0.19], [0.19, 0.3]]);
    run(
        rig,
        &Pair { about, height: 6.0, cell: 0.005, end: 0.3, diameter: 0.25, density: 1.5, starts, drafting, events },
    )
}

fn run(rig: &Rig, pair: &Pair) -> Result<Evidence> {
    let Pair { height, cell, end, diameter, density, .. } = *pair;
    let mut case = format!(
        "domain = {{ size = [2, {height}], cell = {cell} }}
         fluid = {{ kinematic_viscosity = 0.01, gravity = [0, -981] }}
         time = {{ end = {end} }}"
    );
    for (name, start) in NAMES.iter().zip(pair.starts) {
        case += &format!(
            "\n[[body]]\nname = '{name}'\nshape = {{ kind = 'disc', diameter = {diameter} }}\nposition = {start:?}\n\
             density = {density}"
        );
    }
    let run = rig.run(&case, 400)?;
    let mut checks = Vec::new();
    let (mut speeds, mut heights) = (Plot::new("Speeds", "time, s", "cm/s"), Plot::new("Heights", "time, s", "cm"));
    for (disc, name) in NAMES.into_iter().enumerate() {
        let speed = run.curve(|bodies| -bodies[disc].velocity.y);
        for &(time, published) in pair.drafting[disc] {
            checks.push(Check::new(format!("speed of the {name} at {time} s"), speed.at(time), published, 0.04));
        }
        let published = pair.drafting[disc].iter().flat_map(|&(time, all)| all.iter().map(move |&speed| [time, speed]));
        speeds = speeds.line(name, speed.0).dots(&format!("{name}, published"), published);
        heights = heights.line(name, run.curve(|bodies| bodies[disc].position.y).0);
    }
    let gap = run.curve(|bodies| bodies[0].position.distance(bodies[1].position) / diameter - 1.0);
    let lead = run.curve(|bodies| bodies[0].position.y - bodies[1].position.y);
    checks.extend([
        Check::new("kiss (a gap of 0.1 diameters), s", gap.first_below(0.1), &pair.events[0], 0.0),
        Check::new("the upper overtakes, s", lead.first_below(0.0), &pair.events[1], 0.0),
        Check::new("least gap, in diameters", gap.min(), &[0.0, f64::INFINITY], 0.0).relative_to(1.0),
    ]);
    Ok(Evidence { about: pair.about.into(), checks, plots: vec![speeds, heights] })
}
