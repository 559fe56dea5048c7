//! Everything that can be wrong with a case, found before any work is done.

use std::collections::HashSet;

use glam::DVec2;

use super::{
    Body, Case, CaseError, Drive, FORMAT_VERSION, Gait, GaitKind, Motion, Profile, SIDE_NAMES, Shape, SideKind,
};
use crate::Scales;
use crate::geometry::{Figure, Polygon, naca_digits};
use crate::initial::InitialFlow;
use crate::motion::Wave;

const FEWEST_CELLS: f64 = 4.0;
const MOST_CELLS_A_SIDE: f64 = 65_536.0;
const MOST_STEPS: f64 = 2e9;
const MOST_BODIES: usize = 20_000;
const MOST_PASSES: u32 = 1000;
const LARGEST_MACH: f64 = 0.46;
const LARGEST_CELL_REYNOLDS: f64 = 150.0;
/// In cells.
const SHORTEST_BODY: f64 = 4.0;
const THINNEST_BODY: f64 = 1.5;
const LIGHTEST_DENSITY_RATIO: f64 = 0.1;
const FEWEST_STEPS_A_CYCLE: f64 = 20.0;

type Checked = Result<(), CaseError>;

fn require(holds: bool, key: &str, message: impl FnOnce() -> String) -> Checked {
    if holds { Ok(()) } else { Err(CaseError::new(key, message())) }
}

fn finite(key: &str, values: impl IntoIterator<Item = f64>) -> Checked {
    let check = |value: f64| require(value.is_finite(), key, || format!("is {value}; give a finite number"));
    values.into_iter().try_for_each(check)
}

fn positive(key: &str, values: impl IntoIterator<Item = f64>) -> Checked {
    let check = |v: f64| require(v.is_finite() && v > 0.0, key, || format!("is {v}; give a finite number above zero"));
    values.into_iter().try_for_each(check)
}

fn not_negative(key: &str, values: impl IntoIterator<Item = f64>) -> Checked {
    let check =
        |v: f64| require(v.is_finite() && v >= 0.0, key, || format!("is {v}; give a finite number, zero or more"));
    values.into_iter().try_for_each(check)
}

/// Two significant digits, rounded by `round`: toward the side on which advice still holds.
pub(crate) fn advice(value: f64, round: fn(f64) -> f64) -> String {
    let exponent = value.log10().floor() - 1.0;
    let digits = round(value / 10_f64.powf(exponent));
    let rounded = format!("{digits}e{exponent}").parse().unwrap_or(value);
    if (1e-4..1e6).contains(&rounded) { format!("{rounded}") } else { format!("{rounded:e}") }
}

impl Case {
    /// Finds the first mistake in the case, or else its scales.
    pub fn check(&self) -> Result<Scales, CaseError> {
        self.check_values()?;
        self.check_sides()?;
        self.check_names()?;
        self.bodies.iter().try_for_each(|body| self.check_body(body))?;
        self.bodies.iter().try_for_each(super::Jets::check)?;
        let figures: Vec<Figure> = self.bodies.iter().map(|body| Figure::new(body, 1.0)).collect();
        self.check_places(&figures)?;
        let scales = Scales::new(self, &figures, &InitialFlow::new(self)?);
        self.check_scales(&scales)?;
        Ok(scales)
    }

    /// The same case, with the solver's defaults written out.
    pub fn completed(&self) -> Result<Self, CaseError> {
        let scales = self.check()?;
        let mut case = self.clone();
        case.time.step = Some(scales.time_step);
        let sides = [0, 1, 2, 3].map(|index| {
            let side = self.domain.sides()[index];
            let ramp = side.ramp.or((side.speed != 0.0).then(|| self.default_ramp(index, &scales)));
            Some(super::Side { ramp, ..side })
        });
        [case.domain.left, case.domain.right, case.domain.bottom, case.domain.top] = sides;
        for gait in case.bodies.iter_mut().filter_map(|body| body.gait.as_mut()) {
            gait.amplitude = gait.amplitude.or_else(|| Some(Wave::new(gait).usual_amplitude()));
            gait.ramp = gait.ramp.or(Some(gait.period));
        }
        Ok(case)
    }

    /// An inflow into still fluid rises while sound crosses the domain three times.
    pub(crate) fn default_ramp(&self, side: usize, scales: &Scales) -> f64 {
        let gentle = self.domain.sides()[side].kind == SideKind::Inflow && self.initial.is_none();
        let steps = (3.0 * scales.cells[side / 2] as f64 / crate::units::SOUND_SPEED).round();
        if gentle { steps * scales.time_step } else { 0.0 }
    }

    fn check_values(&self) -> Checked {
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
        require(self.bodies.len() <= MOST_BODIES, "body", || format!("a case holds at most {MOST_BODIES} bodies"))?;
        let cells = domain.size / domain.cell;
        require(cells.min_element().round() >= FEWEST_CELLS, "domain.cell", || {
            let cell = advice(domain.size.min_element() / FEWEST_CELLS, f64::floor);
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
        require((cells.round() / cells - 1.0).abs().max_element() < 0.01, "domain.cell", || {
            format!(
                "gives {:.2} x {:.2} cells, and whole cells would change the domain by over 1 %; use a cell that \
                 divides both sides, or a smaller one",
                cells.x, cells.y
            )
        })
    }

    fn check_sides(&self) -> Checked {
        let sides = self.domain.sides();
        for (index, side) in sides.iter().enumerate() {
            let key = format!("domain.{}", SIDE_NAMES[index]);
            finite(&format!("{key}.speed"), [side.speed])?;
            not_negative(&format!("{key}.ramp"), side.ramp)?;
            require(side.kind != SideKind::Periodic || sides[index ^ 1].kind == SideKind::Periodic, &key, || {
                format!("a periodic side joins the one opposite; set {} = \"periodic\" too", SIDE_NAMES[index ^ 1])
            })?;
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

    /// The axes along which a following window may move.
    pub(crate) fn following_axes(&self) -> [bool; 2] {
        let crossed = |side: &super::Side| matches!(side.kind, SideKind::Open | SideKind::Outflow | SideKind::Inflow);
        [0, 2].map(|first| self.domain.follow.is_some() && self.domain.sides()[first..first + 2].iter().all(crossed))
    }

    fn check_names(&self) -> Checked {
        let mut seen = HashSet::new();
        let bodies = self.bodies.iter().map(|body| ("body", &body.name));
        for (table, name) in bodies.chain(self.probes.iter().map(|probe| ("probe", &probe.name))) {
            let key = format!("{table}.{name}.name");
            require(!name.trim().is_empty(), &key, || format!("is empty; give the {table} a name"))?;
            require(seen.insert(name), &key, || {
                format!("`{name}` is used twice; give each body and probe its own name")
            })?;
        }
        let riders = self.probes.iter().map(|probe| (format!("probe.{}.body", probe.name), &probe.body));
        for (key, name) in riders.chain([("domain.follow".into(), &self.domain.follow)]) {
            let Some(name) = name else { continue };
            require(self.body_index(name).is_some(), &key, || {
                let names: Vec<&str> = self.bodies.iter().take(10).map(|body| body.name.as_str()).collect();
                format!("no body is named `{name}`; the bodies are: {}", names.join(", "))
            })?;
        }
        Ok(())
    }

    fn check_body(&self, body: &Body) -> Checked {
        let key = |name: &str| format!("body.{}.{name}", body.name);
        check_shape(&key("shape"), &body.shape)?;
        finite(&key("position"), body.position.to_array())?;
        finite(&key("pivot"), body.pivot.unwrap_or_default().to_array())?;
        finite(&key("angle_deg"), [body.angle_deg])?;
        finite(&key("velocity"), body.velocity.to_array())?;
        finite(&key("omega"), [body.omega])?;
        positive(&key("density"), body.density)?;
        let lightest = LIGHTEST_DENSITY_RATIO * self.fluid.density;
        require(body.density.is_none_or(|density| density >= lightest * (1.0 - 1e-9)), &key("density"), || {
            format!(
                "is below {LIGHTEST_DENSITY_RATIO} of the fluid's; use {lightest} or more, in the same units as fluid.density"
            )
        })?;
        require(body.density.is_some() || body.free.as_ref().is_none_or(Vec::is_empty), &key("free"), || {
            "a body is free only if it has a mass; give it a `density`".into()
        })?;
        let free = body.free_axes();
        let unused = [
            ("spring", glam::DVec3::from(body.spring)),
            ("damper", body.damper.into()),
            ("velocity", body.velocity.extend(0.0)),
            ("omega", DVec2::ZERO.extend(body.omega)),
        ];
        for (index, (name, values)) in unused.into_iter().enumerate() {
            if index < 2 {
                not_negative(&key(name), values.to_array())?;
            }
            require((0..3).all(|axis| free[axis] || values[axis] == 0.0), &key(name), || {
                "acts on an axis that is not free; give the body a `density` and list the axis in `free`, or move it \
                 with `motion`"
                    .into()
            })?;
        }
        for (axis, drive) in body.motion.axes().into_iter().enumerate() {
            let Some(drive) = drive else { continue };
            let key = key(&format!("motion.{}", Motion::AXIS_NAMES[axis]));
            require(!body.free.iter().flatten().any(|&free| free as usize == axis), &key, || {
                "this axis is both prescribed and free; remove it from `free` or from `motion`".into()
            })?;
            self.check_drive(&key, drive)?;
        }
        body.gait.iter().try_for_each(|gait| check_gait(&key("gait"), gait))
    }

    fn check_drive(&self, key: &str, drive: &Drive) -> Checked {
        let values = [
            ("amplitude", drive.amplitude),
            ("phase_deg", drive.phase_deg),
            ("speed", drive.speed),
            ("offset", drive.offset),
        ];
        values.into_iter().try_for_each(|(name, value)| finite(&format!("{key}.{name}"), [value]))?;
        positive(&format!("{key}.period"), drive.period)?;
        not_negative(&format!("{key}.ramp"), [drive.ramp])?;
        require(drive.amplitude == 0.0 || drive.period.is_some(), key, || "an amplitude needs a `period`".into())?;
        require(drive.file.is_none() || !drive.table.is_empty(), key, unread_file)?;
        let [first, .., last] = drive.table[..] else {
            return require(drive.table.is_empty(), key, || "a table needs at least two rows".into());
        };
        finite(key, drive.table.iter().flat_map(|point| point.to_array()))?;
        rising(key, drive.table.iter().map(|point| point.x))?;
        let (span, gap) = (last.x - first.x, (last.x - first.x) / (drive.table.len() - 1) as f64);
        match drive.period {
            Some(period) => require(span + 1.5 * gap >= period && period > 2.0 * gap, key, || {
                format!("the table covers a time of {span} in steps of {gap}, which does not fit a period of {period}")
            }),
            None => require(first.x <= gap && last.x + 1.01 * gap >= self.time.end, key, || {
                format!(
                    "the table runs from {} to {}, and the case from 0 to {}; shorten time.end, or give the motion a \
                     `period` to repeat it",
                    first.x, last.x, self.time.end
                )
            }),
        }
    }

    fn check_places(&self, figures: &[Figure]) -> Checked {
        let (size, cell) = (self.domain.size, self.domain.cell);
        let periodic = [0, 2].map(|side| self.domain.sides()[side].kind == SideKind::Periodic);
        let domain = format!("the domain, which runs from (0, 0) to ({}, {})", size.x, size.y);
        let mut placed: Vec<(&Body, Polygon, [DVec2; 2])> = Vec::new();
        for (body, figure) in self.bodies.iter().zip(figures) {
            let key = |name: &str| format!("body.{}.{name}", body.name);
            let crossing = matches!(body.shape, Shape::Outline { .. }).then(|| figure.outline.self_crossing());
            if let Some(point) = crossing.flatten().map(|point| point / figure.length) {
                let message = format!(
                    "the outline crosses itself at ({:.3}, {:.3}), in lengths from the nose; list its points in order \
                     round the body",
                    point.x, point.y
                );
                return Err(CaseError::new(key("shape"), message));
            }
            require(figure.outline.area() > 1e-6 * figure.length.powi(2), &key("shape"), || {
                "the outline encloses no area; list points round both sides of the body".into()
            })?;
            let coarsest = (figure.length / SHORTEST_BODY).min(figure.thickness() / THINNEST_BODY);
            require(cell <= coarsest * (1.0 + 1e-9), &key("shape"), || {
                format!(
                    "is {:.1} cells long and {:.1} thick, thinner than the grid resolves; set domain.cell to {} or \
                     less, and to about {} for accurate forces",
                    figure.length / cell,
                    figure.thickness() / cell,
                    advice(coarsest, f64::floor),
                    advice((figure.length / 20.0).min(figure.thickness() / 6.0), f64::floor)
                )
            })?;
            let [x, y, angle] = body.motion.axes().map(|drive| drive.map_or(0.0, Drive::start));
            let outline = figure.placed(body.position + DVec2::new(x, y), (body.angle_deg + angle).to_radians());
            let [low, high] = outline.bounds();
            let slack = 1e-6 * cell;
            let inside = |axis: usize| match periodic[axis] {
                true => {
                    high[axis] >= 0.0 && low[axis] <= size[axis] && high[axis] - low[axis] + 2.0 * cell <= size[axis]
                }
                false => low[axis] >= -slack && high[axis] <= size[axis] + slack,
            };
            require(inside(0) && inside(1), &key("position"), || {
                format!(
                    "the body reaches from ({:.4}, {:.4}) to ({:.4}, {:.4}), outside {domain}; move it, or enlarge \
                     domain.size",
                    low.x, low.y, high.x, high.y
                )
            })?;
            placed.push((body, outline, [low, high]));
        }
        for (index, (body, outline, [low, high])) in placed.iter().enumerate() {
            for (other, other_outline, [other_low, other_high]) in &placed[..index] {
                let apart = (*low + *high - *other_low - *other_high) / 2.0;
                let image = DVec2::select(periodic.into(), size * (apart / size).round(), DVec2::ZERO);
                let (low, high) = ((*low - image).max(*other_low), (*high - image).min(*other_high));
                let overlaps =
                    low.cmplt(high).all() && overlap(&outline.map(|p| p - image), other_outline, [low, high], cell);
                require(!overlaps, &format!("body.{}.position", body.name), || {
                    format!("the body overlaps `{}`; move them apart", other.name)
                })?;
            }
        }
        self.probes.iter().try_for_each(|probe| {
            let inside = probe.position.cmpge(DVec2::ZERO).all() && probe.position.cmple(size).all();
            require(inside, &format!("probe.{}.position", probe.name), || {
                format!("lies outside {domain}; give its place in the domain at time zero, even if it rides on a body")
            })
        })
    }

    fn check_scales(&self, scales: &Scales) -> Checked {
        require(scales.cell_reynolds <= LARGEST_CELL_REYNOLDS, "fluid.kinematic_viscosity", || {
            let excess = scales.cell_reynolds / 100.0;
            format!(
                "a Reynolds number of {:.0} is too high for this grid: at a speed of {} it is {:.0} a cell, and the \
                 limit is {LARGEST_CELL_REYNOLDS}. Set domain.cell to {} or less, or raise the viscosity to {} or more. \
                 A real flume is often far above what a 2-D model resolves",
                scales.reynolds,
                advice(scales.speed, f64::round),
                scales.cell_reynolds,
                advice(scales.cell / excess, f64::floor),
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

/// Whether two outlines share an area deeper than a tenth of a cell, within the box that both reach.
fn overlap(a: &Polygon, b: &Polygon, [low, high]: [DVec2; 2], cell: f64) -> bool {
    let rows = ((high.y - low.y) / cell * 2.0).ceil().min(256.0);
    (0..rows as usize).any(|row| {
        let start = DVec2::new(0.0, low.y + (high.y - low.y) * (row as f64 + 0.5) / rows);
        let [a, b] = [a, b].map(|outline| {
            let mut ends: Vec<f64> = outline.crossings(start, DVec2::X).collect();
            ends.sort_by(f64::total_cmp);
            ends
        });
        a.chunks_exact(2).any(|a| b.chunks_exact(2).any(|b| a[1].min(b[1]) - a[0].max(b[0]) > 0.1 * cell))
    })
}

fn unread_file() -> String {
    "its file has not been read; load the case through the reader of case files, or give the values inline".into()
}

fn rising(key: &str, times: impl Iterator<Item = f64> + Clone) -> Checked {
    times.clone().zip(times.skip(1)).try_for_each(|(before, time)| {
        require(time > before, key, || format!("time {time} follows {before}; sort the rows, with each time once"))
    })
}

fn check_shape(key: &str, shape: &Shape) -> Checked {
    match shape {
        Shape::Disc { diameter } | Shape::HalfDisc { diameter } => positive(&format!("{key}.diameter"), [*diameter]),
        Shape::Ellipse { axes } => {
            positive(&format!("{key}.axes"), axes.to_array())?;
            require(axes.x >= axes.y, &format!("{key}.axes"), || {
                "give the long axis first, and stand the ellipse up with angle_deg = 90".into()
            })
        }
        Shape::Naca { code, length } => {
            require(naca_digits(code).is_some(), &format!("{key}.code"), || {
                format!(
                    "`{code}` is not a four-digit section such as \"0012\" or \"2412\"; for others, use an outline file"
                )
            })?;
            positive(&format!("{key}.length"), [*length])
        }
        Shape::Eel { length } => positive(&format!("{key}.length"), [*length]),
        Shape::Outline { file, points, length } => {
            positive(&format!("{key}.length"), [*length])?;
            require(file.is_none() || !points.is_empty(), key, unread_file)?;
            finite(key, points.iter().flat_map(|point| point.to_array()))?;
            let [low, high] = Polygon(points.clone()).bounds();
            require(points.len() >= 3 && high.cmpgt(low).all(), key, || {
                "an outline needs a `file`, or three or more `points`, that enclose an area".into()
            })
        }
    }
}

fn check_gait(key: &str, gait: &Gait) -> Checked {
    positive(&format!("{key}.period"), [gait.period])?;
    positive(&format!("{key}.wavelength"), [gait.wavelength])?;
    not_negative(&format!("{key}.amplitude"), gait.amplitude)?;
    not_negative(&format!("{key}.ramp"), gait.ramp)?;
    finite(&format!("{key}.phase_deg"), [gait.phase_deg])?;
    require(gait.bend.abs() <= 4.0, &format!("{key}.bend"), || "give a curvature times length from -4 to 4".into())?;
    if gait.kind != GaitKind::Table {
        require(gait.file.is_none() && gait.midlines.is_empty(), key, || {
            "measured midlines need kind = \"table\"".into()
        })?;
        let largest = (0.25 * gait.wavelength).min(0.4);
        return require(
            gait.amplitude.unwrap_or(Wave::new(gait).usual_amplitude()) <= largest,
            &format!("{key}.amplitude"),
            || {
                format!(
                    "a body cannot bend that far and keep its length: the amplitude is in body lengths, and at this \
                 wavelength at most {largest}"
                )
            },
        );
    }
    require(gait.file.is_none() || !gait.midlines.is_empty(), key, unread_file)?;
    require(gait.midlines.len() >= 4, key, || "needs a `file` with midlines at four or more times of one beat".into())?;
    finite(key, gait.midlines.iter().map(|midline| midline.time))?;
    rising(key, gait.midlines.iter().map(|midline| midline.time))?;
    gait.midlines.iter().try_for_each(|midline| {
        finite(key, midline.points.iter().flat_map(|point| point.to_array()))?;
        let distinct = midline.points.len() >= 3 && midline.points.windows(2).all(|pair| pair[0] != pair[1]);
        require(distinct, key, || {
            format!("the midline at time {} needs three or more points, none repeated", midline.time)
        })
    })
}
