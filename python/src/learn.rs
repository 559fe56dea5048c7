//! Training, evaluation and trained policies.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use finwake_agent::Actor;
use finwake_bridge::{Batch, Outcome, Spaces};
use finwake_input::Document;
use finwake_runner::learn::{self, Request};
use finwake_tasks::{Form, OTHER_TABLES, Task};
use numpy::{PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::document;
use crate::error::{Result, refuse};
use crate::foreign::Foreign;
use crate::job::{Job, count};

pub fn add_to(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(train, module)?)?;
    module.add_function(wrap_pyfunction!(train_task, module)?)?;
    module.add_function(wrap_pyfunction!(train_foreign, module)?)?;
    module.add_function(wrap_pyfunction!(evaluate, module)?)?;
    module.add_class::<Policy>()
}

/// The learner, and the numbers of worlds, steps and episodes.
type Wishes = (Option<String>, Option<i64>, Option<i64>, Option<i64>);

fn request((learner, envs, steps, episodes): Wishes) -> Result<Request> {
    let counted = |name, given: Option<i64>| given.map(|given| count(name, given, i64::MAX as usize)).transpose();
    let (steps, episodes) = (counted("steps", steps)?, counted("episodes", episodes)?);
    let [steps, episodes] = [steps, episodes].map(|budget| budget.map(|budget| budget as u64));
    Ok(Request { learner, envs: counted("envs", envs)?, steps, episodes })
}

/// As `finwake train`, with `seeds` from the first up to the second.
#[pyfunction]
fn train(py: Python, job: &Job, task: &str, wishes: Wishes, seeds: Option<(u64, u64)>) -> Result<String> {
    let request = request(wishes)?;
    job.carry_out(py, |job| match seeds {
        Some((first, end)) => learn::train_seeds(job, task, &request, first..end),
        None => learn::train(job, task, &request),
    })
}

/// Trains on a task with its own settings, in worlds that `make` gives if it is there.
#[pyfunction]
fn train_task(job: &Job, source: &Bound<PyAny>, wishes: Wishes, make: Option<Py<PyAny>>) -> Result<String> {
    let (request, mut settings) = (request(wishes)?, document::read(source, &job.options, &finwake_tasks::files())?);
    let mut task = Task::read(&settings)?;
    if let Some(make) = make {
        if !task.varies() {
            settings.insert("train.eval_episodes", 1)?;
        }
        task.form = foreign(make, task.spaces());
    }
    let of_learning = |key: &str| OTHER_TABLES.iter().any(|table| table.eq_ignore_ascii_case(key.trim()));
    let tables: Vec<_> = settings.table().keys().filter(|key| !of_learning(key)).cloned().collect();
    tables.iter().try_for_each(|key| settings.set(&format!("{key}=")))?;
    job.carry_out(source.py(), |job| {
        let mut job = job.clone();
        job.overrides.retain(|assignment| assignment.split(['.', '=']).next().is_some_and(of_learning));
        learn::train_task(&job, task, settings, &request)
    })
}

/// Trains on worlds of which only the spaces are known. They come as JSON.
#[pyfunction]
fn train_foreign(py: Python, job: &Job, name: &str, spaces: &str, wishes: Wishes, make: Py<PyAny>) -> Result<String> {
    let table = toml::toml! {
        [task]
        kind = "gymnasium"
        name = name
    };
    let task = Task { form: foreign(make, serde_json::from_str(spaces)?), table };
    let (request, settings) = (request(wishes)?, Document::parse(name, "")?);
    job.carry_out(py, |job| learn::train_task(job, task, settings, &request))
}

fn foreign(make: Py<PyAny>, spaces: Spaces) -> Form {
    let make = Arc::new(make);
    Form::Model(Box::new(move |worlds| Box::new(Foreign::new(Arc::clone(&make), spaces.clone(), worlds))))
}

#[pyfunction]
fn evaluate(py: Python, job: &Job, target: &str, episodes: Option<i64>, policy: Option<&str>) -> Result<String> {
    let episodes = episodes.map(|episodes| count("episodes", episodes, i64::MAX as usize)).transpose()?;
    let baseline = policy.map(learn::Baseline::from);
    job.carry_out(py, |job| learn::eval(job, target, episodes, baseline.as_ref()))
}

#[pyclass]
struct Policy {
    actor: Mutex<Actor>,
    /// The numbers in an observation and in an action.
    widths: [usize; 2],
    #[pyo3(get)]
    learner: String,
    #[pyo3(get)]
    spaces: String,
}

#[pymethods]
impl Policy {
    #[new]
    fn new(path: PathBuf) -> Result<Self> {
        let policy = learn::read_policy(&path)?;
        let (actor, spaces) = (Actor::new(&policy)?.into(), serde_json::to_string(&policy.spaces)?);
        let widths = [policy.spaces.observations.len(), policy.spaces.actions.width()];
        Ok(Self { actor, widths, learner: policy.learner, spaces })
    }

    fn act<'py>(&mut self, py: Python<'py>, observations: PyReadonlyArray2<f32>) -> Result<Bound<'py, PyArray2<f32>>> {
        let (given, [seen, chosen]) = (observations.as_array(), self.widths);
        let (worlds, width) = given.dim();
        if worlds == 0 || width != seen {
            return Err(refuse(format!("the policy observes {seen} numbers, and was given {worlds} rows of {width}")));
        }
        let mut batch = Batch {
            observations: given.iter().copied().collect(),
            actions: vec![0.0; worlds * chosen].into(),
            outcomes: vec![Outcome::default(); worlds].into(),
        };
        self.actor.get_mut().expect("it is never locked").act(&mut batch);
        Ok(PyArray1::from_slice(py, &batch.actions).reshape([worlds, chosen])?)
    }
}
