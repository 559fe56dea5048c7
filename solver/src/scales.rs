//! The speeds, lengths and times of a case, and the time step that follows from them.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3};
use serde::Serialize;

use crate::case::{Body, Case, Profile, SideKind};
use crate::geometry::Figure;
use crate::initial::InitialFlow;
use crate::motion::Wave;
use crate::units::{SOUND_SPEED, Units};

/// Cells a step at the case's pace, which keeps the error of compressibility in forces near 1 %.
const DEFAULT_PACE: f64 = 0.07;
/// The lattice viscosity at a relaxation time of 1, above which transients lose accuracy.
const LARGEST_DEFAULT_VISCOSITY: f64 = 1.0 / 6.0;
/// An oscillating body must be small beside the sound that it makes, however slowly it moves. It counts as
/// covering this many of its lengths in a period.
const LENGTHS_PER_CYCLE: f64 = 3.0;
/// The error in force that the domain's own notes may add at the forcing's frequency. Its harmonics add more.
const RINGING_ERROR: f64 = 0.005;
const FEWEST_DEFAULT_STEPS: f64 = 100.0;

/// What follows from a case without running it, in its own units.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Scales {
    /// `[nx, ny]`.
    pub cells: [usize; 2],
    pub cell: f64,
    pub time_step: f64,
    /// To the end of the case.
    pub steps: u64,
    pub relaxation_time: f64,
    /// The fastest of the inflows, the walls, the initial flow and the bodies' motions, tails and falls.
    pub speed: f64,
    /// Of `speed`.
    pub mach: f64,
    /// That of the longest body, or the domain's shorter side.
    pub length: f64,
    /// Of `length`, and of the mean inflow if there is one, or else `speed`.
    pub reynolds: f64,
    /// Of one cell and `speed`.
    pub cell_reynolds: f64,
    /// The shortest period, or time for `speed` to cross a body; at most the length of the run.
    pub shortest_time: f64,
    pub bodies: Vec<BodyScales>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct BodyScales {
    /// The diameter, the long axis or the chord.
    pub length: f64,
    pub thickness: f64,
    pub area: f64,
}

/// The speeds in a case.
#[derive(Clone, Copy, Debug, Default)]
struct Speeds {
    /// The fastest that anything is expected to move.
    real: f64,
    /// The speed that sound must far outrun. It is higher where the flow is squeezed or anything oscillates.
    pace: f64,
}

impl Speeds {
    fn include(&mut self, real: f64, pace: f64) {
        *self = Self { real: self.real.max(real), pace: self.pace.max(pace).max(real) };
    }
}

impl Scales {
    /// Takes a case whose values have passed their checks, and its bodies' figures in its units.
    pub(crate) fn new(case: &Case, figures: &[Figure], initial: &InitialFlow) -> Self {
        let (cell, viscosity) = (case.domain.cell, case.fluid.kinematic_viscosity);
        let bodies: Vec<_> = (figures.iter())
            .map(|figure| BodyScales {
                length: figure.length,
                thickness: figure.thickness(),
                area: figure.outline.area(),
            })
            .collect();
        let speeds = speeds(case, figures, &bodies, initial);
        let time_step = case.time.step.unwrap_or_else(|| default_step(case, speeds.pace));
        let length = bodies.iter().map(|body| body.length).reduce(f64::max).unwrap_or(case.domain.size.min_element());
        let inflows = case.domain.sides().into_iter().filter(|side| side.kind == SideKind::Inflow);
        let stream = inflows.map(|side| side.speed).reduce(f64::max).unwrap_or(speeds.real);
        let crossings = bodies.iter().map(|body| body.length).chain([length]).map(|length| length / speeds.real);
        let cycles = case.bodies.iter().zip(&bodies).flat_map(|(body, scales)| cycles(case, body, scales));
        Self {
            cells: (case.domain.size / cell).round().to_array().map(|cells| cells as usize),
            cell,
            time_step,
            steps: ((case.time.end / time_step - 1e-6).ceil() as u64).max(1),
            relaxation_time: 0.5 + 3.0 * viscosity * time_step / (cell * cell),
            speed: speeds.real,
            mach: speeds.real * time_step / cell / SOUND_SPEED,
            length,
            reynolds: stream * length / viscosity,
            cell_reynolds: speeds.real * cell / viscosity,
            shortest_time: crossings.chain(cycles).fold(case.time.end, f64::min),
            bodies,
        }
    }

    pub(crate) fn units(&self, case: &Case) -> Units {
        Units { length: self.cell, time: self.time_step, density: case.fluid.density }
    }
}

/// The longest step that is short enough and divides round times evenly.
fn default_step(case: &Case, pace: f64) -> f64 {
    let cell = case.domain.cell;
    let longest = (DEFAULT_PACE * cell / pace)
        .min(LARGEST_DEFAULT_VISCOSITY * cell * cell / case.fluid.kinematic_viscosity)
        .min(case.time.end / FEWEST_DEFAULT_STEPS);
    // The margin keeps the choice the same in every system of units.
    let longest = longest * (1.0 + 1e-9);
    let exponent = longest.log10().floor();
    let steps = ["8", "6.25", "5", "4", "3.125", "2.5", "2", "1.6", "1.25", "1"].into_iter();
    let mut steps = steps.filter_map(|digits| format!("{digits}e{exponent}").parse::<f64>().ok());
    steps.find(|&step| step <= longest).unwrap_or(longest)
}

fn speeds(case: &Case, figures: &[Figure], bodies: &[BodyScales], initial: &InitialFlow) -> Speeds {
    let mut speeds = Speeds::default();
    let mut stream: f64 = 0.0;
    for (index, side) in case.domain.sides().iter().enumerate() {
        let inflow = side.kind == SideKind::Inflow;
        let peak = side.speed.abs() * if inflow && side.profile == Profile::Parabolic { 1.5 } else { 1.0 };
        let across = 1 - index / 2;
        let width = |(body, figure): (&Body, &Figure)| {
            let [low, high] = figure.placed(DVec2::ZERO, body.angle_deg.to_radians()).bounds();
            (high - low)[across]
        };
        let blockage = case.bodies.iter().zip(figures).map(width).fold(0.0, f64::max) / case.domain.size[across];
        speeds.include(peak, if inflow { side.speed / (1.0 - blockage.min(0.8)) } else { 0.0 });
        stream = stream.max(if inflow { peak } else { 0.0 });
    }
    speeds.include(initial.top_speed(case.domain.size), 0.0);
    speeds.include(driven_speed(case, bodies), 0.0);
    let (mut weight, mut mass, mut area) = (0.0, 0.0, 0.0);
    for ((body, figure), scales) in case.bodies.iter().zip(figures).zip(bodies) {
        let [x, y, turn] = body.motion.axes().map(|drive| drive.map_or(0.0, |drive| drive.top_speed()));
        let rigid = DVec2::new(x, y).length() + body.velocity.length();
        let rim = (turn.to_radians() + body.omega.abs()) * figure.reach();
        let (tail, wave) = body.gait.as_ref().map_or((0.0, 0.0), |gait| {
            let amplitude = gait.amplitude.unwrap_or_else(|| Wave::new(gait).usual_amplitude());
            (
                TAU * amplitude * figure.length / gait.period,
                gait.wavelength.clamp(1.0, 2.0) * figure.length / gait.period,
            )
        });
        let fastest = rigid.max(rim).max(tail);
        speeds.include(fastest, DVec2::new(rigid.max(wave), rim + tail).length().max(wave).max(stream.hypot(fastest)));
        speeds.include(body.jets.as_ref().map_or(0.0, |jets| jets.top_speed(scales.thickness / 2.0)), 0.0);
        for cycle in rigid_cycles(case, body, scales) {
            speeds.include(0.0, LENGTHS_PER_CYCLE * figure.length / cycle);
        }
        speeds.include(0.0, sound_above_resonance(case, body, figure, scales) * DEFAULT_PACE / SOUND_SPEED);
        let buoyant = buoyant_gravity(case, body);
        let heaviness = body.density.map_or(1.0, |density| (density / case.fluid.density).max(1.0));
        speeds.include(fall_speed(case, buoyant, heaviness, scales.area, scales.thickness), 0.0);
        if buoyant > 0.0 {
            (weight, mass, area) = (weight + buoyant * scales.area, mass + heaviness * scales.area, area + scales.area);
        }
    }
    // Bodies that fall together draft, and at most fall like one disc that holds them all.
    if area > 0.0 {
        speeds.include(0.0, fall_speed(case, weight / area, mass / area, area, (4.0 * area / PI).sqrt()));
    }
    speeds
}

/// The speed of sound at which a body that is shaken from outside does not set the domain ringing.
///
/// Between two sides that reflect, the lowest note is `c / 2W`. Forcing at a fraction `r` of it changes the force by
/// about `coupling r² / (1 - r²)`, and forcing at the note itself by `π coupling` more in each cycle. A free swimmer
/// exerts no net force, and is exempt.
fn sound_above_resonance(case: &Case, body: &Body, figure: &Figure, scales: &BodyScales) -> f64 {
    let Some(cycle) = cycles(case, body, scales).reduce(f64::min) else { return 0.0 };
    let (sides, size) = (case.domain.sides(), case.domain.size);
    let [low, high] = figure.placed(DVec2::ZERO, body.angle_deg.to_radians()).bounds();
    let along = |axis: usize| {
        let absorbs = sides[2 * axis..][..2].iter().any(|side| matches!(side.kind, SideKind::Outflow | SideKind::Open));
        let anchored = !body.free_axes()[axis] || DVec3::from(body.spring)[axis] > 0.0;
        let coupling = PI * (high - low)[1 - axis].powi(2) / size.element_product();
        let rings = anchored && !absorbs && PI * coupling * case.time.end / cycle > RINGING_ERROR;
        let fraction = (RINGING_ERROR / (RINGING_ERROR + coupling)).sqrt().min(0.8);
        if rings { 2.0 * size[axis] / cycle / fraction } else { 0.0 }
    };
    along(0).max(along(1))
}

/// A free body's weight less buoyancy, for each unit of the mass of fluid that it displaces.
fn buoyant_gravity(case: &Case, body: &Body) -> f64 {
    let [x, y, angle] = body.free_axes();
    let swings = angle && body.pivot.is_some();
    let gravity = case.fluid.gravity * DVec2::new(f64::from(x || swings), f64::from(y || swings));
    body.density.map_or(0.0, |density| (density / case.fluid.density - 1.0).abs() * gravity.length())
}

/// The speed at which a cylinder's drag, Cd = 1 + 10 Re^(-2/3) (White, Viscous Fluid Flow), equals `force`, which
/// is per unit of fluid density.
fn speed_at_drag(force: f64, width: f64, viscosity: f64) -> f64 {
    let improve =
        |speed: f64| (2.0 * force / width / (1.0 + 10.0 * (speed * width / viscosity).powf(-2.0 / 3.0))).sqrt();
    (0..12).fold((2.0 * force / width).sqrt(), |speed, _| improve(speed))
}

/// The terminal speed, or less if the run or the domain is too short to reach it. `heaviness` is the inertia
/// over that of the displaced fluid.
fn fall_speed(case: &Case, gravity: f64, heaviness: f64, area: f64, width: f64) -> f64 {
    if gravity == 0.0 {
        return 0.0;
    }
    let endless = case.domain.follow.is_some() || case.domain.sides().iter().any(|s| s.kind == SideKind::Periodic);
    let height = if endless { f64::INFINITY } else { case.domain.size.max_element() };
    let free_fall = (gravity / heaviness * case.time.end).min((2.0 * gravity / heaviness * height).sqrt());
    speed_at_drag(gravity * area, width, case.fluid.kinematic_viscosity).min(free_fall)
}

/// The speed that the driving force reaches against walls and held bodies.
fn driven_speed(case: &Case, bodies: &[BodyScales]) -> f64 {
    let (sides, size, viscosity) = (case.domain.sides(), case.domain.size, case.fluid.kinematic_viscosity);
    let along = |axis: usize| {
        let acceleration = case.fluid.acceleration[axis].abs();
        let walls = sides[2 * (1 - axis)..][..2].iter().filter(|side| side.kind == SideKind::Wall).count();
        let poiseuille = acceleration * (size[1 - axis] / walls as f64).powi(2) / (2.0 * viscosity);
        let held = case.bodies.iter().zip(bodies).filter(|(body, _)| !body.free_axes()[axis]);
        let (count, width) = held.fold((0.0, 0.0), |(count, width), (_, body)| (count + 1.0, width + body.thickness));
        let share = acceleration * size.element_product() / count;
        let porous = if count > 0.0 { 1.5 * speed_at_drag(share, width / count, viscosity) } else { f64::INFINITY };
        (acceleration * case.time.end).min(poiseuille).min(porous)
    };
    along(0).hypot(along(1))
}

/// The periods of a body's prescribed motions and of its springs.
fn rigid_cycles(case: &Case, body: &Body, scales: &BodyScales) -> Vec<f64> {
    let mass = body.density.unwrap_or(0.0) * scales.area;
    let added = case.fluid.density * PI / 4.0 * scales.thickness.powi(2);
    let inertia = mass * scales.length.powi(2) / 16.0;
    let springs = [(body.spring.x, mass + added), (body.spring.y, mass + added), (body.spring.angle, inertia)];
    let springs = springs.into_iter().zip(body.free_axes()).filter(|((stiffness, _), free)| *free && *stiffness > 0.0);
    let drives = body.motion.axes().into_iter().filter_map(|drive| drive?.cycle());
    springs.map(|((stiffness, mass), _)| TAU * (mass / stiffness).sqrt()).chain(drives).collect()
}

fn cycles(case: &Case, body: &Body, scales: &BodyScales) -> impl Iterator<Item = f64> {
    rigid_cycles(case, body, scales).into_iter().chain(body.gait.as_ref().map(|gait| gait.period))
}
