//! `finwake bench`: which timings to take, and their table.

use std::time::Duration;

use anyhow::Result;
use finwake_input::BadInput;
use finwake_record::{aligned, figures};
use finwake_runner::{Ending, Job, Outcome};
use finwake_solver::Device;
use serde::Serialize;
use serde_json::json;

use crate::bandwidth::{BYTES_A_CELL, copy_bandwidth};
use crate::timing::{Stepper, Timing};
use crate::{Cells, NAMES, workload};

/// One world of the usual size leaves most of a GPU idle, so by default a GPU is timed on this many too.
const GPU_BATCH: usize = 256;

pub struct Request {
    /// Cases, by name or as files. Empty for [`NAMES`].
    pub names: Vec<String>,
    pub cells: Option<Cells>,
    pub worlds: Option<usize>,
    /// For each timing.
    pub duration: Duration,
    /// Times each of a GPU's kernels, instead of the one that it would choose.
    pub each_kernel: bool,
}

#[derive(Serialize)]
struct Row {
    name: String,
    #[serde(flatten)]
    timing: Timing,
    /// Of `mlups` to the one-step limit.
    ratio_to_limit: f64,
    kernel: Option<String>,
}

pub fn bench(job: &Job, request: &Request) -> Result<Outcome> {
    let names: Vec<&str> = request.names.iter().map(String::as_str).collect();
    let chosen = if names.is_empty() { &NAMES[..] } else { &names };
    let cases =
        chosen.iter().map(|&name| Ok((name, workload(job, name, request.cells)?))).collect::<Result<Vec<_>>>()?;
    let device = job.device()?;
    let mut runs: Vec<_> = cases.iter().map(|case| (case, request.worlds.unwrap_or(1))).collect();
    if device.is_hardware_gpu() && names.is_empty() && request.worlds.is_none() && request.cells.is_none() {
        runs.extend(cases.iter().filter(|(name, _)| *name == "swim").map(|case| (case, GPU_BATCH)));
    }
    let variants: Vec<Device> = match request.each_kernel {
        true => device.kernels().into_iter().map(|kernel| device.clone().with_kernels(&[kernel])).collect(),
        false => vec![device.clone()],
    };
    if variants.is_empty() {
        Err(BadInput(format!(
            "only a GPU has kernels to compare, and the device is {}; drop --kernels",
            device.name()
        )))?;
    }
    let bandwidth = copy_bandwidth(&device)?;
    let limit = bandwidth / BYTES_A_CELL / 1e6;
    let mut progress = job.progress("bench", (runs.len() * variants.len()) as u64);
    let mut rows = Vec::new();
    for (&((name, case), worlds), device) in
        runs.iter().flat_map(|run| variants.iter().map(move |device| (run, device)))
    {
        progress.set(rows.len() as u64, || (*name).into());
        let mut stepper = Stepper::new(case, worlds, device)?;
        let timing = stepper.measure(device, request.duration, &job.stop)?;
        let kernel = device.latest_kernel().map(|kernel| kernel.to_string());
        rows.push(Row { name: (*name).into(), timing, ratio_to_limit: timing.mlups / limit, kernel });
        if job.stop.requested() {
            break;
        }
    }
    let mut summary = json!({ "device": device.name(), "copy_bandwidth": bandwidth, "one_step_limit_mlups": limit });
    if let ([row], Some(summary)) = (&rows[..], summary.as_object_mut()) {
        summary.append(&mut serde_json::from_value(json!(row))?);
    }
    summary["benchmarks"] = json!(rows);
    let ending = if job.stop.requested() { Ending::Stopped } else { Ending::Done };
    let text = format!(
        "{}\nIt copies {} GB/s, which limits one step a pass through memory to {} MLUPS.\n\n{}",
        device.name(),
        figures(bandwidth / 1e9, 3),
        figures(limit, 3),
        table(&rows)
    );
    Ok(Outcome { summary, text, ending })
}

fn table(rows: &[Row]) -> String {
    let kernel = if rows[0].kernel.is_some() { "kernel" } else { "" };
    let header = ["case", "cells", "worlds", "MLUPS", "median", "best", "of limit", kernel].map(String::from);
    let line = |Row { name, timing, ratio_to_limit, kernel }: &Row| {
        let [mean, median, best] = [timing.mlups, timing.median_mlups, timing.best_mlups].map(|rate| figures(rate, 3));
        let (cells, ratio) = (format!("{} x {}", timing.cells[0], timing.cells[1]), format!("{ratio_to_limit:.2}"));
        [name.clone(), cells, timing.worlds.to_string(), mean, median, best, ratio, kernel.clone().unwrap_or_default()]
    };
    aligned(&[header].into_iter().chain(rows.iter().map(line)).map(Vec::from).collect::<Vec<_>>())
}
