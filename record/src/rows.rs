//! Tables such as `bodies.csv`: rows of a time, a name and numbers.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fs::File;
use std::io::{Seek, SeekFrom};
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::figures;

/// A user's text as a cell that a spreadsheet will not take for a formula.
pub fn csv_text(text: &str) -> Cow<'_, str> {
    let formula = text.starts_with(['=', '+', '-', '@', '\t', '\r']) && text.parse::<f64>().is_err();
    if formula { format!("'{text}").into() } else { text.into() }
}

/// The buffer is emptied after this many rows, before it can fill, so that a kill leaves only whole ones.
const ROWS_AT_ONCE: usize = 128;

pub struct RowWriter {
    csv: csv::Writer<File>,
    written: usize,
}

impl RowWriter {
    /// Keeps the first `length` bytes of the file, or writes the header if that is zero.
    pub fn open(path: &Path, header: &str, length: u64) -> Result<Self> {
        let mut file = File::options().write(true).create(true).truncate(false).open(path)?;
        ensure!(file.metadata()?.len() >= length, "it is shorter than when the checkpoint was made");
        file.set_len(length)?;
        file.seek(SeekFrom::End(0))?;
        let mut csv =
            csv::WriterBuilder::new().has_headers(false).buffer_capacity(ROWS_AT_ONCE << 10).from_writer(file);
        if length == 0 {
            csv.write_record(header.split(','))?;
        }
        Ok(Self { csv, written: 0 })
    }

    /// A `place` keeps ten figures, since it may be far from zero and barely moving. `values` keep the solver's f32.
    pub fn write(&mut self, time: f64, name: &str, place: &[f64], values: &[f64]) -> Result<()> {
        let place: Vec<String> = place.iter().map(|value| figures(*value, 10)).collect();
        let values: Vec<f32> = values.iter().map(|value| *value as f32 + 0.0).collect();
        self.csv.serialize((time, csv_text(name), place, values))?;
        self.written += 1;
        if self.written.is_multiple_of(ROWS_AT_ONCE) {
            self.csv.flush()?;
        }
        Ok(())
    }

    /// Hands all rows to the system, and returns the file's length.
    pub fn flush(&mut self) -> Result<u64> {
        self.csv.flush()?;
        Ok(self.csv.get_ref().metadata()?.len())
    }
}

/// Reads each name's rows back as the time and then the numbers. Each `stride` of its rows, after the first, becomes
/// their mean, which bounds the memory and keeps means over time; the last row is kept as it is.
pub fn read_rows<const N: usize>(path: &Path, names: &[String], stride: usize) -> Result<Vec<Vec<[f64; N]>>> {
    let places: HashMap<_, _> = names.iter().enumerate().map(|(place, name)| (csv_text(name), place)).collect();
    let mut series = vec![Vec::new(); names.len()];
    let mut blocks = vec![(0, [0.0; N], [0.0; N]); names.len()];
    let (mut reader, mut record) = (csv::Reader::from_path(path)?, csv::StringRecord::new());
    while reader.read_record(&mut record)? {
        let place = *places.get(&record[1]).with_context(|| format!("{} has an unknown name", path.display()))?;
        let (count, sums, row) = &mut blocks[place];
        for (index, cell) in record.iter().take(1).chain(record.iter().skip(2)).enumerate().take(N) {
            row[index] = cell.parse()?;
            sums[index] += row[index];
        }
        *count += 1;
        if *count == stride || series[place].is_empty() {
            series[place].push(sums.map(|sum| sum / *count as f64));
            (*count, *sums) = (0, [0.0; N]);
        }
    }
    for (rows, (_, _, last)) in series.iter_mut().zip(blocks) {
        if rows.last().is_some_and(|row| row[0] < last[0]) {
            rows.push(last);
        }
    }
    Ok(series)
}
