//! What `summary.json` says of one world.

use finwake_record::figures;
use finwake_solver::Simulation;
use finwake_solver::case::Body;
use serde_json::{Map, Value, json};

use super::cadence::tidy;
use super::series::Series;
use super::{measures, warnings};

const FORMAT_VERSION: u32 = 1;

pub fn summarise(
    simulation: &Simulation,
    world: usize,
    series: &Series,
    contacts: &[Option<[f64; 2]>],
    steered: bool,
) -> Map<String, Value> {
    let (case, scales) = (simulation.case(world), simulation.scales_of(world));
    let (mut bodies, mut events) = (Map::new(), Vec::new());
    for (index, (Body { name, .. }, contact)) in case.bodies.iter().zip(contacts).enumerate() {
        let mut measures = measures::of_body(case, scales, series, index, steered).unwrap_or_else(|| json!({}));
        measures["contact"] = json!(contact);
        bodies.insert(name.clone(), measures);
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

    let mach = simulation.max_mach(world);
    let mut warnings = warnings::of_grid(case, scales, if failure.is_none() { mach } else { 0.0 });
    // Nobody expects a body that only drifts or falls to be steady.
    let watched = case.bodies.iter().filter(|body| body.free_axes() != [true; 3] || body.gait.is_some());
    let changing = watched.filter(|body| !steered && bodies[&body.name]["settled"] == false);
    warnings.extend(warnings::unsettled(&changing.map(|body| body.name.as_str()).collect::<Vec<_>>()));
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
