//! Whether the grid and the time step can carry the case's speeds.

use super::{Checked, advice, require};
use crate::{Case, Scales};

const MOST_STEPS: f64 = 2e9;
const LARGEST_MACH: f64 = 0.46;
const LARGEST_CELL_REYNOLDS: f64 = 150.0;
const FEWEST_STEPS_A_CYCLE: f64 = 20.0;

impl Case {
    pub(super) fn check_scales(&self, scales: &Scales) -> Checked {
        require(scales.cell_reynolds <= LARGEST_CELL_REYNOLDS, "fluid.kinematic_viscosity", || {
            let excess = scales.cell_reynolds / 100.0;
            format!(
                "a Reynolds number of {:.0} is too high for this grid: at a speed of {} it is {:.0} a cell, and the \
                 limit is {LARGEST_CELL_REYNOLDS}. Set domain.cell to {} or less, or raise the viscosity to {} or more. \
                 A real flume is often far above what a 2-D model resolves",
                scales.reynolds,
                advice(scales.speed, f64::round),
                scales.cell_reynolds,
                self.cell_advice(scales.cell / excess, f64::floor),
                advice(self.fluid.kinematic_viscosity * excess, f64::ceil)
            )
        })?;
        require(scales.mach <= LARGEST_MACH, "time.step", || {
            format!(
                "is too long: a speed of {} is then Mach {:.2} on the lattice. Remove it to have one chosen, or use {} \
                 or less",
                advice(scales.speed, f64::round),
                scales.mach,
                advice(scales.time_step * 0.2 / scales.mach, f64::floor)
            )
        })?;
        let longest = scales.shortest_time / FEWEST_STEPS_A_CYCLE;
        require(
            scales.shortest_time >= self.time.end || scales.time_step <= longest || scales.mach > 0.3,
            "time.step",
            || {
                let (period, step) = (advice(scales.shortest_time, f64::round), advice(longest / 5.0, f64::floor));
                format!(
                    "is too long to follow a motion that takes {period}. Remove it to have one chosen, or use {step} or less"
                )
            },
        )?;
        require(self.time.end / scales.time_step <= MOST_STEPS, "time.end", || {
            format!(
                "needs {:.1e} steps of {:e}, and the limit is {MOST_STEPS:e}; shorten the run, or use larger cells",
                self.time.end / scales.time_step,
                scales.time_step
            )
        })
    }
}
