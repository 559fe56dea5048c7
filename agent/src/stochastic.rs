//! The policy of the on-policy learners: a perceptron for each discrete head, so that each can be frozen alone, or
//! one for the means of a Gaussian whose spreads are loose parameters.

use finwake_bridge::{Actions, Random};
use tch::{Device, Tensor};

use crate::distribution::{Categorical, Gaussian, argmax, normal};
use crate::network::{Network, Pass, download, overwrite, upload};
use crate::policy::Rule;

pub struct Actors {
    outputs: Vec<usize>,
    /// A frozen head takes its likeliest choice, and has no part in the loss.
    frozen: Vec<bool>,
    continuous: bool,
}

/// The distributions of actions for a batch of observations, and the gradient of a loss on them.
pub struct Distributions<'a> {
    actors: &'a Actors,
    passes: Vec<Pass>,
    /// For each actor, rows of log probabilities or of means.
    rows: Vec<Vec<f32>>,
    slopes: Vec<Vec<f32>>,
    log_stds: Vec<f32>,
    log_std_slopes: Vec<f32>,
}

impl Actors {
    pub fn new(actions: &Actions, frozen: &[String]) -> Self {
        match actions {
            Actions::Discrete(heads) => Self {
                outputs: heads.iter().map(|head| head.choices).collect(),
                frozen: heads.iter().map(|head| frozen.contains(&head.name)).collect(),
                continuous: false,
            },
            Actions::Continuous(values) => Self { outputs: vec![values.len()], frozen: vec![false], continuous: true },
        }
    }

    /// The width of each actor's output.
    pub fn outputs(&self) -> &[usize] {
        &self.outputs
    }

    /// The number of loose parameters.
    pub fn spreads(&self) -> usize {
        if self.continuous { self.outputs[0] } else { 0 }
    }

    pub fn rule(&self) -> Rule {
        if self.continuous { Rule::Clamp } else { Rule::BestOfEachHead }
    }

    pub fn forward(&self, network: &Network, inputs: &Tensor) -> Distributions<'_> {
        let passes: Vec<_> = network.mlps[..self.outputs.len()].iter().map(|mlp| mlp.forward(inputs, None)).collect();
        let mut rows: Vec<_> = passes.iter().map(|pass| download(&pass.output)).collect();
        if !self.continuous {
            rows.iter_mut().zip(&self.outputs).for_each(|(logits, &choices)| Categorical::normalise(logits, choices));
        }
        Distributions {
            actors: self,
            passes,
            slopes: rows.iter().map(|rows| vec![0.0; rows.len()]).collect(),
            rows,
            log_stds: if self.continuous { download(&network.loose) } else { Vec::new() },
            log_std_slopes: vec![0.0; self.spreads()],
        }
    }
}

impl Distributions<'_> {
    fn gaussian(&self, row: usize, index: usize) -> Gaussian {
        Gaussian { mean: self.rows[0][row * self.log_stds.len() + index], log_std: self.log_stds[index] }
    }

    fn span(&self, row: usize, head: usize) -> std::ops::Range<usize> {
        row * self.actors.outputs[head]..(row + 1) * self.actors.outputs[head]
    }

    pub fn draw(&self, actions: &mut [f32], random: &mut Random) {
        let width = if self.actors.continuous { self.log_stds.len() } else { self.rows.len() };
        for (place, action) in actions.iter_mut().enumerate() {
            let (row, index) = (place / width, place % width);
            *action = if self.actors.continuous {
                self.gaussian(row, index).at(normal(random))
            } else {
                let logs = &self.rows[index][self.span(row, index)];
                (if self.actors.frozen[index] { argmax(logs) } else { Categorical(logs).draw(random) }) as f32
            };
        }
    }

    pub fn log_density(&self, row: usize, action: &[f32]) -> f32 {
        let part = |(index, &value): (usize, &f32)| match self.actors.continuous {
            true => self.gaussian(row, index).log_density(value),
            false if self.actors.frozen[index] => 0.0,
            false => self.rows[index][self.span(row, index)][value as usize],
        };
        action.iter().enumerate().map(part).sum()
    }

    /// Makes `weight * log_density(row, action) + bonus * entropy(row)` that row's part of the loss.
    pub fn add_loss(&mut self, row: usize, action: &[f32], weight: f32, bonus: f32) {
        for (index, &value) in action.iter().enumerate() {
            if self.actors.continuous {
                let [by_mean, by_log_std] = self.gaussian(row, index).slope(value, weight, bonus);
                self.slopes[0][row * action.len() + index] = by_mean;
                self.log_std_slopes[index] += by_log_std;
            } else {
                let span = self.span(row, index);
                let slope = &mut self.slopes[index][span.clone()];
                Categorical(&self.rows[index][span]).slope(value as usize, weight, bonus, slope);
            }
        }
    }

    /// Sets the gradient of every actor that is not frozen.
    pub fn backward(self, network: &Network, device: Device) {
        for index in (0..self.passes.len()).filter(|&index| !self.actors.frozen[index]) {
            let gradient = upload(&self.slopes[index], self.actors.outputs[index], device);
            network.mlps[index].backward(&self.passes[index], gradient);
        }
        if self.actors.continuous {
            overwrite(&network.loose_gradient, &self.log_std_slopes);
        }
    }
}
