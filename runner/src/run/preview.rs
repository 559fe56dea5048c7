//! `finwake run --check`: what a run would be and cost.

use std::time::{Duration, Instant};

use anyhow::Result;
use finwake_input::{BadInput, CASES};
use finwake_record::{bytes, duration, figures};
use finwake_solver::{Case, DVec2, Device, Simulation};
use serde_json::{Value, json};

use super::compare::aligned;
use super::plan::Plan;
use super::resources;
use crate::{Job, Outcome};

/// Larger grids are timed on an empty box of this many cells a side, which is already larger than a cache.
const TIMED_SIDE: f64 = 1536.0;
const TIMING: Duration = Duration::from_millis(60);
/// To store and draw one cell of one frame.
const SECONDS_A_STORED_CELL: f64 = 40e-9;
const BODIES_SHOWN: usize = 8;

pub fn check(job: &Job, name: &str) -> Result<Outcome> {
    let plan = Plan::read(&job.document(name, CASES)?)?;
    resources::check(std::slice::from_ref(&plan), &job.destination(&plan.name), job)?;
    let (device, Plan { case, scales, .. }) = (job.device()?, &plan);
    let update = seconds_an_update(&plan, &device).map_err(|error| BadInput(error.to_string()))?;
    let seconds = plan.cells() * (scales.steps as f64 * update + plan.frames() * SECONDS_A_STORED_CELL);
    let sizes = case.bodies.iter().zip(&scales.bodies);
    let sizes: Vec<_> =
        sizes.map(|(body, size)| (&body.name, size.length / scales.cell, size.thickness / scales.cell)).collect();
    let bodies = sizes.iter().map(|(name, long, thick)| (*name, json!({ "cells_long": long, "cells_across": thick })));
    let summary = json!({
        "case": plan.name,
        "device": device.name(),
        "cells": scales.cells,
        "cell": scales.cell,
        "steps": scales.steps,
        "time_step": scales.time_step,
        "relaxation_time": scales.relaxation_time,
        "speed": scales.speed,
        "reynolds": scales.reynolds,
        "cell_reynolds": scales.cell_reynolds,
        "mach": scales.mach,
        "bodies": bodies.collect::<Value>(),
        "frames": plan.frames() as u64,
        "memory_bytes": plan.memory() as u64,
        "disk_bytes": plan.disk() as u64,
        "estimated_seconds": seconds,
    });
    let [reynolds, length, cell_reynolds, speed] =
        [scales.reynolds, scales.length, scales.cell_reynolds, scales.speed].map(|value| figures(value, 3));
    let mut lines = vec![
        ("grid", format!("{} x {} cells of {}", scales.cells[0], scales.cells[1], scales.cell)),
        ("time step", format!("{}, for {} steps", figures(scales.time_step, 4), scales.steps)),
        ("Reynolds number", format!("{reynolds} on a length of {length}, and {cell_reynolds} on a cell")),
        ("Mach number", format!("{} on the lattice, at the expected top speed of {speed}", figures(scales.mach, 2))),
    ];
    for (name, long, thick) in sizes.iter().take(BODIES_SHOWN) {
        lines.push((
            "body",
            format!("{name} is {} cells long and {} cells across", figures(*long, 3), figures(*thick, 3)),
        ));
    }
    if sizes.len() > BODIES_SHOWN {
        lines.push(("", format!("and {} more, which --json lists", sizes.len() - BODIES_SHOWN)));
    }
    lines.extend([
        ("memory", format!("about {}", bytes(plan.memory()))),
        ("disk", format!("about {}, with {} frames", bytes(plan.disk()), plan.frames())),
        ("estimated time", format!("{} on {}", duration(seconds), device.name())),
    ]);
    let rows: Vec<Vec<String>> = lines.into_iter().map(|(label, value)| vec![label.into(), value]).collect();
    Ok(Outcome { summary, text: format!("{} is ready to run.\n{}", plan.name, aligned(&rows)), ..Outcome::default() })
}

/// Times a few steps, and writes nothing.
fn seconds_an_update(plan: &Plan, device: &Device) -> Result<f64, finwake_solver::Error> {
    let mut case = plan.case.clone();
    if plan.cells() > TIMED_SIDE * TIMED_SIDE {
        case = Case { bodies: Vec::new(), probes: Vec::new(), initial: None, ..case };
        (case.domain.size, case.domain.follow) = (DVec2::splat(TIMED_SIDE * case.domain.cell), None);
    }
    let mut simulation = Simulation::new(&case, 1, device)?;
    simulation.advance(&[2])?;
    let (started, mut steps) = (Instant::now(), 16);
    while started.elapsed() < TIMING && simulation.failure(0).is_none() {
        simulation.advance(&[steps])?;
        steps *= 2;
    }
    let [nx, ny] = simulation.scales().cells;
    Ok(started.elapsed().as_secs_f64() / (simulation.steps(0).saturating_sub(2).max(1) as f64 * (nx * ny) as f64))
}
