//! Distributions over actions, with the derivatives that policy gradients need.

use std::f32::consts::{LN_2, TAU};

use finwake_bridge::{Actions, Head, Random};
use rand::RngExt;
use rand_distr::StandardNormal;

pub fn normal(random: &mut Random) -> f32 {
    random.sample(StandardNormal)
}

/// Fills rows of actions with uniform draws. A continuous action has the range ±1.
pub fn draw_uniformly(space: &Actions, actions: &mut [f32], random: &mut Random) {
    for (index, action) in actions.iter_mut().enumerate() {
        *action = match space {
            Actions::Discrete(heads) => random.random_range(0..heads[index % heads.len()].choices) as f32,
            Actions::Continuous(_) => random.random_range(-1.0..1.0),
        };
    }
}

/// The first index of the greatest value.
pub fn argmax(values: &[f32]) -> usize {
    (1..values.len()).fold(0, |best, index| if values[index] > values[best] { index } else { best })
}

/// Numbers every combination of the heads' choices, with the last head running fastest.
#[derive(Clone)]
pub struct Combinations(Vec<usize>);

impl Combinations {
    pub fn new(heads: &[Head]) -> Self {
        Self(heads.iter().map(|head| head.choices).collect())
    }

    pub fn count(&self) -> usize {
        self.0.iter().fold(1, |count, &choices| count.saturating_mul(choices))
    }

    pub fn index(&self, action: &[f32]) -> usize {
        self.0.iter().zip(action).fold(0, |index, (choices, &choice)| index * choices + choice as usize)
    }

    pub fn write(&self, mut index: usize, action: &mut [f32]) {
        for (choices, choice) in self.0.iter().zip(action).rev() {
            *choice = (index % choices) as f32;
            index /= choices;
        }
    }
}

/// A choice among several, by the logarithms of their probabilities.
pub struct Categorical<'a>(pub &'a [f32]);

impl Categorical<'_> {
    /// Turns each row of logits into log probabilities.
    pub fn normalise(logits: &mut [f32], choices: usize) {
        for row in logits.chunks_mut(choices) {
            let most = row[argmax(row)];
            let total = most + row.iter().map(|logit| (logit - most).exp()).sum::<f32>().ln();
            row.iter_mut().for_each(|logit| *logit -= total);
        }
    }

    pub fn draw(&self, random: &mut Random) -> usize {
        let mut rest: f32 = random.random();
        let mut spent = |log: &f32| {
            rest -= log.exp();
            rest < 0.0
        };
        self.0.iter().position(&mut spent).unwrap_or_else(|| argmax(self.0))
    }

    /// The derivative by the logits of `weight * log p(choice) + bonus * entropy`.
    pub fn slope(&self, choice: usize, weight: f32, bonus: f32, slope: &mut [f32]) {
        let entropy = if bonus == 0.0 { 0.0 } else { -self.0.iter().map(|log| log * log.exp()).sum::<f32>() };
        for (slope, log) in slope.iter_mut().zip(self.0) {
            *slope = -log.exp() * (weight + bonus * (log + entropy));
        }
        slope[choice] += weight;
    }
}

#[derive(Clone, Copy)]
pub struct Gaussian {
    pub mean: f32,
    pub log_std: f32,
}

impl Gaussian {
    fn standardise(self, value: f32) -> f32 {
        (value - self.mean) * (-self.log_std).exp()
    }

    pub fn at(self, noise: f32) -> f32 {
        self.mean + self.log_std.exp() * noise
    }

    pub fn log_density(self, value: f32) -> f32 {
        -0.5 * (self.standardise(value).powi(2) + TAU.ln()) - self.log_std
    }

    /// The derivatives by the mean and by `log_std` of `weight * log p(value) + bonus * entropy`.
    pub fn slope(self, value: f32, weight: f32, bonus: f32) -> [f32; 2] {
        let z = self.standardise(value);
        [weight * z * (-self.log_std).exp(), weight * (z * z - 1.0) + bonus]
    }
}

/// The hyperbolic tangent of a Gaussian draw, as a function of the Gaussian's parameters (Haarnoja et al. 2018).
pub struct Squashed {
    pub action: f32,
    pub log_density: f32,
    /// The draw less the mean.
    deviation: f32,
    /// The derivative of the bounded `log_std` by the one given.
    open: f32,
}

impl Squashed {
    pub fn new(given: Gaussian, noise: f32) -> Self {
        let log_std = given.log_std.clamp(-10.0, 2.0);
        let deviation = log_std.exp() * noise;
        let draw = given.mean + deviation;
        // log(1 − tanh²), in a form that does not cancel.
        let stretch = 2.0 * (LN_2 - draw.abs() - (-2.0 * draw.abs()).exp().ln_1p());
        let log_density = -0.5 * (noise * noise + TAU.ln()) - log_std - stretch;
        Self { action: draw.tanh(), log_density, deviation, open: f32::from(log_std == given.log_std) }
    }

    /// The derivatives by the mean and by `log_std` of `temperature * log_density + pull * action`.
    pub fn slope(&self, temperature: f32, pull: f32) -> [f32; 2] {
        let by_draw = 2.0 * temperature * self.action + pull * (1.0 - self.action * self.action);
        [by_draw, self.open * (by_draw * self.deviation - temperature)]
    }
}

#[cfg(test)]
mod tests {
    use tch::{Kind, Tensor};

    use super::*;
    use crate::network::download;

    fn assert_gradient(at: &[f32], slope: &[f32], objective: impl Fn(&Tensor) -> Tensor) {
        let leaf = Tensor::from_slice(at).set_requires_grad(true);
        objective(&leaf).backward();
        for (ours, expected) in slope.iter().zip(download(&leaf.grad())) {
            assert!((ours - expected).abs() < 1e-5, "{ours} is not {expected}");
        }
    }

    #[test]
    fn the_categorical_slope_agrees_with_autograd() {
        let logits = [0.3, -1.2, 2.0];
        let (mut logs, mut slope) = (logits, [0.0; 3]);
        Categorical::normalise(&mut logs, 3);
        Categorical(&logs).slope(1, 0.7, 0.2, &mut slope);
        assert_gradient(&logits, &slope, |logits| {
            let logs = logits.log_softmax(0, Kind::Float);
            logs.get(1) * 0.7 - logs.exp().dot(&logs) * 0.2
        });
    }

    #[test]
    fn the_gaussian_slope_agrees_with_autograd() {
        let slope = Gaussian { mean: 0.4, log_std: -0.3 }.slope(1.1, 0.7, 0.2);
        assert_gradient(&[0.4, -0.3], &slope, |at| {
            let z = (at.get(0) - 1.1) / at.get(1).exp();
            (z.square() * -0.5 - at.get(1)) * 0.7 + at.get(1) * 0.2
        });
    }

    #[test]
    fn the_squashed_density_and_slope_agree_with_autograd() {
        let draw = Squashed::new(Gaussian { mean: 0.4, log_std: -0.3 }, -1.5);
        assert_gradient(&[0.4, -0.3], &draw.slope(0.2, 0.7), |at| {
            let action = (at.get(0) - at.get(1).exp() * 1.5).tanh();
            let log_density = -at.get(1) - (-action.square() + 1.0).log() - f64::from(1.125 + 0.5 * TAU.ln());
            assert!((log_density.double_value(&[]) - f64::from(draw.log_density)).abs() < 1e-5);
            log_density * 0.2 + action * 0.7
        });
    }
}
