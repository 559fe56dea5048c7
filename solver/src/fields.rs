//! From the lattice's rows to fields in the case's units.

use glam::Vec2;

use crate::Fields;
use crate::lattice::{ROW_PLANES, flow};
use crate::units::Units;

impl Fields {
    pub(crate) fn push_row(&mut self, row: &[f32], acceleration: Vec2, units: &Units) {
        let nx = self.cells[0];
        let planes: [&[f32]; ROW_PLANES] = std::array::from_fn(|plane| &row[plane * nx..][..nx]);
        let (speed, pressure) = (units.speed() as f32, units.pressure() as f32);
        let cell = |x: usize| flow(std::array::from_fn(|plane| planes[plane][x]), acceleration);
        self.velocity.extend((0..nx).map(|x| (cell(x).0 * speed).to_array()));
        self.pressure.extend((0..nx).map(|x| cell(x).1 * pressure));
    }

    /// By differences of second order, one-sided at a side that is not periodic.
    pub(crate) fn find_vorticity(&mut self, periodic: [bool; 2]) {
        let [nx, ny] = self.cells;
        let scale = (0.5 / self.cell) as f32;
        let stencil = |index: usize, count: usize, periodic: bool| match index {
            0 if !periodic => [(0, -3.0), (1, 4.0), (2, -1.0)],
            _ if index == count - 1 && !periodic => [(index, 3.0), (index - 1, -4.0), (index - 2, 1.0)],
            _ => [((index + 1) % count, 1.0), ((index + count - 1) % count, -1.0), (index, 0.0)],
        };
        let row = |y: usize| &self.velocity[y * nx..][..nx];
        self.vorticity = vec![0.0; nx * ny];
        for (y, vorticity) in self.vorticity.chunks_exact_mut(nx).enumerate() {
            for (vorticity, three) in vorticity[1..].iter_mut().zip(row(y).windows(3)) {
                *vorticity = scale * (three[2][1] - three[0][1]);
            }
            for x in [0, nx - 1] {
                vorticity[x] =
                    stencil(x, nx, periodic[0]).iter().map(|&(x, factor)| scale * factor * row(y)[x][1]).sum();
            }
            for (y, factor) in stencil(y, ny, periodic[1]) {
                for (vorticity, velocity) in vorticity.iter_mut().zip(row(y)) {
                    *vorticity -= scale * factor * velocity[0];
                }
            }
        }
    }
}
