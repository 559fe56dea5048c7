//! The figures that papers quote for a body or a probe. `docs/outputs.md` defines each.

use finwake_record::figures;
use finwake_solver::case::{Body, SideKind};
use finwake_solver::{Case, DVec2, Scales};
use serde_json::{Value, json};

use super::cadence::tidy;
use super::series::{FORCE, POSITION, POWER, PROBE_PRESSURE, PROBE_VELOCITY, Row, TIME, TORQUE, VELOCITY};
use super::series::{Series, Window, pair};

/// The measures that tables show, by their keys in the summary.
pub const SHOWN: [(&str, &str); 15] = [
    ("drag_coefficient", "drag coefficient"),
    ("thrust_coefficient", "thrust coefficient"),
    ("lift_coefficient", "lift coefficient"),
    ("rms_lift_coefficient", "rms lift coefficient"),
    ("peak_lift_coefficient", "peak lift coefficient"),
    ("frequency", "frequency"),
    ("strouhal", "Strouhal number"),
    ("amplitude", "sideways amplitude"),
    ("mean_speed", "mean speed"),
    ("power", "power"),
    ("efficiency", "efficiency"),
    ("cost_of_transport", "cost of transport"),
    ("mean_vx", "mean vx"),
    ("mean_vy", "mean vy"),
    ("mean_pressure", "mean pressure"),
];

/// Swings below this share of their scale are taken for noise.
const FAINTEST_SWING: f64 = 0.003;
/// A mean has settled if the window's two halves agree this well.
const SETTLED: f64 = 0.03;

/// A measure as a table shows it.
pub fn shown(value: &Value) -> String {
    value.as_f64().map_or_else(|| value.as_str().unwrap_or("-").into(), |number| figures(number, 4))
}

/// The case's window, or else the second half of the rows, cut to whole periods.
fn window(case: &Case, rows: &[Row], period: Option<f64>) -> Option<Window> {
    let (start, end) = (rows.first()?[TIME], rows.last()?[TIME]);
    let half = (end - start) / 2.0;
    let periods = period.map(|period| (half / period + 1e-6).floor() * period).filter(|span| *span > 0.0);
    Window::new(rows, case.output.average.unwrap_or([tidy(end - periods.unwrap_or(half)), end]))
}

fn stream(case: &Case) -> DVec2 {
    let sides = case.domain.sides().into_iter().zip([DVec2::X, -DVec2::X, DVec2::Y, -DVec2::Y]);
    sides.filter(|(side, _)| side.kind == SideKind::Inflow).map(|(side, inward)| side.speed * inward).sum()
}

/// The velocity of the fluid that meets a body, and where it was taken from.
fn approach(case: &Case, body: &Body, window: &Window, fastest: f64) -> (DVec2, &'static str) {
    let [x, y, _] = body.motion.axes().map(|drive| drive.map_or(0.0, |drive| drive.speed));
    let (given, travel) = (stream(case) - DVec2::new(x, y), window.mean_pair(VELOCITY));
    let peak = window.largest(|row| pair(row, VELOCITY).length());
    if given != DVec2::ZERO {
        (given, if x == 0.0 && y == 0.0 { "the inflow" } else { "the body's towing speed through the fluid" })
    } else if travel.length() > (0.1 * peak).max(0.01 * fastest) {
        (-travel, "the body's mean speed")
    } else {
        (case.fluid.acceleration.normalize_or(DVec2::X) * fastest, "the fastest speed in the case")
    }
}

/// Whether it has a gait or a prescribed motion.
pub fn is_driven(body: &Body) -> bool {
    body.gait.is_some() || body.motion != Default::default()
}

/// None if the body left, or the run stopped, before the window.
pub fn of_body(case: &Case, scales: &Scales, series: &Series, index: usize, steered: bool) -> Option<Value> {
    let rows = &series.bodies[index].1;
    let (body, size) = (&case.bodies[index], scales.bodies[index]);
    let drives = || body.motion.axes().into_iter().flatten();
    let periods = drives().filter_map(|drive| drive.period).chain(body.gait.as_ref().map(|gait| gait.period));
    let beat = periods.reduce(f64::max);
    let (free, driven) = (body.free_axes(), is_driven(body));
    let first = window(case, rows, beat.filter(|_| !steered))?;
    let (approach, source) = approach(case, body, &first, scales.speed);
    let speed = case.output.reference_speed.unwrap_or(approach.length());
    let length = case.output.reference_length.unwrap_or(size.length);
    let force_scale = 0.5 * case.fluid.density * speed * speed * length;
    let along = approach.normalize_or(DVec2::X);
    let across = along.perp() * along.perp().element_sum().signum();
    let (drag, lift) = (|row: &Row| pair(row, FORCE).dot(along), |row: &Row| pair(row, FORCE).dot(across));
    let period = (beat.filter(|_| !steered))
        .or_else(|| first.period(|row| pair(row, VELOCITY).dot(across), FAINTEST_SWING * speed))
        .or_else(|| first.period(lift, FAINTEST_SWING * force_scale));

    let window = window(case, rows, period)?;
    let (velocity, force) = (window.mean_pair(VELOCITY), window.mean_pair(FORCE));
    let sideways = |row: &Row| (pair(row, POSITION) - velocity * row[TIME]).dot(across);
    let tail = series.tails.get(&body.name).and_then(|rows| Window::new(rows, window.span()));
    let tail = tail.map(|tail| tail.travel(sideways)).filter(|travel| *travel > FAINTEST_SWING * length);
    let strouhal_length = period.map(|_| tail.unwrap_or(length));
    let amplitude = Some(window.travel(sideways) / 2.0).filter(|swing| period.is_some() && *swing > 1e-6 * length);
    let springs = [body.spring.x, body.spring.y];
    let travels = (0..2).any(|axis| {
        let towed = body.motion.axes()[axis].is_some_and(|drive| drive.speed != 0.0 || !drive.table.is_empty());
        towed || (free[axis] && springs[axis] == 0.0)
    });

    let power = window.mean(|row| row[POWER]);
    let free_in_plane = DVec2::new(free[0].into(), free[1].into());
    let swims = (free_in_plane * along).length() > 0.5;
    // The work of towing is what thrust would save, and no part of the cost of flapping.
    let flapping = power + (force * velocity).dot(DVec2::ONE - free_in_plane);
    let headway = (stream(case) - velocity).length();
    let useful = -force.dot(along) * headway;
    let mass = body.density.unwrap_or(0.0) * size.area;

    let [from, to] = window.span();
    let half = period.map_or(0.0, |period| (window.duration() / 2.0 / period + 1e-6).floor() * period);
    let half = if half > 0.0 { half } else { window.duration() / 2.0 };
    let [early, late] = [[from, from + half], [to - half, to]].map(|span| Window::new(rows, span));
    let (early, late) = early.zip(late)?;
    let (change, scale) = match swims && travels {
        true => (early.mean_pair(VELOCITY).distance(late.mean_pair(VELOCITY)), speed),
        false => (early.mean(drag) - late.mean(drag), force.length().max(window.rms(drag))),
    };
    let swing_change = period.map_or(0.0, |_| early.rms(lift) / late.rms(lift) - 1.0);
    let (start, end) = (rows.first()?, rows.last()?);
    Some(json!({
        "drag_coefficient": force.dot(along) / force_scale,
        "thrust_coefficient": driven.then(|| -force.dot(along) / force_scale),
        "lift_coefficient": force.dot(across) / force_scale,
        "rms_lift_coefficient": window.rms(lift) / force_scale,
        "peak_lift_coefficient": window.largest(lift) / force_scale,
        "frequency": period.map(f64::recip),
        "strouhal": period.zip(strouhal_length).map(|(period, length)| length / period / speed),
        "amplitude": amplitude,
        "mean_speed": travels.then(|| velocity.length()),
        "power": driven.then_some(power),
        "efficiency": (driven && !swims && useful > 0.0 && headway > 0.01 * speed && flapping > 0.0).then(|| useful / flapping),
        "cost_of_transport": (driven && swims && power > 0.0).then(|| power / mass / headway),
        "reynolds": speed * length / case.fluid.kinematic_viscosity,
        "mean_velocity": velocity,
        "mean_force": force,
        "mean_torque": window.mean(|row| row[TORQUE]),
        "displacement": pair(end, POSITION) - pair(start, POSITION),
        "reference_speed": speed,
        "reference_speed_from": case.output.reference_speed.map_or(source, |_| "output.reference_speed"),
        "reference_length": length,
        "strouhal_length": strouhal_length,
        "drag_direction": along + 0.0,
        "window": window.span(),
        "settled": change.abs() <= SETTLED * scale.max(FAINTEST_SWING * force_scale * f64::from(!(swims && travels)))
            && swing_change.abs() <= 2.0 * SETTLED,
    }))
}

pub fn of_probe(case: &Case, fastest: f64, rows: &[Row]) -> Option<Value> {
    let (first, across) = (window(case, rows, None)?, stream(case).normalize_or(DVec2::X).perp());
    let period = first.period(|row| pair(row, PROBE_VELOCITY).dot(across), FAINTEST_SWING * fastest);
    let window = window(case, rows, period)?;
    let velocity = window.mean_pair(PROBE_VELOCITY);
    Some(json!({
        "mean_vx": velocity.x,
        "mean_vy": velocity.y,
        "mean_pressure": window.mean(|row| row[PROBE_PRESSURE]),
        "frequency": period.map(f64::recip),
        "window": window.span(),
    }))
}
