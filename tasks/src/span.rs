//! A setting that is either fixed or drawn afresh for each episode.

use finwake_bridge::Random;
use rand::RngExt;
use serde::Deserialize;
use toml::Value;

/// Written as a number, or as `[low, high]`.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "Value")]
pub struct Span(pub [f64; 2]);

impl Span {
    /// Always takes one number from the generator, so that fixing one setting leaves the others' draws as they were.
    pub fn draw(self, random: &mut Random) -> f64 {
        let [low, high] = self.0;
        low + (high - low) * random.random::<f64>()
    }
}

impl TryFrom<Value> for Span {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        let ends = value.clone().try_into::<f64>().map(|fixed| vec![fixed; 2]).or_else(|_| value.try_into());
        match ends.as_deref() {
            Ok(&[low, high]) if low <= high && (high - low).is_finite() => Ok(Self([low, high])),
            _ => Err("give a number, or a range as [low, high]"),
        }
    }
}
