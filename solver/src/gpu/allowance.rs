//! What a GPU can hold.

use std::sync::Arc;

use super::shard::Sizes;
use super::{Context, Kernel};
use crate::Error;
use crate::scene::Scene;

/// A GPU as a simulation may use it.
#[derive(Clone, Debug)]
pub struct Allowance {
    pub context: Arc<Context>,
    /// In bytes.
    pub largest_binding: u64,
}

fn megabytes(bytes: u64) -> u64 {
    bytes.div_ceil(1_000_000)
}

impl Allowance {
    /// Refuses what not even the plain kernel has room for.
    pub fn holds(&self, scene: &Scene, worlds: usize) -> Result<(), Error> {
        self.worlds_a_shard(&Sizes::new(scene, Kernel::PLAIN), worlds).map(drop)
    }

    /// Shares the worlds evenly among as few shards as will hold them.
    pub(super) fn worlds_a_shard(&self, sizes: &Sizes, worlds: usize) -> Result<usize, Error> {
        let fitting = (self.largest_binding / sizes.largest_part()) as usize;
        if fitting == 0 {
            let [needed, limit] = [sizes.largest_part(), self.largest_binding].map(megabytes);
            return Err(self.refusal(sizes, 1, format!("needs a buffer of {needed} MB, and the limit is {limit} MB")));
        }
        // A driver that shares the host's memory grants more than there is, and the process is then killed.
        if self.context.memory.is_some_and(|memory| sizes.total().saturating_mul(worlds as u64) > memory / 10 * 9) {
            return Err(self.lack_of_memory(sizes, worlds));
        }
        Ok(worlds.div_ceil(worlds.div_ceil(fitting.min(self.context.most_workgroups()))))
    }

    pub(super) fn lack_of_memory(&self, sizes: &Sizes, worlds: usize) -> Error {
        let needed = megabytes(sizes.total().saturating_mul(worlds as u64));
        let whole = self.context.memory.map_or("memory".into(), |memory| format!("{} MB", megabytes(memory)));
        self.refusal(sizes, worlds, format!("takes {needed} MB, more than it can spare of its {whole}"))
    }

    fn refusal(&self, sizes: &Sizes, worlds: usize, cause: String) -> Error {
        let ([nx, ny], name) = (sizes.cells().to_array(), &self.context.name);
        let (batch, fewer) =
            if worlds == 1 { ("a world".into(), "") } else { (format!("{worlds} worlds"), ", fewer worlds") };
        Error::Device(format!(
            "{name} cannot hold {batch} of {nx} x {ny} cells: that {cause}. Use larger cells{fewer} or --device cpu"
        ))
    }
}
