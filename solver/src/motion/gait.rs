//! The midline of a bending body.

use std::f64::consts::TAU;

use glam::{DVec2, dvec2};
use serde::{Deserialize, Serialize};

use super::blend::Blend;
use super::spline::Spline;
use crate::case::{Gait, GaitKind, Midline};

/// Measured midlines are reduced to their tangent's angle at this many evenly spaced places.
const MEASURED_STATIONS: usize = 32;
/// Curvature is sought at this many places, and as many times.
const CURVATURE_SAMPLES: usize = 16;

/// The parts of a gait that can be changed while it runs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GaitControls {
    pub amplitude: Blend,
    pub frequency: Blend,
    pub wavelength: Blend,
    /// In radians.
    pub phase: Blend,
    pub bend: Blend,
}

impl GaitControls {
    /// Converts to times in `step`s.
    pub fn new(gait: &Gait, wave: &Wave, step: f64) -> Self {
        let ramp = gait.ramp.unwrap_or(gait.period) / step;
        Self {
            amplitude: Blend::ramp(gait.amplitude.unwrap_or(wave.usual_amplitude()), ramp),
            frequency: Blend::steady(step / gait.period),
            wavelength: Blend::steady(gait.wavelength),
            phase: Blend::steady(gait.phase_deg.to_radians()),
            bend: Blend::ramp(gait.bend, ramp),
        }
    }

    pub fn phase_at(&self, time: f64) -> f64 {
        TAU * self.frequency.integral(time) + self.phase.value(time)
    }
}

/// The form of a gait's wave.
#[derive(Clone, Debug, PartialEq)]
pub enum Wave {
    Carangiform,
    Anguilliform,
    /// For each station, the tangent's angle against the fraction of a beat; and the tail's amplitude.
    Measured(Vec<Spline>, f64),
}

impl Wave {
    pub fn new(gait: &Gait) -> Self {
        match gait.kind {
            GaitKind::Carangiform => Self::Carangiform,
            GaitKind::Anguilliform => Self::Anguilliform,
            GaitKind::Table => measured(&gait.midlines),
        }
    }

    pub fn usual_amplitude(&self) -> f64 {
        match self {
            Self::Carangiform => 0.1,
            Self::Anguilliform => 0.125,
            Self::Measured(_, amplitude) => *amplitude,
        }
    }

    /// Over a beat of `gait`, for evenly spaced pieces of a midline of unit length.
    pub fn greatest_curvatures(&self, gait: &Gait) -> [f64; CURVATURE_SAMPLES] {
        let (step, mut greatest) = (gait.period / CURVATURE_SAMPLES as f64, [0.0; CURVATURE_SAMPLES]);
        let controls = GaitControls::new(gait, self, step);
        let steady = gait.ramp.unwrap_or(gait.period) / step;
        for sample in 0..CURVATURE_SAMPLES {
            let midline = self.midline(&controls, steady + sample as f64, CURVATURE_SAMPLES);
            for (greatest, ends) in greatest.iter_mut().zip(midline.windows(2)) {
                *greatest = (ends[0].1.distance(ends[1].1) * CURVATURE_SAMPLES as f64).max(*greatest);
            }
        }
        greatest
    }

    /// The position and unit tangent at `segments + 1` evenly spaced stations of a midline of unit length.
    pub fn midline(&self, controls: &GaitControls, time: f64, segments: usize) -> Vec<(DVec2, DVec2)> {
        let amplitude = controls.amplitude.value(time);
        let wavenumber = TAU / controls.wavelength.value(time);
        let phase = controls.phase_at(time);
        let bend = controls.bend.value(time);
        let width = 1.0 / segments as f64;
        let measured = match self {
            Self::Measured(stations, usual) => {
                let scale = if *usual > 0.0 { amplitude / usual } else { 1.0 };
                let angle = |(index, station): (usize, &Spline)| (place(index), scale * station.at(phase / TAU));
                Some(Spline::new(stations.iter().enumerate().map(angle)))
            }
            _ => None,
        };
        // Turning unit complex numbers from station to station saves a sine at each.
        let (mut wave, wave_turn) = (DVec2::from_angle(-phase), DVec2::from_angle(wavenumber * width));
        let (mut bent, bend_turn) = (DVec2::from_angle(bend / 2.0), DVec2::from_angle(-bend * width));
        let mut midline: Vec<(DVec2, DVec2)> = Vec::with_capacity(segments + 1);
        for index in 0..=segments {
            let s = index as f64 * width;
            let (height, tangent) = match (&measured, self) {
                (Some(angles), _) => (0.0, DVec2::from_angle(angles.at(s))),
                (_, Self::Carangiform) => {
                    let (envelope, growth) = (0.2 + s * (1.625 * s - 0.825), 3.25 * s - 0.825);
                    (envelope * wave.x, rising(amplitude * (growth * wave.x - envelope * wavenumber * wave.y)))
                }
                _ => {
                    let (envelope, growth) = ((s + 0.03125) / 1.03125, 1.0 / 1.03125);
                    (envelope * wave.y, rising(amplitude * (growth * wave.y + envelope * wavenumber * wave.x)))
                }
            };
            let tangent = bent.rotate(tangent);
            let position = match midline.last() {
                Some(&(position, before)) => position + width * (before + tangent).normalize(),
                None => dvec2(0.0, amplitude * height - bend / 8.0),
            };
            midline.push((position, tangent));
            (wave, bent) = (wave.rotate(wave_turn), bent.rotate(bend_turn));
        }
        midline
    }
}

/// The unit tangent of a curve that rises by `slope` in each unit of its own length. A slope near 1 is eased
/// off, since no curve can exceed it; one of 0.8 loses 0.3 %.
fn rising(slope: f64) -> DVec2 {
    let excess = 1.0 + (slope / 0.97).powi(16);
    let sine = slope / excess.sqrt().sqrt().sqrt().sqrt();
    dvec2((1.0 - sine * sine).sqrt(), sine)
}

fn place(station: usize) -> f64 {
    (station as f64 + 0.5) / MEASURED_STATIONS as f64
}

fn measured(midlines: &[Midline]) -> Wave {
    let mut shapes: Vec<Vec<f64>> = midlines.iter().map(|midline| angles(&midline.points)).collect();
    let difference = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| (a - b).abs()).sum::<f64>();
    let count = shapes.len();
    let usual_change = shapes.windows(2).map(|pair| difference(&pair[0], &pair[1])).sum::<f64>() / (count - 1) as f64;
    let (start, mut beat) = (midlines[0].time, midlines[count - 1].time - midlines[0].time);
    if difference(&shapes[0], &shapes[count - 1]) < usual_change / 2.0 {
        shapes.pop();
    } else {
        beat *= count as f64 / (count - 1) as f64;
    }
    let station = |index: usize| {
        let points = midlines.iter().zip(&shapes).map(|(midline, shape)| ((midline.time - start) / beat, shape[index]));
        Spline::periodic(&points.collect::<Vec<_>>(), 1.0)
    };
    let tails = || shapes.iter().map(|shape| shape.iter().map(|angle| angle.sin()).sum::<f64>() / shape.len() as f64);
    let travel = tails().fold(f64::MIN, f64::max) - tails().fold(f64::MAX, f64::min);
    Wave::Measured((0..MEASURED_STATIONS).map(station).collect(), travel / 2.0)
}

/// The tangent's angle at each station, measured from its mean over the front half, which bends least.
fn angles(points: &[DVec2]) -> Vec<f64> {
    let mut along = vec![0.0];
    for pair in points.windows(2) {
        along.push(along[along.len() - 1] + pair[0].distance(pair[1]));
    }
    let length = along[along.len() - 1];
    let [x, y] = [0, 1].map(|axis| Spline::new(along.iter().zip(points).map(|(s, point)| (s / length, point[axis]))));
    let at = |s: f64| dvec2(x.at(s), y.at(s));
    let heading = at(0.5) - at(0.0);
    let angle = |index| heading.angle_to(at(place(index) + 1e-3) - at(place(index) - 1e-3));
    (0..MEASURED_STATIONS).map(angle).collect()
}
