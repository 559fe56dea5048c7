//! `finwake train`.

use std::ops::Range;

use anyhow::Result;
use finwake_input::{BadInput, Document};
use finwake_tasks::{OTHER_TABLES, Task};

use super::setup::{Request, Setup};
use super::{curves, stages};
use crate::{Ending, Job, Outcome};

const MOST_SEEDS: u64 = 1000;

/// Trains on the built-in task or the task file `name`.
pub fn train(job: &Job, name: &str, request: &Request) -> Result<Outcome> {
    let setup = Setup::new(job, name, request)?;
    Ok(stages::train(job, &setup, || job.folder("train", &setup.name))?.0)
}

/// Trains on a task that the caller made, such as one whose worlds are in Python. `settings` may hold `[train]` and
/// `[learner]`, and gives the training its name.
pub fn train_task(job: &Job, task: Task, settings: Document, request: &Request) -> Result<Outcome> {
    let setup = Setup::read(job, settings, request, |document| {
        let stray = document.table().keys().map(String::as_str).find(|key| !OTHER_TABLES.contains(key));
        match stray.or(document.get("train.stages").map(|_| "train.stages")) {
            Some(key) => Err(document.error(key, "cannot be set for a task that has no file")),
            None => Ok(task),
        }
    })?;
    Ok(stages::train(job, &setup, || job.folder("train", &setup.name))?.0)
}

/// Trains once for each seed, each into a folder of its own, and compares them.
pub fn train_seeds(job: &Job, name: &str, request: &Request, seeds: Range<u64>) -> Result<Outcome> {
    if !(1..=MOST_SEEDS).contains(&seeds.end.saturating_sub(seeds.start)) {
        let message = format!("--seeds {seeds:?} must hold from 1 to {MOST_SEEDS} seeds; 0..5 means 0, 1, 2, 3 and 4");
        return Err(BadInput(message).into());
    }
    let mut setup = Setup::new(&Job { seed: Some(seeds.end - 1), ..job.clone() }, name, request)?;
    let folder = job.folder("train --seeds", &setup.name)?;
    let (mut runs, mut ending) = (Vec::new(), Ending::Done);
    for seed in seeds {
        setup.set_seed(seed);
        let (outcome, history) = stages::train(job, &setup, || folder.child(&format!("seed-{seed}"), "train"))?;
        ending = outcome.ending;
        runs.push((outcome.summary, history));
        if ending != Ending::Done {
            break;
        }
    }
    let (summary, text, report) = curves::compare(&setup, &runs);
    folder.write_json("summary.json", &summary)?;
    folder.write_report(&report)?;
    Ok(Outcome { summary, text: format!("{text}\nReport: {}", folder.path().join("report.html").display()), ending })
}
