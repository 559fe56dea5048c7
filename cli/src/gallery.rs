//! `finwake new` and `finwake list`: what ships with the program.

use anyhow::Result;
use finwake_input::{BadInput, Builtin, CASES, choices};
use finwake_record::aligned;
use finwake_runner::Outcome;
use finwake_solver::Device;
use finwake_validation::benchmarks::BENCHMARKS;
use finwake_validation::experiments::EXPERIMENTS;
use serde_json::{Map, Value, json};

/// Everything that `new` can print.
fn documents() -> Vec<Builtin> {
    [CASES, &finwake_tasks::files()].concat()
}

/// The headings of `list`, each with names and what they are.
fn sections() -> Vec<(&'static str, Vec<(String, String)>)> {
    vec![
        ("cases", described(CASES)),
        ("tasks", described(&finwake_tasks::files())),
        ("learners", finwake_bridge::LEARNERS.map(|(name, about)| (name.into(), about.into())).into()),
        ("experiments", EXPERIMENTS.iter().map(|one| (one.name.into(), one.about.into())).collect()),
        (
            "benchmarks",
            BENCHMARKS.iter().map(|one| (one.name.into(), if one.quick { "quick" } else { "" }.into())).collect(),
        ),
        ("devices", Device::available().into_iter().map(|(choice, name)| (choice.to_string(), name)).collect()),
    ]
}

fn described(builtins: &[Builtin]) -> Vec<(String, String)> {
    builtins.iter().map(|builtin| (builtin.name.into(), builtin.about().into())).collect()
}

pub fn new(name: &str) -> Result<Outcome> {
    let documents = documents();
    let found = documents.iter().find(|builtin| builtin.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
        let names = documents.iter().map(|builtin| builtin.name);
        BadInput(format!("no case or task is called `{name}`. {}", choices(name, names)))
    })?;
    let summary = json!({ "name": found.name, "text": found.text });
    Ok(Outcome { summary, text: found.text.into(), ..Outcome::default() })
}

pub fn list() -> Outcome {
    let (mut summary, mut text) = (Map::new(), String::new());
    for (heading, entries) in sections() {
        let rows: Vec<_> = entries.iter().map(|(name, about)| vec![format!("  {name}"), about.clone()]).collect();
        text += &format!("{heading}\n{}\n\n", aligned(&rows));
        summary.insert(heading.into(), entries.into_iter().collect::<Value>());
    }
    Outcome { summary: summary.into(), text, ..Outcome::default() }
}
