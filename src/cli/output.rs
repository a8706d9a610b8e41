//! Where results go: standard output, or a file that appears whole or not at all.

use std::io::{BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use crate::app::{is_item_list, is_snapshot};
use crate::model::OutputFile;
use crate::report::{Export, Format, Report, WriteError};
use crate::source::dump::is_dump;
use anyhow::{Result, bail};

use super::console::{Console, width};
use super::options::Output;

/// Extensions that promise a format, beside those of reports. Any other may hold anything.
const FORMATS: &str = "7z arrow avif avro bib bmp br bz2 cex css cxt dat db doc docx dta duckdb emf eps \
    epub feather fimi gexf gif gml graphml gz h5 hdf5 hdt history implicata ini ipynb jpeg jpg js jsonl jsonld \
    latex lz4 mat mmd n3 ndjson npy npz nq nt numbers odp ods odt orc org owl parquet pdf pgf pickle pkl \
    png ppt pptx ps py r rar rdata rdf rds rq rst rtf sav snapshot sparql sql sqlite sqlite3 svgz tab tar \
    tex tgz tif tiff tikz toml trig tsv typ webp xhtml xls xlsm xlsx xml xz yaml yml zip zst";

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Fails if the extension of `path` promises some other format than the `own` one.
pub fn check_extension(path: &Path, own: &str, remedy: &str) -> Result<()> {
    let extension = extension(path);
    let is_format = FORMATS.split(' ').any(|known| known == extension)
        || Format::from_extension(&extension).is_some();
    if is_format && extension != own {
        bail!("this command writes no .{extension}. {remedy}");
    }
    Ok(())
}

pub struct Destination(Option<OutputFile>);

impl Destination {
    /// Checks the path before any work is done. `kind` is the data that will be written, or none
    /// for a report. Output replaces neither one of the `inputs`, nor a dump, nor other kinds of data.
    fn new(path: Option<&Path>, kind: Option<Export>, inputs: &[PathBuf]) -> Result<Self> {
        let Some(path) = path.filter(|&path| path != Path::new("-")) else { return Ok(Self(None)) };
        let file = OutputFile::replacing(path)?;
        let Some(own) = path.canonicalize().ok().filter(|own| own.is_file()) else {
            return Ok(Self(Some(file)));
        };
        let entries =
            inputs.iter().flat_map(|input| input.read_dir().into_iter().flatten().flatten());
        let mut inputs = entries.map(|entry| entry.path()).chain(inputs.iter().cloned());
        let precious = if inputs.any(|input| input.canonicalize().is_ok_and(|input| input == own)) {
            "the input"
        } else if is_snapshot(path)? && kind != Some(Export::Snapshot) {
            "a snapshot, which only a snapshot may replace"
        } else if is_dump(path) || is_item_list(path)? && kind != Some(Export::Items) {
            "a dump, which is never overwritten"
        } else {
            return Ok(Self(Some(file)));
        };
        bail!("{} is {precious}. Choose another path for the output", path.display())
    }

    pub fn snapshot(path: Option<&Path>, inputs: &[PathBuf]) -> Result<Self> {
        let destination = Self::new(path, Some(Export::Snapshot), inputs)?;
        let remedy =
            "It writes a snapshot, such as NAME.snapshot, which `implicata export` can convert";
        path.iter().try_for_each(|path| check_extension(path, "snapshot", remedy))?;
        Ok(destination)
    }

    /// A destination for data in the `given` format, or else in the one that its extension names.
    pub fn export(
        path: Option<&Path>,
        given: Option<Export>,
        entities: bool,
        inputs: &[PathBuf],
    ) -> Result<(Self, Export)> {
        let path = path.filter(|&path| path != Path::new("-"));
        let usual = if entities { "tsv" } else { "cxt" };
        let format = given
            .unwrap_or(Export::from_extension(&path.map_or(usual.into(), extension), entities));
        let destination = Self::new(path, Some(format), inputs)?;
        if let Some(path) = path.filter(|_| given.is_none() && format == Export::Snapshot) {
            check_extension(
                path,
                "snapshot",
                "Use .snapshot, .cxt, .cex, .fimi, .csv or .tsv, or give --format",
            )?;
        }
        Ok((destination, format))
    }

    /// A directory for large scratch files. The system's own is often in memory.
    pub fn scratch(&self) -> PathBuf {
        let file = self.0.as_ref().filter(|own| !own.is_device());
        file.map_or_else(std::env::temp_dir, |own| own.directory().into())
    }

    pub fn write(&self, fill: impl FnOnce(&mut dyn Write) -> Result<(), WriteError>) -> Result<()> {
        let fill = |out: &mut dyn Write| match fill(out) {
            Err(WriteError::Io(error)) => Err(error),
            other => Ok(other.map_err(anyhow::Error::from)),
        };
        let Some(file) = &self.0 else {
            let mut out = BufWriter::with_capacity(1 << 16, std::io::stdout().lock());
            return match fill(&mut out).and_then(|result| out.flush().map(|()| result)) {
                // The reader has all that it wanted, and the command's verdict still stands.
                Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
                other => other?,
            };
        };
        file.write(fill)
    }
}

/// A destination for a report, with its format.
pub struct Reporter<'a>(Destination, Format, &'a Console);

impl<'a> Reporter<'a> {
    pub fn new(output: Option<&Output>, inputs: &[PathBuf], console: &'a Console) -> Result<Self> {
        let path = output.and_then(|output| output.output.as_deref());
        let destination = Destination::new(path, None, inputs)?;
        let format = output
            .and_then(|output| output.format)
            .or_else(|| Format::from_extension(&extension(path?)));
        if let (Some(path), None) = (path, format) {
            check_extension(
                path,
                "",
                "Use .csv for a spreadsheet, .html to print or .svg for a drawing, or give --format",
            )?;
        }
        Ok(Self(destination, format.unwrap_or_default(), console))
    }

    pub fn format(&self) -> Format {
        self.1
    }

    pub fn write(&self, report: Report) -> Result<()> {
        self.write_each(vec![report])
    }

    /// Writes reports one after another. In JSON, one without rules or a worklist is one line.
    pub fn write_each(&self, mut reports: Vec<Report>) -> Result<()> {
        reports.iter_mut().for_each(|report| report.advise(crate::flags::remedy));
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
