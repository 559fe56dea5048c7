//! The outline of each kind of shape.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, dvec2};

use super::Polygon;
use crate::case::{Body, Shape};

/// Vertices of a curved outline. A disc's area is then right to 3 parts in 100,000.
const VERTICES: usize = 512;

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
        let outline = body.shape.unit_outline().map(|point| point * length);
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

impl Shape {
    /// The diameter, the long axis or the chord.
    pub fn length(&self) -> f64 {
        match *self {
            Self::Disc { diameter } | Self::HalfDisc { diameter } => diameter,
            Self::Ellipse { axes } => axes.x,
            Self::Naca { length, .. } | Self::Eel { length } | Self::Outline { length, .. } => length,
        }
    }

    /// The outline in body lengths, with the nose at the origin.
    fn unit_outline(&self) -> Polygon {
        match self {
            Self::Disc { .. } => ellipse(1.0),
            Self::HalfDisc { .. } => Polygon(ellipse(1.0).0[VERTICES / 4..=3 * VERTICES / 4].to_vec()),
            Self::Ellipse { axes } => ellipse(axes.y / axes.x),
            Self::Naca { code, .. } => naca(naca_digits(code).expect("a checked code")),
            Self::Eel { .. } => section(|s, side| dvec2(s, side * eel_half_width(s))),
            Self::Outline { points, .. } => normalised(points),
        }
    }
}

fn ellipse(aspect: f64) -> Polygon {
    let point = |index| dvec2(0.5, 0.5 * aspect) * DVec2::from_angle(TAU * index as f64 / VERTICES as f64);
    Polygon((0..VERTICES).map(|index| dvec2(0.5, 0.0) + point(index)).collect())
}

/// From the tail over the top (`side` 1) to the nose and back underneath (`side` -1), densest at the ends.
fn section(surface: impl Fn(f64, f64) -> DVec2) -> Polygon {
    let point = |index| {
        let angle = TAU * index as f64 / VERTICES as f64;
        surface((1.0 + angle.cos()) / 2.0, if angle < PI { 1.0 } else { -1.0 })
    };
    Polygon((0..VERTICES).map(point).collect())
}

/// The camber, its place along the chord, and the thickness of a four-digit section.
pub(crate) fn naca_digits(code: &str) -> Option<[f64; 3]> {
    let code = code.trim().to_ascii_lowercase();
    let digits: Option<Vec<u32>> = code.trim_start_matches("naca").trim().chars().map(|c| c.to_digit(10)).collect();
    let [camber, place, tens, ones] = <[u32; 4]>::try_from(digits?).ok()?.map(f64::from);
    let thickness = (10.0 * tens + ones) / 100.0;
    (thickness > 0.0 && (camber == 0.0 || place > 0.0)).then_some([camber / 100.0, place / 10.0, thickness])
}

fn naca([camber, place, thickness]: [f64; 3]) -> Polygon {
    section(|s, side| {
        let half_width =
            5.0 * thickness * (0.2969 * s.sqrt() + s * (-0.1260 + s * (-0.3516 + s * (0.2843 - 0.1036 * s))));
        let span = if s < place { place } else { 1.0 - place };
        let height = camber * (1.0 - ((s - place) / span).powi(2));
        let slope = -2.0 * camber * (s - place) / (span * span);
        dvec2(s, height) + side * half_width * dvec2(-slope, 1.0).normalize()
    })
}

/// Kern and Koumoutsakos (2006): a round head, a quadratic taper, and a pointed tail.
fn eel_half_width(s: f64) -> f64 {
    const HEAD: f64 = 0.04;
    const TAIL_START: f64 = 0.95;
    const TAIL_WIDTH: f64 = 0.01;
    if s < HEAD {
        (2.0 * HEAD * s - s * s).sqrt()
    } else if s < TAIL_START {
        HEAD - (HEAD - TAIL_WIDTH) * ((s - HEAD) / (TAIL_START - HEAD)).powi(2)
    } else {
        TAIL_WIDTH * (1.0 - s) / (1.0 - TAIL_START)
    }
}

/// The same polygon whatever the direction, starting point, place and scale in which its points were given.
fn normalised(points: &[DVec2]) -> Polygon {
    let mut outline = Polygon(points.to_vec());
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
