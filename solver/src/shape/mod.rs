//! The kinds of shape. Each is a file with its keys, its checks and its outline, and a line in [`Shape`].

mod disc;
mod eel;
mod ellipse;
mod naca;
mod outline;

use std::f64::consts::{PI, TAU};

pub use disc::{Disc, HalfDisc};
pub use eel::Eel;
pub use ellipse::Ellipse;
use glam::DVec2;
pub use naca::Naca;
pub use outline::Outline;
use serde::{Deserialize, Serialize};

use crate::case::Checked;
use crate::geometry::Polygon;

/// Vertices of a curved outline. A disc's area is then right to 3 parts in 100,000.
const VERTICES: usize = 512;

pub(crate) trait Form {
    /// Finds a mistake in its values. `key` is the path of its table.
    fn check(&self, key: &str) -> Checked;

    /// The diameter, the long axis or the chord.
    fn length(&self) -> f64;

    /// In body lengths, with the nose at the origin, counter-clockwise from the tail. Its check has passed.
    fn outline(&self) -> Polygon;
}

macro_rules! shapes {
    ($($kind:ident),*) => {
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(tag = "kind", rename_all = "kebab-case")]
        pub enum Shape {
            $($kind($kind)),*
        }

        impl Shape {
            pub(crate) fn form(&self) -> &dyn Form {
                match self {
                    $(Self::$kind(form) => form),*
                }
            }
        }
    };
}

shapes!(Disc, HalfDisc, Ellipse, Naca, Eel, Outline);

impl Shape {
    /// The diameter, the long axis or the chord.
    pub fn length(&self) -> f64 {
        self.form().length()
    }
}

/// From the tail over the top (`side` 1) to the nose and back underneath (`side` -1), densest at the ends.
fn section(surface: impl Fn(f64, f64) -> DVec2) -> Polygon {
    let point = |index| {
        let angle = TAU * index as f64 / VERTICES as f64;
        surface((1.0 + angle.cos()) / 2.0, if angle < PI { 1.0 } else { -1.0 })
    };
    Polygon((0..VERTICES).map(point).collect())
}
