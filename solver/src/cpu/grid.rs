//! The lattice in memory, streamed in place.
//!
//! Each link between two cells owns two slots, and the cells swap slots from one step to the next (the Esoteric Pull
//! pattern of Lehmann, 2022). A collision reads what arrives along a link and writes what leaves along it to the same
//! slot, so streaming moves nothing. A row's nine planes lie together.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use glam::IVec2;
use memmap2::MmapMut;

use crate::geometry::LANES;
use crate::lattice::{DIRECTIONS, ROW_PLANES, opposite};

const HUGE_PAGE: usize = 2 << 20;

pub struct Grid {
    pub nx: usize,
    pub ny: usize,
    /// From one plane of a row to the next.
    pub stride: usize,
    /// For each parity of step and each direction, the slot to which the first cell writes.
    slots: [[usize; 9]; 2],
    populations: *mut f32,
    /// Two planes for each row. Pages that no body visits are never touched, and take no memory.
    forces: *mut f32,
    /// For each row, the columns outside which its forces are zero.
    spans: Vec<AtomicU64>,
    _memory: [MmapMut; 2],
}

// SAFETY: the pointers lead into memory that the grid owns.
unsafe impl Send for Grid {}
// SAFETY: through a shared grid the lattice is reached only by unsafe functions, whose callers keep threads apart.
unsafe impl Sync for Grid {}

/// The length of a plane. A spare vector holds the slots of links that cross the sides. A few more keep the planes
/// apart within a page, since a processor takes a load for a recent store with the same place in its page.
fn stride(nx: usize) -> usize {
    const PAGE: usize = 4096 / (4 * LANES);
    let least = nx.div_ceil(LANES) + 1;
    let nearest =
        |vectors: &usize| (1..=13).map(|planes| planes * vectors % PAGE).map(|apart| apart.min(PAGE - apart)).min();
    LANES * (least..=least + (least / 12).min(8)).rev().max_by_key(nearest).unwrap_or(least)
}

impl Grid {
    pub fn new(cells: IVec2) -> std::io::Result<Self> {
        let (nx, ny) = (cells.x as usize, cells.y as usize);
        let stride = stride(nx);
        let bytes = 4 * (9 * stride * (ny + 1) + LANES);
        let mut populations =
            MmapMut::map_anon(if bytes < HUGE_PAGE / 2 { bytes } else { bytes.next_multiple_of(HUGE_PAGE) })?;
        // Large pages only save address translations, so a system without them is no error.
        #[cfg(target_os = "linux")]
        let _ = populations.advise(memmap2::Advice::HugePage);
        let mut forces = MmapMut::map_anon(4 * 2 * stride * ny)?;
        let slot = |parity: usize, direction: usize| {
            let first_row = LANES + 9 * stride;
            match direction {
                0 => first_row,
                1..=4 => first_row + (2 * direction - 1 + parity) * stride,
                _ => {
                    let c = DIRECTIONS[direction];
                    let neighbour = c.x as isize + c.y as isize * 9 * stride as isize;
                    (first_row + (2 * opposite(direction) - parity) * stride).strict_add_signed(neighbour)
                }
            }
        };
        Ok(Self {
            nx,
            ny,
            stride,
            slots: [0, 1].map(|parity| std::array::from_fn(|direction| slot(parity, direction))),
            populations: populations.as_mut_ptr().cast(),
            forces: forces.as_mut_ptr().cast(),
            spans: (0..ny).map(|_| AtomicU64::new(0)).collect(),
            _memory: [populations, forces],
        })
    }

    /// The index of the slot that `cell` writes for `direction` in the collision that ends at `step`. Until then it
    /// holds what arrives from that direction.
    #[inline(always)]
    pub fn slot(&self, step: u32, direction: usize, [x, y]: [usize; 2]) -> usize {
        self.slots[step as usize & 1][direction] + y * 9 * self.stride + x
    }

    /// Valid for every slot of every cell, and for a vector's length past a row's last whole vector.
    #[inline(always)]
    pub fn population(&self, slot: usize) -> *mut f32 {
        self.populations.wrapping_add(slot)
    }

    /// Valid like [`Self::population`].
    #[inline(always)]
    pub fn force(&self, axis: usize, [x, y]: [usize; 2]) -> *mut f32 {
        self.forces.wrapping_add((2 * y + axis) * self.stride + x)
    }

    #[inline(always)]
    pub fn span(&self, y: usize) -> Range<usize> {
        let span = self.spans[y].load(Relaxed);
        span as u32 as usize..(span >> 32) as usize
    }

    /// Widens a row's span to whole vectors that include `columns`.
    #[inline(always)]
    pub fn widen_span(&self, y: usize, columns: Range<usize>) {
        let old = self.span(y);
        let start = if old.is_empty() { columns.start } else { columns.start.min(old.start) } / LANES * LANES;
        let end = columns.end.max(old.end).next_multiple_of(LANES);
        self.spans[y].store(start as u64 | (end as u64) << 32, Relaxed);
    }

    /// # Safety
    /// No other thread may use the row.
    #[inline(always)]
    pub unsafe fn clear_forces(&self, y: usize) {
        for x in self.span(y).step_by(LANES) {
            for axis in 0..2 {
                // SAFETY: a span covers whole vectors within the row's stride.
                unsafe { self.force(axis, [x, y]).cast::<[f32; LANES]>().write([0.0; LANES]) };
            }
        }
        self.spans[y].store(0, Relaxed);
    }

    /// One of a row's [`ROW_PLANES`] planes as it stands after `step`.
    pub fn plane(&mut self, step: u32, plane: usize, y: usize) -> &mut [f32] {
        assert!(y < self.ny && plane < ROW_PLANES);
        let first =
            if plane < 9 { self.population(self.slot(step, plane, [0, y])) } else { self.force(plane - 9, [0, y]) };
        // SAFETY: the row is within the grid, which is borrowed for as long as the slice lives.
        unsafe { std::slice::from_raw_parts_mut(first, self.nx) }
    }

    pub fn read_row(&mut self, step: u32, y: usize, row: &mut [f32]) {
        let forced = !self.span(y).is_empty();
        for (plane, values) in row.chunks_exact_mut(self.nx).enumerate() {
            if plane < 9 || forced { values.copy_from_slice(self.plane(step, plane, y)) } else { values.fill(0.0) }
        }
    }

    pub fn write_row(&mut self, step: u32, y: usize, row: &[f32]) {
        // SAFETY: the grid is borrowed exclusively.
        unsafe { self.clear_forces(y) };
        for (plane, values) in row.chunks_exact(self.nx).enumerate() {
            if plane < 9 {
                self.plane(step, plane, y).copy_from_slice(values);
            } else if values.iter().fold(0, |bits, value| bits | value.to_bits()) != 0 {
                self.plane(step, plane, y).copy_from_slice(values);
                self.widen_span(y, 0..self.nx);
            }
        }
    }

    /// One plane's values in column `x`, from the top down.
    pub fn read_column(&mut self, step: u32, plane: usize, x: usize, values: &mut [f32]) {
        assert!(x < self.nx && plane < ROW_PLANES);
        for (value, y) in values.iter_mut().zip((0..self.ny).rev()) {
            // SAFETY: the cell is within the grid, which is borrowed exclusively.
            *value = unsafe {
                match plane {
                    0..9 => *self.population(self.slot(step, plane, [x, y])),
                    _ if self.span(y).contains(&x) => *self.force(plane - 9, [x, y]),
                    _ => 0.0,
                }
            };
        }
    }

    pub fn write_column(&mut self, step: u32, plane: usize, x: usize, values: impl Iterator<Item = f32>) {
        for (value, y) in values.zip((0..self.ny).rev()) {
            if plane >= 9 && value != 0.0 {
                self.widen_span(y, x..x + 1);
            }
            if plane < 9 || self.span(y).contains(&x) {
                self.plane(step, plane, y)[x] = value;
            }
        }
    }

    /// Moves the grid over the fluid by `shift` cells. Cells that come into view copy the nearest old one.
    pub fn move_window(&mut self, step: u32, shift: IVec2, row: &mut [f32]) {
        let (nx, ny) = (self.nx, self.ny);
        let columns = (shift.x.unsigned_abs() as usize).min(nx - 1);
        for index in 0..ny {
            let y = if shift.y < 0 { ny - 1 - index } else { index };
            self.read_row(step, y.saturating_add_signed(shift.y as isize).min(ny - 1), row);
            for (plane, values) in row.chunks_exact_mut(nx).enumerate() {
                let (old, to, fresh, edge) = match shift.x < 0 {
                    true => (0..nx - columns, columns, 0..columns, values[0]),
                    false => (columns..nx, 0, nx - columns..nx, values[nx - 1]),
                };
                values.copy_within(old, to);
                values[fresh].fill(if plane < 9 { edge } else { 0.0 });
            }
            self.write_row(step, y, row);
        }
    }
}
