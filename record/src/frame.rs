//! One field at one time, with the bodies in it.

use finwake_solver::case::SideKind;
use finwake_solver::{Fields, Simulation};
use glam::DVec2;

/// A scalar that can be drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Field {
    #[default]
    Vorticity,
    Pressure,
    Speed,
    Vx,
    Vy,
}

impl Field {
    pub const ALL: [Self; 5] = [Self::Vorticity, Self::Pressure, Self::Speed, Self::Vx, Self::Vy];

    pub fn name(self) -> &'static str {
        ["vorticity", "pressure", "speed", "vx", "vy"][self as usize]
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Grid {
    /// `[nx, ny]`.
    pub cells: [usize; 2],
    pub cell: f64,
    pub periodic: [bool; 2],
}

impl Grid {
    pub fn of(simulation: &Simulation, world: usize) -> Self {
        let (scales, sides) = (simulation.scales_of(world), simulation.case(world).domain.sides());
        let periodic = [0, 2].map(|side| sides[side].kind == SideKind::Periodic);
        Self { cells: scales.cells, cell: scales.cell, periodic }
    }

    pub fn size(&self) -> DVec2 {
        DVec2::from(self.cells.map(|count| count as f64)) * self.cell
    }
}

/// A body's outline, in order round it. It is empty once the body has left.
pub type Outline = Vec<DVec2>;

/// Those of a world's bodies, with just enough points to stay within a tenth of a cell.
pub fn outlines(simulation: &Simulation, world: usize) -> Vec<Outline> {
    let tolerance = 0.1 * simulation.scales_of(world).cell;
    let thinned = |index: usize| {
        if simulation.body(world, index).exit.is_some() {
            return Outline::new();
        }
        let points = simulation.outline(world, index);
        let mut kept = vec![points[0]];
        for (point, next) in points[1..].iter().zip(points[2..].iter().chain(&points[..1])) {
            let (chord, onward) = (point - kept[kept.len() - 1], (next - point).normalize_or_zero());
            if chord.perp_dot(onward).abs() > tolerance || chord.dot(onward) < 0.0 {
                kept.push(*point);
            }
        }
        kept
    };
    (0..simulation.case(world).bodies.len()).map(thinned).collect()
}

#[derive(Clone, Debug)]
pub struct Frame {
    /// The grid's bottom left corner.
    pub origin: DVec2,
    /// Row by row from the bottom.
    pub values: Vec<f32>,
    pub outlines: Vec<Outline>,
}

impl Frame {
    pub fn new(fields: Fields, field: Field, outlines: Vec<Outline>) -> Self {
        let velocities = fields.velocity.iter();
        let values = match field {
            Field::Vorticity => fields.vorticity,
            Field::Pressure => fields.pressure,
            Field::Speed => velocities.map(|[vx, vy]| vx.hypot(*vy)).collect(),
            Field::Vx => velocities.map(|[vx, _]| *vx).collect(),
            Field::Vy => velocities.map(|[_, vy]| *vy).collect(),
        };
        Self { origin: fields.origin, values, outlines }
    }
}
