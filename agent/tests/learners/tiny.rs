//! Tasks with known answers. Each takes two actions, which run from 0 to 1 and from 0 to 2.

use anyhow::Result;
use finwake_bridge::{Actions, Batch, End, Environment, Mirror, Model, Outcome, Quantity, Random, Spaces};
use rand::RngExt;

fn spaces(actions: &Actions, mirror: Option<Mirror>) -> Spaces {
    Spaces { observations: vec![Quantity::within("side", -1.0, 1.0)], actions: actions.clone(), mirror }
}

/// Shows -1 or 1, and wants both actions at that end of their ranges, or at the other. An episode has three steps.
#[derive(Clone)]
pub struct Match {
    pub actions: Actions,
    pub reversed: bool,
}

impl Model for Match {
    type State = (bool, u8);

    fn spaces(&self) -> Spaces {
        spaces(&self.actions, Some(Mirror { observations: vec![true], actions: vec![true; 2] }))
    }

    fn start(&self, random: &mut Random) -> Self::State {
        (random.random(), 0)
    }

    fn step(&self, (high, steps): &mut Self::State, action: &[f32], random: &mut Random) -> Outcome {
        let wanted = f32::from(*high != self.reversed);
        (*high, *steps) = (random.random(), *steps + 1);
        let reward = -(action[0] - wanted).powi(2) - (action[1] / 2.0 - wanted).powi(2);
        Outcome { reward, end: (*steps == 3).then_some(End::Truncated), success: false }
    }

    fn observe(&self, state: &Self::State, observation: &mut [f32]) {
        observation[0] = if state.0 { 1.0 } else { -1.0 };
    }
}

/// A match that only ever shows 1.
#[derive(Clone)]
pub struct OneSided(pub Match);

impl Model for OneSided {
    type State = ();

    fn spaces(&self) -> Spaces {
        self.0.spaces()
    }

    fn start(&self, _: &mut Random) {}

    fn step(&self, (): &mut (), action: &[f32], random: &mut Random) -> Outcome {
        self.0.step(&mut (true, 2), action, random)
    }

    fn observe(&self, (): &(), observation: &mut [f32]) {
        observation[0] = 1.0;
    }
}

/// A choice between a large reward with a real end, and a small one with `end`. The small one is better only if the
/// value of the state is added to it and not to the large one.
#[derive(Clone)]
pub struct Fork {
    pub actions: Actions,
    pub end: End,
}

impl Fork {
    pub const SMALL: f32 = 0.5;
    pub const LARGE: f32 = 1.0;
}

impl Model for Fork {
    type State = ();

    fn spaces(&self) -> Spaces {
        spaces(&self.actions, None)
    }

    fn start(&self, _: &mut Random) {}

    fn step(&self, (): &mut (), action: &[f32], _: &mut Random) -> Outcome {
        let (reward, end) = if action[0] > 0.5 { (Self::LARGE, End::Terminated) } else { (Self::SMALL, self.end) };
        Outcome { reward, end: Some(end), success: false }
    }

    fn observe(&self, (): &(), observation: &mut [f32]) {
        observation[0] = 0.0;
    }
}

/// Notes where a task wrote its observations, and what.
pub struct Witness<E> {
    task: E,
    pub address: usize,
    pub written: Vec<f32>,
}

impl<E> Witness<E> {
    pub fn new(task: E) -> Self {
        Self { task, address: 0, written: Vec::new() }
    }
}

impl<E: Environment> Environment for Witness<E> {
    fn spaces(&self) -> &Spaces {
        self.task.spaces()
    }

    fn worlds(&self) -> usize {
        self.task.worlds()
    }

    fn reset(&mut self, seeds: &[Option<u64>], batch: &mut Batch) -> Result<()> {
        self.task.reset(seeds, batch)
    }

    fn step(&mut self, batch: &mut Batch) -> Result<()> {
        self.task.step(batch)?;
        (self.address, self.written) = (batch.observations.as_ptr() as usize, batch.observations.to_vec());
        Ok(())
    }

    fn save(&mut self) -> Result<Vec<u8>> {
        self.task.save()
    }

    fn restore(&mut self, state: &[u8]) -> Result<()> {
        self.task.restore(state)
    }
}
