//! Whether the grid resolves each body, and whether bodies and probes lie where they can.

use glam::DVec2;

use super::{Checked, require};
use crate::case::{Body, Case, CaseError, Drive, Motion, SIDE_NAMES, SideKind};
use crate::geometry::{Figure, Polygon};
use crate::motion::Wave;

/// In cells.
const SHORTEST_BODY: f64 = 4.0;
const THINNEST_BODY: f64 = 1.5;
/// The times at which a prescribed path is tried: a prime, so that they fall on every phase of a cycle.
const PATH_SAMPLES: u32 = 1009;

impl Case {
    pub(super) fn check_places(&self, figures: &[Figure]) -> Checked {
        let mut outlines = Vec::new();
        for (body, figure) in self.bodies.iter().zip(figures) {
            self.check_figure(body, figure)?;
            check_bending(body, figure)?;
            let [x, y, angle] = body.motion.axes().map(|drive| drive.map_or(0.0, |drive| drive.path()(0.0)));
            let outline = figure.placed(body.position + DVec2::new(x, y), (body.angle_deg + angle).to_radians());
            self.check_inside(body, outline.bounds())?;
            outlines.push(outline);
        }
        self.check_overlaps(&outlines)?;
        self.probes.iter().try_for_each(|probe| {
            let inside = probe.position.cmpge(DVec2::ZERO).all() && probe.position.cmple(self.domain.size).all();
            require(inside, &format!("probe.{}.position", probe.name), || {
                format!("lies outside {}; give its place at time zero, even if it rides on a body", self.extent())
            })
        })
    }

    /// Finds a prescribed motion that takes a body through a wall, in a case that has passed [`Self::check`].
    /// That check leaves this out, because a task's actions change the motion as it runs.
    pub fn check_paths(&self) -> Result<(), CaseError> {
        let solid = self.domain.sides().map(|side| matches!(side.kind, SideKind::Wall | SideKind::Slip));
        let driven = self.bodies.iter().filter(|body| body.motion != Motion::default() && !body.free_axes()[2]);
        for body in driven {
            let (figure, paths) = (Figure::new(body, 1.0), body.motion.axes().map(|drive| drive.map(Drive::path)));
            let (reach, held) = (figure.reach(), body.free_axes().map(|free| !free));
            for time in (1..=PATH_SAMPLES).map(|sample| self.time.end * f64::from(sample) / f64::from(PATH_SAMPLES)) {
                let [x, y, angle] = paths.each_ref().map(|path| path.as_ref().map_or(0.0, |path| path(time)));
                let position = body.position + DVec2::new(x, y);
                let crossed = |[low, high]: [DVec2; 2]| {
                    let (low, high) = (-low, high - self.domain.size);
                    let depths = [low.x, high.x, low.y, high.y];
                    (0..4).find(|side| solid[*side] && held[side / 2] && depths[*side] > self.domain.cell)
                };
                let turned = || figure.placed(position, (body.angle_deg + angle).to_radians()).bounds();
                if let Some(side) = crossed([position - reach, position + reach]).and_then(|_| crossed(turned())) {
                    let message = format!(
                        "takes the body through the {} side at time {}; shorten time.end or the motion, or enlarge \
                         domain.size",
                        SIDE_NAMES[side],
                        super::advice(time, f64::round)
                    );
                    return Err(CaseError::new(format!("body.{}.motion", body.name), message));
                }
            }
        }
        Ok(())
    }

    fn extent(&self) -> String {
        format!("the domain, which runs from (0, 0) to ({}, {})", self.domain.size.x, self.domain.size.y)
    }

    fn periodic_axes(&self) -> [bool; 2] {
        [0, 2].map(|side| self.domain.sides()[side].kind == SideKind::Periodic)
    }

    fn check_figure(&self, body: &Body, figure: &Figure) -> Checked {
        let (key, cell, area) = (format!("body.{}.shape", body.name), self.domain.cell, figure.outline.area());
        require(area > 1e-6 * figure.length.powi(2), &key, || {
            "the outline encloses no area; list points round both sides of the body".into()
        })?;
        // A curved or a slanted plate is far thinner than its bounding box.
        let thickness = figure.thickness().min(2.0 * area / figure.length);
        let coarsest = (figure.length / SHORTEST_BODY).min(thickness / THINNEST_BODY);
        require(cell <= coarsest * (1.0 + 1e-9), &key, || {
            format!(
                "is {:.1} cells long and {:.1} thick, thinner than the grid resolves; set domain.cell to {} or less, \
                 and to about {} for accurate forces",
                figure.length / cell,
                thickness / cell,
                self.cell_advice(coarsest, f64::floor),
                self.cell_advice((figure.length / 20.0).min(thickness / 6.0), f64::floor)
            )
        })
    }

    fn check_inside(&self, body: &Body, [low, high]: [DVec2; 2]) -> Checked {
        let (size, cell) = (self.domain.size, self.domain.cell);
        let inside = |axis: usize| match self.periodic_axes()[axis] {
            true => high[axis] >= 0.0 && low[axis] <= size[axis] && high[axis] - low[axis] + 2.0 * cell <= size[axis],
            false => low[axis] >= -1e-6 * cell && high[axis] <= size[axis] + 1e-6 * cell,
        };
        require(inside(0) && inside(1), &format!("body.{}.position", body.name), || {
            let digits = (1.0 - cell.log10()).max(0.0) as usize;
            let [low, high] = [low, high].map(|corner| format!("({:.digits$}, {:.digits$})", corner.x, corner.y));
            format!("the body reaches from {low} to {high}, outside {}; move it, or enlarge domain.size", self.extent())
        })
    }

    /// Sweeps along the longer side, so that each body meets only those that are level with it.
    fn check_overlaps(&self, outlines: &[Polygon]) -> Checked {
        let (size, periodic) = (self.domain.size, self.periodic_axes());
        let along = usize::from(size.y > size.x);
        let mut boxes: Vec<(usize, [DVec2; 2])> = outlines.iter().map(Polygon::bounds).enumerate().collect();
        boxes.sort_by(|a, b| a.1[0][along].total_cmp(&b.1[0][along]));
        for (place, &(first, [low, high])) in boxes.iter().enumerate() {
            let starts = |lap: f64| move |(_, [start, _]): &&(usize, [DVec2; 2])| start[along] + lap < high[along];
            let later = boxes[place + 1..].iter().take_while(starts(0.0));
            let wrapped = boxes[..if periodic[along] { place } else { 0 }].iter().take_while(starts(size[along]));
            for &(second, [other_low, other_high]) in later.chain(wrapped) {
                let apart = (low + high - other_low - other_high) / 2.0;
                let image = DVec2::select(periodic.into(), size * (apart / size).round(), DVec2::ZERO);
                let shared = [(low - image).max(other_low), (high - image).min(other_high)];
                if shared[0].cmplt(shared[1]).all()
                    && overlap(&outlines[first].map(|point| point - image), &outlines[second], shared, self.domain.cell)
                {
                    let [earlier, later] = [first.min(second), first.max(second)].map(|index| &self.bodies[index].name);
                    let message = format!("the body overlaps `{earlier}`; move them apart");
                    return Err(CaseError::new(format!("body.{later}.position"), message));
                }
            }
        }
        Ok(())
    }
}

/// Where a surface lies further from the midline than the centre of its bend, it turns inside out.
fn check_bending(body: &Body, figure: &Figure) -> Checked {
    let Some(gait) = &body.gait else { return Ok(()) };
    let curvatures = Wave::new(gait).greatest_curvatures(gait);
    let squeeze = |point: &DVec2| {
        let station = (point.x / figure.length * curvatures.len() as f64) as usize;
        point.y.abs() / figure.length * curvatures[station.min(curvatures.len() - 1)]
    };
    let squeeze = figure.outline.0.iter().map(squeeze).fold(0.0, f64::max);
    require(squeeze < 1.0, &format!("body.{}.gait", body.name), || {
        format!(
            "the body is too thick to bend so far, and would fold over itself; make it thinner, or its amplitude and \
             bend smaller, by a factor of {} or more",
            super::advice(squeeze, f64::ceil)
        )
    })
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
