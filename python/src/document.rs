//! Cases and tasks as Python gives them.

use std::path::PathBuf;

use finwake_input::{Builtin, Document};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyInt, PyList, PyMapping, PyTuple};
use toml::{Table, Value};

use crate::error::{Result, refuse};

/// Far beyond any case, and short of the stack's end for a list that holds itself.
const DEEPEST: usize = 32;

/// Reads a file, a built-in document or a dict, and applies the job's settings.
pub fn read(source: &Bound<PyAny>, job: &finwake_runner::Job, builtins: &[Builtin]) -> Result<Document> {
    match convert(source, "", 0)? {
        Value::String(name) => Ok(job.document(&name, builtins)?),
        Value::Table(table) => {
            let mut document = Document::parse("dict", &table.to_string())?;
            job.overrides.iter().try_for_each(|assignment| document.set(assignment))?;
            Ok(document)
        }
        other => Err(refuse(format!("{other} is no case or task; give a built-in name, a file or a dict"))),
    }
}

/// A value as `--set` spells it.
#[pyfunction]
pub fn literal(key: &str, value: &Bound<PyAny>) -> Result<String> {
    Ok(match (!value.is_none()).then(|| convert(value, key, 0)).transpose()? {
        None => String::new(),
        Some(Value::String(text)) => text,
        Some(value) => value.to_string(),
    })
}

/// A key whose value is `None` is left out.
fn convert(value: &Bound<PyAny>, key: &str, depth: usize) -> Result<Value> {
    if depth > DEEPEST {
        return Err(refuse(format!("{key}: it is nested too deeply, or holds itself")));
    }
    let inner =
        |part: &str, value: &Bound<PyAny>| convert(value, format!("{key}.{part}").trim_start_matches('.'), depth + 1);
    Ok(if value.hasattr("tolist")? {
        convert(&value.call_method0("tolist")?, key, depth + 1)?
    } else if value.is_instance_of::<PyBool>() {
        value.extract::<bool>()?.into()
    } else if let Some(whole) = value.is_instance_of::<PyInt>().then(|| value.extract::<i64>().ok()).flatten() {
        whole.into()
    } else if let Ok(number) = value.extract::<f64>() {
        number.into()
    } else if let Ok(text) = value.extract::<PathBuf>() {
        text.to_string_lossy().as_ref().into()
    } else if value.is_instance_of::<PyList>() || value.is_instance_of::<PyTuple>() {
        let items = value.try_iter()?.enumerate().map(|(index, item)| inner(&index.to_string(), &item?));
        items.collect::<Result<Vec<_>>>()?.into()
    } else if let Ok(mapping) = value.cast::<PyMapping>() {
        let mut table = Table::new();
        for item in mapping.items()? {
            let (name, value) = (item.get_item(0)?.to_string(), item.get_item(1)?);
            if !value.is_none() {
                table.insert(name.clone(), inner(&name, &value)?);
            }
        }
        table.into()
    } else {
        let place = if key.is_empty() { String::new() } else { format!("{key}: ") };
        return Err(refuse(format!("{place}{} cannot be used; give a number, text, a list or a dict", value.repr()?)));
    })
}
