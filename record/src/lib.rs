//! Writes results: HDF5, XDMF, CSV, pictures, reports and TensorBoard events.

mod draw;
mod fields;
mod frame;
mod number;
mod report;
mod rows;
pub mod tensorboard;

pub use draw::canvas::Picture;
pub use draw::colours::Colours;
pub use draw::picture::{Painter, Size, View, picture, spread};
pub use draw::plot::Plot;
pub use fields::{FieldsFile, FieldsWriter, Header};
pub use frame::{Field, Frame, Grid, Outline, outlines};
pub use number::{bytes, duration, figures};
pub use report::Report;
pub use rows::{RowWriter, csv_text, read_rows};
