//! The rules of path following, which are the same on the surrogate and in the flow. Lengths are in body lengths.

use std::f64::consts::FRAC_PI_2;

use bytemuck::{Pod, Zeroable};
use finwake_bridge::{Random, Scene};
use glam::{DVec2, DVec3, dvec2};
use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::route::Route;
use crate::Span;

/// The paper's α, β, d, v and T.
pub const OBSERVATIONS: [&str; 5] = ["path.alpha", "path.beta", "path.offset", "path.speed", "path.beat"];
pub const LEAVING_COST: f64 = 50.0;
pub const BRAKING_COST: f64 = 5.0;

pub struct Course {
    pub route: Route,
    pub half_width: f64,
    pub radar: f64,
    pub start_offset: Span,
    pub start_angle_deg: Span,
    pub either_way: bool,
    pub brake: bool,
    /// For each unit by which an action changes the bend.
    pub bending_cost: f64,
    pub most_steps: usize,
}

/// It is all plain numbers, as a flow keeps it.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable, Serialize, Deserialize)]
pub struct Swimmer {
    pub position: DVec2,
    pub heading: f64,
    /// The distances along the path to P and to Q.
    pub along: [f64; 2],
    pub target: DVec2,
    /// From the heading to Q, and to the tangent there. They stop at a right angle, so that no corner looks sharper
    /// than those of training.
    angles: [f64; 2],
    /// Positive on the path's left.
    pub offset: f64,
    /// Forward, in body lengths a beat.
    pub speed: f64,
    /// At -1 the fish meets the path's mirror image: its left is the path's right.
    pub side: f64,
    /// Half beats so far.
    pub steps: f64,
    summed_offset: f64,
    worst_offset: f64,
}

impl Swimmer {
    pub fn observations(&self) -> [f64; OBSERVATIONS.len()] {
        let [alpha, beta, offset] = [self.angles[0], self.angles[1], self.offset].map(|value| self.side * value);
        [alpha, beta, offset, self.speed, self.steps % 2.0]
    }

    pub fn measures(&self) -> Vec<(&'static str, f64)> {
        vec![("mean_offset", self.summed_offset / self.steps.max(1.0)), ("worst_offset", self.worst_offset)]
    }
}

impl Course {
    pub fn start(&self, random: &mut Random) -> Swimmer {
        let start = self.route.start();
        let position = start.position + self.start_offset.draw(random) * self.half_width * start.tangent.perp();
        let heading = start.tangent.to_angle() + self.start_angle_deg.draw(random).to_radians();
        let side = if random.random() && self.either_way { -1.0 } else { 1.0 };
        let mut swimmer = Swimmer { position, heading, side, ..Swimmer::default() };
        self.look(&mut swimmer);
        swimmer
    }

    /// Takes half a beat, which goes forward, goes leftward and turns left by the parts of `movement`.
    pub fn advance(&self, swimmer: &mut Swimmer, movement: DVec3) {
        swimmer.position += DVec2::from_angle(swimmer.heading).rotate(dvec2(movement.x, swimmer.side * movement.y));
        swimmer.heading += swimmer.side * movement.z;
        swimmer.speed = 2.0 * movement.x;
        swimmer.steps += 1.0;
        self.look(swimmer);
        swimmer.summed_offset += swimmer.offset.abs();
        swimmer.worst_offset = swimmer.worst_offset.max(swimmer.offset.abs());
    }

    fn look(&self, swimmer: &mut Swimmer) {
        let (fish, ahead) = (swimmer.position, DVec2::from_angle(swimmer.heading));
        let nearest = self.route.nearest(fish, swimmer.along);
        let (target, line) = (self.route.target(fish, nearest, self.radar), fish - nearest.position);
        (swimmer.along, swimmer.target) = ([nearest.along, target.along], target.position);
        swimmer.angles = [target.position - fish, target.tangent]
            .map(|to| ahead.perp_dot(to).atan2(ahead.dot(to)).clamp(-FRAC_PI_2, FRAC_PI_2));
        swimmer.offset = line.length().copysign(nearest.tangent.perp_dot(line));
    }

    /// The reward for keeping near the path, which is negative outside the corridor.
    pub fn closeness(&self, swimmer: &Swimmer) -> f64 {
        1.0 - swimmer.offset.abs() / self.half_width
    }

    pub fn has_arrived(&self, swimmer: &Swimmer) -> bool {
        swimmer.along[0] >= self.route.length()
    }

    pub fn scene(&self, swimmer: &Swimmer) -> Scene {
        Scene { tracer: Some(swimmer.position.into()), figures: vec![("path".into(), self.route.drawing.clone())] }
    }
}
