//! Parts of an experiment that are whole trainings or evaluations, each with a folder and a report of its own.

use std::path::PathBuf;

use anyhow::{Result, bail};
use finwake_record::{FieldsFile, Painter, Size, View, figures};
use finwake_runner::learn::{self, Baseline, Request};
use finwake_runner::{Ending, Job, Outcome};
use serde_json::Value;

use super::{Stopped, Study};

fn finished(outcome: Outcome) -> Result<Value> {
    match outcome.ending {
        Ending::Done => Ok(outcome.summary),
        Ending::Stopped => Err(Stopped.into()),
        Ending::Failed(cause) => bail!(cause),
    }
}

impl Study<'_> {
    /// Trains into the folder `name`, and gives its path.
    pub fn train(&self, name: &str, task: &str, request: &Request) -> Result<PathBuf> {
        self.once(name, || finished(learn::train(&self.inner_job(name)?, task, request)?))?;
        self.folder().file(name)
    }

    /// Evaluates into the folder `name`, with `set` in place of the user's changes, and gives the summary.
    pub fn eval(
        &self,
        name: &str,
        target: &str,
        set: &[String],
        episodes: usize,
        policy: Option<Baseline>,
    ) -> Result<Value> {
        self.say(&format!("Evaluating: {name}"));
        let job = Job { overrides: set.into(), quiet: true, ..self.inner_job(name)? };
        self.once(name, || finished(learn::eval(&job, target, Some(episodes), policy.as_ref())?))
    }

    /// The vorticity at these shares of the frames in the folder `name`, as titles and PNG files.
    pub fn sequence(&self, name: &str, shares: &[f64]) -> Result<Vec<(String, Vec<u8>)>> {
        let file = FieldsFile::open(&self.folder().path().join(name).join("fields.h5"))?;
        let view = View { size: Size::Field { side: 480.0, font: 13.0 }, ..View::default() };
        let painter = Painter::for_frames(&file, &view, 0..file.times.len())?;
        let picture = |share: &f64| {
            let index = (share * (file.times.len() - 1) as f64).round() as usize;
            let title = format!("time {}", figures(file.times[index], 4));
            let png = painter.paint(&file.frame(view.field, index)?, &title).png()?;
            Ok((title, png))
        };
        shares.iter().map(picture).collect()
    }
}
