//! What every kind of work is given, and what it gives back.

use std::path::{Path, PathBuf};

use anyhow::Result;
use finwake_input::{BadInput, Builtin, Document};
use finwake_solver::Device;

use crate::{Existing, Folder, Progress, Stop};

/// The options that commands share.
#[derive(Clone, Debug, Default)]
pub struct Job {
    /// Without it, results go to `runs/NAME`.
    pub out: Option<PathBuf>,
    pub existing: Existing,
    /// As `--device` spells it; by default `auto`.
    pub device: Option<String>,
    pub seed: Option<u64>,
    /// Each is `key.path=value`.
    pub overrides: Vec<String>,
    pub stop: Stop,
    /// Shows no progress.
    pub quiet: bool,
}

impl Job {
    /// The file or built-in document of that name, with the overrides applied.
    pub fn document(&self, name: &str, builtins: &[Builtin]) -> Result<Document, BadInput> {
        let mut document = Document::find(name, builtins)?;
        self.overrides.iter().try_for_each(|assignment| document.set(assignment))?;
        Ok(document)
    }

    pub fn device(&self) -> Result<Device, BadInput> {
        let choice = self.device.as_deref().unwrap_or("auto").parse().map_err(BadInput)?;
        Device::open(choice).map_err(|error| BadInput(error.to_string()))
    }

    /// Where results go, given the name of what is run.
    pub fn destination(&self, name: &str) -> PathBuf {
        self.out.clone().unwrap_or_else(|| Path::new("runs").join(name))
    }

    /// Opens the output folder for a `command` such as `train`. Call it once all input has been accepted.
    pub fn folder(&self, command: &str, name: &str) -> Result<Folder> {
        Folder::open(&self.destination(name), command, self.existing)
    }

    pub fn progress(&self, label: &str, total: u64) -> Progress {
        Progress::new(label, total, self.quiet)
    }
}

/// How work that has left whole files ended.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Ending {
    #[default]
    Done,
    /// By a signal or the time limit: exit status 3.
    Stopped,
    /// With the cause: exit status 1.
    Failed(String),
}

#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// What `--json` prints.
    pub summary: serde_json::Value,
    /// What is printed otherwise.
    pub text: String,
    pub ending: Ending,
}
