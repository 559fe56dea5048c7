//! The collision, in moment space, with Guo's forcing.
//!
//! There are three rates: one for the shear stress, one for the third moments, and one for the bulk stress and the
//! fourth moment. Sharing the last lets the sums over the axial and the diagonal links relax as they stand.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::grid::Grid;
use crate::scene::Collision;

/// Takes what arrives along each link and returns what leaves along it, with the squared speed.
#[inline(always)]
fn collide<S: Simd>(
    simd: S,
    from: [S::f32s; 9],
    force: Option<[S::f32s; 2]>,
    rates: &Collision,
) -> ([S::f32s; 9], S::f32s) {
    let splat = |value: f32| S::f32s::splat(simd, value);
    let (shear, third, bulk) = (rates.shear_kept, rates.third_kept, rates.bulk_kept);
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
    let (uu, vv) = (u * u, v * v);
    let speed_squared = uu + vv;
    // Each moment below is a quarter of its value, as that is what a diagonal population takes of it.
    let mut share = speed_squared * ((1.0 - bulk) / 12.0);
    let mut normal = (along_x - along_y).mul_add(shear / 4.0, (uu - vv) * ((1.0 - shear) / 4.0));
    let mut cross = (along_rising - along_falling).mul_add(shear / 4.0, u * v * ((1.0 - shear) / 4.0));
    let relaxed = (1.0 - third) / 4.0;
    let mut third_x = diagonal_x.mul_add(third / 4.0, u * vv.mul_add(relaxed, splat(relaxed / 3.0)));
    let mut third_y = diagonal_y.mul_add(third / 4.0, v * uu.mul_add(relaxed, splat(relaxed / 3.0)));
    if let Some([fx, fy]) = force {
        let (work_x, work_y) = (u * fx, v * fy);
        share = (work_x + work_y).mul_add((1.0 + bulk) / 12.0, share);
        normal = (work_x - work_y).mul_add((1.0 + shear) / 4.0, normal);
        cross = u.mul_add(fy, v * fx).mul_add((1.0 + shear) / 8.0, cross);
        third_x = fx.mul_add((1.0 + third) / 24.0, third_x);
        third_y = fy.mul_add((1.0 + third) / 24.0, third_y);
        (jx, jy) = (jx + fx, jy + fy);
    }

    let axial = axial.mul_add(bulk / 4.0, density.mul_add((1.0 - bulk) / 9.0, share));
    let diagonal = diagonal.mul_add(bulk / 4.0, density.mul_add((1.0 - bulk) / 36.0, share));
    let (even_x, even_y) = (axial + normal, axial - normal);
    let (even_rising, even_falling) = (diagonal + cross, diagonal - cross);
    let (odd_x, odd_y) = (third_x.mul_add(-4.0, jx), third_y.mul_add(-4.0, jy));
    let (odd_rising, odd_falling) = (third_y + third_x, third_y - third_x);
    let leaving = [
        (axial + diagonal).mul_add(-4.0, density),
        odd_x.mul_add(0.5, even_x),
        odd_y.mul_add(0.5, even_y),
        even_rising + odd_rising,
        even_falling + odd_falling,
        odd_x.mul_add(-0.5, even_x),
        odd_y.mul_add(-0.5, even_y),
        even_rising - odd_rising,
        even_falling - odd_falling,
    ];
    (leaving, speed_squared)
}

/// One row in one step.
struct Row<'a, S: Simd> {
    simd: S,
    slots: [*mut f32; 9],
    forces: [*mut f32; 2],
    nx: usize,
    rates: &'a Collision,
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
                (arriving, collide(simd, arriving, force, self.rates))
            }};
        }
        let mut x = columns.start;
        while x + lanes <= columns.end {
            let (_, (leaving, speed_squared)) = collide_at!(x);
            *fastest = speed_squared.max(*fastest);
            for (slot, value) in self.slots.into_iter().zip(leaving) {
                store(slot, x, value);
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
pub unsafe fn collide_row<S: Simd>(
    simd: S,
    grid: &Grid,
    rates: &Collision,
    step: u32,
    y: usize,
    fastest: &mut S::f32s,
) {
    let slots = std::array::from_fn(|link| grid.population(grid.slot(step, link, [0, y])));
    let row = Row { simd, slots, forces: [grid.force(0, [0, y]), grid.force(1, [0, y])], nx: grid.nx, rates };
    let forced = if rates.acceleration == glam::Vec2::ZERO { grid.span(y) } else { 0..grid.nx };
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
