//! A curriculum: easier tasks that are learned first, each from the best policy of the one before.

use anyhow::Result;
use finwake_agent::Trainer;
use finwake_input::{BadInput, Document};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::journal::History;
use super::setup::{Request, Setup};
use super::training::{Origin, train_into};
use crate::Worlds;
use crate::{Ending, Folder, Job, Outcome};

/// An entry of `train.stages`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Stage {
    /// Of its folder.
    pub name: String,
    /// How it differs from the task, each written as for `--set`.
    set: Vec<String>,
}

/// Reads the stages of `last`, which came from `document`, and checks that each can hand its policy to the next.
pub(super) fn read(job: &Job, document: &Document, request: &Request, last: &Setup) -> Result<Vec<Setup>> {
    let request = Request { steps: None, episodes: None, ..request.clone() };
    let mut stages: Vec<Setup> = Vec::new();
    for Stage { name, set } in last.schedule.stages.iter().filter(|_| last.schedule.start_from.is_none()) {
        let plain = !name.is_empty() && name.chars().all(|letter| letter.is_alphanumeric() || "-_".contains(letter));
        if !plain || stages.iter().any(|other| other.name == *name) {
            let message = format!("`{name}` names a folder; give each stage its own name, of letters, digits, - and _");
            return Err(document.error("train.stages", message).into());
        }
        let job = Job { overrides: [&job.overrides[..], &["train.stages=".into()], set].concat(), ..job.clone() };
        let stage = Setup::read(&job, document.clone(), &request, finwake_tasks::Task::read);
        let stage = stage.map_err(|error| BadInput(format!("in the stage `{name}`, {error:#}")))?;
        stages.push(Setup { name: name.clone(), ..stage });
    }
    let mut policy = None;
    for stage in stages.iter().chain([last]).filter(|_| !stages.is_empty()) {
        let mut world = Worlds::new(&stage.task, 1, job)?;
        let trainer = Trainer::new(stage.plan.clone(), world.environment(), 0, policy.as_ref()).map_err(|error| {
            let message = format!("`{}` cannot start from the policy of the stage before it: {error:#}", stage.name);
            document.error("train.stages", message)
        })?;
        policy = Some(trainer.policy());
    }
    Ok(stages)
}

/// Trains each stage in a folder of its own, and then the task itself.
pub(super) fn train(job: &Job, setup: &Setup, open: impl FnOnce() -> Result<Folder>) -> Result<(Outcome, History)> {
    let mut origin = Origin { policy: setup.schedule.start_from.clone(), stages: Vec::new() };
    if setup.stages.is_empty() {
        return train_into(job, setup, &origin, open);
    }
    let folder = open()?;
    for stage in &setup.stages {
        let start = Origin { policy: origin.policy.or(stage.schedule.start_from.clone()), stages: Vec::new() };
        let (outcome, history) = train_into(job, stage, &start, || folder.child(&stage.name, "train"))?;
        if outcome.ending != Ending::Done {
            return Ok((outcome, history));
        }
        origin.policy = Some(folder.path().join(&stage.name));
        origin
            .stages
            .push(json!({ "name": stage.name, "steps": outcome.summary["steps"], "seconds": history.seconds }));
    }
    train_into(job, setup, &origin, || Ok(folder))
}
