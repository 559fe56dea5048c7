//! `finwake run --check`: what a run would be and cost.

use std::time::{Duration, Instant};

use anyhow::Result;
use finwake_input::{BadInput, CASES};
use finwake_record::{aligned, bytes, duration, figures};
use finwake_solver::case::Body;
use finwake_solver::{Case, DVec2, Device, Simulation};
use serde_json::{Value, json};

use super::plan::Plan;
use super::resources;
use crate::recorder::warnings;
use crate::{Job, Outcome};

/// Larger grids are timed on an empty box of this many cells a side, which is larger than most caches.
const TIMED_SIDE: f64 = 1024.0;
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
    let warnings = warnings::of_grid(case, scales, scales.mach);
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
        "warnings": warnings,
    });
    let [reynolds, length, cell_reynolds, speed] =
        [scales.reynolds, scales.length, scales.cell_reynolds, scales.speed].map(|value| figures(value, 3));
    let mut lines = vec![
        ("grid", format!("{} x {} cells of {}", scales.cells[0], scales.cells[1], scales.cell)),
        ("time step", format!("{}, for {} steps", figures(scales.time_step, 4), scales.steps)),
        ("Reynolds number", format!("{reynolds} on a length of {length}, and {cell_reynolds} on a cell")),
        ("Mach number", format!("{} on the lattice, at the expected top speed of {speed}", figures(scales.mach, 2))),
    ];
    for ((name, long, thick), body) in sizes.iter().zip(&case.bodies).take(BODIES_SHOWN) {
        let [long, thick] = [long, thick].map(|cells| figures(*cells, 3));
        lines.push(("body", format!("{name}: {long} cells long, {thick} cells across, {}", freedom(body))));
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
    let text = [vec![format!("{} is ready to run.", plan.name), aligned(&rows)], warnings].concat().join("\n");
    Ok(Outcome { summary, text, ..Outcome::default() })
}

fn freedom(body: &Body) -> String {
    let axes = |verb: &str, chosen: [bool; 3]| {
        let names: Vec<&str> =
            ["x", "y", "angle"].into_iter().zip(chosen).filter(|axis| axis.1).map(|axis| axis.0).collect();
        (!names.is_empty()).then(|| format!("{verb} in {}", names.join("/")))
    };
    let driven = axes("driven", body.motion.axes().map(|drive| drive.is_some()));
    let parts = [axes("free", body.free_axes()), driven, body.gait.as_ref().map(|_| "with a gait".into())];
    parts.into_iter().flatten().reduce(|all, part| format!("{all}, {part}")).unwrap_or("held".into())
}

/// Times a few steps, and writes nothing.
fn seconds_an_update(plan: &Plan, device: &Device) -> Result<f64, finwake_solver::Error> {
    device.holds(&plan.case, 1)?;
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
