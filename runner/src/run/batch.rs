//! Steps runs that share a grid as one simulation, each into its own folder.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Result;
use finwake_input::BadInput;
use finwake_record::{Report, aligned, duration, figures};
use finwake_solver::{Device, Error, Simulation};
use serde_json::{Map, Value, json};

use super::past::{Past, State};
use super::plan::Plan;
use crate::recorder::page::{measures_table, remarks};
use crate::{Ending, Existing, Folder, Job, Outcome, Progress, Recorder, checkpoint};

const BETWEEN_CHECKPOINTS: Duration = Duration::from_secs(60);
/// A finished run that took this long keeps its checkpoint, so that it can be extended and need not be repeated.
const WORTH_EXTENDING: Duration = Duration::from_secs(10);
const BODIES_PRINTED: usize = 4;

/// Returns an outcome for each plan, in their order.
pub fn run(job: &Job, device: &Device, runs: Vec<(Plan, PathBuf)>) -> Result<Vec<Outcome>> {
    let (mut outcomes, mut pending) = (Vec::new(), Vec::new());
    for (mut plan, path) in runs {
        let past = if job.existing == Existing::Resume { Past::read(&path, &mut plan)? } else { Past::Nothing };
        outcomes.push(None);
        match past {
            Past::Nothing => pending.push((plan, path, None)),
            Past::Unfinished(state) => pending.push((plan, path, Some(*state))),
            Past::Finished(summary) => {
                *outcomes.last_mut().expect("just added") = Some(outcome(summary, &path, Ending::Done))
            }
        }
    }
    let mut fresh = if pending.is_empty() { Vec::new() } else { simulate(job, device, pending)? }.into_iter();
    Ok(outcomes.into_iter().filter_map(|outcome| outcome.or_else(|| fresh.next())).collect())
}

fn simulate(job: &Job, device: &Device, runs: Vec<(Plan, PathBuf, Option<State>)>) -> Result<Vec<Outcome>> {
    let started = Instant::now();
    let (first, total) = (&runs[0].0, runs.iter().map(|(plan, ..)| plan.scales.steps).sum());
    let (label, [nx, ny]) =
        (if runs.len() == 1 { first.name.clone() } else { format!("{} runs", runs.len()) }, first.scales.cells);
    let bar = job.progress(&label, total);
    bar.say(&format!("{label}: {total} steps of {nx} x {ny} cells on {}", device.name()));
    let mut simulation = load(device, &runs)?;
    let (mut plans, mut folders, mut bookmarks) = (Vec::new(), Vec::new(), Vec::new());
    for (plan, path, state) in runs {
        folders.push(Folder::open(&path, "run", job.existing)?);
        // An old summary would pass for this run's if it were killed.
        fs::remove_file(path.join("summary.json")).ok();
        bookmarks.push(state.map(|state| state.bookmark).unwrap_or_default());
        plans.push(plan);
    }
    let open = |(world, folder)| Recorder::open(folder, &simulation, world, &[], bookmarks[world].clone());
    let mut recorders = folders.iter().enumerate().map(open).collect::<Result<Vec<_>>>()?;
    let first_steps: Vec<u64> = (0..plans.len()).map(|world| simulation.steps(world)).collect();
    let stepping = step(job, bar, &mut simulation, &plans, &mut recorders)?;
    let updates: f64 = (0..plans.len()).map(|w| (simulation.steps(w) - first_steps[w]) as f64 * plans[w].cells()).sum();
    let mlups = updates / stepping.as_secs_f64().max(1e-9) / 1e6;

    let finish = |(world, mut recorder): (usize, Recorder)| {
        let (plan, folder) = (&plans[world], &folders[world]);
        let (status, ending) = match simulation.failure(world) {
            Some(failure) => ("failed", Ending::Failed(format!("{failure}. The results up to then are kept"))),
            None if simulation.steps(world) < plan.scales.steps => ("stopped", Ending::Stopped),
            None => ("done", Ending::Done),
        };
        let had_one = folder.path().join(checkpoint::FILE).exists();
        if ending == Ending::Stopped || had_one || stepping >= WORTH_EXTENDING {
            save(&mut simulation, world, &mut recorder)?;
        }
        let mut report = Report::new(&plan.name);
        let mut recorded = if ending == Ending::Stopped {
            report.warning("The run was stopped before its end. Add --resume to the same command to continue it.");
            recorder.close(&simulation, &mut report)?
        } else {
            recorder.finish(&mut simulation, &[], &mut report)?
        };
        let seconds = started.elapsed().as_secs_f64();
        report.text(format!("Computed on {} in {}, at {} MLUPS.", device.name(), duration(seconds), figures(mlups, 3)));
        folder.write_report(&report)?;
        let facts = [
            ("case", json!(plan.name)),
            ("status", json!(status)),
            ("device", json!(device.name())),
            ("seconds", json!(seconds)),
            ("stepping_seconds", json!(stepping.as_secs_f64())),
            ("mlups", json!(mlups)),
            ("resumed_from_step", json!(first_steps[world])),
        ];
        let mut summary: Map<_, _> = facts.into_iter().map(|(key, value)| (key.into(), value)).collect();
        summary.append(&mut recorded);
        folder.write_json("summary.json", &summary)?;
        Ok(outcome(summary.into(), folder.path(), ending))
    };
    recorders.into_iter().enumerate().map(finish).collect()
}

/// Each run's world, at its checkpoint or else at time zero.
fn load(device: &Device, runs: &[(Plan, PathBuf, Option<State>)]) -> Result<Simulation, BadInput> {
    let refuse = |world: usize, error: Error| match (&runs[world], &error) {
        ((_, path, Some(_)), Error::Mismatch(_)) => checkpoint::refuse(path, &error.into()),
        _ => BadInput(error.to_string()),
    };
    let first = match &runs[0] {
        (plan, _, Some(state)) => Simulation::resumed(&plan.case, &state.snapshot, runs.len(), device),
        (plan, _, None) => Simulation::new(&plan.case, runs.len(), device),
    };
    let mut simulation = first.map_err(|error| refuse(0, error))?;
    for (world, (plan, _, state)) in runs.iter().enumerate().skip(1) {
        let loaded = match state {
            Some(state) => simulation.resume(world, &plan.case, &state.snapshot),
            None => simulation.reset(world, &plan.case),
        };
        loaded.map_err(|error| refuse(world, error))?;
    }
    Ok(simulation)
}

/// Steps every world to its end, or until the job is stopped. Returns the time spent in the solver.
fn step(
    job: &Job,
    mut bar: Progress,
    simulation: &mut Simulation,
    plans: &[Plan],
    recorders: &mut [Recorder],
) -> Result<Duration> {
    let at_once = simulation.brief_steps();
    let (mut stepping, mut next_checkpoint) = (Duration::ZERO, Instant::now() + BETWEEN_CHECKPOINTS);
    let mut steps = vec![0; plans.len()];
    loop {
        for (world, recorder) in recorders.iter_mut().enumerate() {
            let left = plans[world].scales.steps - simulation.steps(world);
            let left = if simulation.failure(world).is_some() { 0 } else { left };
            steps[world] = recorder.watch(simulation, &[])?.min(left).min(at_once);
        }
        let taken = (0..plans.len()).map(|world| simulation.steps(world)).sum();
        bar.set(taken, || format!("time {} of {}", figures(simulation.time(0), 3), plans[0].case.time.end));
        if job.stop.requested() || steps.iter().all(|steps| *steps == 0) {
            return Ok(stepping);
        }
        let now = Instant::now();
        if now >= next_checkpoint {
            recorders.iter_mut().enumerate().try_for_each(|(world, recorder)| save(simulation, world, recorder))?;
            next_checkpoint = Instant::now() + BETWEEN_CHECKPOINTS.max(20 * now.elapsed());
        }
        let now = Instant::now();
        simulation.advance(&steps)?;
        stepping += now.elapsed();
    }
}

fn save(simulation: &mut Simulation, world: usize, recorder: &mut Recorder) -> Result<()> {
    if simulation.failure(world).is_some() {
        return Ok(());
    }
    State { bookmark: recorder.flush()?.clone(), snapshot: simulation.snapshot(world)? }.write(recorder.folder())
}

fn outcome(summary: Value, folder: &Path, ending: Ending) -> Outcome {
    let number = |key: &str| summary[key].as_f64().unwrap_or_default();
    let mut lines = vec![format!(
        "Reached time {} in {}, at {} MLUPS on {}.",
        figures(number("time"), 6),
        duration(number("seconds")),
        figures(number("mlups"), 3),
        summary["device"].as_str().unwrap_or_default()
    )];
    // A blow-up is printed as the error.
    if ending == Ending::Done {
        let table = measures_table(&summary["bodies"], "body", BODIES_PRINTED);
        lines.extend((table.len() > 1).then(|| format!("\n{}\n", aligned(&table))));
        lines.extend(summary.as_object().map(remarks).unwrap_or_default());
    }
    lines.push(format!("Report: {}", folder.join("report.html").display()));
    Outcome { summary, text: lines.join("\n"), ending }
}
