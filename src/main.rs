//! The `implicata` command.

mod cli;
mod mcp;
mod web;

fn main() -> std::process::ExitCode {
    cli::main()
}
