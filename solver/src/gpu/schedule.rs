//! The dispatches of an advance, in order. shaders/schedule.wgsl explains slots and rounds.

use glam::UVec2;
use wgpu::{BindGroup, CommandEncoder, ComputePass, ComputePipeline};

use super::orders::Leg;
use super::records::{NONE, Turn};
use super::shaders::{COUPLE, FIRST_PASS, LAST_PASS, MOVE, RETURN, TOUCH};
use super::shard::Sizes;
use super::{Context, Kernel};
use crate::Error;
use crate::lattice::CHECK_INTERVAL;

/// The threads that serve a small body, and a large one. The choice sets the order of sums, so it follows from the
/// case and never from a timing.
const TEAMS: [u32; 2] = [64, 256];
/// The cost of one point of a body, and the least cost of a dispatch, in cell updates.
const POINT_COST: u32 = 10;
const DISPATCH_COST: f64 = 8192.0;
/// This many workgroups fill a large GPU.
const FULL_LOAD: u32 = 4096;

/// Records dispatches, and submits them whenever they add up to a budget of cell updates.
pub struct Recorder<'a> {
    context: &'a Context,
    /// The pass must end before its encoder does.
    pass: Option<ComputePass<'static>>,
    encoder: CommandEncoder,
    budget: f64,
    work: f64,
    submitted: f64,
}

/// A pipeline, with its workgroups and its cost for one world.
struct Stage {
    pipeline: ComputePipeline,
    groups: UVec2,
    cost: u32,
}

/// The entry points of the shaders. One that a leg does not need is absent, and is never compiled.
struct Stages {
    bodies: Option<Stage>,
    settle: Option<Stage>,
    near: Option<Stage>,
    lattice: Option<Stage>,
    check: Option<Stage>,
    window: Option<Stage>,
    probes: Option<Stage>,
}

impl Stages {
    fn new(context: &Context, kernel: Kernel, sizes: &Sizes, leg: &Leg) -> Result<Self, Error> {
        let (batch, cells, plain) = (sizes.batch, sizes.cells(), Kernel::PLAIN);
        let (area, has_bodies, is_tiled) = (cells.element_product(), batch.bodies > 0, kernel.steps > 1);
        let covering = |each: UVec2| (cells + each - 1) / each;
        let stage = |needed: bool, (entry, kernel, team), groups: [u32; 2], cost: u32| {
            let stage = |pipeline| Stage { pipeline, groups: groups.into(), cost };
            needed.then(|| context.pipeline(entry, kernel, team).map(stage)).transpose()
        };
        let [small, large] = TEAMS;
        let team = if sizes.most_points > 2 * small as usize { large } else { small };
        // A swimmer's blocks are about a tenth of its world's, so each workgroup takes a few.
        let blocks = batch.blocks.element_product() as u32;
        let block_groups = (blocks / 32).max(FULL_LOAD.div_ceil(leg.worlds.len() as u32)).min(blocks.div_ceil(4));
        let follows = leg.worlds.iter().any(|world| world.followed != NONE);
        let (entry, each) = if is_tiled { ("step_tiles", kernel.tile_yield()) } else { ("step_cells", kernel.threads) };
        let plain_groups = covering(plain.threads);
        Ok(Self {
            bodies: stage(has_bodies, ("step_bodies", plain, team), [batch.bodies, 1], POINT_COST * batch.points)?,
            settle: stage(has_bodies && leg.passes > 1, ("settle_forces", plain, small), plain_groups.into(), area)?,
            near: stage(has_bodies && is_tiled, ("step_blocks", plain, small), [block_groups.min(FULL_LOAD), 1], 0)?,
            lattice: stage(true, (entry, kernel, small), covering(each).into(), area * kernel.steps)?,
            check: stage(true, ("check", plain, large), [1, 1], 0)?,
            window: stage(follows, ("move_window", plain, small), [1, plain_groups.y], area)?,
            probes: stage(batch.probes > 0, ("sample_probes", plain, small), [batch.probes.div_ceil(small), 1], 0)?,
        })
    }
}

impl<'a> Recorder<'a> {
    pub fn new(context: &'a Context, budget: f64) -> Self {
        Self { context, pass: None, encoder: context.encoder(), budget, work: 0.0, submitted: 0.0 }
    }

    pub fn record(&mut self, bindings: &BindGroup, kernel: Kernel, sizes: &Sizes, leg: &Leg) -> Result<(), Error> {
        let Stages { bodies, settle, near, lattice, check, window, probes } =
            Stages::new(self.context, kernel, sizes, leg)?;
        let depth = kernel.steps;
        self.pass = None;
        let last_end = leg.worlds[0].end;
        for slot in leg.worlds.iter().map(|world| world.start).fold(last_end, u32::min)..last_end {
            let not_ended = |slot: u32| leg.worlds.partition_point(|world| world.end > slot);
            let mut run = |stage: &Option<Stage>, slot: u32, stages: u32, worlds: usize| {
                stage.iter().for_each(|stage| self.dispatch(bindings, stage, Turn { slot, depth, stages }, worlds));
            };
            let worlds = not_ended(slot);
            if leg.has_contacts {
                run(&bodies, slot, MOVE, worlds);
            }
            for pass in 1..=leg.passes {
                let first = FIRST_PASS | if leg.has_contacts { TOUCH } else { MOVE };
                let is_last = pass == leg.passes;
                run(
                    &bodies,
                    slot,
                    COUPLE | if pass == 1 { first } else { 0 } | if is_last { LAST_PASS } else { 0 },
                    worlds,
                );
                run(if is_last { &near } else { &settle }, slot, 0, worlds);
            }
            let next = slot + 1;
            if next.is_multiple_of(depth) || next == last_end {
                run(&lattice, slot, 0, not_ended(slot - slot % depth));
            }
            if next.is_multiple_of(CHECK_INTERVAL) {
                run(&check, next, 0, worlds);
                run(&window, next, 0, worlds);
                run(&window, next, RETURN, worlds);
            }
            if next == last_end {
                run(&probes, next, 0, leg.worlds.len());
            }
        }
        Ok(())
    }

    fn dispatch(&mut self, bindings: &BindGroup, stage: &Stage, turn: Turn, worlds: usize) {
        if self.work - self.submitted > self.budget {
            self.pass = None;
            self.context.queue.submit([std::mem::replace(&mut self.encoder, self.context.encoder()).finish()]);
            self.submitted = self.work;
        }
        let pass = self.pass.get_or_insert_with(|| {
            let mut pass = self.encoder.begin_compute_pass(&Default::default()).forget_lifetime();
            pass.set_bind_group(0, bindings, &[]);
            pass
        });
        pass.set_pipeline(&stage.pipeline);
        pass.set_immediates(0, bytemuck::bytes_of(&turn));
        pass.dispatch_workgroups(stage.groups.x, stage.groups.y, worlds as u32);
        self.work += DISPATCH_COST + f64::from(stage.cost) * worlds as f64;
    }

    /// The commands still to be submitted, and the cell updates in all.
    pub fn finish(self) -> (CommandEncoder, f64) {
        drop(self.pass);
        (self.encoder, self.work)
    }
}
