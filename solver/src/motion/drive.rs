//! Prescribed motion along one axis.

use std::f64::consts::TAU;

use serde::{Deserialize, Serialize};

use super::blend::Blend;
use super::spline::Spline;
use crate::case::Drive;

/// The parts of a drive that can be changed while it runs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DriveControls {
    pub amplitude: Blend,
    pub frequency: Blend,
    /// In radians.
    pub phase: Blend,
    pub speed: Blend,
    pub offset: Blend,
    /// The factor on the measured table.
    table: Blend,
}

impl DriveControls {
    /// Converts to displacements in `unit`s and times in `step`s.
    pub fn new(drive: &Drive, unit: f64, step: f64) -> Self {
        let ramp = |value: f64| Blend::ramp(value / unit, drive.ramp / step);
        Self {
            amplitude: ramp(drive.amplitude),
            frequency: Blend::steady(drive.period.map_or(0.0, |period| step / period)),
            phase: Blend::steady(drive.phase_deg.to_radians()),
            speed: ramp(drive.speed * step),
            offset: ramp(drive.offset),
            table: ramp(1.0),
        }
    }

    pub fn displacement(&self, table: Option<&Spline>, time: f64) -> f64 {
        let phase = TAU * self.frequency.integral(time) + self.phase.value(time);
        let measured = table.map_or(0.0, |table| self.table.value(time) * table.at(time));
        self.amplitude.value(time) * phase.sin() + self.speed.integral(time) + self.offset.value(time) + measured
    }
}

/// The drive's measured displacement against time in `step`s. With a period, its first period repeats.
pub fn table(drive: &Drive, step: f64) -> Option<Spline> {
    let start = drive.table.first()?.x;
    let points = drive.table.iter().map(|point| (point.x / step, point.y));
    Some(match drive.period {
        Some(period) => {
            let within = drive.table.partition_point(|point| point.x < start + period * (1.0 - 1e-3));
            Spline::periodic(&points.take(within).collect::<Vec<_>>(), period / step)
        }
        None => Spline::new(points),
    })
}

impl Drive {
    /// The displacement against time.
    pub(crate) fn path(&self) -> impl Fn(f64) -> f64 {
        let (controls, table) = (DriveControls::new(self, 1.0, 1.0), table(self, 1.0));
        move |time| controls.displacement(table.as_ref(), time)
    }

    /// A bound on the speed.
    pub(crate) fn top_speed(&self) -> f64 {
        let slopes = self.table.windows(2).map(|pair| ((pair[1].y - pair[0].y) / (pair[1].x - pair[0].x)).abs());
        let swing = self.period.map_or(0.0, |period| TAU * self.amplitude.abs() / period);
        // The smooth step's steepest slope is 15/8.
        let rise = if self.ramp > 0.0 { 1.875 * (self.offset.abs() + self.amplitude.abs()) / self.ramp } else { 0.0 };
        self.speed.abs() + swing.max(rise) + slopes.fold(0.0, f64::max)
    }

    /// The time in which the motion repeats, or in which a sine wave of the same range and speed would.
    pub(crate) fn cycle(&self) -> Option<f64> {
        let values = || self.table.iter().map(|point| point.y);
        let range = values().reduce(f64::max).zip(values().reduce(f64::min)).map(|(high, low)| high - low);
        let measured = range.filter(|&range| range > 0.0).map(|range| TAU * range / 2.0 / self.top_speed());
        self.period.or(measured)
    }
}
