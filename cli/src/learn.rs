//! `finwake train` and `finwake eval`.

use std::ops::Range;

use anyhow::Result;
use finwake_runner::learn::{self, Baseline, Request};
use finwake_runner::{Job, Outcome};

#[derive(clap::Args)]
pub struct Train {
    /// A built-in task, such as prey, or a task file
    task: String,
    /// One of those in `finwake list` [default: the task's own]
    #[arg(long, value_name = "NAME")]
    learner: Option<String>,
    /// The worlds that step together
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=65536))]
    envs: Option<u32>,
    /// Train once for each seed from A up to B, without B, and plot the median and the spread
    #[arg(long, value_name = "A..B", value_parser = seeds, conflicts_with = "seed")]
    seeds: Option<Range<u64>>,
    /// Train for this many episodes
    #[arg(long, value_name = "N", value_parser = count)]
    episodes: Option<u64>,
    /// Train for this many actions, counted over all worlds
    #[arg(long, value_name = "N", value_parser = count)]
    steps: Option<u64>,
}

impl Train {
    pub fn execute(self, job: &Job) -> Result<Outcome> {
        let Self { task, learner, envs, seeds, episodes, steps } = self;
        let request = Request { learner, envs: envs.map(|envs| envs as usize), steps, episodes };
        match seeds {
            Some(seeds) => learn::train_seeds(job, &task, &request, seeds),
            None => learn::train(job, &task, &request),
        }
    }
}

#[derive(clap::Args)]
pub struct Eval {
    /// The folder of a training, or a task
    #[arg(value_name = "DIR|TASK")]
    target: String,
    /// The episodes to play [default: the task's own, or else 20 in a flow and 100 elsewhere]
    #[arg(long, value_name = "N", value_parser = count)]
    episodes: Option<u64>,
    /// Play another policy: random, still (no actuation), one of the task's own baselines, or a policy's file
    #[arg(long)]
    policy: Option<Baseline>,
}

impl Eval {
    pub fn execute(self, job: &Job) -> Result<Outcome> {
        learn::eval(job, &self.target, self.episodes.map(|episodes| episodes as usize), self.policy.as_ref())
    }
}

fn count(text: &str) -> Result<u64, &'static str> {
    let number = text.replace('_', "").parse::<f64>().ok();
    let whole = number.filter(|number| number.fract() == 0.0 && (1.0..=1e15).contains(number));
    whole.map(|number| number as u64).ok_or("give a whole number from 1 up, such as 50000 or 5e4")
}

fn seeds(text: &str) -> Result<Range<u64>, &'static str> {
    let range = text.split_once("..").and_then(|(first, rest)| {
        let end = rest.trim_start_matches('=').parse::<u64>().ok()?.checked_add(rest.starts_with('=').into())?;
        Some(first.parse().ok()?..end)
    });
    range.ok_or("write it as 0..5, which means the seeds 0, 1, 2, 3 and 4")
}
