//! Learning tasks. Each is a commented TOML file in `files/` and a line in [`TASKS`]. One that a case and formulas
//! cannot describe also has a module, which the file's `task.kind` names.

pub mod auv;
mod cartpole;
pub mod flow;
pub mod gripper;
pub mod morphing;
pub mod path;
mod pendulum;
mod prey;
mod runge_kutta;
mod settings;
mod span;

use std::sync::Arc;

use anyhow::Result;
use finwake_bridge::{Environment, Model, Spaces, Worlds};
use finwake_input::{BadInput, Builtin, Document, choices};
use finwake_solver::Device;
use flow::{Flow, Rules};
pub use span::Span;
use toml::Table;

macro_rules! task {
    ($name:literal) => {
        Entry {
            file: $crate::Builtin {
                name: $name,
                text: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/files/", $name, ".toml")),
            },
            load: None,
            read: None,
            policy: None,
        }
    };
    ($name:literal, shipped) => {
        Entry {
            policy: Some(include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/policies/", $name, ".safetensors"))),
            ..task!($name)
        }
    };
}
use task;

pub const TASKS: &[Entry] = &[
    task!("prey", shipped).coded(prey::read),
    task!("prey-moving", shipped),
    task!("karman", shipped),
    task!("karman-free", shipped),
    task!("follow", shipped),
    task!("jets", shipped),
    path::TASK,
    auv::TASK,
    morphing::TASK,
    gripper::TASK,
    task!("cartpole").coded(cartpole::read),
    task!("pendulum").coded(pendulum::read),
];

/// The tables of a task file that say how to learn and judge it, and not what it is.
pub const OTHER_TABLES: [&str; 3] = ["learner", "train", "eval"];

/// Takes `[task]`, less its `kind`, and whatever else it needs from a document.
type Reader = fn(&mut Document) -> Result<Form, BadInput>;

/// Replaces the names of a user's files with their contents, so that the saved task reads the same from any folder.
type Loader = fn(&mut Document) -> Result<(), BadInput>;

pub struct Entry {
    pub file: Builtin,
    load: Option<Loader>,
    read: Option<Reader>,
    /// A trained policy, as a safetensors file.
    policy: Option<&'static [u8]>,
}

impl Entry {
    const fn coded(self, read: Reader) -> Self {
        Self { read: Some(read), ..self }
    }

    pub const fn loading(self, load: Loader) -> Self {
        Self { load: Some(load), ..self }
    }
}

pub fn files() -> Vec<Builtin> {
    TASKS.iter().map(|entry| entry.file).collect()
}

pub fn shipped_policy(name: &str) -> Option<&'static [u8]> {
    TASKS.iter().find(|entry| entry.file.name.eq_ignore_ascii_case(name))?.policy
}

/// The case in a document, which may be a task's.
pub fn case_alone(document: &Document) -> Result<Document, BadInput> {
    let mut case = document.clone();
    for table in ["task"].into_iter().chain(OTHER_TABLES).filter(|_| document.get("task").is_some()) {
        case.take::<Table>(table)?;
    }
    Ok(case)
}

/// A task whose settings have passed their checks.
pub struct Task {
    pub form: Form,
    /// Reads as the same task from any folder.
    pub table: Table,
}

pub enum Form {
    /// Makes any number of worlds.
    Model(Box<dyn Fn(usize) -> Box<dyn Environment> + Send + Sync>),
    Flow(Arc<Rules>),
}

impl Form {
    pub fn model(model: impl Model + Clone + Sync + 'static) -> Self {
        Self::Model(Box::new(move |worlds| Box::new(Worlds::new(model.clone(), worlds))))
    }
}

impl Task {
    /// Reads a task file, apart from its [`OTHER_TABLES`].
    pub fn read(document: &Document) -> Result<Self, BadInput> {
        let mut document = document.clone();
        for name in OTHER_TABLES {
            document.take::<Table>(name)?;
        }
        let mut table = document.table().clone();
        if !table.contains_key("task") {
            return Err(document.error("", "there is no [task] table. `finwake new prey` prints a task to start from"));
        }
        let form = match document.get("task.kind").map(|kind| kind.as_str().unwrap_or_default().to_lowercase()) {
            None => Form::Flow(Rules::read(&mut document, None)?.into()),
            Some(kind) => {
                let coded = || TASKS.iter().filter_map(|entry| Some((entry.file.name, entry.load, entry.read?)));
                let (_, load, read) = coded().find(|(name, ..)| *name == kind).ok_or_else(|| {
                    let known = choices(&kind, coded().map(|(name, ..)| name));
                    document.error("task.kind", format!("there is no kind `{kind}`. {known}"))
                })?;
                load.iter().try_for_each(|load| load(&mut document))?;
                table = document.table().clone();
                document.set("task.kind=")?;
                read(&mut document)?
            }
        };
        match (&form, document.table().keys().next()) {
            (Form::Flow(rules), _) => table.extend(Table::try_from(&rules.written_case).expect("a case is a table")),
            (Form::Model(_), None) => {}
            (Form::Model(_), Some(key)) => {
                let known = choices(key, OTHER_TABLES.into_iter().chain(["task"]));
                return Err(document.error(key, format!("this kind of task has no such table. {known}")));
            }
        }
        Ok(Self { form, table })
    }

    /// Whether one policy can play different episodes.
    pub fn varies(&self) -> bool {
        match &self.form {
            Form::Model(_) => true,
            Form::Flow(rules) => rules.varies(),
        }
    }

    /// A batch of its worlds. Only a flow uses `device`.
    pub fn worlds(&self, count: usize, device: &Device) -> Result<Box<dyn Environment>> {
        Ok(match &self.form {
            Form::Model(make) => make(count),
            Form::Flow(rules) => Box::new(Flow::new(Arc::clone(rules), count, device)?),
        })
    }

    pub fn spaces(&self) -> Spaces {
        match &self.form {
            Form::Model(make) => make(1).spaces().clone(),
            Form::Flow(rules) => rules.spaces.clone(),
        }
    }
}
