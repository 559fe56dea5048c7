//! A value that changes smoothly, however abruptly it is told to.

use serde::{Deserialize, Serialize};

/// Rises from 0 to 1 as `x` does, with no jump in slope or curvature.
pub fn smooth_step(x: f64) -> f64 {
    let x = x.clamp(0.0, 1.0);
    x * x * x * (10.0 + x * (6.0 * x - 15.0))
}

fn smooth_step_integral(x: f64) -> f64 {
    if x > 1.0 { x - 0.5 } else { x.max(0.0).powi(4) * (2.5 + x * (x - 3.0)) }
}

/// A settled value plus changes in progress, which may overlap.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Blend {
    settled: f64,
    /// What the finished changes add to the integral, beyond `settled * time`.
    carried: f64,
    changes: Vec<Change>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Change {
    start: f64,
    duration: f64,
    by: f64,
}

impl Blend {
    pub fn steady(value: f64) -> Self {
        Self { settled: value, ..Self::default() }
    }

    /// Rises from zero to `value` over `duration`, which may be zero.
    pub fn ramp(value: f64, duration: f64) -> Self {
        if duration > 0.0 {
            Self { changes: vec![Change { start: 0.0, duration, by: value }], ..Self::default() }
        } else {
            Self::steady(value)
        }
    }

    pub fn value(&self, time: f64) -> f64 {
        let part = |change: &Change| change.by * smooth_step((time - change.start) / change.duration);
        self.settled + self.changes.iter().map(part).sum::<f64>()
    }

    /// The integral of the value since time zero.
    pub fn integral(&self, time: f64) -> f64 {
        let part = |c: &Change| c.by * c.duration * smooth_step_integral((time - c.start) / c.duration);
        self.settled * time + self.carried + self.changes.iter().map(part).sum::<f64>()
    }

    /// The value once every change has finished.
    pub fn target(&self) -> f64 {
        self.value(f64::INFINITY)
    }

    /// Heads for `target` from `start` on. No time before `earliest` may be asked for afterwards.
    pub fn change(&mut self, target: f64, earliest: f64, start: f64, duration: f64) {
        for finished in self.changes.extract_if(.., |change| change.start + change.duration < earliest) {
            self.settled += finished.by;
            self.carried -= finished.by * (finished.start + finished.duration / 2.0);
        }
        let by = target - self.target();
        if by != 0.0 {
            self.changes.push(Change { start, duration, by });
        }
    }
}
