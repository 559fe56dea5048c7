//! Runs a case, a training or an evaluation into a folder.

#[cfg(feature = "learn")]
pub mod learn;
