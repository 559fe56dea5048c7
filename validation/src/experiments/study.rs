//! What an experiment works in: its folder, its seeds, and the parts that are already done.

use std::fmt;
use std::ops::Range;

use anyhow::{Context, Result};
use finwake_input::BadInput;
use finwake_runner::{Folder, Job, Progress};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

const SETTINGS: &str = "settings.json";
const FORMAT_VERSION: u32 = 1;

/// The error with which an experiment gives way to a signal or to the time limit.
#[derive(Debug)]
pub struct Stopped;

impl fmt::Display for Stopped {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "stopped early")
    }
}

impl std::error::Error for Stopped {}

pub struct Study<'a> {
    pub job: &'a Job,
    /// Whether to train for the paper's whole budget.
    pub full: bool,
    name: &'static str,
    repeats: Option<u64>,
    /// The report's, and within it that of the parts.
    folders: Option<[Folder; 2]>,
    progress: Progress,
}

impl<'a> Study<'a> {
    pub(super) fn new(job: &'a Job, name: &'static str, full: bool, repeats: Option<u64>) -> Self {
        Self { job, full, name, repeats, folders: None, progress: job.progress(name, 1) }
    }

    /// Claims the folder. Call it once all input has been accepted.
    pub fn open(&mut self) -> Result<()> {
        let folder = self.job.folder("reproduce", &format!("reproduce-{}", self.name))?;
        let parts = folder.child("parts", "reproduce")?;
        let (name, full, set) = (self.name, self.full, &self.job.overrides);
        let now = json!({ "format_version": FORMAT_VERSION, "experiment": name, "full": full, "set": set }).to_string();
        if let Some(then) = std::fs::read_to_string(parts.path().join(SETTINGS)).ok().filter(|then| *then != now) {
            let place = folder.path().display();
            return Err(BadInput(format!("{place} was begun with {then}; give the same, or use --overwrite")).into());
        }
        parts.write(SETTINGS, now)?;
        self.folders = Some([folder, parts]);
        Ok(())
    }

    pub fn folder(&self) -> &Folder {
        &self.folders.as_ref().expect("the study is open")[0]
    }

    /// The folder for what each part leaves behind.
    pub fn parts(&self) -> &Folder {
        &self.folders.as_ref().expect("the study is open")[1]
    }

    /// The job of a run, a training or an evaluation that writes into the folder `name`, beside the report.
    pub fn inner_job(&self, name: &str) -> Result<Job> {
        Ok(Job { out: Some(self.folder().file(name)?), ..self.job.clone() })
    }

    /// `usual` of them, unless the user asked for another number.
    pub fn seeds(&self, usual: u64) -> Range<u64> {
        let first = self.job.seed.unwrap_or(0).min(i64::MAX as u64);
        first..first + self.repeats.unwrap_or(usual)
    }

    pub fn say(&self, line: &str) {
        self.progress.say(line);
    }

    pub fn check_stop(&self) -> Result<(), Stopped> {
        if self.job.stop.requested() { Err(Stopped) } else { Ok(()) }
    }

    /// Does one part of the work and keeps its result, which must hold only finite numbers, for `--resume`.
    pub fn once<T: Serialize + DeserializeOwned>(&self, name: &str, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let file = format!("{name}.json");
        let path = self.parts().path().join(&file);
        if let Ok(text) = std::fs::read_to_string(&path) {
            return serde_json::from_str(&text).with_context(|| format!("{} is damaged; remove it", path.display()));
        }
        let result = work()?;
        self.parts().write(&file, serde_json::to_string(&result)?)?;
        Ok(result)
    }
}
