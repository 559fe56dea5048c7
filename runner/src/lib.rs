//! Runs a case, a training or an evaluation into a folder.

mod checkpoint;
mod folder;
mod job;
#[cfg(feature = "learn")]
pub mod learn;
mod progress;
mod recorder;
mod render;
mod run;
mod stop;
pub mod surrogate;

pub use folder::{Existing, Folder, write_atomically};
pub use job::{Ending, Job, Outcome};
pub use progress::Progress;
pub use recorder::Recorder;
pub use render::{Moment, render};
pub use run::{aligned, check, converge, memory as available_memory, run, run_case, sweep};
pub use stop::Stop;
