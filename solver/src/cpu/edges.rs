//! The sides' rules, compiled into copies between the grid's slots.

use glam::{IVec2, Vec3};

use super::grid::Grid;
use crate::edges::{Edges, Link, entering, outflow_errors};
use crate::lattice::opposite;

/// The links that cross the two ends of an inner row.
const INNER_LINKS: usize = 6;

/// The same rule for `count` cells in a line. Slots are given for each parity of step.
struct Run {
    to: [usize; 2],
    from: [usize; 2],
    count: u32,
    side: u32,
    gain: f32,
    push: f32,
    bias: f32,
}

/// A cell on an outflow, with its links in the order of [`entering`].
struct Outlet {
    cell: [usize; 2],
    /// Within its row. In a corner, a link may belong to the other side.
    runs: [Option<usize>; 3],
    biases: Vec3,
    errors: Vec3,
}

pub struct EdgeRules {
    pub edges: Edges,
    rows: Vec<Vec<Run>>,
    /// For each parity, the target and the source of each of the second row's rules.
    inner: [[[usize; 2]; INNER_LINKS]; 2],
    outlets: Vec<Outlet>,
}

impl EdgeRules {
    pub fn new(edges: &Edges, grid: &Grid) -> Self {
        let slots = |direction: usize, cell: IVec2, steps_ago: u32| {
            [0, 1].map(|parity| grid.slot(parity + steps_ago, direction, [cell.x as usize, cell.y as usize]))
        };
        let mut rows: Vec<Vec<Run>> = (0..grid.ny).map(|_| Vec::new()).collect();
        let last = edges.cells - 1;
        for (y, runs) in (0..).zip(&mut rows) {
            let spacing = if y == 0 || y == last.y { 1 } else { last.x as usize };
            for direction in 1..9 {
                let mut previous: Option<Link> = None;
                for cell in (0..=last.x).step_by(spacing).map(|x| IVec2::new(x, y)) {
                    let link = edges.link(cell, direction);
                    let continued = previous.map(|link| Link { source_cell: link.source_cell + IVec2::X, ..link });
                    previous = link;
                    match (link, runs.last_mut()) {
                        (Some(link), Some(run)) if spacing == 1 && !link.adapts && continued == Some(link) => {
                            run.count += 1
                        }
                        (Some(link), _) => runs.push(Run {
                            to: slots(opposite(direction), cell, 0),
                            from: slots(link.source_direction, link.source_cell, 1),
                            count: 1,
                            side: link.side as u32,
                            gain: link.gain,
                            push: link.push,
                            bias: link.bias,
                        }),
                        (None, _) => {}
                    }
                }
            }
            runs.sort_by_key(|run| run.to[0]);
        }
        let outlet = |(side, cell): (usize, IVec2)| {
            let run = |direction: usize| {
                edges.link(cell, direction).filter(|link| link.adapts && link.side == side)?;
                rows[cell.y as usize]
                    .binary_search_by_key(&slots(opposite(direction), cell, 0)[0], |run| run.to[0])
                    .ok()
            };
            let cell = [cell.x as usize, cell.y as usize];
            Outlet { cell, runs: entering(side).map(run), biases: Vec3::ZERO, errors: Vec3::ZERO }
        };
        let inner =
            [0, 1].map(|parity| std::array::from_fn(|run| [rows[1][run].to[parity], rows[1][run].from[parity]]));
        Self { edges: *edges, inner, outlets: edges.outlets().map(outlet).collect(), rows }
    }

    pub fn biases(&self) -> Vec<Vec3> {
        self.outlets.iter().map(|outlet| outlet.biases).collect()
    }

    pub fn set_biases(&mut self, biases: &[Vec3]) {
        self.outlets.iter_mut().zip(biases).for_each(|(outlet, biases)| outlet.biases = *biases);
        self.copy_biases_to_runs();
    }

    fn copy_biases_to_runs(&mut self) {
        for Outlet { cell: [_, y], runs, biases, .. } in &self.outlets {
            for (run, bias) in runs.iter().zip(biases.to_array()) {
                run.inspect(|&run| self.rows[*y][run].bias = bias);
            }
        }
    }

    /// Brings the outflows' pressure toward zero, after `step`.
    pub fn adapt(&mut self, grid: &mut Grid, step: u32) {
        let mut rest = &mut self.outlets[..];
        for side in self.edges.outflows() {
            let outlets = rest.split_off_mut(..self.edges.along(side).len()).unwrap_or_default();
            for Outlet { cell: [x, y], biases, errors, .. } in &mut *outlets {
                let leaving = entering(side).map(|direction| grid.plane(step, opposite(direction), *y)[*x]);
                *errors = outflow_errors(*biases, leaving.into());
            }
            let mean = outlets.iter().map(|outlet| outlet.errors).sum::<Vec3>() / outlets.len() as f32;
            let [mean_rate, rate] = self.edges.outflow_rates(side);
            outlets.iter_mut().for_each(|outlet| outlet.biases += mean_rate * mean + rate * (outlet.errors - mean));
        }
        self.copy_biases_to_runs();
    }

    /// Fills the slots of row `y` that the sides feed, in the step that ends at `step`.
    ///
    /// # Safety
    /// `grid` is the one that the rules were made for, and the row is ready for [`super::collide::collide_row`].
    #[inline(always)]
    pub unsafe fn apply(&self, grid: &Grid, step: u32, y: usize, strengths: &[f32; 4]) {
        let parity = step as usize & 1;
        let added = |run: &Run| strengths[run.side as usize & 3] * run.push + run.bias;
        if (1..grid.ny - 1).contains(&y) {
            // Inner rows differ only in what is added. Addresses come from one row's rules, which stay in the cache,
            // because the collision's loads may wait until the addresses of these stores are known.
            let first = grid.population((y - 1) * 9 * grid.stride);
            for ([to, from], run) in self.inner[parity].iter().zip(&self.rows[y][..INNER_LINKS]) {
                // SAFETY: as below.
                unsafe { *first.add(*to) = run.gain * *first.add(*from) + added(run) };
            }
            return;
        }
        for run in &self.rows[y] {
            let (to, from) = (grid.population(run.to[parity]), grid.population(run.from[parity]));
            let (count, added) = (run.count as usize, added(run));
            // SAFETY: the slots are those of links that cross a side, which no other row uses in this step. A run's
            // sources were written in the last step, and so are not among its targets.
            let (to, from) =
                unsafe { (std::slice::from_raw_parts_mut(to, count), std::slice::from_raw_parts(from, count)) };
            to.iter_mut().zip(from).for_each(|(to, from)| *to = run.gain * from + added);
        }
    }
}
