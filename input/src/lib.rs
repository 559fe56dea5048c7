//! Reads what users write: TOML documents, tables and outlines.
