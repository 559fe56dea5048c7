//! A paper's claims beside our measurements, as a report, as text and as JSON.

use anyhow::Result;
use finwake_record::{Report, duration, extremes_and_median, figures};
use finwake_runner::{Ending, Outcome};
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::{Experiment, Study};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Agrees,
    Differs,
    /// The paper has nothing to compare it with.
    Ours,
}

impl From<bool> for Verdict {
    fn from(agrees: bool) -> Self {
        if agrees { Self::Agrees } else { Self::Differs }
    }
}

#[derive(Serialize)]
struct Claim {
    about: String,
    paper: String,
    measured: String,
    verdict: &'static str,
    /// What would count as agreeing.
    rule: String,
}

type Drawing = Box<dyn FnOnce(&mut Report)>;

pub struct Findings {
    /// How the measurements were made.
    method: String,
    claims: Vec<Claim>,
    measurements: Map<String, Value>,
    drawings: Vec<Drawing>,
}

impl Findings {
    pub fn new(method: impl Into<String>) -> Self {
        Self { method: method.into(), claims: Vec::new(), measurements: Map::new(), drawings: Vec::new() }
    }

    /// `rule` says in a few words what counts as agreeing, and `verdict` whether that is so.
    pub fn claim(&mut self, about: &str, paper: &str, measured: String, rule: &str, verdict: impl Into<Verdict>) {
        let verdict = ["agrees", "differs", "ours"][verdict.into() as usize];
        self.claims.push(Claim { about: about.into(), paper: paper.into(), measured, verdict, rule: rule.into() });
    }

    /// A row for what the paper did not measure.
    pub fn ours(&mut self, about: &str, measured: String) {
        self.claim(about, "", measured, "", Verdict::Ours);
    }

    /// Adds to `measurements` in the summary.
    pub fn record(&mut self, name: impl Into<String>, value: impl Serialize) {
        self.measurements.insert(name.into(), json!(value));
    }

    /// Adds to the report, below the table of claims.
    pub fn draw(&mut self, drawing: impl FnOnce(&mut Report) + 'static) {
        self.drawings.push(Box::new(drawing));
    }

    pub(super) fn write(self, experiment: &Experiment, study: &Study, seconds: f64) -> Result<Outcome> {
        let Self { method, claims, measurements, drawings } = self;
        let mut report = Report::new(experiment.about);
        let rows = claims.iter().map(|one| [&*one.about, &one.paper, &one.measured, one.verdict, &one.rule]);
        report.text(&method).table(["", "The paper", "Measured here", "Verdict", "Agrees if"], rows);
        drawings.into_iter().for_each(|drawing| drawing(&mut report));
        let mut text = format!("{method}\n\n");
        for Claim { about, paper, measured, verdict, rule } in &claims {
            text += &match paper.is_empty() {
                true => format!("{about}\n  here   {measured}\n"),
                false => format!("{about}: {verdict} (agrees if {rule})\n  paper  {paper}\n  here   {measured}\n"),
            };
        }
        let folder = study.folder();
        text += &format!("\nTook {}. Report: {}", duration(seconds), folder.path().join("report.html").display());
        let summary = json!({
            "experiment": experiment.name,
            "finished": true,
            "full": study.full,
            "seconds": seconds,
            "claims": claims,
            "measurements": measurements,
        });
        folder.write_json("summary.json", &summary)?;
        folder.write_report(&report)?;
        Ok(Outcome { summary, text, ending: Ending::Done })
    }
}

/// NaN if there are no values.
pub fn median(values: &[f64]) -> f64 {
    extremes_and_median(values.iter().copied()).map_or(f64::NAN, |[_, median, _]| median)
}

/// The median over seeds, then their range in brackets. Infinity stands for what never happened.
pub fn spread(values: &[f64]) -> String {
    let shown = |value: f64| if value.is_finite() { figures(value, 3) } else { "never".into() };
    let [low, median, high] = extremes_and_median(values.iter().copied()).unwrap_or([f64::NAN; 3]).map(shown);
    if low == high { low } else { format!("{median} ({low} to {high})") }
}
