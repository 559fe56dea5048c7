//! An immersed-boundary lattice Boltzmann solver that steps a batch of worlds on the CPU or the GPU.
//!
//! A [`Case`] describes a flow in its author's units, and a [`Simulation`] runs it on a [`Device`].

mod backend;
pub mod case;
mod cpu;
mod device;
mod edges;
mod expression;
mod fields;
mod geometry;
mod gpu;
mod impulse;
mod initial;
mod lattice;
mod motion;
mod pose;
mod readings;
mod scales;
mod scene;
pub mod shape;
mod simulation;
mod snapshot;
mod start;
mod units;
mod world;

pub use case::{Case, CaseError};
pub use device::{Device, DeviceChoice};
pub use expression::Expression;
pub use glam::DVec2;
pub use gpu::Kernel;
pub use motion::Control;
pub use readings::{BodyReading, Exit, Failure, Fields, Load, ProbeReading};
pub use scales::{BodyScales, Scales};
pub use simulation::Simulation;
pub use snapshot::Snapshot;

/// Why a simulation could not do what was asked. A flow that blows up is not an error, but a [`Failure`].
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Case(#[from] CaseError),
    /// The device is missing, too small, or lost.
    #[error("{0}")]
    Device(String),
    /// A snapshot, a case or a list does not fit the simulation.
    #[error("{0}")]
    Mismatch(String),
}
