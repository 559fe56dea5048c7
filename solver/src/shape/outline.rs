//! Any polygon, scaled so that its extent along x is its length.

use std::path::PathBuf;

use glam::DVec2;
use serde::{Deserialize, Serialize};

use super::Form;
use crate::case::{CaseError, Checked, finite, positive, require, unread_file};
use crate::geometry::Polygon;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Outline {
    /// Whoever reads the case replaces this with `points`.
    pub file: Option<PathBuf>,
    #[serde(default)]
    pub points: Vec<DVec2>,
    pub length: f64,
}

impl Form for Outline {
    fn check(&self, key: &str) -> Checked {
        let Self { file, points, length } = self;
        positive(&format!("{key}.length"), [*length])?;
        require(file.is_none() || !points.is_empty(), key, unread_file)?;
        finite(key, points.iter().flat_map(|point| point.to_array()))?;
        let [low, high] = Polygon(points.clone()).bounds();
        require(points.len() >= 3 && high.cmpgt(low).all(), key, || {
            "an outline needs a `file`, or three or more `points`, that enclose an area".into()
        })?;
        let outline = self.outline();
        let Some(crossing) = outline.self_crossing() else { return Ok(()) };
        let given = low + (crossing - outline.bounds()[0]) * (high.x - low.x);
        let nearest = points.iter().enumerate().min_by(|a, b| a.1.distance(given).total_cmp(&b.1.distance(given)));
        let message = format!(
            "the outline crosses itself at ({:.4}, {:.4}), near its point {}; list its points in order round the body",
            given.x,
            given.y,
            nearest.map_or(0, |(index, _)| index + 1)
        );
        Err(CaseError::new(key, message))
    }

    fn length(&self) -> f64 {
        self.length
    }

    /// The same whatever the direction, starting point, place and scale in which the points were given.
    fn outline(&self) -> Polygon {
        let mut outline = Polygon(self.points.clone());
        let [low, high] = outline.bounds();
        let extent = high.x - low.x;
        outline.0.dedup_by(|a, b| a.distance(*b) < 1e-9 * extent);
        if outline.0.len() > 1 && outline.0[0].distance(outline.0[outline.0.len() - 1]) < 1e-9 * extent {
            outline.0.pop();
        }
        if outline.area() < 0.0 {
            outline.0.reverse();
        }
        let order = |index: &usize| (outline.0[*index].x, outline.0[*index].y);
        let tail = (0..outline.0.len()).reduce(|a, b| if order(&b) > order(&a) { b } else { a });
        outline.0.rotate_left(tail.unwrap_or(0));
        let front = Polygon(outline.0.iter().copied().filter(|point| point.x < low.x + 1e-9 * extent).collect());
        let nose = front.bounds().into_iter().sum::<DVec2>() / 2.0;
        outline.map(|point| (point - nose) / extent)
    }
}
