//! The ways in which a GPU can step the lattice.

use std::fmt;

use glam::UVec2;

pub const TILE_COLUMNS: u32 = 32;

/// One way to step the lattice on a GPU. All do the same arithmetic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Kernel {
    /// For each trip through memory. It is a power of two that divides [`crate::lattice::CHECK_INTERVAL`].
    pub(super) steps: u32,
    /// The workgroup's columns and rows. With two rows or more, the tallest grid fits in one dispatch.
    pub(super) threads: UVec2,
    /// The rows of cells that a workgroup holds.
    pub(super) tile_rows: u32,
}

impl Kernel {
    /// What the others must agree with.
    pub(crate) const PLAIN: Self = Self::single(64, 4);

    const fn single(columns: u32, rows: u32) -> Self {
        Self { steps: 1, threads: UVec2::new(columns, rows), tile_rows: 1 }
    }

    /// Those that the device can run, the plain one first.
    pub(super) fn all(limits: &wgpu::Limits) -> Vec<Self> {
        let most_rows = limits.max_compute_workgroup_storage_size / (9 * 4 * TILE_COLUMNS);
        let tiled = |steps: u32, tile_rows: u32, rows: u32| Self {
            steps,
            threads: UVec2::new(TILE_COLUMNS, rows),
            tile_rows: tile_rows.min(most_rows),
        };
        // Taller tiles overlap less, and shorter ones let more workgroups share a multiprocessor.
        let all = [Self::PLAIN, Self::single(256, 2), tiled(4, 24, 8), tiled(4, 42, 7), tiled(4, 42, 14)];
        all.into_iter()
            .filter(|kernel| kernel.threads.element_product() <= limits.max_compute_invocations_per_workgroup)
            .collect()
    }

    /// The cells of a tile that are still right after a whole round.
    pub(super) fn tile_yield(&self) -> UVec2 {
        UVec2::new(TILE_COLUMNS, self.tile_rows) - 2 * (self.steps - 1)
    }

    /// The steps that it takes for each trip through memory.
    pub fn steps(&self) -> u32 {
        self.steps
    }
}

impl fmt::Display for Kernel {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { steps, threads: UVec2 { x, y }, tile_rows } = self;
        match steps {
            1 => write!(formatter, "1 step a pass, {x}x{y} threads"),
            _ => write!(formatter, "{steps} steps a pass, {TILE_COLUMNS}x{tile_rows} tiles, {x}x{y} threads"),
        }
    }
}
