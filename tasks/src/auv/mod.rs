//! An underwater vehicle holds a pitch and a heading, and regains them after a disturbance.

mod remus;

use std::f64::consts::{PI, TAU};

use finwake_bridge::{Account, Actions, Chart, End, Model, Outcome, Quantity, Random, Spaces, Stroke};
use finwake_input::{BadInput, Document};
use rand::RngExt;
use remus::{CRUISE, GREATEST_PITCH, Motion};
use serde::{Deserialize, Serialize};

use crate::{Entry, Form, Span, settings, task};

pub const TASK: Entry = task!("auv", shipped).coded(read);

const CONTROL_EVERY: f64 = 0.1;
const GREATEST_FIN_DEG: f32 = 13.6;
/// In control steps: an episode, the disturbance, and the stretch before each in which the vehicle must have settled.
const STEPS: usize = 200;
const DISTURBED_AT: usize = 100;
const SETTLED: usize = 20;
const SUCCESS_DEG: f64 = 1.0;
/// The paper's ξ, for each radian of error, and the size of its ζ, which is paid within `BONUS_DEG` of both set-points.
const COST: f64 = 60.0;
const BONUS: f64 = 40.0;
const BONUS_DEG: f64 = 0.5;
/// Of the error, the rate of turn and the integral of the error.
const PID_GAINS: [f64; 3] = [4.0, 3.0, 1.0];
/// Errors are shown twice: coarsely up to this size, and through a tanh of this width, for the last degree.
const FAR_DEG: f64 = 30.0;
const NEAR_DEG: f64 = 2.0;

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct Auv {
    pitch_deg: Span,
    yaw_deg: Span,
    disturbance_deg: f64,
    disturbance_moment: f64,
    pid: bool,
}

fn read(document: &mut Document) -> Result<Form, BadInput> {
    let auv: Auv = document.take("task")?;
    let steepest = GREATEST_PITCH.to_degrees().round();
    for end in 0..2 {
        let (pitch, yaw) = (auv.pitch_deg.0[end], auv.yaw_deg.0[end]);
        settings::check(document, &[("pitch_deg", pitch, -steepest, steepest), ("yaw_deg", yaw, -360.0, 360.0)])?;
    }
    let (jump, moment) = (auv.disturbance_deg, auv.disturbance_moment);
    settings::check(document, &[("disturbance_deg", jump, 0.0, steepest), ("disturbance_moment", moment, 0.0, 20.0)])?;
    Ok(Form::model(auv))
}

/// Each pair is for pitch and for yaw, in radians.
#[derive(Serialize, Deserialize)]
pub struct Dive {
    motion: Motion,
    wanted: [f64; 2],
    /// Which way the disturbance acts.
    signs: [f64; 2],
    integrals: [f64; 2],
    /// The errors and the fins after each step.
    log: Vec<[[f64; 2]; 2]>,
}

impl Dive {
    fn errors(&self) -> [f64; 2] {
        [0, 1].map(|axis| (self.motion[4 + axis] - self.wanted[axis] + PI).rem_euclid(TAU) - PI)
    }

    /// The size of each error, in degrees, wherever the vehicle should have settled.
    fn settled_errors(&self) -> impl Iterator<Item = f64> {
        let stretches = [DISTURBED_AT, STEPS].into_iter().filter_map(|end| self.log.get(end - SETTLED..end));
        stretches.flatten().flat_map(|[errors, _]| errors.map(|error| error.abs().to_degrees()))
    }

    fn pid(&mut self, axis: usize) -> f64 {
        let (error, [proportional, derivative, integral]) = (self.errors()[axis], PID_GAINS);
        let fin = proportional * error + derivative * self.motion[10 + axis] + integral * self.integrals[axis];
        // The integral would wind up while the fin is at its stop.
        if fin.abs().to_degrees() < GREATEST_FIN_DEG.into() {
            self.integrals[axis] += CONTROL_EVERY * error;
        }
        fin
    }

    fn curve(&self, degrees: impl Fn([[f64; 2]; 2]) -> f64) -> Vec<[f64; 2]> {
        self.log.iter().zip(1..).map(|(row, step)| [f64::from(step) * CONTROL_EVERY, degrees(*row)]).collect()
    }
}

impl Model for Auv {
    type State = Dive;

    fn spaces(&self) -> Spaces {
        let errors = ["pitch error", "yaw error", "near pitch error", "near yaw error"];
        let names = errors.into_iter().chain(["roll", "pitch", "u", "v", "w", "p", "q", "r"]);
        let fins = ["stern plane", "rudder"].map(|name| Quantity::within(name, -GREATEST_FIN_DEG, GREATEST_FIN_DEG));
        let observations = names.map(Quantity::unbounded).collect();
        Spaces { observations, actions: Actions::Continuous(fins.into()), mirror: None }
    }

    fn start(&self, random: &mut Random) -> Dive {
        let mut motion = Motion::default();
        motion[6] = CRUISE;
        let wanted = [self.pitch_deg, self.yaw_deg].map(|span| span.draw(random).to_radians());
        let signs = [(); 2].map(|()| if random.random() { 1.0 } else { -1.0 });
        Dive { motion, wanted, signs, integrals: [0.0; 2], log: Vec::new() }
    }

    fn step(&self, dive: &mut Dive, action: &[f32], _: &mut Random) -> Outcome {
        let stop = f64::from(GREATEST_FIN_DEG).to_radians();
        let fins = [0, 1].map(|axis| {
            (f64::from(action[axis]).to_radians() + if self.pid { dive.pid(axis) } else { 0.0 }).clamp(-stop, stop)
        });
        if dive.log.len() == DISTURBED_AT {
            (0..2).for_each(|axis| dive.motion[4 + axis] += dive.signs[axis] * self.disturbance_deg.to_radians());
        }
        let moment = if dive.log.len() >= DISTURBED_AT { self.disturbance_moment } else { 0.0 };
        dive.motion = remus::advance(dive.motion, fins, dive.signs.map(|sign| sign * moment), CONTROL_EVERY);
        dive.log.push([dive.errors(), fins]);
        let [pitch, yaw] = dive.errors().map(f64::abs);
        let reward = BONUS * f64::from(pitch.max(yaw).to_degrees() < BONUS_DEG) - COST * (pitch + yaw);
        let end = (dive.log.len() == STEPS).then_some(End::Truncated);
        let success = end.is_some() && dive.settled_errors().all(|error| error <= SUCCESS_DEG);
        Outcome { reward: reward as f32, end, success }
    }

    fn observe(&self, dive: &Dive, observation: &mut [f32]) {
        let errors = dive.errors().map(f64::to_degrees);
        let shown = [errors.map(|error| error.clamp(-FAR_DEG, FAR_DEG)), errors.map(|error| (error / NEAR_DEG).tanh())];
        let values = shown.as_flattened().iter().chain(&dive.motion[3..5]).chain(&dive.motion[6..]);
        observation.iter_mut().zip(values).for_each(|(slot, value)| *slot = *value as f32);
    }

    fn account(&self, dive: &Dive) -> Account {
        let chart = |title: &str, series| Chart {
            name: title.to_lowercase(),
            title: title.into(),
            axes: ["time, s", "degrees"],
            series,
        };
        let angle = |axis: usize, title| {
            let wanted = dive.wanted[axis].to_degrees();
            let vehicle = dive.curve(|[errors, _]| wanted + errors[axis].to_degrees());
            chart(
                title,
                vec![("vehicle", Stroke::Line, vehicle), ("set-point", Stroke::Dashed, dive.curve(|_| wanted))],
            )
        };
        let fin = |axis: usize, name| (name, Stroke::Line, dive.curve(|[_, fins]| fins[axis].to_degrees()));
        let astray = dive.log.iter().rposition(|[errors, _]| errors.iter().any(|e| e.abs().to_degrees() > SUCCESS_DEG));
        let recovery = astray.map_or(0, |last| (last + 1).saturating_sub(DISTURBED_AT));
        Account {
            measures: vec![
                ("steady_error_deg", dive.settled_errors().sum::<f64>() / (4 * SETTLED) as f64),
                ("worst_steady_error_deg", dive.settled_errors().fold(0.0, f64::max)),
                ("recovery_seconds", recovery as f64 * CONTROL_EVERY),
            ],
            charts: vec![
                angle(0, "Pitch"),
                angle(1, "Yaw"),
                chart("Fins", vec![fin(0, "stern plane"), fin(1, "rudder")]),
            ],
            table: Vec::new(),
        }
    }
}
