//! Where results go: standard output, or a file that appears whole or not at all.

use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Result, bail};
use implicata::model::OutputFile;
use implicata::report::{Format, Report, WriteError};

use super::console::{Console, width};
use super::options::Output;

/// Extensions under which plain text would be a nasty surprise.
const FOREIGN: &[&str] = &["docx", "jpeg", "jpg", "ods", "pdf", "png", "tsv", "xls", "xlsx", "xml"];

pub struct Destination(Option<OutputFile>);

impl Destination {
    /// Checks the path before any work is done. It may not be one of the command's own `inputs`.
    pub fn new(path: Option<&Path>, inputs: impl IntoIterator<Item: AsRef<Path>>) -> Result<Self> {
        let Some(path) = path.filter(|&path| path != Path::new("-")) else { return Ok(Self(None)) };
        let file = OutputFile::replacing(path)?;
        if path.is_file()
            && inputs
                .into_iter()
                .any(|input| input.as_ref().canonicalize().ok() == path.canonicalize().ok())
        {
            bail!("{} is the input. Choose another path for the output", path.display());
        }
        Ok(Self(Some(file)))
    }

    pub fn is_file(&self) -> bool {
        self.0.is_some()
    }

    pub fn extension(&self) -> Option<&str> {
        self.0.as_ref()?.path().extension()?.to_str()
    }

    pub fn write(&self, fill: impl FnOnce(&mut dyn Write) -> Result<(), WriteError>) -> Result<()> {
        let fill = |out: &mut dyn Write| match fill(out) {
            Err(WriteError::Io(error)) => Err(error),
            other => Ok(other.map_err(anyhow::Error::from)),
        };
        let Some(file) = &self.0 else {
            let mut out = BufWriter::with_capacity(1 << 16, std::io::stdout().lock());
            fill(&mut out)??;
            return Ok(out.flush()?);
        };
        file.write(fill)
    }
}

/// A destination for a report, with its format.
pub struct Reporter<'a>(Destination, Format, &'a Console);

impl<'a> Reporter<'a> {
    pub fn new(
        output: &Output,
        inputs: impl IntoIterator<Item: AsRef<Path>>,
        console: &'a Console,
    ) -> Result<Self> {
        let destination = Destination::new(output.output.as_deref(), inputs)?;
        let format = output.format.or_else(|| Format::from_extension(destination.extension()?));
        let extension = destination.extension().unwrap_or_default().to_lowercase();
        if format.is_none() && FOREIGN.contains(&extension.as_str()) {
            bail!(
                "no report comes as .{extension}. Use .csv for a spreadsheet, .html to print or .svg for a drawing, or give --format"
            );
        }
        Ok(Self(destination, format.unwrap_or_default(), console))
    }

    pub fn format(&self) -> Format {
        self.1
    }

    pub fn write(&self, report: &Report) -> Result<()> {
        self.write_each(std::slice::from_ref(report))
    }

    /// Writes reports one after another. In JSON, one without rules or a worklist is one line.
    pub fn write_each(&self, reports: &[Report]) -> Result<()> {
        if reports.len() > 1 && matches!(self.1, Format::Csv | Format::Html) {
            bail!("this format holds one report. Use --format json for several queries");
        }
        // What the reader must know is easy to miss in these, or has no place.
        if matches!(self.1, Format::Csv | Format::Quickstatements) {
            reports.iter().flat_map(Report::preamble).for_each(|line| self.2.say(&line));
        }
        let width = width(&std::io::stdout()).filter(|_| self.0.0.is_none());
        self.0.write(|out| reports.iter().try_for_each(|report| report.write(out, self.1, width)))
    }
}
