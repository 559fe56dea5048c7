//! A case in lattice units: all that a back end needs to know of a world that does not change as it runs.

use std::sync::Arc;

use glam::{DVec2, DVec3, IVec2, Vec2, Vec3};

use crate::Scales;
use crate::case::{Body, Case, Profile};
use crate::edges::{Edge, Edges};
use crate::geometry::Mesh;
use crate::motion::Track;
use crate::pose::Pose;
use crate::units::Units;

/// The relaxation time of the third moments exceeds that of the shear stress by this many cells a step at the case's
/// top speed. It damps the modes that make plain BGK unstable, and it shrinks with the step, as all other rates do.
const THIRD_MOMENT_DAMPING: f64 = 0.4;
/// The same for the bulk stress and the fourth moment, which damps sound. Rates that did not shrink with the step
/// would add a numerical drag that grows as the step is shortened.
const BULK_DAMPING: f64 = 2.5;
/// The product of the two relaxation times, each less a half, at which bounce-back walls are exact for a parabola.
const EXACT_WALL_PRODUCT: f64 = 3.0 / 16.0;
/// Half the mean distance between two cells drawn from the kernel.
const KERNEL_KINK: f64 = 0.265;
/// In each step a marker's force loses the part that is this over the viscosity. The loss stops forces that cancel
/// on the grid from growing without bound. It lets a little fluid through, and in this form that leak is a fixed
/// fraction of the wall law's slip: the same at any time step, and smaller on a finer grid.
const LEAK: f64 = 3.5e-5;
const LEAST_AND_MOST_LOSS: [f64; 2] = [1.0 / 256.0, 1.0];

/// A body has this many planes of weights, each as long as its padded list of points.
pub const WEIGHT_PLANES: usize = 4;

#[derive(Clone, Debug, PartialEq)]
pub struct Scene {
    pub edges: Edges,
    pub collision: Collision,
    pub passes: u32,
    /// The part of a marker's force that is carried into the next step.
    pub force_memory: f32,
    pub bodies: Vec<SceneBody>,
    pub probes: Vec<SceneProbe>,
    /// The body that the window follows, and 1 for each axis along which it may.
    pub follow: Option<(usize, IVec2)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Collision {
    /// The part of the shear stress's departure from equilibrium that survives a collision.
    pub shear_kept: f32,
    /// The same for the third moments.
    pub third_kept: f32,
    /// The same for the bulk stress and the fourth moment.
    pub bulk_kept: f32,
    pub acceleration: Vec2,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SceneBody {
    /// The padded number of markers, which come first among the points.
    pub markers: usize,
    /// The padded number of markers and parcels.
    pub points: usize,
    /// For a marker: the force that corrects a unit error of normal velocity; the same along the tangent; the
    /// slip velocity that a unit tangential force allows; and its outward speed in a unit flow through the jets.
    /// For a parcel: its area, then zeros. For padding: zeros.
    pub weights: Arc<[f32]>,
    /// If not, its points need placing only once.
    pub moves: bool,
    /// 1 for each of x, y and the angle that forces decide, and 0 for the others.
    pub free: Vec3,
    /// Over the fluid's.
    pub density: f32,
    /// Weight less buoyancy, for each unit of area.
    pub weight: Vec2,
    pub spring: Vec3,
    pub damper: Vec3,
    /// Where the springs pull to, and where a following window keeps the body.
    pub home: Pose,
    /// The inverses of mass and inertia on the free axes, with some added mass: they scale the contact force.
    pub mobility: Vec3,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SceneProbe {
    pub body: Option<usize>,
    /// From the body's pivot in its frame, or else from the origin of the case. It bends with a gait, and so may
    /// change before each advance.
    pub offset: Vec2,
    /// The offset while the body is straight.
    pub rest: DVec2,
}

impl Scene {
    pub fn new(case: &Case, scales: &Scales, meshes: &[Arc<Mesh>], tracks: &[Track]) -> Self {
        let units = scales.units(case);
        let side = |index: usize| {
            let side = case.domain.sides()[index];
            let ramp = side.ramp.unwrap_or_else(|| case.default_ramp(index, scales)) / units.time;
            let (speed, parabolic) = ((side.speed / units.speed()) as f32, side.profile == Profile::Parabolic);
            Edge { kind: side.kind, speed, parabolic, ramp: ramp as f32 }
        };
        let shear = scales.relaxation_time - 0.5;
        let third = (shear + THIRD_MOMENT_DAMPING * scales.speed / units.speed()).min(EXACT_WALL_PRODUCT / shear);
        let kept = |time: f64| (1.0 - 1.0 / (time + 0.5)) as f32;
        // The lattice's own response to a point force sharpens the kink (Ginzburg and d'Humières, 2003).
        let kink = KERNEL_KINK + (3.0 - 8.0 * shear * third) / 24.0;
        let bodies: Vec<SceneBody> = (case.bodies.iter().zip(meshes).zip(tracks))
            .map(|((body, mesh), track)| SceneBody::new(case, body, mesh, track, &units, kink))
            .collect();
        let probes = case.probes.iter().map(|probe| {
            let body = probe.body.as_ref().and_then(|name| case.body_index(name));
            let frame = body.map_or(DVec3::ZERO, |body| bodies[body].home.precise());
            let offset = DVec2::from_angle(-frame.z).rotate(probe.position / units.length - frame.truncate());
            SceneProbe { body, offset: offset.as_vec2(), rest: offset }
        });
        let followed = case.domain.follow.as_ref().and_then(|name| case.body_index(name));
        Self {
            edges: Edges { cells: scales.cells.map(|cells| cells as i32).into(), sides: [0, 1, 2, 3].map(side) },
            collision: Collision {
                shear_kept: kept(shear),
                third_kept: kept(third),
                acceleration: (case.fluid.acceleration / units.acceleration()).as_vec2(),
                bulk_kept: kept((shear + BULK_DAMPING * scales.speed / units.speed()).min(shear.max(0.5))),
            },
            passes: case.numerics.forcing_passes,
            force_memory: (1.0 - (3.0 * LEAK / shear).clamp(LEAST_AND_MOST_LOSS[0], LEAST_AND_MOST_LOSS[1])) as f32,
            probes: probes.collect(),
            follow: followed.map(|body| (body, case.following_axes().map(i32::from).into())),
            bodies,
        }
    }
}

impl SceneBody {
    fn new(case: &Case, body: &Body, mesh: &Mesh, track: &Track, units: &Units, kink: f64) -> Self {
        let [markers, points] = mesh.padded();
        let viscosity = case.fluid.kinematic_viscosity / units.viscosity();
        let mut weights = vec![0.0; WEIGHT_PLANES * points];
        for (index, marker) in mesh.markers.iter().enumerate() {
            // Half of the largest stable gain, which leaves room for another body's markers close by.
            let gain = 1.0 / marker.row_sum;
            let slip = (kink * (1.0 + marker.opposite_face) - marker.depth).max(0.0) / (viscosity * marker.arc);
            for (plane, weight) in [gain, 1.0 / (1.0 / gain + slip), slip].into_iter().enumerate() {
                weights[plane * points + index] = weight as f32;
            }
        }
        let blowing = body.jets.iter().flat_map(|jets| jets.profile(mesh));
        weights[3 * points..].iter_mut().zip(blowing).for_each(|(weight, speed)| *weight = speed as f32);
        for (weight, parcel) in weights[markers..].iter_mut().zip(&mesh.parcels) {
            *weight = parcel.area as f32;
        }
        let free = DVec3::from(body.free_axes().map(f64::from));
        let density = body.density.map_or(1.0, |density| density / units.density);
        let outline = &mesh.figure.outline;
        let inertia = DVec2::splat(outline.area()).extend(outline.second_moment(mesh.figure.pivot));
        let stiffness = DVec2::splat(units.pressure()).extend(units.energy());
        let start = (body.position / units.length).extend(body.angle_deg.to_radians());
        Self {
            markers,
            points,
            weights: weights.into(),
            moves: body.moves(),
            free: free.as_vec3(),
            density: density as f32,
            weight: ((density - 1.0) * case.fluid.gravity / units.acceleration()).as_vec2(),
            spring: (DVec3::from(body.spring) / stiffness).as_vec3(),
            damper: (DVec3::from(body.damper) / stiffness / units.time).as_vec3(),
            home: Pose::new(start + track.displacement(0.0)),
            mobility: (free / ((density + 0.5) * inertia)).as_vec3(),
        }
    }
}
