//! Recorded rows, read back, and means and periods of them.

use std::collections::HashMap;
use std::path::Path;

use anyhow::Result;
use finwake_record::{read_rows, rises};
use finwake_solver::DVec2;

use super::TABLES;

/// Longer tables are read as means of neighbouring rows.
const MOST_ROWS: usize = 1_000_000;

/// The columns of a row, after its name is left out. A probe's row has the time, its place, its velocity and pressure.
pub const TIME: usize = 0;
pub const POSITION: usize = 1;
pub const ANGLE: usize = 3;
pub const VELOCITY: usize = 4;
pub const FORCE: usize = 7;
pub const TORQUE: usize = 9;
pub const POWER: usize = 10;
pub const PROBE_VELOCITY: usize = 3;
pub const PROBE_PRESSURE: usize = 5;

pub type Row = [f64; 11];

pub fn pair(row: &Row, column: usize) -> DVec2 {
    DVec2::from_slice(&row[column..])
}

/// Each has a name and its rows. The bodies are followed by any marks.
pub struct Series {
    pub bodies: Vec<(String, Vec<Row>)>,
    pub probes: Vec<(String, Vec<Row>)>,
    pub tails: HashMap<String, Vec<Row>>,
}

impl Series {
    /// Takes the names in each table, and the number of times that have rows.
    pub fn read(folder: &Path, [bodies, probes, tails]: [Vec<String>; 3], times: usize) -> Result<Self> {
        let stride = (times * (bodies.len() + probes.len() + tails.len())).div_ceil(MOST_ROWS).max(1);
        let read = |table: usize, names: Vec<String>| -> Result<Vec<_>> {
            let rows =
                if names.is_empty() { Vec::new() } else { read_rows(&folder.join(TABLES[table].0), &names, stride)? };
            Ok(names.into_iter().zip(rows).collect())
        };
        Ok(Self { bodies: read(0, bodies)?, probes: read(1, probes)?, tails: read(2, tails)?.into_iter().collect() })
    }
}

/// The rows between two times, with interpolated ones at both ends.
pub struct Window(pub Vec<Row>);

impl Window {
    /// None if the rows cover none of the span.
    pub fn new(rows: &[Row], [from, to]: [f64; 2]) -> Option<Self> {
        let (from, to) = (from.max(rows.first()?[TIME]), to.min(rows.last()?[TIME]));
        let at = |time: f64| {
            let next = rows.partition_point(|row| row[TIME] < time).max(1);
            let (before, after) = (rows[next - 1], rows[next]);
            let part = (time - before[TIME]) / (after[TIME] - before[TIME]);
            let mut row: Row = std::array::from_fn(|column| before[column] + part * (after[column] - before[column]));
            row[TIME] = time;
            row
        };
        let inside = rows.iter().filter(|row| from < row[TIME] && row[TIME] < to).copied();
        (from < to).then(|| Self([at(from)].into_iter().chain(inside).chain([at(to)]).collect()))
    }

    pub fn span(&self) -> [f64; 2] {
        [self.0[0][TIME], self.0[self.0.len() - 1][TIME]]
    }

    pub fn duration(&self) -> f64 {
        self.span()[1] - self.span()[0]
    }

    pub fn mean(&self, value: impl Fn(&Row) -> f64) -> f64 {
        let area = |rows: &[Row]| (value(&rows[0]) + value(&rows[1])) / 2.0 * (rows[1][TIME] - rows[0][TIME]);
        self.0.windows(2).map(area).sum::<f64>() / self.duration()
    }

    pub fn mean_pair(&self, column: usize) -> DVec2 {
        DVec2::new(self.mean(|row| row[column]), self.mean(|row| row[column + 1]))
    }

    /// About the mean.
    pub fn rms(&self, value: impl Fn(&Row) -> f64) -> f64 {
        let mean = self.mean(&value);
        self.mean(|row| (value(row) - mean).powi(2)).sqrt()
    }

    pub fn largest(&self, value: impl Fn(&Row) -> f64) -> f64 {
        self.0.iter().map(value).fold(f64::NEG_INFINITY, f64::max)
    }

    /// From the least value to the largest.
    pub fn travel(&self, value: impl Fn(&Row) -> f64) -> f64 {
        self.largest(&value) + self.largest(|row| -value(row))
    }

    /// The period of a value that swings by more than `floor`, regularly, through two cycles or more and most of the window.
    pub fn period(&self, value: impl Fn(&Row) -> f64, floor: f64) -> Option<f64> {
        let (mean, rms) = (self.mean(&value), self.rms(&value));
        let rises = rises(&self.0.iter().map(|row| [row[TIME], value(row)]).collect::<Vec<_>>(), mean, rms);
        let [first, _, .., last] = rises[..] else { return None };
        let period = (last - first) / (rises.len() - 1) as f64;
        let misses = rises.windows(2).filter(|pair| ((pair[1] - pair[0]) / period - 1.0).abs() > 0.25).count();
        let lasting = last - first + 2.0 * period > 0.7 * self.duration();
        (rms > floor && lasting && 5 * misses < rises.len() - 1).then_some(period)
    }
}
