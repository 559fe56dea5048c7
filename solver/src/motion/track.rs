//! One body's keyframes.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3, dvec2};

use super::control::{Control, Controls};
use super::drive;
use super::gait::Wave;
use super::spline::Spline;
use crate::case::Body;
use crate::geometry::Mesh;
use crate::units::Units;

/// Half the interval, in steps, over which velocities are differenced.
const DIFFERENCE: f64 = 0.25;

/// A keyframe holds, for every point: x, y, their rates, and the tangent's x and y.
pub const POINT_PLANES: usize = 6;

/// A body's kinematics at one instant. Between two of them, cubics join positions and prescribed velocities.
#[derive(Clone, Debug)]
pub struct Keyframe {
    /// The prescribed velocity of x, y and the angle.
    pub velocity: Vec3,
    pub acceleration: Vec3,
    /// Through the jets. A line joins it from one keyframe to the next.
    pub jet_flow: f32,
    /// [`POINT_PLANES`] planes of all the mesh's padded points, in the body's frame, from the pivot.
    /// A rigid body's keyframes all share one.
    pub points: Arc<[f32]>,
}

/// A body's keyframes, which lie at whole multiples of `interval` steps.
#[derive(Clone, Debug)]
pub struct Track {
    pub interval: u32,
    /// The number of the first of `keyframes`.
    pub first: u32,
    pub keyframes: Vec<Keyframe>,
    mesh: Arc<Mesh>,
    controls: Controls,
    wave: Option<Wave>,
    tables: [Option<Spline>; 3],
    /// Whether the gait's recoil is taken out of the body's frame, in place and in angle. It is where the body
    /// is free, so that the frame follows its centroid and its mean axis.
    steadied: [bool; 2],
    rest: Arc<[f32]>,
}

impl Track {
    pub fn new(body: &Body, mesh: Arc<Mesh>, units: &Units, interval: u32) -> Self {
        let wave = body.gait.as_ref().map(Wave::new);
        let controls = Controls::new(body, wave.as_ref(), units);
        let tables = body.motion.axes().map(|drive| drive::table(drive?, units.time));
        let still: Vec<_> = mesh.points().map(|(point, tangent)| (point - mesh.figure.pivot, tangent)).collect();
        let [_, free_y, free_angle] = body.free_axes();
        let steadied = [free_y, free_angle].map(|free| free && body.pivot.is_none());
        let rest = planes(&still, &still);
        Self { interval, first: 0, keyframes: Vec::new(), mesh, controls, wave, tables, steadied, rest }
    }

    pub fn controls(&self) -> &Controls {
        &self.controls
    }

    pub fn set_controls(&mut self, controls: Controls) {
        self.controls = controls;
        self.keyframes.clear();
    }

    /// Blends `control` to `value`, in the case's units, over `duration` steps. The change starts just after the
    /// next keyframe, because the path to that one is already being followed.
    pub fn adjust(
        &mut self,
        control: Control,
        value: f64,
        units: &Units,
        step: u32,
        duration: f64,
    ) -> Result<(), &'static str> {
        let (blend, target) = self.controls.aim(control, value, units)?;
        let interval = f64::from(self.interval);
        let start = f64::from(step.next_multiple_of(self.interval)) + 2.0 * DIFFERENCE;
        blend.change(target, start - 2.0 * interval, start, duration.max(4.0 * interval));
        self.keyframes.clear();
        Ok(())
    }

    /// Holds the keyframes that the steps from `from` to `to` need: at least two.
    pub fn cover(&mut self, from: u32, to: u32) {
        let (first, last) = (from / self.interval, to.div_ceil(self.interval).max(from / self.interval + 1));
        let stale = first.checked_sub(self.first).map_or(usize::MAX, |stale| stale as usize);
        self.keyframes.drain(..stale.min(self.keyframes.len()));
        self.first = first;
        for number in first + self.keyframes.len() as u32..=last {
            self.keyframes.push(self.keyframe(f64::from(number) * f64::from(self.interval)));
        }
    }

    /// The prescribed displacement of x, y and the angle.
    pub fn displacement(&self, time: f64) -> DVec3 {
        let along =
            |axis: usize| Some(self.controls.drives[axis].as_ref()?.displacement(self.tables[axis].as_ref(), time));
        [0, 1, 2].map(|axis| along(axis).unwrap_or(0.0)).into()
    }

    /// The outline in the body's frame, from the pivot.
    pub fn outline(&self, time: f64) -> Vec<DVec2> {
        let figure = &self.mesh.figure;
        self.carry(figure.outline.0.iter().map(|&point| point - figure.pivot), time)
    }

    /// Where the gait has carried points, which are given from the pivot of the straight body.
    pub fn carry(&self, offsets: impl Iterator<Item = DVec2>, time: f64) -> Vec<DVec2> {
        let points = offsets.map(|offset| (offset + self.mesh.figure.pivot, DVec2::ZERO));
        self.bent(points, time).into_iter().map(|(point, _)| point).collect()
    }

    /// The gait's phase in radians, or zero without one.
    pub fn phase(&self, time: f64) -> f64 {
        self.controls.gait.as_ref().map_or(0.0, |gait| gait.phase_at(time))
    }

    fn keyframe(&self, time: f64) -> Keyframe {
        let [before, now, after] = [-DIFFERENCE, 0.0, DIFFERENCE].map(|offset| self.displacement(time + offset));
        let bent = |offset: f64| self.bent(self.mesh.points(), time + offset);
        Keyframe {
            velocity: ((after - before) / (2.0 * DIFFERENCE)).as_vec3(),
            acceleration: ((after - 2.0 * now + before) / (DIFFERENCE * DIFFERENCE)).as_vec3(),
            jet_flow: self.controls.jet_flow.as_ref().map_or(0.0, |flow| flow.value(time) as f32),
            points: if self.wave.is_some() { planes(&bent(-DIFFERENCE), &bent(DIFFERENCE)) } else { self.rest.clone() },
        }
    }

    /// Carries points of the figure at rest, and their tangents, along with the midline.
    fn bent(&self, points: impl Iterator<Item = (DVec2, DVec2)>, time: f64) -> Vec<(DVec2, DVec2)> {
        let figure = &self.mesh.figure;
        let Some((wave, controls)) = self.wave.as_ref().zip(self.controls.gait.as_ref()) else {
            return points.map(|(point, tangent)| (point - figure.pivot, tangent)).collect();
        };
        let segments = (figure.length.round() as usize).max(32);
        let midline = wave.midline(controls, time, segments);
        let carry = |point: DVec2| {
            let along = point.x / figure.length * segments as f64;
            let index = (along as usize).min(segments - 1);
            let (from, to, part) = (midline[index], midline[index + 1], along - index as f64);
            let direction = from.1.lerp(to.1, part.clamp(0.0, 1.0));
            (figure.length * from.0.lerp(to.0, part) + point.y * direction.perp(), direction)
        };
        let (mut centre, mut area, mut alignment) = (DVec2::ZERO, 0.0, DVec2::ZERO);
        for parcel in &self.mesh.parcels {
            let (rest, moved) = (parcel.position - figure.pivot, carry(parcel.position).0);
            (centre, area) = (centre + parcel.area * moved, area + parcel.area);
            alignment += parcel.area * dvec2(moved.dot(rest), moved.perp_dot(rest));
        }
        let origin = if self.steadied[0] { centre / area } else { figure.pivot };
        let turn = if self.steadied[1] { alignment.normalize() } else { DVec2::X };
        let place = |(point, tangent): (DVec2, DVec2)| {
            let (moved, direction) = carry(point);
            (turn.rotate(moved - origin), turn.rotate(direction.rotate(tangent)))
        };
        points.map(place).collect()
    }
}

/// A keyframe's planes, from its points just before and just after it.
fn planes(before: &[(DVec2, DVec2)], after: &[(DVec2, DVec2)]) -> Arc<[f32]> {
    let count = before.len();
    let mut planes = vec![0.0; POINT_PLANES * count];
    for (index, (before, after)) in before.iter().zip(after).enumerate() {
        let (position, tangent) = (before.0.midpoint(after.0), before.1.midpoint(after.1));
        let velocity = (after.0 - before.0) / (2.0 * DIFFERENCE);
        for (plane, value) in [position.x, position.y, velocity.x, velocity.y, tangent.x, tangent.y].iter().enumerate()
        {
            planes[plane * count + index] = *value as f32;
        }
    }
    planes.into()
}
