//! `finwake bench`.

use std::time::Duration;

use anyhow::Result;
use finwake_benches::{Cells, Request, bench};
use finwake_runner::{Job, Outcome};

#[derive(clap::Args)]
pub struct Bench {
    /// fluid (a periodic box), any built-in case, or a case file [default: fluid street swim dkt]
    names: Vec<String>,
    /// Another grid, such as 2048x2048. Bodies grow with it
    #[arg(long, value_name = "NXxNY")]
    cells: Option<Cells>,
    /// The number of worlds that step together [default: 1]
    #[arg(long, visible_alias = "worlds", value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    envs: Option<u16>,
    /// How long to time each case
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = clap::value_parser!(u16).range(1..))]
    seconds: u16,
    /// Time each of a GPU's kernels, instead of the one that it chooses
    #[arg(long)]
    kernels: bool,
}

impl Bench {
    pub fn execute(self, job: &Job) -> Result<Outcome> {
        let Self { names, cells, envs, seconds, kernels } = self;
        let duration = Duration::from_secs(seconds.into());
        bench(job, &Request { names, cells, worlds: envs.map(usize::from), duration, each_kernel: kernels })
    }
}
