//! The contract between a task and a learner: a batch of worlds that writes into buffers which the caller owns.
//!
//! A caller makes a [`Batch`], starts episodes with [`Environment::reset`], then writes actions and calls
//! [`Environment::step`]. Nothing resets by itself, so the last observation of an episode stays in the batch until
//! the caller has read it.

mod batch;
mod learners;
mod model;
mod picture;
mod spaces;

use anyhow::Result;
pub use batch::{Batch, End, Outcome};
pub use learners::LEARNERS;
pub use model::{Model, Worlds};
pub use picture::{Account, Chart, Scene, Stroke};
pub use spaces::{Actions, Head, Mirror, Quantity, Spaces};

/// The generator behind every random draw. Its stream and its stored state are the same on every platform.
pub type Random = rand_pcg::Pcg64Mcg;

/// A batch of worlds that pose the same task.
pub trait Environment: Send {
    fn spaces(&self) -> &Spaces;

    fn worlds(&self) -> usize;

    /// Starts an episode in each world that has a seed, with [`Batch::begin`], and leaves the others alone.
    /// An episode depends only on its seed and its actions, not on its world or on what went before.
    fn reset(&mut self, seeds: &[Option<u64>], batch: &mut Batch) -> Result<()>;

    /// Takes one action in each running world, and writes its observation and outcome. A world whose episode has
    /// ended rests until it is reset. A world that blows up ends its own episode, and is not an error.
    fn step(&mut self, batch: &mut Batch) -> Result<()>;

    /// The state of every world. Whoever stores it also stores the batch.
    fn save(&mut self) -> Result<Vec<u8>>;

    /// Takes back what `save` gave in an environment with the same settings.
    fn restore(&mut self, state: &[u8]) -> Result<()>;

    /// A line drawing of one world as it is now.
    fn scene(&self, _world: usize) -> Scene {
        Scene::default()
    }

    /// Of the episode that has just ended in one world.
    fn account(&self, _world: usize) -> Account {
        Account::default()
    }
}
