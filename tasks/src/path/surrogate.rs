//! What stands in for the flow: the fish's movement in half a beat, for each action.
//!
//! The table holds the movement of a fish that has long kept to one action. A real fish also carries its speed and its
//! spin from one action into the next, so the table is corrected by a quadratic in the departures from that steady
//! swimming. A fish that keeps to one action therefore settles on the table.

use std::path::Path;

use finwake_bridge::Random;
use finwake_input::{BadInput, Document};
use glam::{DVec3, DVec4};
use rand::RngExt;
use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};

use super::tank::{BENDS, Tank, share};

pub const FILE: &str = "surrogate.toml";
const FORMAT_VERSION: u32 = 1;
const DEPARTURES: usize = 6;
pub(super) const TERMS: usize = DEPARTURES * 3 + DEPARTURES * (DEPARTURES + 1) / 2;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Action {
    pub bend: usize,
    pub brake: bool,
}

/// Half a beat. A movement is forward and leftward in body lengths, and a turn to the left in radians.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Stroke {
    pub action: Action,
    pub movement: DVec3,
}

impl Stroke {
    /// What comes before the first.
    pub const REST: Self = Self { action: Action { bend: BENDS / 2, brake: true }, movement: DVec3::ZERO };
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Half {
    pub table: [DVec3; BENDS],
    /// The correction's coefficients.
    pub(super) carried: Vec<DVec3>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Surrogate {
    format_version: u32,
    /// The root mean square error of a prediction, on swims that it was not fitted to.
    pub scatter: DVec3,
    /// The mean unsteadiness of those swims.
    pub(super) unsteadiness: f64,
    /// The least and the greatest movement that was measured. A quadratic is not to be trusted beyond them.
    bounds: [DVec3; 2],
    pub halves: [Half; 2],
    pub tank: Tank,
}

impl Surrogate {
    /// One with a table, and no correction yet.
    pub(super) fn new(tank: Tank, tables: [[DVec3; BENDS]; 2], bounds: [DVec3; 2]) -> Self {
        let halves = tables.map(|table| Half { table, carried: vec![DVec3::ZERO; TERMS] });
        Self { format_version: FORMAT_VERSION, scatter: DVec3::ZERO, unsteadiness: 1.0, bounds, halves, tank }
    }

    /// From a file, or the folder that holds it. Without either it is the one measured for the fish in `swim`.
    pub fn read(path: Option<&Path>) -> Result<Self, BadInput> {
        let document = match path {
            Some(path) => Document::read(&if path.is_dir() { path.join(FILE) } else { path.into() })?,
            None => Document::parse("the built-in surrogate", include_str!("../../files/path-surrogate.toml"))?,
        };
        let remedy = "give what `finwake surrogate` wrote, with this release or an earlier one";
        if document.get("format_version") != Some(&FORMAT_VERSION.into()) || document.get("halves").is_none() {
            return Err(document.error("", format!("it is no surrogate of format version {FORMAT_VERSION}; {remedy}")));
        }
        let surrogate: Self = document.deserialize()?;
        let whole =
            |half: &Half| half.carried.len() == TERMS && half.carried.iter().chain(&half.table).all(|v| v.is_finite());
        let [low, high] = surrogate.bounds;
        if !(surrogate.halves.iter().all(whole) && low.cmple(high).all() && surrogate.swims()) {
            return Err(document.error("", format!("its numbers have been damaged; {remedy}")));
        }
        Ok(surrogate)
    }

    pub fn text(&self) -> String {
        let heading = "# A fish's movement in each half of a beat, as measured by `finwake surrogate`: forward and leftward \
                       in body\n# lengths, and its turn to the left in radians. `table` has one for each bend, from right \
                       to left.";
        format!("{heading}\n\n{}", toml::to_string(self).expect("a surrogate is a table"))
    }

    /// Straight ahead, in body lengths a beat.
    pub fn cruising_speed(&self) -> f64 {
        self.halves.iter().map(|half| half.table[BENDS / 2].x).sum()
    }

    /// Whether it is fast enough to finish a path in a sane number of steps.
    pub(super) fn swims(&self) -> bool {
        self.cruising_speed() >= 0.01
    }

    fn departures(&self, half: usize, before: Stroke, action: Action) -> [f64; DEPARTURES] {
        let steady = self.halves[1 - half].table[before.action.bend];
        let [forward, leftward, turn] = ((before.movement - steady) / (self.bounds[1] - self.bounds[0])).to_array();
        let [braking, braked] = [action, before.action].map(|action| f64::from(action.brake));
        [forward, leftward, turn, share(action.bend) - share(before.action.bend), braking, braked]
    }

    /// How far the movement and the bend are from steady.
    pub(super) fn unsteadiness(&self, half: usize, before: Stroke, action: Action) -> f64 {
        DVec4::from_slice(&self.departures(half, before, action)).length()
    }

    pub(super) fn terms(&self, half: usize, before: Stroke, action: Action) -> [f64; TERMS] {
        let (bend, departures) = (share(action.bend), self.departures(half, before, action));
        let mut terms = (0..DEPARTURES).flat_map(|index| {
            let factors = [1.0, bend, bend * bend].into_iter().chain(departures.into_iter().skip(index));
            factors.map(move |factor| factor * departures[index])
        });
        std::array::from_fn(|_| terms.next().expect("`TERMS` counts them"))
    }

    /// The movement in the first (0) or the second (1) half of a beat.
    pub fn predict(&self, half: usize, before: Stroke, action: Action) -> DVec3 {
        let Half { table, carried } = &self.halves[half];
        let correction: DVec3 = self.terms(half, before, action).iter().zip(carried).map(|(term, by)| term * by).sum();
        (table[action.bend] + correction).clamp(self.bounds[0], self.bounds[1])
    }

    /// A prediction with a random error. In the measurements its variance grows with the unsteadiness, and then
    /// levels off.
    pub(super) fn draw(&self, half: usize, before: Stroke, action: Action, random: &mut Random) -> Stroke {
        let size = (self.unsteadiness(half, before, action) / self.unsteadiness).min(1.0).sqrt();
        let error = size * self.scatter * DVec3::from(std::array::from_fn(|_| random.sample(StandardNormal)));
        Stroke { action, movement: self.predict(half, before, action) + error }
    }
}
