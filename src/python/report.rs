//! A report, in any format or as the columns of a data frame.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyList};

use super::errors::decode;
use super::work;
use crate::app::Destination;
use crate::report::frame::Column;
use crate::report::{self, Format};

#[pyclass(frozen, module = "implicata._native")]
pub struct Report {
    report: Arc<report::Report>,
    /// The files that it is about, which it must not replace.
    inputs: Vec<PathBuf>,
}

/// A heading, NumPy's name for a type, and numbers of that type. Texts come too if the numbers are
/// the lengths of their runs.
type Series<'py> = (String, &'static str, Bound<'py, PyByteArray>, Option<Bound<'py, PyList>>);

impl Report {
    pub fn new(mut report: report::Report, inputs: Vec<PathBuf>) -> Self {
        report.advise(super::errors::remedy);
        Self { report: report.into(), inputs }
    }
}

fn text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).expect("every format is text")
}

#[pymethods]
impl Report {
    fn rows(&self) -> usize {
        self.report.rows()
    }

    fn preamble(&self) -> Vec<String> {
        self.report.preamble()
    }

    /// `format` is the JSON of its name.
    fn render(&self, py: Python<'_>, format: &str) -> PyResult<String> {
        let (report, format) = (self.report.clone(), decode(format)?);
        work::run(py, move |_| Ok(text(report.to_bytes(format)?)))
    }

    /// The start of it as text, in at most so many bytes.
    fn start(&self, bytes: usize) -> String {
        let mut buffer = vec![0; bytes];
        let mut rest = &mut buffer[..];
        // Writing fails once the buffer is full, which spares a long report the rest.
        let is_whole = self.report.write(&mut rest, Format::Text, None).is_ok();
        let (length, written) = (bytes - rest.len(), String::from_utf8_lossy(&buffer));
        match is_whole {
            true => written[..length].into(),
            false => format!("{}\n…", written.rsplit_once('\n').unwrap_or_default().0),
        }
    }

    fn preview(&self, py: Python<'_>, rows: usize) -> PyResult<String> {
        let report = self.report.clone();
        work::run(py, move |_| Ok(text(report.preview(rows)?)))
    }

    fn save(&self, py: Python<'_>, path: PathBuf, format: &str) -> PyResult<()> {
        let (report, inputs, format) = (self.report.clone(), self.inputs.clone(), decode(format)?);
        work::run(py, move |_| {
            let (destination, format) = Destination::report(Some(&path), format, &inputs)?;
            destination.write(|out| report.write(out, format, None))
        })
    }

    fn columns<'py>(&self, py: Python<'py>) -> PyResult<Vec<Series<'py>>> {
        let report = self.report.clone();
        let frame = work::run(py, move |_| Ok(report.frame()?))?;
        let series = |(place, heading): (usize, &String)| {
            let parts = Vec::from_iter(frame.stretches.iter().map(|own| &own.columns[place]));
            let numbers = |bytes: fn(&Column) -> Vec<[u8; 8]>| {
                Vec::from_iter(parts.iter().map(|own| bytes(own).into_flattened())).concat()
            };
            let (kind, bytes, texts) = match parts.first() {
                Some(own) if !own.counts.is_empty() => (
                    "int64",
                    numbers(|own| own.counts.iter().map(|own| own.to_ne_bytes()).collect()),
                    None,
                ),
                Some(own) if !own.decimals.is_empty() => (
                    "float64",
                    numbers(|own| own.decimals.iter().map(|own| own.to_ne_bytes()).collect()),
                    None,
                ),
                Some(own) if !own.flags.is_empty() => (
                    "bool",
                    parts.iter().flat_map(|own| &own.flags).map(|&own| own.into()).collect(),
                    None,
                ),
                _ => {
                    let texts = Vec::from_iter(parts.iter().flat_map(|own| own.texts.iter()));
                    (
                        "int64",
                        numbers(|own| {
                            own.run_lengths.iter().map(|own| own.to_ne_bytes()).collect()
                        }),
                        Some(PyList::new(py, texts)?),
                    )
                }
            };
            Ok((heading.clone(), kind, PyByteArray::new(py, &bytes), texts))
        };
        frame.headings.iter().enumerate().map(series).collect()
    }
}
