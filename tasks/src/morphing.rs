//! An ellipsoid of shape-memory alloy takes the best shape for each flight condition. The equations of its axes and of
//! its best shapes are recalled from Valasek et al. (2005).

use std::f64::consts::PI;

use finwake_bridge::{Account, Actions, Chart, End, Head, Model, Outcome, Quantity, Random, Spaces, Stroke};
use finwake_input::{BadInput, Document};
use rand::RngExt;
use serde::{Deserialize, Serialize};

use crate::{Entry, Form, runge_kutta, settings, task};

pub const TASK: Entry = task!("morphing", shipped).coded(read);

const CONDITIONS: usize = 6;
/// The stops of each axis.
const SHORTEST: f64 = 2.0;
const LONGEST: f64 = 4.0;
const GREATEST_VOLTAGE: f32 = 5.0;
const CONTROL_EVERY: f64 = 0.4;
const SUBSTEPS: u8 = 4;
/// In control steps: one flight condition, and the end of it in which the shape must have settled.
const LEG: usize = 25;
const SETTLED: usize = 10;
/// Of an axis's range.
const SUCCESS_PERCENT: f64 = 2.0;

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Axis {
    Y,
    Z,
}

impl Axis {
    fn name(self) -> &'static str {
        ["y", "z"][self as usize]
    }

    fn best(self, condition: usize) -> f64 {
        match self {
            Self::Y => 3.0 + (PI * condition as f64 / 2.0).cos(),
            Self::Z => 2.0 + 2.0 * (-(condition as f64) / 2.0).exp(),
        }
    }

    /// The length and its rate after one control step.
    fn advance(self, start: [f64; 2], volts: f64) -> [f64; 2] {
        let rates = |[length, rate]: [f64; 2]| match self {
            Self::Y => [rate, volts + 5.0 - 2.5 * (rate + length) - 0.4 * (PI * (length - 2.0)).sin()],
            Self::Z => [rate, volts + 4.0 - 1.8 * rate - 2.0 * length - 0.6 * (length - 2.0) * (length - 4.0)],
        };
        (0..SUBSTEPS).fold(start, |state, _| {
            let [length, rate] = runge_kutta::step(state, CONTROL_EVERY / f64::from(SUBSTEPS), rates);
            let stopped = length.clamp(SHORTEST, LONGEST);
            [stopped, if stopped == length { rate } else { 0.0 }]
        })
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Axes {
    Y,
    Z,
    Both,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    axes: Axes,
    legs: usize,
    conditions: Option<Vec<usize>>,
    voltage_levels: Option<usize>,
}

#[derive(Clone)]
struct Morphing {
    axes: &'static [Axis],
    legs: usize,
    conditions: Option<Vec<usize>>,
    voltage_levels: Option<usize>,
}

fn read(document: &mut Document) -> Result<Form, BadInput> {
    let Written { axes, legs, conditions, voltage_levels } = document.take("task")?;
    let legs = conditions.as_ref().map_or(legs, Vec::len);
    let counted = if conditions.is_some() { "conditions" } else { "legs" };
    let mut limits = vec![(counted, legs as f64, 1.0, 1e4)];
    limits.extend(voltage_levels.map(|levels| ("voltage_levels", levels as f64, 2.0, 1e3)));
    limits.extend(conditions.iter().flatten().map(|&one| ("conditions", one as f64, 0.0, CONDITIONS as f64 - 1.0)));
    settings::check(document, &limits)?;
    let axes: &[Axis] = match axes {
        Axes::Y => &[Axis::Y],
        Axes::Z => &[Axis::Z],
        Axes::Both => &[Axis::Y, Axis::Z],
    };
    Ok(Form::model(Morphing { axes, legs, conditions, voltage_levels }))
}

#[derive(Serialize, Deserialize)]
pub struct Flight {
    /// One for each leg.
    conditions: Vec<usize>,
    /// The length and the rate of each axis.
    shape: Vec<[f64; 2]>,
    /// Each axis's length after each step.
    log: Vec<Vec<f64>>,
}

impl Flight {
    fn steps(&self) -> usize {
        self.log[0].len()
    }

    /// The one that holds during a step.
    fn condition(&self, step: usize) -> usize {
        self.conditions[(step / LEG).min(self.conditions.len() - 1)]
    }
}

impl Morphing {
    /// As percentages of an axis's range, wherever the shape should have settled.
    fn settled_errors(&self, flight: &Flight) -> Vec<f64> {
        let errors = self.axes.iter().zip(&flight.log).flat_map(|(axis, lengths)| {
            let settled = lengths.iter().enumerate().filter(|(step, _)| step % LEG >= LEG - SETTLED);
            settled.map(|(step, length)| (length - axis.best(flight.condition(step))).abs())
        });
        errors.map(|error| 100.0 * error / (LONGEST - SHORTEST)).collect()
    }
}

impl Model for Morphing {
    type State = Flight;

    /// A table has a row for each flight condition, and a network an input for each.
    fn spaces(&self) -> Spaces {
        let shape = self.axes.iter().flat_map(|axis| {
            let length = Quantity::within(axis.name(), SHORTEST as f32, LONGEST as f32);
            [length, Quantity::within(format!("{} rate", axis.name()), -2.0, 2.0)]
        });
        let names = self.axes.iter().map(|axis| format!("{} voltage", axis.name()));
        let (conditions, actions) = match self.voltage_levels {
            Some(levels) => (
                vec![Quantity::index("condition", CONDITIONS)],
                Actions::Discrete(names.map(|name| Head::new(name, levels)).collect()),
            ),
            None => (
                (0..CONDITIONS).map(|condition| Quantity::index(format!("in condition {condition}"), 2)).collect(),
                Actions::Continuous(names.map(|name| Quantity::within(name, 0.0, GREATEST_VOLTAGE)).collect()),
            ),
        };
        Spaces { observations: conditions.into_iter().chain(shape).collect(), actions, mirror: None }
    }

    fn start(&self, random: &mut Random) -> Flight {
        let mut condition = random.random_range(0..CONDITIONS);
        let mut another = || {
            condition = (condition + random.random_range(1..CONDITIONS)) % CONDITIONS;
            condition
        };
        let conditions = self.conditions.clone().unwrap_or_else(|| (0..self.legs).map(|_| another()).collect());
        let shape = self.axes.iter().map(|_| [random.random_range(SHORTEST..LONGEST), 0.0]).collect();
        Flight { conditions, shape, log: vec![Vec::new(); self.axes.len()] }
    }

    fn step(&self, flight: &mut Flight, action: &[f32], _: &mut Random) -> Outcome {
        let volts_each = self.voltage_levels.map_or(1.0, |levels| GREATEST_VOLTAGE / (levels - 1) as f32);
        let (condition, mut cost) = (flight.condition(flight.steps()), 0.0);
        for (index, axis) in self.axes.iter().enumerate() {
            flight.shape[index] = axis.advance(flight.shape[index], (volts_each * action[index]).into());
            flight.log[index].push(flight.shape[index][0]);
            cost += (flight.shape[index][0] - axis.best(condition)).abs();
        }
        let end = (flight.steps() == LEG * self.legs).then_some(End::Truncated);
        let success = end.is_some() && self.settled_errors(flight).iter().all(|&error| error <= SUCCESS_PERCENT);
        Outcome { reward: -cost as f32, end, success }
    }

    fn observe(&self, flight: &Flight, observation: &mut [f32]) {
        let (shown, shape) = observation.split_at_mut(observation.len() - 2 * self.axes.len());
        shape.iter_mut().zip(flight.shape.as_flattened()).for_each(|(slot, value)| *slot = *value as f32);
        let condition = flight.condition(flight.steps());
        match shown {
            [index] => *index = condition as f32,
            flags => flags.iter_mut().enumerate().for_each(|(index, flag)| *flag = f32::from(index == condition)),
        }
    }

    fn account(&self, flight: &Flight) -> Account {
        let curve = |value: &dyn Fn(usize) -> f64| -> Vec<_> {
            (0..flight.steps()).map(|step| [(step + 1) as f64 * CONTROL_EVERY, value(step)]).collect()
        };
        let charts = self.axes.iter().zip(&flight.log).map(|(axis, lengths)| Chart {
            name: format!("axis-{}", axis.name()),
            title: format!("The {} axis", axis.name()),
            axes: ["time, s", "length"],
            series: vec![
                ("aircraft", Stroke::Line, curve(&|step| lengths[step])),
                ("best", Stroke::Dashed, curve(&|step| axis.best(flight.condition(step)))),
            ],
        });
        let path = Chart {
            name: "flight".into(),
            title: "The flight path".into(),
            axes: ["time, s", "flight condition"],
            series: vec![("", Stroke::Line, curve(&|step| flight.condition(step) as f64))],
        };
        let errors = self.settled_errors(flight);
        let mean = errors.iter().sum::<f64>() / errors.len() as f64;
        let worst = errors.into_iter().fold(0.0, f64::max);
        Account {
            measures: vec![("settled_error_percent", mean), ("worst_settled_error_percent", worst)],
            charts: charts.chain([path]).collect(),
            table: Vec::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_steady_voltage_gives_the_length_at_which_the_alloy_balances_it() {
        for (axis, volts, length) in [(Axis::Y, 1.65, 2.5), (Axis::Y, 2.5, 3.0), (Axis::Z, 1.4, 3.0)] {
            let [settled, _] = (0..200).fold([3.7, 0.0], |state, _| axis.advance(state, volts));
            assert!((settled - length).abs() < 1e-6, "{settled} is not {length}");
        }
    }

    #[test]
    fn an_axis_rests_at_its_stop() {
        assert_eq!((0..50).fold([3.0, 0.0], |state, _| Axis::Z.advance(state, 5.0)), [LONGEST, 0.0]);
    }
}
