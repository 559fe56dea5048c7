//! The native half of the Python package, which `python/finwake` dresses in types and Gymnasium's interfaces.
//!
//! It is built twice: as `finwake._core`, and with the `learn` feature as `finwake._learn`, which needs libtorch.

mod document;
mod error;
#[cfg(feature = "learn")]
mod foreign;
mod job;
#[cfg(feature = "learn")]
mod learn;
mod picture;
mod simulation;
mod state;
mod threads;
mod worlds;

use std::ffi::OsString;

use pyo3::prelude::*;

/// Runs a command line, and gives its exit status.
#[pyfunction]
fn main(py: Python, words: Vec<OsString>) -> u8 {
    py.detach(|| finwake::main(words))
}

/// What to say of a name that is none of the known ones.
#[pyfunction]
fn choices(given: &str, known: Vec<String>) -> String {
    finwake_input::choices(given, known.iter().map(String::as_str))
}

#[pymodule]
#[cfg_attr(feature = "learn", pyo3(name = "_learn"))]
#[cfg_attr(not(feature = "learn"), pyo3(name = "_core"))]
fn native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add("TASKS", finwake_tasks::TASKS.iter().map(|entry| entry.file.name).collect::<Vec<_>>())?;
    module.add("LEARNERS_COMMANDS", finwake::LEARNERS_COMMANDS)?;
    module.add_function(wrap_pyfunction!(main, module)?)?;
    module.add_function(wrap_pyfunction!(choices, module)?)?;
    module.add_function(wrap_pyfunction!(document::literal, module)?)?;
    module.add_function(wrap_pyfunction!(worlds::spaces, module)?)?;
    module.add_function(wrap_pyfunction!(worlds::admit, module)?)?;
    module.add_class::<job::Job>()?;
    module.add_class::<simulation::Simulation>()?;
    module.add_class::<worlds::Worlds>()?;
    #[cfg(feature = "learn")]
    learn::add_to(module)?;
    Ok(())
}
