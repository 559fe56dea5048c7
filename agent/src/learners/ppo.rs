//! Proximal policy optimisation (Schulman et al. 2017), and advantage actor-critic (Mnih et al. 2016), which is PPO
//! with one update on each whole rollout.

use anyhow::Result;
use rand::seq::SliceRandom;
use tch::Tensor;

use super::{LearnerKind, NETWORK_DEFAULTS, Takes};
use crate::experience::{Experience, Step};
use crate::learner::{Blueprint, Context, Learner, restore_tensors, save_tensors};
use crate::network::{Adam, Mlp, Network, View, download, overwrite, place, upload};
use crate::policy::Decision;
use crate::stochastic::Actors;

pub const PPO: LearnerKind = LearnerKind {
    name: "ppo",
    takes: Takes::Either,
    defaults: &[NETWORK_DEFAULTS, DEFAULTS, PROXIMAL],
    has_critic: true,
    build: |blueprint| {
        let settings = blueprint.settings;
        build(blueprint, settings.n_epochs, settings.batch_size, settings.clip_range as f32)
    },
};

pub const A2C: LearnerKind = LearnerKind {
    name: "a2c",
    defaults: &[NETWORK_DEFAULTS, DEFAULTS],
    build: |blueprint| build(blueprint, 1, usize::MAX, f32::INFINITY),
    ..PPO
};

const DEFAULTS: &str = "
total_timesteps = 20_000
net_arch = [64, 64]
activation_fn = 'tanh'
learning_rate = 7e-4
max_grad_norm = 0.5
n_steps = 5
gae_lambda = 1.0
normalize_advantage = false
ent_coef = 0.0
vf_coef = 0.5
log_std_init = -0.5
frozen_heads = []
";

const PROXIMAL: &str = "
learning_rate = 1e-3
n_steps = 32
gae_lambda = 0.95
normalize_advantage = true
n_epochs = 10
batch_size = 64
clip_range = 0.2
";

struct Ppo {
    /// The actors, then the critic.
    network: Network,
    actors: Actors,
    adam: Adam,
    rollout: Experience,
    updates: u64,
    epochs: usize,
    batch_size: usize,
    clip: f32,
}

/// What the policy and the critic made of each transition before an update.
struct Estimates {
    log_densities: Vec<f32>,
    values: Vec<f32>,
    advantages: Vec<f32>,
}

fn build(blueprint: &mut Blueprint, epochs: usize, batch_size: usize, clip: f32) -> Result<Box<dyn Learner>> {
    let (settings, critic) = (blueprint.settings, blueprint.critic());
    let actors = Actors::new(&blueprint.spaces.actions, &settings.frozen_heads);
    let shapes = actors.outputs().iter().map(|&outputs| blueprint.actor(outputs)).chain([critic.clone()]).collect();
    let network = Network::new(shapes, actors.spreads(), blueprint.device);
    let count = actors.outputs().len();
    for index in 0..=count {
        network.randomise_with_gain(index, if index < count { 0.01 } else { 1.0 }, blueprint.random);
    }
    overwrite(&network.loose, &vec![settings.log_std_init as f32; actors.spreads()]);
    blueprint.adopt(&network, count)?;
    let adam = Adam::new(&network, 1e-5, settings.max_grad_norm)
        .with_tail(critic.parameters(), settings.critic_learning_rate / settings.learning_rate);
    let rollout = Experience::new(blueprint.spaces, blueprint.worlds, settings.n_steps);
    Ok(Box::new(Ppo { network, actors, adam, rollout, updates: 0, epochs, batch_size, clip }))
}

impl Ppo {
    fn critic(&self) -> &Mlp {
        self.network.mlps.last().expect("the critic comes last")
    }

    /// One pass over the whole rollout here costs far less than one at each step would.
    fn estimate(&self, inputs: &Tensor, context: &Context) -> Estimates {
        let (rollout, settings) = (&self.rollout, context.settings);
        let next_inputs = context.inputs(&View::new(&rollout.next_observations, rollout.observation_width));
        let [values, next] = [inputs, &next_inputs].map(|inputs| download(&self.critic().forward(inputs, None).output));
        let (gamma, lambda) = (settings.gamma as f32, settings.gae_lambda as f32);
        let advantages = rollout.advantages([&values, &next], context.normaliser.reward_scale(), gamma, lambda);
        let policy = self.actors.forward(&self.network, inputs);
        let log_densities = (0..rollout.count()).map(|row| policy.log_density(row, rollout.action(row))).collect();
        Estimates { log_densities, values, advantages }
    }

    /// One step on the transitions `indices`, whose observations are the rows of `inputs`.
    fn update(&mut self, inputs: &Tensor, indices: &[usize], old: &Estimates, context: &mut Context) -> Result<()> {
        let (settings, size) = (context.settings, indices.len() as f32);
        let mut advantages: Vec<f32> = indices.iter().map(|&index| old.advantages[index]).collect();
        if settings.normalize_advantage && indices.len() > 1 {
            standardise(&mut advantages);
        }
        let mut policy = self.actors.forward(&self.network, inputs);
        let mut divergence = 0.0;
        for (row, (&index, advantage)) in indices.iter().zip(advantages).enumerate() {
            let action = self.rollout.action(index);
            let log_ratio = policy.log_density(row, action) - old.log_densities[index];
            let ratio = log_ratio.exp();
            let clipped = (ratio - 1.0) * advantage.signum() > self.clip;
            let weight = if clipped { 0.0 } else { ratio * advantage };
            policy.add_loss(row, action, -weight / size, -settings.ent_coef.value as f32 / size);
            divergence += (ratio - 1.0 - log_ratio) / size;
        }
        policy.backward(&self.network, context.device);

        let pass = self.critic().forward(inputs, None);
        let (mut gradient, mut loss) = (download(&pass.output), 0.0);
        for (value, &index) in gradient.iter_mut().zip(indices) {
            let error = *value - (old.values[index] + old.advantages[index]);
            loss += error * error / size;
            *value = 2.0 * settings.vf_coef as f32 * error / size;
        }
        self.critic().backward(&pass, upload(&gradient, 1, context.device));
        context.diagnostics.extend([("approx_kl", divergence), ("value_loss", loss)]);
        self.updates += 1;
        self.adam.step(&mut self.network, context.learning_rate(), self.updates)
    }

    fn state(&self) -> Vec<&Tensor> {
        [&self.network.values].into_iter().chain(self.adam.state()).collect()
    }
}

fn standardise(values: &mut [f32]) {
    let count = values.len() as f32;
    let mean = values.iter().sum::<f32>() / count;
    let spread = (values.iter().map(|value| (value - mean).powi(2)).sum::<f32>() / (count - 1.0)).sqrt();
    values.iter_mut().for_each(|value| *value = (*value - mean) / (spread + 1e-8));
}

impl Learner for Ppo {
    fn act(&mut self, observations: &View, actions: &mut [f32], context: &mut Context) {
        self.actors.forward(&self.network, &context.inputs(observations)).draw(actions, context.random);
    }

    fn learn(&mut self, step: &Step, context: &mut Context) -> Result<()> {
        self.rollout.push(step);
        if !self.rollout.has_come_round() {
            return Ok(());
        }
        let inputs = context.inputs(&View::new(&self.rollout.observations, self.rollout.observation_width));
        let old = self.estimate(&inputs, context);
        let mut order: Vec<usize> = (0..self.rollout.count()).collect();
        let size = self.batch_size.min(order.len());
        for _ in 0..self.epochs {
            order.shuffle(context.random);
            let rows: Vec<i64> = order.iter().map(|&index| index as i64).collect();
            let shuffled = inputs.index_select(0, &place(Tensor::from_slice(&rows), context.device));
            for (inputs, indices) in shuffled.split(size as i64, 0).iter().zip(order.chunks(size)) {
                self.update(inputs, indices, &old, context)?;
            }
        }
        Ok(())
    }

    fn decision(&self) -> Decision {
        Decision::of(self.actors.rule(), &self.network, self.actors.outputs().len())
    }

    fn save(&self) -> Result<Vec<u8>> {
        Ok(postcard::to_stdvec(&(save_tensors(self.state()), &self.rollout, self.updates))?)
    }

    fn restore(&mut self, state: &[u8]) -> Result<()> {
        let tensors: Vec<Vec<f32>>;
        (tensors, self.rollout, self.updates) = postcard::from_bytes(state)?;
        restore_tensors(self.state(), &tensors)
    }
}
