//! Where results go: standard output, or a file that appears whole or not at all.

use std::io::{BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::error::{Error, usage};
use super::files::{is_item_list, is_snapshot};
use crate::analysis::Selection;
use crate::model::{Message, OutputFile, Remedy, Snapshot};
use crate::report::{Export, Format, WriteError};
use crate::source::dump::is_dump;

/// Extensions that promise a format, beside those of reports. Any other may hold anything.
const FORMATS: &str = "7z arrow avif avro bib bmp br bz2 cex css cvs cxt dat db doc docx dta duckdb emf eps \
    epub feather fimi gexf gif gml graphml gz h5 hdf5 hdt history implicata ini ipynb jpeg jpg js jsonl jsonld \
    latex lz4 mat mmd n3 ndjson npy npz nq nt numbers odp ods odt orc org owl parquet pdf pgf pickle pkl \
    png ppt pptx ps py r rar rdata rdf rds rq rst rtf sav snapshot sparql sql sqlite sqlite3 svgz tab tar \
    tex tgz tif tiff tikz toml trig tsv typ webp xhtml xls xlsm xlsx xml xz yaml yml zip zst";

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Fails if the extension of `path` promises some other format than the `own` one.
fn check_extension(path: &Path, own: &str, remedy: impl Into<Message>) -> Result<(), Error> {
    let extension = extension(path);
    let is_format = FORMATS.split(' ').any(|known| known == extension)
        || Format::from_extension(&extension).is_some();
    if is_format && extension != own {
        return usage(
            remedy.into().prefixed(format_args!("this command writes no .{extension}. ")),
        );
    }
    Ok(())
}

/// The file for a new exploration, which must not exist yet.
pub fn exploration_file(path: &Path) -> Result<OutputFile, Error> {
    let file = OutputFile::new(path)?;
    check_extension(path, "implicata", "It writes an exploration, such as NAME.implicata")?;
    Ok(file)
}

pub struct Destination(Option<OutputFile>);

impl Destination {
    /// Checks the path before any work is done. `kind` is the data that will be written, or none
    /// for a report. Output replaces neither one of the `inputs`, nor a dump, nor other kinds of data.
    fn new(path: Option<&Path>, kind: Option<Export>, inputs: &[PathBuf]) -> Result<Self, Error> {
        let Some(path) = path.filter(|&path| path != Path::new("-")) else { return Ok(Self(None)) };
        let file = OutputFile::replacing(path)?;
        // A history is an input that may not exist yet.
        let resolved =
            |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
        if file.is_device() {
            return Ok(Self(Some(file)));
        }
        let entries =
            inputs.iter().flat_map(|input| input.read_dir().into_iter().flatten().flatten());
        let mut inputs = entries.map(|entry| entry.path()).chain(inputs.iter().cloned());
        let precious = if inputs.any(|input| resolved(&input) == resolved(path)) {
            "the input"
        } else if !path.exists() {
            return Ok(Self(Some(file)));
        } else if is_snapshot(path)? && kind != Some(Export::Snapshot) {
            "a snapshot, which only a snapshot may replace"
        } else if is_dump(path) || is_item_list(path)? && kind != Some(Export::Items) {
            "a dump, which is never overwritten"
        } else {
            return Ok(Self(Some(file)));
        };
        usage(format!("{} is {precious}. Choose another path for the output", path.display()))
    }

    /// A destination for a report in the `given` format, or else in the one that its extension names.
    pub fn report(
        path: Option<&Path>,
        given: Option<Format>,
        inputs: &[PathBuf],
    ) -> Result<(Self, Format), Error> {
        let destination = Self::new(path, None, inputs)?;
        let format = given.or_else(|| Format::from_extension(&extension(path?)));
        if let (Some(path), None) = (path, format) {
            let remedy = Remedy::NameFormat
                .after("Use .csv for a spreadsheet, .tex for a paper, .html to print, or .svg for a lattice");
            check_extension(path, "", remedy)?;
        }
        Ok((destination, format.unwrap_or_default()))
    }

    pub fn is_file(&self) -> bool {
        self.0.is_some()
    }

    /// Writes data, and says what the format could not hold of it.
    pub fn write_data(
        &self,
        snapshot: &Snapshot,
        selection: &Selection,
        format: Export,
    ) -> Result<Vec<String>, Error> {
        // A view lists every item, which a snapshot of all of Wikidata has no need of.
        if format == Export::Snapshot && *selection == Selection::default() {
            return self.write(|out| snapshot.write_to(out)).map(|()| Vec::new());
        }
        let view = format.view(snapshot, selection)?;
        self.write(|out| format.write(&view, out)).map(|()| format.losses(&view))
    }

    pub fn snapshot(path: Option<&Path>, inputs: &[PathBuf]) -> Result<Self, Error> {
        let destination = Self::new(path, Some(Export::Snapshot), inputs)?;
        let remedy = Remedy::Export.after("It writes a snapshot, such as NAME.snapshot");
        path.iter().try_for_each(|path| check_extension(path, "snapshot", remedy.clone()))?;
        Ok(destination)
    }

    /// A destination for data in the `given` format, or else in the one that its extension names.
    pub fn export(
        path: Option<&Path>,
        given: Option<Export>,
        entities: bool,
        inputs: &[PathBuf],
    ) -> Result<(Self, Export), Error> {
        let path = path.filter(|&path| path != Path::new("-"));
        let usual = if entities { "tsv" } else { "cxt" };
        let format = given
            .unwrap_or(Export::from_extension(&path.map_or(usual.into(), extension), entities));
        let destination = Self::new(path, Some(format), inputs)?;
        if let Some(path) = path.filter(|_| given.is_none() && format == Export::Snapshot) {
            check_extension(
                path,
                "snapshot",
                Remedy::NameFormat.after("Use .snapshot, .cxt, .cex, .fimi, .csv or .tsv"),
            )?;
        }
        Ok((destination, format))
    }

    /// A directory for large scratch files. The system's own is often in memory.
    pub fn scratch(&self) -> PathBuf {
        let file = self.0.as_ref().filter(|own| !own.is_device());
        file.map_or_else(std::env::temp_dir, |own| own.directory().into())
    }

    pub fn write(
        &self,
        fill: impl FnOnce(&mut dyn Write) -> Result<(), WriteError>,
    ) -> Result<(), Error> {
        let fill = |out: &mut dyn Write| match fill(out) {
            Err(WriteError::Io(error)) => Err(error),
            other => Ok(other.map_err(Error::from)),
        };
        let Some(file) = &self.0 else {
            let mut out = BufWriter::with_capacity(1 << 16, std::io::stdout().lock());
            return match fill(&mut out).and_then(|result| out.flush().map(|()| result)) {
                // The reader has all that it wanted, and the command's verdict still stands.
                Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
                other => other.map_err(WriteError::from)?,
            };
        };
        file.write(fill)
    }
}
