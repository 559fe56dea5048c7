//! A world's whole state, in one form for every device.

use serde::{Deserialize, Serialize};

use crate::Error;
use crate::backend::{Memory, Status};
use crate::lattice::ROW_PLANES;
use crate::motion::Controls;
use crate::world::{Totals, World};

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

    pub(crate) fn check_fit(&self, World { scene, scales, .. }: &World) -> Result<(), Error> {
        let Self { status, memory, controls, totals, rows, cells, .. } = self;
        let checks = [
            (self.version == Self::VERSION, "format version"),
            (*cells == scales.cells && rows.len() == ROW_PLANES * cells[0] * cells[1], "grid"),
            (self.time_step == scales.time_step, "time step"),
            ([status.bodies.len(), controls.len(), totals.len()] == [scene.bodies.len(); 3], "number of bodies"),
            (memory.marker_forces.len() == scene.bodies.iter().map(|body| body.markers).sum(), "set of shapes"),
            (memory.outflow_biases.len() == scene.edges.outlets().count(), "set of sides"),
            (status.probes.len() == scene.probes.len(), "number of probes"),
        ];
        checks.into_iter().find(|(same, _)| !same).map_or(Ok(()), |(_, what)| {
            Err(Error::Mismatch(format!("the saved state has another {what}; use the case that made it")))
        })
    }
}
