//! From a shape to the points that stand for it on the lattice.

mod figure;
mod mesh;
mod polygon;

pub use figure::Figure;
pub use mesh::{LANES, Mesh, RETRACTION};
pub use polygon::Polygon;
