//! `finwake-learn`, to which a `finwake` that was built without the learners hands their commands.

fn main() -> std::process::ExitCode {
    finwake::main(std::env::args_os()).into()
}
