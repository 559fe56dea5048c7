//! Everything that can be wrong with a case, found before any work is done. `docs/cases.md` lists the limits.

mod bodies;
mod domain;
mod places;
mod scales;

use super::{Case, CaseError};
use crate::Scales;
use crate::geometry::Figure;
use crate::initial::InitialFlow;

pub(crate) type Checked = Result<(), CaseError>;

pub(crate) fn require(holds: bool, key: &str, message: impl FnOnce() -> String) -> Checked {
    if holds { Ok(()) } else { Err(CaseError::new(key, message())) }
}

pub(crate) fn finite(key: &str, values: impl IntoIterator<Item = f64>) -> Checked {
    let check = |value: f64| require(value.is_finite(), key, || format!("is {value}; give a finite number"));
    values.into_iter().try_for_each(check)
}

pub(crate) fn positive(key: &str, values: impl IntoIterator<Item = f64>) -> Checked {
    let check = |v: f64| require(v.is_finite() && v > 0.0, key, || format!("is {v}; give a finite number above zero"));
    values.into_iter().try_for_each(check)
}

fn not_negative(key: &str, values: impl IntoIterator<Item = f64>) -> Checked {
    let check =
        |v: f64| require(v.is_finite() && v >= 0.0, key, || format!("is {v}; give a finite number, zero or more"));
    values.into_iter().try_for_each(check)
}

pub(crate) fn unread_file() -> String {
    "its file has not been read; load the case through the reader of case files, or give the values inline".into()
}

/// Two significant digits, rounded by `round`: toward the side on which advice still holds.
pub(crate) fn advice(value: f64, round: fn(f64) -> f64) -> String {
    let exponent = value.log10().floor() - 1.0;
    let digits = round(value / 10_f64.powf(exponent));
    let rounded = format!("{digits}e{exponent}").parse().unwrap_or(value);
    if (1e-4..1e6).contains(&rounded) { format!("{rounded}") } else { format!("{rounded:e}") }
}

impl Case {
    /// Finds the first mistake in the case, or else its scales.
    pub fn check(&self) -> Result<Scales, CaseError> {
        self.check_values()?;
        self.check_sides()?;
        self.check_names()?;
        self.bodies.iter().try_for_each(|body| self.check_body(body))?;
        self.bodies.iter().try_for_each(super::Jets::check)?;
        let figures: Vec<Figure> = self.bodies.iter().map(|body| Figure::new(body, 1.0)).collect();
        self.check_places(&figures)?;
        let scales = Scales::new(self, &figures, &InitialFlow::new(self)?);
        self.check_scales(&scales)?;
        Ok(scales)
    }
}
