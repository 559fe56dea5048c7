//! Rounds and compresses chunks outside HDF5, whose own filters are slow and hold its one lock.

use std::io::Write;

use anyhow::Result;
use flate2::Compression;
use flate2::write::ZlibEncoder;
use hdf5_sys::h5p::H5P_DEFAULT;

/// A stored value is a multiple of 2⁻¹³ of the power of two above its frame's largest magnitude, and so is within
/// 2⁻¹³ of that magnitude. Quiet regions then compress to almost nothing.
pub const PRECISION_BITS: i32 = 13;

/// The step to which a frame is rounded, or `None` if any of it is not finite. Rounding twice changes nothing.
pub fn quantum(values: &[f32]) -> Option<f32> {
    // Magnitudes are in the order of their bits, with infinities and NaN on top.
    let largest = f32::from_bits(values.iter().map(|value| value.abs().to_bits()).max().unwrap_or_default());
    let half_quantum = 1 << (f32::MANTISSA_DIGITS as i32 - 1 - PRECISION_BITS);
    let power_below = f32::from_bits((largest.to_bits() + half_quantum) & f32::INFINITY.to_bits());
    largest.is_finite().then(|| (power_below * 2_f32.powi(1 - PRECISION_BITS)).max(f32::MIN_POSITIVE))
}

/// What HDF5's shuffle and deflate filters would make of the rounded values, padded to `length`.
pub fn compress(values: &[f32], quantum: f32, length: usize) -> Vec<u8> {
    // The last bit of this sum is worth one quantum, so adding and subtracting it rounds.
    let offset = 1.5 * quantum * (1 << 23) as f32;
    let mut bytes = vec![0; 4 * length];
    // The lowest byte of every rounded value is zero.
    let (low, rest) = bytes[length..].split_at_mut(length);
    let (middle, high) = rest.split_at_mut(length);
    for (((value, low), middle), high) in values.iter().zip(low).zip(middle).zip(high) {
        [_, *low, *middle, *high] = (value + offset - offset).to_le_bytes();
    }
    let mut encoder = ZlibEncoder::new(Vec::with_capacity(length), Compression::fast());
    encoder.write_all(&bytes).and_then(|()| encoder.finish()).expect("memory takes every write")
}

/// Stores a compressed chunk whose first element is at `start`.
pub fn write(dataset: &hdf5::Dataset, start: [u64; 4], bytes: &[u8]) -> Result<()> {
    assert!(dataset.ndim() <= start.len());
    hdf5::sync::sync(|| {
        // SAFETY: the library's lock is held, the dataset is open, `start` has an entry for each of its dimensions,
        // and the buffer holds the stated number of bytes.
        hdf5::h5check(unsafe {
            hdf5_sys::h5d::H5Dwrite_chunk(
                dataset.id(),
                H5P_DEFAULT,
                0,
                start.as_ptr(),
                bytes.len(),
                bytes.as_ptr().cast(),
            )
        })
    })?;
    Ok(())
}
