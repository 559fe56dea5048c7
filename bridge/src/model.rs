//! Makes a batch out of a task that is cheap enough to step one world at a time.

use anyhow::{Result, ensure};
use rand::SeedableRng;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Account, Batch, Environment, Outcome, Random, Scene, Spaces};

/// The rules of a task. All that changes during an episode is in `State`.
pub trait Model: Send {
    type State: Send + Serialize + DeserializeOwned;

    fn spaces(&self) -> Spaces;

    fn start(&self, random: &mut Random) -> Self::State;

    /// `action` is already known to be in range.
    fn step(&self, state: &mut Self::State, action: &[f32], random: &mut Random) -> Outcome;

    fn observe(&self, state: &Self::State, observation: &mut [f32]);

    fn scene(&self, _state: &Self::State) -> Scene {
        Scene::default()
    }

    fn account(&self, _state: &Self::State) -> Account {
        Account::default()
    }
}

/// Any number of worlds of one model.
pub struct Worlds<M: Model> {
    model: M,
    spaces: Spaces,
    worlds: Vec<(M::State, Random)>,
    last_good: Vec<f32>,
}

impl<M: Model> Worlds<M> {
    pub fn new(model: M, worlds: usize) -> Self {
        let spaces = model.spaces();
        let worlds = (0..worlds).map(|_| start(&model, 0)).collect();
        Self { last_good: vec![0.0; spaces.observations.len()], model, spaces, worlds }
    }

    pub fn state(&self, world: usize) -> &M::State {
        &self.worlds[world].0
    }
}

fn start<M: Model>(model: &M, seed: u64) -> (M::State, Random) {
    let mut random = Random::seed_from_u64(seed);
    (model.start(&mut random), random)
}

impl<M: Model> Environment for Worlds<M> {
    fn spaces(&self) -> &Spaces {
        &self.spaces
    }

    fn worlds(&self) -> usize {
        self.worlds.len()
    }

    fn reset(&mut self, seeds: &[Option<u64>], batch: &mut Batch) -> Result<()> {
        ensure!(seeds.len() == self.worlds(), "{} seeds were given for {} worlds", seeds.len(), self.worlds());
        for (world, seed) in seeds.iter().enumerate() {
            if let Some(seed) = *seed {
                self.worlds[world] = start(&self.model, seed);
                self.model.observe(self.state(world), batch.begin(world));
            }
        }
        Ok(())
    }

    fn step(&mut self, batch: &mut Batch) -> Result<()> {
        for world in batch.admit(&self.spaces, self.worlds.len())? {
            let (state, random) = &mut self.worlds[world];
            let mut outcome = self.model.step(state, batch.action(world), random);
            let observation = batch.observation_mut(world);
            self.last_good.copy_from_slice(observation);
            self.model.observe(state, observation);
            if !(outcome.reward.is_finite() && observation.iter().all(|value| value.is_finite())) {
                observation.copy_from_slice(&self.last_good);
                outcome = Outcome::BLOWN_UP;
            }
            batch.outcomes[world] = outcome;
        }
        Ok(())
    }

    fn save(&mut self) -> Result<Vec<u8>> {
        Ok(postcard::to_stdvec(&self.worlds)?)
    }

    fn restore(&mut self, state: &[u8]) -> Result<()> {
        let worlds: Vec<_> = postcard::from_bytes(state)?;
        ensure!(worlds.len() == self.worlds(), "the state holds {} worlds, not {}", worlds.len(), self.worlds());
        self.worlds = worlds;
        Ok(())
    }

    fn scene(&self, world: usize) -> Scene {
        self.model.scene(self.state(world))
    }

    fn account(&self, world: usize) -> Account {
        self.model.account(self.state(world))
    }
}
