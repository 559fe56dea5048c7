//! A soft gripper finds the grip that lifts each object on the least power.
//!
//! An episode is one round of the objects. Each is tried until it has been lifted on the least power, or has had its
//! share of attempts, so a round grows with the table and one budget in rounds suits any table.

mod bench;
mod trials;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bench::{Bench, Known};
use finwake_bridge::{Account, Actions, Chart, End, Head, Model, Outcome, Quantity, Random, Spaces, Stroke};
use finwake_input::{BadInput, Document, Table};
use rand::RngExt;
use serde::{Deserialize, Serialize};
use trials::Trials;
pub use trials::synthetic;

use crate::{Entry, Form, settings, task};

pub const TASK: Entry = task!("gripper", shipped).coded(read).loading(load);

/// The synthetic objects, with their masses in grams.
pub const OBJECTS: [(&str, f64); 8] = [
    ("foam cube", 0.8),
    ("paper cone", 1.2),
    ("bottle cap", 1.7),
    ("cork", 2.2),
    ("table-tennis ball", 2.7),
    ("wooden ring", 3.3),
    ("plastic cup", 4.0),
    ("rubber eraser", 4.4),
];
pub const VOLTAGES: [f64; 4] = [2.0, 2.5, 3.0, 3.5];
/// The paper's four states, and the reward of each.
pub const OUTCOMES: [(&str, f32); 4] =
    [("failed", -1.0), ("least power", 100.0), ("medium power", 5.0), ("most power", 0.0)];
const LEAST: usize = 1;
/// At each object in a round, for each grip that there is.
const ATTEMPTS: usize = 2;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    table: Option<PathBuf>,
    unknown: Option<PathBuf>,
    match_within: f64,
    outcome_in_state: bool,
}

fn load(document: &mut Document) -> Result<(), BadInput> {
    settings::anchor(document, "task.table")?;
    settings::anchor(document, "task.unknown")
}

fn read(document: &mut Document) -> Result<Form, BadInput> {
    let written: Written = document.take("task")?;
    settings::check(document, &[("match_within", written.match_within, 0.0, 1.0)])?;
    let measured = |key, file: &Path| {
        Table::read(file).and_then(|table| Trials::read(&table)).map_err(|error| document.error(key, error))
    };
    let (mut known, origin) = match &written.table {
        Some(file) => (measured("task.table", file)?, "from the table"),
        None => {
            let text = synthetic(OBJECTS.map(|(name, grams)| (name.into(), grams)), &VOLTAGES);
            (Trials::read(&Table::parse("the synthetic table", &text)?)?, "synthetic")
        }
    };
    let mut unknown = written.unknown.map(|file| measured("task.unknown", &file)).transpose()?;
    let grips = unknown.iter().chain([&known]).flat_map(|trials| &trials.grips);
    let grips = Vec::from_iter(grips.copied().collect::<BTreeSet<_>>());
    unknown.iter_mut().chain([&mut known]).for_each(|trials| trials.spread_over(&grips));
    let outcome_in_state = written.outcome_in_state;
    let mut bench = Bench { grips, known: Vec::new(), matched: Vec::new(), too_heavy: Vec::new(), outcome_in_state };
    known.objects.into_iter().for_each(|object| bench.add(object, origin));
    let index = bench.by_grip_and_current();
    for object in unknown.into_iter().flat_map(|trials| trials.objects) {
        match bench.recognise(&index, &object, written.match_within) {
            Some(like) => bench.matched.push((object, like)),
            None => bench.add(object, "matches none, so learned afresh"),
        }
    }
    if bench.known.is_empty() {
        return Err(document.error("task.table", "no grip in it lifts anything; check its column `lifted`"));
    }
    Ok(Form::model(Gripper(bench.into())))
}

#[derive(Clone)]
struct Gripper(Arc<Bench>);

#[derive(Serialize, Deserialize)]
pub struct Round {
    /// The grip that was tried first on each object so far.
    first: Vec<usize>,
    object: usize,
    attempts: usize,
    outcome: usize,
}

impl Gripper {
    fn least_power_count(&self, round: &Round) -> usize {
        let outcomes =
            self.0.known.iter().zip(&round.first).map(|(k, &grip)| self.0.outcome(&k.object, k.extremes, grip));
        outcomes.filter(|&outcome| outcome == LEAST).count()
    }
}

impl Model for Gripper {
    type State = Round;

    fn spaces(&self) -> Spaces {
        let Bench { grips, known, outcome_in_state, .. } = &*self.0;
        // The name keeps a policy from being played on a table with other rows.
        let name = format!("object of {}, {} first", known.len(), known[0].object.name);
        let mut observations = vec![Quantity::index(name, known.len())];
        observations.extend(outcome_in_state.then(|| Quantity::index("outcome", OUTCOMES.len())));
        Spaces { observations, actions: Actions::Discrete(vec![Head::new("grip", grips.len())]), mirror: None }
    }

    fn start(&self, random: &mut Random) -> Round {
        Round { first: Vec::new(), object: 0, attempts: 0, outcome: random.random_range(0..OUTCOMES.len()) }
    }

    fn step(&self, round: &mut Round, action: &[f32], random: &mut Random) -> Outcome {
        let (bench, grip) = (&*self.0, action[0] as usize);
        let Known { object, extremes, .. } = &bench.known[round.object];
        round.first.extend((round.attempts == 0).then_some(grip));
        (round.attempts, round.outcome) = (round.attempts + 1, bench.outcome(object, *extremes, grip));
        let (_, reward) = OUTCOMES[round.outcome];
        if round.outcome == LEAST || round.attempts == ATTEMPTS * bench.grips.len() {
            if round.first.len() == bench.known.len() {
                let success = self.least_power_count(round) == bench.known.len();
                return Outcome { reward, end: Some(End::Terminated), success };
            }
            (round.object, round.attempts, round.outcome) = (round.object + 1, 0, self.start(random).outcome);
        }
        Outcome { reward, ..Outcome::default() }
    }

    fn observe(&self, round: &Round, observation: &mut [f32]) {
        observation.iter_mut().zip([round.object, round.outcome]).for_each(|(slot, index)| *slot = index as f32);
    }

    fn account(&self, round: &Round) -> Account {
        let bench = &*self.0;
        let header = ["object", "origin", "fingers", "volts", "outcome", "power (mW)", "least power (mW)"];
        let mut table = vec![header.map(String::from).to_vec()];
        table.extend(bench.known.iter().zip(&round.first).map(|(k, &grip)| bench.row(&k.object, k.origin, grip)));
        table.extend(bench.matched.iter().map(|(object, like)| {
            bench.row(object, &format!("matches {}", bench.known[*like].object.name), round.first[*like])
        }));
        table.extend(
            bench.too_heavy.iter().map(|object| {
                [object.name.as_str(), "no grip lifts it", "", "", "", "", ""].map(String::from).to_vec()
            }),
        );
        let point =
            |number: usize, grip| Some([number as f64 + 1.0, 1e3 * bench.power(&bench.known[number].object, grip)?]);
        let extreme =
            |end: usize| bench.known.iter().enumerate().filter_map(|(n, k)| point(n, k.extremes[end])).collect();
        let chosen = round.first.iter().enumerate().filter_map(|(number, &grip)| point(number, grip)).collect();
        let chart = Chart {
            name: "power".into(),
            title: "The power of the first grip tried".into(),
            axes: ["object, in the table's order", "mW"],
            series: vec![
                ("chosen", Stroke::Dots, chosen),
                ("least that lifts", Stroke::Line, extreme(0)),
                ("most that lifts", Stroke::Dashed, extreme(1)),
            ],
        };
        let measures = vec![
            ("least_power_share", self.least_power_count(round) as f64 / bench.known.len() as f64),
            ("objects_learned", bench.known.len() as f64),
            ("objects_matched", bench.matched.len() as f64),
        ];
        Account { measures, charts: vec![chart], table }
    }
}
