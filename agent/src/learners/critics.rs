//! The action-value networks that DDPG, TD3 and SAC share.

use anyhow::Result;
use tch::Tensor;

use crate::learner::{Blueprint, Context};
use crate::network::{Adam, Network, download, upload};
use crate::off_policy::Sample;

pub const DEFAULTS: &str = "
net_arch = [64, 64]
activation_fn = 'relu'
learning_rate = 1e-3
batch_size = 128
max_grad_norm = inf
tau = 0.005
n_critics = 2
action_layer = 0
";

pub struct Critics {
    online: Network,
    target: Network,
    adam: Adam,
    action_width: usize,
}

impl Critics {
    pub fn new(blueprint: &mut Blueprint) -> Self {
        let (settings, action_width) = (blueprint.settings, blueprint.spaces.actions.width());
        let shapes = vec![blueprint.critic().with_action(settings.action_layer, action_width); settings.n_critics];
        let online = Network::new(shapes, 0, blueprint.device).randomised(blueprint.random);
        Self { target: online.twin(), adam: Adam::new(&online, 1e-8, settings.max_grad_norm), online, action_width }
    }

    /// The least of the target networks' values.
    pub fn target_values(&self, inputs: &Tensor, actions: &[f32], context: &Context) -> Vec<f32> {
        let actions = upload(actions, self.action_width, context.device);
        let values = self.target.mlps.iter().map(|mlp| mlp.forward(inputs, Some(&actions)).output);
        download(&values.reduce(|least, next| least.minimum(&next)).expect("there is a critic"))
    }

    /// One step of least squares toward the sample's rewards plus its discounts times `next_values`.
    pub fn fit(&mut self, sample: &Sample, next_values: &[f32], count: u64, context: &mut Context) -> Result<()> {
        let actions = upload(&sample.actions, self.action_width, context.device);
        let (size, mut loss) = (next_values.len() as f32, 0.0);
        for mlp in &self.online.mlps {
            let pass = mlp.forward(&sample.inputs, Some(&actions));
            let mut gradient = download(&pass.output);
            for (row, value) in gradient.iter_mut().enumerate() {
                let error = *value - (sample.rewards[row] + sample.discounts[row] * next_values[row]);
                loss += error * error / size;
                *value = 2.0 * error / size;
            }
            mlp.backward(&pass, upload(&gradient, 1, context.device));
        }
        context.diagnostics.insert("critic_loss", loss);
        self.adam.step(&mut self.online, context.settings.critic_learning_rate * context.annealing(), count)
    }

    /// The derivative by the actions of an actor's loss: minus the mean, over the rows, of the least value among the
    /// first `critics` critics.
    pub fn pull(&self, inputs: &Tensor, actions: &[f32], critics: usize, context: &mut Context) -> Vec<f32> {
        let actions = upload(actions, self.action_width, context.device);
        let passes: Vec<_> =
            self.online.mlps[..critics].iter().map(|mlp| mlp.forward(inputs, Some(&actions))).collect();
        let values: Vec<_> = passes.iter().map(|pass| download(&pass.output)).collect();
        let size = values[0].len();
        let (mut weights, mut loss) = (vec![vec![0.0; size]; critics], 0.0);
        for row in 0..size {
            let least = (1..critics).fold(0, |a, b| if values[b][row] < values[a][row] { b } else { a });
            weights[least][row] = -1.0 / size as f32;
            loss -= values[least][row] / size as f32;
        }
        context.diagnostics.insert("actor_loss", loss);
        let pulls = (self.online.mlps.iter().zip(&passes).zip(&weights))
            .map(|((mlp, pass), weights)| mlp.action_gradient(pass, upload(weights, 1, context.device)));
        download(&pulls.reduce(|sum, next| sum + next).expect("there is a critic"))
    }

    pub fn move_targets(&mut self, tau: f64) {
        self.target.follow(&self.online, tau);
    }

    pub fn state(&self) -> Vec<&Tensor> {
        [[&self.online.values, &self.target.values], self.adam.state()].concat()
    }
}
