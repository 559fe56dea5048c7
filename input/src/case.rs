//! Cases: the built-in ones, and the files that a case names.

use finwake_solver::Case;

use crate::{BadInput, Builtin, Document};

macro_rules! builtins {
    ($($name:literal),*) => {
        &[$(Builtin { name: $name, text: include_str!(concat!("../../cases/", $name, ".toml")) }),*]
    };
}

/// The gallery.
pub const CASES: &[Builtin] = builtins!["dkt", "street", "swim"];

/// The case in a document from which any other tables have been taken, with the files that it names read in.
pub fn read_case(document: &Document) -> Result<Case, BadInput> {
    document.deserialize()
}
