//! A case as its author writes it: any one consistent system of units, the origin at the bottom left, y up,
//! angles counter-clockwise, and masses, forces and stiffnesses per unit depth.

mod body;
mod check;
mod defaults;
mod jets;
mod side;

pub use body::{Axis, Body, Drive, Gait, GaitKind, Midline, Motion, PerAxis};
pub(crate) use check::{Checked, advice, finite, positive, require, unread_file};
use glam::DVec2;
pub use jets::Jets;
use serde::{Deserialize, Serialize};
pub use side::{Profile, Side, SideKind};

/// The newest version of the case format.
pub const FORMAT_VERSION: u32 = 1;

/// Everything that defines a simulation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    #[serde(default = "first_version")]
    pub format_version: u32,
    pub domain: Domain,
    pub fluid: Fluid,
    pub time: Time,
    /// The flow at time zero. Without it the fluid starts at rest.
    pub initial: Option<Initial>,
    #[serde(default, rename = "body", skip_serializing_if = "Vec::is_empty")]
    pub bodies: Vec<Body>,
    #[serde(default, rename = "probe", skip_serializing_if = "Vec::is_empty")]
    pub probes: Vec<Probe>,
    #[serde(default)]
    pub numerics: Numerics,
    #[serde(default)]
    pub output: Output,
}

impl Case {
    pub fn body_index(&self, name: &str) -> Option<usize> {
        self.bodies.iter().position(|body| body.name == name)
    }
}

fn first_version() -> u32 {
    1
}

/// The rectangle of fluid. A side that is not given is a wall, or open water if the domain follows a body.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Domain {
    pub size: DVec2,
    /// The grid spacing.
    pub cell: f64,
    pub left: Option<Side>,
    pub right: Option<Side>,
    pub bottom: Option<Side>,
    pub top: Option<Side>,
    /// The body that the grid follows, as a window on unbounded fluid.
    pub follow: Option<String>,
}

/// The order of sides wherever four values stand for them. Side `s` is normal to axis `s / 2` and faces `s ^ 1`.
pub const SIDE_NAMES: [&str; 4] = ["left", "right", "bottom", "top"];

impl Domain {
    /// The four sides, with defaults filled in.
    pub fn sides(&self) -> [Side; 4] {
        let default = if self.follow.is_some() { SideKind::Open } else { SideKind::Wall };
        [self.left, self.right, self.bottom, self.top].map(|side| side.unwrap_or(default.into()))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fluid {
    #[serde(default = "one")]
    pub density: f64,
    pub kinematic_viscosity: f64,
    /// Acts on bodies alone, as weight less buoyancy.
    #[serde(default)]
    pub gravity: DVec2,
    /// A driving force on each unit of the fluid's mass, which stands for a mean pressure gradient.
    #[serde(default)]
    pub acceleration: DVec2,
}

fn one() -> f64 {
    1.0
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Time {
    pub end: f64,
    /// Without it, the step is chosen from the case's own speeds.
    pub step: Option<f64>,
}

/// A flow given as formulas in `x` and `y`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Initial {
    pub vx: Formula,
    pub vy: Formula,
    pub pressure: Formula,
}

/// A number, or the text of an expression.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "a number, or a formula in quotes")]
pub enum Formula {
    Number(f64),
    Text(String),
}

impl Default for Formula {
    fn default() -> Self {
        Self::Number(0.0)
    }
}

/// A point at which velocity and pressure are recorded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Probe {
    pub name: String,
    /// Where it is at time zero.
    pub position: DVec2,
    /// The body that it moves and turns with.
    pub body: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Numerics {
    /// Corrections of the boundary force in each step. Each starts from the force before it, so one is enough.
    pub forcing_passes: u32,
}

impl Default for Numerics {
    fn default() -> Self {
        Self { forcing_passes: 1 }
    }
}

/// What a run records. The solver itself reads none of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Output {
    /// The time between stored fields. The default gives about 50 frames.
    pub fields_every: Option<f64>,
    /// The time between rows of the bodies' and probes' tables.
    pub rows_every: Option<f64>,
    /// The speed on which force coefficients and Strouhal numbers are based.
    pub reference_speed: Option<f64>,
    /// The length on which they are based.
    pub reference_length: Option<f64>,
    /// The times between which they are averaged.
    pub average: Option<[f64; 2]>,
}

/// A mistake in a case.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{key}: {message}")]
pub struct CaseError {
    /// The path of the key at fault, with bodies and probes by name: `body.fish.gait.period`.
    pub key: String,
    /// The cause and the remedy, in the case's units.
    pub message: String,
}

impl CaseError {
    pub fn new(key: impl Into<String>, message: impl Into<String>) -> Self {
        Self { key: key.into(), message: message.into() }
    }
}
