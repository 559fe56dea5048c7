//! Numbers and tables as people read them.

/// Rounds to at most `count` significant figures, with an exponent only for the very large and the very small.
pub fn figures(value: f64, count: usize) -> String {
    let rounded: f64 = format!("{value:.*e}", count - 1).parse().expect("a printed number parses");
    // Adding zero turns -0 into 0.
    if rounded == 0.0 || (1e-4..1e7).contains(&rounded.abs()) {
        (rounded + 0.0).to_string()
    } else {
        format!("{rounded:e}")
    }
}

pub fn bytes(count: f64) -> String {
    let power = ((count.max(1.0).log10() / 3.0) as usize).min(5);
    format!("{} {}", figures(count / 1e3_f64.powi(power as i32), 3), ["B", "kB", "MB", "GB", "TB", "PB"][power])
}

pub fn duration(seconds: f64) -> String {
    let units = [(86400.0, "days"), (3600.0, "h"), (60.0, "min")];
    let (size, unit) = units.into_iter().find(|(size, _)| seconds >= 2.0 * size).unwrap_or((1.0, "s"));
    format!("{} {unit}", figures(seconds / size, 2))
}

/// Rows as lines of text, in columns.
pub fn aligned(rows: &[Vec<String>]) -> String {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count() + 2).max().unwrap_or_default();
    let widths: Vec<usize> = (0..rows[0].len()).map(width).collect();
    let line =
        |row: &Vec<String>| row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}")).collect::<String>();
    rows.iter().map(|row| line(row).trim_end().to_owned()).collect::<Vec<_>>().join("\n")
}
