//! Balancing a pole on a cart (Barto, Sutton and Anderson 1983), with the dynamics of Gymnasium's CartPole-v1.

use std::num::NonZero;

use finwake_bridge::{Actions, End, Head, Model, Outcome, Quantity, Random, Scene, Spaces};
use finwake_input::{BadInput, Document};
use rand::RngExt;
use serde::Deserialize;

use crate::Form;

const GRAVITY: f64 = 9.8;
const POLE_MASS: f64 = 0.1;
const TOTAL_MASS: f64 = 1.1;
const HALF_POLE: f64 = 0.5;
const PUSH: f64 = 10.0;
const TIME_STEP: f64 = 0.02;
const HALF_TRACK: f64 = 2.4;
const GREATEST_LEAN: f64 = 12f64.to_radians();

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct CartPole {
    max_steps: NonZero<u32>,
}

pub fn read(document: &mut Document) -> Result<Form, BadInput> {
    Ok(Form::model(document.take::<CartPole>("task")?))
}

impl Model for CartPole {
    /// The observation, and the steps taken.
    type State = ([f64; 4], u32);

    fn spaces(&self) -> Spaces {
        Spaces {
            observations: ["x", "speed", "lean", "lean_rate"].map(Quantity::unbounded).into(),
            actions: Actions::Discrete(vec![Head::new("push", 2)]),
            mirror: None,
        }
    }

    fn start(&self, random: &mut Random) -> Self::State {
        ([(); 4].map(|()| random.random_range(-0.05..0.05)), 0)
    }

    fn step(&self, ([x, speed, lean, rate], steps): &mut Self::State, action: &[f32], _: &mut Random) -> Outcome {
        let (sin, cos) = lean.sin_cos();
        let force = if action[0] == 1.0 { PUSH } else { -PUSH };
        let drive = (force + POLE_MASS * HALF_POLE * *rate * *rate * sin) / TOTAL_MASS;
        let swing = (GRAVITY * sin - cos * drive) / (HALF_POLE * (4.0 / 3.0 - POLE_MASS * cos * cos / TOTAL_MASS));
        *x += TIME_STEP * *speed;
        *speed += TIME_STEP * (drive - POLE_MASS * HALF_POLE * swing * cos / TOTAL_MASS);
        *lean += TIME_STEP * *rate;
        *rate += TIME_STEP * swing;
        *steps += 1;
        let fallen = x.abs() > HALF_TRACK || lean.abs() > GREATEST_LEAN;
        let end =
            if fallen { Some(End::Terminated) } else { (*steps >= self.max_steps.get()).then_some(End::Truncated) };
        Outcome { reward: 1.0, end, success: !fallen }
    }

    fn observe(&self, (values, _): &Self::State, observation: &mut [f32]) {
        observation.copy_from_slice(&values.map(|value| value as f32));
    }

    fn scene(&self, &([x, _, lean, _], _): &Self::State) -> Scene {
        let tip = [x + 2.0 * HALF_POLE * lean.sin(), 2.0 * HALF_POLE * lean.cos()];
        let track = vec![[-HALF_TRACK, 0.0], [HALF_TRACK, 0.0]];
        Scene { tracer: Some(tip), figures: vec![("track".into(), track), ("pole".into(), vec![[x, 0.0], tip])] }
    }
}
