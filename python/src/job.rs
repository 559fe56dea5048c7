//! The options that commands share, and the commands that need no learner.

use std::path::PathBuf;
use std::time::Duration;

use finwake_runner::{Ending, Existing, Outcome, Stop};
use pyo3::prelude::*;

use crate::error::python::BlowUp;
use crate::error::{Result, refuse};
use crate::threads::Threads;

#[pyclass(frozen)]
pub struct Job {
    pub options: finwake_runner::Job,
    threads: Option<usize>,
}

#[pymethods]
impl Job {
    #[new]
    #[pyo3(signature = (
        settings, *, device=None, threads=None, seed=None, out=None, resume=false, overwrite=false, max_time=None,
        quiet=false
    ))]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
    fn new(
        settings: Vec<String>,
        device: Option<String>,
        threads: Option<i64>,
        seed: Option<i128>,
        out: Option<PathBuf>,
        resume: bool,
        overwrite: bool,
        max_time: Option<f64>,
        quiet: bool,
    ) -> Result<Self> {
        let existing = match (resume, overwrite) {
            (true, true) => return Err(refuse("give either resume or overwrite")),
            (true, _) => Existing::Resume,
            (_, true) => Existing::Overwrite,
            _ => Existing::Refuse,
        };
        let limit = max_time.map(Duration::try_from_secs_f64).transpose();
        let stop = Stop::after(limit.map_err(|_| refuse("max_time must be a number of seconds, from 0 up"))?);
        let seed = seed.map(u64::try_from).transpose().map_err(|_| refuse("seed must be a whole number from 0 up"))?;
        let options = finwake_runner::Job { out, existing, device, seed, overrides: settings, stop, quiet };
        Ok(Self { options, threads: threads.map(|threads| count("threads", threads, 1024)).transpose()? })
    }

    /// Asks the work to write a checkpoint and return.
    fn stop(&self) {
        self.options.stop.request();
    }

    fn run(&self, py: Python, case: &str) -> Result<String> {
        self.carry_out(py, |job| finwake_runner::run(job, case))
    }

    fn sweep(&self, py: Python, case: &str, varied: Vec<String>) -> Result<String> {
        self.carry_out(py, |job| finwake_runner::sweep(job, case, &varied))
    }
}

impl Job {
    pub fn threads(&self) -> Result<Threads> {
        Threads::new(self.threads)
    }

    /// Gives the summary, as JSON.
    pub fn carry_out(
        &self,
        py: Python,
        work: impl FnOnce(&finwake_runner::Job) -> anyhow::Result<Outcome> + Send,
    ) -> Result<String> {
        // Attaching once keeps Python's state for the thread, which each call to an environment would else make anew.
        let work = || Python::attach(|py| py.detach(|| Ok(work(&self.options)?)));
        match self.threads()?.run(py, work)? {
            Outcome { ending: Ending::Failed(cause), .. } => Err(BlowUp::new_err(cause).into()),
            Outcome { summary, .. } => Ok(summary.to_string()),
        }
    }
}

pub fn count(name: &str, given: i64, most: usize) -> Result<usize> {
    let allowed = usize::try_from(given).ok().filter(|count| (1..=most).contains(count));
    allowed.ok_or_else(|| refuse(format!("{name} is {given}; give from 1 to {most}")))
}
