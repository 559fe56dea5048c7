//! The order in which rows take a block of steps, so that each is stepped many times while it is in the cache.
//!
//! Rows are grouped in bands. All the rows that a cluster of bodies can reach during the block form one band, since
//! its forces need them all at once. A band can take a step when its neighbours have taken the one before. The bands
//! form a ring, which is cut into one arc for each thread. First each arc takes the steps that it can take alone, as
//! a wavefront over a trapezoid; then the triangles left at the cuts are filled in.

use std::ops::Range;
use std::sync::Mutex;

use glam::Vec3;

use super::body::Body;
use super::contact::are_near;
use crate::edges::Edges;
use crate::lattice::{CHECK_INTERVAL, CONTACT_REACH, FASTEST};
use crate::scene::Scene;

/// Bands without bodies hold about this many cells, to spread the cost of starting one.
const BAND_CELLS: usize = 512;
/// The cost of one point of a body, in cells of fluid.
const POINT_COST: usize = 40;
/// A thread is worth waking for this many cells.
pub const CELLS_PER_THREAD: usize = 8192;
/// Lattices of this many cells are larger than a core's own cache, and fit in the shared one.
const IN_SHARED_CACHE: Range<i32> = 25_000..250_000;

/// The most steps in a block. Fewer make the bands of moving bodies thinner, so that they stay in a core's own cache,
/// and cost more trips through the lattice. The first trip of an advance may find it in no cache, so a brief one makes
/// only that.
pub fn block_steps(scene: &Scene, steps: u32) -> u32 {
    let cells = scene.edges.cells.x.saturating_mul(scene.edges.cells.y);
    let thinner =
        steps > CHECK_INTERVAL && IN_SHARED_CACHE.contains(&cells) && scene.bodies.iter().any(|body| body.moves);
    if thinner { CHECK_INTERVAL / 2 } else { CHECK_INTERVAL }
}

#[derive(Clone, Debug)]
pub struct Band {
    /// They may run past the top of the grid, and then wrap.
    pub rows: Range<usize>,
    /// Within [`Schedule::bodies`].
    pub bodies: Range<usize>,
    /// Within [`Schedule::pairs`].
    pub pairs: Range<usize>,
    cost: usize,
}

impl Band {
    /// Whether all the rows that `body` reaches are the band's.
    pub fn holds(&self, body: &Body, edges: &Edges) -> bool {
        let ([low, high], ny) = (body.cells(), edges.cells.y);
        let [first, last] = [low.y, high.y].map(|y| if edges.periodic()[1] { y } else { y.clamp(0, ny - 1) });
        let skipped = (first - self.rows.start as i32).rem_euclid(ny);
        self.rows.len() == ny as usize || skipped + (last - first) < self.rows.len() as i32
    }
}

/// Two bodies that may touch, and the latest step's force and torque on each if they do.
pub struct Pair {
    pub bodies: [usize; 2],
    pub pushes: Mutex<Option<[Vec3; 2]>>,
}

/// One thread's part of a step that all rows take together.
#[derive(Default)]
pub struct Share {
    pub rows: Range<usize>,
    /// The bodies that it moves and couples.
    pub own: Vec<usize>,
    /// The bodies that may reach its rows, in the case's order.
    pub near: Vec<usize>,
}

#[derive(Clone, Copy)]
struct Reach {
    /// They may run past the top of the grid, and then wrap.
    first_row: usize,
    rows: usize,
    left: i32,
    right: i32,
}

#[derive(Default)]
pub struct Schedule {
    pub bands: Vec<Band>,
    /// The bodies of each band, in the case's order.
    pub bodies: Vec<usize>,
    /// In a fixed order.
    pub pairs: Vec<Pair>,
    /// Ranges of bands, which may run past the last and then wrap.
    pub arcs: Vec<Range<usize>>,
    /// Used when there are no arcs.
    pub shares: Vec<Share>,
    /// The steps that the arcs have room for.
    pub depth: usize,
    /// The logarithm of a factor on the cost of bands with bodies, learned from the times that arcs take. The order of
    /// work has no effect on results.
    correction: f32,
    /// For each row: whether it shares a band with the row below, then the number of its band.
    joined: Vec<bool>,
    band_of_row: Vec<usize>,
    /// Of each body, during the block.
    reach: Vec<Reach>,
    row_costs: Vec<usize>,
    across: Vec<usize>,
}

impl Schedule {
    /// Plans `steps` steps from the bodies' present places.
    pub fn plan<'a>(&mut self, scene: &Scene, body: impl Fn(usize) -> &'a Body, steps: usize, threads: usize) {
        let (nx, ny) = (scene.edges.cells.x as usize, scene.edges.cells.y as usize);
        let travel = (FASTEST * steps as f32).ceil() as i32;
        self.joined.clear();
        self.joined.resize(ny, false);
        self.reach.clear();
        for (index, given) in scene.bodies.iter().enumerate() {
            // Two more rows cover the last step's forces, the reach of contact, and parcels outside the markers' box.
            let margin = 2 + if given.moves && body(index).state.exit.is_none() { travel } else { 0 };
            let [low, high] = body(index).cells();
            let [first, last] = [low.y - margin, high.y + margin]
                .map(|y| if scene.edges.periodic()[1] { y } else { y.clamp(0, ny as i32 - 1) });
            let first_row = first.rem_euclid(ny as i32) as usize;
            let rows = (last - first).min(ny as i32) as usize + 1;
            (1..rows).for_each(|row| self.joined[(first_row + row) % ny] = true);
            self.reach.push(Reach { first_row, rows, left: low.x - margin, right: high.x + margin });
        }
        self.cut_bands(nx, ny);
        self.bodies.clear();
        self.bodies.extend(0..scene.bodies.len());
        self.pairs.clear();
        let band_of = |body: usize| self.band_of_row[self.reach[body].first_row];
        self.bodies.sort_unstable_by_key(|&body| (band_of(body), body));
        let mut first = 0;
        for members in self.bodies.chunk_by(|&a, &b| band_of(a) == band_of(b)) {
            // A sweep along x, which goes round once more where x is periodic.
            self.across.clear();
            self.across.extend(members);
            self.across.sort_unstable_by_key(|&body| self.reach[body].left);
            let first_pair = self.pairs.len();
            let seam = if scene.edges.periodic()[0] { members.len() } else { 0 };
            for (place, &a) in self.across.iter().enumerate() {
                let later = self.across[place + 1..].iter().map(|&b| (b, 0));
                let wrapped = self.across[..place.min(seam)].iter().map(|&b| (b, nx as i32));
                for (b, _) in
                    later.chain(wrapped).take_while(|&(b, shift)| self.reach[b].left + shift <= self.reach[a].right)
                {
                    let margin = CONTACT_REACH + 2.0 * travel as f32;
                    if (scene.bodies[a].moves || scene.bodies[b].moves)
                        && are_near(body(a), body(b), &scene.edges, margin)
                    {
                        self.pairs.push(Pair { bodies: [a.min(b), a.max(b)], pushes: Mutex::default() });
                    }
                }
            }
            self.pairs[first_pair..].sort_unstable_by_key(|pair| pair.bodies);
            let band = &mut self.bands[band_of(members[0])];
            (band.bodies, band.pairs) = (first..first + members.len(), first_pair..self.pairs.len());
            let points: usize = members.iter().map(|&body| scene.bodies[body].points).sum();
            band.cost = ((band.cost + POINT_COST * points) as f32 * self.correction.exp()) as usize;
            first += members.len();
        }
        self.cut_arcs(steps, threads);
        if self.arcs.is_empty() {
            self.cut_shares(scene, threads);
        }
    }

    /// Cuts the rows into shares of equal cost.
    fn cut_shares(&mut self, scene: &Scene, threads: usize) {
        let (nx, ny) = (scene.edges.cells.x as usize, scene.edges.cells.y as usize);
        let middle = |reach: &Reach| (reach.first_row + reach.rows / 2) % ny;
        self.row_costs.clear();
        self.row_costs.resize(ny, nx);
        for (reach, body) in self.reach.iter().zip(&scene.bodies) {
            self.row_costs[middle(reach)] += POINT_COST * body.points;
        }
        (1..ny).for_each(|row| self.row_costs[row] += self.row_costs[row - 1]);
        let cut =
            |share: usize| self.row_costs.partition_point(|&cost| cost * threads <= share * self.row_costs[ny - 1]);
        self.shares.resize_with(threads, Share::default);
        for (index, Share { rows, own, near }) in self.shares.iter_mut().enumerate() {
            *rows = cut(index)..cut(index + 1);
            let reaches = |reach: &Reach| {
                rows.contains(&reach.first_row) || (rows.start + ny - reach.first_row) % ny < reach.rows
            };
            own.clear();
            own.extend((0..self.reach.len()).filter(|&body| rows.contains(&middle(&self.reach[body]))));
            near.clear();
            near.extend((0..self.reach.len()).filter(|&body| reaches(&self.reach[body])));
        }
    }

    /// Learns from the time that the first arc, which holds the costliest band, took over the mean of all.
    pub fn rebalance(&mut self, excess: f32) {
        self.correction = (self.correction + 0.25 * (excess - 1.0).clamp(-0.1, 0.1)).clamp(-0.5, 0.5);
    }

    fn cut_bands(&mut self, nx: usize, ny: usize) {
        self.bands.clear();
        self.band_of_row.resize(ny, 0);
        let plain_rows = (BAND_CELLS / nx).clamp(1, ny.div_ceil(128));
        let start = self.joined.iter().position(|joined| !joined).unwrap_or(0);
        for row in start..start + ny {
            match self.bands.last_mut() {
                Some(band)
                    if self.joined[row % ny] || (band.rows.len() < plain_rows && !self.joined[(row + 1) % ny]) =>
                {
                    (band.rows.end, band.cost) = (row + 1, band.cost + nx);
                }
                _ => self.bands.push(Band { rows: row..row + 1, bodies: 0..0, pairs: 0..0, cost: nx }),
            }
            self.band_of_row[row % ny] = self.bands.len() - 1;
        }
    }

    /// Cuts arcs of equal cost, the first centred on the costliest band so that no cut falls near it.
    fn cut_arcs(&mut self, steps: usize, threads: usize) {
        let count = self.bands.len();
        let cost = |band: usize| self.bands[band % count].cost;
        let total: usize = (0..count).map(cost).sum();
        let threads = threads.min(total / CELLS_PER_THREAD).max(1);
        let costliest = (0..count).max_by_key(|&band| cost(band)).unwrap_or(0);
        let arcs = threads.min(count / 8).max(1);
        self.arcs.clear();
        self.depth = steps;
        // One band can be shared out too, but only step by step, which is worth it when the band would hold up the rest.
        if count < 8
            || (cost(costliest) > 2 * total / threads && cost(costliest) > 8 * CELLS_PER_THREAD)
            || (threads > 1 && 4 * cost(costliest) > 3 * total)
        {
            return;
        }
        let shortest = (count / arcs).min(2 * steps + 1).min(9);
        let (mut first, mut gathered) = (costliest + count, cost(costliest));
        while first > costliest + 1
            && (2 * gathered < total / arcs + cost(costliest) || costliest + count - first < shortest / 2)
        {
            first -= 1;
            gathered += cost(first);
        }
        let (mut start, mut left) = (first, total);
        for remaining in (1..=arcs).rev() {
            let last = first + count - (remaining - 1) * shortest;
            let (mut end, mut gathered) = (start, 0);
            while end < last
                && (remaining == 1 || end < start + shortest || gathered + cost(end) / 2 < left / remaining)
            {
                gathered += cost(end);
                end += 1;
            }
            self.arcs.push(start..end);
            self.depth = self.depth.min((end - start - 1) / 2);
            (start, left) = (end, left - gathered);
        }
    }

    /// Calls `step(band, level)` for the trapezoid that `arc` can do alone, which keeps a band clear of the cuts so
    /// that two threads never touch the same link; or, when `filling`, for the triangle left at the arc's end.
    #[inline(always)]
    pub fn sweep(&self, arc: &Range<usize>, depth: usize, filling: bool, mut step: impl FnMut(&Band, usize)) {
        let count = self.bands.len();
        let cut = arc.end + count;
        for front in if filling { cut - 1..cut + 2 * depth - 1 } else { arc.start + 1..arc.end - 1 } {
            let levels = match filling {
                true => front.saturating_sub(cut).div_ceil(2)..depth,
                false => 0..depth.min((front - arc.start).div_ceil(2)),
            };
            let mut band = (front - levels.start) % count;
            for level in levels {
                step(&self.bands[band], level);
                band = band.checked_sub(1).unwrap_or(count - 1);
            }
        }
    }
}
