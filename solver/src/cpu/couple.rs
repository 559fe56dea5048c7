//! The immersed boundary: markers correct their forces, and a free body's velocity is solved for with them.
//!
//! Along each of its two directions `d`, a marker's force is `F = F₀ + w (d·(V - u) - c F₀)`, where `F₀` is its last
//! force, `V` its velocity, `u` the fluid's with half of the last forces, and `c` the wall law's slip (zero along the
//! normal). That is linear in the body's velocity, so the body's balance of momentum is a 3 x 3 system.

use std::ops::Range;

use fearless_simd::prelude::*;
use glam::{Mat3, Vec2, Vec3};

use super::body::Body;
use super::grid::Grid;
use super::lanes::{Lanes, Resultant, Vectors, load};
use crate::edges::Edges;
use crate::geometry::LANES;
use crate::scene::{Scene, SceneBody};

/// What the parcels add up to.
#[derive(Default)]
struct Interior {
    /// Turns the body's velocity into its momentum, at unit density.
    inertia: Mat3,
    /// The deformation's momentum, at unit density.
    bending: Vec3,
    /// The momentum of the fluid inside.
    fluid: Vec3,
}

impl Body {
    /// One forcing pass, which reads the grid and leaves new forces in the markers.
    ///
    /// # Safety
    /// As for [`super::stencil::Stencils::interpolate`].
    #[inline(always)]
    pub unsafe fn couple<S: Simd>(
        &mut self,
        simd: S,
        body: &SceneBody,
        scene: &Scene,
        grid: &Grid,
        step: u32,
        pass: u32,
    ) {
        let (markers, active) = (body.markers / LANES, self.active(body));
        if active == 0 {
            return;
        }
        let drive = Vectors::splat(simd, scene.collision.acceleration / 2.0);
        let zero = Lanes::splat(simd, 0.0);
        macro_rules! flow {
            ($block:expr) => {
                // SAFETY: the caller's promise.
                Vectors::load(simd, &unsafe { $block.stencils.interpolate(grid, &scene.edges, step) }) + drive
            };
        }
        macro_rules! weight {
            ($plane:expr, $index:expr) => {
                load(simd, &body.weights, $plane * body.points + $index * LANES)
            };
        }

        // The markers' force if the body did not move, and what each unit of its velocity adds to that.
        let memory = if pass == 0 { scene.force_memory } else { 1.0 };
        let (mut held, mut response) = (Resultant::zero(simd), [zero; 6]);
        for (index, block) in self.blocks[..markers].iter_mut().enumerate() {
            let (arm, tangent) = (Vectors::load(simd, &block.arm), Vectors::load(simd, &block.tangent));
            let (normal, present) = (tangent.perp(), load(simd, &block.present, 0));
            let error = Vectors::load(simd, &block.bending) - flow!(block);
            let (last, gain) = (
                Vectors::load(simd, &block.force) * (present * memory),
                [weight!(0, index) * present, weight!(1, index) * present],
            );
            let force = Vectors {
                x: gain[0].mul_add(normal.dot(error), last.x),
                y: gain[1].mul_add(tangent.dot(error) - weight!(2, index) * last.y, last.y),
            };
            block.force = force.stored();
            held.add(arm, normal * force.x + tangent * force.y);
            for (direction, gain) in [(normal, gain[0]), (tangent, gain[1])] {
                let (lever, pushed) = (arm.cross(direction), direction * gain);
                let pairs = [
                    (pushed.x, direction.x),
                    (pushed.x, direction.y),
                    (pushed.x, lever),
                    (pushed.y, direction.y),
                    (pushed.y, lever),
                    (gain * lever, lever),
                ];
                for (sum, (a, b)) in response.iter_mut().zip(pairs) {
                    *sum = a.mul_add(b, *sum);
                }
            }
        }
        let mut sums = [0.0; 6];
        for (sum, lanes) in sums.iter_mut().zip(response) {
            *sum = lanes.reduce_sum();
        }
        let [xx, xy, xa, yy, ya, aa] = sums;
        let response = Mat3::from_cols_array(&[xx, xy, xa, xy, yy, ya, xa, ya, aa]);

        let (mut area, mut turning, mut bending, mut fluid) =
            (zero, Resultant::zero(simd), Resultant::zero(simd), Resultant::zero(simd));
        for (index, block) in self.blocks.iter().enumerate().take(active).skip(markers) {
            let (arm, share) = (Vectors::load(simd, &block.arm), weight!(0, index));
            area += share;
            turning.add(arm, arm.perp() * share);
            bending.add(arm, Vectors::load(simd, &block.bending) * share);
            fluid.add(arm, flow!(block) * share);
        }
        let (area, turning) = (area.reduce_sum(), turning.sum());
        let inertia = Mat3::from_cols(Vec3::new(area, 0.0, turning.x), Vec3::new(0.0, area, turning.y), turning);
        let interior = Interior { inertia, bending: bending.sum(), fluid: fluid.sum() };
        self.balance(body, &interior, held.sum(), response);

        let velocity = self.state.velocity;
        let mut power = zero;
        for (index, block) in self.blocks[..markers].iter_mut().enumerate() {
            let (arm, tangent) = (Vectors::load(simd, &block.arm), Vectors::load(simd, &block.tangent));
            let rigid = Vectors::splat(simd, velocity.truncate()) + arm.perp() * Lanes::splat(simd, velocity.z);
            let added =
                Vectors { x: weight!(0, index) * tangent.perp().dot(rigid), y: weight!(1, index) * tangent.dot(rigid) };
            let force = Vectors::load(simd, &block.force) + added * load(simd, &block.present, 0);
            block.force = force.stored();
            power += (tangent.perp() * force.x + tangent * force.y).dot(Vectors::load(simd, &block.bending));
        }
        if pass + 1 == scene.passes {
            let state = &mut self.state;
            state.power = power.reduce_sum() - state.load.dot((Vec3::ONE - body.free) * velocity);
            state.impulse += state.load;
            state.energy += state.power;
            state.work += state.power.max(0.0);
        }
    }

    /// Solves for the free velocities, given that the markers' force is `held + response * velocity`.
    ///
    /// The outside fluid's action over a step is what the fluid inside gained, less what the markers gave to all
    /// the fluid. Guo's scheme applies half of each step's force before the step's instant and half after it.
    fn balance(&mut self, body: &SceneBody, interior: &Interior, held: Vec3, response: Mat3) {
        let (state, [momentum, enclosed]) = (&mut self.state, self.carried);
        if body.free != Vec3::ZERO {
            let weight = interior.inertia * body.weight.extend(0.0);
            let applied = weight + self.contact - body.spring * state.pose.offset_from(&body.home);
            let known = momentum + applied + interior.fluid - enclosed - held / 2.0 - body.density * interior.bending;
            let matrix = body.density * interior.inertia + response / 2.0 + Mat3::from_diagonal(body.damper);
            let (free, fixed) = (Mat3::from_diagonal(body.free), Mat3::from_diagonal(Vec3::ONE - body.free));
            let prescribed = fixed * state.velocity;
            state.velocity =
                prescribed + free * ((free * matrix * free + fixed).inverse() * (free * (known - matrix * prescribed)));
        }
        let force = held + response * state.velocity;
        state.momentum = body.density * (interior.inertia * state.velocity + interior.bending);
        state.load = interior.fluid - force / 2.0 - enclosed;
        state.enclosed = interior.fluid + force / 2.0;
    }

    /// Adds the markers' forces to the grid's `rows`.
    ///
    /// # Safety
    /// No other thread uses those of them that the body reaches.
    #[inline(always)]
    pub unsafe fn spread<S: Simd>(&self, simd: S, body: &SceneBody, edges: &Edges, grid: &Grid, rows: &Range<i32>) {
        if self.active(body) == 0 {
            return;
        }
        let [low, high] = self.cells();
        let crosses_seam = edges.periodic()[0] && (low.x < 0 || high.x >= edges.cells.x);
        let within = |x: i32| x.clamp(0, edges.cells.x) as usize;
        let columns = if crosses_seam { 0..grid.nx } else { within(low.x)..within(high.x + 1) };
        let mut reached = false;
        for y in low.y..=high.y {
            let y = if edges.periodic()[1] { y.rem_euclid(edges.cells.y) } else { y };
            if rows.contains(&y) && !columns.is_empty() {
                grid.widen_span(y as usize, columns.clone());
                reached = true;
            }
        }
        if !reached {
            return;
        }
        for block in &self.blocks[..body.markers / LANES] {
            let (tangent, force) = (Vectors::load(simd, &block.tangent), Vectors::load(simd, &block.force));
            // SAFETY: the caller's promise.
            unsafe {
                block.stencils.spread(grid, edges, rows, &(tangent.perp() * force.x + tangent * force.y).stored())
            };
        }
    }

    pub fn marker_forces(&self, body: &SceneBody) -> impl Iterator<Item = Vec2> {
        let blocks = self.blocks[..body.markers / LANES].iter();
        blocks.flat_map(|block| (0..LANES).map(|lane| Vec2::new(block.force[0][lane], block.force[1][lane])))
    }

    pub fn set_marker_forces(&mut self, forces: &[Vec2]) {
        for (block, forces) in self.blocks.iter_mut().zip(forces.chunks_exact(LANES)) {
            block.force = [0, 1].map(|axis| std::array::from_fn(|lane| forces[lane][axis]));
        }
    }
}
