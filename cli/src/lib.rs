//! The `finwake` command. Each subcommand is a file with its arguments and a function from them to an [`Outcome`].

mod gallery;
#[cfg(feature = "learn")]
mod learn;
mod options;

use std::ffi::OsString;
use std::io::{Write, stderr, stdout};

use anyhow::Result;
use clap::{Parser, Subcommand};
use finwake_input::BadInput;
use finwake_runner::{Ending, Outcome};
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

const STATUSES: &str = "Exit status: 0 done; 1 failed while running; 2 bad input, refused before any work; \
                        3 stopped by Ctrl-C, SIGTERM or --max-time, with whole files and a checkpoint.";

#[derive(Subcommand)]
enum Command {
    /// Learn a built-in task, or a task file
    #[cfg(feature = "learn")]
    Train(learn::Train),
    /// Run a trained or a shipped policy, and draw what it does
    #[cfg(feature = "learn")]
    Eval(learn::Eval),
    /// Print a built-in case or task as a commented file to edit
    New { name: String },
    /// List the cases, tasks, learners, experiments and devices
    List,
}

impl Command {
    fn execute(self, options: &Options) -> Result<Outcome> {
        let _job = options.job()?;
        match self {
            #[cfg(feature = "learn")]
            Self::Train(train) => train.execute(&_job),
            #[cfg(feature = "learn")]
            Self::Eval(eval) => eval.execute(&_job),
            Self::New { name } => gallery::new(&name),
            Self::List => Ok(gallery::list()),
        }
    }
}

/// Runs a command line, whose first word is the program's name, and returns its exit status.
pub fn main(words: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> u8 {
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
