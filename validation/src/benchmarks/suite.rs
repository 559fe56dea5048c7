//! Runs benchmarks into a folder, as one table and one report.

use std::time::Instant;

use anyhow::Result;
use finwake_input::{BadInput, choices};
use finwake_record::{Report, aligned, duration};
use finwake_runner::{Ending, Job, Outcome};
use serde_json::json;

use super::check::Check;
use super::rig::Rig;
use super::{BENCHMARKS, Benchmark};

/// Runs the named benchmarks, or all if there are none. A name also stands for those that it begins, and `quick`
/// for the quick ones.
pub fn validate(job: &Job, names: &[String]) -> Result<Outcome> {
    let chosen = choose(names)?;
    if !job.overrides.is_empty() {
        return Err(BadInput("a benchmark's set-up is fixed; leave out --set".into()).into());
    }
    let rig = Rig { device: job.device()?, stop: job.stop.clone() };
    let folder = job.folder("validate", &[&["validate".into()], names].concat().join("-"))?;
    let mut progress = job.progress("validate", chosen.len() as u64);
    let (start, mut done) = (Instant::now(), Vec::new());
    for benchmark in &chosen {
        progress.set(done.len() as u64, || benchmark.name.into());
        let (began, evidence) = (Instant::now(), (benchmark.run)(&rig));
        if evidence.is_err() && job.stop.requested() {
            break;
        }
        done.push((benchmark.name, evidence.map_err(|error| format!("{error:#}")), began.elapsed().as_secs_f64()));
    }

    let (mut rows, mut results, mut failed) = (Vec::new(), Vec::new(), Vec::new());
    for (name, evidence, seconds) in &done {
        let checks = evidence.as_ref().map_or(&[][..], |evidence| &evidence.checks);
        let passed = evidence.is_ok() && checks.iter().all(Check::holds);
        let error = evidence.as_ref().err();
        failed.extend((!passed).then(|| error.map_or(name.to_string(), |error| format!("{name} ({error})"))));
        rows.extend(checks.iter().map(|check| [&[name.to_string()], &check.row()[..]].concat()));
        results.push(json!({ "name": name, "passed": passed, "error": error, "seconds": seconds, "checks": checks }));
    }
    let (device, seconds) = (rig.device.name(), start.elapsed().as_secs_f64());
    let held = done.len() - failed.len();
    let verdict = format!("{held} of {} benchmarks hold, on {device}, in {}.", chosen.len(), duration(seconds));
    let header = [&["benchmark"], &Check::COLUMNS[..]].concat();

    let mut report = Report::new("Validation");
    report.text(&verdict).table(&header, &rows);
    for (name, evidence, _) in &done {
        report.heading(*name);
        match evidence {
            Err(error) => report.warning(error),
            Ok(evidence) => (1..).zip(&evidence.plots).fold(report.text(&evidence.about), |report, (number, plot)| {
                report.plot(&format!("{name}-{number}"), plot)
            }),
        };
    }
    let passed = held == chosen.len();
    let summary = json!({ "device": device, "seconds": seconds, "passed": passed, "benchmarks": results });
    folder.write_report(&report)?;
    folder.write_json("summary.json", &summary)?;
    let ending = match (&failed[..], passed) {
        ([], true) => Ending::Done,
        ([], false) => Ending::Stopped,
        _ => Ending::Failed(format!("out of tolerance: {}", failed.join(", "))),
    };
    rows.insert(0, header.into_iter().map(String::from).collect());
    let page = folder.path().join("report.html");
    let text = format!("{}\n{verdict} The curves are in {}", aligned(&rows), page.display());
    Ok(Outcome { summary, text, ending })
}

fn choose(names: &[String]) -> Result<Vec<&'static Benchmark>, BadInput> {
    let matches = |name: &str, benchmark: &Benchmark| match name.to_lowercase().replace('_', "-").as_str() {
        "quick" => benchmark.quick,
        name if BENCHMARKS.iter().any(|known| known.name == name) => benchmark.name == name,
        name => benchmark.name.strip_prefix(name).is_some_and(|rest| rest.starts_with('-')),
    };
    if let Some(name) = names.iter().find(|name| !BENCHMARKS.iter().any(|benchmark| matches(name, benchmark))) {
        let known = choices(name, BENCHMARKS.iter().map(|benchmark| benchmark.name).chain(["quick"]));
        return Err(BadInput(format!("there is no benchmark `{name}`. {known}")));
    }
    let wanted = |benchmark: &&Benchmark| names.is_empty() || names.iter().any(|name| matches(name, benchmark));
    Ok(BENCHMARKS.iter().filter(wanted).collect())
}
