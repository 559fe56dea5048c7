use std::process::ExitCode;

fn main() -> ExitCode {
    finwake::main(std::env::args_os()).into()
}
