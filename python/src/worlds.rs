//! A batch of one task's worlds. It keeps the contract of `finwake._worlds.Worlds`.

use std::sync::Mutex;
use std::time::Instant;

use finwake_bridge::{Batch, End, Spaces};
use finwake_runner::MOST_WORLDS;
use finwake_tasks::Task;
use numpy::{PyArray1, PyArray2, PyArray3, PyArrayMethods, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::error::{Result, refuse};
use crate::job::{Job, count};
use crate::threads::Threads;
use crate::{document, picture, state};

const KIND: &str = "task";

/// In the order of the numbers that stand for them in Python.
pub const ENDS: [Option<End>; 4] = [None, Some(End::Terminated), Some(End::Truncated), Some(End::BlownUp)];

type Observations<'py> = Bound<'py, PyArray2<f32>>;
type Row<'py, T> = Bound<'py, PyArray1<T>>;
/// Observations, rewards, ends and successes.
type Step<'py> = (Observations<'py>, Row<'py, f32>, Row<'py, u8>, Row<'py, bool>);

fn task(source: &Bound<PyAny>, job: &Job) -> Result<Task> {
    Ok(Task::read(&document::read(source, &job.options, &finwake_tasks::files())?)?)
}

/// Checks a task, and gives its spaces as JSON.
#[pyfunction]
pub fn spaces(source: &Bound<PyAny>, job: &Job) -> Result<String> {
    Ok(serde_json::to_string(&task(source, job)?.spaces())?)
}

/// Refuses what a step in these spaces would refuse.
#[pyfunction]
pub fn admit(spaces: &str, actions: PyReadonlyArray2<f32>) -> Result<()> {
    let space = serde_json::from_str::<Spaces>(spaces)?.actions;
    actions.as_array().rows().into_iter().try_for_each(|row| space.admit(&mut row.to_vec())).map_err(refuse)
}

#[pyclass]
pub struct Worlds {
    /// The mutex is never locked: Python's borrow is exclusive, and a class only has to be `Sync`.
    worlds: Mutex<finwake_runner::Worlds>,
    batch: Batch,
    threads: Threads,
    settings: toml::Table,
    #[pyo3(get)]
    spaces: String,
    #[pyo3(get)]
    device: String,
    /// The time spent in the environment itself, which a caller in Rust would spend too.
    #[pyo3(get)]
    native_seconds: f64,
}

#[pymethods]
impl Worlds {
    #[new]
    fn new(source: &Bound<PyAny>, worlds: i64, job: &Job) -> Result<Self> {
        let (worlds, task) = (count("num_envs", worlds, MOST_WORLDS)?, task(source, job)?);
        let mut threads = job.threads()?;
        let (mut worlds, device) = threads.run(source.py(), || {
            let worlds = finwake_runner::Worlds::new(&task, worlds, &job.options)?;
            let device = worlds.device();
            Ok((worlds, device))
        })?;
        let (batch, spaces) = (Batch::new(worlds.environment()), serde_json::to_string(&task.spaces())?);
        Ok(Self { worlds: worlds.into(), batch, threads, settings: task.table, spaces, device, native_seconds: 0.0 })
    }

    fn reset<'py>(&mut self, py: Python<'py>, seeds: Vec<Option<u64>>) -> Result<Observations<'py>> {
        self.work(py, |worlds, batch| Ok(worlds.environment().reset(&seeds, batch)?))?;
        self.observations(py)
    }

    fn step<'py>(&mut self, py: Python<'py>, actions: PyReadonlyArray2<f32>) -> Result<Step<'py>> {
        let (given, worlds) = (actions.as_array(), self.batch.worlds());
        let wanted = (worlds, self.batch.actions.len() / worlds);
        if given.dim() != wanted {
            return Err(refuse(format!("the actions have the shape {:?}, and not {wanted:?}", given.dim())));
        }
        self.batch.actions.iter_mut().zip(given).for_each(|(to, from)| *to = *from);
        self.work(py, |all, batch| {
            batch.admit(all.environment().spaces(), worlds).map_err(refuse)?;
            Ok(all.environment().step(batch)?)
        })?;
        let outcomes = || self.batch.outcomes.iter();
        let number = |end| ENDS.iter().position(|known| *known == end).expect("every end is listed") as u8;
        Ok((
            self.observations(py)?,
            PyArray1::from_iter(py, outcomes().map(|outcome| outcome.reward)),
            PyArray1::from_iter(py, outcomes().map(|outcome| number(outcome.end))),
            PyArray1::from_iter(py, outcomes().map(|outcome| outcome.success)),
        ))
    }

    fn save(&mut self, py: Python) -> Result<Vec<u8>> {
        let settings = self.settings.to_string();
        self.work(py, |worlds, batch| state::save(KIND, &(settings, batch, worlds.environment().save()?)))
    }

    fn restore(&mut self, py: Python, state: &[u8]) -> Result<()> {
        let (settings, stored, rest): (String, Batch, Vec<u8>) = state::read(KIND, state)?;
        finwake_runner::checkpoint::same_settings(&settings.parse()?, &self.settings, |_| false)
            .map_err(state::misfit)?;
        self.work(py, |worlds, batch| {
            worlds.environment().restore(&rest).map_err(state::misfit)?;
            *batch = stored;
            Ok(())
        })
    }

    fn render<'py>(&mut self, py: Python<'py>, world: usize) -> Result<Bound<'py, PyArray3<u8>>> {
        let drawn = self.work(py, |worlds, batch| match worlds.flow() {
            _ if world >= batch.worlds() => Err(refuse(format!("there is no world {world}"))),
            Some(flow) => {
                let marks = flow.marks(world);
                picture::of_flow(flow.simulation(), world, &marks)
            }
            None => Ok(picture::of_model(worlds.environment(), world)),
        })?;
        picture::pixels(py, &drawn)
    }
}

impl Worlds {
    fn work<T: Send>(
        &mut self,
        py: Python,
        work: impl FnOnce(&mut finwake_runner::Worlds, &mut Batch) -> Result<T> + Send,
    ) -> Result<T> {
        let (worlds, batch) = (self.worlds.get_mut().expect("it is never locked"), &mut self.batch);
        self.threads.run(py, || {
            let started = Instant::now();
            work(worlds, batch).inspect(|_| self.native_seconds += started.elapsed().as_secs_f64())
        })
    }

    /// A copy, since Gymnasium's wrappers and Stable-Baselines3 keep the arrays that they are given.
    fn observations<'py>(&self, py: Python<'py>) -> Result<Observations<'py>> {
        let (values, worlds) = (&self.batch.observations, self.batch.worlds());
        Ok(PyArray1::from_slice(py, values).reshape([worlds, values.len() / worlds])?)
    }
}
