//! The one file from which work carries on: a line that names its kind and version, the state, and a checksum.

use std::collections::BTreeMap;
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use finwake_input::BadInput;
use serde::Serialize;
use serde::de::DeserializeOwned;
use toml::{Table, Value};

use crate::Folder;

pub const FILE: &str = "checkpoint.bin";

/// `kind` is the work's name, such as `run`.
pub fn write(folder: &Folder, kind: &str, version: u32, state: &impl Serialize) -> Result<()> {
    folder.stream(FILE, |file| encode(file, kind, version, state))
}

pub fn encode(sink: &mut dyn Write, kind: &str, version: u32, state: &impl Serialize) -> Result<()> {
    writeln!(sink, "finwake {kind} {version}")?;
    let mut summed = BufWriter::new(flate2::CrcWriter::new(&mut *sink));
    let encoded = postcard::to_io(state, &mut summed).map(drop);
    // postcard hides why a write failed, and writing again tells.
    summed.write_all(if encoded.is_ok() { &[] } else { &[0] })?;
    summed.flush()?;
    encoded?;
    let sum = summed.get_ref().crc().sum();
    drop(summed);
    Ok(sink.write_all(&sum.to_le_bytes())?)
}

/// The state in a folder's checkpoint, if it has one.
pub fn read<T: DeserializeOwned>(folder: &Path, kind: &str, version: u32) -> Result<Option<T>, BadInput> {
    let path = folder.join(FILE);
    let state = || decode(&std::fs::read(&path)?, kind, version);
    path.exists().then(state).transpose().map_err(|cause| refuse(&path, &cause))
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8], kind: &str, version: u32) -> Result<T> {
    let parts = || {
        let rest = bytes.strip_prefix(format!("finwake {kind} ").as_bytes())?;
        let (found, rest) = rest.split_at(rest.iter().position(|byte| *byte == b'\n')?);
        Some((str::from_utf8(found).ok()?.parse::<u32>().ok()?, rest[1..].split_last_chunk()?))
    };
    let (found, (state, sum)) = parts().with_context(|| format!("it is corrupt, or is not that of a {kind}"))?;
    ensure!(found == version, "it has format version {found}, so it is corrupt or from another release");
    ensure!(crc32fast::hash(state) == u32::from_le_bytes(*sum), "it is cut off or corrupt");
    Ok(postcard::from_bytes(state)?)
}

pub fn refuse(path: &Path, cause: &anyhow::Error) -> BadInput {
    BadInput(format!(
        "cannot resume from {}: {cause:#}. It is left as it is. To start afresh, use --overwrite or another --out",
        path.display()
    ))
}

/// Names the first setting that differs, apart from the keys and tables that are `free` to.
pub fn same_settings(then: &Table, now: &Table, free: impl Fn(&str) -> bool) -> Result<()> {
    let (then, now) = (leaves(then, &free), leaves(now, &free));
    if let Some(key) = then.keys().chain(now.keys()).find(|key| then.get(*key) != now.get(*key)) {
        let shown = |value: &&Value| value.to_string().chars().take(60).collect::<String>();
        let [then, now] = [&then, &now].map(|leaves| leaves.get(key).map_or("not set".into(), shown));
        bail!("it was made with other settings: {key} was {then}, and is now {now}");
    }
    Ok(())
}

/// Every value by its dotted key.
fn leaves(table: &Table, free: impl Fn(&str) -> bool) -> BTreeMap<String, &Value> {
    let mut pending: Vec<_> = table.iter().map(|(key, value)| (key.clone(), value)).collect();
    let mut leaves = BTreeMap::new();
    while let Some((key, value)) = pending.pop() {
        let name = |(index, item): (usize, &Value)| {
            item.get("name").and_then(Value::as_str).map_or(index.to_string(), String::from)
        };
        match value {
            _ if free(&key) => {}
            Value::Table(table) => pending.extend(table.iter().map(|(inner, value)| (format!("{key}.{inner}"), value))),
            Value::Array(items) if items.first().is_some_and(Value::is_table) => {
                pending.extend(items.iter().enumerate().map(|item| (format!("{key}.{}", name(item)), item.1)));
            }
            _ => _ = leaves.insert(key, value),
        }
    }
    leaves
}
