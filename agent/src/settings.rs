//! The `[learner]` table of a task file. Names follow Stable-Baselines3's where it has one.

use serde::Deserialize;
use toml::Value;

use crate::network::Activation;

/// Every learner's settings. Each learner has those that its defaults name; docs/learning.md explains them.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The budget, where none other is given.
    pub total_timesteps: u64,
    pub gamma: f64,
    pub learning_rate: f64,
    pub critic_learning_rate: f64,
    pub anneal_learning_rate: bool,

    pub net_arch: Vec<usize>,
    pub critic_arch: Vec<usize>,
    pub activation_fn: Activation,
    pub critic_activation_fn: Activation,
    pub max_grad_norm: f64,
    pub batch_size: usize,
    pub normalize_observations: bool,
    pub normalize_reward: bool,
    pub device: Hardware,

    /// The length of a rollout in each world, or of the returns drawn from a replay memory.
    pub n_steps: usize,
    pub buffer_size: usize,
    pub learning_starts: u64,
    /// In steps of the whole batch.
    pub train_freq: u64,
    /// At -1, one for each transition.
    pub gradient_steps: i64,
    pub tau: f64,
    pub mirror: bool,

    pub target_update_interval: u64,
    pub double_q: bool,
    pub exploration_initial_eps: f64,
    pub exploration_final_eps: f64,
    pub exploration_fraction: f64,

    pub n_critics: usize,
    pub action_layer: usize,
    pub action_noise: f64,
    pub action_noise_fraction: f64,
    pub policy_delay: u64,
    pub target_policy_noise: f64,
    pub target_noise_clip: f64,
    pub ent_coef: Temperature,

    pub n_epochs: usize,
    pub clip_range: f64,
    pub gae_lambda: f64,
    pub normalize_advantage: bool,
    pub vf_coef: f64,
    pub log_std_init: f64,
    pub frozen_heads: Vec<String>,

    pub bins: usize,
    pub ranges: Vec<[f32; 2]>,
    pub n_tables: usize,
    pub initial_value: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Hardware {
    #[default]
    Auto,
    Cpu,
    Cuda,
}

/// The weight of entropy: a number, or `"auto"` or `"auto_0.1"` for one that is tuned from 1 or from 0.1.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(try_from = "Value")]
pub struct Temperature {
    pub value: f64,
    pub tuned: bool,
}

impl TryFrom<Value> for Temperature {
    type Error = &'static str;

    fn try_from(given: Value) -> Result<Self, Self::Error> {
        let value = match given.as_str() {
            Some("auto") => Some(1.0),
            Some(text) => text.strip_prefix("auto_").and_then(|rest| rest.parse().ok()).filter(|&value| value > 0.0),
            None => number(&given),
        };
        let value = value.filter(|value| (0.0..f64::INFINITY).contains(value));
        Ok(Self { value: value.ok_or("give a number from 0 up, \"auto\" or \"auto_0.1\"")?, tuned: given.is_str() })
    }
}

pub(crate) fn number(value: &Value) -> Option<f64> {
    value.as_float().or(value.as_integer().map(|whole| whole as f64))
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("learner.{key}: {message}")]
pub struct SettingError {
    /// Relative to the `[learner]` table.
    pub key: String,
    pub message: String,
}

impl SettingError {
    pub(crate) fn new(key: impl Into<String>, message: impl Into<String>) -> Self {
        Self { key: key.into(), message: message.into() }
    }
}

/// The least and the greatest value of numeric settings, and of each item in a list.
pub(crate) const LIMITS: &[(&str, f64, f64)] = &[
    ("gamma gae_lambda exploration_initial_eps exploration_final_eps", 0.0, 1.0),
    ("exploration_fraction action_noise_fraction", 0.0, 1.0),
    ("learning_rate critic_learning_rate tau", 1e-12, 1.0),
    ("max_grad_norm clip_range", 1e-12, f64::INFINITY),
    ("action_noise target_policy_noise target_noise_clip vf_coef", 0.0, 1e3),
    ("net_arch critic_arch", 1.0, 8192.0),
    ("n_critics n_tables", 1.0, 100.0),
    ("batch_size n_steps n_epochs train_freq policy_delay bins", 1.0, 1e6),
    ("buffer_size target_update_interval", 1.0, 1e9),
    ("total_timesteps", 1.0, 1e15),
    ("gradient_steps", -1.0, 1e6),
    ("log_std_init", -10.0, 2.0),
    ("initial_value", -1e30, 1e30),
];
