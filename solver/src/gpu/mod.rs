//! The GPU back end: the whole step in WGSL, with all worlds in each dispatch and one small read-back an advance.

mod adapter;
mod allowance;
mod bandwidth;
mod context;
mod edges;
mod kernel;
mod orders;
mod records;
mod schedule;
mod shaders;
mod shard;
mod trial;

use std::sync::Arc;
use std::time::Instant;

pub use adapter::Adapters;
pub use allowance::Allowance;
pub use context::Context;
pub use kernel::Kernel;
pub use trial::choose_kernel;

use crate::Error;
use crate::backend::{Backend, Memory, Order, Status};
use crate::scene::Scene;
use orders::Leg;
use schedule::Recorder;
use shard::{Shard, Sizes};

/// Systems reset a GPU that one submission holds for two seconds or more, so a longer advance is sent in parts.
const SECONDS_A_SUBMISSION: f64 = 1.0;
/// In cell updates a second: that of a slow GPU, until an advance has been timed.
const FIRST_PACE: f64 = 2e8;

pub struct Gpu {
    context: Arc<Context>,
    sizes: Sizes,
    kernel: Kernel,
    /// Each holds as many worlds as one binding can, and the last may hold fewer.
    shards: Vec<Shard>,
    worlds_a_shard: usize,
    largest_binding: u64,
    pace: f64,
    rims: edges::Rims,
}

impl Gpu {
    /// It can also run any other kernel that takes no more steps a pass than `kernel`.
    pub fn new(allowance: &Allowance, scene: &Scene, worlds: usize, kernel: Kernel) -> Result<Self, Error> {
        let Allowance { context, largest_binding } = allowance.clone();
        let sizes = Sizes::new(scene, kernel);
        let worlds_a_shard = allowance.worlds_a_shard(&sizes, worlds)?;
        let shard = |first: usize| Shard::new(&context, &sizes, worlds_a_shard.min(worlds - first));
        let shards = (0..worlds)
            .step_by(worlds_a_shard)
            .map(shard)
            .collect::<Option<_>>()
            .ok_or_else(|| allowance.lack_of_memory(&sizes, worlds))?;
        let rims = edges::Rims::default();
        Ok(Self { context, sizes, kernel, shards, worlds_a_shard, largest_binding, pace: FIRST_PACE, rims })
    }

    /// Takes as many of the orders' steps as the device has room for keyframes of: nearly always all.
    fn advance_a_leg(&mut self, orders: &mut [Order]) -> Result<(), Error> {
        let started = Instant::now();
        let mut recorder = Recorder::new(&self.context, self.pace * SECONDS_A_SUBMISSION);
        let mut legs = Vec::new();
        for (shard, orders) in self.shards.iter_mut().zip(orders.chunks(self.worlds_a_shard)) {
            let leg = Leg::new(orders, &shard.copies, self.largest_binding)?;
            if !leg.worlds.is_empty() {
                shard.upload(&self.context, &leg)?;
                recorder.record(shard.bindings(&self.context), self.kernel, &self.sizes, &leg)?;
            }
            legs.push(leg);
        }
        let (encoder, work) = recorder.finish();
        let parts: Vec<_> = self.shards.iter().zip(&legs).flat_map(|(shard, leg)| shard.results(leg)).collect();
        let results = self.context.read(encoder, &parts)?;
        let shards = self.shards.iter_mut().zip(orders.chunks_mut(self.worlds_a_shard));
        for ((shard, orders), (leg, results)) in shards.zip(legs.iter().zip(results.parts().chunks(3))) {
            leg.report(results, self.kernel.steps, orders, &mut shard.copies);
        }
        // A failed world's steps are skipped, and would make the device seem faster than it is.
        if !orders.iter().any(|order| order.status.failed) {
            self.pace = work / started.elapsed().as_secs_f64();
        }
        Ok(())
    }
}

impl Backend for Gpu {
    fn load(
        &mut self,
        world: usize,
        scene: &Scene,
        status: &Status,
        memory: &Memory,
        fill_row: &mut dyn FnMut(usize, &mut [f32]),
    ) -> Result<(), Error> {
        let (shard, index) = (&mut self.shards[world / self.worlds_a_shard], world % self.worlds_a_shard);
        shard.load_tables(&self.context, index, scene, memory, self.rims.of(&scene.edges, &memory.outflow_biases));
        shard.load_rows(&self.context, index, status.step, fill_row)
    }

    fn store(&mut self, world: usize, _: &Status, take_row: &mut dyn FnMut(&[f32])) -> Result<Memory, Error> {
        self.shards[world / self.worlds_a_shard].store(&self.context, world % self.worlds_a_shard, take_row)
    }

    fn advance(&mut self, orders: &mut [Order]) -> Result<(), Error> {
        let mut remaining: Vec<Order> =
            orders.iter_mut().map(|order| Order { status: order.status, ..*order }).collect();
        while remaining.iter().any(orders::is_pending) {
            self.advance_a_leg(&mut remaining)?;
        }
        Ok(())
    }
}
