//! Lets the learners step worlds that a Python object holds, under the contract of `finwake._worlds.Worlds`.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use finwake_bridge::{Batch, Environment, Outcome, Spaces};
use numpy::{PyArray1, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::worlds::ENDS;

pub struct Foreign {
    /// Takes a number of worlds.
    make: Arc<Py<PyAny>>,
    /// Made when it is first used, since some batches are asked only for their spaces.
    made: Option<Py<PyAny>>,
    spaces: Spaces,
    worlds: usize,
}

impl Foreign {
    pub fn new(make: Arc<Py<PyAny>>, spaces: Spaces, worlds: usize) -> Self {
        Self { make, made: None, spaces, worlds }
    }

    fn with<T>(&mut self, work: impl FnOnce(&Bound<PyAny>) -> Result<T>) -> Result<T> {
        Python::attach(|py| {
            let made = match &self.made {
                Some(made) => made,
                None => self.made.insert(self.make.call1(py, (self.worlds,))?),
            };
            work(made.bind(py))
        })
    }
}

fn rows<'a>(observations: &'a PyReadonlyArray2<f32>, batch: &Batch) -> Result<std::slice::Chunks<'a, f32>> {
    let values = observations.as_slice()?;
    ensure!(values.len() == batch.observations.len(), "the environment's observations do not fit its space");
    Ok(values.chunks(values.len() / batch.worlds()))
}

impl Environment for Foreign {
    fn spaces(&self) -> &Spaces {
        &self.spaces
    }

    fn worlds(&self) -> usize {
        self.worlds
    }

    fn reset(&mut self, seeds: &[Option<u64>], batch: &mut Batch) -> Result<()> {
        if seeds.iter().all(Option::is_none) {
            return Ok(());
        }
        self.with(|worlds| {
            let observations = worlds.call_method1("reset", (seeds,))?.extract()?;
            for (world, row) in rows(&observations, batch)?.enumerate().filter(|(world, _)| seeds[*world].is_some()) {
                batch.begin(world).copy_from_slice(row);
            }
            Ok(())
        })
    }

    fn step(&mut self, batch: &mut Batch) -> Result<()> {
        let (running, shape) = (batch.admit(&self.spaces, self.worlds)?, [self.worlds, self.spaces.actions.width()]);
        self.with(|worlds| {
            let actions = PyArray1::from_slice(worlds.py(), &batch.actions).reshape(shape)?;
            let (observations, rewards, ends, successes): (
                PyReadonlyArray2<f32>,
                PyReadonlyArray1<f32>,
                PyReadonlyArray1<u8>,
                PyReadonlyArray1<bool>,
            ) = worlds.call_method1("step", (actions,))?.extract()?;
            let (rewards, ends, successes) = (rewards.as_slice()?, ends.as_slice()?, successes.as_slice()?);
            let rows: Vec<_> = rows(&observations, batch)?.collect();
            for world in running {
                batch.observation_mut(world).copy_from_slice(rows[world]);
                let end = *ENDS.get(usize::from(ends[world])).context("an episode has an unknown end")?;
                batch.outcomes[world] = Outcome { reward: rewards[world], end, success: successes[world] };
            }
            Ok(())
        })
    }

    fn save(&mut self) -> Result<Vec<u8>> {
        self.with(|worlds| Ok(worlds.call_method0("save")?.extract()?))
    }

    fn restore(&mut self, state: &[u8]) -> Result<()> {
        self.with(|worlds| Ok(worlds.call_method1("restore", (PyBytes::new(worlds.py(), state),)).map(drop)?))
    }
}
