//! A task's worlds, on the device that the job names.

use std::sync::Arc;

use anyhow::Result;
use finwake_bridge::Environment;
use finwake_input::BadInput;
use finwake_solver::{Device, DeviceChoice};
use finwake_tasks::flow::Flow;
use finwake_tasks::{Form, Task};

use crate::{Job, memory};

/// In one batch.
pub const MOST_WORLDS: usize = 1 << 16;
/// The lattices of training and of evaluation, and the copies that a checkpoint makes.
const BYTES_A_CELL: f64 = 220.0;

pub enum Worlds {
    Model(Box<dyn Environment>),
    Flow(Box<Flow>, Device),
}

impl Worlds {
    pub fn new(task: &Task, count: usize, job: &Job) -> Result<Self> {
        let refuse = |error: anyhow::Error| BadInput(format!("{error:#}"));
        Ok(match &task.form {
            Form::Model(make) => {
                job.device.as_deref().map(str::parse::<DeviceChoice>).transpose().map_err(BadInput)?;
                Self::Model(make(count))
            }
            Form::Flow(rules) => {
                memory::require(BYTES_A_CELL * rules.cells() * count as f64).map_err(|shortage| {
                    BadInput(format!("a batch of {count} worlds {shortage}. Lower --envs, or use a larger domain.cell"))
                })?;
                let device = job.device()?;
                Self::Flow(Flow::new(Arc::clone(rules), count, &device).map_err(refuse)?.into(), device)
            }
        })
    }

    pub fn environment(&mut self) -> &mut dyn Environment {
        match self {
            Self::Model(model) => model.as_mut(),
            Self::Flow(flow, _) => flow.as_mut(),
        }
    }

    pub fn flow(&mut self) -> Option<&mut Flow> {
        match self {
            Self::Model(_) => None,
            Self::Flow(flow, _) => Some(flow),
        }
    }

    /// What to tell the user if `count` of `episodes` blew up.
    pub fn blow_ups(&mut self, count: usize, episodes: usize) -> Option<String> {
        let latest =
            self.flow().and_then(|flow| flow.last_failure()).map(|failure| format!(" In the latest, {failure}."));
        (count > 0).then(|| {
            format!("{count} of {episodes} episodes blew up, and count as failures.{}", latest.unwrap_or_default())
        })
    }

    pub fn device(&self) -> String {
        match self {
            Self::Model(_) => "cpu".into(),
            Self::Flow(_, device) => device.name(),
        }
    }
}
