//! The values of a body's kinematics that can be changed while it runs.

use std::f64::consts::PI;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::blend::Blend;
use super::drive::DriveControls;
use super::gait::{GaitControls, Wave};
use crate::case::{Body, Motion};
use crate::units::Units;

/// A value of a gait, a prescribed motion or the jets that can be changed while a simulation runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Control {
    /// The axis of the motion, or none for the gait and the jets.
    axis: Option<usize>,
    name: &'static str,
}

impl Control {
    const JET_FLOW: Self = Self { axis: None, name: "flow" };
    const OF_GAIT: [&str; 5] = ["period", "amplitude", "wavelength", "phase_deg", "bend"];
    const OF_MOTION: [&str; 5] = ["period", "amplitude", "phase_deg", "speed", "offset"];
}

impl FromStr for Control {
    type Err = String;

    /// Reads a key within a body, such as `gait.bend` or `motion.y.amplitude`.
    fn from_str(key: &str) -> Result<Self, String> {
        let find = |names: [&'static str; 5], name| names.into_iter().find(|known| *known == name);
        let control = match key.split('.').collect::<Vec<_>>()[..] {
            ["gait", name] => find(Self::OF_GAIT, name).map(|name| Self { axis: None, name }),
            ["motion", axis, name] => (Motion::AXIS_NAMES.iter().position(|known| *known == axis))
                .zip(find(Self::OF_MOTION, name))
                .map(|(axis, name)| Self { axis: Some(axis), name }),
            ["jets", "flow"] => Some(Self::JET_FLOW),
            _ => None,
        };
        control.ok_or_else(|| {
            format!(
                "`{key}` cannot be changed during a run. Use gait.NAME with one of {}; or motion.AXIS.NAME with one \
                 of {} and one of {}; or jets.flow",
                Self::OF_GAIT.join(", "),
                Motion::AXIS_NAMES.join(", "),
                Self::OF_MOTION.join(", ")
            )
        })
    }
}

impl fmt::Display for Control {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.axis {
            Some(axis) => write!(formatter, "motion.{}.{}", Motion::AXIS_NAMES[axis], self.name),
            None if *self == Self::JET_FLOW => write!(formatter, "jets.flow"),
            None => write!(formatter, "gait.{}", self.name),
        }
    }
}

/// Everything about a body's kinematics that changes during a run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Controls {
    pub(super) gait: Option<GaitControls>,
    pub(super) drives: [Option<DriveControls>; 3],
    pub(super) jet_flow: Option<Blend>,
}

/// What one lattice unit of each axis's displacement is in the case's units.
fn axis_unit(axis: usize, units: &Units) -> f64 {
    if axis == 2 { 180.0 / PI } else { units.length }
}

impl Controls {
    pub(super) fn new(body: &Body, wave: Option<&Wave>, units: &Units) -> Self {
        let axes = body.motion.axes();
        Self {
            gait: body.gait.as_ref().zip(wave).map(|(gait, wave)| GaitControls::new(gait, wave, units.time)),
            drives: [0, 1, 2].map(|axis| Some(DriveControls::new(axes[axis]?, axis_unit(axis, units), units.time))),
            jet_flow: body.jets.as_ref().map(|jets| Blend::steady(jets.flow / units.viscosity())),
        }
    }

    /// What `control` stands for, and `value` in its lattice units.
    pub(super) fn aim(
        &mut self,
        control: Control,
        value: f64,
        units: &Units,
    ) -> Result<(&mut Blend, f64), &'static str> {
        let positive = matches!(control.name, "period" | "wavelength");
        if !value.is_finite() || (positive && value <= 0.0) {
            return Err(if positive { "must be a positive number" } else { "must be a finite number" });
        }
        Ok(if let Some(axis) = control.axis {
            let drive = self.drives[axis].as_mut().ok_or("needs a `motion` on that axis in the case")?;
            let unit = axis_unit(axis, units);
            match control.name {
                "period" => (&mut drive.frequency, units.time / value),
                "phase_deg" => (&mut drive.phase, value.to_radians()),
                "amplitude" => (&mut drive.amplitude, value / unit),
                "speed" => (&mut drive.speed, value * units.time / unit),
                _ => (&mut drive.offset, value / unit),
            }
        } else if control == Control::JET_FLOW {
            (self.jet_flow.as_mut().ok_or("needs `jets` on the body in the case")?, value / units.viscosity())
        } else {
            let gait = self.gait.as_mut().ok_or("needs a `gait` on the body in the case")?;
            match control.name {
                "period" => (&mut gait.frequency, units.time / value),
                "phase_deg" => (&mut gait.phase, value.to_radians()),
                "amplitude" => (&mut gait.amplitude, value),
                "wavelength" => (&mut gait.wavelength, value),
                _ => (&mut gait.bend, value),
            }
        })
    }
}
