//! Writes results: HDF5, XDMF, CSV, pictures, reports and TensorBoard events.

mod draw;
mod fields;
mod frame;
mod report;
mod rows;
mod statistics;
pub mod tensorboard;
mod text;

pub use draw::canvas::Picture;
pub use draw::colours::Colours;
pub use draw::picture::{Painter, Size, View, picture, spread};
pub use draw::plot::Plot;
pub use fields::{FieldsFile, FieldsWriter, Header};
pub use frame::{Field, Frame, Grid, Outline, outlines};
pub use report::Report;
pub use rows::{RowWriter, csv_text, read_rows};
pub use statistics::{extremes_and_median, rises};
pub use text::{aligned, bytes, duration, figures};
