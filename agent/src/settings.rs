//! The `[learner]` table of a task file. Names follow Stable-Baselines3's where it has one.

use finwake_bridge::Spaces;
use serde::Deserialize;
use toml::{Table, Value};

use crate::learners::{Grid, LEARNERS, LearnerKind, heads};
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

fn number(value: &Value) -> Option<f64> {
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
const LIMITS: &[(&str, f64, f64)] = &[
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

/// A learner and settings that are known to fit a task.
#[derive(Clone)]
pub struct Plan {
    pub kind: &'static LearnerKind,
    pub settings: Settings,
    /// Every setting that the learner has, with the defaults filled in.
    pub completed: Table,
}

impl Plan {
    /// Reads a `[learner]` table. It may hold `name`, a table of settings for each learner, and settings for
    /// whichever learner runs, which take precedence.
    pub fn new(table: &Table, spaces: &Spaces) -> Result<Self, SettingError> {
        let kind = choose(table.get("name"), spaces)?;
        let mut given = Vec::new();
        for other in LEARNERS {
            let Some(own) = table.get(other.name) else { continue };
            let own = own.as_table().ok_or_else(|| SettingError::new(other.name, "must be a table of settings"))?;
            let own = own.iter().map(|(key, value)| (format!("{}.", other.name), key, value));
            if other.name == kind.name {
                given.extend(own);
            } else {
                complete(other, &own.collect::<Vec<_>>())?;
            }
        }
        let shared = table.iter().filter(|(key, _)| *key != "name" && LEARNERS.iter().all(|kind| kind.name != *key));
        given.extend(shared.map(|(key, value)| (String::new(), key, value)));
        let plan = complete(kind, &given)?;
        plan.check(spaces).map_err(|error| locate(error, &given))?;
        Ok(plan)
    }

    fn check(&self, spaces: &Spaces) -> Result<(), SettingError> {
        let settings = &self.settings;
        let names: Vec<&str> = heads(&spaces.actions).iter().map(|head| head.name.as_str()).collect();
        if let Some(name) = settings.frozen_heads.iter().find(|name| !names.contains(&name.as_str())) {
            let message = format!("there is no head `{name}`; the task's discrete heads are {names:?}");
            return Err(SettingError::new("frozen_heads", message));
        }
        if settings.action_layer > settings.critic_arch.len() {
            let message = format!("must be at most {}, the critic's last layer", settings.critic_arch.len());
            return Err(SettingError::new("action_layer", message));
        }
        if settings.ent_coef.tuned && settings.n_critics == 0 {
            return Err(SettingError::new("ent_coef", format!("{} cannot tune it; give a number", self.kind.name)));
        }
        if self.completed.contains_key("bins") {
            Grid::new(spaces, settings)?;
        }
        Ok(())
    }
}

/// The prefix of the table that holds a setting, its key and its value.
type Given<'a> = (String, &'a String, &'a Value);

fn locate(error: SettingError, given: &[Given]) -> SettingError {
    let prefix = given.iter().rfind(|(_, key, _)| **key == error.key).map_or("", |(prefix, ..)| prefix);
    SettingError { key: format!("{prefix}{}", error.key), ..error }
}

fn choose(name: Option<&Value>, spaces: &Spaces) -> Result<&'static LearnerKind, SettingError> {
    let fitting = || LEARNERS.iter().filter(|kind| kind.fits(&spaces.actions));
    let discrete = !heads(&spaces.actions).is_empty();
    let Some(name) = name else {
        return Ok(fitting().find(|kind| discrete || kind.name == "sac").expect("ppo fits any actions"));
    };
    let named = |kind: &&LearnerKind| name.as_str().is_some_and(|name| name.eq_ignore_ascii_case(kind.name));
    let cause = match LEARNERS.iter().find(named) {
        Some(kind) if kind.fits(&spaces.actions) => return Ok(kind),
        Some(kind) => {
            format!(
                "{} does not fit this task's {} actions",
                kind.name,
                if discrete { "discrete" } else { "continuous" }
            )
        }
        None => format!("there is no learner {name}"),
    };
    let fitting: Vec<&str> = fitting().map(|kind| kind.name).collect();
    Err(SettingError::new("name", format!("{cause}. The learners that fit are {}", fitting.join(", "))))
}

fn complete(kind: &'static LearnerKind, given: &[Given]) -> Result<Plan, SettingError> {
    let mut completed: Table =
        kind.defaults.iter().flat_map(|text| text.parse::<Table>().expect("the defaults are TOML")).collect();
    if kind.has_critic {
        for (own, shared) in [
            ("critic_arch", "net_arch"),
            ("critic_activation_fn", "activation_fn"),
            ("critic_learning_rate", "learning_rate"),
        ] {
            let chosen = given.iter().rfind(|(_, key, _)| *key == shared).map(|&(.., value)| value);
            let value = chosen.unwrap_or(&completed[shared]).clone();
            completed.insert(own.into(), value);
        }
    }
    for &(ref prefix, key, value) in given {
        let refuse = |message: String| SettingError::new(format!("{prefix}{key}"), message);
        if !completed.contains_key(key) {
            let keys: Vec<&str> = completed.keys().map(String::as_str).collect();
            return Err(refuse(format!(
                "{} has no such setting. Put another learner's settings under [learner.NAME]. Its own are {}",
                kind.name,
                keys.join(", ")
            )));
        }
        // People write counts such as 1e5.
        let whole = value.as_float().filter(|number| completed[key].is_integer() && number.fract() == 0.0);
        let value = whole.map_or_else(|| value.clone(), |number| Value::Integer(number as i64));
        if let Some(&(_, low, high)) = LIMITS.iter().find(|(keys, ..)| keys.split(' ').any(|name| name == key)) {
            let items = value.as_array().map_or(std::slice::from_ref(&value), Vec::as_slice);
            if let Some(item) = items.iter().filter_map(number).find(|item| !(low..=high).contains(item)) {
                return Err(refuse(format!("{item} is out of range; give a number from {low} to {high}")));
            }
        }
        Settings::deserialize(Table::from_iter([(key.clone(), value.clone())]))
            .map_err(|error| refuse(format!("{}; the default is {}", error.message(), completed[key])))?;
        completed.insert(key.clone(), value);
    }
    let settings = Settings::deserialize(completed.clone()).expect("each setting was checked");
    Ok(Plan { kind, settings, completed })
}
