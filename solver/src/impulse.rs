//! The flow that a body sets up when it starts at once, or when a stream starts at once round it.
//!
//! An incompressible fluid answers such a start with a potential flow, everywhere and immediately. The lattice would
//! answer with a bang, whose echoes spoil the forces for the rest of the run. So the start is rehearsed: gently, which
//! makes no sound, and so slowly and with so little viscosity that the flow is linear and has no wake. The result is
//! scaled up and added to the initial flow.

use glam::{DVec2, DVec3};

use crate::case::{Case, Drive, Fluid, Motion, Side, SideKind};
use crate::initial::InitialFlow;
use crate::world::World;
use crate::{Fields, Scales};

/// The rehearsal lasts this many steps for each cell of the longest body, or of the longer side if that is shorter.
const STEPS_A_BODY_CELL: f64 = 100.0;
const STEPS_A_SIDE_CELL: f64 = 6.0;
/// In cells: how far a body moves in it, and how far vorticity spreads.
const TRAVEL: f64 = 0.25;
const DIFFUSION: f64 = 0.1;
/// A start slower than this part of the case's top speed needs no rehearsal.
const FAINTEST: f64 = 0.01;

#[derive(PartialEq)]
pub(crate) struct Rehearsal {
    case: Case,
    scales: Scales,
    /// The real speeds over the rehearsed ones.
    magnification: f64,
    /// Of the bodies through the fluid, weighted by their lengths.
    mean_velocity: DVec2,
}

/// What a rehearsal adds to each cell's velocity and pressure, in the case's units.
pub(crate) struct Impulse {
    pub rehearsal: Rehearsal,
    pub fields: Fields,
}

impl Rehearsal {
    /// None if no held or driven axis of a body starts with a speed through the fluid.
    pub fn new(world: &World, flow: &InitialFlow) -> Option<Self> {
        let World { units, scales, .. } = world;
        let unit = DVec2::splat(units.length).extend(180.0 / std::f64::consts::PI);
        let starts = world.scene.bodies.iter().zip(&world.tracks).map(|(body, track)| {
            let pose = body.home.precise() * unit;
            let own = track.keyframes[0].velocity.as_dvec3() * unit / units.time;
            (pose, (own - flow.at(pose.truncate()).with_z(0.0)) * (DVec3::ONE - body.free.as_dvec3()))
        });
        let starts: Vec<(DVec3, DVec3)> = starts.collect();
        let moving = || starts.iter().zip(&scales.bodies).filter(|((_, velocity), _)| *velocity != DVec3::ZERO);
        let speeds = moving()
            .map(|((_, velocity), body)| velocity.truncate().length() + velocity.z.abs().to_radians() * body.length);
        let fastest = speeds.reduce(f64::max).filter(|&fastest| fastest > FAINTEST * scales.speed)?;
        let (longest, lengths) =
            moving().fold((0.0, 0.0), |(most, sum), (_, body)| (body.length.max(most), sum + body.length));
        let side = world.case.domain.size.max_element();
        let steps = ((STEPS_A_BODY_CELL * longest).min(STEPS_A_SIDE_CELL * side) / units.length).round();
        let duration = steps * units.time;
        let magnification = fastest * steps * units.time / (2.0 * TRAVEL * units.length);

        let mut case = world.case.clone();
        let still = |side: Side| Some(if side.kind == SideKind::Inflow { SideKind::Wall } else { side.kind }.into());
        [case.domain.left, case.domain.right, case.domain.bottom, case.domain.top] = case.domain.sides().map(still);
        let viscosity = DIFFUSION * DIFFUSION / steps;
        let kinematic_viscosity = viscosity * units.viscosity();
        case.fluid = Fluid { kinematic_viscosity, gravity: DVec2::ZERO, acceleration: DVec2::ZERO, ..case.fluid };
        (case.initial, case.domain.follow) = (None, None);
        for (body, &(pose, velocity)) in case.bodies.iter_mut().zip(&starts) {
            let velocity = velocity / magnification;
            let [x, y, angle_deg] =
                velocity.to_array().map(|speed| Some(Drive { speed, ramp: duration, ..Drive::default() }));
            let first = pose - velocity * duration / 2.0;
            (body.position, body.angle_deg) = (first.truncate(), first.z);
            (body.velocity, body.omega, body.motion) = (DVec2::ZERO, 0.0, Motion { x, y, angle_deg });
            (body.density, body.gait, body.jets) = (None, None, None);
        }
        let (speed, relaxation_time) = (fastest / magnification, 0.5 + 3.0 * viscosity);
        let scales = Scales { steps: steps as u64, speed, relaxation_time, ..scales.clone() };
        let mean_velocity = moving().map(|((_, velocity), body)| velocity.truncate() * body.length / lengths).sum();
        Some(Self { case, scales, magnification, mean_velocity })
    }

    /// A world to run to its end, in the place of `real`.
    pub fn world(&self, real: &World) -> World {
        World::new(&self.case, self.scales.clone(), &real.meshes)
    }
}

impl Impulse {
    /// In the cell that holds `point`. The pressure has Bernoulli's part for bodies that keep their mean velocity.
    pub fn at(&self, point: DVec2) -> DVec3 {
        let (Rehearsal { magnification, mean_velocity, case, .. }, fields) = (&self.rehearsal, &self.fields);
        let cell = (point / fields.cell).as_usizevec2();
        let index = cell.y * fields.cells[0] + cell.x;
        let velocity = magnification * DVec2::from(fields.velocity[index].map(f64::from));
        let bernoulli = case.fluid.density * velocity.dot(*mean_velocity - velocity / 2.0);
        velocity.extend(magnification * f64::from(fields.pressure[index]) + bernoulli)
    }
}
