//! The domain, its sides, and the settings outside the bodies.

use super::{Checked, advice, finite, not_negative, positive, require};
use crate::case::{Case, FORMAT_VERSION, Profile, SIDE_NAMES, SideKind};

const FEWEST_CELLS: f64 = 4.0;
const MOST_CELLS_A_SIDE: f64 = 65_536.0;
const MOST_PASSES: u32 = 1000;

impl Case {
    pub const MOST_BODIES: usize = 20_000;

    pub(super) fn check_values(&self) -> Checked {
        require(self.format_version <= FORMAT_VERSION, "format_version", || {
            format!("this release reads versions up to {FORMAT_VERSION}; install a newer one")
        })?;
        let (domain, output) = (&self.domain, &self.output);
        positive("domain.size", domain.size.to_array())?;
        positive("domain.cell", [domain.cell])?;
        positive("fluid.density", [self.fluid.density])?;
        positive("fluid.kinematic_viscosity", [self.fluid.kinematic_viscosity])?;
        finite("fluid.gravity", self.fluid.gravity.to_array())?;
        finite("fluid.acceleration", self.fluid.acceleration.to_array())?;
        positive("time.end", [self.time.end])?;
        positive("time.step", self.time.step)?;
        positive("output.fields_every", output.fields_every)?;
        positive("output.rows_every", output.rows_every)?;
        positive("output.reference_speed", output.reference_speed)?;
        positive("output.reference_length", output.reference_length)?;
        if let Some([from, to]) = output.average {
            require(0.0 <= from && from < to && from < self.time.end, "output.average", || {
                format!("give two rising times within the run, which ends at {}", self.time.end)
            })?;
        }
        require((1..=MOST_PASSES).contains(&self.numerics.forcing_passes), "numerics.forcing_passes", || {
            format!("give a number from 1 to {MOST_PASSES}")
        })?;
        require(self.bodies.len() <= Self::MOST_BODIES, "body", || {
            format!("a case holds at most {} bodies", Self::MOST_BODIES)
        })?;
        let cells = domain.size / domain.cell;
        require(cells.min_element().round() >= FEWEST_CELLS, "domain.cell", || {
            let cell = self.cell_advice(domain.size.min_element() / FEWEST_CELLS, f64::floor);
            format!("leaves fewer than {FEWEST_CELLS} cells across the domain; use {cell} or less")
        })?;
        require(cells.max_element().round() <= MOST_CELLS_A_SIDE, "domain.cell", || {
            let cell = advice(domain.size.max_element() / MOST_CELLS_A_SIDE, f64::ceil);
            format!(
                "makes a grid of {:.0} x {:.0} cells, too large for memory or any device: the limit is \
                 {MOST_CELLS_A_SIDE} a side. Use {cell} or more, or a smaller domain",
                cells.x, cells.y
            )
        })?;
        require(self.fits(domain.cell), "domain.cell", || {
            format!(
                "gives {:.2} x {:.2} cells, and whole cells would change the domain by over 1 %; use a cell that \
                 divides both sides, such as {}",
                cells.x,
                cells.y,
                self.cell_advice(domain.cell, f64::floor)
            )
        })
    }

    pub(super) fn check_sides(&self) -> Checked {
        let sides = self.domain.sides();
        let periodic = sides.map(|side| side.kind == SideKind::Periodic);
        (0..4).try_for_each(|side| {
            require(!periodic[side] || periodic[side ^ 1], &format!("domain.{}", SIDE_NAMES[side]), || {
                format!("a periodic side joins the one opposite; set {} = \"periodic\" too", SIDE_NAMES[side ^ 1])
            })
        })?;
        for (index, side) in sides.iter().enumerate() {
            let key = format!("domain.{}", SIDE_NAMES[index]);
            finite(&format!("{key}.speed"), [side.speed])?;
            not_negative(&format!("{key}.ramp"), side.ramp)?;
            if side.kind == SideKind::Inflow {
                require(side.speed > 0.0, &key, || {
                    "an inflow needs a speed above zero, measured into the domain: { kind = \"inflow\", speed = 1.0 }"
                        .into()
                })?;
                require(
                    sides.iter().any(|side| matches!(side.kind, SideKind::Outflow | SideKind::Open)),
                    &key,
                    || format!("the inflow has no way out; set {} = \"outflow\"", SIDE_NAMES[index ^ 1]),
                )?;
            } else {
                require(side.speed == 0.0 || side.kind == SideKind::Wall, &format!("{key}.speed"), || {
                    "only an inflow or a wall has a speed; remove it, or change the kind".into()
                })?;
                require(side.profile == Profile::Uniform, &format!("{key}.profile"), || {
                    "only an inflow has a profile; remove it, or change the kind".into()
                })?;
            }
            let streams = sides.iter().any(|side| side.kind == SideKind::Inflow);
            require(side.kind != SideKind::Open || !streams, &key, || {
                "is open to still water, which does not fit an inflow; use \"slip\" or \"outflow\"".into()
            })?;
        }
        require(self.domain.follow.is_none() || self.following_axes().contains(&true), "domain.follow", || {
            "the grid can move only between two opposite sides that fluid crosses; leave such a pair unset".into()
        })
    }

    /// A cell to advise, near `cell` on the side to which `round` goes, that fits the domain if any nearby does.
    pub(super) fn cell_advice(&self, cell: f64, round: fn(f64) -> f64) -> String {
        let mut advised = (0..40).map(|tries| advice(cell * (1.0 + 0.02 * (round(0.5) - 0.5)).powi(tries), round));
        advised.find(|text| text.parse().is_ok_and(|cell| self.fits(cell))).unwrap_or_else(|| advice(cell, round))
    }

    /// Whether whole cells change the domain's sides by under 1 %.
    fn fits(&self, cell: f64) -> bool {
        let cells = self.domain.size / cell;
        (cells.round() / cells - 1.0).abs().max_element() < 0.01
    }
}
