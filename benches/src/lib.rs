//! Speed, alone and beside peers.

mod bandwidth;
mod command;
mod timing;
mod workload;

pub use command::{Request, bench};
pub use timing::Stepper;
pub use workload::{Cells, NAMES, workload};
