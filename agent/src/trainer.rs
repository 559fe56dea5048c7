//! Steps a batch of worlds with a learner.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use finwake_bridge::{Batch, End, Environment, Random, Spaces};
use rand::{RngExt, SeedableRng};
use serde::{Deserialize, Serialize};
use tch::Device;

use crate::actor::stretch;
use crate::experience::Step;
use crate::learner::{Blueprint, Context, Learner};
use crate::network::{View, cuda_is_available};
use crate::normaliser::Normaliser;
use crate::plan::Plan;
use crate::policy::Policy;
use crate::settings::{Hardware, Settings};

/// Below this many multiplications in a forward pass, launching kernels takes longer than the CPU's arithmetic.
const CUDA_PAYS_FROM: usize = 10_000_000;

/// Training seeds have this bit set, so that none is ever one that a user or an evaluation gives.
const TRAINING_SEEDS: u64 = 1 << 63;

/// A finished episode.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Episode {
    pub length: u64,
    pub total_reward: f64,
    pub success: bool,
    pub blown_up: bool,
}

/// Adds up the episodes in progress.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tally(Vec<Option<Episode>>);

impl Tally {
    pub fn new(worlds: usize) -> Self {
        Self(vec![None; worlds])
    }

    pub fn begin(&mut self, seeds: &[Option<u64>]) {
        for (episode, _) in self.0.iter_mut().zip(seeds).filter(|(_, seed)| seed.is_some()) {
            *episode = Some(Episode::default());
        }
    }

    /// Counts a step, and gives each world that it ended with its episode.
    pub fn count(&mut self, batch: &Batch) -> Vec<(usize, Episode)> {
        let mut ended = Vec::new();
        for (world, (slot, outcome)) in self.0.iter_mut().zip(&batch.outcomes).enumerate() {
            let Some(episode) = slot else { continue };
            episode.length += 1;
            episode.total_reward += f64::from(outcome.reward);
            if let Some(end) = outcome.end {
                ended.push((world, Episode { success: outcome.success, blown_up: end == End::BlownUp, ..*episode }));
                *slot = None;
            }
        }
        ended
    }
}

/// What changes in training, apart from the learner and the worlds.
#[derive(Serialize, Deserialize)]
struct State {
    batch: Batch,
    tally: Tally,
    normaliser: Normaliser,
    random: Random,
    steps: u64,
}

pub struct Trainer {
    plan: Plan,
    spaces: Spaces,
    device: Device,
    learner: Box<dyn Learner>,
    state: State,
    diagnostics: BTreeMap<&'static str, f32>,
    /// The observations before a step, and the actions as the learner chose them.
    before: Vec<f32>,
    chosen: Vec<f32>,
}

impl Trainer {
    /// With `start`, the learner carries on from that policy.
    pub fn new(plan: Plan, environment: &dyn Environment, seed: u64, start: Option<&Policy>) -> Result<Self> {
        let (spaces, worlds, settings) = (environment.spaces().clone(), environment.worlds(), &plan.settings);
        let device = choose_device(settings)?;
        let mut normaliser = Normaliser::new(settings, spaces.observations.len(), worlds);
        if let Some(policy) = start {
            policy.check_fit(&spaces)?;
            normaliser.adopt(&policy.scaling);
        }
        let mut random = Random::seed_from_u64(seed);
        let mut blueprint = Blueprint { settings, spaces: &spaces, worlds, device, random: &mut random, start };
        let learner = (plan.kind.build)(&mut blueprint)?;
        let batch = Batch::new(environment);
        let (before, chosen) = (batch.observations.to_vec(), batch.actions.to_vec());
        let state = State { batch, tally: Tally::new(worlds), normaliser, random, steps: 0 };
        Ok(Self { plan, spaces, device, learner, state, diagnostics: BTreeMap::new(), before, chosen })
    }

    /// Starts an episode in each world that has none, takes one action in all, and learns from it. `progress` is the
    /// share of the budget that is spent, which schedules follow.
    pub fn step(&mut self, environment: &mut dyn Environment, progress: f64) -> Result<Vec<(usize, Episode)>> {
        let State { batch, tally, normaliser, random, steps } = &mut self.state;
        if batch.outcomes.iter().any(|outcome| outcome.end.is_some()) {
            let seed = |world| (!batch.running(world)).then(|| random.random::<u64>() | TRAINING_SEEDS);
            let seeds: Vec<_> = (0..batch.worlds()).map(seed).collect();
            environment.reset(&seeds, batch)?;
            tally.begin(&seeds);
        }
        normaliser.see_observations(&batch.observations);
        let (settings, spaces, device) = (&self.plan.settings, &self.spaces, self.device);
        let diagnostics = &mut self.diagnostics;
        let mut context =
            Context { settings, spaces, normaliser, device, random, steps: *steps, progress, diagnostics };
        self.learner.act(&observations(batch, spaces), &mut self.chosen, &mut context);
        self.before.copy_from_slice(&batch.observations);
        batch.actions.copy_from_slice(&self.chosen);
        stretch(&spaces.actions, &mut batch.actions);

        environment.step(batch)?;

        *steps += batch.worlds() as u64;
        normaliser.see_outcomes(&batch.outcomes);
        let mut context =
            Context { settings, spaces, normaliser, device, random, steps: *steps, progress, diagnostics };
        self.learner.learn(&Step { observations: &self.before, actions: &self.chosen, after: batch }, &mut context)?;
        Ok(tally.count(batch))
    }

    /// The tensor that the learner acts on, which is the memory that the task writes.
    pub fn observations(&self) -> View<'_> {
        observations(&self.state.batch, &self.spaces)
    }

    /// Transitions so far, over all worlds.
    pub fn steps(&self) -> u64 {
        self.state.steps
    }

    /// The latest losses and the like.
    pub fn diagnostics(&self) -> &BTreeMap<&'static str, f32> {
        &self.diagnostics
    }

    pub fn device(&self) -> &'static str {
        if self.device == Device::Cpu { "cpu" } else { "cuda" }
    }

    pub fn policy(&self) -> Policy {
        Policy {
            learner: self.plan.kind.name.into(),
            spaces: self.spaces.clone(),
            scaling: self.state.normaliser.scaling.clone(),
            decision: self.learner.decision(),
        }
    }

    /// All that training needs to carry on exactly, the worlds in progress included.
    pub fn save(&self, environment: &mut dyn Environment) -> Result<Vec<u8>> {
        Ok(postcard::to_stdvec(&(&self.state, self.learner.save()?, environment.save()?))?)
    }

    pub fn restore(&mut self, environment: &mut dyn Environment, saved: &[u8]) -> Result<()> {
        let (state, learner, worlds): (State, &[u8], &[u8]) = postcard::from_bytes(saved)?;
        let sizes = (state.batch.observations.len(), state.batch.actions.len());
        ensure!(sizes == (self.before.len(), self.chosen.len()), "its batch has another size");
        self.learner.restore(learner)?;
        environment.restore(worlds)?;
        self.state = state;
        Ok(())
    }
}

fn observations<'a>(batch: &'a Batch, spaces: &Spaces) -> View<'a> {
    View::new(&batch.observations, spaces.observations.len())
}

fn choose_device(settings: &Settings) -> Result<Device> {
    let weights = |hidden: &[usize]| hidden.windows(2).map(|pair| pair[0] * pair[1]).sum::<usize>();
    let work = settings.batch_size * weights(&settings.net_arch).max(weights(&settings.critic_arch));
    let cuda = match settings.device {
        Hardware::Cpu => false,
        Hardware::Auto => work >= CUDA_PAYS_FROM && cuda_is_available(),
        Hardware::Cuda => {
            ensure!(cuda_is_available(), "learner.device is \"cuda\", but libtorch finds no CUDA device; use \"auto\"");
            true
        }
    };
    Ok(if cuda { Device::Cuda(0) } else { Device::Cpu })
}
