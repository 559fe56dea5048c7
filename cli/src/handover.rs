//! Stands in for the learners in a build without libtorch, which starts at once. Their commands go to the
//! `finwake-learn` that lies beside this program.

use std::ffi::OsString;
use std::process::Command;

use anyhow::Result;
use clap::CommandFactory;
use finwake_input::BadInput;
use finwake_runner::{Job, Outcome};

/// Returns the command line only if this program is to carry it out.
pub fn pass_on(words: Vec<OsString>) -> Vec<OsString> {
    let parser = crate::Arguments::command().disable_help_flag(true).ignore_errors(true);
    let learns = (parser.try_get_matches_from(&words).ok())
        .is_some_and(|matches| matches.subcommand_name().is_some_and(|name| crate::LEARNERS_COMMANDS.contains(&name)));
    if learns && let Ok(program) = std::env::current_exe() {
        let mut command = Command::new(program.with_file_name("finwake-learn"));
        command.args(&words[1..]);
        // This returns only if there is no such program.
        #[cfg(unix)]
        let _ = std::os::unix::process::CommandExt::exec(&mut command);
        #[cfg(not(unix))]
        if let Ok(status) = command.status() {
            std::process::exit(status.code().unwrap_or(1));
        }
    }
    words
}

#[derive(clap::Args)]
pub struct Train {
    #[arg(allow_hyphen_values = true, hide = true)]
    words: Vec<OsString>,
}

pub type Eval = Train;

impl Train {
    pub fn execute(self, _: &Job) -> Result<Outcome> {
        let remedy = "run `pip install 'finwake[learn]'`, which fetches the PyTorch that they need. In a checkout, give \
                      the same words to ./x";
        Err(BadInput(format!("the learners are not installed; {remedy}")).into())
    }
}
