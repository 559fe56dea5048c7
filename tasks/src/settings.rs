//! Checks the numbers in a `[task]` table, and finds the files that it names.

use std::path::PathBuf;

use finwake_input::{BadInput, Document};

/// Each entry is a key, its value, and the least and the greatest that it may be.
pub fn check(document: &Document, limits: &[(&str, f64, f64, f64)]) -> Result<(), BadInput> {
    match limits.iter().find(|(_, value, low, high)| !(low..=high).contains(&value)) {
        Some((key, value, low, high)) => {
            Err(document.error(&format!("task.{key}"), format!("{value} is out of range; give {low} to {high}")))
        }
        None => Ok(()),
    }
}

/// A file beside the task file, or else in the working folder, where one that `--set` names is meant to be.
pub fn locate(document: &Document, file: &str) -> PathBuf {
    Some(document.resolve(file.as_ref())).filter(|beside| beside.exists()).unwrap_or_else(|| file.into())
}

/// Makes the file that `key` names absolute, so that the task reads the same from any folder.
pub fn anchor(document: &mut Document, key: &str) -> Result<(), BadInput> {
    let Some(file) = document.get(key).and_then(toml::Value::as_str) else { return Ok(()) };
    let file = std::path::absolute(locate(document, file)).map_err(|error| document.error(key, error))?;
    document.insert(key, file.to_string_lossy().as_ref())
}
