//! The weights that make a mean over time from stored frames.

use std::f64::consts::TAU;
use std::path::Path;

use serde_json::Value;

const HARMONICS: u32 = 4;

/// That of the first body or probe whose flow repeats, from the summary in a run's folder.
pub fn frequency(folder: &Path) -> Option<f64> {
    let summary: Value = serde_json::from_slice(&std::fs::read(folder.join("summary.json")).ok()?).ok()?;
    let named = ["bodies", "probes"].into_iter().filter_map(|kind| summary[kind].as_object()).flatten();
    named.filter(|(_, measures)| measures["settled"] != false).find_map(|(_, measures)| measures["frequency"].as_f64())
}

/// The trapezoidal rule, for two or more times.
pub fn even_weights(times: &[f64]) -> Vec<f64> {
    let last = times.len() - 1;
    let share = |index: usize| (times[last.min(index + 1)] - times[index.saturating_sub(1)]) / 2.0;
    (0..=last).map(|index| share(index) / (times[last] - times[0])).collect()
}

/// A few frames a cycle catch some phases more than others. These are the nearest weights to the even ones that
/// cancel the cycle's first harmonics; there are none if the frames all catch much the same phase.
pub fn cancelling_weights(times: &[f64], frequency: f64) -> Option<Vec<f64>> {
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let remove = |from: &mut [f64], wave: &[f64]| {
        let share = dot(from, wave) / dot(wave, wave);
        from.iter_mut().zip(wave).for_each(|(value, wave)| *value -= share * wave);
    };
    let (mut weights, mut waves) = (even_weights(times), Vec::<Vec<f64>>::new());
    for (harmonic, part) in (1..=HARMONICS).flat_map(|harmonic| [f64::cos, f64::sin].map(|part| (harmonic, part))) {
        let mut wave: Vec<f64> = times.iter().map(|time| part(TAU * f64::from(harmonic) * frequency * time)).collect();
        waves.iter().for_each(|earlier| remove(&mut wave, earlier));
        let mut without = weights.clone();
        if dot(&wave, &wave) > 1e-4 * times.len() as f64 {
            remove(&mut without, &wave);
        }
        match without.iter().sum::<f64>() > 0.25 {
            true if without != weights => (weights, waves) = (without, [waves, vec![wave]].concat()),
            false if harmonic <= 2 => return None,
            _ => {}
        }
    }
    let total: f64 = weights.iter().sum();
    Some(weights.into_iter().map(|weight| weight / total).collect())
}

#[test]
fn two_frames_a_cycle_still_give_the_mean_of_a_cycle() {
    let times: Vec<f64> = (25..=50).map(|frame| 2.0 * f64::from(frame)).collect();
    let value = |time: f64| 3.0 + (TAU * 0.2574 * time).sin() + (2.0 * TAU * 0.2574 * time + 2.0).cos();
    let mean = |weights: Vec<f64>| times.iter().zip(weights).map(|(time, weight)| weight * value(*time)).sum::<f64>();
    assert!((mean(even_weights(&times)) - 3.0).abs() > 0.05);
    assert!((mean(cancelling_weights(&times, 0.2574).unwrap()) - 3.0).abs() < 1e-9);
    assert_eq!(cancelling_weights(&times, 0.5), None);
}
