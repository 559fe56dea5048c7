//! An immersed-boundary lattice Boltzmann solver that steps a batch of worlds on the CPU or the GPU.

pub mod case;
mod readings;

pub use case::{Case, CaseError};
pub use readings::{BodyReading, Exit, Failure, Fields, Load, ProbeReading};
