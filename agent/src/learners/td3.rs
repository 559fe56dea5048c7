//! TD3 (Fujimoto et al. 2018), and DDPG (Lillicrap et al. 2016), which is TD3 without its three additions.

use anyhow::Result;
use tch::Tensor;

use super::critics::{self, Critics};
use super::{LearnerKind, NETWORK_DEFAULTS, Takes};
use crate::distribution::normal;
use crate::learner::{Blueprint, Context, Learner};
use crate::network::{Adam, Network, View, download, upload};
use crate::off_policy::{self, OffPolicy, Sample, Update};
use crate::policy::{Decision, Rule};

pub const TD3: LearnerKind = LearnerKind {
    name: "td3",
    takes: Takes::Continuous,
    defaults: &[NETWORK_DEFAULTS, off_policy::DEFAULTS, critics::DEFAULTS, DEFAULTS],
    has_critic: true,
    build,
};

pub const DDPG: LearnerKind = LearnerKind {
    name: "ddpg",
    defaults: &[NETWORK_DEFAULTS, off_policy::DEFAULTS, critics::DEFAULTS, DEFAULTS, WITHOUT_ADDITIONS],
    ..TD3
};

const DEFAULTS: &str = "
action_noise = 0.1
action_noise_fraction = 1.0
policy_delay = 2
target_policy_noise = 0.2
target_noise_clip = 0.5
";

const WITHOUT_ADDITIONS: &str = "
n_critics = 1
policy_delay = 1
target_policy_noise = 0.0
";

struct Td3 {
    actor: Network,
    target: Network,
    adam: Adam,
    critics: Critics,
}

fn build(blueprint: &mut Blueprint) -> Result<Box<dyn Learner>> {
    let actor = blueprint.acting_network(blueprint.spaces.actions.width())?;
    let adam = Adam::new(&actor, 1e-8, blueprint.settings.max_grad_norm);
    Ok(OffPolicy::boxed(Td3 { target: actor.twin(), actor, adam, critics: Critics::new(blueprint) }, blueprint))
}

fn noisy_actions(actor: &Network, inputs: &Tensor, [spread, clip]: [f64; 2], context: &mut Context) -> Vec<f32> {
    let mut actions = download(&actor.mlps[0].forward(inputs, None).output.tanh_());
    for action in actions.iter_mut().filter(|_| spread > 0.0) {
        let noise = (spread * f64::from(normal(context.random))).clamp(-clip, clip);
        *action = (*action + noise as f32).clamp(-1.0, 1.0);
    }
    actions
}

impl Update for Td3 {
    fn explore(&self, observations: &View, actions: &mut [f32], context: &mut Context) {
        let settings = context.settings;
        let spread = if context.progress <= settings.action_noise_fraction { settings.action_noise } else { 0.0 };
        let inputs = context.inputs(observations);
        actions.copy_from_slice(&noisy_actions(&self.actor, &inputs, [spread, f64::INFINITY], context));
    }

    fn update(&mut self, sample: &Sample, count: u64, context: &mut Context) -> Result<()> {
        let settings = context.settings;
        let smoothing = [settings.target_policy_noise, settings.target_noise_clip];
        let next_actions = noisy_actions(&self.target, &sample.next_inputs, smoothing, context);
        let next_values = self.critics.target_values(&sample.next_inputs, &next_actions, context);
        self.critics.fit(sample, &next_values, count, context)?;
        if !count.is_multiple_of(settings.policy_delay) {
            return Ok(());
        }
        let pass = self.actor.mlps[0].forward(&sample.inputs, None);
        let actions = download(&pass.output.tanh());
        let mut gradient = self.critics.pull(&sample.inputs, &actions, 1, context);
        gradient.iter_mut().zip(&actions).for_each(|(slope, action)| *slope *= 1.0 - action * action);
        self.actor.mlps[0].backward(&pass, upload(&gradient, context.spaces.actions.width(), context.device));
        self.adam.step(&mut self.actor, context.learning_rate(), count / settings.policy_delay)?;
        self.target.follow(&self.actor, settings.tau);
        self.critics.move_targets(settings.tau);
        Ok(())
    }

    fn decision(&self) -> Decision {
        Decision::of(Rule::Tanh, &self.actor, 1)
    }

    fn state(&self) -> Vec<&Tensor> {
        [&[&self.actor.values, &self.target.values], &self.adam.state()[..], &self.critics.state()].concat()
    }
}
