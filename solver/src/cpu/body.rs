//! A body's points, moved and shaped for each step.

use fearless_simd::prelude::*;
use glam::{IVec2, Vec2, Vec3, Vec4};

use super::lanes::{Lanes, Stored, Vectors, load};
use super::stencil::Stencils;
use crate::backend::BodyState;
use crate::edges::Edges;
use crate::geometry::LANES;
use crate::lattice::FASTEST;
use crate::motion::{Keyframe, Track};
use crate::scene::SceneBody;

/// Sixteen markers or parcels, along the grid's axes.
#[repr(align(64))]
#[derive(Clone, Copy, Default)]
pub struct Block {
    /// From the pivot.
    pub arm: [Stored; 2],
    /// The velocity of the deformation and the jets alone.
    pub bending: [Stored; 2],
    pub tangent: [Stored; 2],
    /// 1 for a point within the grid, and 0 for one beyond a side.
    pub present: Stored,
    /// On the fluid: along the inward normal, and along the tangent.
    pub force: [Stored; 2],
    pub stencils: Stencils,
}

#[derive(Clone, Default)]
pub struct Body {
    pub state: BodyState,
    pub blocks: Vec<Block>,
    /// The pivot's cell in the grid.
    pub cell: IVec2,
    /// The corners of the box round the markers, from the corner of `cell`.
    pub bounds: [Vec2; 2],
    /// The force and torque of this step's contacts.
    pub contact: Vec3,
    /// The momentum and the enclosed momentum that the last step left, about the pivot's new place.
    pub carried: [Vec3; 2],
}

/// The weights of a cubic's first value, first slope, last value and last slope, at `part` of its `interval`.
fn hermite(part: f32, interval: f32) -> Vec4 {
    let (rest, rise) = (1.0 - part, part * part * (3.0 - 2.0 * part));
    Vec4::new(1.0 - rise, interval * part * rest * rest, rise, -interval * part * part * rest)
}

/// The same weights for the cubic's slope.
fn hermite_slope(part: f32, interval: f32) -> Vec4 {
    let (rest, rise) = (1.0 - part, 6.0 * part * (1.0 - part) / interval);
    Vec4::new(-rise, rest * (1.0 - 3.0 * part), rise, part * (3.0 * part - 2.0))
}

/// The two keyframes round the step that ends at `step`, and how far between them that end lies.
fn surrounding(track: &Track, step: u32) -> ([&Keyframe; 2], f32) {
    let number = step.saturating_sub(1).max(track.first * track.interval) / track.interval;
    let first = (number - track.first) as usize;
    let part = (step - number * track.interval) as f32 / track.interval as f32;
    ([&track.keyframes[first], &track.keyframes[first + 1]], part)
}

impl Body {
    pub fn new(scene: &SceneBody) -> Self {
        Self { blocks: vec![Block::default(); scene.points / LANES], ..Self::default() }
    }

    /// The blocks that act on the fluid or weigh it.
    pub fn active(&self, scene: &SceneBody) -> usize {
        match self.state.exit {
            Some(_) => 0,
            None => scene.points / LANES,
        }
    }

    /// The lowest and highest cell of the markers' stencils.
    pub fn cells(&self) -> [IVec2; 2] {
        [self.cell + self.bounds[0].floor().as_ivec2() - 1, self.cell + self.bounds[1].floor().as_ivec2() + 1]
    }

    /// Moves the pivot through the step that ends at `step`, and sets the prescribed velocities at its end.
    pub fn travel(&mut self, scene: &SceneBody, track: &Track, step: u32) {
        let ([from, to], part) = surrounding(track, step);
        let interval = track.interval as f32;
        let prescribed = |part: f32| {
            let weights = hermite(part, interval);
            weights.x * from.velocity
                + weights.y * from.acceleration
                + weights.z * to.velocity
                + weights.w * to.acceleration
        };
        let state = &mut self.state;
        let moved = scene.free * state.velocity + prescribed(part - 0.5 / interval);
        state.pose.shift(moved);
        state.velocity = scene.free * state.velocity + prescribed(part);
        let about_new_pivot = |momentum: Vec3| momentum - Vec3::Z * moved.truncate().perp_dot(momentum.truncate());
        self.carried = [state.momentum, state.enclosed].map(about_new_pivot);
    }

    /// Places the points as they are at `step`. Returns whether none is faster than a sound body can be.
    #[inline(always)]
    pub fn shape<S: Simd>(
        &mut self,
        simd: S,
        scene: &SceneBody,
        track: &Track,
        step: u32,
        edges: &Edges,
        origin: IVec2,
    ) -> bool {
        if self.state.exit.is_some() {
            return true;
        }
        let ([from, to], part) = surrounding(track, step);
        let (value, slope) = (hermite(part, track.interval as f32), hermite_slope(part, track.interval as f32));
        let jet_flow = from.jet_flow + part * (to.jet_flow - from.jet_flow);
        let (rotation, velocity) = (self.state.pose.rotation(), self.state.velocity);
        let fraction = Vectors::splat(simd, self.state.pose.fraction.truncate());
        self.cell = edges.wrap(self.state.pose.cell() - origin);
        let endless = Vec2::select(edges.periodic().into(), Vec2::INFINITY, Vec2::ZERO);
        let (first, last) = (-self.cell.as_vec2() - endless, (edges.cells - self.cell).as_vec2() + endless);
        let (mut low, mut high) = (Vectors::splat(simd, Vec2::INFINITY), Vectors::splat(simd, Vec2::NEG_INFINITY));
        let (zero, one) = (Lanes::splat(simd, 0.0), Lanes::splat(simd, 1.0));
        let mut fastest = zero;
        let active = self.active(scene);
        for (index, block) in self.blocks[..active].iter_mut().enumerate() {
            macro_rules! planes {
                ($keyframe:expr, $plane:expr) => {{
                    let at = $plane * scene.points + index * LANES;
                    Vectors {
                        x: load(simd, &$keyframe.points, at),
                        y: load(simd, &$keyframe.points, at + scene.points),
                    }
                }};
            }
            let (start, leaving, arriving) = (planes!(from, 0), planes!(from, 2), planes!(to, 2));
            let change = planes!(to, 0) - start;
            macro_rules! cubic {
                ($weights:expr) => {
                    leaving * (one * $weights.y) + change * (one * $weights.z) + arriving * (one * $weights.w)
                };
            }
            let (arm, bending) = ((start + cubic!(value)).rotated(rotation), cubic!(slope).rotated(rotation));
            let offset = fraction + arm;
            (block.arm, block.bending) = (arm.stored(), bending.stored());
            block.stencils = Stencils::new(self.cell, offset);
            if index * LANES < scene.markers {
                let tangent = planes!(from, 4) + (planes!(to, 4) - planes!(from, 4)) * (one * part);
                let tangent = tangent.rotated(rotation);
                block.tangent = tangent.stored();
                let blowing = load(simd, &scene.weights, 3 * scene.points + index * LANES) * jet_flow;
                block.bending = (bending - tangent.perp() * blowing).stored();
                let inside = offset.x.simd_ge(first.x)
                    & offset.x.simd_le(last.x)
                    & offset.y.simd_ge(first.y)
                    & offset.y.simd_le(last.y);
                block.present = inside.select(one, zero).into();
                low = Vectors { x: low.x.min(offset.x), y: low.y.min(offset.y) };
                high = Vectors { x: high.x.max(offset.x), y: high.y.max(offset.y) };
                let moving = Vectors::splat(simd, velocity.truncate()) + arm.perp() * (one * velocity.z) + bending;
                fastest = fastest.max(moving.dot(moving));
            }
        }
        self.bounds =
            [Vec2::new(low.x.reduce_min(), low.y.reduce_min()), Vec2::new(high.x.reduce_max(), high.y.reduce_max())];
        velocity.is_finite() && fastest.reduce_max() < FASTEST * FASTEST
    }

    /// Retires a moving body that reaches a side which lets it out, or is driven half through one which does not.
    pub fn check_exit(&mut self, edges: &Edges, step: u32) {
        let [low, high] = self.bounds.map(|corner| corner + self.cell.as_vec2());
        let (middle, size) = (low.midpoint(high), edges.cells.as_vec2());
        let beyond = |side: usize| {
            let (axis, edge) = (side / 2, &edges.sides[side]);
            let (low, high) = if edge.is_solid() { (middle, middle) } else { (low, high) };
            !edges.periodic()[axis] && if side.is_multiple_of(2) { low[axis] < 0.0 } else { high[axis] > size[axis] }
        };
        if let Some(side) = (0..4).find(|&side| beyond(side)) {
            let BodyState { pose, impulse, energy, work, touched, .. } = self.state;
            let exit = Some((step, side as u8));
            self.state = BodyState { pose, impulse, energy, work, touched, exit, ..BodyState::default() };
        }
    }
}
