//! What the host and the shaders exchange. shaders/records.wgsl says what each field means.

use bytemuck::{Pod, Zeroable};
use glam::{IVec2, IVec3, Vec2, Vec3};

use crate::scene::WEIGHT_PLANES;

/// Stands for no index.
pub const NONE: u32 = u32::MAX;
/// A world's record speeds are spread over this many words, so that threads seldom wait for each other.
pub const TALLIES: usize = 32;

/// Fields whose names start with `_` are padding.
macro_rules! records {
    ($($name:ident { $($field:ident: $type:ty),* })*) => {
        $(
            #[repr(C)]
            #[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
            pub struct $name { $(pub $field: $type),* }
        )*

        #[cfg(test)]
        pub const LAYOUTS: &[Layout] =
            &[$((stringify!($name), size_of::<$name>(), &[$((stringify!($field), std::mem::offset_of!($name, $field))),*])),*];
    };
}

/// A record's name, its size, and its fields' offsets.
#[cfg(test)]
pub type Layout = (&'static str, usize, &'static [(&'static str, usize)]);

records! {
    Batch { cells: IVec2, blocks: IVec2, stride: u32, copies: u32, bodies: u32, points: u32, probes: u32, one: f32 }
    Turn { slot: u32, depth: u32, stages: u32 }
    World {
        kept: Vec3, index: u32,
        start: u32, end: u32, step_at_slot_zero: u32, copy_at_start: u32,
        acceleration: Vec2, periodic: u32, solid: u32,
        rises: [f32; 4], outlets: [u32; 4], outflow_mean_rates: [f32; 4], outflow_rates: [f32; 4],
        origin: IVec2, following_axes: IVec2, shift: IVec2, bins: IVec2,
        followed: u32, fastest: u32, unsound: u32, listed_blocks: u32,
        faster: [u32; TALLIES]
    }
    Pose { whole: IVec3, _0: u32, fraction: Vec3, _1: u32 }
    SceneBody {
        home: Pose,
        free: Vec3, density: f32, spring: Vec3, first_point: u32, damper: Vec3, markers: u32, mobility: Vec3, points: u32,
        weight: Vec2, moves: u32, interval: u32, keyframe_zero: u32, force_memory: f32, _0: [u32; 2]
    }
    BodyState {
        pose: Pose,
        velocity: Vec3, power: f32, momentum: Vec3, energy: f32, enclosed: Vec3, work: f32, load: Vec3, touched: u32,
        impulse: Vec3, exit_step: u32, exit_side: u32, unsound: u32, _0: [u32; 2]
    }
    Body { given: SceneBody, state: BodyState, placed: [u32; 12], carried: [u32; 12], bucket: u32, _0: [u32; 3] }
    Point { weights: [f32; WEIGHT_PLANES], arm: Vec2, bending: Vec2, tangent: Vec2, force: Vec2 }
    Keyframe { velocity: Vec3, first_value: u32, acceleration: Vec3, jet_flow: f32 }
    Link { route: u32, gain: f32, push: f32, bias: f32 }
    Outlet { biases: Vec3, x: i32, leaving: [u32; 3], y: i32, links: [u32; 3], _0: u32 }
    Probe { flow: Vec3, body: u32, offset: Vec2, _0: [u32; 2] }
    Block { forced_until: u32, mark: u32, listed: u32 }
}

impl From<crate::pose::Pose> for Pose {
    fn from(pose: crate::pose::Pose) -> Self {
        Self { whole: pose.whole, fraction: pose.fraction, ..Self::default() }
    }
}

impl From<crate::backend::BodyState> for BodyState {
    fn from(state: crate::backend::BodyState) -> Self {
        let crate::backend::BodyState { pose, velocity, momentum, enclosed, load, power, .. } = state;
        let (exit_step, exit_side) = state.exit.unwrap_or_default();
        Self {
            pose: pose.into(),
            velocity,
            momentum,
            enclosed,
            load,
            power,
            impulse: state.impulse,
            energy: state.energy,
            work: state.work,
            touched: state.touched.into(),
            exit_step,
            exit_side: exit_side.into(),
            ..Self::default()
        }
    }
}

impl From<BodyState> for crate::backend::BodyState {
    fn from(state: BodyState) -> Self {
        let BodyState { pose, velocity, momentum, enclosed, load, power, impulse, energy, work, .. } = state;
        Self {
            pose: crate::pose::Pose { whole: pose.whole, fraction: pose.fraction },
            velocity,
            momentum,
            enclosed,
            load,
            power,
            impulse,
            energy,
            work,
            touched: state.touched != 0,
            exit: (state.exit_step != 0).then_some((state.exit_step, state.exit_side as u8)),
        }
    }
}
