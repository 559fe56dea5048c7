//! The time step, taken a planned block at a time.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use fearless_simd::prelude::*;
use glam::{IVec2, Vec3};

use super::body::Body;
use super::collide::{Rates, collide_row};
use super::contact;
use super::schedule::{Band, Pair, Share};
use super::team::Team;
use super::world::World;
use crate::lattice::CHECK_INTERVAL;
use crate::motion::Track;
use crate::scene::Scene;

/// A world as its threads see it during one planned block of steps.
pub struct Block<'a, S> {
    pub simd: S,
    pub team: &'a Team,
    pub world: &'a World,
    pub scene: &'a Scene,
    pub tracks: &'a [Track],
    pub origin: IVec2,
    /// The bits of a squared speed, which are in the same order as its values.
    pub fastest: &'a AtomicU32,
    pub failed: &'a AtomicBool,
}

/// The step that is being taken, with each side's strength in it.
#[derive(Clone, Copy)]
struct Step {
    number: u32,
    strengths: [f32; 4],
}

impl<S: Simd> Block<'_, S> {
    /// Returns the time that the first arc took, over the mean of all.
    pub fn run(&self, from: u32, steps: usize) -> f32 {
        let schedule = &self.world.schedule;
        let step = |number: u32| Step { number, strengths: self.scene.edges.sides.map(|side| side.strength(number)) };
        let all: [Step; CHECK_INTERVAL as usize] = std::array::from_fn(|level| step(from + 1 + level as u32));
        if schedule.arcs.is_empty() {
            all[..steps].iter().for_each(|step| self.step_together(step));
            return 1.0;
        }
        let [first, total] = [0, 0].map(AtomicU64::new);
        for steps in all[..steps].chunks(steps.div_ceil(steps.div_ceil(schedule.depth))) {
            for filling in [false, true] {
                self.team.share(schedule.arcs.len(), |arcs| {
                    let start = Instant::now();
                    schedule.arcs[arcs.clone()].iter().for_each(|arc| self.sweep(arc, steps, filling));
                    let taken = start.elapsed().as_nanos() as u64;
                    total.fetch_add(taken, Relaxed);
                    first.fetch_add(if arcs.contains(&0) { taken } else { 0 }, Relaxed);
                });
            }
        }
        first.into_inner() as f32 * schedule.arcs.len() as f32 / total.into_inner().max(1) as f32
    }

    fn sweep(&self, arc: &Range<usize>, steps: &[Step], filling: bool) {
        let mut fastest = S::f32s::splat(self.simd, 0.0);
        self.simd.vectorize(
            #[inline(always)]
            || {
                let (rates, mut local) = (Rates::new(&self.scene.collision), fastest);
                self.world.schedule.sweep(
                    arc,
                    steps.len(),
                    filling,
                    #[inline(always)]
                    |band, level| self.step_band(band, &steps[level], &rates, &mut local),
                );
                fastest = local;
            },
        );
        self.fastest.fetch_max(fastest.reduce_max().to_bits(), Relaxed);
    }

    /// The time step, for one band: the sides act, the bodies move and couple, and the fluid collides.
    #[inline(always)]
    fn step_band(&self, band: &Band, step: &Step, rates: &Rates, fastest: &mut S::f32s) {
        self.apply_sides(band.rows.clone(), step);
        if !band.bodies.is_empty() {
            self.step_bodies(band, step.number);
        }
        self.collide(band.rows.clone(), step.number, rates, fastest);
    }

    #[inline(never)]
    fn step_bodies(&self, band: &Band, step: u32) {
        let schedule = &self.world.schedule;
        let members = || schedule.bodies[band.bodies.clone()].iter().copied();
        self.move_bodies(members(), step);
        // A body that has blown up may reach into another thread's rows.
        if !members().all(|index| band.holds(self.body(index), &self.scene.edges)) {
            self.failed.store(true, Relaxed);
        }
        if self.failed.load(Relaxed) {
            return;
        }
        self.find_contacts(band.pairs.clone(), step);
        self.push_apart(band.pairs.clone());
        for pass in 0..self.scene.passes {
            self.couple(members(), step, pass);
            self.spread(members(), band.rows.clone(), 0..self.world.grid.ny);
        }
    }

    /// The same step for the whole grid at once. Each thread keeps to its own rows, and to the bodies on them.
    fn step_together(&self, step: &Step) {
        let (schedule, number) = (&self.world.schedule, step.number);
        let each_share = |work: &(dyn Fn(&Share) + Sync)| {
            self.team.share(schedule.shares.len(), |shares| schedule.shares[shares].iter().for_each(work));
        };
        let finish = |rows: Range<usize>| {
            let (rates, mut fastest) = (Rates::new(&self.scene.collision), S::f32s::splat(self.simd, 0.0));
            self.simd.vectorize(
                #[inline(always)]
                || self.collide(rows, number, &rates, &mut fastest),
            );
            self.fastest.fetch_max(fastest.reduce_max().to_bits(), Relaxed);
        };
        each_share(&|share| {
            self.apply_sides(share.rows.clone(), step);
            self.move_bodies(share.own.iter().copied(), number);
        });
        if self.failed.load(Relaxed) {
            return each_share(&|share| finish(share.rows.clone()));
        }
        if !schedule.pairs.is_empty() {
            self.team.share(schedule.pairs.len(), |pairs| self.find_contacts(pairs, number));
            self.push_apart(0..schedule.pairs.len());
        }
        for pass in 0..self.scene.passes {
            each_share(&|share| self.couple(share.own.iter().copied(), number, pass));
            each_share(&|share| {
                self.spread(share.near.iter().copied(), share.rows.clone(), share.rows.clone());
                if pass + 1 == self.scene.passes {
                    finish(share.rows.clone());
                }
            });
        }
    }

    #[inline(always)]
    fn wrapped(&self, row: usize) -> usize {
        if row < self.world.grid.ny { row } else { row - self.world.grid.ny }
    }

    #[inline(always)]
    fn apply_sides(&self, rows: Range<usize>, step: &Step) {
        for row in rows {
            // SAFETY: the schedule hands out rows only when they are ready, and to one thread.
            unsafe { self.world.rules.apply(&self.world.grid, step.number, self.wrapped(row), &step.strengths) };
        }
    }

    #[inline(always)]
    fn collide(&self, rows: Range<usize>, step: u32, rates: &Rates, fastest: &mut S::f32s) {
        // Going to and fro, a band that is too thick for the cache begins each step with the rows that are still in it.
        let back = rows.len() > 8 && step % 2 == 1;
        for row in rows.clone().map(|row| if back { rows.end - 1 - (row - rows.start) } else { row }) {
            // SAFETY: as in `apply_sides`.
            unsafe { collide_row(self.simd, &self.world.grid, rates, step, self.wrapped(row), fastest) };
        }
    }

    fn body(&self, index: usize) -> &Body {
        // SAFETY: no stage reads a body that another thread changes in that stage.
        unsafe { &*self.world.bodies[index].0.get() }
    }

    /// Runs `work` on bodies that no other thread uses in this stage.
    #[inline(always)]
    fn change(&self, bodies: impl Iterator<Item = usize>, work: impl Fn(usize, &mut Body)) {
        self.simd.vectorize(
            #[inline(always)]
            || {
                for index in bodies {
                    // SAFETY: the schedule lists each body once, in one band and as one share's own.
                    work(index, unsafe { &mut *self.world.bodies[index].0.get() });
                }
            },
        );
    }

    fn move_bodies(&self, bodies: impl Iterator<Item = usize>, step: u32) {
        let (simd, edges) = (self.simd, &self.scene.edges);
        self.change(
            bodies,
            #[inline(always)]
            |index, body| {
                let (given, track) = (&self.scene.bodies[index], &self.tracks[index]);
                body.contact = Vec3::ZERO;
                body.carried = [body.state.momentum, body.state.enclosed];
                if given.moves && body.state.exit.is_none() {
                    body.travel(given, track, step);
                    if !body.shape(simd, given, track, step, edges, self.origin) {
                        self.failed.store(true, Relaxed);
                    }
                    contact::with_sides(simd, body, given, edges, step);
                    body.check_exit(edges, step);
                }
            },
        );
    }

    fn find_contacts(&self, pairs: Range<usize>, step: u32) {
        self.simd.vectorize(
            #[inline(always)]
            || {
                for Pair { bodies, pushes } in &self.world.schedule.pairs[pairs] {
                    let (moved, given) =
                        (bodies.map(|index| self.body(index)), bodies.map(|index| &self.scene.bodies[index]));
                    let found = contact::between(self.simd, moved, given, &self.scene.edges, step);
                    *pushes.lock().expect("no thread panics here") = found;
                }
            },
        );
    }

    /// Adds up the contacts that were found, in a fixed order.
    fn push_apart(&self, pairs: Range<usize>) {
        for Pair { bodies, pushes } in &self.world.schedule.pairs[pairs] {
            let Some(pushes) = *pushes.lock().expect("no thread panics here") else { continue };
            self.change(bodies.iter().copied(), |index, body| {
                body.contact += pushes[usize::from(index == bodies[1])];
                body.state.touched = true;
            });
        }
    }

    fn couple(&self, bodies: impl Iterator<Item = usize>, step: u32, pass: u32) {
        let (scene, grid) = (self.scene, &self.world.grid);
        self.change(
            bodies,
            // SAFETY: the bodies' rows have streamed, and are only read in this stage.
            #[inline(always)]
            |index, body| unsafe { body.couple(self.simd, &scene.bodies[index], scene, grid, step, pass) },
        );
    }

    /// Replaces the forces on `rows` with those of `bodies`, of which only the parts on the rows `within` count.
    fn spread(&self, bodies: impl Iterator<Item = usize>, rows: Range<usize>, within: Range<usize>) {
        let (scene, grid, within) = (self.scene, &self.world.grid, within.start as i32..within.end as i32);
        self.simd.vectorize(
            // SAFETY: this thread holds `rows`, and the bodies reach no others that are `within`.
            #[inline(always)]
            || unsafe {
                rows.for_each(|row| grid.clear_forces(self.wrapped(row)));
                for index in bodies {
                    self.body(index).spread(self.simd, &scene.bodies[index], &scene.edges, grid, &within);
                }
            },
        );
    }
}
