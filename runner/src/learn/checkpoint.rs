//! What the checkpoint of a training holds, and which settings may differ when it is resumed.

use anyhow::Result;
use finwake_agent::Trainer;
use finwake_bridge::Environment;
use finwake_input::BadInput;
use toml::Table;

use super::journal::History;
use crate::{Folder, checkpoint};

const KIND: &str = "training";
const FORMAT_VERSION: u32 = 1;

/// Settings that may change between one run of a training and the next.
const FREE: [&str; 9] = [
    "train.steps",
    "train.episodes",
    "train.checkpoint_every",
    "train.evaluations",
    "train.stop_at_success",
    "train.stop_at_return",
    "train.start_from",
    "eval",
    "output",
];

pub(super) fn write(folder: &Folder, settings: &Table, history: &History, trainer: &[u8]) -> Result<()> {
    checkpoint::write(folder, KIND, FORMAT_VERSION, &(settings.to_string(), history, trainer))
}

/// Puts a trainer and its worlds into the state of the folder's checkpoint, if it has one and is to be resumed.
pub(super) fn resume(
    folder: &Folder,
    settings: &Table,
    trainer: &mut Trainer,
    worlds: &mut dyn Environment,
) -> Result<History, BadInput> {
    let saved = if folder.resumes() { checkpoint::read(folder.path(), KIND, FORMAT_VERSION)? } else { None };
    let Some((text, history, state)): Option<(String, History, Vec<u8>)> = saved else { return Ok(History::default()) };
    let free = |key: &str| FREE.contains(&key) || key.ends_with(".device") || key.ends_with(".total_timesteps");
    let mut restore = || {
        let stored: Table = text.parse()?;
        // Another task or learner is the difference to name, of the many that it brings.
        let telling = ["task", "task.kind", "learner", "learner.name"];
        checkpoint::same_settings(&stored, settings, |key| !telling.contains(&key))?;
        checkpoint::same_settings(&stored, settings, free)?;
        trainer.restore(worlds, &state)
    };
    restore().map_err(|cause| checkpoint::refuse(&folder.path().join(checkpoint::FILE), &cause))?;
    Ok(history)
}
