//! The flow at a probe.

use glam::{IVec2, Vec2, Vec3};

use super::grid::Grid;
use crate::backend::Status;
use crate::lattice::flow;
use crate::pose::Pose;
use crate::scene::{Scene, SceneProbe};

/// Velocity and pressure, bilinear between cell centres. Beyond the outer centres, those at the nearest.
pub fn sample(grid: &mut Grid, scene: &Scene, status: &Status, probe: &SceneProbe) -> Vec3 {
    let pose = probe.body.map_or_else(Pose::default, |body| status.bodies[body].pose);
    let offset = pose.fraction.truncate() + pose.rotation().rotate(probe.offset) - 0.5;
    let corner = (pose.cell() - status.origin).wrapping_add(offset.floor().as_ivec2());
    let mut sum = Vec3::ZERO;
    for step in [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE] {
        let cell = scene.edges.wrap(corner.wrapping_add(step)).clamp(IVec2::ZERO, scene.edges.cells - 1);
        let planes = std::array::from_fn(|plane| grid.plane(status.step, plane, cell.y as usize)[cell.x as usize]);
        let (velocity, pressure) = flow(planes, scene.collision.acceleration);
        sum += (Vec2::ONE - (offset.fract_gl() - step.as_vec2()).abs()).element_product() * velocity.extend(pressure);
    }
    sum
}
