//! Colour scales, and the range that suits a field.

use super::mark::Colour;
use crate::{Field, figures};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colours {
    BlueRed,
    PurpleOrange,
    Viridis,
    Magma,
    Grey,
}

impl Colours {
    pub const ALL: [Self; 5] = [Self::BlueRed, Self::PurpleOrange, Self::Viridis, Self::Magma, Self::Grey];

    pub fn name(self) -> &'static str {
        ["blue-red", "purple-orange", "viridis", "magma", "grey"][self as usize]
    }

    /// A diverging scale only where its pale middle means zero.
    pub(super) fn suiting([low, high]: [f64; 2]) -> Self {
        if low == -high { Self::BlueRed } else { Self::Viridis }
    }

    pub(super) fn at(self, place: f64) -> Colour {
        let colour = match self {
            Self::BlueRed => colorous::RED_BLUE.eval_continuous(1.0 - place),
            Self::PurpleOrange => colorous::PURPLE_ORANGE.eval_continuous(place),
            Self::Viridis => colorous::VIRIDIS.eval_continuous(place),
            Self::Magma => colorous::MAGMA.eval_continuous(place),
            Self::Grey => colorous::GREYS.eval_continuous(place),
        };
        colour.into_array()
    }
}

/// Vorticity peaks in thin layers on the bodies. Those are left to saturate, so that the wake shows.
pub(super) fn range(field: Field, mut values: Vec<f32>) -> [f64; 2] {
    let quantile = |values: &mut Vec<f32>, share: f64| match values.len() {
        0 => 0.0,
        count => f64::from(*values.select_nth_unstable_by(((count - 1) as f64 * share) as usize, f32::total_cmp).1),
    };
    let round = |value: f64| figures(value, 2).parse().unwrap_or(value);
    let [low, high] = if field == Field::Vorticity {
        values.iter_mut().for_each(|value| *value = value.abs());
        let faint = 0.02 * quantile(&mut values, 1.0) as f32;
        values.retain(|value| *value > faint);
        let limit = quantile(&mut values, 0.85);
        [-limit, limit]
    } else {
        [0.001, 0.999].map(|share| quantile(&mut values, share))
    };
    let largest = low.abs().max(high.abs());
    match field {
        _ if largest == 0.0 => [if field == Field::Speed { 0.0 } else { -1.0 }, 1.0],
        Field::Speed => [0.0, round(high)],
        _ if (-low).min(high) > 0.2 * largest || round(low) == round(high) => [-round(largest), round(largest)],
        _ => [round(low), round(high)],
    }
}
