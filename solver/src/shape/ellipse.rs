//! An ellipse, with its long axis along x.

use std::f64::consts::TAU;

use glam::{DVec2, dvec2};
use serde::{Deserialize, Serialize};

use super::{Form, VERTICES};
use crate::case::{Checked, positive, require};
use crate::geometry::Polygon;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ellipse {
    /// The full lengths of the long and the short axis.
    pub axes: DVec2,
}

impl Form for Ellipse {
    fn check(&self, key: &str) -> Checked {
        let key = format!("{key}.axes");
        positive(&key, self.axes.to_array())?;
        require(self.axes.x >= self.axes.y, &key, || {
            "give the long axis first, and stand the ellipse up with angle_deg = 90".into()
        })
    }

    fn length(&self) -> f64 {
        self.axes.x
    }

    fn outline(&self) -> Polygon {
        oval(self.axes.y / self.axes.x)
    }
}

pub(super) fn oval(aspect: f64) -> Polygon {
    let point = |index| dvec2(0.5, 0.5 * aspect) * DVec2::from_angle(TAU * index as f64 / VERTICES as f64);
    Polygon((0..VERTICES).map(|index| dvec2(0.5, 0.0) + point(index)).collect())
}
