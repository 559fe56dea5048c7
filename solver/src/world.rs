//! What the host keeps of one world, and its readings in the case's units.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3};
use serde::{Deserialize, Serialize};

use crate::backend::Status;
use crate::case::{Case, SIDE_NAMES, advice};
use crate::geometry::{Figure, Mesh};
use crate::motion::Track;
use crate::scene::Scene;
use crate::units::Units;
use crate::{BodyReading, Error, Exit, Failure, Fields, Load, ProbeReading, Scales};

/// Cubics through this many keyframes a period give accelerations to 0.3 %.
const KEYFRAMES_PER_CYCLE: f64 = 32.0;
const LONGEST_KEYFRAME_INTERVAL: f64 = 256.0;

/// A body's sums over the parts of an advance, in lattice units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Totals {
    steps: u64,
    impulse: DVec3,
    energy: f64,
    touched: bool,
    /// Since time zero.
    work: f64,
}

#[derive(Clone)]
pub(crate) struct World {
    pub case: Case,
    pub scales: Scales,
    pub units: Units,
    pub scene: Scene,
    pub meshes: Vec<Arc<Mesh>>,
    pub tracks: Vec<Track>,
    pub status: Status,
    pub totals: Vec<Totals>,
    pub failure: Option<Failure>,
}

impl World {
    /// Reuses any of the `known` meshes that fit. The status is left for the caller to set.
    pub fn new(case: &Case, scales: Scales, known: &[Arc<Mesh>]) -> Self {
        let units = scales.units(case);
        let mut meshes: Vec<Arc<Mesh>> = Vec::new();
        for (index, body) in case.bodies.iter().enumerate() {
            let figure = Figure::new(body, units.length);
            let recent = meshes.iter().rev().take(8);
            let same = known.get(index).into_iter().chain(recent).find(|mesh| mesh.figure == figure).cloned();
            meshes.push(same.unwrap_or_else(|| Arc::new(Mesh::new(figure))));
        }
        let tracks = case.bodies.iter().zip(&meshes).map(|(body, mesh)| {
            let interval = body.shortest_change().unwrap_or(f64::INFINITY) / units.time / KEYFRAMES_PER_CYCLE;
            let longest =
                if body.motion == Default::default() && body.jets.is_none() { LONGEST_KEYFRAME_INTERVAL } else { 8.0 };
            let mut track = Track::new(body, mesh.clone(), &units, interval.round().clamp(1.0, longest) as u32);
            track.cover(0, 0);
            track
        });
        let tracks: Vec<Track> = tracks.collect();
        let scene = Scene::new(case, &scales, &meshes, &tracks);
        let totals = vec![Totals::default(); tracks.len()];
        Self {
            case: case.clone(),
            scales,
            units,
            scene,
            meshes,
            tracks,
            status: Status::default(),
            totals,
            failure: None,
        }
    }

    /// A world of another case that can take this one's place in a back end.
    pub fn successor(&self, case: &Case) -> Result<Self, Error> {
        let mut case = case.clone();
        case.time.step.get_or_insert(self.scales.time_step);
        let new = Self::new(&case, case.check()?, &self.meshes);
        let size = |world: &Self| {
            let points: Vec<_> = world.scene.bodies.iter().map(|body| (body.markers, body.points)).collect();
            (world.scales.cells, points, world.scene.probes.len(), world.scene.passes)
        };
        if size(&new) != size(self) {
            let message = "worlds in one simulation must share their grid, shapes, probes and forcing passes; \
                           start another simulation for this case";
            return Err(Error::Mismatch(message.into()));
        }
        Ok(new)
    }

    pub fn time(&self) -> f64 {
        f64::from(self.status.step) * self.units.time
    }

    /// Puts the probes that ride on bending bodies where they are at `step`.
    pub fn bend_probes(&mut self, step: u32) {
        for riders in self.scene.probes.chunk_by_mut(|a, b| a.body == b.body) {
            let Some(body) = riders[0].body else { continue };
            let offsets = self.tracks[body].carry(riders.iter().map(|probe| probe.rest), step.into());
            riders.iter_mut().zip(offsets).for_each(|(probe, offset)| probe.offset = offset.as_vec2());
        }
    }

    pub fn begin_advance(&mut self) {
        for totals in &mut self.totals {
            *totals = Totals { work: totals.work, ..Totals::default() };
        }
    }

    /// Takes the sums that the back end made over `steps` steps, and leaves them at zero.
    pub fn gather(&mut self, steps: u32) {
        for (totals, body) in self.totals.iter_mut().zip(&mut self.status.bodies) {
            totals.steps += u64::from(steps);
            totals.impulse += std::mem::take(&mut body.impulse).as_dvec3();
            totals.energy += f64::from(std::mem::take(&mut body.energy));
            totals.work += f64::from(std::mem::take(&mut body.work));
            totals.touched |= std::mem::take(&mut body.touched);
        }
    }

    pub fn body(&self, index: usize) -> BodyReading {
        let (units, body, totals) = (&self.units, &self.status.bodies[index], &self.totals[index]);
        let load = |load: DVec3, power: f64| Load {
            force: load.truncate() * units.force(),
            torque: load.z * units.energy(),
            power: power * units.power(),
        };
        let (pose, velocity, steps) = (body.pose.precise(), body.velocity.as_dvec3(), totals.steps.max(1) as f64);
        BodyReading {
            position: pose.truncate() * units.length,
            angle: pose.z,
            velocity: velocity.truncate() * units.speed(),
            omega: velocity.z / units.time,
            phase: self.tracks[index].phase(self.status.step.into()),
            load: load(body.load.as_dvec3(), body.power.into()),
            mean_load: load(totals.impulse / steps, totals.energy / steps),
            work: totals.work * units.energy(),
            touched: totals.touched,
            exit: (body.exit)
                .map(|(step, side)| Exit { time: f64::from(step) * units.time, side: SIDE_NAMES[usize::from(side)] }),
        }
    }

    /// From a body's frame in cells to the case's coordinates.
    fn place(&self, body: Option<usize>) -> impl Fn(DVec2) -> DVec2 {
        let pose = body.map_or(DVec3::ZERO, |body| self.status.bodies[body].pose.precise());
        let (rotation, cell) = (DVec2::from_angle(pose.z), self.units.length);
        move |point| (pose.truncate() + rotation.rotate(point)) * cell
    }

    pub fn probe(&self, index: usize) -> ProbeReading {
        let (probe, Vec3 { x, y, z }) = (self.scene.probes[index], self.status.probes[index]);
        ProbeReading {
            position: self.place(probe.body)(probe.offset.as_dvec2()),
            velocity: DVec2::new(x.into(), y.into()) * self.units.speed(),
            pressure: f64::from(z) * self.units.pressure(),
        }
    }

    pub fn outline(&self, index: usize) -> Vec<DVec2> {
        let step = self.status.bodies[index].exit.map_or(self.status.step, |(step, _)| step);
        self.tracks[index].outline(step.into()).into_iter().map(self.place(Some(index))).collect()
    }

    /// Says where the flow in `fields` has blown up, and what would prevent it.
    pub fn diagnose(&self, fields: &Fields) -> Failure {
        let nx = fields.cells[0];
        let centre =
            |index: usize| fields.origin + (DVec2::new((index % nx) as f64, (index / nx) as f64) + 0.5) * fields.cell;
        let speeds = || fields.velocity.iter().map(|&[x, y]| x.hypot(y)).enumerate();
        let lost: Vec<DVec2> =
            speeds().filter(|(_, speed)| !speed.is_finite()).map(|(index, _)| centre(index)).collect();
        let fastest = speeds().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(index, _)| index);
        let position = if lost.is_empty() { centre(fastest) } else { lost.iter().sum::<DVec2>() / lost.len() as f64 };
        let remedy = format!(
            "It outran the time step, or grew finer than the grid. Try time.step = {}; if that fails too, \
             domain.cell = {} or a higher viscosity",
            advice(self.scales.time_step / 2.0, f64::round),
            advice(self.scales.cell / 2.0, f64::round)
        );
        Failure { time: self.time(), position, remedy }
    }
}
