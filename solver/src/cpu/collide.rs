//! The collision, in moment space, with Guo's forcing.
//!
//! There are three rates: one for the shear stress, one for the third moments, and one for the bulk stress and the
//! fourth moment. Sharing the last lets the sums over the axial and the diagonal links relax as they stand.

use std::ops::Range;

use fearless_simd::prelude::*;
use glam::Vec2;

use super::grid::Grid;
use crate::scene::Collision;

/// One rate, in the form that takes fewest operations: a moment after collision is `equilibrium + kept * moment +
/// forced * force`, all times `12 * scale`, and the scale is applied as the populations are put together.
#[derive(Clone, Copy)]
struct Rate {
    scale: f32,
    kept: f32,
    thrice_kept: f32,
    forced: f32,
}

#[derive(Clone, Copy)]
pub struct Rates {
    shear: Rate,
    third: Rate,
    bulk: Rate,
    acceleration: Vec2,
}

impl Rates {
    pub fn new(collision: &Collision) -> Self {
        let [shear, third, bulk] = [collision.shear_kept, collision.third_kept, collision.bulk_kept].map(|kept| {
            let rate = 1.0 - kept;
            Rate { scale: rate / 12.0, kept: kept / rate, thrice_kept: 3.0 * kept / rate, forced: (1.0 + kept) / rate }
        });
        Self { shear, third, bulk, acceleration: collision.acceleration }
    }
}

/// Takes what arrives along each link and returns what leaves along it, with the squared speed.
#[inline(always)]
fn collide<S: Simd>(from: [S::f32s; 9], force: Option<[S::f32s; 2]>, rates: &Rates) -> ([S::f32s; 9], S::f32s) {
    let Rates { shear, third, bulk, .. } = *rates;
    let [rest, west, south, south_west, south_east, east, north, north_east, north_west] = from;
    let (rising, falling) = (north_east - south_west, north_west - south_east);
    let (diagonal_x, diagonal_y) = (rising - falling, rising + falling);
    let (mut jx, mut jy) = (east - west + diagonal_x, north - south + diagonal_y);
    let (along_x, along_y) = (east + west, north + south);
    let (along_rising, along_falling) = (north_east + south_west, north_west + south_east);
    let (axial, diagonal) = (along_x + along_y, along_rising + along_falling);
    let density = rest + axial + diagonal;

    let (u, v) = match force {
        Some([fx, fy]) => (fx.mul_add(0.5, jx), fy.mul_add(0.5, jy)),
        None => (jx, jy),
    };
    let (uu, thrice_uv) = (u * u, u * 3.0 * v);
    let speed_squared = v.mul_add(v, uu);
    let mut share = speed_squared * bulk.scale;
    let mut normal = (along_x - along_y).mul_add(shear.kept, (-v).mul_add(v, uu));
    let mut cross = (along_rising - along_falling).mul_add(shear.thrice_kept, thrice_uv);
    let mut third_x = thrice_uv.mul_add(v, diagonal_x.mul_add(third.thrice_kept, u));
    let mut third_y = thrice_uv.mul_add(u, diagonal_y.mul_add(third.thrice_kept, v));
    if let Some([fx, fy]) = force {
        let (work_x, work_y) = (u * fx, v * fy);
        share = (work_x + work_y).mul_add(bulk.forced * bulk.scale, share);
        normal = (work_x - work_y).mul_add(shear.forced, normal);
        cross = u.mul_add(fy, v * fx).mul_add(1.5 * shear.forced, cross);
        third_x = fx.mul_add(0.5 * third.forced, third_x);
        third_y = fy.mul_add(0.5 * third.forced, third_y);
        (jx, jy) = (jx + fx, jy + fy);
    }

    let axial = axial.mul_add(bulk.thrice_kept * bulk.scale, density.mul_add(4.0 / 3.0 * bulk.scale, share));
    let diagonal = diagonal.mul_add(bulk.thrice_kept * bulk.scale, density.mul_add(bulk.scale / 3.0, share));
    macro_rules! either_side {
        ($middle:expr, $moment:expr, $scale:expr) => {
            ($moment.mul_add($scale, $middle), (-$moment).mul_add($scale, $middle))
        };
    }
    let (even_x, even_y) = either_side!(axial, normal, 3.0 * shear.scale);
    let (even_rising, even_falling) = either_side!(diagonal, cross, shear.scale);
    let (odd_x, odd_y) = (third_x.mul_add(-4.0 * third.scale, jx), third_y.mul_add(-4.0 * third.scale, jy));
    let (east, west) = either_side!(even_x, odd_x, 0.5);
    let (north, south) = either_side!(even_y, odd_y, 0.5);
    let (north_east, south_west) = either_side!(even_rising, third_y + third_x, third.scale);
    let (north_west, south_east) = either_side!(even_falling, third_y - third_x, third.scale);
    let rest = (axial + diagonal).mul_add(-4.0, density);
    let leaving = [rest, east, north, north_east, north_west, west, south, south_west, south_east];
    (leaving, speed_squared)
}

/// One row in one step.
struct Row<'a, S: Simd> {
    simd: S,
    slots: [*mut f32; 9],
    forces: [*mut f32; 2],
    nx: usize,
    rates: &'a Rates,
}

impl<S: Simd> Row<'_, S> {
    /// Collides `columns`, which start at a whole vector and end at one or at the end of the row.
    #[inline(always)]
    unsafe fn run<const FORCED: bool>(&self, columns: Range<usize>, fastest: &mut S::f32s) {
        let (simd, lanes) = (self.simd, S::f32s::LEN);
        let load = |first: *mut f32, x: usize| {
            // SAFETY: rows are padded to whole vectors, and the caller keeps other threads from this one.
            S::f32s::from_slice(simd, unsafe { std::slice::from_raw_parts(first.add(x), lanes) })
        };
        let store = |first: *mut f32, x: usize, value: S::f32s| {
            // SAFETY: as for `load`.
            value.store_slice(unsafe { std::slice::from_raw_parts_mut(first.add(x), lanes) });
        };
        macro_rules! collide_at {
            ($x:expr) => {{
                let mut arriving = [S::f32s::splat(simd, 0.0); 9];
                for link in 0..9 {
                    arriving[link] = load(self.slots[link], $x);
                }
                let drive = self.rates.acceleration;
                let force = if FORCED {
                    Some([load(self.forces[0], $x) + drive.x, load(self.forces[1], $x) + drive.y])
                } else {
                    None
                };
                (arriving, collide::<S>(arriving, force, self.rates))
            }};
        }
        let mut x = columns.start;
        while x + lanes <= columns.end {
            let (_, (leaving, speed_squared)) = collide_at!(x);
            *fastest = speed_squared.max(*fastest);
            for (slot, value) in self.slots.into_iter().zip(leaving) {
                store(slot, x, value);
                // Nine short streams are more than the processor follows by itself.
                #[cfg(target_arch = "x86_64")]
                if lanes == 16 {
                    use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
                    // SAFETY: a prefetch of any address is harmless.
                    unsafe { _mm_prefetch::<_MM_HINT_T0>(slot.wrapping_add(x + 3 * lanes).cast()) };
                }
            }
            x += lanes;
        }
        if x < columns.end {
            let inside = S::f32s::from_fn(simd, |lane| lane as f32).simd_lt((self.nx - x) as f32);
            let (arriving, (leaving, speed_squared)) = collide_at!(x);
            *fastest = inside.select(speed_squared.max(*fastest), *fastest);
            for link in 0..9 {
                store(self.slots[link], x, inside.select(leaving[link], arriving[link]));
            }
        }
    }
}

/// Collides row `y` in the step that ends at `step`, and raises `fastest` to its squared speeds.
///
/// # Safety
/// No other thread may work on this row, or be a step ahead of or behind it on a row next to it.
#[inline(always)]
pub unsafe fn collide_row<S: Simd>(simd: S, grid: &Grid, rates: &Rates, step: u32, y: usize, fastest: &mut S::f32s) {
    let slots = std::array::from_fn(|link| grid.population(grid.slot(step, link, [0, y])));
    let row = Row { simd, slots, forces: [grid.force(0, [0, y]), grid.force(1, [0, y])], nx: grid.nx, rates };
    let forced = if rates.acceleration == Vec2::ZERO { grid.span(y) } else { 0..grid.nx };
    let end = forced.end.min(grid.nx);
    // SAFETY: the caller's promise.
    unsafe {
        if end > 0 {
            row.run::<false>(0..forced.start, fastest);
            row.run::<true>(forced.start..end, fastest);
        }
        row.run::<false>(end..grid.nx, fastest);
    }
}
