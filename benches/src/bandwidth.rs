//! A device's copy bandwidth, which bounds any solver that takes one step for each trip through memory.

use std::hint::black_box;
use std::time::Instant;

use finwake_solver::{Device, Error};
use rayon::prelude::*;

/// Such a step reads and writes nine populations of four bytes.
pub const BYTES_A_CELL: f64 = 72.0;

/// Each of the two buffers that the CPU copies between: together, beyond the cache that one process gets.
const CPU_BYTES: usize = 256 << 20;
const CPU_COPIES: usize = 4;

/// In bytes read and written each second, at best.
pub fn copy_bandwidth(device: &Device) -> Result<f64, Error> {
    Ok(device.gpu_bandwidth()?.unwrap_or_else(|| {
        let (source, mut destination) = (vec![1_u8; CPU_BYTES], vec![0_u8; CPU_BYTES]);
        let share = CPU_BYTES.div_ceil(rayon::current_num_threads());
        let copy = |_| {
            let started = Instant::now();
            let parts = destination.par_chunks_mut(share).zip(source.par_chunks(share));
            parts.for_each(|(to, from)| black_box(to).copy_from_slice(from));
            2.0 * CPU_BYTES as f64 / started.elapsed().as_secs_f64()
        };
        (0..CPU_COPIES).map(copy).fold(0.0, f64::max)
    }))
}
