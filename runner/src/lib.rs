//! Runs a case, a training or an evaluation into a folder.

mod chart;
pub mod checkpoint;
mod folder;
mod job;
#[cfg(feature = "learn")]
pub mod learn;
pub mod memory;
mod progress;
mod recorder;
mod render;
mod run;
mod stop;
pub mod surrogate;
mod threads;
mod worlds;

pub use chart::plot;
pub use folder::{Existing, Folder, write_atomically};
pub use job::{Ending, Job, Outcome};
pub use progress::Progress;
pub use recorder::Recorder;
pub use render::{Moment, render};
pub use run::{Plan, check, converge, run, run_case, sweep};
pub use stop::Stop;
pub use threads::pool;
pub use worlds::{MOST_WORLDS, Worlds};
