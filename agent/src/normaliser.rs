//! Running statistics that bring observations and rewards of any units to a size near one.

use finwake_bridge::Outcome;
use serde::{Deserialize, Serialize};
use tch::Tensor;

use crate::network::View;
use crate::settings::Settings;

/// The greatest size of a normalised observation.
const LIMIT: f64 = 10.0;
/// How many observations the statistics of an adopted policy count for.
const ADOPTED_COUNT: f64 = 1e5;

/// The map from observations to a network's inputs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scaling {
    pub mean: Vec<f32>,
    pub scale: Vec<f32>,
    /// Without it, observations go in as they are.
    pub enabled: bool,
}

impl Scaling {
    /// The result is always in torch's own memory.
    pub fn apply(&self, observations: &View) -> Tensor {
        if !self.enabled {
            return observations.copy();
        }
        let mut inputs = &**observations - &*View::new(&self.mean, self.mean.len());
        inputs *= &*View::new(&self.scale, self.scale.len());
        inputs.clamp_(-LIMIT, LIMIT)
    }
}

#[derive(Serialize, Deserialize)]
pub struct Normaliser {
    pub scaling: Scaling,
    count: f64,
    /// Welford's mean and sum of squared deviations, for each observation.
    moments: Vec<[f64; 2]>,
    /// The discount of the returns by which rewards are scaled, if they are.
    discount: Option<f64>,
    returns: Vec<f64>,
    return_count: f64,
    return_squares: f64,
}

impl Normaliser {
    pub fn new(settings: &Settings, width: usize, worlds: usize) -> Self {
        Self {
            scaling: Scaling {
                mean: vec![0.0; width],
                scale: vec![1.0; width],
                enabled: settings.normalize_observations,
            },
            count: 0.0,
            moments: vec![[0.0; 2]; width],
            discount: settings.normalize_reward.then_some(settings.gamma),
            returns: vec![0.0; worlds],
            return_count: 0.0,
            return_squares: 0.0,
        }
    }

    /// Carries on from the statistics that a policy was trained with.
    pub fn adopt(&mut self, scaling: &Scaling) {
        self.scaling = scaling.clone();
        self.count = ADOPTED_COUNT;
        for ((moments, &mean), &scale) in self.moments.iter_mut().zip(&scaling.mean).zip(&scaling.scale) {
            *moments = [mean.into(), ADOPTED_COUNT / f64::from(scale).powi(2)];
        }
    }

    pub fn see_observations(&mut self, observations: &[f32]) {
        if !self.scaling.enabled {
            return;
        }
        for row in observations.chunks(self.moments.len()) {
            self.count += 1.0;
            for ([mean, squares], &value) in self.moments.iter_mut().zip(row) {
                let deviation = f64::from(value) - *mean;
                *mean += deviation / self.count;
                *squares += deviation * (f64::from(value) - *mean);
            }
        }
        for (index, &[mean, squares]) in self.moments.iter().enumerate() {
            // The floor is relative, so that it holds in any units. It keeps rounding from passing for a signal.
            let spread = (squares / self.count).sqrt().max(1e-5 * mean.abs());
            self.scaling.mean[index] = mean as f32;
            self.scaling.scale[index] = if spread > 1e-30 { spread.recip() as f32 } else { 1.0 };
        }
    }

    pub fn see_outcomes(&mut self, outcomes: &[Outcome]) {
        let Some(discount) = self.discount else { return };
        for (total, outcome) in self.returns.iter_mut().zip(outcomes) {
            *total = *total * discount + f64::from(outcome.reward);
            self.return_count += 1.0;
            self.return_squares += *total * *total;
            if outcome.end.is_some() {
                *total = 0.0;
            }
        }
    }

    /// One over the root mean square of the discounted return.
    pub fn reward_scale(&self) -> f32 {
        if self.return_squares > 0.0 { (self.return_count / self.return_squares).sqrt() as f32 } else { 1.0 }
    }
}
