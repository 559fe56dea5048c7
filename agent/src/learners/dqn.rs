//! Deep Q-learning (Mnih et al. 2015), with double Q-learning (van Hasselt et al. 2016) as an option.

use anyhow::Result;
use rand::RngExt;
use tch::Tensor;

use super::{LearnerKind, NETWORK_DEFAULTS, Takes, heads};
use crate::distribution::{Combinations, argmax};
use crate::learner::{Blueprint, Context, Learner};
use crate::network::{Adam, Network, View, download, upload};
use crate::off_policy::{self, OffPolicy, Sample, Update};
use crate::policy::{Decision, Rule};

pub const DQN: LearnerKind = LearnerKind {
    name: "dqn",
    takes: Takes::Discrete,
    defaults: &[NETWORK_DEFAULTS, off_policy::DEFAULTS, DEFAULTS],
    has_critic: false,
    build,
};

const DEFAULTS: &str = "
net_arch = [128, 128, 128]
activation_fn = 'relu'
learning_rate = 1e-3
batch_size = 32
max_grad_norm = 10.0
tau = 1.0
target_update_interval = 100
double_q = false
exploration_initial_eps = 1.0
exploration_final_eps = 0.1
exploration_fraction = 0.2
";

struct Dqn {
    online: Network,
    target: Network,
    adam: Adam,
    combinations: Combinations,
}

fn build(blueprint: &mut Blueprint) -> Result<Box<dyn Learner>> {
    let combinations = Combinations::new(heads(&blueprint.spaces.actions));
    let online = blueprint.acting_network(combinations.count())?;
    let adam = Adam::new(&online, 1e-8, blueprint.settings.max_grad_norm);
    Ok(OffPolicy::boxed(Dqn { target: online.twin(), online, adam, combinations }, blueprint))
}

fn values(network: &Network, inputs: &Tensor) -> Vec<f32> {
    download(&network.mlps[0].forward(inputs, None).output)
}

impl Update for Dqn {
    fn explore(&self, observations: &View, actions: &mut [f32], context: &mut Context) {
        let (count, epsilon) = (self.combinations.count(), context.epsilon());
        let values = values(&self.online, &context.inputs(observations));
        for (values, action) in values.chunks(count).zip(actions.chunks_mut(context.spaces.actions.width())) {
            let explore = context.random.random_bool(epsilon);
            let choice = if explore { context.random.random_range(0..count) } else { argmax(values) };
            self.combinations.write(choice, action);
        }
        context.diagnostics.insert("exploration_rate", epsilon as f32);
    }

    fn stepped(&mut self, worlds: u64, context: &Context) {
        if context.steps % context.settings.target_update_interval < worlds {
            self.target.follow(&self.online, context.settings.tau);
        }
    }

    fn update(&mut self, sample: &Sample, count: u64, context: &mut Context) -> Result<()> {
        let (width, size) = (self.combinations.count(), sample.rewards.len() as f32);
        let next = values(&self.target, &sample.next_inputs);
        let next_online = context.settings.double_q.then(|| values(&self.online, &sample.next_inputs));
        let chooser = next_online.as_ref().unwrap_or(&next);
        let pass = self.online.mlps[0].forward(&sample.inputs, None);
        let now = download(&pass.output);
        let (mut gradient, mut loss) = (vec![0.0; now.len()], 0.0);
        for (row, action) in sample.actions.chunks(context.spaces.actions.width()).enumerate() {
            let start = row * width;
            let best = next[start + argmax(&chooser[start..start + width])];
            let taken = start + self.combinations.index(action);
            let error = now[taken] - (sample.rewards[row] + sample.discounts[row] * best);
            // Huber's loss.
            let slope = error.clamp(-1.0, 1.0);
            gradient[taken] = slope / size;
            loss += slope * (error - 0.5 * slope) / size;
        }
        context.diagnostics.insert("loss", loss);
        self.online.mlps[0].backward(&pass, upload(&gradient, width, context.device));
        self.adam.step(&mut self.online, context.learning_rate(), count)
    }

    fn decision(&self) -> Decision {
        Decision::of(Rule::BestCombination, &self.online, 1)
    }

    fn state(&self) -> Vec<&Tensor> {
        [[&self.online.values, &self.target.values], self.adam.state()].concat()
    }
}
