//! Interpolation from, and spreading to, the 3 x 3 cells round each point, with the kernel of Roma, Peskin and
//! Berger (1999). Cells beyond a side hold still fluid, and the side takes their share of a force.

use std::ops::Range;

use fearless_simd::{i32x16, prelude::*};
use glam::{IVec2, Vec2, Vec4};

use super::grid::Grid;
use super::lanes::{Lanes, Stored, Vectors};
use crate::edges::Edges;
use crate::geometry::LANES;

/// The stencils of sixteen points.
#[derive(Clone, Copy, Default)]
pub struct Stencils {
    /// The lowest cell of each, for each axis.
    corner: [[i32; LANES]; 2],
    /// The weights of the three cells, for each axis.
    weights: [[Stored; 3]; 2],
}

impl Stencils {
    /// For points at `offset` from the corner of `cell`.
    #[inline(always)]
    pub fn new<S: Simd>(cell: IVec2, offset: Vectors<S>) -> Self {
        let mut stencils = Self::default();
        for (axis, offset) in [offset.x, offset.y].into_iter().enumerate() {
            let floor = offset.floor();
            let off_centre: Lanes<S> = offset - floor - 0.5;
            let root = (off_centre * off_centre).mul_add(-3.0, 1.0).sqrt();
            let outer = root.mul_add(-1.0 / 6.0, 1.0 / 3.0);
            let middle = root.mul_add(1.0 / 3.0, 1.0 / 3.0);
            stencils.weights[axis] =
                [off_centre.mul_add(-0.5, outer).into(), middle.into(), off_centre.mul_add(0.5, outer).into()];
            stencils.corner[axis] = (floor.to_int::<i32x16<S>>() + (cell[axis] - 1)).into();
        }
        stencils
    }

    /// One point's lowest cell, and its weights along x (with a fourth of zero) and along y.
    #[inline(always)]
    fn point(&self, lane: usize) -> (IVec2, Vec4, [f32; 3]) {
        let [x, y] = &self.weights;
        let corner = IVec2::new(self.corner[0][lane], self.corner[1][lane]);
        (corner, Vec4::new(x[0][lane], x[1][lane], x[2][lane], 0.0), [y[0][lane], y[1][lane], y[2][lane]])
    }

    /// The fluid's velocity at each point in the step that ends at `step`, with half of the forces on the grid.
    ///
    /// # Safety
    /// The points' rows have streamed but not collided, and no other thread writes to them.
    #[inline(always)]
    pub unsafe fn interpolate(&self, grid: &Grid, edges: &Edges, step: u32) -> [Stored; 2] {
        let row = |cell: IVec2| {
            let at = [cell.x as usize, cell.y as usize];
            // SAFETY: the cell is within the grid, whose rows have spare room at the end.
            let four = |first: *mut f32| Vec4::from_array(unsafe { first.cast::<[f32; 4]>().read() });
            let net = |link: usize| {
                four(grid.population(grid.slot(step, link + 4, at))) - four(grid.population(grid.slot(step, link, at)))
            };
            let (rising, falling) = (net(3), net(4));
            (
                net(1) + (rising - falling) + 0.5 * four(grid.force(0, at)),
                net(2) + (rising + falling) + 0.5 * four(grid.force(1, at)),
            )
        };
        let (mut all_u, mut all_v) = ([0.0; LANES], [0.0; LANES]);
        for lane in 0..LANES {
            let (corner, across, up) = self.point(lane);
            let mut velocity = Vec2::ZERO;
            if is_clear(corner, edges) {
                let (mut u, mut v) = (Vec4::ZERO, Vec4::ZERO);
                for (dy, weight) in (0..).zip(up) {
                    let (row_u, row_v) = row(corner + dy * IVec2::Y);
                    (u, v) = (u + weight * row_u, v + weight * row_v);
                }
                velocity = Vec2::new(u.dot(across), v.dot(across));
            } else {
                for (cell, weight) in cells(corner, across, up, edges) {
                    let (u, v) = row(cell);
                    velocity += weight * Vec2::new(u.x, v.x);
                }
            }
            (all_u[lane], all_v[lane]) = velocity.into();
        }
        [all_u, all_v]
    }

    /// Adds each point's force to the grid's `rows`.
    ///
    /// # Safety
    /// No other thread uses those of them that the points reach.
    #[inline(always)]
    pub unsafe fn spread(&self, grid: &Grid, edges: &Edges, rows: &Range<i32>, forces: &[Stored; 2]) {
        for lane in 0..LANES {
            let (corner, across, up) = self.point(lane);
            let add = |cell: IVec2, weights: Vec4| {
                for (axis, force) in forces.iter().enumerate() {
                    let four = grid.force(axis, [cell.x as usize, cell.y as usize]).cast::<[f32; 4]>();
                    // SAFETY: the cell is within the grid, whose rows have spare room at the end.
                    unsafe { *four = (Vec4::from_array(*four) + force[lane] * weights).to_array() };
                }
            };
            if is_clear(corner, edges) && corner.y >= rows.start && corner.y + 3 <= rows.end {
                (0..).zip(up).for_each(|(dy, weight)| add(corner + dy * IVec2::Y, weight * across));
            } else if is_clear(corner, edges) {
                let ours = (0..).zip(up).filter(|(dy, _)| rows.contains(&(corner.y + dy)));
                ours.for_each(|(dy, weight)| add(corner + dy * IVec2::Y, weight * across));
            } else {
                let ours = cells(corner, across, up, edges).filter(|(cell, _)| rows.contains(&cell.y));
                ours.for_each(|(cell, weight)| add(cell, weight * Vec4::X));
            }
        }
    }
}

/// Whether the whole stencil lies within the grid.
#[inline(always)]
fn is_clear(corner: IVec2, edges: &Edges) -> bool {
    corner.as_uvec2().cmplt((edges.cells - 2).as_uvec2()).all()
}

/// The cells of a stencil that crosses a side, with their weights.
fn cells(corner: IVec2, across: Vec4, up: [f32; 3], edges: &Edges) -> impl Iterator<Item = (IVec2, f32)> {
    let cell = move |index: usize| edges.wrap(corner.wrapping_add(IVec2::new(index as i32 % 3, index as i32 / 3)));
    (0..9).map(move |index| (cell(index), across[index % 3] * up[index / 3])).filter(|(cell, _)| edges.contains(*cell))
}
