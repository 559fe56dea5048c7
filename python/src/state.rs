//! Saved states, in the form of a checkpoint's file.

use finwake_runner::checkpoint::{decode, encode};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Result, refuse};

const FORMAT_VERSION: u32 = 1;

pub fn save(kind: &str, state: &impl Serialize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    encode(&mut bytes, kind, FORMAT_VERSION, state)?;
    Ok(bytes)
}

pub fn read<T: DeserializeOwned>(kind: &str, bytes: &[u8]) -> Result<T> {
    decode(bytes, kind, FORMAT_VERSION).map_err(misfit)
}

pub fn misfit(cause: impl std::fmt::Display) -> crate::error::Error {
    refuse(format!("cannot restore this state: {cause:#}"))
}
