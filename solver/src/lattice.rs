//! The D2Q9 lattice, and the constants of the method that both back ends share. All are in lattice units.
//!
//! Populations are stored as deviations from still fluid. The equilibrium is the incompressible one of He and Luo
//! (1997), so the first moment is the velocity itself.

use glam::{DVec2, IVec2, Vec2, ivec2};

/// Directions 1 to 4 are the forward ends of the four kinds of link, and `i + 4` is opposite to `i`.
pub const DIRECTIONS: [IVec2; 9] = [
    ivec2(0, 0),
    ivec2(1, 0),
    ivec2(0, 1),
    ivec2(1, 1),
    ivec2(-1, 1),
    ivec2(-1, 0),
    ivec2(0, -1),
    ivec2(-1, -1),
    ivec2(1, -1),
];

pub const fn opposite(direction: usize) -> usize {
    [0, 5, 6, 7, 8, 1, 2, 3, 4][direction]
}

pub fn weight(direction: usize) -> f32 {
    [4.0 / 9.0, 1.0 / 9.0, 1.0 / 36.0][DIRECTIONS[direction].length_squared() as usize]
}

/// A row of the lattice is exchanged as this many planes: the nine populations after collision, then the two
/// components of the boundary force that the collision applied.
pub const ROW_PLANES: usize = 11;

/// The density of fluid at zero pressure. It is not zero so that faint disturbances round away instead of becoming
/// subnormal numbers, on which some processors are a hundred times slower.
pub const REST_DENSITY: f32 = 1e-6;

/// A flow, or a marker, faster than this has blown up.
pub const FASTEST: f32 = 0.5;

/// Failures are looked for, outflows adapt and a following window moves when the step count is a multiple of this.
pub const CHECK_INTERVAL: u32 = 16;

/// A following window moves when its body is this many cells from home.
pub const WINDOW_SLACK: i32 = 4;

/// Surfaces repel within this gap.
pub const CONTACT_GAP: f32 = 1.0;
/// The spring's part of the gap grows from zero over this many steps, so that bodies which start in touch are eased
/// apart. The damper acts from the start.
pub const CONTACT_RAMP: f32 = 400.0;
/// Markers this close to the other surface decide where a contact acts, and in which direction.
pub const CONTACT_REACH: f32 = 3.0;
/// The mean gap is kept this close to the least, from which it strays at a tip or in a hollow.
pub const CONTACT_ROUGHNESS: f32 = 0.15;
/// For each unit of the contact's effective mass and of its depth.
pub const CONTACT_STIFFNESS: f32 = 0.1;
/// As the stiffness, and for each unit of closing speed.
pub const CONTACT_DAMPING: f32 = 1.0;

/// The populations just after a collision. `strain` holds `∂u/∂x - ∂v/∂y` and `∂u/∂y + ∂v/∂x`.
pub fn populations(velocity: DVec2, pressure: f64, strain: DVec2, relaxation_time: f64) -> [f32; 9] {
    let stress = (1.0 - relaxation_time) / 3.0 * strain;
    std::array::from_fn(|direction| {
        let c = DIRECTIONS[direction].as_dvec2();
        let along = c.dot(velocity);
        let equilibrium = 3.0 * (pressure + along) + 4.5 * along * along - 1.5 * velocity.length_squared();
        let viscous = 4.5 * (stress.x * (c.x * c.x - c.y * c.y) + 2.0 * stress.y * c.x * c.y);
        weight(direction) * (REST_DENSITY + (equilibrium + viscous) as f32)
    })
}

/// The velocity and pressure in a cell, from its planes and the driving acceleration.
#[inline(always)]
pub fn flow([f0, f1, f2, f3, f4, f5, f6, f7, f8, fx, fy]: [f32; ROW_PLANES], acceleration: Vec2) -> (Vec2, f32) {
    let momentum = Vec2::new(f1 - f5 + (f3 - f7) - (f4 - f8), f2 - f6 + (f3 - f7) + (f4 - f8));
    let density = f0 + (f1 + f5) + (f2 + f6) + (f3 + f7) + (f4 + f8);
    (momentum - 0.5 * (Vec2::new(fx, fy) + acceleration), (density - REST_DENSITY) / 3.0)
}
