//! A NACA0012 section in a stream, at no incidence.

use anyhow::Result;
use finwake_record::Plot;

use super::check::{Check, Evidence};
use super::cylinder::STREAM;
use super::rig::Rig;

pub fn run(rig: &Rig) -> Result<Evidence> {
    let about = "Re 500, at 64 cells a chord in 16 x 16 chords. Published: Lockard et al. (2002).";
    let case = format!(
        "domain = {{ size = [16, 16], cell = 0.015625, {STREAM} }}
         fluid = {{ kinematic_viscosity = 0.002 }}
         time = {{ end = 12 }}
         initial = {{ vx = 1 }}
         body = [{{ name = 'foil', shape = {{ kind = 'naca', code = '0012', length = 1 }}, position = [7, 8] }}]"
    );
    let drag = rig.run(&case, 60)?.force(0, 0.5).between(0.5, 12.0);
    let checks = vec![Check::new("Cd", drag.between(9.0, 12.0).mean(), &[0.176], 0.04)];
    let plot = Plot::new("Drag", "time", "Cd").line("Finwake", drag.0);
    let plots = vec![plot.dashed("Lockard et al.", [[0.5, 0.176], [12.0, 0.176]])];
    Ok(Evidence { about: about.into(), checks, plots })
}
