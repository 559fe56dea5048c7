//! Swinging a pendulum up with too weak a motor, with the dynamics of Gymnasium's Pendulum-v1.

use std::f64::consts::{PI, TAU};
use std::num::NonZero;

use finwake_bridge::{Actions, End, Model, Outcome, Quantity, Random, Scene, Spaces};
use finwake_input::{BadInput, Document};
use rand::RngExt;
use serde::Deserialize;

use crate::Form;

/// The rod's mass and length are 1.
const GRAVITY: f64 = 10.0;
const TIME_STEP: f64 = 0.05;
const GREATEST_RATE: f64 = 8.0;
const GREATEST_TORQUE: f32 = 2.0;
/// An episode succeeds if it ends this near to upright, in radians, and this slow.
const UPRIGHT: [f64; 2] = [0.35, 1.0];

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct Pendulum {
    max_steps: NonZero<u32>,
}

pub fn read(document: &mut Document) -> Result<Form, BadInput> {
    Ok(Form::model(document.take::<Pendulum>("task")?))
}

fn from_upright(angle: f64) -> f64 {
    (angle + PI).rem_euclid(TAU) - PI
}

impl Model for Pendulum {
    /// The angle from upright, its rate, and the steps taken.
    type State = (f64, f64, u32);

    fn spaces(&self) -> Spaces {
        let within = |name, limit: f32| Quantity::within(name, -limit, limit);
        Spaces {
            observations: vec![within("cos", 1.0), within("sin", 1.0), within("rate", GREATEST_RATE as f32)],
            actions: Actions::Continuous(vec![within("torque", GREATEST_TORQUE)]),
            mirror: None,
        }
    }

    fn start(&self, random: &mut Random) -> Self::State {
        (random.random_range(-PI..PI), random.random_range(-1.0..1.0), 0)
    }

    fn step(&self, (angle, rate, steps): &mut Self::State, action: &[f32], _: &mut Random) -> Outcome {
        let torque = f64::from(action[0]);
        let cost = from_upright(*angle).powi(2) + 0.1 * rate.powi(2) + 0.001 * torque.powi(2);
        *rate = (*rate + (1.5 * GRAVITY * angle.sin() + 3.0 * torque) * TIME_STEP).clamp(-GREATEST_RATE, GREATEST_RATE);
        *angle += *rate * TIME_STEP;
        *steps += 1;
        let success = from_upright(*angle).abs() < UPRIGHT[0] && rate.abs() < UPRIGHT[1];
        Outcome { reward: -cost as f32, end: (*steps >= self.max_steps.get()).then_some(End::Truncated), success }
    }

    fn observe(&self, &(angle, rate, _): &Self::State, observation: &mut [f32]) {
        observation.copy_from_slice(&[angle.cos() as f32, angle.sin() as f32, rate as f32]);
    }

    fn scene(&self, &(angle, ..): &Self::State) -> Scene {
        let tip = [-angle.sin(), angle.cos()];
        Scene { tracer: Some(tip), figures: vec![("rod".into(), vec![[0.0, 0.0], tip])] }
    }
}
