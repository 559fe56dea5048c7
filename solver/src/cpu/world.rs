//! One world's time step.

use std::cell::UnsafeCell;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use fearless_simd::{Level, dispatch, prelude::*};
use glam::{IVec2, Vec3};

use super::body::Body;
use super::collide::{Rates, collide_row};
use super::contact;
use super::edges::EdgeRules;
use super::grid::Grid;
use super::sample::sample;
use super::schedule::{Band, CELLS_PER_THREAD, Schedule};
use super::team::Team;
use crate::backend::{Memory, Order, Status};
use crate::lattice::{CHECK_INTERVAL, FASTEST, ROW_PLANES, WINDOW_SLACK};
use crate::motion::Track;
use crate::scene::Scene;

/// A body that only the thread which holds its band may touch.
struct BandBody(UnsafeCell<Body>);

// SAFETY: each body belongs to one band, and the schedule gives a band to one thread at a time.
unsafe impl Sync for BandBody {}

pub struct World {
    scene: Scene,
    grid: Grid,
    rules: EdgeRules,
    bodies: Vec<BandBody>,
    schedule: Schedule,
    row: Vec<f32>,
}

impl World {
    pub fn new(scene: &Scene) -> std::io::Result<Self> {
        let grid = Grid::new(scene.edges.cells)?;
        Ok(Self {
            scene: scene.clone(),
            rules: EdgeRules::new(&scene.edges, &grid),
            bodies: scene.bodies.iter().map(|body| BandBody(Body::new(body).into())).collect(),
            schedule: Schedule::default(),
            row: vec![0.0; ROW_PLANES * grid.nx],
            grid,
        })
    }

    pub fn load(
        &mut self,
        scene: &Scene,
        status: &Status,
        memory: &Memory,
        fill_row: &mut dyn FnMut(usize, &mut [f32]),
    ) {
        self.scene.clone_from(scene);
        if self.rules.edges != scene.edges {
            self.rules = EdgeRules::new(&scene.edges, &self.grid);
        }
        self.rules.set_biases(&memory.outflow_biases);
        let mut forces = &memory.marker_forces[..];
        for (body, given) in self.bodies.iter_mut().zip(&scene.bodies) {
            body.0.get_mut().set_marker_forces(forces.split_off(..given.markers).unwrap_or_default());
        }
        for y in 0..self.grid.ny {
            fill_row(y, &mut self.row);
            self.grid.write_row(status.step, y, &self.row);
        }
    }

    pub fn store(&mut self, status: &Status, take_row: &mut dyn FnMut(&[f32])) -> Memory {
        for y in 0..self.grid.ny {
            self.grid.read_row(status.step, y, &mut self.row);
            take_row(&self.row);
        }
        let bodies = self.bodies.iter_mut().zip(&self.scene.bodies);
        let marker_forces = bodies.flat_map(|(body, given)| body.0.get_mut().marker_forces(given)).collect();
        Memory { marker_forces, outflow_biases: self.rules.biases() }
    }

    pub fn advance(&mut self, order: &mut Order, threads: usize) {
        let level = Level::new();
        let threads = threads.min(self.grid.nx * self.grid.ny / CELLS_PER_THREAD).max(1);
        Team::with(threads, |team| dispatch!(level, simd => self.advance_with(simd, order, team)));
        for (index, probe) in order.scene.probes.iter().enumerate() {
            order.status.probes[index] = sample(&mut self.grid, order.scene, order.status, probe);
        }
    }

    #[inline(always)]
    fn advance_with<S: Simd>(&mut self, simd: S, order: &mut Order, team: &Team) {
        let Order { scene, tracks, steps, .. } = *order;
        let status = &mut *order.status;
        let end = status.step + steps;
        let mut placed = false;
        self.bodies.iter_mut().zip(&status.bodies).for_each(|(body, state)| body.0.get_mut().state = *state);
        while status.step < end && !status.failed {
            if !std::mem::replace(&mut placed, true) {
                for ((body, given), track) in self.bodies.iter_mut().zip(&scene.bodies).zip(tracks) {
                    status.failed |=
                        !body.0.get_mut().shape(simd, given, track, status.step, &scene.edges, status.origin);
                }
                continue;
            }
            let steps = (end - status.step).min(CHECK_INTERVAL - status.step % CHECK_INTERVAL) as usize;
            // SAFETY: the world is borrowed exclusively, and nothing changes a body while the plan is made.
            self.schedule.plan(scene, |index| unsafe { &*self.bodies[index].0.get() }, steps, team.size());
            let (fastest, failed) = (AtomicU32::new(status.fastest.to_bits()), AtomicBool::new(false));
            let block = Block {
                simd,
                team,
                world: self,
                scene,
                tracks,
                origin: status.origin,
                fastest: &fastest,
                failed: &failed,
            };
            let excess = block.run(status.step, steps);
            self.schedule.rebalance(excess);
            status.step += steps as u32;
            status.fastest = f32::from_bits(fastest.into_inner());
            status.failed = failed.into_inner() || status.fastest.is_nan() || status.fastest > FASTEST * FASTEST;
            if status.failed || !status.step.is_multiple_of(CHECK_INTERVAL) {
                break;
            }
            self.rules.adapt(&mut self.grid, status.step);
            if let Some((body, axes)) = scene.follow {
                let astray =
                    self.bodies[body].0.get_mut().state.pose.cell() - status.origin - scene.bodies[body].home.cell();
                if (axes * astray).abs().max_element() >= WINDOW_SLACK {
                    self.grid.move_window(status.step, axes * astray, &mut self.row);
                    (status.origin, placed) = (status.origin + axes * astray, false);
                }
            }
        }
        self.bodies.iter_mut().zip(&mut status.bodies).for_each(|(body, state)| *state = body.0.get_mut().state);
    }
}

/// A world as its threads see it during one planned block of steps.
struct Block<'a, S> {
    simd: S,
    team: &'a Team,
    world: &'a World,
    scene: &'a Scene,
    tracks: &'a [Track],
    origin: IVec2,
    /// The bits of a squared speed, which are in the same order as its values.
    fastest: &'a AtomicU32,
    failed: &'a AtomicBool,
}

/// The step that is being taken, with each side's strength in it.
#[derive(Clone, Copy)]
struct Step {
    number: u32,
    strengths: [f32; 4],
}

impl<S: Simd> Block<'_, S> {
    /// Returns the time that the first arc took, over the mean of all.
    fn run(&self, from: u32, steps: usize) -> f32 {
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
            self.step_bodies(band, step.number, false);
        }
        self.collide(band.rows.clone(), step.number, rates, fastest);
    }

    /// The same step for the whole grid, with the work of each stage shared out.
    fn step_together(&self, step: &Step) {
        let (ny, bands) = (self.world.grid.ny, &self.world.schedule.bands);
        self.apply_sides(0..ny, step);
        for band in bands.iter().filter(|band| !band.bodies.is_empty()) {
            self.step_bodies(band, step.number, band.bodies.len() >= 4);
        }
        self.team.share(ny, |rows| {
            let mut fastest = S::f32s::splat(self.simd, 0.0);
            let rates = Rates::new(&self.scene.collision);
            self.simd.vectorize(
                #[inline(always)]
                || self.collide(rows, step.number, &rates, &mut fastest),
            );
            self.fastest.fetch_max(fastest.reduce_max().to_bits(), Relaxed);
        });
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
        for row in rows {
            // SAFETY: as in `apply_sides`.
            unsafe { collide_row(self.simd, &self.world.grid, rates, step, self.wrapped(row), fastest) };
        }
    }

    /// Runs `work` on each of a band's bodies.
    #[inline(always)]
    fn each_body(&self, band: &Band, shared: bool, work: impl Fn(usize, &mut Body) + Sync) {
        let one = |&index: &usize| {
            // SAFETY: this thread holds the band, which lists each of its bodies once.
            let body = unsafe { &mut *self.world.bodies[index].0.get() };
            self.simd.vectorize(
                #[inline(always)]
                || work(index, body),
            );
        };
        let members = &self.world.schedule.bodies[band.bodies.clone()];
        match shared {
            true => self.team.share(members.len(), |part| members[part].iter().for_each(one)),
            false => members.iter().for_each(one),
        }
    }

    #[inline(never)]
    fn step_bodies(&self, band: &Band, step: u32, shared: bool) {
        let (simd, scene, edges, grid) = (self.simd, self.scene, &self.scene.edges, &self.world.grid);
        self.each_body(
            band,
            shared,
            #[inline(always)]
            |index, body| {
                let (given, track) = (&scene.bodies[index], &self.tracks[index]);
                body.contact = Vec3::ZERO;
                body.carried = [body.state.momentum, body.state.enclosed];
                if given.moves && body.state.exit.is_none() {
                    body.travel(given, track, step);
                    let sound = body.shape(simd, given, track, step, edges, self.origin);
                    if !sound || !band.holds(body, edges) {
                        self.failed.store(true, Relaxed);
                    }
                    contact::with_sides(simd, body, given, edges, step);
                    body.check_exit(edges, step);
                }
            },
        );
        // A body that has blown up may reach into another thread's rows.
        if self.failed.load(Relaxed) {
            return;
        }
        simd.vectorize(
            #[inline(always)]
            || {
                for &pair in &self.world.schedule.pairs[band.pairs.clone()] {
                    // SAFETY: this thread holds the band of both bodies, which are not the same one.
                    let bodies = pair.map(|index| unsafe { &mut *self.world.bodies[index].0.get() });
                    contact::between(simd, bodies, pair.map(|index| &scene.bodies[index]), edges, step);
                }
            },
        );
        for pass in 0..scene.passes {
            self.each_body(
                band,
                shared,
                // SAFETY: the bodies lie within the band, whose rows have streamed and are only read here.
                #[inline(always)]
                |index, body| unsafe { body.couple(simd, &scene.bodies[index], scene, grid, step, pass) },
            );
            simd.vectorize(
                // SAFETY: this thread holds the band's rows.
                #[inline(always)]
                || band.rows.clone().for_each(|row| unsafe { grid.clear_forces(self.wrapped(row)) }),
            );
            self.each_body(
                band,
                false,
                // SAFETY: the bodies lie within the band, whose rows this thread holds.
                #[inline(always)]
                |index, body| unsafe { body.spread(simd, &scene.bodies[index], edges, grid) },
            );
        }
    }
}
