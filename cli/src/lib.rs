//! The `finwake` command. Each subcommand is a file with its arguments and a function from them to an [`Outcome`].

mod bench;
mod gallery;
#[cfg(not(feature = "learn"))]
mod handover;
#[cfg(feature = "learn")]
mod learn;
mod options;
mod render;
mod reproduce;
mod run;
mod surrogate;

use std::ffi::OsString;
use std::io::{Write, stderr, stdout};

use anyhow::Result;
use clap::{Parser, Subcommand};
use finwake_input::BadInput;
use finwake_runner::{Ending, Outcome};
#[cfg(not(feature = "learn"))]
use handover as learn;
use options::Options;

/// Drop a fish, a foil or a particle into a 2-D flow, and train it to swim.
#[derive(Parser)]
#[command(name = "finwake", bin_name = "finwake", version, after_help = STATUSES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    options: Options,
}

/// The subcommands that may need libtorch.
pub const LEARNERS_COMMANDS: [&str; 3] = ["train", "eval", "reproduce"];

const STATUSES: &str = "Exit status: 0 done; 1 failed while running; 2 bad input, refused before any work; \
                        3 stopped by Ctrl-C, SIGTERM or --max-time, with whole files and a checkpoint.";

#[derive(Subcommand)]
enum Command {
    /// Simulate a case file, or a built-in case
    Run(run::Run),
    /// Run one case over several values of a key
    Sweep(run::Sweep),
    /// Draw a picture from a run's stored fields
    Render(render::Render),
    /// Check the solver against exact and published results
    Validate {
        /// Benchmarks from `finwake list`, or `quick` for those that take a second [default: all]
        names: Vec<String>,
    },
    /// Learn a built-in task, or a task file
    Train(learn::Train),
    /// Run a trained or a shipped policy, and draw what it does
    Eval(learn::Eval),
    /// Measure speed, in million cell updates a second
    Bench(bench::Bench),
    /// Repeat one paper's experiment, and set its claims beside our measurements
    Reproduce(reproduce::Reproduce),
    /// Measure a fish's response to each action, for the path task to train on
    Surrogate(surrogate::Surrogate),
    /// Print a built-in case or task as a commented file to edit
    New { name: String },
    /// List the cases, tasks, learners, experiments and devices
    List,
}

impl Command {
    fn execute(self, options: &Options) -> Result<Outcome> {
        let job = options.job()?;
        match self {
            Self::Run(run) => run.execute(&job),
            Self::Sweep(sweep) => sweep.execute(&job),
            Self::Render(render) => render.execute(&job),
            Self::Validate { names } => finwake_validation::benchmarks::validate(&job, &names),
            Self::Train(train) => train.execute(&job),
            Self::Eval(eval) => eval.execute(&job),
            Self::Bench(bench) => bench.execute(&job),
            Self::Reproduce(reproduce) => reproduce.execute(&job),
            Self::Surrogate(surrogate) => surrogate.execute(&job),
            Self::New { name } => gallery::new(&name),
            Self::List => Ok(gallery::list()),
        }
    }
}

/// Runs a command line, whose first word is the program's name, and returns its exit status.
pub fn main(words: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> u8 {
    #[cfg(not(feature = "learn"))]
    let words = handover::pass_on(words.into_iter().map(Into::into).collect());
    let Arguments { command, options } = match Arguments::try_parse_from(words) {
        Ok(arguments) => arguments,
        Err(error) => {
            error.print().ok();
            return error.exit_code() as u8;
        }
    };
    // Writes may fail: a reader that has closed its pipe changes nothing about how the work went.
    let complain = |message: String, status| {
        writeln!(stderr(), "{message}").ok();
        status
    };
    match options.pool().and_then(|pool| pool.install(|| command.execute(&options))) {
        Ok(Outcome { summary, text, ending }) => {
            let shown = if options.json { format!("{summary:#}") } else { text };
            writeln!(stdout(), "{}", shown.trim_end()).ok();
            match ending {
                Ending::Done => 0,
                Ending::Failed(cause) => complain(format!("error: {cause}"), 1),
                Ending::Stopped => complain("Stopped early. Add --resume to the same command to continue.".into(), 3),
            }
        }
        Err(error) => {
            let refused = error.chain().any(|cause| cause.is::<BadInput>() || cause.is::<finwake_solver::CaseError>());
            complain(format!("error: {error:#}"), if refused { 2 } else { 1 })
        }
    }
}
