//! Reads and checks a case with a `[task]` table.

use std::collections::BTreeMap;
use std::sync::Arc;

use finwake_bridge::{Mirror, Quantity, Spaces};
use finwake_input::{BadInput, Document, choices, read_case};
use finwake_solver::Case;
use serde::Deserialize;
use toml::Table;

use super::Prop;
use super::lever::{self, Lever};
use super::quantities::{self, Formula};
use super::variation::{ranges, source};
use crate::Span;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    action_every: f64,
    actions: Vec<lever::Written>,
    observe: Vec<String>,
    reward: String,
    fail: Option<String>,
    success: Option<String>,
    #[serde(default, alias = "randomize")]
    randomise: Table,
    blend_time: Option<f64>,
    time_step_factor: Option<f64>,
    #[serde(default)]
    mirror: Vec<String>,
    warm_up: Option<Span>,
    #[serde(default)]
    baselines: BTreeMap<String, Vec<String>>,
    #[serde(default)]
    report: BTreeMap<String, String>,
}

/// What sets the values that actions stand for.
#[derive(Clone)]
pub(super) enum Driver {
    Learner,
    /// One for each action.
    Formulas(Vec<Formula>),
    Nobody,
}

/// A task in a flow.
#[derive(Clone)]
pub struct Rules {
    pub spaces: Spaces,
    /// As it was written, with the files that it names read in.
    pub written_case: Case,
    /// With the time step that suits every action.
    pub(super) case: Case,
    /// The same, for changes by key.
    pub(super) source: Document,
    pub(super) steps_per_action: u64,
    pub(super) blend_time: f64,
    pub(super) levers: Vec<Lever>,
    pub(super) driver: Driver,
    baselines: BTreeMap<String, Driver>,
    /// Of the quantities.
    pub(super) names: Vec<String>,
    /// The time at which an episode starts.
    pub(super) warm_up: Option<Span>,
    pub(super) observe: Vec<Formula>,
    pub(super) reward: Formula,
    pub(super) report: Vec<(String, Formula)>,
    pub(super) fail: Option<Formula>,
    pub(super) success: Option<Formula>,
    pub(super) randomise: Vec<(String, Span)>,
    pub(super) prop: Option<Arc<dyn Prop>>,
}

impl Rules {
    /// Takes all that is left of the document. `prop` adds quantities that the case alone does not have.
    pub fn read(document: &mut Document, prop: Option<Arc<dyn Prop>>) -> Result<Self, BadInput> {
        let written: Written = document.take("task")?;
        let written_case = read_case(document)?;
        let document = &*document;
        written_case.check().map_err(|error| document.error(&error.key, error.message))?;
        let refuse = |key: &str, message: &str| document.error(&format!("task.{key}"), message);
        let (action_every, factor) = (written.action_every, written.time_step_factor.unwrap_or(1.0));
        let blend_time = written.blend_time.unwrap_or(action_every);
        for (key, value) in [("action_every", action_every), ("blend_time", blend_time), ("time_step_factor", factor)] {
            if !(value > 0.0 && value.is_finite()) {
                return Err(refuse(key, "give a finite number above zero"));
            }
        }
        if action_every > written_case.time.end {
            return Err(refuse("action_every", "is longer than an episode, which lasts until time.end"));
        }
        if let Some(Span([earliest, latest])) = written.warm_up {
            if earliest < 0.0 || latest + action_every > written_case.time.end {
                return Err(refuse("warm_up", "must lie from zero to one action before time.end, which includes it"));
            }
            if let Some(body) = written_case.bodies.iter().find(|body| body.velocity.length() + body.omega.abs() > 0.0)
            {
                let message = format!("holds `{}` and lets it go from rest; remove its velocity and omega", body.name);
                return Err(refuse("warm_up", &message));
            }
        }
        for (key, empty) in [("actions", written.actions.is_empty()), ("observe", written.observe.is_empty())] {
            if empty {
                return Err(refuse(key, "is empty; give at least one"));
            }
        }
        let mut levers: Vec<Lever> = Vec::new();
        for (index, action) in written.actions.into_iter().enumerate() {
            let refuse = |(key, message): (&str, String)| refuse(&format!("actions.{index}.{key}"), &message);
            let lever = Lever::new(action, &written_case).map_err(refuse)?;
            if levers.iter().any(|other| other.key == lever.key) {
                return Err(refuse(("set", "two actions set this value; keep one".into())));
            }
            levers.push(lever);
        }

        let mut names = quantities::names(&written_case);
        names.extend(levers.iter().map(|lever| lever.key.clone()).chain(prop.iter().flat_map(|prop| prop.names())));
        let formula = |key: &str, text: &str, names: &[String]| {
            Formula::new(&format!("task.{key}"), text, names).map_err(|message| refuse(key, &message))
        };
        let formulas = |key: &str, texts: &[String]| -> Result<Vec<_>, _> {
            texts.iter().enumerate().map(|(index, text)| formula(&format!("{key}.{index}"), text, &names)).collect()
        };
        let observe = formulas("observe", &written.observe)?;
        let mut baselines = BTreeMap::new();
        for (name, texts) in written.baselines {
            let key = format!("baselines.{name}");
            if texts.len() != levers.len() {
                return Err(refuse(&key, &format!("give one formula for each of the {} actions", levers.len())));
            }
            if ["random", "still"].contains(&name.as_str()) {
                return Err(refuse(&key, "every task already has a baseline of this name; choose another"));
            }
            baselines.insert(name, Driver::Formulas(formulas(&key, &texts)?));
        }
        let fail = written.fail.map(|text| formula("fail", &text, &names)).transpose()?;
        let success = written.success.map(|text| formula("success", &text, &names)).transpose()?;
        names.extend(["fail".into(), "success".into()]);
        let reward = formula("reward", &written.reward, &names)?;
        let report = written
            .report
            .iter()
            .map(|(name, text)| Ok((name.clone(), formula(&format!("report.{name}"), text, &names)?)));
        let report = report.collect::<Result<_, BadInput>>()?;
        let spaces = Spaces {
            observations: observe.iter().map(|formula| Quantity::unbounded(&formula.text)).collect(),
            actions: Lever::space(&levers),
            mirror: mirror(&written.mirror, &observe, &levers).map_err(|message| refuse("mirror", &message))?,
        };

        let mut source = source(&written_case)?;
        // A motion that only the learner drives need not be written in the case.
        for lever in levers.iter().filter(|lever| lever.key.contains(".motion.") && !lever.key.ends_with("period")) {
            if source.get(&lever.key).is_none() {
                source.insert(&lever.key, 0.0)?;
            }
        }
        let mut rules = Self {
            spaces,
            case: source.deserialize()?,
            written_case,
            source,
            steps_per_action: 0,
            blend_time,
            levers,
            driver: Driver::Learner,
            baselines,
            names,
            warm_up: written.warm_up,
            observe,
            reward,
            report,
            fail,
            success,
            randomise: ranges("", written.randomise, document)?,
            prop,
        };
        let step = match rules.case.time.step {
            Some(step) => step,
            None => action_every / (action_every / (factor * rules.longest_step(document)?) - 1e-6).ceil(),
        };
        rules.case.time.step = Some(step);
        rules.steps_per_action = rules.steps_in(action_every);
        if rules.steps_per_action == 0 {
            return Err(refuse("action_every", &format!("is shorter than the time step, {step}")));
        }
        rules.source.insert("time.step", step)?;
        rules.case.check().map_err(|error| document.error(&error.key, error.message))?;
        rules.longest_step(document)?;
        Ok(rules)
    }

    pub(super) fn steps_in(&self, time: f64) -> u64 {
        (time / self.case.time.step.expect("reading the task sets the step")).round() as u64
    }

    /// The same task with no actuation: actions do nothing, and the gaits, motions and jets that they would drive are at rest.
    pub fn stilled(&self) -> Result<Self, BadInput> {
        let mut rules = Self { driver: Driver::Nobody, ..self.clone() };
        for lever in &self.levers {
            let (owner, _) = lever.key.rsplit_once('.').expect("a lever's key has dots");
            let names: &[&str] = match owner.rsplit('.').next() {
                Some("gait") => &["amplitude", "bend"],
                Some("jets") => &["flow"],
                _ => &["amplitude", "speed", "offset"],
            };
            for key in names.iter().map(|name| format!("{owner}.{name}")) {
                rules.source.insert(&key, 0.0)?;
                rules
                    .randomise
                    .iter_mut()
                    .filter(|(other, _)| *other == key)
                    .for_each(|(_, span)| *span = Span([0.0; 2]));
            }
        }
        rules.case = rules.source.deserialize()?;
        Ok(rules)
    }

    /// The same task, where the formulas of one of `task.baselines` take the place of actions.
    pub fn scripted(&self, baseline: &str) -> Option<Self> {
        Some(Self { driver: self.baselines.get(&baseline.to_lowercase())?.clone(), ..self.clone() })
    }

    /// The case that each world simulates, before any random values.
    pub fn case(&self) -> &Case {
        &self.case
    }

    /// In one world.
    pub fn cells(&self) -> f64 {
        (self.case.domain.size / self.case.domain.cell).element_product()
    }

    pub fn baselines(&self) -> impl Iterator<Item = &str> {
        self.baselines.keys().map(String::as_str)
    }

    /// Whether episodes start differently.
    pub fn varies(&self) -> bool {
        self.prop.is_some() || !self.randomise.is_empty() || self.warm_up.is_some_and(|Span([low, high])| low < high)
    }
}

fn mirror(odd: &[String], observe: &[Formula], levers: &[Lever]) -> Result<Option<Mirror>, String> {
    let known =
        || observe.iter().map(|formula| formula.text.as_str()).chain(levers.iter().map(|lever| lever.key.as_str()));
    if let Some(name) = odd.iter().find(|name| known().all(|known| known != *name)) {
        return Err(format!("`{name}` is neither an observation nor an action. {}", choices(name, known())));
    }
    if let Some(lever) = levers.iter().find(|lever| odd.contains(&lever.key) && !lever.is_symmetric()) {
        return Err(format!("the values of {} must be symmetric about zero, and in order", lever.key));
    }
    let observations = observe.iter().map(|formula| odd.contains(&formula.text)).collect();
    let actions = levers.iter().map(|lever| odd.contains(&lever.key)).collect();
    Ok((!odd.is_empty()).then_some(Mirror { observations, actions }))
}
