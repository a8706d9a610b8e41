//! `mcp`: a Model Context Protocol server on standard input and output, for an assistant as expert.

mod assistant;
mod parameters;
mod server;

pub use assistant::Terms;
pub use server::run;
