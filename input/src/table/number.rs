//! Numbers as people and spreadsheets write them.

/// A cell that holds a number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Numeral {
    pub value: f64,
    /// The mark that was taken for the decimal one.
    pub mark: Option<char>,
    /// Whether that mark could as well group thousands, as in `1,234`.
    pub doubtful: bool,
}

fn grouped(digits: &str, mark: char) -> bool {
    let mut groups = digits.trim_start_matches(['-', '+']).split(mark);
    let leads = groups.next().is_some_and(|first| (1..=3).contains(&first.len()) && !first.starts_with('0'));
    leads && groups.all(|group| group.len() == 3 && group.bytes().all(|byte| byte.is_ascii_digit()))
}

/// Takes either decimal mark, grouped thousands, a typeset minus, Fortran's exponent and a percent sign.
pub fn numeral(cell: &str) -> Option<Numeral> {
    let (cell, scale) = cell.strip_suffix('%').map_or((cell, 1.0), |cell| (cell.trim_end(), 100.0));
    let mut text = cell.replace(['−', '–'], "-").replace(['d', 'D'], "e");
    let mark = text.chars().rfind(|letter| matches!(letter, '.' | ','));
    let whole = mark.and_then(|mark| text.rsplit_once(mark)).map_or(text.as_str(), |(whole, _)| whole);
    let doubtful = mark.is_some_and(|mark| grouped(&text, mark));
    if let Some(group) = whole.chars().find(|letter| ".,'\u{a0}\u{202f}".contains(*letter)) {
        if Some(group) == mark || !grouped(whole, group) {
            return None;
        }
        text = text.replace(group, "");
    }
    let value: f64 = text.replace(',', ".").parse().ok()?;
    (value.is_finite() && !text.ends_with(',')).then_some(Numeral { value: value / scale, mark, doubtful })
}
