//! The formats of a report, and the writer that each one goes to.

use std::io::Write;

use super::error::WriteError;
use super::markup::Markup;
use super::{csv, html, json, latex, lattice, shapes, text, wiki, wiki_page};
use crate::fca::Cut;
use crate::model::Remedy;
use crate::report::document::{Body, Report};

/// The formats that a report can take.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    #[default]
    Text,
    Json,
    Csv,
    Markdown,
    Latex,
    Wikitext,
    Html,
    Shacl,
    Shex,
    Quickstatements,
    Listeria,
    Svg,
    Dot,
}

impl Format {
    /// The format that a file name's extension suggests.
    pub fn from_extension(extension: &str) -> Option<Self> {
        match extension.to_ascii_lowercase().as_str() {
            "json" => Some(Self::Json),
            "csv" => Some(Self::Csv),
            "md" | "markdown" => Some(Self::Markdown),
            "tex" | "latex" => Some(Self::Latex),
            "wiki" | "wikitext" => Some(Self::Wikitext),
            "html" | "htm" => Some(Self::Html),
            "shacl" | "ttl" => Some(Self::Shacl),
            "shex" => Some(Self::Shex),
            "svg" => Some(Self::Svg),
            "dot" | "gv" => Some(Self::Dot),
            "qs" | "quickstatements" => Some(Self::Quickstatements),
            _ => None,
        }
    }
    /// Whether it can hold any report. The others need rules, a worklist or a lattice.
    pub fn is_general(self) -> bool {
        matches!(
            self,
            Self::Text
                | Self::Json
                | Self::Csv
                | Self::Markdown
                | Self::Latex
                | Self::Wikitext
                | Self::Html
        )
    }

    /// Whether a file can hold several reports, one after another.
    pub fn holds_several(self) -> bool {
        !matches!(self, Self::Csv | Self::Html)
    }

    /// Whether a report's notes have a place in it. If not, a front end has to show them.
    pub fn holds_notes(self) -> bool {
        !matches!(self, Self::Csv | Self::Quickstatements)
    }

    /// The concepts that suit it. Programs get far more than people can read.
    pub fn cut(self, min_support: u64, max_concepts: Option<usize>) -> Cut {
        let (whole, largest) = match (max_concepts, self) {
            (Some(most), _) => (most, most),
            (None, Self::Json | Self::Csv) => (500_000, 100_000),
            (None, _) if min_support > 0 => (lattice::svg::MAX_DRAWN, lattice::svg::MAX_DRAWN),
            (None, _) => (150, 40),
        };
        Cut { min_support, whole, largest }
    }
}

impl Report {
    fn is_about_wikidata(&self) -> bool {
        self.snapshot.holds_entities()
            && self.snapshot.provenance().wikibase.iter().any(|own| own.is_wikidata())
    }

    /// The report in memory, not wrapped.
    pub fn to_bytes(&self, format: Format) -> Result<Vec<u8>, WriteError> {
        let mut bytes = Vec::new();
        self.write(&mut bytes, format, None)?;
        Ok(bytes)
    }

    /// Writes the report. Text is wrapped at `width`, if one is given.
    pub fn write(
        &self,
        out: &mut dyn Write,
        format: Format,
        width: Option<usize>,
    ) -> Result<(), WriteError> {
        if let (Format::Wikitext, Some(text), _) | (Format::Quickstatements, _, Some(text)) =
            (format, &self.talk_page, &self.batch)
        {
            return Ok(writeln!(out, "{text}")?);
        }
        let unsuitable = |need: &str| {
            WriteError::Unsuitable(
                Remedy::ChooseFormat("text").after(format!("this format needs {need}")),
            )
        };
        let first = self.sections.first().map(|section| &section.body);
        let rules = || match first {
            Some(Body::Rules(rules)) => Ok(rules),
            _ => Err(unsuitable("rules, as in a list of them or the report on an exploration")),
        };
        let diagram = || match first {
            Some(Body::Lattice(diagram)) => Ok(diagram),
            _ => Err(unsuitable("a lattice")),
        };
        match format {
            Format::Svg => lattice::svg::write(diagram()?, &self.caption, true, out),
            Format::Dot => lattice::write_dot(diagram()?, &self.caption, out),
            Format::Markdown => Markup::Markdown.write(self, out),
            Format::Latex => latex::write(self, out),
            Format::Wikitext => match first {
                Some(Body::Worklist(view, worklist)) if self.is_about_wikidata() => {
                    wiki_page::worklist(self, view, worklist, out)
                }
                _ => Markup::Wikitext.write(self, out),
            },
            Format::Html => html::write(self, usize::MAX, out),
            Format::Shacl => shapes::shacl(self, rules()?, out),
            Format::Shex => shapes::shex(self, rules()?, out),
            Format::Listeria | Format::Quickstatements if self.snapshot.is_foreign() => {
                Err(unsuitable("the items of a Wikibase"))
            }
            Format::Listeria => wiki::listeria(self, rules()?, out),
            Format::Quickstatements => match first {
                Some(Body::Worklist(view, worklist)) => {
                    wiki::quickstatements(view, worklist, &self.edits, out)
                }
                _ => Err(unsuitable("a worklist, or a constraint that a batch can add safely")),
            },
            Format::Text => text::write(self, out, width),
            Format::Json => json::write(self, out),
            Format::Csv => csv::write(self, out),
        }
    }
}
