//! Kinematics, worked out on the host in lattice units: gaits and prescribed motions become keyframes, which are
//! all that a back end knows of them.

mod blend;
mod control;
mod drive;
mod gait;
mod spline;
mod track;

pub use blend::smooth_step;
pub use control::{Control, Controls};
pub use gait::Wave;
pub use track::{Keyframe, Track};
