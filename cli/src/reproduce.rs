//! `finwake reproduce`.

use anyhow::Result;
use finwake_runner::{Job, Outcome};
use finwake_validation::experiments;

#[derive(clap::Args)]
pub struct Reproduce {
    /// One of the experiments in `finwake list`
    name: String,
    /// Train for the paper's whole budget, and not only until each seed has converged
    #[arg(long)]
    full: bool,
    /// The seeds to train, counted from --seed [default: 5, or fewer in a flow]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=100))]
    repeats: Option<u64>,
}

impl Reproduce {
    pub fn execute(self, job: &Job) -> Result<Outcome> {
        experiments::reproduce(job, &self.name, self.full, self.repeats)
    }
}
