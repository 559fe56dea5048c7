//! Plays numbered episodes on a batch of worlds.

use anyhow::Result;
use finwake_agent::{Episode, Tally};
use finwake_bridge::{Batch, Environment};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Score {
    pub success_rate: f64,
    pub mean_return: f64,
    pub mean_length: f64,
}

impl Score {
    /// All zero if there are no episodes.
    pub fn of<'a>(episodes: impl ExactSizeIterator<Item = &'a Episode>) -> Self {
        let count = episodes.len().max(1) as f64;
        let (successes, total, length) = episodes.fold((0.0, 0.0, 0.0), |(successes, total, length), episode| {
            (successes + f64::from(episode.success), total + episode.total_reward, length + episode.length as f64)
        });
        Self { success_rate: successes / count, mean_return: total / count, mean_length: length / count }
    }

    /// Success counts first, and then the return.
    pub fn matches(&self, other: &Self) -> bool {
        (self.success_rate, self.mean_return) >= (other.success_rate, other.mean_return)
    }
}

/// Episode `n` has the seed `first_seed + n`, so the results do not depend on the number of worlds.
pub struct Trial {
    pub batch: Batch,
    /// The number of the episode in each world.
    pub playing: Vec<Option<usize>>,
    /// Each with its number.
    pub finished: Vec<(usize, Episode)>,
    tally: Tally,
    waiting: std::ops::Range<usize>,
    first_seed: u64,
    /// Whether the first world plays no more after its first episode.
    keeps_first: bool,
}

impl Trial {
    pub fn new(environment: &dyn Environment, episodes: usize, first_seed: u64) -> Self {
        let worlds = environment.worlds();
        let (batch, tally) = (Batch::new(environment), Tally::new(worlds));
        let (playing, finished) = (vec![None; worlds], Vec::new());
        Self { batch, playing, finished, tally, waiting: 0..episodes, first_seed, keeps_first: false }
    }

    /// Leaves the first world as its first episode ends, to be recorded. Further episodes need a second world.
    pub fn keeping_first(self) -> Self {
        Self { keeps_first: true, ..self }
    }

    /// Starts episodes in the worlds that rest, and tells whether any is now running.
    pub fn fill(&mut self, environment: &mut dyn Environment) -> Result<bool> {
        let start = |(world, slot): (usize, &mut Option<usize>)| {
            let kept = self.keeps_first && world == 0 && self.waiting.start > 0;
            *slot = (slot.is_none() && !kept).then(|| self.waiting.next())?;
            Some(self.first_seed.wrapping_add((*slot)? as u64))
        };
        let seeds: Vec<_> = self.playing.iter_mut().enumerate().map(start).collect();
        environment.reset(&seeds, &mut self.batch)?;
        self.tally.begin(&seeds);
        Ok(self.playing.iter().any(Option::is_some))
    }

    /// Counts the step that the batch has just taken.
    pub fn count(&mut self) {
        for (world, episode) in self.tally.count(&self.batch) {
            self.finished.extend(self.playing[world].take().map(|number| (number, episode)));
        }
    }

    pub(super) fn score(&mut self) -> Score {
        self.finished.sort_by_key(|&(number, _)| number);
        Score::of(self.finished.iter().map(|(_, episode)| episode))
    }
}
