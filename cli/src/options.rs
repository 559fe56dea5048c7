//! The options that every subcommand shares.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use finwake_runner::{Existing, Job, Stop};

#[derive(clap::Args)]
#[command(next_help_heading = "Shared options")]
pub struct Options {
    /// The folder for results [default: runs/NAME]
    #[arg(long, global = true, value_name = "DIR")]
    out: Option<PathBuf>,
    /// auto (a hardware GPU if there is one, else the CPU), cpu, gpu, gpu:N or software-gpu [default: auto]
    #[arg(long, global = true)]
    device: Option<String>,
    /// CPU threads [default: every core that the process may use]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// The seed of every random choice
    #[arg(long, global = true, value_name = "N")]
    seed: Option<u64>,
    /// Change one value, as in body.fish.gait.period=0.8; an empty value removes the key. Repeatable
    #[arg(long, global = true, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Continue from the folder's checkpoint, or start afresh if there is none
    #[arg(long, global = true, conflicts_with = "overwrite")]
    resume: bool,
    /// Replace the results that the folder holds
    #[arg(long, global = true)]
    overwrite: bool,
    /// Stop with a checkpoint after this long: seconds, or a time such as 10m or 2h
    #[arg(long, global = true, value_name = "TIME", value_parser = duration)]
    max_time: Option<Duration>,
    /// Print the summary alone on standard output, as JSON
    #[arg(long, global = true)]
    pub json: bool,
    /// Show no progress
    #[arg(long, global = true)]
    quiet: bool,
}

impl Options {
    pub fn job(&self) -> Result<Job> {
        let existing = match (self.resume, self.overwrite) {
            (true, _) => Existing::Resume,
            (_, true) => Existing::Overwrite,
            _ => Existing::Refuse,
        };
        Ok(Job {
            out: self.out.clone(),
            existing,
            device: self.device.clone(),
            seed: self.seed,
            overrides: self.set.clone(),
            stop: Stop::after(self.max_time).on_signals()?,
            quiet: self.quiet,
        })
    }

    /// A pool of the command's own, since a process that calls it twice can size the global one only once.
    pub fn pool(&self) -> Result<rayon::ThreadPool> {
        Ok(finwake_runner::pool(self.threads.map(usize::from))?)
    }
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    let number = text.trim_end_matches(char::is_alphabetic);
    let unit = match &text[number.len()..] {
        "" | "s" => Some(1.0),
        "m" | "min" => Some(60.0),
        "h" => Some(3600.0),
        _ => None,
    };
    let seconds = number.trim().parse::<f64>().ok().zip(unit).map(|(number, unit)| number * unit);
    seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).ok_or("write it as 90, 90s, 10m or 2h")
}
