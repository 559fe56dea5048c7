//! The fish in the real flow, in a window that follows it.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use finwake_bridge::{Account, Random, Scene};
use finwake_input::{BadInput, Document};
use finwake_solver::case::{Body, Domain, Fluid, Gait, Output, Time};
use finwake_solver::{Case, Simulation};
use glam::{DVec2, DVec3};
use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use super::course::{BRAKING_COST, Course, LEAVING_COST, OBSERVATIONS, Swimmer};
use crate::flow::{Mark, Prop, Rules, heading};

/// The steering actions.
pub const BENDS: usize = 25;
/// What the two actors set. To brake is to stop beating, and coast with the bend held.
pub const HEADS: [&str; 2] = ["body.fish.gait.bend", "body.fish.gait.amplitude"];
/// The side of the window, and the size of Q in pictures, in body lengths.
const WINDOW: f64 = 3.0;
const TARGET_RADIUS: f64 = 0.03;

/// One free swimmer named `fish`, alone in open water.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tank {
    /// Curvature times length, at either end of the actions.
    pub greatest_bend: f64,
    /// The fish's, in the case's units.
    pub length: f64,
    pub case: Case,
}

impl Tank {
    /// Takes a fish, its fluid and its grid spacing out of any case. An error gives a key and its mistake.
    pub fn new(case: &Case, name: Option<&str>, greatest_bend: f64) -> Result<Self, (String, String)> {
        let (scales, case) = case.check().and_then(|s| Ok((s, case.completed()?))).map_err(|e| (e.key, e.message))?;
        let swimmers = || case.bodies.iter().enumerate().filter(|(_, body)| body.gait.is_some());
        let chosen: Vec<_> = swimmers().filter(|(_, body)| name.is_none_or(|name| body.name == name)).collect();
        let [(index, body)] = chosen[..] else {
            let names: Vec<&str> = swimmers().map(|(_, body)| body.name.as_str()).collect();
            let message = match names[..] {
                [] => "no body has a gait; `finwake new swim` prints a case with a fish".into(),
                _ => format!("choose the fish with --body; those with a gait are {}", names.join(", ")),
            };
            return Err((String::new(), message));
        };
        let (length, gait) = (scales.bodies[index].length, body.gait.clone().expect("it was chosen for its gait"));
        if gait.amplitude == Some(0.0) {
            return Err((format!("body.{}.gait.amplitude", body.name), "is 0, so the fish cannot swim".into()));
        }
        let cell = case.domain.cell;
        let size = DVec2::splat((WINDOW * length / cell).round() * cell);
        let fish = Body {
            name: "fish".into(),
            shape: body.shape.clone(),
            position: size / 2.0,
            pivot: None,
            angle_deg: 0.0,
            density: body.density.or(Some(case.fluid.density)),
            free: None,
            velocity: DVec2::ZERO,
            omega: 0.0,
            spring: Default::default(),
            damper: Default::default(),
            motion: Default::default(),
            jets: None,
            // With this ramp the first action is like any that follows a long coast.
            gait: Some(Gait { bend: 0.0, ramp: Some(gait.period / 2.0), ..gait }),
        };
        let follow = Some(fish.name.clone());
        let case = Case {
            domain: Domain { size, cell, left: None, right: None, bottom: None, top: None, follow },
            fluid: Fluid { gravity: DVec2::ZERO, acceleration: DVec2::ZERO, ..case.fluid },
            time: Time { step: None, ..case.time },
            initial: None,
            bodies: vec![fish],
            probes: Vec::new(),
            output: Output::default(),
            ..case
        };
        Ok(Self { greatest_bend, length, case })
    }

    pub fn gait(&self) -> Option<&Gait> {
        self.case.bodies.first()?.gait.as_ref()
    }

    pub fn bend(&self, action: usize) -> f64 {
        self.greatest_bend * share(action)
    }

    /// Makes a task of `formulas`, with an action every half beat. Tables that the document has win over the tank's.
    pub fn rules(
        &self,
        document: &mut Document,
        mut formulas: Table,
        (steps, brake): (usize, bool),
        prop: Option<Arc<dyn Prop>>,
    ) -> Result<Rules, BadInput> {
        let gait = self.gait().ok_or_else(|| document.error("task.surrogate", "its fish has no gait"))?;
        for (name, own) in Table::try_from(&self.case).expect("a case is a table") {
            match (own, document.get(&name).cloned()) {
                (Value::Table(own), Some(Value::Table(given))) => {
                    document.insert(&name, own.into_iter().chain(given).collect::<Table>())?
                }
                (own, given) => document.insert(&name, given.unwrap_or(own))?,
            }
        }
        let (every, amplitude) = (gait.period / 2.0, gait.amplitude.unwrap_or_default());
        let choices =
            [(0..BENDS).map(|action| self.bend(action)).collect(), vec![amplitude, amplitude * f64::from(!brake)]];
        let action = |(set, choices): (&str, Vec<f64>)| toml::toml! { set = set choices = choices };
        let actions: Vec<Table> = HEADS.into_iter().zip(choices).map(action).collect();
        formulas.extend(toml::toml! { action_every = every actions = actions });
        document.insert("task", formulas)?;
        document.insert("time.end", every * steps as f64)?;
        Rules::read(document, prop)
    }

    /// The task of following a course in this tank.
    pub fn follow(&self, document: &mut Document, course: Arc<Course>) -> Result<Rules, BadInput> {
        let ([bend, amplitude], cost) = (HEADS, course.bending_cost);
        let reward = format!(
            "path.closeness - {LEAVING_COST} * fail - {BRAKING_COST} * (abs({amplitude}) <= 0) \
             - {cost} * abs({bend} - previous.{bend})"
        );
        let observe = [&OBSERVATIONS[..], &[bend]].concat();
        let formulas =
            toml::toml! { observe = observe reward = reward fail = "path.closeness < 0" success = "path.arrived" };
        let (steps, brake) = (course.most_steps, course.brake);
        self.rules(document, formulas, (steps, brake), Some(Arc::new(Follower { course, length: self.length })))
    }
}

/// A steering action's share of the greatest bend, from -1 to 1.
pub fn share(action: usize) -> f64 {
    (2.0 * action as f64 - (BENDS - 1) as f64) / (BENDS - 1) as f64
}

/// The fish's place in body lengths, and its heading.
pub fn pose(simulation: &Simulation, world: usize, length: f64) -> DVec3 {
    let fish = simulation.body(world, 0);
    (fish.position / length).extend(heading(&fish).to_angle())
}

/// How far the fish went forward and leftward, and how far it turned left.
pub fn movement(from: DVec3, to: DVec3) -> DVec3 {
    let back = DVec2::from_angle(-from.z);
    back.rotate((to - from).truncate()).extend(back.rotate(DVec2::from_angle(to.z)).to_angle())
}

struct Follower {
    course: Arc<Course>,
    length: f64,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct State {
    swimmer: Swimmer,
    /// In the flow's frame, at the latest action.
    pose: DVec3,
}

fn view(state: &[f64]) -> &State {
    &bytemuck::cast_slice(state)[0]
}

impl Prop for Follower {
    fn names(&self) -> Vec<String> {
        OBSERVATIONS.into_iter().chain(["path.closeness", "path.arrived"]).map(String::from).collect()
    }

    fn start(&self, simulation: &Simulation, world: usize, random: &mut Random) -> Vec<f64> {
        let state = State { swimmer: self.course.start(random), pose: pose(simulation, world, self.length) };
        bytemuck::cast_slice(&[state]).into()
    }

    fn measure(&self, simulation: &Simulation, world: usize, state: &mut [f64], values: &mut Vec<f64>) {
        let State { swimmer, pose: before } = &mut bytemuck::cast_slice_mut(state)[0];
        if simulation.steps(world) > 0 {
            let now = pose(simulation, world, self.length);
            self.course.advance(swimmer, movement(std::mem::replace(before, now), now));
        }
        values.extend(swimmer.observations());
        values.extend([self.course.closeness(swimmer), self.course.has_arrived(swimmer).into()]);
    }

    fn scene(&self, _: &Simulation, _: usize, state: &[f64]) -> Scene {
        self.course.scene(&view(state).swimmer)
    }

    fn marks(&self, _: &Simulation, _: usize, state: &[f64]) -> Vec<Mark> {
        let State { swimmer, pose } = view(state);
        let seen = DVec2::from_angle(-swimmer.heading).rotate(swimmer.target - swimmer.position);
        let line = DVec2::from_angle(pose.z).rotate(seen * DVec2::new(1.0, swimmer.side));
        let position = self.length * (pose.truncate() + line);
        vec![Mark { name: "target", position, velocity: DVec2::ZERO, radius: TARGET_RADIUS * self.length }]
    }

    fn account(&self, state: &[f64]) -> Account {
        Account { measures: view(state).swimmer.measures(), ..Account::default() }
    }
}
