//! A four-digit NACA section with a closed trailing edge.

use glam::dvec2;
use serde::{Deserialize, Serialize};

use super::{Form, section};
use crate::case::{Checked, positive, require};
use crate::geometry::Polygon;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Naca {
    pub code: String,
    pub length: f64,
}

impl Naca {
    /// The camber, its place along the chord, and the thickness.
    fn digits(&self) -> Option<[f64; 3]> {
        let code = self.code.trim().to_ascii_lowercase();
        let digits: Option<Vec<u32>> = code.trim_start_matches("naca").trim().chars().map(|c| c.to_digit(10)).collect();
        let [camber, place, tens, ones] = <[u32; 4]>::try_from(digits?).ok()?.map(f64::from);
        let thickness = (10.0 * tens + ones) / 100.0;
        (thickness > 0.0 && (camber == 0.0 || place > 0.0)).then_some([camber / 100.0, place / 10.0, thickness])
    }
}

impl Form for Naca {
    fn check(&self, key: &str) -> Checked {
        require(self.digits().is_some(), &format!("{key}.code"), || {
            let code = &self.code;
            format!(
                "`{code}` is not a four-digit section such as \"0012\" or \"2412\"; for others, use an outline file"
            )
        })?;
        positive(&format!("{key}.length"), [self.length])
    }

    fn length(&self) -> f64 {
        self.length
    }

    fn outline(&self) -> Polygon {
        let [camber, place, thickness] = self.digits().expect("a checked code");
        section(|s, side| {
            let half_width =
                5.0 * thickness * (0.2969 * s.sqrt() + s * (-0.1260 + s * (-0.3516 + s * (0.2843 - 0.1036 * s))));
            let span = if s < place { place } else { 1.0 - place };
            let height = camber * (1.0 - ((s - place) / span).powi(2));
            let slope = -2.0 * camber * (s - place) / (span * span);
            dvec2(s, height) + side * half_width * dvec2(-slope, 1.0).normalize()
        })
    }
}
