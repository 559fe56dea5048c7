//! Refuses work that does not fit in memory, before it starts.

use std::fmt;

use finwake_record::bytes;
use sysinfo::{MemoryRefreshKind, RefreshKind, System};

/// The lattice, with room for what else a world holds.
pub const BYTES_A_CELL: f64 = 44.0;

/// It reads as the rest of a sentence about the work.
pub struct Shortage {
    needed: f64,
    free: f64,
}

impl Shortage {
    pub fn ratio(&self) -> f64 {
        self.needed / self.free
    }
}

impl fmt::Display for Shortage {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "needs {} of memory, and {} is free", bytes(self.needed), bytes(self.free))
    }
}

/// The bytes that this process may use, with any container's limit.
pub fn free() -> f64 {
    let system =
        System::new_with_specifics(RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram()));
    system.available_memory().min(system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory)) as f64
}

pub fn require(needed: f64) -> Result<(), Shortage> {
    let free = free();
    if needed <= free { Ok(()) } else { Err(Shortage { needed, free }) }
}
