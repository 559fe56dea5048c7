//! One world: its state, and the checks between its blocks of steps.

use std::cell::UnsafeCell;
use std::sync::atomic::{AtomicBool, AtomicU32};

use fearless_simd::{Level, dispatch, prelude::*};

use super::block::Block;
use super::body::Body;
use super::edges::EdgeRules;
use super::grid::Grid;
use super::sample::sample;
use super::schedule::{CELLS_PER_THREAD, Schedule, block_steps};
use super::team::Team;
use crate::backend::{Memory, Order};
use crate::lattice::{CHECK_INTERVAL, FASTEST, ROW_PLANES, WINDOW_SLACK};
use crate::scene::Scene;

/// A body that threads take turns with.
pub struct SharedBody(pub UnsafeCell<Body>);

// SAFETY: in each stage of a step, the schedule lets either one thread change a body, or any read it.
unsafe impl Sync for SharedBody {}

pub struct World {
    scene: Scene,
    pub grid: Grid,
    pub rules: EdgeRules,
    pub bodies: Vec<SharedBody>,
    pub schedule: Schedule,
    /// Room for one row on its way in or out.
    pub row: Vec<f32>,
}

impl World {
    pub fn new(scene: &Scene) -> std::io::Result<Self> {
        let grid = Grid::new(scene.edges.cells)?;
        Ok(Self {
            scene: scene.clone(),
            rules: EdgeRules::new(&scene.edges, &grid),
            bodies: scene.bodies.iter().map(|body| SharedBody(Body::new(body).into())).collect(),
            schedule: Schedule::default(),
            row: vec![0.0; ROW_PLANES * grid.nx],
            grid,
        })
    }

    /// Sets all but the lattice.
    pub fn set(&mut self, scene: &Scene, memory: &Memory) {
        self.scene.clone_from(scene);
        if self.rules.edges != scene.edges {
            self.rules = EdgeRules::new(&scene.edges, &self.grid);
        }
        self.rules.set_biases(&memory.outflow_biases);
        let mut forces = &memory.marker_forces[..];
        for (body, given) in self.bodies.iter_mut().zip(&scene.bodies) {
            body.0.get_mut().set_marker_forces(forces.split_off(..given.markers).unwrap_or_default());
        }
    }

    pub fn memory(&mut self) -> Memory {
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
        let (end, block_steps) = (status.step + steps, block_steps(scene, steps));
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
            let steps = (end - status.step).min(block_steps - status.step % block_steps) as usize;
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
                continue;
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
