//! A body's shape, at its size and with its pivot.

use glam::DVec2;

use super::Polygon;
use crate::case::Body;

/// A shape at rest, with its nose at the origin and its length along +x.
#[derive(Clone, Debug, PartialEq)]
pub struct Figure {
    pub outline: Polygon,
    /// The diameter, the long axis or the chord.
    pub length: f64,
    pub pivot: DVec2,
}

impl Figure {
    /// The body's shape, which must have passed its checks, measured in `unit`s.
    pub fn new(body: &Body, unit: f64) -> Self {
        let length = body.shape.length() / unit;
        let outline = body.shape.form().outline().map(|point| point * length);
        let pivot = body.pivot.map_or_else(|| outline.centroid(), |pivot| pivot * length);
        Self { outline, length, pivot }
    }

    /// The outline with the pivot at `position`, turned by `angle`.
    pub fn placed(&self, position: DVec2, angle: f64) -> Polygon {
        let rotation = DVec2::from_angle(angle);
        self.outline.map(|point| position + rotation.rotate(point - self.pivot))
    }

    /// The smaller side of the bounding box.
    pub fn thickness(&self) -> f64 {
        let [low, high] = self.outline.bounds();
        (high - low).min_element()
    }

    /// The distance from the pivot to the farthest point.
    pub fn reach(&self) -> f64 {
        self.outline.0.iter().map(|point| point.distance(self.pivot)).fold(0.0, f64::max)
    }
}
