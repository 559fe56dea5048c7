//! What a simulation reports, in the case's units.

use glam::DVec2;

/// The outside fluid's action on a body, less buoyancy, and the power that the body gives the fluid.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Load {
    pub force: DVec2,
    /// About the pivot.
    pub torque: f64,
    /// Given to the fluid by the gait and the prescribed motion.
    pub power: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct BodyReading {
    /// Of the pivot. It does not wrap at a periodic side.
    pub position: DVec2,
    /// In radians; it does not wrap.
    pub angle: f64,
    pub velocity: DVec2,
    /// In radians per unit time.
    pub omega: f64,
    /// Of the gait, in radians; it does not wrap.
    pub phase: f64,
    /// Over the latest step.
    pub load: Load,
    /// The mean over the latest advance.
    pub mean_load: Load,
    /// The integral of the positive part of the power since time zero.
    pub work: f64,
    /// Whether it pressed on a side or on another body during the latest advance.
    pub touched: bool,
    /// Set once the body has left the domain, after which it neither moves nor acts on the fluid.
    pub exit: Option<Exit>,
}

/// When and where a body left the domain.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Exit {
    pub time: f64,
    /// One of [`crate::case::SIDE_NAMES`].
    pub side: &'static str,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ProbeReading {
    pub position: DVec2,
    pub velocity: DVec2,
    pub pressure: f64,
}

/// The flow at the cell centres, row by row from the bottom.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fields {
    pub time: f64,
    /// `[nx, ny]`.
    pub cells: [usize; 2],
    pub cell: f64,
    /// The grid's bottom left corner, which moves when the grid follows a body.
    pub origin: DVec2,
    pub velocity: Vec<[f32; 2]>,
    pub pressure: Vec<f32>,
    pub vorticity: Vec<f32>,
}

/// A world's flow has blown up. The world steps no further until it is reset or restored.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("the flow blew up at time {time:.4}, near ({:.4}, {:.4}). {remedy}", position.x, position.y)]
pub struct Failure {
    pub time: f64,
    pub position: DVec2,
    pub remedy: String,
}
