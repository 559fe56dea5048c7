//! Reads and checks all that a training is given.

use std::num::NonZero;
use std::path::{Path, PathBuf};

use anyhow::Result;
use finwake_agent::{Hardware, Plan, Policy};
use finwake_input::{BadInput, Document};
use finwake_tasks::{Task, shipped_policy};
use serde::{Deserialize, Serialize};
use toml::Table;

use super::POLICY_FILE;
use super::eval::EvalSettings;
use super::stages::{self, Stage};
use crate::{Job, MOST_WORLDS};

pub(super) const MOST_EPISODES: usize = 1_000_000;

/// What the command line adds to a task file.
#[derive(Clone, Debug, Default)]
pub struct Request {
    pub learner: Option<String>,
    pub envs: Option<usize>,
    /// Either budget replaces the file's, and its rules for stopping early.
    pub steps: Option<u64>,
    pub episodes: Option<u64>,
}

/// The `[train]` table.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub(super) struct Schedule {
    pub steps: Option<u64>,
    pub episodes: Option<u64>,
    pub envs: usize,
    pub seed: u64,
    /// In episodes. There is also one every half minute.
    pub checkpoint_every: Option<NonZero<usize>>,
    /// Spread evenly over the budget.
    pub evaluations: NonZero<u32>,
    pub eval_episodes: usize,
    pub stop_at_success: Option<f64>,
    pub stop_at_return: Option<f64>,
    /// A policy, the folder of a training, or a built-in task: what to carry on from.
    pub start_from: Option<PathBuf>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stages: Vec<Stage>,
}

impl Default for Schedule {
    fn default() -> Self {
        Self {
            steps: None,
            episodes: None,
            envs: 8,
            seed: 0,
            checkpoint_every: None,
            evaluations: NonZero::new(10).expect("not zero"),
            eval_episodes: 8,
            stop_at_success: None,
            stop_at_return: None,
            start_from: None,
            stages: Vec::new(),
        }
    }
}

impl Schedule {
    /// The share of the budget that is spent.
    pub fn progress(&self, steps: u64, episodes: usize) -> f64 {
        let share = |done: u64, budget: Option<u64>| budget.map_or(0.0, |budget| done as f64 / budget as f64);
        share(steps, self.steps).max(share(episodes as u64, self.episodes)).min(1.0)
    }

    fn check(&self, document: &Document) -> Result<(), BadInput> {
        let counts = [
            ("steps", self.steps, i64::MAX as u64),
            ("episodes", self.episodes, i64::MAX as u64),
            ("envs", Some(self.envs as u64), MOST_WORLDS as u64),
            ("eval_episodes", Some(self.eval_episodes as u64), MOST_EPISODES as u64),
        ];
        for (key, count, most) in counts {
            if let Some(count) = count.filter(|count| !(1..=most).contains(count)) {
                let bound = if count == 0 { "at least 1".into() } else { format!("at most {most}") };
                return Err(document.error(&format!("train.{key}"), format!("is {count}; give {bound}")));
            }
        }
        match self.stop_at_success {
            Some(rate) if !(0.0..=1.0).contains(&rate) => {
                Err(document.error("train.stop_at_success", "is a share of the episodes; give a number from 0 to 1"))
            }
            _ => Ok(()),
        }
    }
}

pub(super) struct Setup {
    pub name: String,
    pub task: Task,
    pub plan: Plan,
    pub schedule: Schedule,
    pub eval: Table,
    /// Those of `schedule`, ready to train.
    pub stages: Vec<Setup>,
}

impl Setup {
    pub fn new(job: &Job, name: &str, request: &Request) -> Result<Self> {
        let document = Document::find(name, &finwake_tasks::files())?;
        let setup = Self::read(job, document.clone(), request, Task::read)?;
        Ok(Self { stages: stages::read(job, &document, request, &setup)?, ..setup })
    }

    pub fn set_seed(&mut self, seed: u64) {
        self.schedule.seed = seed;
        self.stages.iter_mut().for_each(|stage| stage.set_seed(seed));
    }

    /// Leaves the stages unread.
    pub fn read(
        job: &Job,
        mut document: Document,
        request: &Request,
        task: impl FnOnce(&Document) -> Result<Task, BadInput>,
    ) -> Result<Self> {
        if request.steps.or(request.episodes).is_some() {
            for key in ["steps", "episodes", "stop_at_success", "stop_at_return"] {
                document.set(&format!("train.{key}="))?;
            }
        }
        job.overrides.iter().try_for_each(|assignment| document.set(assignment))?;
        let task = task(&document)?;
        document.clone().take::<EvalSettings>("eval")?;

        let mut learner: Table = document.take("learner")?;
        learner.extend(request.learner.clone().map(|name| ("name".into(), name.into())));
        let mut plan = Plan::new(&learner, &task.spaces()).map_err(|error| match &request.learner {
            Some(name) if error.key == "name" => BadInput(format!("--learner {name}: {}", error.message)),
            _ => document.error(&format!("learner.{}", error.key), error.message),
        })?;
        if plan.settings.device == Hardware::Auto && job.device.as_ref().is_some_and(|d| d.eq_ignore_ascii_case("cpu"))
        {
            plan.settings.device = Hardware::Cpu;
        }

        let mut schedule: Schedule = document.take("train")?;
        schedule.episodes = request.episodes.or(schedule.episodes);
        schedule.steps =
            request.steps.or(schedule.steps).or(schedule.episodes.is_none().then_some(plan.settings.total_timesteps));
        schedule.envs = request.envs.unwrap_or(schedule.envs);
        schedule.seed = job.seed.unwrap_or(schedule.seed);
        let anchored = |path: PathBuf| match document.resolve(&path) {
            file if !file.exists() && shipped_policy(&path.to_string_lossy()).is_some() => Ok(path),
            file => std::path::absolute(file),
        };
        schedule.start_from = schedule.start_from.map(anchored).transpose()?;
        schedule.check(&document)?;
        if !task.varies() {
            schedule.eval_episodes = 1;
        }
        if i64::try_from(schedule.seed).is_err() {
            return Err(BadInput(format!("the seed must be at most {}", i64::MAX)).into());
        }
        Ok(Self { name: document.stem(), task, plan, schedule, eval: document.take("eval")?, stages: Vec::new() })
    }

    /// The task file, with every default filled in.
    pub fn table(&self) -> Result<Table> {
        let name = self.plan.kind.name;
        let learner =
            Table::from_iter([("name".into(), name.into()), (name.into(), self.plan.completed.clone().into())]);
        let mut table = self.task.table.clone();
        table.insert("train".into(), Table::try_from(&self.schedule)?.into());
        table.insert("learner".into(), learner.into());
        table.extend((!self.eval.is_empty()).then(|| ("eval".into(), self.eval.clone().into())));
        Ok(table)
    }

    pub fn text(&self) -> Result<String> {
        let heading = "# The settings of this training, with every default filled in. `finwake train` takes this file.\n\
                       # `finwake new TASK` prints a built-in task with a comment on each setting.";
        Ok(format!("{heading}\n\n{}", self.table()?))
    }
}

/// Reads a policy from its file or from the folder of a training, or else the one shipped for the task of that name.
pub fn read_policy(path: &Path) -> Result<Policy, BadInput> {
    let file = if path.is_dir() { path.join(POLICY_FILE) } else { path.into() };
    let policy = match shipped_policy(&path.to_string_lossy()).filter(|_| !file.exists()) {
        Some(bytes) => Policy::from_bytes(bytes),
        None => std::fs::read(&file).map_err(anyhow::Error::from).and_then(|bytes| Policy::from_bytes(&bytes)),
    };
    policy.map_err(|error| BadInput(format!("cannot use the policy {}: {error:#}", file.display())))
}
