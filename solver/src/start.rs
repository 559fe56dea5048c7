//! A world's state at time zero.

use glam::{DVec2, DVec3, IVec2, Vec2, dvec2};

use crate::backend::{BodyState, Memory, Status};
use crate::edges::{ABSORBING_GAIN, entering};
use crate::impulse::Impulse;
use crate::initial::InitialFlow;
use crate::lattice::{opposite, populations};
use crate::world::World;

pub(crate) struct Start<'a> {
    world: &'a World,
    flow: InitialFlow,
    impulse: Option<&'a Impulse>,
}

impl<'a> Start<'a> {
    pub fn new(world: &'a World, flow: InitialFlow, impulse: Option<&'a Impulse>) -> Self {
        Self { world, flow, impulse }
    }

    /// The velocity and pressure at a point, all in lattice units.
    fn at(&self, point: DVec2) -> DVec3 {
        let units = &self.world.units;
        let inside = point.clamp(DVec2::splat(0.5), self.world.scene.edges.cells.as_dvec2() - 0.5);
        let added = self.impulse.map_or(DVec3::ZERO, |impulse| impulse.at(inside * units.length));
        (self.flow.at(inside * units.length) + added) / DVec2::splat(units.speed()).extend(units.pressure())
    }

    fn populations(&self, flow: DVec3, strain: DVec2) -> [f32; 9] {
        let velocity = flow.truncate() + self.world.scene.collision.acceleration.as_dvec2() / 2.0;
        populations(velocity, flow.z, strain, self.world.scales.relaxation_time)
    }

    pub fn status(&self) -> Status {
        let World { case, units, scene, .. } = self.world;
        let probes = case.probes.iter().map(|probe| self.at(probe.position / units.length).as_vec3());
        let bodies = (0..scene.bodies.len()).map(|index| self.body(index));
        Status { bodies: bodies.collect(), probes: probes.collect(), ..Status::default() }
    }

    fn body(&self, index: usize) -> BodyState {
        let World { case, units, scene, tracks, .. } = self.world;
        let (given, body, keyframe) = (&case.bodies[index], &scene.bodies[index], &tracks[index].keyframes[0]);
        let velocity = (given.velocity / units.speed()).extend(given.omega * units.time) + keyframe.velocity.as_dvec3();
        let (pose, rotation) = (body.home.precise(), body.home.rotation().as_dvec2());
        let vector = |plane: usize, point: usize| {
            let [x, y] = [plane, plane + 1].map(|plane| keyframe.points[plane * body.points + point]);
            rotation.rotate(Vec2::new(x, y).as_dvec2())
        };
        let (mut own, mut enclosed) = (DVec3::ZERO, DVec3::ZERO);
        for parcel in body.markers..body.points {
            let (area, arm) = (f64::from(body.weights[parcel]), vector(0, parcel));
            let momentum = |velocity: DVec2| area * velocity.extend(arm.perp_dot(velocity));
            own += momentum(velocity.truncate() + velocity.z * arm.perp() + vector(2, parcel));
            enclosed += momentum(self.at(pose.truncate() + arm).truncate());
        }
        BodyState {
            pose: body.home,
            velocity: velocity.as_vec3(),
            momentum: body.density * own.as_vec3(),
            enclosed: enclosed.as_vec3(),
            ..BodyState::default()
        }
    }

    pub fn memory(&self) -> Memory {
        let scene = &self.world.scene;
        let biases = |(side, cell): (usize, IVec2)| {
            let populations = self.populations(self.at(cell.as_dvec2() + 0.5), DVec2::ZERO);
            entering(side)
                .map(|direction| populations[direction] - ABSORBING_GAIN * populations[opposite(direction)])
                .into()
        };
        Memory {
            marker_forces: vec![Vec2::ZERO; scene.bodies.iter().map(|body| body.markers).sum()],
            outflow_biases: scene.edges.outlets().map(biases).collect(),
        }
    }

    /// Fills the lattice's rows, which must be asked for in order.
    pub fn rows(&self) -> impl FnMut(usize, &mut [f32]) {
        let [nx, ny] = self.world.scales.cells;
        let uniform = (self.flow.is_uniform() && self.impulse.is_none())
            .then(|| self.populations(self.at(DVec2::ZERO), DVec2::ZERO));
        let sample = move |y: usize| (0..nx).map(|x| self.at(dvec2(x as f64, y as f64) + 0.5)).collect::<Vec<_>>();
        let mut near = [sample(0), sample(0), sample(0)];
        move |y, row| {
            let (planes, forces) = row.split_at_mut(9 * nx);
            forces.fill(0.0);
            if let Some(populations) = uniform {
                planes.chunks_exact_mut(nx).zip(populations).for_each(|(plane, population)| plane.fill(population));
                return;
            }
            near.rotate_left(1);
            near[2] = sample(y + 1);
            let rise = ((y + 1).min(ny - 1) - y.saturating_sub(1)) as f64;
            for x in 0..nx {
                let (left, right) = (x.saturating_sub(1), (x + 1).min(nx - 1));
                let along_x = (near[1][right] - near[1][left]) / (right - left) as f64;
                let along_y = (near[2][x] - near[0][x]) / rise;
                let strain = dvec2(along_x.x - along_y.y, along_y.x + along_x.y);
                for (plane, population) in self.populations(near[1][x], strain).into_iter().enumerate() {
                    planes[plane * nx + x] = population;
                }
            }
        }
    }
}
