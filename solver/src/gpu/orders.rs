//! A shard's orders as records for the device, and its results as statuses.

use std::cmp::Reverse;
use std::sync::Arc;

use bytemuck::cast_slice;
use glam::IVec2;

use super::records::{Body, Keyframe, NONE, Probe, SceneBody, World};
use crate::Error;
use crate::backend::Order;
use crate::case::SideKind;
use crate::edges::Edge;
use crate::lattice::{CHECK_INTERVAL, CONTACT_REACH, FASTEST};
use crate::motion::{self, Track};
use crate::scene::Collision;

/// A bin's entries hold a slot in 16 bits.
const LONGEST_LEG: u32 = 1 << 15;

/// The steps that are taken between two read-backs.
#[derive(Default)]
pub struct Leg {
    /// Those that step, the last to end first, so that a dispatch can leave out those that have ended.
    pub worlds: Vec<World>,
    pub bodies: Vec<Body>,
    pub probes: Vec<Probe>,
    pub keyframes: Vec<Keyframe>,
    /// The keyframes' points, and the number of values in them all.
    pub shapes: Vec<Arc<[f32]>>,
    pub shape_values: usize,
    pub passes: u32,
    /// Whether any world has bodies that can touch each other.
    pub has_contacts: bool,
}

pub fn is_pending(order: &Order) -> bool {
    order.steps > 0 && !order.status.failed
}

/// The number of the first keyframe that `steps` steps from `step` need, and those keyframes.
fn needed(track: &Track, step: u32, steps: u32) -> (u32, &[motion::Keyframe]) {
    let (first, last) = (step / track.interval, (step + steps).div_ceil(track.interval));
    (first, &track.keyframes[(first - track.first) as usize..=(last - track.first) as usize])
}

/// Runs of keyframes that share their points.
fn runs(keyframes: &[motion::Keyframe]) -> impl Iterator<Item = &[motion::Keyframe]> {
    keyframes.chunk_by(|a, b| Arc::ptr_eq(&a.points, &b.points))
}

impl Leg {
    /// Takes as many steps as leave its keyframes within `room` bytes.
    pub fn new(orders: &[Order], copies: &[u32], room: u64) -> Result<Self, Error> {
        let mut pending: Vec<_> = orders.iter().enumerate().filter(|(_, order)| is_pending(order)).collect();
        let bytes = |longest: u32| -> usize {
            let all = pending.iter().flat_map(|(_, order)| {
                order
                    .tracks
                    .iter()
                    .flat_map(move |track| runs(needed(track, order.status.step, order.steps.min(longest)).1))
            });
            all.map(|run| size_of_val(&*run[0].points) + run.len() * size_of::<Keyframe>()).sum()
        };
        let longest = (0..=LONGEST_LEG.ilog2())
            .map(|halvings| LONGEST_LEG >> halvings)
            .find(|&steps| bytes(steps) as u64 <= room);
        let longest = longest.ok_or_else(|| {
            Error::Device("the GPU cannot hold so many bodies; use fewer worlds or --device cpu".into())
        })?;
        pending.sort_by_key(|(_, order)| Reverse(order.status.step % CHECK_INTERVAL + order.steps.min(longest)));
        let mut leg = Self::default();
        for (index, order) in pending {
            leg.add_world(order, order.steps.min(longest), index as u32, copies[index]);
        }
        Ok(leg)
    }

    fn add_world(&mut self, order: &Order, steps: u32, index: u32, copy: u32) {
        let (scene, status, edges) = (order.scene, &*order.status, &order.scene.edges);
        let has_contacts = scene.bodies.len() > 1 && scene.bodies.iter().any(|body| body.moves);
        let reach = self.add_bodies(order, steps, has_contacts);
        let probes = scene.probes.iter().map(|probe| Probe {
            body: probe.body.map_or(NONE, |body| body as u32),
            offset: probe.offset,
            ..Probe::default()
        });
        self.probes.extend(probes);
        let Collision { shear_kept, third_kept, bulk_kept, acceleration } = scene.collision;
        let bits =
            |test: fn(&Edge) -> bool| edges.sides.iter().rev().fold(0, |bits, side| bits << 1 | u32::from(test(side)));
        let mut world = World {
            kept: [shear_kept, third_kept, bulk_kept].into(),
            index,
            start: status.step % CHECK_INTERVAL,
            end: status.step % CHECK_INTERVAL + steps,
            step_at_slot_zero: status.step - status.step % CHECK_INTERVAL,
            copy_at_start: copy,
            acceleration,
            periodic: bits(|side| side.kind == SideKind::Periodic),
            solid: bits(Edge::is_solid),
            rises: edges.sides.map(|side| side.ramp.max(1.0).recip()),
            origin: status.origin,
            following_axes: scene.follow.map_or(IVec2::ZERO, |(_, axes)| axes),
            // The margin covers the gap at contact, whole cells, and a cubic's overshoot between keyframes.
            bins: (edges.cells / (2.0 * (reach + CONTACT_REACH)).ceil() as i32).max(IVec2::ONE),
            followed: scene.follow.map_or(NONE, |(body, _)| body as u32),
            fastest: status.fastest.to_bits(),
            ..World::default()
        };
        for side in edges.outflows() {
            world.outlets[side] = edges.along(side).len() as u32;
            [world.outflow_mean_rates[side], world.outflow_rates[side]] = edges.outflow_rates(side);
        }
        self.worlds.push(world);
        self.passes = scene.passes;
        self.has_contacts |= has_contacts;
    }

    /// Returns, if it is `wanted`, the farthest that a marker gets from its pivot.
    fn add_bodies(&mut self, order: &Order, steps: u32, wanted: bool) -> f32 {
        let (mut first_point, mut reach_squared) = (0, 0.0_f32);
        for ((body, track), state) in order.scene.bodies.iter().zip(order.tracks).zip(&order.status.bodies) {
            let (first, keyframes) = needed(track, order.status.step, steps);
            let given = SceneBody {
                home: body.home.into(),
                free: body.free,
                density: body.density,
                spring: body.spring,
                first_point,
                damper: body.damper,
                markers: body.markers as u32,
                mobility: body.mobility,
                points: body.points as u32,
                weight: body.weight,
                moves: body.moves.into(),
                interval: track.interval,
                keyframe_zero: (self.keyframes.len() as u32).wrapping_sub(first),
                force_memory: order.scene.force_memory,
                ..SceneBody::default()
            };
            self.bodies.push(Body { given, state: (*state).into(), ..Body::default() });
            first_point += given.points;
            for run in runs(keyframes) {
                let (points, first_value) = (&run[0].points, self.shape_values as u32);
                self.shapes.push(points.clone());
                self.shape_values += points.len();
                self.keyframes.extend(run.iter().map(
                    |&motion::Keyframe { velocity, acceleration, jet_flow, .. }| Keyframe {
                        velocity,
                        acceleration,
                        first_value,
                        jet_flow,
                    },
                ));
                if wanted {
                    let markers = points[..body.markers].iter().zip(&points[body.points..]);
                    reach_squared = markers.map(|(x, y)| x * x + y * y).fold(reach_squared, f32::max);
                }
            }
        }
        reach_squared.sqrt()
    }

    /// Puts the worlds, bodies and probes that were read back into the orders, which are left with the steps still
    /// to take. A round has `depth` slots.
    pub fn report(&self, results: &[&[u8]], depth: u32, orders: &mut [Order], copies: &mut [u32]) {
        let mut bodies = cast_slice::<_, Body>(results[1]).iter();
        let mut probes = cast_slice::<_, Probe>(results[2]).iter();
        for world in cast_slice::<_, World>(results[0]) {
            let order = &mut orders[world.index as usize];
            let status = &mut *order.status;
            order.steps -= world.end - world.start;
            status.step = world.step_at_slot_zero + world.end;
            status.origin = world.origin;
            status.fastest = f32::from_bits(world.faster.into_iter().fold(world.fastest, u32::max));
            status.failed = world.unsound != 0 || status.fastest.is_nan() || status.fastest > FASTEST * FASTEST;
            status.bodies.iter_mut().zip(&mut bodies).for_each(|(state, body)| *state = body.state.into());
            status.probes.iter_mut().zip(&mut probes).for_each(|(flow, probe)| *flow = probe.flow);
            copies[world.index as usize] = (world.copy_at_start + world.end.div_ceil(depth) - world.start / depth) % 2;
        }
    }
}
