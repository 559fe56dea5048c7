//! The buffers that a task and a learner share.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::{Environment, Spaces};

/// Why an episode is over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum End {
    /// The task itself ended it, and no reward can follow.
    Terminated,
    /// A time limit cut it short, so the last observation still has a value.
    Truncated,
    /// The simulation failed. This counts as a truncation at the last good observation, so that a learner has no
    /// reason to seek it as an escape from costs.
    BlownUp,
}

/// What one action led to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    pub reward: f32,
    pub end: Option<End>,
    /// Whether the episode succeeded. It has meaning only at the end.
    pub success: bool,
}

impl Outcome {
    pub const BLOWN_UP: Self = Self { reward: 0.0, end: Some(End::BlownUp), success: false };

    pub fn terminated(&self) -> bool {
        self.end == Some(End::Terminated)
    }

    pub fn truncated(&self) -> bool {
        matches!(self.end, Some(End::Truncated | End::BlownUp))
    }
}

/// One row a world. The buffers never move, so a tensor or an array may point at them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Batch {
    pub observations: Box<[f32]>,
    pub actions: Box<[f32]>,
    pub outcomes: Box<[Outcome]>,
}

impl Batch {
    /// Buffers that fit `environment`, with every world at rest until it is reset.
    pub fn new(environment: &dyn Environment) -> Self {
        let (spaces, worlds) = (environment.spaces(), environment.worlds());
        Self {
            observations: vec![0.0; worlds * spaces.observations.len()].into(),
            actions: vec![0.0; worlds * spaces.actions.width()].into(),
            outcomes: vec![Outcome { end: Some(End::Truncated), ..Outcome::default() }; worlds].into(),
        }
    }

    pub fn worlds(&self) -> usize {
        self.outcomes.len()
    }

    pub fn running(&self, world: usize) -> bool {
        self.outcomes[world].end.is_none()
    }

    pub fn observation(&self, world: usize) -> &[f32] {
        &self.observations[self.row(self.observations.len(), world)]
    }

    pub fn observation_mut(&mut self, world: usize) -> &mut [f32] {
        let row = self.row(self.observations.len(), world);
        &mut self.observations[row]
    }

    pub fn action(&self, world: usize) -> &[f32] {
        &self.actions[self.row(self.actions.len(), world)]
    }

    pub fn action_mut(&mut self, world: usize) -> &mut [f32] {
        let row = self.row(self.actions.len(), world);
        &mut self.actions[row]
    }

    /// Marks a world as running, and gives the row for its first observation.
    pub fn begin(&mut self, world: usize) -> &mut [f32] {
        self.outcomes[world] = Outcome::default();
        self.observation_mut(world)
    }

    /// The worlds that a step is to advance. It first checks all their actions, so that a bad one changes no world.
    pub fn admit(&mut self, spaces: &Spaces, worlds: usize) -> Result<Vec<usize>> {
        ensure!(self.worlds() == worlds, "the batch has {} worlds, but the environment has {worlds}", self.worlds());
        let running: Vec<usize> = (0..worlds).filter(|&world| self.running(world)).collect();
        for &world in &running {
            spaces.actions.admit(self.action_mut(world))?;
        }
        Ok(running)
    }

    fn row(&self, length: usize, world: usize) -> std::ops::Range<usize> {
        let width = length / self.worlds();
        world * width..(world + 1) * width
    }
}
