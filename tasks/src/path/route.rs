//! The path to follow, in body lengths, and the radar that finds the fish's place on it.

use std::f64::consts::TAU;

use finwake_input::{BadInput, Table};
use glam::{DVec2, dvec2};

pub const SHAPES: [&str; 4] = ["line", "curve", "rectangle", "star"];
/// Points nearer than this to the one before say nothing that a fish could follow, and would make the tangent noisy.
const FINEST: f64 = 0.1;
const LENGTHS: [f64; 2] = [2.0, 10_000.0];
const MOST_DRAWN: usize = 500;

/// The points of one of [`SHAPES`].
pub fn shape(name: &str) -> Option<Vec<DVec2>> {
    // Its crests have a radius of 0.27, tighter than the usual fish can turn, so it learns its hardest bends there.
    let wave = |step: u8| dvec2(f64::from(step) / 8.0, 1.5 * (TAU * f64::from(step) / 32.0).sin());
    // Each side is 6 long.
    let tip = |step: u8| 3.0 / (TAU / 5.0).sin() * DVec2::from_angle(TAU * (0.05 + 0.4 * f64::from(step + 1)));
    Some(match name.to_lowercase().as_str() {
        "line" => vec![DVec2::ZERO, dvec2(15.0, 0.0)],
        "curve" => (0..=96).map(wave).collect(),
        "rectangle" => vec![DVec2::ZERO, dvec2(8.0, 0.0), dvec2(8.0, 5.0), dvec2(0.0, 5.0), DVec2::ZERO],
        "star" => (0..=5).map(tip).collect(),
        _ => return None,
    })
}

pub fn read_points(table: &Table) -> Result<Vec<DVec2>, BadInput> {
    Ok(table.numbers(table.columns([&["x"], &["y"]])?)?.into_iter().map(DVec2::from).collect())
}

pub struct Route {
    /// The last lies beyond the end, straight on, for the radar to find.
    points: Vec<DVec2>,
    /// The distance along the path to each.
    along: Vec<f64>,
    /// Few enough points to draw at every step.
    pub drawing: Vec<[f64; 2]>,
}

/// A point on the path.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub along: f64,
    pub position: DVec2,
    pub tangent: DVec2,
}

impl Route {
    pub fn new(given: &[DVec2], radar: f64) -> Result<Self, String> {
        let length: f64 = given.windows(2).map(|pair| pair[0].distance(pair[1])).sum();
        let mut points = given.to_vec();
        points.dedup_by(|next, kept| next.distance(*kept) < FINEST);
        if !(LENGTHS[0]..=LENGTHS[1]).contains(&length) || points.len() < 2 {
            let [least, most] = LENGTHS;
            return Err(format!(
                "the path is {length:.3} body lengths long, but must be from {least} to {most}, and not all in one \
                 spot. If its points are in other units, set task.scale to the body lengths in one of them"
            ));
        }
        let (before, end) = (points[points.len() - 2], points[points.len() - 1]);
        let drawn = points.iter().step_by(points.len().div_ceil(MOST_DRAWN)).chain([&end]);
        let drawing = drawn.map(DVec2::to_array).collect();
        points.push(end + 3.0 * radar * (end - before).normalize());
        let mut along = vec![0.0];
        points.windows(2).for_each(|pair| along.push(along[along.len() - 1] + pair[0].distance(pair[1])));
        Ok(Self { points, along, drawing })
    }

    pub fn length(&self) -> f64 {
        self.along[self.along.len() - 2]
    }

    pub fn start(&self) -> Place {
        self.pieces(0.0).next().expect("a path has two points").0
    }

    /// The straight pieces from `from` on, each with its length.
    fn pieces(&self, from: f64) -> impl Iterator<Item = (Place, f64)> {
        let first = self.along.partition_point(|&along| along <= from).clamp(1, self.along.len() - 1);
        (first..self.points.len()).map(move |end| {
            let (tangent, along) =
                ((self.points[end] - self.points[end - 1]).normalize(), self.along[end - 1].max(from));
            let length = (self.along[end] - along).max(0.0);
            (Place { along, position: self.points[end] - length * tangent, tangent }, length)
        })
    }

    /// The paper's P: the nearest place between two distances along the path. The bounds keep it on its own branch
    /// where the path crosses itself.
    pub fn nearest(&self, fish: DVec2, [from, to]: [f64; 2]) -> Place {
        let pieces = self.pieces(from).take_while(|(start, _)| start.along <= to.max(from));
        let places = pieces.map(|(start, length)| {
            start.onward((fish - start.position).dot(start.tangent).min(length).min(to - start.along).max(0.0))
        });
        // Outside a corner both sides are equally near, and the later one is the way to go.
        let nearer =
            |a: Place, b: Place| if b.position.distance(fish) <= a.position.distance(fish) + 1e-9 { b } else { a };
        places.reduce(nearer).expect("the first piece starts at `from`")
    }

    /// The paper's Q: where the path beyond P first leaves the radar's range.
    pub fn target(&self, fish: DVec2, nearest: Place, range: f64) -> Place {
        let leaves = |(start, length): (Place, f64)| {
            let line = fish - start.position;
            let exit = line.dot(start.tangent) + (range * range - line.perp_dot(start.tangent).powi(2)).max(0.0).sqrt();
            (exit <= length).then(|| start.onward(exit.max(0.0)))
        };
        self.pieces(nearest.along).find_map(leaves).unwrap_or(nearest)
    }
}

impl Place {
    fn onward(self, by: f64) -> Self {
        Self { along: self.along + by, position: self.position + by * self.tangent, ..self }
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn the_star_turns_by_144_degrees_at_each_tip() {
        for tip in shape("star").unwrap().windows(3) {
            assert!(((tip[1] - tip[0]).angle_to(tip[2] - tip[1]).to_degrees() - 144.0).abs() < 1e-9);
            assert!((tip[0].distance(tip[1]) - 6.0).abs() < 1e-9);
        }
    }

    #[test]
    fn the_radar_sees_round_a_corner() {
        let (route, fish) = (Route::new(&shape("rectangle").unwrap(), 1.0).unwrap(), dvec2(7.4, 0.1));
        let nearest = route.nearest(fish, [7.0, 8.5]);
        assert!(nearest.position.abs_diff_eq(dvec2(7.4, 0.0), 1e-12));
        assert!(route.target(fish, nearest, 1.0).position.abs_diff_eq(dvec2(8.0, 0.9), 1e-12));
    }

    #[test]
    fn a_wandering_fish_keeps_to_its_branch_of_any_path() {
        let mut random = finwake_bridge::Random::seed_from_u64(1);
        for name in SHAPES {
            let route = Route::new(&shape(name).unwrap(), 1.0).unwrap();
            let mut bounds = [0.0, 1.0];
            for step in 1..(route.length() / 0.1) as u32 {
                let (truth, _) = route.pieces(0.1 * f64::from(step)).next().unwrap();
                let fish = truth.position + 0.1 * DVec2::from_angle(random.random_range(0.0..TAU));
                let nearest = route.nearest(fish, bounds);
                let target = route.target(fish, nearest, 1.0);
                assert!((nearest.along - truth.along).abs() < 0.8, "{name}: {nearest:?} is far from {truth:?}");
                assert!(target.along > nearest.along && (target.position.distance(fish) - 1.0).abs() < 1e-9);
                bounds = [nearest.along, target.along];
            }
        }
    }
}
