//! What the trainer asks of a learner, and what it lends it.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use finwake_bridge::{Random, Spaces};
use tch::{Device, Tensor};

use crate::experience::Step;
use crate::network::{Network, Shape, View, download, overwrite, place};
use crate::normaliser::Normaliser;
use crate::policy::{Decision, Policy};
use crate::settings::Settings;

pub trait Learner {
    /// Chooses an action for each row, with exploration. A continuous action has the range ±1.
    fn act(&mut self, observations: &View, actions: &mut [f32], context: &mut Context);

    /// Takes in what those actions led to, and updates if it is time to.
    fn learn(&mut self, step: &Step, context: &mut Context) -> Result<()>;

    /// How it would now act without exploration.
    fn decision(&self) -> Decision;

    fn save(&self) -> Result<Vec<u8>>;

    fn restore(&mut self, state: &[u8]) -> Result<()>;
}

/// What a learner is built from.
pub struct Blueprint<'a> {
    pub settings: &'a Settings,
    pub spaces: &'a Spaces,
    pub worlds: usize,
    pub device: Device,
    pub random: &'a mut Random,
    /// A policy to carry on from.
    pub start: Option<&'a Policy>,
}

impl Blueprint<'_> {
    /// The shape of a perceptron that acts.
    pub fn actor(&self, outputs: usize) -> Shape {
        Shape::new(self.spaces.observations.len(), &self.settings.net_arch, outputs, self.settings.activation_fn)
    }

    pub fn critic(&self) -> Shape {
        Shape::new(self.spaces.observations.len(), &self.settings.critic_arch, 1, self.settings.critic_activation_fn)
    }

    /// A network of one perceptron that acts.
    pub fn acting_network(&mut self, outputs: usize) -> Result<Network> {
        let network = Network::new(vec![self.actor(outputs)], 0, self.device).randomised(self.random);
        self.adopt(&network, 1)?;
        Ok(network)
    }

    /// Gives the first `actors` perceptrons the weights of the policy to carry on from, if there is one.
    pub fn adopt(&self, network: &Network, actors: usize) -> Result<()> {
        self.start.map_or(Ok(()), |policy| policy.decision.load_into(network, actors))
    }
}

pub struct Context<'a> {
    pub settings: &'a Settings,
    pub spaces: &'a Spaces,
    pub normaliser: &'a Normaliser,
    pub device: Device,
    pub random: &'a mut Random,
    /// Transitions so far, over all worlds.
    pub steps: u64,
    /// The share of the budget that is spent.
    pub progress: f64,
    /// The latest losses and the like, for display.
    pub diagnostics: &'a mut BTreeMap<&'static str, f32>,
}

impl Context<'_> {
    /// Observations as a network takes them.
    pub fn inputs(&self, observations: &View) -> Tensor {
        place(self.normaliser.scaling.apply(observations), self.device)
    }

    /// The chance of a random action.
    pub fn epsilon(&self) -> f64 {
        let Settings { exploration_initial_eps: first, exploration_final_eps: last, exploration_fraction, .. } =
            *self.settings;
        if self.progress < exploration_fraction {
            first + (last - first) * self.progress / exploration_fraction
        } else {
            last
        }
    }

    /// The factor on every learning rate. It stays above zero.
    pub fn annealing(&self) -> f64 {
        if self.settings.anneal_learning_rate { (1.0 - self.progress).max(1e-3) } else { 1.0 }
    }

    pub fn learning_rate(&self) -> f64 {
        self.settings.learning_rate * self.annealing()
    }
}

pub fn save_tensors(tensors: Vec<&Tensor>) -> Vec<Vec<f32>> {
    tensors.into_iter().map(download).collect()
}

pub fn restore_tensors(tensors: Vec<&Tensor>, saved: &[Vec<f32>]) -> Result<()> {
    let sizes = tensors.iter().map(|tensor| tensor.numel());
    ensure!(sizes.eq(saved.iter().map(Vec::len)), "its networks have other sizes");
    tensors.into_iter().zip(saved).for_each(|(tensor, values)| overwrite(tensor, values));
    Ok(())
}
