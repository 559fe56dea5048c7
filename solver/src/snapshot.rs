//! A world's whole state, in one form for every device.

use serde::{Deserialize, Serialize};

use crate::backend::{Memory, Status};
use crate::motion::Controls;
use crate::world::Totals;

/// Restoring it into a world with the same case continues to the same bytes, on the same kind of device.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    pub(crate) version: u32,
    pub(crate) cells: [usize; 2],
    pub(crate) time_step: f64,
    pub(crate) status: Status,
    pub(crate) memory: Memory,
    pub(crate) controls: Vec<Controls>,
    pub(crate) totals: Vec<Totals>,
    /// The rows of the lattice, from the bottom.
    pub(crate) rows: Vec<f32>,
}

impl Snapshot {
    pub(crate) const VERSION: u32 = 1;

    /// The number of steps that the world had taken.
    pub fn steps(&self) -> u64 {
        self.status.step.into()
    }
}
