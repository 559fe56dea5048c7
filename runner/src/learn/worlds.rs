//! A task's worlds, on the device that the job names.

use anyhow::Result;
use finwake_bridge::Environment;
use finwake_tasks::{Form, Task};

use crate::Job;

pub(super) enum Worlds {
    Model(Box<dyn Environment>),
}

impl Worlds {
    pub fn new(task: &Task, count: usize, _job: &Job) -> Result<Self> {
        match &task.form {
            Form::Model(make) => Ok(Self::Model(make(count))),
        }
    }

    pub fn environment(&mut self) -> &mut dyn Environment {
        match self {
            Self::Model(model) => model.as_mut(),
        }
    }

    pub fn device(&self) -> String {
        "cpu".into()
    }
}
