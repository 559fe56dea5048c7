//! What a folder holds of an earlier attempt at a run.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use finwake_solver::{Case, Snapshot};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use toml::Table;

use super::plan::Plan;
use crate::recorder::Bookmark;
use crate::{Folder, checkpoint};

const KIND: &str = "run";
const FORMAT_VERSION: u32 = 1;

/// Settings that may change between one part of a run and the next.
const FREE: [&str; 4] = ["time.end", "output.average", "output.reference_speed", "output.reference_length"];

#[derive(Serialize, Deserialize)]
pub struct State {
    pub snapshot: Snapshot,
    pub bookmark: Bookmark,
}

impl State {
    pub fn write(&self, folder: &Folder) -> Result<()> {
        checkpoint::write(folder, KIND, FORMAT_VERSION, self)
    }
}

pub enum Past {
    Nothing,
    Unfinished(Box<State>),
    /// With its summary.
    Finished(Value),
}

impl Past {
    /// A run that carries on keeps the time step and the intervals that were chosen for it, so `plan` may change.
    pub fn read(folder: &Path, plan: &mut Plan) -> Result<Self> {
        let path = folder.join("case.toml");
        let Ok(text) = fs::read_to_string(&path) else { return Ok(Self::Nothing) };
        let refuse = |cause: anyhow::Error| checkpoint::refuse(folder, &cause);
        let then: Case = toml::from_str(&text).map_err(|error| refuse(error.into()))?;
        let mut continued = plan.given.clone();
        continued.time.step = continued.time.step.or(then.time.step);
        continued.output.rows_every = continued.output.rows_every.or(then.output.rows_every);
        continued.output.fields_every = continued.output.fields_every.or(then.output.fields_every);
        // If the old step does not suit this case, it is another case, and the comparison says how.
        let continued = Plan::new(&plan.name, continued).unwrap_or_else(|_| plan.clone());
        let [before, now] = [&then, &continued.case].map(Table::try_from);
        checkpoint::same_settings(&before?, &now?, |key| FREE.contains(&key)).map_err(refuse)?;

        let summary = fs::read(folder.join("summary.json")).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        let summary: Value = summary.unwrap_or_default();
        if summary["status"] == "done" && then == continued.case {
            return Ok(Self::Finished(summary));
        }
        let state: Option<State> = checkpoint::read(folder, KIND, FORMAT_VERSION)?;
        let reached = state.as_ref().map(|state| state.snapshot.steps()).or(summary["steps"].as_u64()).unwrap_or(0);
        let still_ahead = || {
            let time = finwake_record::figures(reached as f64 * continued.scales.time_step, 6);
            ensure!(reached <= continued.scales.steps, "it has reached time {time}, which is past time.end");
            Ok(())
        };
        still_ahead().map_err(refuse)?;
        let Some(state) = state else { return Ok(Self::Nothing) };
        *plan = continued;
        Ok(Self::Unfinished(state.into()))
    }
}
