//! A run's animation, plots and tables.

use anyhow::Result;
use finwake_record::{FieldsFile, Painter, Plot, Report, View, spread};
use finwake_solver::Case;
use serde_json::{Map, Value};

use super::measures::{SHOWN, shown};
use super::series::{ANGLE, FORCE, POSITION, POWER, PROBE_PRESSURE, PROBE_VELOCITY, Row, TIME, TORQUE, VELOCITY};
use super::series::{Series, pair};
use crate::Folder;

const MOST_FRAMES: usize = 121;
const MOST_CURVES: usize = 8;
const MOST_PATHS: usize = 400;
const MOST_EVENTS: usize = 10;

pub fn write(
    folder: &Folder,
    case: &Case,
    series: &Series,
    summary: &Map<String, Value>,
    report: &mut Report,
) -> Result<()> {
    for remark in remarks(summary) {
        report.warning(remark);
    }
    let file = FieldsFile::open(&folder.path().join("fields.h5"))?;
    folder.write("fields.xdmf", file.xdmf())?;
    let (view, frames) = (View::default(), file.times.len());
    if frames > 0 {
        let painter = Painter::for_frames(&file, &view, 0..frames)?;
        folder.stream("vorticity.gif", |gif| {
            painter.gif(&file, &spread(0..frames, MOST_FRAMES), gif, |time, still| _ = report.frame(time, still))
        })?;
    }
    if !case.bodies.is_empty() {
        plot_paths(&file, series, report)?;
        tabulate(report.heading("Bodies"), &summary["bodies"], "body");
        report.text(
            "Means over the window. Coefficients are forces over ½ × density × speed² × length, with the reference \
             speed and length, and drag is along the oncoming flow. Set output.average, output.reference_speed and \
             output.reference_length to change them.",
        );
        plot_bodies(case, series, report);
    }
    if !case.probes.is_empty() {
        tabulate(report.heading("Probes"), &summary["probes"], "probe");
        for (name, column) in [("vx", PROBE_VELOCITY), ("vy", PROBE_VELOCITY + 1), ("pressure", PROBE_PRESSURE)] {
            report.plot(&format!("probe-{name}"), &history("At the probes", name, &series.probes, column));
        }
    }
    report.heading("Scales").facts([
        ("grid", format!("{} × {} cells of {}", summary["cells"][0], summary["cells"][1], shown(&summary["cell"]))),
        ("steps", format!("{} of {}", summary["steps"], shown(&summary["time_step"]))),
        ("Reynolds number", shown(&summary["reynolds"])),
        ("Reynolds number of a cell", shown(&summary["cell_reynolds"])),
        ("largest Mach number on the lattice", shown(&summary["max_mach"])),
        ("relaxation time", shown(&summary["relaxation_time"])),
    ]);
    report.code("The case, with its defaults filled in", toml::to_string(case)?);
    Ok(())
}

/// A summary's events and warnings, as sentences.
pub fn remarks(summary: &Map<String, Value>) -> Vec<String> {
    let list = |key: &str| summary.get(key).and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
    let hidden = list("events").len().saturating_sub(MOST_EVENTS);
    let events = list("events")[hidden..].iter().map(|event| &event["text"]);
    let note = (hidden > 0).then(|| format!("summary.json lists {hidden} earlier events."));
    note.into_iter().chain(events.chain(list("warnings")).map(shown)).collect()
}

/// A row for each measure that applies to any of the bodies or probes, and a column for each of them.
pub fn measures_table(named: &Value, kind: &str, most: usize) -> Vec<Vec<String>> {
    let named: Vec<_> = named.as_object().into_iter().flatten().take(most).collect();
    let scales = [
        ("reynolds", "Reynolds number"),
        ("reference_speed", "reference speed"),
        ("reference_speed_from", "taken from"),
        ("reference_length", "reference length"),
        ("window", "window"),
        ("settled", "settled within it"),
        ("contact", "touched a wall or a body"),
    ];
    let cell = |value: &Value| match value.as_array() {
        Some(span) => format!("{} to {}", shown(&span[0]), shown(&span[1])),
        None => value.as_bool().map_or_else(|| shown(value), |yes| if yes { "yes" } else { "no" }.into()),
    };
    let applies = SHOWN.into_iter().chain(scales).filter(|(key, _)| named.iter().any(|one| !one.1[key].is_null()));
    let rows = applies
        .map(|(key, label)| [label.into()].into_iter().chain(named.iter().map(|one| cell(&one.1[key]))).collect());
    let names = [kind.into()].into_iter().chain(named.iter().map(|one| one.0.clone()));
    [names.collect()].into_iter().chain(rows).collect()
}

fn tabulate(report: &mut Report, named: &Value, kind: &str) {
    let mut rows = measures_table(named, kind, usize::MAX);
    if rows[0].len() > MOST_CURVES {
        rows = (0..rows[0].len()).map(|column| rows.iter().map(|row| row[column].clone()).collect()).collect();
    }
    report.table(&rows[0], &rows[1..]);
}

fn plot_paths(file: &FieldsFile, series: &Series, report: &mut Report) -> Result<()> {
    let moved = |rows: &[Row]| rows.iter().any(|row| pair(row, POSITION) != pair(&rows[0], POSITION));
    if !series.bodies.iter().any(|(_, rows)| moved(rows)) {
        return Ok(());
    }
    let (mut plot, count) = (Plot::new("Trajectories", "x", "y").equal_aspect(), series.bodies.len());
    let outlines = file.times.len().checked_sub(1).map_or(Ok(Vec::new()), |last| file.outlines(last))?;
    for ((name, rows), outline) in series.bodies.iter().zip(outlines).take(MOST_PATHS) {
        let stride = (rows.len() * count.min(MOST_PATHS) / 20_000).max(1);
        let path = rows.iter().step_by(stride).chain(rows.last()).map(|row| pair(row, POSITION));
        plot = plot.line(name, path).shape(name, outline);
    }
    report.plot("trajectories", &plot);
    Ok(())
}

fn plot_bodies(case: &Case, series: &Series, report: &mut Report) {
    let bodies = &series.bodies[..case.bodies.len().min(MOST_CURVES)];
    let plots = [
        ("Force along x", "fx", FORCE),
        ("Force along y", "fy", FORCE + 1),
        ("Torque about the pivot", "torque", TORQUE),
        ("Power given to the fluid", "power", POWER),
        ("Position along x", "x", POSITION),
        ("Position along y", "y", POSITION + 1),
        ("Angle", "angle_deg", ANGLE),
        ("Velocity along x", "vx", VELOCITY),
        ("Velocity along y", "vy", VELOCITY + 1),
    ];
    if bodies.len() < case.bodies.len() {
        report.text(format!("The plots show the first {MOST_CURVES} bodies; bodies.csv holds them all."));
    }
    for (title, name, column) in plots {
        if bodies.iter().any(|(_, rows)| rows.iter().any(|row| row[column] != rows[0][column])) {
            report.plot(name, &history(title, name, bodies, column));
        }
    }
}

/// A sudden start gives a spike of force that would flatten all the rest, so it is left to run off the plot.
fn history(title: &str, label: &str, named: &[(String, Vec<Row>)], column: usize) -> Plot {
    let named = &named[..named.len().min(MOST_CURVES)];
    let curve = |plot: Plot, (name, rows): &(String, Vec<Row>)| {
        plot.line(name, rows.iter().map(|row| (row[TIME], row[column])))
    };
    let plot = named.iter().fold(Plot::new(title, "time", label), curve);
    let [[least, most], [low, high]] = [usize::MAX, 20].map(|share| {
        let values = named.iter().flat_map(|(_, rows)| &rows[rows.len() / share..]).map(|row| row[column]);
        values.fold([0.0, 0.0], |[low, high]: [f64; 2], value| [low.min(value), high.max(value)])
    });
    let room = 0.25 * (high - low);
    if most - least > 12.0 * room { plot.y_range(least.max(low - room), most.min(high + room)) } else { plot }
}
