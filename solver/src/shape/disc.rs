//! A disc, and its front half.

use serde::{Deserialize, Serialize};

use super::ellipse::oval;
use super::{Form, VERTICES};
use crate::case::{Checked, positive};
use crate::geometry::Polygon;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Disc {
    pub diameter: f64,
}

impl Form for Disc {
    fn check(&self, key: &str) -> Checked {
        positive(&format!("{key}.diameter"), [self.diameter])
    }

    fn length(&self) -> f64 {
        self.diameter
    }

    fn outline(&self) -> Polygon {
        oval(1.0)
    }
}

/// Its curved side faces -x.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HalfDisc(pub Disc);

impl Form for HalfDisc {
    fn check(&self, key: &str) -> Checked {
        self.0.check(key)
    }

    fn length(&self) -> f64 {
        self.0.diameter
    }

    fn outline(&self) -> Polygon {
        Polygon(self.0.outline().0[VERTICES / 4..=3 * VERTICES / 4].to_vec())
    }
}
