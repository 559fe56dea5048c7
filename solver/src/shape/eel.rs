//! The two-dimensional eel of Kern and Koumoutsakos (2006): a round head, a quadratic taper, and a pointed tail.

use glam::dvec2;
use serde::{Deserialize, Serialize};

use super::{Form, section};
use crate::case::{Checked, positive};
use crate::geometry::Polygon;

const HEAD: f64 = 0.04;
const TAIL_START: f64 = 0.95;
const TAIL_WIDTH: f64 = 0.01;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Eel {
    pub length: f64,
}

impl Form for Eel {
    fn check(&self, key: &str) -> Checked {
        positive(&format!("{key}.length"), [self.length])
    }

    fn length(&self) -> f64 {
        self.length
    }

    fn outline(&self) -> Polygon {
        section(|s, side| dvec2(s, side * half_width(s)))
    }
}

fn half_width(s: f64) -> f64 {
    if s < HEAD {
        (2.0 * HEAD * s - s * s).sqrt()
    } else if s < TAIL_START {
        HEAD - (HEAD - TAIL_WIDTH) * ((s - HEAD) / (TAIL_START - HEAD)).powi(2)
    } else {
        TAIL_WIDTH * (1.0 - s) / (1.0 - TAIL_START)
    }
}
