//! Contact between bodies of any shape, and with the sides.
//!
//! Two surfaces meet in one force. Its size follows their gap, with the damping of Hunt and Crossley (1975).
//! The gap, the place and the direction are smooth means over the markers nearby, so that the markers' spacing
//! does not act as roughness. It is scaled by the mass that it moves, which makes every contact equally well
//! resolved in time.

use fearless_simd::prelude::*;
use glam::{IVec2, Vec2, Vec3};

use super::body::Body;
use super::lanes::{Lanes, Vectors, load};
use crate::edges::{Edges, inward};
use crate::geometry::{LANES, RETRACTION};
use crate::lattice::{CONTACT_DAMPING, CONTACT_GAP, CONTACT_RAMP, CONTACT_REACH, CONTACT_ROUGHNESS, CONTACT_STIFFNESS};
use crate::scene::SceneBody;

/// The distance from a marker to a surface within which they repel.
const RANGE: f32 = CONTACT_GAP + RETRACTION as f32;

/// Sums over pairs of a body's markers and points of another surface.
struct Meeting<S: Simd> {
    nearest_squared: Lanes<S>,
    weight: Lanes<S>,
    /// From the other surface to the body.
    apart: Vectors<S>,
    /// From the body's pivot.
    arm: Vectors<S>,
}

impl<S: Simd> Meeting<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        let zero = Vectors::splat(simd, Vec2::ZERO);
        Self { nearest_squared: Lanes::splat(simd, f32::MAX), weight: zero.x, apart: zero, arm: zero }
    }

    /// `gain` is zero for padding.
    #[inline(always)]
    fn add(&mut self, simd: S, arm: Vectors<S>, apart: Vectors<S>, gain: Lanes<S>) {
        let squared = gain.simd_gt(0.0).select(apart.dot(apart), Lanes::splat(simd, f32::MAX));
        let closeness = squared.mul_add(-1.0 / (CONTACT_REACH * CONTACT_REACH), 1.0).max(0.0);
        let weight = closeness * closeness * closeness;
        self.nearest_squared = self.nearest_squared.min(squared);
        (self.weight, self.apart, self.arm) =
            (self.weight + weight, self.apart + apart * weight, self.arm + arm * weight);
    }

    /// The depth within `range`, the direction, and a point on the line of action.
    #[inline(always)]
    fn contact(&self, range: f32) -> Option<(f32, Vec2, Vec2)> {
        let nearest = self.nearest_squared.reduce_min().sqrt();
        if nearest - CONTACT_ROUGHNESS >= range {
            return None;
        }
        let (weight, apart) = (self.weight.reduce_sum(), self.apart.sum());
        let gap = (apart.length() / weight).clamp(nearest - CONTACT_ROUGHNESS, nearest + CONTACT_ROUGHNESS);
        (gap < range).then_some((range - gap, apart.try_normalize()?, self.arm.sum() / weight))
    }
}

/// The size of the force, given for each body what a unit force does to it, its velocity and its mobility.
fn push(depth: f32, step: u32, bodies: &[(Vec3, Vec3, Vec3)]) -> f32 {
    let closing: f32 = bodies.iter().map(|(line, velocity, _)| -line.dot(*velocity)).sum();
    let along: f32 = bodies.iter().map(|(line, _, mobility)| (*line * *line).dot(*mobility)).sum();
    // A body that is held along the contact, and free across it, would otherwise meet an unbounded force.
    let least: f32 = bodies.iter().map(|(_, _, mobility)| 0.1 * mobility.max_element()).sum();
    let slack = CONTACT_GAP * (1.0 - step as f32 / CONTACT_RAMP).max(0.0);
    let size = CONTACT_STIFFNESS * (depth - slack).max(0.0) + CONTACT_DAMPING * depth * closing;
    if least == 0.0 { 0.0 } else { size.max(0.0) / along.max(least) }
}

/// A unit force along `direction` at `arm`, with its torque.
fn line(arm: Vec2, direction: Vec2) -> Vec3 {
    direction.extend(arm.perp_dot(direction))
}

/// The cell of `other`'s pivot, seen from that of `body`, by the shortest way.
pub fn separation(body: &Body, other: &Body, edges: &Edges) -> IVec2 {
    edges.wrap(other.cell - body.cell + edges.cells / 2) - edges.cells / 2
}

/// Whether the boxes round two bodies come within `margin` of each other.
pub fn are_near(body: &Body, other: &Body, edges: &Edges, margin: f32) -> bool {
    let shift = separation(body, other, edges).as_vec2();
    let gap = (other.bounds[0] + shift - body.bounds[1]).max(body.bounds[0] - shift - other.bounds[1]);
    gap.max_element() < margin && body.state.exit.is_none() && other.state.exit.is_none()
}

/// The force and torque on each of two bodies, if they touch.
#[inline(always)]
pub fn between<S: Simd>(
    simd: S,
    [body, other]: [&Body; 2],
    scenes: [&SceneBody; 2],
    edges: &Edges,
    step: u32,
) -> Option<[Vec3; 2]> {
    let range = RANGE + RETRACTION as f32;
    if !are_near(body, other, edges, range) {
        return None;
    }
    let fraction = body.state.pose.fraction.truncate();
    let other_pivot = separation(body, other, edges).as_vec2() + (other.state.pose.fraction.truncate() - fraction);
    let (low, high) = (body.bounds[0] - fraction - CONTACT_REACH, body.bounds[1] - fraction + CONTACT_REACH);
    let mut meeting = Meeting::new(simd);
    for (index, block) in other.blocks[..scenes[1].markers / LANES].iter().enumerate() {
        let points = Vectors::load(simd, &block.arm) + Vectors::splat(simd, other_pivot);
        let within =
            points.x.simd_gt(low.x) & points.x.simd_lt(high.x) & points.y.simd_gt(low.y) & points.y.simd_lt(high.y);
        let mut lanes = (within & load(simd, &scenes[1].weights, index * LANES).simd_gt(0.0)).to_bitmask();
        while lanes != 0 {
            let lane = lanes.trailing_zeros() as usize;
            lanes &= lanes - 1;
            let point = Vectors::splat(simd, Vec2::new(points.x[lane], points.y[lane]));
            for (index, block) in body.blocks[..scenes[0].markers / LANES].iter().enumerate() {
                let arm = Vectors::load(simd, &block.arm);
                meeting.add(simd, arm, arm - point, load(simd, &scenes[0].weights, index * LANES));
            }
        }
    }
    let (depth, direction, arm) = meeting.contact(range)?;
    let lines = [line(arm, direction), line(arm - other_pivot, -direction)];
    let yielding =
        [(lines[0], body.state.velocity, scenes[0].mobility), (lines[1], other.state.velocity, scenes[1].mobility)];
    let force = push(depth, step, &yielding);
    Some(lines.map(|line| force * line))
}

#[inline(always)]
pub fn with_sides<S: Simd>(simd: S, body: &mut Body, scene: &SceneBody, edges: &Edges, step: u32) {
    for side in (0..4).filter(|&side| edges.sides[side].is_solid()) {
        let direction = inward(side).as_vec2();
        let wall = (edges.cells * (side as i32 % 2) - body.cell).as_vec2();
        if direction.dot(body.bounds[side % 2] - wall) >= RANGE {
            continue;
        }
        let height = direction.dot(body.state.pose.fraction.truncate() - wall);
        let (mut meeting, normal) = (Meeting::new(simd), Vectors::splat(simd, direction));
        for (index, block) in body.blocks[..scene.markers / LANES].iter().enumerate() {
            let arm = Vectors::load(simd, &block.arm);
            let apart = normal * (normal.dot(arm) + height).max(1e-3);
            meeting.add(simd, arm, apart, load(simd, &scene.weights, index * LANES));
        }
        if let Some((depth, direction, arm)) = meeting.contact(RANGE) {
            let line = line(arm, direction);
            body.contact += line * push(depth, step, &[(line, body.state.velocity, scene.mobility)]);
            body.state.touched = true;
        }
    }
}
