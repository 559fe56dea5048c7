//! `finwake run` and `finwake sweep`.

use anyhow::Result;
use finwake_runner::{Job, Outcome};

#[derive(clap::Args)]
pub struct Run {
    /// A case file, or a built-in case such as dkt
    case: String,
    /// Print the grid, the scales and the cost, and run nothing
    #[arg(long)]
    check: bool,
    /// Repeat the case on two finer grids, and report how far its results move
    #[arg(long, conflicts_with = "check")]
    converge: bool,
}

impl Run {
    pub fn execute(self, job: &Job) -> Result<Outcome> {
        match (self.check, self.converge) {
            (true, _) => finwake_runner::check(job, &self.case),
            (_, true) => finwake_runner::converge(job, &self.case),
            _ => finwake_runner::run(job, &self.case),
        }
    }
}

#[derive(clap::Args)]
pub struct Sweep {
    /// A case file, or a built-in case such as swim
    case: String,
    /// A key and its values, as in body.fish.gait.period=0.8,1,1.2. Repeat it to run every combination
    #[arg(long, required = true, value_name = "KEY=A,B,C")]
    vary: Vec<String>,
}

impl Sweep {
    pub fn execute(self, job: &Job) -> Result<Outcome> {
        finwake_runner::sweep(job, &self.case, &self.vary)
    }
}
