//! Trains a learner on a task, and evaluates a policy.

mod accounts;
mod checkpoint;
mod curves;
mod eval;
mod eval_report;
mod journal;
mod play;
mod setup;
mod stages;
mod train;
mod training;
mod trial;

pub use eval::{Baseline, as_judged, eval};
pub use setup::{Request, read_policy};
pub use train::{train, train_seeds, train_task};
pub use trial::Trial;

/// The best policy, by evaluation.
pub const POLICY_FILE: &str = "policy.safetensors";
const TASK_FILE: &str = "task.toml";
