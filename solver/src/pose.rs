//! Places and headings that lose no precision far from the origin.

use std::f32::consts::FRAC_PI_2;

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, IVec2, IVec3, Vec2, Vec3};
use serde::{Deserialize, Serialize};

/// x and y in cells, and the angle in quarter turns, each as a whole number plus a fraction within a half of zero.
/// At y = 720, an f32 alone would lose a speed of 0.00001 entirely.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable, Serialize, Deserialize)]
pub struct Pose {
    pub whole: IVec3,
    pub fraction: Vec3,
}

/// From cells and radians.
const SCALE: Vec3 = Vec3::new(1.0, 1.0, 1.0 / FRAC_PI_2);
const PRECISE_SCALE: DVec3 = DVec3::new(1.0, 1.0, std::f64::consts::FRAC_2_PI);

impl Pose {
    /// From cells and radians.
    pub fn new(pose: DVec3) -> Self {
        let scaled = pose * PRECISE_SCALE;
        // Rounding off the noise of a change of units gives a case the same start in every system.
        let scaled = (scaled * 2_f64.powi(24)).round() / 2_f64.powi(24);
        Self { whole: scaled.round().as_ivec3(), fraction: (scaled - scaled.round()).as_vec3() }
    }

    /// In cells and radians.
    pub fn precise(&self) -> DVec3 {
        (self.whole.as_dvec3() + self.fraction.as_dvec3()) / PRECISE_SCALE
    }

    pub fn cell(&self) -> IVec2 {
        self.whole.truncate()
    }

    /// Moves by cells and radians.
    pub fn shift(&mut self, by: Vec3) {
        self.fraction += by * SCALE;
        let carry = self.fraction.round();
        (self.whole, self.fraction) = (self.whole.wrapping_add(carry.as_ivec3()), self.fraction - carry);
    }

    /// In cells and radians.
    pub fn offset_from(&self, other: &Self) -> Vec3 {
        ((self.whole - other.whole).as_vec3() + (self.fraction - other.fraction)) / SCALE
    }

    /// The heading as a unit complex number.
    pub fn rotation(&self) -> Vec2 {
        let quarter = [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y][(self.whole.z & 3) as usize];
        quarter.rotate(Vec2::from_angle(self.fraction.z * FRAC_PI_2))
    }
}
