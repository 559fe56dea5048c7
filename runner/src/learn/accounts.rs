//! What a task itself says of the episodes of an evaluation.

use anyhow::Result;
use finwake_bridge::Account;
use finwake_record::{Report, figures};

use super::trial::Trial;
use crate::Worlds;
use crate::{Folder, plot};

/// Of a table, in the report.
const MOST_ROWS: usize = 200;

#[derive(Default)]
pub(super) struct Accounts {
    first: Account,
    /// Each measure, with its value in every episode that gave it.
    measures: Vec<(String, Vec<f64>)>,
}

impl Accounts {
    /// Asks about each episode that the latest step ended.
    pub fn gather(&mut self, trial: &Trial, worlds: &mut Worlds) {
        for (world, &number) in trial.playing.iter().enumerate() {
            if number.is_none() || trial.batch.running(world) {
                continue;
            }
            let account = worlds.environment().account(world);
            let written = worlds.flow().map(|flow| flow.reported(world)).unwrap_or_default();
            for (name, value) in account.measures.iter().copied().chain(written) {
                match self.measures.iter_mut().find(|(known, _)| known == name) {
                    Some((_, values)) => values.push(value),
                    None => self.measures.push((name.into(), vec![value])),
                }
            }
            if number == Some(0) {
                self.first = account;
            }
        }
    }

    pub fn means(&self) -> impl Iterator<Item = (&str, f64)> {
        self.measures.iter().map(|(name, values)| (name.as_str(), values.iter().sum::<f64>() / values.len() as f64))
    }

    pub fn text(&self) -> Option<String> {
        let means: Vec<_> = self.means().map(|(name, mean)| format!("{name} {}", figures(mean, 4))).collect();
        (!means.is_empty()).then(|| format!("Means: {}.", means.join(", ")))
    }

    /// Adds the first episode's charts and table to a report, and writes the table as `results.csv`.
    pub fn write(&self, folder: &Folder, report: &mut Report) -> Result<()> {
        self.first.charts.iter().for_each(|chart| _ = report.plot(&chart.name, &plot(chart)));
        let Some((header, rows)) = self.first.table.split_first() else { return Ok(()) };
        report.table(header, rows.iter().take(MOST_ROWS));
        if rows.len() > MOST_ROWS {
            report.link(format!("All {} rows", rows.len()), "results.csv");
        }
        folder.write_table("results.csv", &self.first.table)
    }
}
