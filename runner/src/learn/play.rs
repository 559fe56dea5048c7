//! Plays the episodes of an evaluation, and records the first.

use anyhow::Result;
use finwake_agent::Actor;
use finwake_bridge::{Actions, Batch, Random};
use rand::RngExt;

use super::accounts::Accounts;
use super::eval_report::Log;
use super::trial::Trial;
use crate::Worlds;
use crate::{Folder, Recorder};

pub(super) enum Player {
    Policy(Box<Actor>),
    Random(Random),
    /// With the steps so far.
    Still(usize),
}

impl Player {
    fn act(&mut self, space: &Actions, batch: &mut Batch) {
        if let Self::Policy(actor) = self {
            return actor.act(batch);
        }
        for (action, index) in batch.actions.iter_mut().zip((0..space.width()).cycle()) {
            let [low, high] = space.bounds(index);
            *action = match (&mut *self, space) {
                (Self::Random(random), Actions::Discrete(heads)) => random.random_range(0..heads[index].choices) as f32,
                (Self::Random(random), Actions::Continuous(_)) => random.random_range(low..=high),
                // The middle choice; where there are two, it takes them by turns.
                (Self::Still(step), Actions::Discrete(heads)) => ((heads[index].choices - *step % 2) / 2) as f32,
                _ => 0f32.clamp(low, high),
            };
        }
        if let Self::Still(step) = self {
            *step += 1;
        }
    }
}

pub(super) struct Play<'a> {
    pub worlds: Worlds,
    pub trial: Trial,
    pub log: Log,
    pub accounts: Accounts,
    /// Of the first episode, in a flow.
    pub recorder: Option<Recorder<'a>>,
    player: Player,
    folder: &'a Folder,
}

impl<'a> Play<'a> {
    pub fn new(mut worlds: Worlds, trial: Trial, player: Player, folder: &'a Folder) -> Self {
        let log = Log::new(worlds.environment().spaces());
        Self { worlds, trial, log, accounts: Accounts::default(), recorder: None, player, folder }
    }

    /// Takes one action in every world that has an episode to play, and tells whether any had.
    pub fn step(&mut self) -> Result<bool> {
        let Self { worlds, trial, log, accounts, recorder, player, folder } = self;
        if !trial.fill(worlds.environment())? {
            return Ok(false);
        }
        player.act(&worlds.environment().spaces().actions, &mut trial.batch);
        log.before_step(trial, worlds);
        match worlds.flow().filter(|_| trial.playing[0].is_some()) {
            Some(flow) => flow.step_watched(&mut trial.batch, |flow| {
                let marks = flow.marks(0);
                let recorder = match recorder {
                    Some(recorder) => recorder,
                    None => recorder.insert(Recorder::new(folder, flow.simulation(), 0, &marks)?.steered()),
                };
                recorder.watch(flow.simulation(), &marks)
            })?,
            None => worlds.environment().step(&mut trial.batch)?,
        }
        log.after_step(trial, worlds);
        accounts.gather(trial, worlds);
        trial.count();
        Ok(true)
    }
}
