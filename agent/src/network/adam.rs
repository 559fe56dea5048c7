//! Adam (Kingma and Ba 2015) over a flat tensor. Unlike tch's own, its state can be saved.

use anyhow::{Result, ensure};
use tch::Tensor;

use super::Network;

const FIRST_DECAY: f64 = 0.9;
const SECOND_DECAY: f64 = 0.999;

pub struct Adam {
    mean: Tensor,
    square: Tensor,
    scratch: Tensor,
    epsilon: f64,
    max_norm: f64,
    /// The last parameters' part of `scratch`, and their learning rate over that of the rest.
    tail: Option<(Tensor, f64)>,
}

impl Adam {
    pub fn new(network: &Network, epsilon: f64, max_norm: f64) -> Self {
        let [mean, square, scratch] = [(); 3].map(|()| network.values.zeros_like());
        Self { mean, square, scratch, epsilon, max_norm, tail: None }
    }

    /// Lets the last `count` parameters learn `ratio` times as fast.
    pub fn with_tail(self, count: usize, ratio: f64) -> Self {
        let tail = (ratio != 1.0).then(|| (self.scratch.narrow(0, -(count as i64), count as i64), ratio));
        Self { tail, ..self }
    }

    /// Clips the gradient's norm and takes step number `count`, from 1.
    pub fn step(&mut self, network: &mut Network, rate: f64, count: u64) -> Result<()> {
        let gradient = &mut network.gradient;
        let norm = gradient.dot(gradient).double_value(&[]).sqrt();
        ensure!(
            norm.is_finite(),
            "the learner diverged: its gradient is {norm}. Lower learner.learning_rate, or turn on \
             learner.normalize_observations and learner.normalize_reward"
        );
        if norm > self.max_norm {
            *gradient *= self.max_norm / norm;
        }
        let _ = self.mean.lerp_(gradient, 1.0 - FIRST_DECAY);
        let _ = gradient.mul_out(&self.scratch, gradient);
        let _ = self.square.lerp_(&self.scratch, 1.0 - SECOND_DECAY);
        // The moments of a dead unit would decay into subnormal numbers, which many processors handle very slowly.
        if count % 64 == 1 {
            self.mean = self.mean.hardshrink_backward(&self.mean, 1e-20);
            let _ = self.square.clamp_min_(1e-30);
        }
        let first_bias = 1.0 - FIRST_DECAY.powf(count as f64);
        let second_bias = (1.0 - SECOND_DECAY.powf(count as f64)).sqrt();
        let _ = self.square.sqrt_out(&self.scratch);
        self.scratch += self.epsilon * second_bias;
        self.scratch *= -first_bias / (rate * second_bias);
        if let Some((tail, ratio)) = &mut self.tail {
            *tail /= *ratio;
        }
        let _ = network.values.addcdiv_(&self.mean, &self.scratch);
        Ok(())
    }

    pub fn state(&self) -> [&Tensor; 2] {
        [&self.mean, &self.square]
    }
}
