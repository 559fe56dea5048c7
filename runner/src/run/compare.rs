//! Several runs of one case, each in a folder of its own, and one table of their results.

use anyhow::Result;
use finwake_record::{Plot, Report, aligned, figures};
use serde_json::{Map, Value, json};

use super::plan::Plan;
use super::{batch, resources};
use crate::recorder::measures::{SHOWN, shown};
use crate::recorder::page::remarks;
use crate::{Ending, Folder, Job, Outcome, memory};

/// Each world of a batch keeps three files open.
const MOST_WORLDS: usize = 64;
const MOST_PLOTTED: usize = 8;
const MOST_ROWS_PRINTED: usize = 40;

pub struct Comparison {
    pub folder: Folder,
    /// `sweep` or `converge`.
    command: &'static str,
    keys: Vec<String>,
    /// Each run's values for the keys, and how it went. One that was never started has no summary.
    pub runs: Vec<(Vec<String>, Outcome)>,
}

fn run_name(index: usize) -> String {
    format!("run-{}", index + 1)
}

impl Comparison {
    /// Runs the plans, as batches where they share a grid.
    pub fn run(
        job: &Job,
        command: &'static str,
        name: &str,
        keys: Vec<String>,
        runs: Vec<(Vec<String>, Plan)>,
    ) -> Result<Self> {
        let (values, plans): (Vec<_>, Vec<_>) = runs.into_iter().unzip();
        let name = format!("{name}-{command}");
        resources::check(&plans, &job.destination(&name), job)?;
        let device = job.device()?;
        let folder = job.folder(command, &name)?;
        let mut outcomes = vec![Outcome { ending: Ending::Stopped, ..Outcome::default() }; plans.len()];
        let mut waiting: Vec<usize> = (0..plans.len()).collect();
        while let Some(first) = waiting.first().map(|first| &plans[*first]).filter(|_| !job.stop.requested()) {
            let room = ((memory::free() / 2.0 / first.memory()) as usize).clamp(1, MOST_WORLDS);
            let alike = waiting.extract_if(.., |index| plans[*index].shares_a_grid(first));
            let batch: Vec<usize> = alike.take(room).collect();
            let runs = batch.iter().map(|index| Ok((plans[*index].clone(), folder.file(&run_name(*index))?)));
            for (index, outcome) in batch.iter().zip(batch::run(job, &device, runs.collect::<Result<_>>()?)?) {
                outcomes[*index] = outcome;
            }
        }
        Ok(Self { folder, command, keys, runs: values.into_iter().zip(outcomes).collect() })
    }

    /// The bodies and probes of a run that finished, with their measures.
    pub fn measured(&self, run: usize) -> impl Iterator<Item = (&String, &Value)> {
        let Outcome { summary, ending, .. } = &self.runs[run].1;
        let named = ["bodies", "probes"].into_iter().filter_map(|kind| summary[kind].as_object()).flatten();
        named.filter(move |_| *ending == Ending::Done)
    }

    /// The keys and labels of the measures that any run has.
    pub fn measures(&self) -> Vec<(&'static str, &'static str)> {
        let all = || (0..self.runs.len()).flat_map(|run| self.measured(run));
        SHOWN.into_iter().filter(|(key, _)| all().any(|(_, measures)| measures[key].is_number())).collect()
    }

    /// A row for each body and probe of each run, below a header.
    fn table(&self, cell: impl Fn(&Value) -> String) -> Vec<Vec<String>> {
        let measures = self.measures();
        let header = ["name"]
            .into_iter()
            .chain(measures.iter().map(|(key, _)| *key))
            .chain(["settled", "max_mach", "status", "folder"]);
        let mut rows = vec![self.keys.iter().cloned().chain(header.map(String::from)).collect::<Vec<_>>()];
        for (run, (values, Outcome { summary, .. })) in self.runs.iter().enumerate() {
            let mut named: Vec<_> = self.measured(run).map(|(name, measures)| (name.as_str(), measures)).collect();
            named.extend(named.is_empty().then_some(("", &Value::Null)));
            for (name, found) in named {
                let numbers = measures.iter().map(|(key, _)| cell(&found[key]));
                let settled = found["settled"].as_bool().map_or("", |yes| if yes { "yes" } else { "no" });
                let numbers = numbers.chain([settled.into(), cell(&summary["max_mach"])]);
                let status = summary["status"].as_str().unwrap_or("not started");
                let row = values.iter().cloned().chain([name.into()]).chain(numbers);
                rows.push(row.chain([status.into(), run_name(run)]).collect());
            }
        }
        rows
    }

    /// A measure against the first key, with a curve for each body and each value of the other keys.
    fn plot(&self, key: &str, label: &str) -> Plot {
        let number = |text: &String| text.parse::<f64>().ok();
        let numeric = self.runs.iter().all(|(values, _)| number(&values[0]).is_some());
        let mut curves: Vec<(String, Vec<(f64, f64)>)> = Vec::new();
        for (run, (values, _)) in self.runs.iter().enumerate() {
            let x = number(&values[0]).filter(|_| numeric).unwrap_or(run as f64 + 1.0);
            let measured = self.measured(run).filter_map(|(name, measures)| Some((name, measures[key].as_f64()?)));
            for (name, y) in measured.take(MOST_PLOTTED) {
                let name =
                    [name].into_iter().chain(&values[usize::from(numeric)..]).cloned().collect::<Vec<_>>().join(", ");
                match curves.iter_mut().find(|curve| curve.0 == name) {
                    Some(curve) => curve.1.push((x, y)),
                    None => curves.push((name, vec![(x, y)])),
                }
            }
        }
        let axis = if numeric { &self.keys[0] } else { "run" };
        curves.into_iter().fold(Plot::new("", axis, label), |plot, (name, mut points)| {
            points.sort_by(|a, b| a.0.total_cmp(&b.0));
            plot.line(&name, points.clone()).dots(&name, points)
        })
    }

    /// Writes the table, the plots, the summary and the report, after what `report` already holds.
    pub fn write(&self, mut report: Report, mut summary: Map<String, Value>) -> Result<Outcome> {
        let precise = self.table(|value| value.as_f64().map_or_else(String::new, |number| figures(number, 7)));
        self.folder.write_table(&format!("{}.csv", self.command), &precise)?;
        let (table, measures) = (self.table(shown), self.measures());
        report.table(&table[0], &table[1..]);
        let telling = ["efficiency", "cost_of_transport", "amplitude", "mean_speed"].into_iter();
        let chief = match telling.filter_map(|wanted| measures.iter().find(|(key, _)| *key == wanted)).next() {
            Some(("cost_of_transport", _)) => Some(("mean_speed", "mean speed")),
            found => found.or(measures.first()).copied(),
        };
        let (key, label) = chief.unwrap_or_default();
        report.plot(self.command, &self.plot(key, label));
        for (key, label) in measures.iter().filter(|measure| Some(**measure) != chief) {
            report.plot(key, &self.plot(key, label));
        }
        report.heading("Runs");
        let (mut runs, mut ending) = (Vec::new(), Ending::Done);
        for (run, (values, outcome)) in self.runs.iter().enumerate() {
            let settings = self.keys.iter().zip(values);
            let title = settings.clone().map(|(key, value)| format!("{key} = {value}")).collect::<Vec<_>>().join(", ");
            if !outcome.summary.is_null() {
                report.link(&title, &format!("{}/report.html", run_name(run)));
                outcome.summary.as_object().into_iter().flat_map(remarks).for_each(|remark| _ = report.warning(remark));
            }
            let values =
                settings.map(|(key, text)| (key, text.parse::<f64>().map_or_else(|_| json!(text), Value::from)));
            runs.push(
                json!({ "values": values.collect::<Value>(), "folder": run_name(run), "summary": outcome.summary }),
            );
            match &outcome.ending {
                Ending::Failed(cause) if ending == Ending::Done => {
                    ending = Ending::Failed(format!("with {title}, {cause}"))
                }
                Ending::Stopped => ending = Ending::Stopped,
                _ => {}
            }
        }
        let blown_up = self.runs.iter().filter(|(_, outcome)| matches!(outcome.ending, Ending::Failed(_))).count();
        let device = self.runs[0].1.summary["device"].clone();
        summary.extend([("device".into(), device), ("blown_up".into(), blown_up.into()), ("runs".into(), runs.into())]);
        self.folder.write_report(&report)?;
        self.folder.write_json("summary.json", &summary)?;
        let printed = aligned(&table[..table.len().min(MOST_ROWS_PRINTED)]);
        let text = format!("{printed}\n\nReport: {}", self.folder.path().join("report.html").display());
        Ok(Outcome { summary: summary.into(), text, ending })
    }
}
