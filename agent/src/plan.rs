//! Chooses a learner, and completes and checks its settings.

use finwake_bridge::Spaces;
use serde::Deserialize;
use toml::{Table, Value};

use crate::learners::{Grid, LEARNERS, LearnerKind, heads};
use crate::settings::{LIMITS, SettingError, Settings, number};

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
