//! Measured motions: poses and midlines against time.

use finwake_solver::case::Midline;
use glam::DVec2;

use crate::{BadInput, Table};

const TIME: &[&str] = &["time", "t", "seconds", "timestamp"];

/// The names of a pose's columns, in the order of a motion's axes.
pub const AXES: [&[&str]; 3] = [
    &["x", "surge"],
    &["y", "heave"],
    &["angledeg", "angle", "pitch", "theta", "heading", "rotation", "orientation", "yaw"],
];

fn has_word(table: &Table, column: usize, words: &[&str]) -> bool {
    table.heading(column).split(|letter: char| !letter.is_alphabetic()).any(|word| words.contains(&word))
}

/// Trackers often count milliseconds, and cases hardly ever do.
fn ticks_a_second(table: &Table, column: usize) -> f64 {
    if has_word(table, column, &["ms", "msec", "milliseconds"]) { 1000.0 } else { 1.0 }
}

/// Time and displacement along one of the [`AXES`], in order of time.
pub fn read_displacements(table: &Table, axis: usize) -> Result<Vec<DVec2>, BadInput> {
    let columns = table.columns([TIME, AXES[axis]])?;
    if table.find(&["frame"]) == Some(columns[0]) {
        return Err(table.error("it counts frames; add a column `time`, which is the frame over the frame rate"));
    }
    let unit = DVec2::new(ticks_a_second(table, columns[0]), 1.0);
    let mut rows: Vec<DVec2> = table.numbers(columns)?.into_iter().map(|row| DVec2::from(row) / unit).collect();
    rows.sort_by(|a, b| a.x.total_cmp(&b.x));
    if axis == 2 {
        let radians = has_word(table, columns[1], &["rad", "rads", "radian", "radians"]);
        let mut before = None;
        for row in &mut rows {
            let angle = if radians { row.y.to_degrees() } else { row.y };
            // Trackers wrap a heading at a whole turn.
            row.y = before.map_or(angle, |before: f64| angle - 360.0 * ((angle - before) / 360.0).round_ties_even());
            before = Some(row.y);
        }
    }
    Ok(rows)
}

/// One beat of midlines, from a row for each point (`time, x, y`) or a row for each time (`time, x1, y1, x2, …`).
pub fn read_midlines(table: &Table, period: f64) -> Result<Vec<Midline>, BadInput> {
    let time = table.find(TIME).or_else(|| table.find(&["frame", "phase"])).unwrap_or(table.used()[0]);
    let named = |letter: &str| -> Vec<usize> {
        let mut columns: Vec<usize> =
            table.used().iter().copied().filter(|column| has_word(table, *column, &[letter])).collect();
        // Numbered points go by their numbers, and named ones by their order.
        let number = |column: &usize| {
            table.heading(*column).replace(|letter: char| !letter.is_ascii_digit(), "").parse::<u64>().ok()
        };
        if columns.iter().all(|column| number(column).is_some()) {
            columns.sort_by_key(number);
        }
        columns
    };
    let (xs, ys) = (named("x"), named("y"));
    let others: Vec<usize> = table.used().iter().copied().filter(|column| *column != time).collect();
    let pairs: Vec<[usize; 2]> = if xs.len() >= 3 && xs.len() == ys.len() {
        xs.into_iter().zip(ys).map(Into::into).collect()
    } else if xs.is_empty() && others.len() >= 6 && others.len().is_multiple_of(2) {
        others.as_chunks().0.to_vec()
    } else {
        let [_, x, y] = table.columns([&[TIME, &["frame", "phase"]].concat(), &["x", "s"], &["y"]])?;
        vec![[x, y]]
    };
    let order = table.find(&["point", "marker", "s"]).filter(|column| table.numbers([*column]).is_ok());
    let (mut points, ticks) = (Vec::new(), ticks_a_second(table, time));
    for row in table.rows() {
        let place = order.map_or(Ok(0.0), |column| table.number(row, column))?;
        for [x, y] in &pairs {
            points.push((
                table.number(row, time)? / ticks,
                place,
                DVec2::new(table.number(row, *x)?, table.number(row, *y)?),
            ));
        }
    }
    points.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
    let midline =
        |points: &[(f64, f64, DVec2)]| Midline { time: points[0].0, points: points.iter().map(|p| p.2).collect() };
    let mut midlines: Vec<Midline> = points.chunk_by(|a, b| a.0 == b.0).map(midline).collect();
    let (start, span) = (midlines[0].time, midlines[midlines.len() - 1].time - midlines[0].time);
    let beats = half_beats(&midlines) as f64 / 2.0;
    if span > 1.05 * period
        && (span / period - beats).abs() <= 0.5 + 0.1 * beats
        && (beats > 1.0 || span < 1.6 * period)
    {
        midlines.retain(|midline| midline.time < start + period * (1.0 - 1e-3));
    } else if beats > 1.0 {
        return Err(table.error(format!(
            "the tail beats about {beats} times in a time of {span}, which does not fit a period of {period}; keep one \
             beat of the table, or give the period that was measured"
        )));
    }
    Ok(midlines)
}

/// How often the tail crosses from well on one side of its range to well on the other.
fn half_beats(midlines: &[Midline]) -> usize {
    let swing = |Midline { points, .. }: &Midline| {
        let (nose, middle, tail) = (points[0], points[points.len() / 2], points[points.len() - 1]);
        (middle - nose).normalize_or_zero().perp_dot((tail - nose).normalize_or_zero())
    };
    let swings: Vec<f64> = midlines.iter().map(swing).collect();
    let [low, high] = [f64::min, f64::max].map(|extreme| swings.iter().copied().reduce(extreme).unwrap_or_default());
    let offsets = swings.iter().map(|swing| swing - (low + high) / 2.0);
    let mut sides: Vec<bool> = offsets.filter(|offset| offset.abs() > (high - low) / 4.0).map(|o| o > 0.0).collect();
    sides.dedup();
    sides.len().saturating_sub(1)
}
