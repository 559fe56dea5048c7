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
mod trial;
mod worlds;

pub use accounts::plot;
pub use eval::{Baseline, eval};
pub use setup::Request;
pub use train::{train, train_seeds, train_task};

/// The best policy, by evaluation.
pub const POLICY_FILE: &str = "policy.safetensors";
const TASK_FILE: &str = "task.toml";
