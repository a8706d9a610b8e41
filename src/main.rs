//! The `implicata` command.

mod cli;
mod mcp;
mod web;

#[global_allocator]
static ALLOCATOR: cli::Allocator = cli::Allocator;

fn main() -> std::process::ExitCode {
    cli::main()
}
