//! Runs a case, a training or an evaluation into a folder.
