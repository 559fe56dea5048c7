//! Runs a case, a training or an evaluation into a folder.

mod folder;
mod job;
#[cfg(feature = "learn")]
pub mod learn;
mod progress;
mod stop;

pub use folder::{Existing, Folder, write_atomically};
pub use job::{Ending, Job, Outcome};
pub use progress::Progress;
pub use stop::Stop;
