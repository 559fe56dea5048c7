//! Bodies: how they are held, driven and bent.

use std::path::PathBuf;

use glam::{DVec2, DVec3};
use serde::{Deserialize, Serialize};

use super::{Jets, one};
use crate::shape::Shape;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Body {
    pub name: String,
    pub shape: Shape,
    /// Of the pivot.
    pub position: DVec2,
    /// In body lengths from the nose; by default the centroid. Motions, springs and torque refer to it.
    pub pivot: Option<DVec2>,
    /// At zero the nose faces -x; a positive angle lowers it.
    #[serde(default)]
    pub angle_deg: f64,
    /// A body with a density is free, and one without is held.
    pub density: Option<f64>,
    /// The axes on which a body with a density is free; by default all that have no `motion`.
    pub free: Option<Vec<Axis>>,
    /// At time zero, on the free axes.
    #[serde(default)]
    pub velocity: DVec2,
    /// The rate of turn at time zero, in radians per unit time, if the angle is free.
    #[serde(default)]
    pub omega: f64,
    /// Stiffness toward the starting pose; for the angle, torque per radian.
    #[serde(default, skip_serializing_if = "is_default")]
    pub spring: PerAxis,
    #[serde(default, skip_serializing_if = "is_default")]
    pub damper: PerAxis,
    #[serde(default, skip_serializing_if = "is_default")]
    pub motion: Motion,
    pub gait: Option<Gait>,
    pub jets: Option<Jets>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Body {
    /// Whether forces decide the motion along x, along y and in angle.
    pub fn free_axes(&self) -> [bool; 3] {
        [Axis::X, Axis::Y, Axis::Angle].map(|axis| {
            self.density.is_some()
                && self.motion.axes()[axis as usize].is_none()
                && self.free.as_ref().is_none_or(|free| free.contains(&axis))
        })
    }

    /// The shortest time in which its gait or its prescribed motion does anything: a period, or a few ramps.
    pub(crate) fn shortest_change(&self) -> Option<f64> {
        let drives = self.motion.axes().into_iter().flatten().map(|drive| (drive.cycle(), Some(drive.ramp)));
        let all = drives.chain(self.gait.iter().map(|gait| (Some(gait.period), gait.ramp)));
        let times = all.flat_map(|(cycle, ramp)| [cycle, ramp.map(|ramp| 4.0 * ramp)]);
        times.flatten().filter(|&time| time > 0.0).reduce(f64::min)
    }

    /// Whether any part of it can ever move.
    pub fn moves(&self) -> bool {
        self.free_axes().contains(&true)
            || self.gait.is_some()
            || self.jets.is_some()
            || self.motion != Motion::default()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Axis {
    X,
    Y,
    #[serde(alias = "angle_deg")]
    Angle,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct PerAxis {
    pub x: f64,
    pub y: f64,
    pub angle: f64,
}

impl From<PerAxis> for DVec3 {
    fn from(value: PerAxis) -> Self {
        Self::new(value.x, value.y, value.angle)
    }
}

/// Prescribed motion of the pivot, added to the starting pose.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Motion {
    pub x: Option<Drive>,
    pub y: Option<Drive>,
    pub angle_deg: Option<Drive>,
}

impl Motion {
    pub const AXIS_NAMES: [&str; 3] = ["x", "y", "angle_deg"];

    pub fn axes(&self) -> [Option<&Drive>; 3] {
        [self.x.as_ref(), self.y.as_ref(), self.angle_deg.as_ref()]
    }
}

/// The sum of `amplitude * sin(2π t / period + phase)`, a steady `speed`, an `offset` and a measured `table`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Drive {
    pub amplitude: f64,
    pub period: Option<f64>,
    pub phase_deg: f64,
    pub speed: f64,
    pub offset: f64,
    /// The time over which the amplitude, the speed and the offset rise from zero.
    pub ramp: f64,
    /// Whoever reads the case replaces this with `table`.
    pub file: Option<PathBuf>,
    /// Pairs of time and displacement, in order of time.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub table: Vec<DVec2>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum GaitKind {
    Carangiform,
    Anguilliform,
    /// Measured `midlines`, repeated every `period`.
    Table,
}

/// A wave that bends the body's midline and keeps its length.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Gait {
    pub kind: GaitKind,
    pub period: f64,
    /// Half the tail's travel, in body lengths. By default 0.1 if carangiform, 0.125 if anguilliform, and as
    /// measured for a table.
    pub amplitude: Option<f64>,
    /// In body lengths.
    #[serde(default = "one")]
    pub wavelength: f64,
    #[serde(default)]
    pub phase_deg: f64,
    /// A steady curvature times the body's length. A positive bend turns a swimmer to its left.
    #[serde(default)]
    pub bend: f64,
    /// The time over which the amplitude and the bend rise from zero; by default one period.
    pub ramp: Option<f64>,
    /// Whoever reads the case replaces this with `midlines`.
    pub file: Option<PathBuf>,
    /// In order of time.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub midlines: Vec<Midline>,
}

/// One measured midline. Only its shape counts, not its size, place or heading.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Midline {
    pub time: f64,
    /// From nose to tail.
    pub points: Vec<DVec2>,
}
