//! What each grip does to each object: measured, or worked out from a model of the fingers.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;

use finwake_input::{BadInput, Table};

/// Each finger is a resistance in series with a capacitor and its leak (Actuators 2021, 10(9), 236), in ohms.
const SERIES: f64 = 29.75;
const LEAK: f64 = 700.0;
/// A finger lifts this many millinewtons for each volt on its capacitor above the threshold.
const LIFT: f64 = 7.1;
const THRESHOLD: f64 = 1.0;
const GRAVITY: f64 = 9.81;
/// Of objects times grips.
const MOST_PAIRS: usize = 10_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Grip {
    pub fingers: u32,
    microvolts: u64,
}

impl Grip {
    pub fn volts(self) -> f64 {
        self.microvolts as f64 / 1e6
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Object {
    pub name: String,
    /// For each grip that lifts it, the current at lift-off in amperes.
    pub currents: Vec<Option<f64>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Trials {
    /// In order.
    pub grips: Vec<Grip>,
    pub objects: Vec<Object>,
}

/// A synthetic table, as a user would write it, for objects of these names and masses in grams.
pub fn synthetic(objects: impl IntoIterator<Item = (String, f64)>, voltages: &[f64]) -> String {
    let mut text = String::from("object,fingers,volts,current,lifted\n");
    for (name, grams) in objects {
        for (fingers, volts) in [2.0, 3.0].into_iter().flat_map(|fingers| voltages.iter().map(move |v| (fingers, v))) {
            let (needed, reached) = (THRESHOLD + grams * GRAVITY / (fingers * LIFT), volts * LEAK / (SERIES + LEAK));
            let current = fingers * (volts - needed.min(reached)) / SERIES;
            writeln!(text, "{name},{fingers},{volts:.4},{current:.7},{}", u8::from(needed <= reached)).ok();
        }
    }
    text
}

impl Trials {
    /// A grip that was tried several times lifts if it always did, with the mean current. One never tried does not.
    pub fn read(table: &Table) -> Result<Self, BadInput> {
        let [object, fingers, volts, current, lifted] = table.columns([
            &["object", "name", "sample", "item"],
            &["fingers", "finger"],
            &["volts", "voltage", "volt", "u", "v"],
            &["current", "amps", "amperes", "i"],
            &["lifted", "success", "lift", "lifts"],
        ])?;
        let milli = |column, unit| table.heading(column).split(|c: char| !c.is_alphabetic()).any(|word| word == unit);
        let [to_volts, to_amperes] = [milli(volts, "mv"), milli(current, "ma")].map(|is| if is { 1e-3 } else { 1.0 });
        let (mut names, mut numbers, mut rows) = (Vec::new(), HashMap::new(), Vec::new());
        for row in table.rows() {
            let positive = |column, what| match table.number(row, column)? {
                value if value > 0.0 && value < 1e6 => Ok(value),
                value => Err(table.error_in(row, format!("{what} is {value}, but must be above 0 and below 1e6"))),
            };
            let (name, count) = (row.text(object), positive(fingers, "the number of fingers")?);
            if name.is_empty() || count.fract() != 0.0 {
                return Err(table.error_in(row, "every row needs its object's name, and a whole number of fingers"));
            }
            let microvolts = (positive(volts, "the voltage")? * to_volts * 1e6).round() as u64;
            let amperes = table.flag(row, lifted)?.then(|| positive(current, "the current")).transpose()?;
            let number = *numbers.entry(name.to_lowercase()).or_insert_with(|| {
                names.push(name);
                names.len() - 1
            });
            rows.push((number, Grip { fingers: count as u32, microvolts }, amperes.map(|value| value * to_amperes)));
        }
        let grips = Vec::from_iter(rows.iter().map(|row| row.1).collect::<BTreeSet<_>>());
        if names.len() * grips.len() > MOST_PAIRS {
            return Err(table.error(format!(
                "its {} objects and {} grips make over {MOST_PAIRS} pairs; give each voltage as it was set, not as it \
                 was read back",
                names.len(),
                grips.len()
            )));
        }
        let empty = |name: &str| Object { name: name.into(), currents: vec![None; grips.len()] };
        let mut objects: Vec<Object> = names.into_iter().map(empty).collect();
        rows.sort_by_key(|&(object, grip, _)| (object, grip));
        for repeats in rows.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            let (object, grip, _) = repeats[0];
            let total = repeats.iter().map(|row| row.2).sum::<Option<f64>>();
            objects[object].currents[grips.partition_point(|&other| other < grip)] =
                total.map(|total| total / repeats.len() as f64);
        }
        Ok(Self { grips, objects })
    }

    /// Gives the objects a current, or none, for each of `grips`, which must hold all their own.
    pub fn spread_over(&mut self, grips: &[Grip]) {
        let places: Vec<_> = grips.iter().map(|grip| self.grips.binary_search(grip).ok()).collect();
        for object in &mut self.objects {
            object.currents = places.iter().map(|place| object.currents[(*place)?]).collect();
        }
        self.grips = grips.into();
    }
}
