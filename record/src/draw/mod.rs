//! Figures. Plots and field pictures lay out the same axes as a list of marks, which become SVG or pixels.

pub mod axes;
pub mod mark;
pub mod plot;
