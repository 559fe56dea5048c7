//! The one reader of users' tables: any usual separator and decimal mark, with titles, notes and blank rows.

mod number;
mod split;

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::Path;

use number::numeral;

use crate::{BadInput, read_text};

/// How programs write a value that is missing.
const GAPS: [&str; 8] = ["nan", "na", "n/a", "#n/a", "null", "inf", "-inf", "infinity"];

/// What heads a row that a spreadsheet has worked out from the others.
const TOTALS: [&str; 6] = ["total", "totals", "sum", "mean", "average", "grandtotal"];

fn is_gap(cell: &str) -> bool {
    GAPS.contains(&cell.to_lowercase().as_str())
}

#[derive(Clone, Debug)]
pub struct Row {
    /// In the file, from 1.
    pub line: usize,
    /// Trimmed, and with no empty ones at the end.
    cells: Vec<String>,
    comment: bool,
}

impl Row {
    pub fn text(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    fn is_number(&self, column: usize) -> bool {
        numeral(self.text(column)).is_some()
    }

    /// Whether a cell that is no number stands where one was meant, unlike the words of a title.
    fn is_damaged(&self, column: usize) -> bool {
        let letters: Vec<char> = self.text(column).chars().collect();
        let fraction = |three: &[char]| {
            three[0].is_numeric() && !three[1].is_alphanumeric() && three[1] != '-' && three[2].is_numeric()
        };
        letters.first().is_none_or(|first| *first == '#')
            || letters.windows(3).any(fraction)
            || is_gap(self.text(column))
    }

    fn is_total(&self) -> bool {
        self.cells.iter().find(|cell| !cell.is_empty()).is_some_and(|cell| TOTALS.contains(&plain(cell).as_str()))
    }

    fn numbers(&self) -> Vec<usize> {
        (0..self.cells.len()).filter(|column| self.is_number(*column)).collect()
    }
}

/// Rows of data, each with at least two numbers.
#[derive(Clone, Debug)]
pub struct Table {
    name: String,
    /// The rows above the data that could name its columns, nearest first.
    headers: Vec<Row>,
    rows: Vec<Row>,
    /// Lines of text below the first row of data.
    notes: Vec<Row>,
    /// The columns that hold anything.
    used: Vec<usize>,
    /// The decimal marks that the file uses beyond doubt.
    marks: Vec<char>,
}

/// A column's name without its case, its punctuation or a unit such as `(mm)` or `/c`.
fn plain(name: &str) -> String {
    let name = name.split(['(', '[', '/']).next().unwrap_or_default();
    name.to_lowercase().chars().filter(|letter| letter.is_alphanumeric()).collect()
}

impl Table {
    pub fn read(path: &Path) -> Result<Self, BadInput> {
        Self::parse(&path.display().to_string(), &read_text(path)?)
    }

    /// `name` is what errors call the text.
    pub fn parse(name: &str, text: &str) -> Result<Self, BadInput> {
        let mut above = split::rows(text);
        let mut layouts = BTreeMap::new();
        for row in above.iter().filter(|row| !row.comment) {
            *layouts.entry(row.numbers()).or_insert(0) += 1;
        }
        let usual = layouts.into_iter().filter(|(numbers, _)| numbers.len() >= 2).max_by_key(|(_, count)| *count);
        let (numbers, _) = usual.ok_or_else(|| {
            BadInput(format!("{name} has no rows of two or more plain numbers; put each in a column, with no unit"))
        })?;
        let width = numbers[numbers.len() - 1] + 1;
        let wide = |row: &Row| row.cells.len() >= width;
        let is_data = |row: &Row| !row.comment && row.cells.len() > 1 && row.is_number(numbers[0]) && wide(row);
        let first = above.iter().position(is_data).unwrap_or_default();
        let damaged = |row: &&Row| {
            !row.comment
                && row.cells.len() == above[first].cells.len()
                && row.numbers() == numbers[1..]
                && row.is_damaged(numbers[0])
        };
        let first = first - above[..first].iter().rev().take_while(damaged).count();
        // Whatever follows a header is data, so that a slip in the first row is not taken for a title.
        let is_header = |row: &Row| wide(row) && row.numbers().is_empty();
        let full = above[first].cells.len();
        let header = above[..first].iter().rposition(|row| is_header(row) && row.cells.len() == full && !row.comment);
        let is_units = |row: &&Row| row.numbers().is_empty() && !row.cells.iter().any(|cell| is_gap(cell));
        let units = header.map_or(first..first, |header| {
            header + 1..header + 1 + above[header + 1..first].iter().take_while(is_units).count()
        });
        let mut below = above.split_off(units.end);
        let headers = above
            .into_iter()
            .enumerate()
            .rev()
            .filter(|(index, row)| is_header(row) || (units.contains(index) && !row.comment));
        let headers: Vec<Row> = headers.map(|(_, row)| row).collect();
        while below.len() > 1 && below.last().is_some_and(Row::is_total) {
            below.pop();
        }
        let last = below.iter().rposition(is_data).unwrap_or_default();
        let (mut rows, mut notes) = (Vec::new(), Vec::new());
        for (index, row) in below.into_iter().enumerate().filter(|(_, row)| !row.comment) {
            let key = row.text(numbers[0]);
            let measured = |cell: &str| is_gap(cell) || cell.starts_with(|c: char| !c.is_alphabetic());
            let wordy = row.numbers().is_empty() && !(wide(&row) && measured(key));
            let summary =
                index > last && !row.is_number(numbers[0]) && !measured(key) && !key.contains(char::is_numeric);
            if wordy || summary { notes.push(row) } else { rows.push(row) }
        }
        let widest = rows.iter().map(|row| row.cells.len()).max().unwrap_or_default();
        let used = (0..widest).filter(|column| rows.iter().any(|row| !row.text(*column).is_empty())).collect();
        let sure = |mark| {
            let mut numerals = rows.iter().flat_map(|row| &row.cells).filter_map(|cell| numeral(cell));
            numerals.any(|numeral| numeral.mark == Some(mark) && !numeral.doubtful)
        };
        let marks = ['.', ','].into_iter().filter(|mark| sure(*mark)).collect();
        let table = Self { name: name.into(), headers, rows, notes, used, marks };
        table.check_widths(width)?;
        Ok(table)
    }

    /// A number beyond the usual columns means that a separator has cut another one in two.
    fn check_widths(&self, width: usize) -> Result<(), BadInput> {
        let width = self.headers.iter().map(|header| header.cells.len()).fold(width, usize::max);
        match self.rows.iter().find(|row| row.numbers().last().is_some_and(|last| *last >= width)) {
            Some(row) => Err(self.error_in(
                row,
                "this row has more numbers than the others; if commas are its decimal marks, separate the columns \
                 with semicolons",
            )),
            None => Ok(()),
        }
    }

    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    /// The columns that hold anything, from the left.
    pub fn used(&self) -> &[usize] {
        &self.used
    }

    /// The column with one of these names, which are in lower case with no punctuation. A unit may follow the name.
    pub fn find(&self, names: &[&str]) -> Option<usize> {
        let named = |header: &Row, name: &str, exact: bool| {
            (0..header.cells.len()).filter(|column| exact || self.used.contains(column)).find(|column| {
                let heading = header.text(*column);
                plain(if exact { heading } else { heading.split([' ', '_', '-']).next().unwrap_or_default() }) == name
            })
        };
        [true, false].into_iter().find_map(|exact| {
            names.iter().find_map(|name| self.headers.iter().find_map(|header| named(header, name, exact)))
        })
    }

    /// All that stands above a column, in lower case: its name, and any unit.
    pub fn heading(&self, column: usize) -> String {
        self.headers.iter().rev().map(|header| header.text(column)).collect::<Vec<_>>().join(" ").to_lowercase()
    }

    /// Finds columns by their names, each of which may have several spellings; or else by their order, if the table
    /// has just that many.
    pub fn columns<const N: usize>(&self, names: [&[&str]; N]) -> Result<[usize; N], BadInput> {
        let found = names.map(|names| self.find(names));
        if let Some(Ok(columns)) = found.iter().copied().collect::<Option<Vec<_>>>().map(<[usize; N]>::try_from) {
            return Ok(columns);
        }
        let in_order = <[usize; N]>::try_from(self.used.as_slice()).ok();
        let agrees = |columns: &[usize; N]| found.iter().zip(columns).all(|(found, at)| found.is_none_or(|f| f == *at));
        in_order.filter(agrees).ok_or_else(|| {
            let wanted = names.map(|names| names[0]).join(", ");
            self.error(format!(
                "cannot tell which of its {} columns are {wanted}; name them in a row above the numbers, or keep just \
                 those, in that order",
                self.used.len()
            ))
        })
    }

    pub fn number(&self, row: &Row, column: usize) -> Result<f64, BadInput> {
        let (text, place) = (row.text(column), column + 1);
        let Some(numeral) = numeral(text) else {
            let fault = if text.is_empty() { "is empty".into() } else { format!("holds `{text}`, which is no number") };
            return Err(self.error_in(row, format!("column {place} {fault}; mend it, or remove the row")));
        };
        let usual = if self.marks.is_empty() { &['.'][..] } else { &self.marks };
        if numeral.doubtful && numeral.mark.is_some_and(|mark| !usual.contains(&mark)) {
            let remedy = "write the numbers with a decimal point and nothing between their thousands";
            return Err(self.error_in(row, format!("`{text}` could be a fraction or thousands; {remedy}")));
        }
        Ok(numeral.value)
    }

    /// The numbers in these columns, row by row.
    pub fn numbers<const N: usize>(&self, columns: [usize; N]) -> Result<Vec<[f64; N]>, BadInput> {
        let read = |row| {
            let mut values = [0.0; N];
            for (value, column) in values.iter_mut().zip(columns) {
                *value = self.number(row, column)?;
            }
            Ok(values)
        };
        self.rows.iter().map(read).collect()
    }

    /// A yes or a no.
    pub fn flag(&self, row: &Row, column: usize) -> Result<bool, BadInput> {
        match row.text(column).to_lowercase().as_str() {
            "1" | "1.0" | "true" | "t" | "yes" | "y" => Ok(true),
            "0" | "0.0" | "false" | "f" | "no" | "n" => Ok(false),
            _ => {
                Err(self.error_in(row, format!("column {} holds `{}`; write yes or no", column + 1, row.text(column))))
            }
        }
    }

    /// Drops the rows below the first note that has one of these words, which heads another table.
    pub(crate) fn end_at(&mut self, words: &[&str]) {
        let heads = |note: &&Row| words.iter().any(|word| note.cells.concat().to_lowercase().contains(word));
        if let Some(note) = self.notes.iter().filter(heads).find(|note| note.line > self.rows[0].line) {
            self.rows.retain(|row| row.line < note.line);
        }
    }

    pub fn error(&self, message: impl Display) -> BadInput {
        BadInput(format!("{}: {message}", self.name))
    }

    pub fn error_in(&self, row: &Row, message: impl Display) -> BadInput {
        BadInput(format!("{}, line {}: {message}", self.name, row.line))
    }
}
