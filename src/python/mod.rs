//! The front end for Python. This is the module `implicata._native`, which takes its requests as
//! JSON. The package beside it gives them Python's shape, and `_native.pyi` describes this side.

mod data;
mod errors;
mod game;
mod report;
mod work;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{data::Data, game::Game, report::Report};
    use std::ffi::OsString;
    use std::io::Write;

    use pyo3::prelude::*;

    /// Runs a command line, and returns its exit code.
    #[pyfunction]
    fn main(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
        let code = py.detach(|| crate::cli::main(arguments));
        // Python's exit does not flush Rust's buffer. A closed pipe is no failure.
        let _ = std::io::stdout().flush();
        code
    }
}
