//! Soft actor-critic (Haarnoja et al. 2018), and DDPG with an entropy bonus, which has the same actor but leaves
//! entropy out of the critic's target.

use anyhow::Result;
use finwake_bridge::Random;
use tch::Tensor;

use super::critics::{self, Critics};
use super::{LearnerKind, NETWORK_DEFAULTS, Takes};
use crate::distribution::{Gaussian, Squashed, normal};
use crate::learner::{Blueprint, Context, Learner};
use crate::network::{Adam, Network, View, download, overwrite, upload};
use crate::off_policy::{self, OffPolicy, Sample, Update};
use crate::policy::{Decision, Rule};

pub const SAC: LearnerKind = LearnerKind {
    name: "sac",
    takes: Takes::Continuous,
    defaults: &[NETWORK_DEFAULTS, off_policy::DEFAULTS, critics::DEFAULTS, "ent_coef = 'auto_0.1'"],
    has_critic: true,
    build: |blueprint| build(blueprint, true),
};

pub const DDPG_ENTROPY: LearnerKind = LearnerKind {
    name: "ddpg-entropy",
    defaults: &[NETWORK_DEFAULTS, off_policy::DEFAULTS, critics::DEFAULTS, "ent_coef = 0.01\nn_critics = 1"],
    build: |blueprint| build(blueprint, false),
    ..SAC
};

struct Sac {
    /// Its outputs are the means, then the log standard deviations.
    actor: Network,
    adam: Adam,
    /// The actor whose mean action DDPG's critic looks ahead with. SAC has none.
    target: Option<Network>,
    critics: Critics,
    log_temperature: Network,
    temperature_adam: Adam,
    width: usize,
}

fn build(blueprint: &mut Blueprint, soft: bool) -> Result<Box<dyn Learner>> {
    let (settings, width) = (blueprint.settings, blueprint.spaces.actions.width());
    let actor = blueprint.acting_network(2 * width)?;
    let log_temperature = Network::new(Vec::new(), 1, tch::Device::Cpu);
    overwrite(&log_temperature.values, &[settings.ent_coef.value.ln() as f32]);
    let sac = Sac {
        adam: Adam::new(&actor, 1e-8, settings.max_grad_norm),
        target: (!soft).then(|| actor.twin()),
        actor,
        critics: Critics::new(blueprint),
        temperature_adam: Adam::new(&log_temperature, 1e-8, f64::INFINITY),
        log_temperature,
        width,
    };
    Ok(OffPolicy::boxed(sac, blueprint))
}

impl Sac {
    fn draw(&self, outputs: &Tensor, random: &mut Random) -> Vec<Squashed> {
        let outputs = download(outputs);
        let pairs = outputs.chunks(2 * self.width).flat_map(|row| row.iter().zip(&row[self.width..]));
        pairs.map(|(&mean, &log_std)| Squashed::new(Gaussian { mean, log_std }, normal(random))).collect()
    }

    fn next_values(&self, inputs: &Tensor, temperature: f32, context: &mut Context) -> Vec<f32> {
        if let Some(target) = &self.target {
            let actions = target.mlps[0].forward(inputs, None).output.narrow(1, 0, self.width as i64).tanh();
            return self.critics.target_values(inputs, &download(&actions), context);
        }
        let draws = self.draw(&self.actor.mlps[0].forward(inputs, None).output, context.random);
        let mut values = self.critics.target_values(inputs, &actions_of(&draws), context);
        for (index, draw) in draws.iter().enumerate() {
            values[index / self.width] -= temperature * draw.log_density;
        }
        values
    }
}

fn actions_of(draws: &[Squashed]) -> Vec<f32> {
    draws.iter().map(|draw| draw.action).collect()
}

impl Update for Sac {
    fn explore(&self, observations: &View, actions: &mut [f32], context: &mut Context) {
        let outputs = self.actor.mlps[0].forward(&context.inputs(observations), None).output;
        actions.copy_from_slice(&actions_of(&self.draw(&outputs, context.random)));
    }

    fn update(&mut self, sample: &Sample, count: u64, context: &mut Context) -> Result<()> {
        let (settings, width, size) = (context.settings, self.width, sample.rewards.len() as f32);
        let temperature = download(&self.log_temperature.values)[0].exp();
        let next_values = self.next_values(&sample.next_inputs, temperature, context);
        self.critics.fit(sample, &next_values, count, context)?;

        let pass = self.actor.mlps[0].forward(&sample.inputs, None);
        let draws = self.draw(&pass.output, context.random);
        let pulls = self.critics.pull(&sample.inputs, &actions_of(&draws), settings.n_critics, context);
        let mut gradient = vec![0.0; 2 * draws.len()];
        for (index, (draw, &pull)) in draws.iter().zip(&pulls).enumerate() {
            let mean = index + index / width * width;
            [gradient[mean], gradient[mean + width]] = draw.slope(temperature / size, pull);
        }
        self.actor.mlps[0].backward(&pass, upload(&gradient, 2 * width, context.device));
        self.adam.step(&mut self.actor, context.learning_rate(), count)?;

        let entropy = -draws.iter().map(|draw| draw.log_density).sum::<f32>() / size;
        if settings.ent_coef.tuned {
            // The entropy aimed at is minus one for each action.
            overwrite(&self.log_temperature.gradient, &[entropy + width as f32]);
            self.temperature_adam.step(&mut self.log_temperature, context.learning_rate(), count)?;
        }
        context.diagnostics.extend([("entropy", entropy), ("ent_coef", temperature)]);
        self.critics.move_targets(settings.tau);
        if let Some(target) = &mut self.target {
            target.follow(&self.actor, settings.tau);
        }
        Ok(())
    }

    fn decision(&self) -> Decision {
        Decision::of(Rule::Tanh, &self.actor, 1)
    }

    fn state(&self) -> Vec<&Tensor> {
        let networks = [&self.actor, &self.log_temperature].into_iter().chain(&self.target);
        let moments = self.adam.state().into_iter().chain(self.temperature_adam.state());
        networks.map(|network| &network.values).chain(moments).chain(self.critics.state()).collect()
    }
}
