//! Turns a user's file into text.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::BadInput;

const MAX_MEGABYTES: u64 = 256;

/// Reads UTF-8, or UTF-16 with its byte order mark. Every line of the result ends in `\n`.
pub fn read_text(path: &Path) -> Result<String, BadInput> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take((MAX_MEGABYTES << 20) + 1).read_to_end(&mut bytes))
        .map_err(|error| BadInput(format!("cannot read {}: {error}", path.display())))?;
    if bytes.len() as u64 > MAX_MEGABYTES << 20 {
        return Err(BadInput(format!("{} is over the limit of {MAX_MEGABYTES} MB; thin it out", path.display())));
    }
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    if text.contains('\0') {
        return Err(BadInput(format!("{} is not plain text; save it as text or CSV, in UTF-8", path.display())));
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}
