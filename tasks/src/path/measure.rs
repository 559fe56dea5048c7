//! Measures a surrogate in the flow. One fish for each bend holds it until it swims steadily, then acts at random.

use std::array::from_fn;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use finwake_bridge::{Batch, Environment, Random};
use finwake_input::{BadInput, Document};
use finwake_solver::Device;
use glam::DVec3;
use rand::{RngExt, SeedableRng};
use serde::{Deserialize, Serialize};

use super::surrogate::{Action, Stroke, Surrogate, TERMS};
use super::tank::{self, BENDS, Tank};
use crate::flow::Flow;

/// The beats at the end of the hold that the table averages.
const AVERAGED: usize = 2;
/// Every so-manyth swim is kept out of a first fit, to judge it.
const JUDGING: usize = 5;
/// For each stroke. It settles the terms that repeat each other, and those that few strokes touch.
const RIDGE: f64 = 1e-5;

pub struct Measurement {
    tank: Tank,
    /// The half beats in each of the two parts.
    part: usize,
    flow: Flow,
    state: State,
}

#[derive(Serialize, Deserialize)]
struct State {
    batch: Batch,
    random: Random,
    swims: Vec<Vec<Stroke>>,
}

impl Measurement {
    pub fn new(tank: Tank, beats: usize, seed: u64, device: &Device) -> Result<Self> {
        let (part, mut document) = (2 * beats, Document::parse("the fish in open water", "")?);
        let formulas = toml::toml! { observe = ["time"] reward = "0" };
        let rules = tank.rules(&mut document, formulas, (2 * part, true), None)?;
        let mut flow = Flow::new(Arc::new(rules), BENDS, device).map_err(|error| BadInput(format!("{error:#}")))?;
        let mut batch = Batch::new(&flow);
        flow.reset(&[Some(0); BENDS], &mut batch)?;
        let state = State { batch, random: Random::seed_from_u64(seed), swims: vec![Vec::new(); BENDS] };
        Ok(Self { tank, part, flow, state })
    }

    /// The half beats taken so far, and in all.
    pub fn progress(&self) -> [usize; 2] {
        [self.state.swims[0].len(), 2 * self.part]
    }

    pub fn swims(&self) -> &[Vec<Stroke>] {
        &self.state.swims
    }

    pub fn save(&mut self) -> Result<Vec<u8>> {
        Ok(postcard::to_stdvec(&(&self.state, self.flow.save()?))?)
    }

    pub fn restore(&mut self, saved: &[u8]) -> Result<()> {
        let flows: &[u8];
        (self.state, flows) = postcard::from_bytes(saved)?;
        self.flow.restore(flows)
    }

    /// Takes half a beat with every fish.
    pub fn step(&mut self) -> Result<()> {
        let (State { batch, random, swims }, length) = (&mut self.state, self.tank.length);
        let actions: [Action; BENDS] = from_fn(|world| match swims[world].last() {
            Some(last) if swims[world].len() >= self.part => wander(last.action, random),
            _ => Action { bend: world, brake: false },
        });
        for (world, action) in actions.iter().enumerate() {
            batch.action_mut(world).copy_from_slice(&[action.bend as f32, action.brake.into()]);
        }
        let poses: [DVec3; BENDS] = from_fn(|world| tank::pose(self.flow.simulation(), world, length));
        self.flow.step(batch)?;
        for (world, swim) in swims.iter_mut().enumerate() {
            if let Some(failure) = self.flow.simulation().failure(world) {
                bail!("{failure}");
            }
            let movement = tank::movement(poses[world], tank::pose(self.flow.simulation(), world, length));
            swim.push(Stroke { action: actions[world], movement });
        }
        Ok(())
    }

    /// The surrogate, and the root mean square error that its table would make alone.
    pub fn fit(&self) -> Result<(Surrogate, DVec3)> {
        let swims = self.swims();
        let tables = from_fn(|half| {
            from_fn(|bend| {
                let steady = swims[bend][self.part - 2 * AVERAGED + half..self.part].iter().step_by(2);
                rounded(steady.map(|stroke| stroke.movement).sum::<DVec3>() / AVERAGED as f64)
            })
        });
        let movements = swims.iter().flatten().map(|stroke| stroke.movement);
        let bounds = movements.fold([DVec3::ZERO; 2], |[low, high], one| [low.min(one), high.max(one)]);
        let mut surrogate = Surrogate::new(self.tank.clone(), tables, bounds.map(rounded));
        ensure!(
            surrogate.swims(),
            "the fish swims {:.4} body lengths a beat, too slowly to follow a path; lower fluid.kinematic_viscosity, \
             or raise its gait's amplitude",
            surrogate.cruising_speed()
        );
        let chosen = |judging: bool| {
            let kept = swims.iter().enumerate().filter(move |(index, _)| (index % JUDGING == JUDGING / 2) == judging);
            kept.map(|(_, swim)| swim)
        };
        let judged: Vec<_> = chosen(true).flat_map(|swim| pairs(swim).skip(self.part)).collect();
        let error = |surrogate: &Surrogate| {
            let misses =
                judged.iter().map(|&(half, before, now)| now.movement - surrogate.predict(half, before, now.action));
            (misses.map(|miss| miss * miss).sum::<DVec3>() / judged.len() as f64).map(f64::sqrt)
        };
        let unsteadiness = judged.iter().map(|&(half, before, now)| surrogate.unsteadiness(half, before, now.action));
        surrogate.unsteadiness = unsteadiness.sum::<f64>() / judged.len() as f64;
        let table_alone = error(&surrogate);
        correct(&mut surrogate, chosen(false));
        surrogate.scatter = rounded(error(&surrogate));
        correct(&mut surrogate, swims.iter());
        Ok((surrogate, table_alone))
    }
}

/// Mostly small changes, as in steering, with some of every size and some spells of braking.
fn wander(last: Action, random: &mut Random) -> Action {
    let bend = match random.random_range(0..10) {
        0..5 => last.bend.saturating_add_signed(random.random_range(-4_i8..=4).into()).min(BENDS - 1),
        5..8 => random.random_range(0..BENDS),
        _ => random.random_range(0..2) * (BENDS - 1),
    };
    Action { bend, brake: random.random_bool(if last.brake { 0.5 } else { 0.08 }) }
}

/// Each stroke, after its half of the beat and the stroke before it.
pub fn pairs(swim: &[Stroke]) -> impl Iterator<Item = (usize, Stroke, Stroke)> {
    let befores = [Stroke::REST].into_iter().chain(swim.iter().copied());
    befores.zip(swim).enumerate().map(|(step, (before, now))| (step % 2, before, *now))
}

/// Fits the correction by least squares.
fn correct<'a>(surrogate: &mut Surrogate, swims: impl Iterator<Item = &'a Vec<Stroke>>) {
    let mut systems = [[([0.0; TERMS], DVec3::ZERO); TERMS]; 2];
    for (half, before, now) in swims.flat_map(|swim| pairs(swim)) {
        let terms = surrogate.terms(half, before, now.action);
        let miss = now.movement - surrogate.halves[half].table[now.action.bend];
        for (index, (row, right)) in systems[half].iter_mut().enumerate() {
            row.iter_mut().zip(terms).for_each(|(sum, term)| *sum += terms[index] * term);
            row[index] += RIDGE;
            *right += terms[index] * miss;
        }
    }
    for (half, system) in surrogate.halves.iter_mut().zip(&mut systems) {
        // Gauss-Jordan elimination, which needs no pivoting as the matrix is positive definite.
        for index in 0..TERMS {
            let (pivot, pivot_right) = system[index];
            for (_, (row, right)) in system.iter_mut().enumerate().filter(|(other, _)| *other != index) {
                let factor = row[index] / pivot[index];
                row.iter_mut().zip(pivot).for_each(|(value, by)| *value -= factor * by);
                *right -= factor * pivot_right;
            }
        }
        half.carried = system.iter().enumerate().map(|(index, (row, right))| rounded(right / row[index])).collect();
    }
}

/// Far finer than the scatter, and short in the file.
fn rounded(values: DVec3) -> DVec3 {
    (values * 1e6).round() / 1e6
}
