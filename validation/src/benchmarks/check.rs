//! A measurement beside the value that it should have.

use finwake_record::{Plot, figures};
use serde::Serialize;

use super::curve::Curve;

/// What one benchmark found.
#[derive(Default)]
pub struct Evidence {
    /// The set-up and the sources.
    pub about: String,
    pub checks: Vec<Check>,
    pub plots: Vec<Plot>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Check {
    pub quantity: String,
    pub measured: f64,
    /// The lowest and the highest published value.
    pub published: [f64; 2],
    /// How far the measurement lies outside that range, as a fraction of `scale`.
    pub error: f64,
    /// None for a value that is only shown beside another.
    pub tolerance: Option<f64>,
    pub scale: f64,
}

impl Check {
    /// The error is relative to the nearest end of the range that `published` spans.
    pub fn new(quantity: impl Into<String>, measured: f64, published: &[f64], tolerance: f64) -> Self {
        let published = [f64::min, f64::max].map(|pick| published.iter().copied().reduce(pick).unwrap_or(f64::NAN));
        let nearest = measured.clamp(published[0], published[1]);
        let (quantity, tolerance) = (quantity.into(), Some(tolerance));
        Self { quantity, measured, published, error: 0.0, tolerance, scale: 0.0 }.relative_to(nearest.abs())
    }

    /// The point of `published` from which `measured` strays furthest, as a fraction of `scale`.
    pub fn along(quantity: &str, measured: &Curve, published: &[[f64; 2]], scale: f64, tolerance: f64) -> Self {
        let point = |&[x, y]: &[f64; 2]| {
            Self::new(format!("{quantity}, worst at {x}"), measured.at(x), &[y], tolerance).relative_to(scale)
        };
        let worst = published.iter().map(point).max_by(|a, b| a.error.abs().total_cmp(&b.error.abs()));
        worst.expect("a published curve has points")
    }

    pub fn relative_to(self, scale: f64) -> Self {
        let beyond = self.measured - self.measured.clamp(self.published[0], self.published[1]);
        Self { error: beyond / scale, scale, ..self }
    }

    pub fn only_shown(self) -> Self {
        Self { tolerance: None, ..self }
    }

    /// A measurement that is not a number fails.
    pub fn holds(&self) -> bool {
        self.tolerance.is_none_or(|tolerance| self.error.abs() <= tolerance)
    }

    pub const COLUMNS: [&str; 6] = ["quantity", "measured", "published", "error", "tolerance", "result"];

    pub fn row(&self) -> [String; 6] {
        let [low, high] = self.published.map(|value| figures(value, 4));
        let published = match self.published[1] {
            f64::INFINITY => format!("{low} or more"),
            _ if low == high => low,
            _ => format!("{low} to {high}"),
        };
        let (tolerance, result) = match self.tolerance {
            Some(tolerance) => (format!("{:.1} %", 100.0 * tolerance), if self.holds() { "holds" } else { "FAILS" }),
            None => (String::new(), "shown"),
        };
        let error = format!("{:+.2} %", 100.0 * self.error);
        [self.quantity.clone(), figures(self.measured, 4), published, error, tolerance, result.into()]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn error_is_the_distance_outside_the_published_range() {
        let check = |measured| Check::new("drag", measured, &[2.5, 2.0], 0.03);
        assert_eq!(check(2.2).error, 0.0);
        assert!(check(1.95).holds() && check(2.57).holds());
        assert!(!check(1.93).holds() && !check(2.58).holds() && !check(f64::NAN).holds());
    }

    #[test]
    fn a_curve_that_ends_early_fails() {
        let measured = Curve(vec![[0.0, 1.0], [1.0, 1.0]]);
        assert!(Check::along("speed", &measured, &[[0.5, 1.0]], 1.0, 0.01).holds());
        assert!(!Check::along("speed", &measured, &[[0.5, 1.0], [2.0, 1.0]], 1.0, 0.01).holds());
    }
}
