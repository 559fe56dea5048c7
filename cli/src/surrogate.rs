//! `finwake surrogate`.

use anyhow::Result;
use finwake_runner::surrogate::{self, Request};
use finwake_runner::{Job, Outcome};

#[derive(clap::Args)]
pub struct Surrogate {
    /// A case with a fish, by its file or its built-in name. The fish is measured alone, in open water
    case: String,
    /// Which body, if several have a gait
    #[arg(long, value_name = "NAME")]
    body: Option<String>,
    /// The hardest of the 25 bends, as curvature times length
    #[arg(long, default_value_t = 2.0)]
    bend: f64,
    /// Each bend is held for this many beats, and then as many more are swum at random
    #[arg(long, value_name = "N", default_value_t = 12, value_parser = clap::value_parser!(u16).range(4..=1000))]
    beats: u16,
}

impl Surrogate {
    pub fn execute(self, job: &Job) -> Result<Outcome> {
        surrogate::measure(job, &self.case, &Request { body: self.body, bend: self.bend, beats: self.beats.into() })
    }
}
