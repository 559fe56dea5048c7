//! Writes results: HDF5, XDMF, CSV, pictures, reports and TensorBoard events.

mod draw;
mod number;
mod report;
pub mod tensorboard;

pub use draw::plot::Plot;
pub use number::{bytes, duration, figures};
pub use report::Report;
