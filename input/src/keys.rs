//! Dotted keys such as `body.fish.position.y`, in which a list's entry goes by its name, its index, or `x` and `y`.

use std::ops::Range;

use toml::de::{DeTable, DeValue};
use toml::{Table, Value};

use crate::choices;

fn name(entry: &Value) -> Option<&str> {
    entry.get("name")?.as_str()
}

fn index<'a>(mut names: impl ExactSizeIterator<Item = Option<&'a str>>, part: &str) -> Option<usize> {
    let count = names.len();
    let mut named = false;
    let by_name = names.position(|name| {
        named |= name.is_some();
        name == Some(part)
    });
    let by_axis = || ["x", "y"].iter().position(|axis| !named && *axis == part);
    by_name.or_else(by_axis).or_else(|| part.parse().ok()).filter(|index| *index < count)
}

pub fn child<'a>(value: &'a Value, part: &str) -> Option<&'a Value> {
    match value {
        Value::Array(list) => list.get(index(list.iter().map(name), part)?),
        _ => value.get(part).or_else(|| value.get(part.to_lowercase())),
    }
}

/// Spells a path of indices with names, where entries have them.
pub fn with_names(root: &Value, path: &[String]) -> String {
    let mut value = Some(root);
    let parts = path.iter().map(|part| {
        let in_list = value.is_some_and(Value::is_array);
        value = value.and_then(|value| child(value, part));
        value.filter(|_| in_list).and_then(name).unwrap_or(part)
    });
    parts.collect::<Vec<_>>().join(".")
}

/// Sets a value, making tables on the way; `None` removes it.
pub fn assign(target: &mut Value, path: &[&str], value: Option<Value>) -> Result<(), String> {
    let [part, rest @ ..] = path else {
        *target = value.ok_or("an entry of a pair cannot be removed")?;
        return Ok(());
    };
    match target {
        Value::Table(table) => {
            let key = if table.contains_key(*part) { part.to_string() } else { part.to_lowercase() };
            if value.is_none() && (rest.is_empty() || !table.contains_key(&key)) {
                table.remove(&key);
                return Ok(());
            }
            assign(table.entry(key).or_insert_with(|| Table::new().into()), rest, value)
        }
        Value::Array(list) => match index(list.iter().map(name), part) {
            Some(index) if rest.is_empty() && value.is_none() && list[index].is_table() => {
                list.remove(index);
                Ok(())
            }
            Some(index) => assign(&mut list[index], rest, value),
            None if list.iter().any(|entry| name(entry).is_some()) => {
                Err(format!("nothing is named `{part}`. {}", choices(part, list.iter().filter_map(name))))
            }
            None => Err(format!("`{part}` is not in this list of {}; use x, y or an index from 0", list.len())),
        },
        // A kind's name is short for a table that holds only the kind.
        Value::String(kind) => {
            *target = Table::from_iter([("kind".to_owned(), kind.as_str().into())]).into();
            assign(target, path, value)
        }
        _ => Err(format!("the value there is {target}, which has no part `{part}`")),
    }
}

/// Lowers the letter case of every key, but for those that hold a path, and so a user's names.
pub fn fold_case(value: &mut Value) -> Result<(), String> {
    match value {
        Value::Table(table) => {
            for (key, mut value) in std::mem::take(table) {
                fold_case(&mut value)?;
                let key = if key.contains('.') { key } else { key.to_lowercase() };
                if table.insert(key.clone(), value).is_some() {
                    return Err(format!("`{key}` is given twice, in different letter cases; keep one"));
                }
            }
            Ok(())
        }
        Value::Array(list) => list.iter_mut().try_for_each(fold_case),
        _ => Ok(()),
    }
}

/// Where the key stands in the text, or else the deepest of its parents that does.
pub fn span(text: &str, key: &str) -> Option<Range<usize>> {
    let root = DeValue::Table(DeTable::parse(text).ok()?.into_inner());
    let (mut value, mut rest, mut span) = (&root, key, None);
    while !rest.is_empty() {
        let (part, after) = rest.split_once('.').unwrap_or((rest, ""));
        match value {
            DeValue::Table(table) => {
                let find = |part: &str| table.iter().find(|(key, _)| key.get_ref().eq_ignore_ascii_case(part));
                let whole = find(rest).map(|entry| (entry, ""));
                let Some(((key, found), after)) = whole.or_else(|| Some((find(part)?, after))) else { break };
                let (key, found_at) = (key.span(), found.span());
                let joined = key.start.min(found_at.start)..key.end.max(found_at.end);
                span = Some(if text[joined.clone()].contains('\n') { key } else { joined });
                (value, rest) = (found.get_ref(), after);
            }
            DeValue::Array(list) => {
                let names = list.iter().map(|entry| entry.get_ref().get("name")?.get_ref().as_str());
                // A copy that `repeat` made is written where its original is.
                let original = || index(names.clone(), part.rsplit_once('_')?.0);
                let Some(index) = index(names.clone(), part).or_else(original) else { break };
                span = Some(list[index].span());
                (value, rest) = (list[index].get_ref(), after);
            }
            _ => break,
        }
    }
    span
}
