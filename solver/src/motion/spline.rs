//! Interpolation of measurements with a continuous second derivative, so that forces do not jump.

/// A cubic spline whose first and last pieces are parabolas.
#[derive(Clone, Debug, PartialEq)]
pub struct Spline {
    knots: Vec<f64>,
    values: Vec<f64>,
    curvatures: Vec<f64>,
    period: Option<f64>,
}

impl Spline {
    /// Takes at least two `(knot, value)` pairs, with rising knots.
    pub fn new(points: impl Iterator<Item = (f64, f64)>) -> Self {
        let (knots, values): (Vec<f64>, Vec<f64>) = points.unzip();
        let count = knots.len();
        let width = |i: usize| knots[i + 1] - knots[i];
        let slope = |i: usize| (values[i + 1] - values[i]) / width(i);
        // The Thomas algorithm: curvature[i] = curvatures[i] - upper[i] * curvature[i + 1].
        let (mut upper, mut curvatures) = (vec![-1.0; count], vec![0.0; count]);
        for i in 1..count - 1 {
            let pivot = 2.0 * (width(i - 1) + width(i)) - width(i - 1) * upper[i - 1];
            upper[i] = width(i) / pivot;
            curvatures[i] = (6.0 * (slope(i) - slope(i - 1)) - width(i - 1) * curvatures[i - 1]) / pivot;
        }
        if count > 2 {
            curvatures[count - 1] = curvatures[count - 2] / (1.0 + upper[count - 2]);
        }
        for i in (0..count - 1).rev() {
            curvatures[i] -= upper[i] * curvatures[i + 1];
        }
        Self { knots, values, curvatures, period: None }
    }

    /// Repeats points that span less than one `period`.
    pub fn periodic(points: &[(f64, f64)], period: f64) -> Self {
        // An end's influence falls by 3.7 times at each knot, so this many knots hide it.
        let copies = 12_usize.div_ceil(points.len()) as i32;
        let copy = |index: i32| points.iter().map(move |&(knot, value)| (knot + f64::from(index) * period, value));
        Self { period: Some(period), ..Self::new((-copies..=copies + 1).flat_map(copy)) }
    }

    /// Past either end of a spline that does not repeat, the end piece carries on.
    pub fn at(&self, x: f64) -> f64 {
        let x = self.period.map_or(x, |period| {
            let middle = (self.knots[0] + self.knots[self.knots.len() - 1] - period) / 2.0;
            middle + (x - middle).rem_euclid(period)
        });
        let end = self.knots.partition_point(|&knot| knot < x).clamp(1, self.knots.len() - 1);
        let width = self.knots[end] - self.knots[end - 1];
        let after = (x - self.knots[end - 1]) / width;
        let part = |i: usize, w: f64| w * self.values[i] + (w * w * w - w) * self.curvatures[i] * width * width / 6.0;
        part(end - 1, 1.0 - after) + part(end, after)
    }
}
