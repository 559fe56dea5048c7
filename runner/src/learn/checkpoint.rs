//! The one file from which a training carries on.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use finwake_input::BadInput;
use toml::{Table, Value};

use super::journal::History;
use crate::Folder;

const FILE: &str = "checkpoint.bin";
const MAGIC: &[u8] = b"finwake training";
const FORMAT_VERSION: u32 = 1;

/// Settings that may change between one run of a training and the next.
const FREE: [&str; 9] = [
    "train.steps",
    "train.episodes",
    "train.checkpoint_every",
    "train.evaluations",
    "train.stop_at_success",
    "train.stop_at_return",
    "train.start_from",
    "eval",
    "output",
];

pub(super) struct Checkpoint {
    pub history: History,
    pub trainer: Vec<u8>,
}

pub(super) fn write(folder: &Folder, settings: &Table, history: &History, trainer: &[u8]) -> Result<()> {
    let body = postcard::to_stdvec(&(settings.to_string(), history, trainer))?;
    folder.write(FILE, [MAGIC, &FORMAT_VERSION.to_le_bytes(), &crc32fast::hash(&body).to_le_bytes(), &body].concat())
}

/// The folder's checkpoint, if it has one and is to be resumed.
pub(super) fn read(folder: &Folder, settings: &Table) -> Result<Option<Checkpoint>, BadInput> {
    let path = folder.path().join(FILE);
    if !folder.resumes() || !path.exists() {
        return Ok(None);
    }
    let checkpoint = std::fs::read(path).map_err(anyhow::Error::from).and_then(|bytes| decode(&bytes, settings));
    checkpoint.map(Some).map_err(|cause| refuse(folder, &cause))
}

pub(super) fn refuse(folder: &Folder, cause: &anyhow::Error) -> BadInput {
    BadInput(format!(
        "cannot resume from the checkpoint {}: {cause:#}. It is left as it is. To start afresh, use --overwrite or \
         another --out",
        folder.path().join(FILE).display()
    ))
}

fn decode(bytes: &[u8], settings: &Table) -> Result<Checkpoint> {
    let header = || {
        let (version, rest) = bytes.strip_prefix(MAGIC)?.split_first_chunk()?;
        let (sum, body) = rest.split_first_chunk()?;
        Some((u32::from_le_bytes(*version), u32::from_le_bytes(*sum), body))
    };
    let (version, sum, body) = header().context("it is cut off or corrupt, or is not that of a training")?;
    ensure!(version <= FORMAT_VERSION, "it has format version {version}, so it is corrupt or needs a newer finwake");
    ensure!(crc32fast::hash(body) == sum, "it is cut off or corrupt");
    let (text, history, trainer): (&str, _, _) = postcard::from_bytes(body)?;
    let stored: Table = text.parse()?;
    let (then, now) = (leaves(&stored), leaves(settings));
    // A learner's settings are always written in full, so one that the checkpoint lacks is from a later release.
    let keys = then.keys().chain(now.keys().filter(|key| !key.starts_with("learner.")));
    let fixed = |key: &&String| !key.ends_with(".device") && !key.ends_with(".total_timesteps");
    let telling = ["task.kind", "learner.name"].map(String::from);
    if let Some(key) = telling.iter().chain(keys).filter(fixed).find(|key| then.get(*key) != now.get(*key)) {
        let [then, now] = [&then, &now].map(|leaves| leaves.get(key).map_or("not set".into(), ToString::to_string));
        bail!("it was made with other settings: {key} was {then}, and is now {now}");
    }
    Ok(Checkpoint { history, trainer })
}

/// Every value outside the free tables, by its dotted key.
fn leaves(table: &Table) -> BTreeMap<String, &Value> {
    let mut pending: Vec<_> = table.iter().map(|(key, value)| (key.clone(), value)).collect();
    let mut leaves = BTreeMap::new();
    while let Some((key, value)) = pending.pop() {
        let name = |(index, item): (usize, &Value)| {
            item.get("name").and_then(Value::as_str).map_or(index.to_string(), String::from)
        };
        match value {
            _ if FREE.contains(&key.as_str()) => {}
            Value::Table(table) => pending.extend(table.iter().map(|(inner, value)| (format!("{key}.{inner}"), value))),
            Value::Array(items) if items.first().is_some_and(Value::is_table) => {
                pending.extend(items.iter().enumerate().map(|item| (format!("{key}.{}", name(item)), item.1)));
            }
            _ => _ = leaves.insert(key, value),
        }
    }
    leaves
}
