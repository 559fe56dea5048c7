//! The little that a back end offers. Everything here is in lattice units, and knows nothing of fish.
//!
//! One step takes a world from step `n` to `n + 1`: populations stream and the sides act; bodies move by their
//! velocity and take their new shape; contacts push; markers correct their forces while free bodies' velocities are
//! solved for; and the fluid collides under those forces. Fluid and bodies then both stand at time `n + 1`.
//! At every [`crate::lattice::CHECK_INTERVAL`]th step a world then fails if it is too fast; or else its outflows adapt
//! and its window moves.

use glam::{IVec2, Vec2, Vec3};
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::motion::Track;
use crate::pose::Pose;
use crate::scene::Scene;

/// Each `Vec3` holds an x, a y, and an angular part about the pivot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BodyState {
    pub pose: Pose,
    pub velocity: Vec3,
    pub momentum: Vec3,
    /// The momentum of the fluid inside the body, plus half the markers' latest force.
    pub enclosed: Vec3,
    /// The outside fluid's action over the latest step.
    pub load: Vec3,
    pub power: f32,
    /// Sums over the steps of the latest advance: of the load, of the power, and of the power's positive part.
    pub impulse: Vec3,
    pub energy: f32,
    pub work: f32,
    pub touched: bool,
    /// The step at which the body left, and the side.
    pub exit: Option<(u32, u8)>,
}

/// The small part of a world's state, which the host holds between advances.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Status {
    pub step: u32,
    /// The place of the grid's first cell.
    pub origin: IVec2,
    pub failed: bool,
    /// The largest squared speed of the fluid so far.
    pub fastest: f32,
    pub bodies: Vec<BodyState>,
    /// The velocity and the pressure at each probe.
    pub probes: Vec<Vec3>,
}

/// The part of a world's state, other than the lattice, that stays on the device.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Memory {
    /// The normal and tangential force of each padded marker, body after body.
    pub marker_forces: Vec<Vec2>,
    /// For each of [`crate::edges::Edges::outlets`], in the order of [`crate::edges::entering`].
    pub outflow_biases: Vec<Vec3>,
}

/// One world's part in an advance.
pub struct Order<'a> {
    /// May be zero. A world that fails stops at the next check.
    pub steps: u32,
    pub scene: &'a Scene,
    /// They cover the steps.
    pub tracks: &'a [Track],
    pub status: &'a mut Status,
}

/// A batch of worlds with the same grid and the same numbers of points. A row is
/// [`crate::lattice::ROW_PLANES`] planes of `nx` values, and rows are passed in order from the bottom.
pub trait Backend: Send {
    /// Sets a world's whole state.
    fn load(
        &mut self,
        world: usize,
        scene: &Scene,
        status: &Status,
        memory: &Memory,
        fill_row: &mut dyn FnMut(usize, &mut [f32]),
    ) -> Result<(), Error>;

    /// Reads what [`Self::load`] sets.
    fn store(&mut self, world: usize, status: &Status, take_row: &mut dyn FnMut(&[f32])) -> Result<Memory, Error>;

    /// Takes one order for each world, and samples the probes of those that step.
    fn advance(&mut self, orders: &mut [Order]) -> Result<(), Error>;
}
