//! Writing reports where the options say.

use std::path::PathBuf;

use anyhow::{Result, bail};

use super::console::{Console, width};
use super::options::Output;
use crate::app::Destination;
use crate::report::{Format, Report};

/// A destination for a report, with its format.
pub struct Reporter<'a>(Destination, Format, &'a Console);

impl<'a> Reporter<'a> {
    pub fn new(output: Option<&Output>, inputs: &[PathBuf], console: &'a Console) -> Result<Self> {
        let path = output.and_then(|output| output.output.as_deref());
        let (destination, format) =
            Destination::report(path, output.and_then(|own| own.format), inputs)?;
        Ok(Self(destination, format, console))
    }

    /// The same for a command that stores something before it reports, and so must not fail then.
    pub fn general(self) -> Result<Self> {
        if !self.1.is_general() {
            bail!(
                "this command writes text, json, csv, markdown, latex, wikitext or html. Choose one of those"
            );
        }
        Ok(self)
    }

    pub fn format(&self) -> Format {
        self.1
    }

    pub fn write(&self, report: Report) -> Result<()> {
        self.write_each(&mut [report])
    }

    /// Writes reports one after another. In JSON, one without rules or a worklist is one line.
    pub fn write_each(&self, reports: &mut [Report]) -> Result<()> {
        reports.iter_mut().for_each(|report| report.advise(crate::flags::remedy));
        if reports.len() > 1 && !self.1.holds_several() {
            bail!("this format holds one report. Use --format json for several queries");
        }
        if !self.1.holds_notes() {
            reports.iter().flat_map(Report::preamble).for_each(|line| self.2.say(&line));
        }
        let width = width(&std::io::stdout()).filter(|_| !self.0.is_file());
        Ok(self
            .0
            .write(|out| reports.iter().try_for_each(|report| report.write(out, self.1, width)))?)
    }
}
