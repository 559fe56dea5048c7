//! A pair of openings in a body's surface, one of which blows what the other sucks.

use std::f64::consts::{FRAC_PI_2, PI};

use glam::DVec2;
use serde::{Deserialize, Serialize};

use super::{Body, CaseError};
use crate::geometry::Mesh;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Jets {
    /// The middles of the two openings, as seen from the centroid: 0 is toward the tail, and 90 is up.
    pub at_deg: [f64; 2],
    /// The angle that each opening spans.
    pub width_deg: f64,
    /// The area of fluid that leaves by the first in unit time, and enters by the second.
    pub flow: f64,
}

impl Default for Jets {
    fn default() -> Self {
        Self { at_deg: [90.0, 270.0], width_deg: 10.0, flow: 0.0 }
    }
}

impl Jets {
    pub(crate) fn check(body: &Body) -> Result<(), CaseError> {
        let Some(Self { at_deg: [first, second], width_deg, flow }) = body.jets else { return Ok(()) };
        let apart = DVec2::from_angle(first.to_radians()).angle_to(DVec2::from_angle(second.to_radians()));
        let rules = [
            (flow.is_finite(), "flow", "give a finite number"),
            (width_deg > 0.0 && width_deg <= 180.0, "width_deg", "give an angle above 0 and up to 180"),
            (apart.to_degrees().abs() + 1e-6 >= width_deg, "at_deg", "give two angles at least `width_deg` apart"),
        ];
        let broken = rules.into_iter().find(|(holds, ..)| !holds);
        broken.map_or(Ok(()), |(_, key, remedy)| Err(CaseError::new(format!("body.{}.jets.{key}", body.name), remedy)))
    }

    /// The speed in the middle of an opening that is `radius` from the centroid.
    pub(crate) fn top_speed(&self, radius: f64) -> f64 {
        FRAC_PI_2 * self.flow.abs() / (radius * self.width_deg.to_radians())
    }

    /// Each marker's outward speed in a unit flow. The profile is a half wave of a cosine, integrated over each
    /// marker's share of the outline, so that the flux is exact however few markers an opening spans.
    pub(crate) fn profile(&self, mesh: &Mesh) -> Vec<f64> {
        let centre = mesh.figure.outline.centroid();
        let [out, back] = self.at_deg.map(|middle| {
            let share = |point: DVec2| {
                let angle = DVec2::from_angle(middle.to_radians()).angle_to(point - centre);
                (PI * (angle / self.width_deg.to_radians()).clamp(-0.5, 0.5)).sin()
            };
            let shares = mesh.markers.iter().map(|marker| {
                // A little over half, so that the tangents of neighbours leave no gap between them.
                let half = 0.55 * marker.arc * marker.tangent;
                (share(marker.position + half) - share(marker.position - half)).max(0.0)
            });
            let shares: Vec<f64> = shares.collect();
            let total = shares.iter().sum::<f64>().max(f64::MIN_POSITIVE);
            shares.into_iter().map(move |share| share / total)
        });
        out.zip(back).zip(&mesh.markers).map(|((out, back), marker)| (out - back) / marker.arc).collect()
    }
}
