//! Reads what users write: TOML documents, tables and outlines.

mod case;
mod document;
mod keys;
mod mistakes;
mod motion;
mod outline;
mod repeat;
mod table;
mod text;

pub use case::{CASES, read_case};
pub use document::{Builtin, Document};
pub use mistakes::choices;
pub use outline::read_outline;
pub use table::{Row, Table};
pub use text::read_text;

/// Input that is refused before any work is done. The command exits with status 2 if one is among an error's causes.
///
/// Its text names the cause and the remedy.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct BadInput(pub String);

impl BadInput {
    pub fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }
}
