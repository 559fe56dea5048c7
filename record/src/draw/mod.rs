//! Figures. Plots and field pictures lay out the same axes as a list of marks, which become SVG or pixels.

mod axes;
pub mod canvas;
pub mod colours;
mod mark;
pub mod picture;
pub mod plot;
