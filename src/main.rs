//! The `implicata` command.

#[global_allocator]
static ALLOCATOR: implicata::cli::Allocator = implicata::cli::Allocator;

fn main() -> std::process::ExitCode {
    implicata::cli::main(std::env::args_os()).into()
}
