//! One quantity against another that rises.

#[derive(Clone, Debug, Default)]
pub struct Curve(pub Vec<[f64; 2]>);

impl Curve {
    /// Linear between points, and not a number beyond them.
    pub fn at(&self, x: f64) -> f64 {
        let pair = self.0.windows(2).find(|pair| (pair[0][0] - 1e-9..=pair[1][0] + 1e-9).contains(&x));
        pair.map_or(f64::NAN, |pair| {
            let ([x0, y0], [x1, y1]) = (pair[0], pair[1]);
            y0 + (y1 - y0) * (x - x0) / (x1 - x0)
        })
    }

    pub fn between(&self, from: f64, to: f64) -> Self {
        Self(self.0.iter().copied().filter(|[x, _]| (from..=to).contains(x)).collect())
    }

    pub fn values(&self) -> impl Iterator<Item = f64> {
        self.0.iter().map(|point| point[1])
    }

    pub fn last(&self) -> f64 {
        self.values().last().unwrap_or(f64::NAN)
    }

    pub fn max(&self) -> f64 {
        self.values().fold(f64::NAN, f64::max)
    }

    pub fn min(&self) -> f64 {
        self.values().fold(f64::NAN, f64::min)
    }

    pub fn mean(&self) -> f64 {
        self.values().sum::<f64>() / self.0.len() as f64
    }

    /// Where it first falls below `level`.
    pub fn first_below(&self, level: f64) -> f64 {
        self.0.iter().find(|point| point[1] < level).map_or(f64::NAN, |point| point[0])
    }

    /// The start and end of the whole cycles that it holds, and their frequency.
    pub fn cycles(&self) -> ([f64; 2], f64) {
        let mean = self.mean();
        let variance = self.values().map(|value| (value - mean).powi(2)).sum::<f64>() / self.0.len() as f64;
        match finwake_record::rises(&self.0, mean, variance.sqrt())[..] {
            [first, ref others @ .., last] => ([first, last], (others.len() + 1) as f64 / (last - first)),
            _ => ([f64::NAN; 2], f64::NAN),
        }
    }
}
