//! Cuts lines into cells, at whichever separator makes numbers of the most of them.

use super::Row;
use super::number::numeral;

/// In order of preference. A space stands for any run of blanks.
const SEPARATORS: [u8; 5] = *b"\t;|, ";
const LINES_TRIED: usize = 500;

pub fn rows(text: &str) -> Vec<Row> {
    let sample = &text[..text.split_inclusive('\n').take(LINES_TRIED).map(str::len).sum()];
    let score = |separator: u8| -> f64 {
        let share = |row: &Row| {
            let cells = &row.cells[row.cells.iter().take_while(|cell| cell.is_empty()).count()..];
            let numbers = cells.iter().filter(|cell| numeral(cell).is_some()).count();
            if numbers < 2 { 0.0 } else { 1.0 + numbers as f64 / cells.len() as f64 }
        };
        split(sample, separator).iter().map(share).sum()
    };
    let scores = SEPARATORS.map(score);
    let best = scores.iter().copied().fold(0.0, f64::max);
    // A title that happens to cut into numbers must not outvote the preferred separator.
    let chosen = scores.iter().position(|score| *score >= 0.9 * best).unwrap_or_default();
    split(text, SEPARATORS[chosen])
}

fn split(text: &str, separator: u8) -> Vec<Row> {
    let mut parser = csv_core::ReaderBuilder::new().delimiter(separator).build();
    let lines = text.lines().enumerate().map(|(index, line)| {
        // NumPy writes its header as a comment.
        let words = line.trim_start().trim_start_matches(['#', '%', '!', '/']);
        let comment = words.len() < line.trim_start().len() && !is_spreadsheet_error(line.trim_start());
        let line = if comment { words } else { line.split(" #").next().unwrap_or(line) };
        let mut cells = if separator == b' ' { words_with_units(line) } else { fields(&mut parser, line) };
        cells.truncate(cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
        Row { line: index + 1, cells, comment }
    });
    lines.filter(|row| !row.cells.is_empty()).collect()
}

/// Whether a line starts with such as `#N/A` or `#DIV/0!`, which is a value that is missing and no comment.
fn is_spreadsheet_error(line: &str) -> bool {
    let cell = line.split(|letter| SEPARATORS.map(char::from).contains(&letter)).next().unwrap_or_default();
    let marked = cell.ends_with(['!', '?']) || ["#N/A", "#NV", "#N/D"].contains(&cell);
    cell.starts_with('#') && marked && !cell.contains(char::is_lowercase)
}

/// One line at a time, so that a stray quote in a title cannot swallow the rows below it.
fn fields(parser: &mut csv_core::Reader, line: &str) -> Vec<String> {
    let (mut bytes, mut ends) = (vec![0; line.len() + 1], vec![0; line.len() + 1]);
    parser.reset();
    let (_, _, written, ended) = parser.read_record(line.as_bytes(), &mut bytes, &mut ends);
    let starts = [0].into_iter().chain(ends[..ended].iter().copied());
    let spans = starts.zip(ends[..ended].iter().copied().chain([written]));
    spans.map(|(start, end)| String::from_utf8_lossy(&bytes[start..end]).trim().trim_matches('"').into()).collect()
}

fn words_with_units(line: &str) -> Vec<String> {
    let mut cells: Vec<String> = Vec::new();
    for word in line.split_whitespace() {
        match cells.last_mut().filter(|_| word.starts_with(['(', '['])) {
            Some(name) => *name += word,
            None => cells.push(word.trim_matches('"').into()),
        }
    }
    cells
}
