//! `finwake sweep`: one case over several values.

use anyhow::Result;
use finwake_input::{BadInput, CASES};
use finwake_record::Report;
use serde_json::Map;

use super::compare::Comparison;
use super::plan::Plan;
use crate::{Job, Outcome};

const MOST_RUNS: usize = 1000;

/// Each of `varied` is `key=a,b,c`. With several, every combination is run.
pub fn sweep(job: &Job, name: &str, varied: &[String]) -> Result<Outcome> {
    let document = job.document(name, CASES)?;
    let (mut keys, mut combinations) = (Vec::new(), vec![Vec::new()]);
    for words in varied {
        let (key, values) = parse(words).map_err(|cause| BadInput(format!("--vary {words}: {cause}")))?;
        if keys.contains(&key) {
            return Err(BadInput(format!("--vary gives {key} twice; put all its values in one list")).into());
        }
        if combinations.len() * values.len() > MOST_RUNS {
            return Err(BadInput(format!("a sweep holds at most {MOST_RUNS} runs; give fewer values")).into());
        }
        let longer = |known: &Vec<String>| {
            values.iter().map(|value| [&known[..], std::slice::from_ref(value)].concat()).collect::<Vec<_>>()
        };
        combinations = combinations.iter().flat_map(longer).collect();
        keys.push(key);
    }
    let plan = |values: Vec<String>| {
        let settings: Vec<String> = keys.iter().zip(&values).map(|(key, value)| format!("{key}={value}")).collect();
        let mut document = document.clone();
        let read = settings.iter().try_for_each(|setting| document.set(setting)).and_then(|()| Plan::read(&document));
        let mut plan = read.map_err(|error| BadInput(format!("with {}, {error}", settings.join(" and "))))?;
        plan.name = format!("{}, {}", plan.name, settings.join(", "));
        Ok((values, plan))
    };
    let runs = combinations.into_iter().map(plan).collect::<Result<_, BadInput>>()?;
    let title = format!("{} over {}", document.stem(), keys.join(" and "));
    let summary = Map::from_iter([("case".into(), document.stem().into()), ("varied".into(), keys.clone().into())]);
    Comparison::run(job, "sweep", &document.stem(), keys, runs)?.write(Report::new(title), summary)
}

/// Commas inside a pair, a table or quotes belong to that value.
fn parse(words: &str) -> Result<(String, Vec<String>), &'static str> {
    let (key, list) = words.split_once('=').ok_or("write it as key=a,b,c, as in body.fish.gait.period=0.8,1,1.2")?;
    let (mut depth, mut quoted) = (0, false);
    let separates = |letter: char| {
        depth += i32::from("[{".contains(letter)) - i32::from("]}".contains(letter));
        quoted ^= letter == '"';
        letter == ',' && depth == 0 && !quoted
    };
    let values: Vec<String> = list.split(separates).map(|value| value.trim().into()).collect();
    if values.contains(&String::new()) {
        Err("a value is empty; remove its comma")
    } else {
        Ok((key.trim().into(), values))
    }
}
