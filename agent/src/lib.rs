//! Reinforcement learners on tch. They know a task only through the bridge.
//!
//! An operation in torch costs microseconds however small it is, so networks keep their parameters in one flat
//! tensor and are differentiated by hand, and losses are worked out on the host. Every random number comes from one
//! generator that the checkpoint holds.

mod actor;
mod distribution;
mod experience;
mod learner;
mod learners;
mod network;
mod normaliser;
mod off_policy;
mod plan;
mod policy;
mod settings;
mod stochastic;
mod trainer;

pub use actor::Actor;
pub use learners::{LEARNERS, LearnerKind};
pub use network::View;
pub use plan::Plan;
pub use policy::Policy;
pub use settings::{Hardware, SettingError, Settings};
pub use trainer::{Episode, Tally, Trainer};
