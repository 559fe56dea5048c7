//! The list of learners.

mod critics;
mod dqn;
mod ppo;
mod sac;
mod tabular;
mod td3;

use anyhow::Result;
use finwake_bridge::{Actions, Head};

use crate::distribution::Combinations;
use crate::learner::{Blueprint, Learner};

pub const LEARNERS: &[LearnerKind] =
    &[dqn::DQN, ppo::PPO, ppo::A2C, td3::DDPG, sac::DDPG_ENTROPY, td3::TD3, sac::SAC, tabular::Q, tabular::MULTI_Q];

/// The most combinations of choices that a learner keeps a value for.
const MOST_COMBINATIONS: usize = 10_000;

/// The defaults of every learner that has networks.
const NETWORK_DEFAULTS: &str = "
gamma = 0.99
anneal_learning_rate = false
normalize_observations = true
normalize_reward = true
device = 'auto'
";

pub struct LearnerKind {
    pub name: &'static str,
    takes: Takes,
    /// TOML that names every setting it has. A later piece overrides an earlier one.
    pub(crate) defaults: &'static [&'static str],
    pub(crate) has_critic: bool,
    pub(crate) build: fn(&mut Blueprint) -> Result<Box<dyn Learner>>,
}

enum Takes {
    Discrete,
    Continuous,
    Either,
}

impl LearnerKind {
    pub fn fits(&self, actions: &Actions) -> bool {
        match (&self.takes, actions) {
            (Takes::Either, _) | (Takes::Continuous, Actions::Continuous(_)) => true,
            (Takes::Discrete, Actions::Discrete(heads)) => Combinations::new(heads).count() <= MOST_COMBINATIONS,
            _ => false,
        }
    }
}

/// The heads of discrete actions, and none of continuous ones.
pub(crate) fn heads(actions: &Actions) -> &[Head] {
    match actions {
        Actions::Discrete(heads) => heads,
        Actions::Continuous(_) => &[],
    }
}

pub(crate) use tabular::Grid;
