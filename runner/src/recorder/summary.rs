//! What `summary.json` says of one world.

use finwake_record::figures;
use finwake_solver::Simulation;
use serde_json::{Map, Value, json};

use super::cadence::tidy;
use super::measures;
use super::series::Series;

const FORMAT_VERSION: u32 = 1;
/// Above this the error of compressibility in forces passes several percent.
const HIGH_MACH: f64 = 0.35;

pub fn summarise(simulation: &Simulation, world: usize, series: &Series, steered: bool) -> Map<String, Value> {
    let (case, scales) = (simulation.case(world), simulation.scales_of(world));
    let (mut bodies, mut events) = (Map::new(), Vec::new());
    for (index, (name, rows)) in series.bodies.iter().take(case.bodies.len()).enumerate() {
        bodies.insert(name.clone(), measures::of_body(simulation, world, index, rows, steered).into());
        if let Some(exit) = simulation.body(world, index).exit {
            let text = format!("{name} left the domain by the {} side at time {}.", exit.side, figures(exit.time, 5));
            events.push(
                json!({ "event": "left_domain", "body": name, "side": exit.side, "time": tidy(exit.time), "text": text }),
            );
        }
    }
    events.sort_by(|a, b| a["time"].as_f64().partial_cmp(&b["time"].as_f64()).expect("times are finite"));
    let failure = simulation.failure(world);
    events.extend(failure.iter().map(|failure| {
        let text = failure.to_string().replacen("the", "The", 1) + ".";
        json!({ "event": "blow_up", "position": failure.position, "time": tidy(failure.time), "text": text })
    }));
    let probes = series.probes.iter().map(|(name, rows)| (name.clone(), measures::of_probe(case, scales.speed, rows)));

    let (mach, mut warnings) = (simulation.max_mach(world), Vec::new());
    if mach > HIGH_MACH && failure.is_none() {
        warnings.push(format!(
            "The flow reached Mach {mach:.2} on the lattice, so forces may be several percent off. Set time.step to {} \
             or less to check.",
            figures(scales.time_step / 2.0, 3)
        ));
    }
    let moving: Vec<&String> = bodies.iter().filter(|(_, body)| body["settled"] == false).map(|body| body.0).collect();
    if let Some(first) = moving.first().filter(|_| !steered) {
        let others = if moving.len() > 1 { format!(" and {} more", moving.len() - 1) } else { String::new() };
        warnings.push(format!(
            "The means for {first}{others} still change within the averaging window. If you expect a steady state, \
             raise time.end."
        ));
    }
    let Value::Object(summary) = json!({
        "format_version": FORMAT_VERSION,
        "cells": scales.cells,
        "cell": scales.cell,
        "steps": simulation.steps(world),
        "time": tidy(simulation.time(world)),
        "time_step": scales.time_step,
        "relaxation_time": scales.relaxation_time,
        "max_mach": mach,
        "reynolds": scales.reynolds,
        "cell_reynolds": scales.cell_reynolds,
        "blown_up": u8::from(failure.is_some()),
        "events": events,
        "warnings": warnings,
        "bodies": bodies,
        "probes": probes.collect::<Value>(),
    }) else {
        unreachable!("it is written as an object")
    };
    summary
}
