//! An advance that is taken in pieces, so that it can be recorded or interrupted, with its means over them all.

use finwake_solver::{Load, Simulation};

pub struct Stride {
    /// The steps that each world has yet to take.
    left: Vec<u64>,
    /// For each world, of each body.
    means: Vec<Vec<Mean>>,
}

/// What has happened to a body in the pieces so far.
#[derive(Clone, Copy, Default)]
pub struct Mean {
    pub(super) load: Load,
    pub(super) touched: bool,
    steps: u64,
}

impl Stride {
    pub fn new(simulation: &Simulation, steps: Vec<u64>) -> Self {
        Self { means: vec![vec![Mean::default(); simulation.case(0).bodies.len()]; steps.len()], left: steps }
    }

    /// The steps for each world to take next, none more than `most`. Take them, and then [`Self::gather`] them.
    pub fn next_piece(&self, most: u64) -> Option<Vec<u64>> {
        self.left.iter().any(|&left| left > 0).then(|| self.left.iter().map(|&left| left.min(most.max(1))).collect())
    }

    pub fn gather(&mut self, simulation: &Simulation, piece: &[u64]) {
        for (world, &steps) in piece.iter().enumerate().filter(|(_, steps)| **steps > 0) {
            self.left[world] -= steps;
            for (index, mean) in self.means[world].iter_mut().enumerate() {
                let body = simulation.body(world, index);
                mean.steps += steps;
                let share = steps as f64 / mean.steps as f64;
                mean.load.force += share * (body.mean_load.force - mean.load.force);
                mean.load.torque += share * (body.mean_load.torque - mean.load.torque);
                mean.load.power += share * (body.mean_load.power - mean.load.power);
                mean.touched |= body.touched;
            }
        }
    }

    pub fn means(&self, world: usize) -> &[Mean] {
        &self.means[world]
    }
}
