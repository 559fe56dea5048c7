//! From a shape to the points that stand for it on the lattice.

mod mesh;
mod polygon;
mod shape;

pub use mesh::{LANES, Mesh, RETRACTION};
pub use polygon::Polygon;
pub use shape::Figure;
pub(crate) use shape::naca_digits;
