//! Puts the parser's and serde's complaints in a user's words, with the remedy.

use toml::Value;

const MOST_CHOICES_SHOWN: usize = 30;

/// A sentence that suggests the choice nearest to a wrong word, or else lists them.
pub fn choices<'a>(word: &str, choices: impl IntoIterator<Item = &'a str>) -> String {
    let word = word.to_lowercase();
    let choices: Vec<&str> = choices.into_iter().collect();
    let likeness = |choice: &str| {
        let choice = choice.to_lowercase();
        let within = word.len().min(choice.len()) >= 3 && (choice.contains(&word) || word.contains(&choice));
        let part = choice.split('_').map(|part| 0.8 * strsim::normalized_damerau_levenshtein(&word, part));
        part.fold(strsim::normalized_damerau_levenshtein(&word, &choice), f64::max) + if within { 0.5 } else { 0.0 }
    };
    match choices.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        None => "There is nothing to choose from here.".into(),
        Some(best) if likeness(best) >= 0.6 => format!("Did you mean `{best}`?"),
        Some(only) if choices.len() == 1 => format!("The one choice here is `{only}`."),
        Some(_) if choices.len() > MOST_CHOICES_SHOWN => {
            format!("Choose from: {}, …", choices[..MOST_CHOICES_SHOWN].join(", "))
        }
        Some(_) => format!("Choose from: {}.", choices.join(", ")),
    }
}

/// What to do about a value that did not deserialise.
pub enum Verdict {
    /// Its meaning is plain, and this is how the type spells it.
    Mend(Value),
    Refuse(String),
}

/// Judges serde's complaint about `value`, and names the key within it that is at fault, if there is one: serde's
/// own path stops short of the keys of a table that has a `kind`.
pub fn judge(complaint: &str, value: Option<&Value>) -> (Option<String>, Verdict) {
    let quoted: Vec<&str> = complaint.split('`').skip(1).step_by(2).collect();
    let word = quoted.first().copied().unwrap_or_default();
    let expected = quoted.iter().skip(1).copied();
    let inner = |is_culprit: &dyn Fn(&str, &Value) -> bool| {
        let found = value.and_then(Value::as_table).and_then(|table| table.iter().find(|(k, v)| is_culprit(k, v)));
        found.map(|(key, _)| key.clone())
    };
    if complaint.starts_with("unknown field") {
        let message = format!("unknown key `{word}`. {}", choices(word, expected));
        return (inner(&|key, _| key == word), Verdict::Refuse(message));
    }
    if complaint.starts_with("unknown variant") {
        let letters = |text: &str| text.to_lowercase().replace(['-', '_', ' '], "");
        let verdict = match expected.clone().find(|choice| letters(choice) == letters(word)) {
            Some(choice) => Verdict::Mend(choice.into()),
            None => Verdict::Refuse(format!("unknown value `{word}`. {}", choices(word, expected))),
        };
        return (inner(&|_, value| value.as_str() == Some(word)), verdict);
    }
    if complaint.starts_with("missing field") {
        return (None, Verdict::Refuse(format!("`{word}` is missing; add it")));
    }
    if complaint.starts_with("invalid length") {
        let count = complaint.split([' ', ',']).nth(2).unwrap_or_default();
        let message = format!("expected a pair such as [0.5, 1.0], with decimal points, but this list holds {count}");
        return (inner(&|_, value| value.is_array()), Verdict::Refuse(message));
    }
    let Some((found, wanted)) = complaint.split_once(": ").and_then(|(_, rest)| rest.rsplit_once(", expected ")) else {
        return (None, Verdict::Refuse(complaint.into()));
    };
    let key = inner(&|_, value| match value {
        Value::String(text) => found == format!("string {text:?}"),
        _ => value.to_string() == word,
    });
    let culprit = key.as_ref().map_or(value, |key| value.and_then(|value| value.get(key)));
    let whole = wanted.starts_with(['u', 'i']) && (wanted.ends_with("size") || wanted[1..].parse::<u8>().is_ok());
    let verdict = match culprit {
        Some(Value::Integer(number)) if wanted == "a string" => Verdict::Mend(number.to_string().into()),
        Some(&Value::Float(number)) if whole && number.fract() == 0.0 => Verdict::Mend((number as i64).into()),
        _ => {
            let wanted = match wanted {
                "f64" | "f32" => "a plain number, with a decimal point and no quotes or unit",
                "a string" | "path string" => "text in quotes",
                "a sequence" if found == "map" => "a list of tables, each headed with double brackets, as in [[body]]",
                "a sequence" => "a list in square brackets",
                _ if whole && wanted.starts_with('u') => "a whole number, 0 or more",
                _ if whole => "a whole number",
                _ if wanted.contains("sequence of 2") || wanted.contains("Vec2") => "a pair such as [0.5, 1.0]",
                _ if wanted.contains("struct ") || wanted.contains("enum ") => "a table such as { key = value }",
                _ => wanted,
            };
            let found = found.replace("sequence", "a list").replace("map", "a table").replace("floating point ", "");
            Verdict::Refuse(format!("expected {wanted}, but found {found}"))
        }
    };
    (key, verdict)
}

/// The remedy for a line that is not TOML.
pub fn syntax_remedy(line: &str) -> Option<&'static str> {
    let code = line.split('#').next().unwrap_or_default();
    let any = |test: fn(u8, u8, u8) -> bool| format!(" {code} ").as_bytes().windows(3).any(|w| test(w[0], w[1], w[2]));
    let value = code.split_once('=').map(|(_, value)| value.trim());
    Some(if code.contains(['“', '”', '‘', '’', '„']) {
        "use straight quotes (\") in place of curly ones"
    } else if code.contains(['−', '–', '\u{a0}']) {
        "a word processor has put a dash or a hard space here; type the line again in a plain editor"
    } else if value.is_none() && !code.trim_start().starts_with('[') {
        "write each line as key = value, and begin a title or a comment with #"
    } else if code.contains('\\') {
        "write a path with / between its folders, or put it in single quotes"
    } else if any(|a, b, c| a.is_ascii_digit() && b == b',' && c.is_ascii_digit()) {
        "write numbers with a decimal point, as in 0.5"
    } else if any(|a, b, c| b == b'.' && (a.is_ascii_digit() != c.is_ascii_digit()) && !c.is_ascii_alphabetic()) {
        "put a digit on both sides of a decimal point, as in 0.5 and 2.0"
    } else if code.contains("code") || value?.starts_with(char::is_alphabetic) {
        "put text in quotes, as in \"wall\" or \"0012\""
    } else if value?.starts_with(|first: char| first.is_ascii_digit() || first == '-') {
        "write a plain number, with no unit and no arithmetic"
    } else {
        return None;
    })
}
