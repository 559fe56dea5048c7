//! Unsteady flows with exact solutions, on grids that are refined with the step as the square of the cell.

use std::f64::consts::{PI, TAU};

use anyhow::Result;
use finwake_record::Plot;
use finwake_solver::DVec2;

use super::check::{Check, Evidence};
use super::rig::Rig;

const CELLS: [f64; 3] = [16.0, 32.0, 64.0];
const VISCOSITY: f64 = 0.1;
const CHANNEL: &str = "left = 'periodic'\nright = 'periodic'";

/// `domain` and `rest` complete a case in the unit square.
fn convergence(rig: &Rig, about: &str, [domain, rest]: [&str; 2], exact: fn(DVec2, f64) -> DVec2) -> Result<Evidence> {
    let error = |cells: f64| -> Result<[f64; 2]> {
        let (cell, step) = (1.0 / cells, 1.0 / (cells * cells));
        let case = format!(
            "[domain]\nsize = [1, 1]\ncell = {cell}\n{domain}\n[time]\nend = 0.25\nstep = {step}\n\
             [fluid]\nkinematic_viscosity = {VISCOSITY}\n{rest}"
        );
        let fields = rig.run(&case, 1)?.simulation.fields(0)?;
        let (mut wrong, mut whole) = (0.0, 0.0);
        for (index, &[u, v]) in fields.velocity.iter().enumerate() {
            let place = DVec2::new((index % fields.cells[0]) as f64, (index / fields.cells[0]) as f64);
            let exact = exact((place + 0.5) * cell, fields.time);
            wrong += exact.distance_squared(DVec2::new(u.into(), v.into()));
            whole += exact.length_squared();
        }
        Ok([cells, (wrong / whole).sqrt()])
    };
    let errors = CELLS.into_iter().map(error).collect::<Result<Vec<_>>>()?;
    let order = |pair: &[[f64; 2]]| {
        let quantity = format!("order, {} to {} cells", pair[0][0], pair[1][0]);
        Check::new(quantity, (pair[0][1] / pair[1][1]).log2(), &[2.0], 0.05)
    };
    let slope = CELLS.map(|cells| [cells, errors[0][1] * (CELLS[0] / cells).powi(2)]);
    let plot = Plot::new("Error of the velocity", "cells a side", "relative error").log_x().log_y();
    Ok(Evidence {
        about: format!("{about} The step falls as the square of the cell, at a relaxation time of 0.8."),
        checks: errors.windows(2).map(order).collect(),
        plots: vec![plot.dots("Finwake", errors).dashed("second order", slope)],
    })
}

pub fn taylor_green(rig: &Rig) -> Result<Evidence> {
    let sides = format!("{CHANNEL}\nbottom = 'periodic'\ntop = 'periodic'");
    let initial = format!(
        "[initial]\nvx = '-cos({TAU} * x) * sin({TAU} * y)'\nvy = 'sin({TAU} * x) * cos({TAU} * y)'\n\
         pressure = '-(cos(2 * {TAU} * x) + cos(2 * {TAU} * y)) / 4'"
    );
    convergence(rig, "A periodic array of decaying vortices.", [&sides, &initial], |place, time| {
        let [x, y] = (TAU * place).to_array().map(DVec2::from_angle);
        DVec2::new(-x.x * y.y, x.y * y.x) * (-2.0 * VISCOSITY * TAU * TAU * time).exp()
    })
}

/// The sum over the modes of a channel of unit width, given each one's size at time zero.
fn modes(y: f64, time: f64, size: impl Fn(i32, f64) -> f64) -> f64 {
    let mode = |number: i32| {
        let wave = f64::from(number) * PI;
        size(number, wave) * (wave * y).sin() * (-VISCOSITY * wave * wave * time).exp()
    };
    (1..40).map(mode).sum()
}

pub fn poiseuille(rig: &Rig) -> Result<Evidence> {
    let about = "A force drives the fluid between two walls, from rest.";
    convergence(rig, about, [CHANNEL, "acceleration = [1, 0]"], |DVec2 { y, .. }, time| {
        let lag = modes(y, time, |number, wave| f64::from(number % 2) * 4.0 / wave.powi(3));
        DVec2::X * (y * (1.0 - y) / 2.0 - lag) / VISCOSITY
    })
}

pub fn couette(rig: &Rig) -> Result<Evidence> {
    let sides = format!("{CHANNEL}\ntop = {{ kind = 'wall', speed = 1 }}");
    convergence(rig, "A wall starts to slide over fluid at rest.", [&sides, ""], |DVec2 { y, .. }, time| {
        DVec2::X * (y + modes(y, time, |number, wave| 2.0 * (-1_f64).powi(number) / wave))
    })
}
