//! Markdown and wikitext, which differ only in their signs.

use std::io::Write;

use super::rows::write_rows;
use crate::report::document::Span;
use crate::report::document::{Body, Cell, Report};
use crate::report::escape::{markdown, safe_url, wikitext};
use crate::report::formats::error::WriteError;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Markup {
    Markdown,
    Wikitext,
}

impl Markup {
    pub fn text(self, text: &str) -> String {
        if self == Self::Markdown { markdown(text) } else { wikitext(text) }
    }

    fn span(self, (text, url): Span) -> String {
        match (self, self.text(&text), safe_url(url)) {
            (_, text, None) => text,
            (Self::Markdown, text, Some(url)) => format!("[{text}]({url})"),
            (Self::Wikitext, text, Some(url)) => format!("[{url} {text}]"),
        }
    }

    fn heading(self, level: usize, text: &str) -> String {
        match self {
            Self::Markdown => format!("{} {}", "#".repeat(level), self.text(text)),
            Self::Wikitext => format!("{0} {1} {0}", "=".repeat(level + 1), self.text(text)),
        }
    }

    pub fn write_preamble(self, report: &Report, out: &mut dyn Write) -> Result<(), WriteError> {
        writeln!(out, "{}\n", self.heading(1, &report.title))?;
        Ok(report.preamble().iter().try_for_each(|line| writeln!(out, "* {}", self.text(line)))?)
    }

    pub fn write_heading(self, heading: &str, out: &mut dyn Write) -> Result<(), WriteError> {
        Ok(writeln!(out, "\n{}", self.heading(2, heading))?)
    }

    pub fn write(self, report: &Report, out: &mut dyn Write) -> Result<(), WriteError> {
        self.write_preamble(report, out)?;
        for section in &report.sections {
            if !section.heading.is_empty() {
                self.write_heading(&section.heading, out)?;
            }
            match &section.body {
                Body::Code(code) => code.lines().try_for_each(|line| match self {
                    Self::Markdown => write!(out, "\n    {line}"),
                    Self::Wikitext => write!(
                        out,
                        "\n {}",
                        line.split('\t').map(|part| self.text(part)).collect::<Vec<_>>().join("\t")
                    ),
                })?,
                body if body.len() == 0 => write!(out, "\nNone.")?,
                body => self.write_table(body, out)?,
            }
            writeln!(out)?;
        }
        Ok(())
    }

    fn write_table(self, body: &Body, out: &mut dyn Write) -> Result<(), WriteError> {
        let columns = body.columns();
        match self {
            Self::Markdown => {
                let rule = |cell: &Cell| if cell.number().is_some() { "--:|" } else { "---|" };
                write!(
                    out,
                    "\n| {} |\n|{}",
                    columns.join(" | "),
                    body.row(0)?.iter().map(rule).collect::<String>()
                )?;
            }
            Self::Wikitext => {
                write!(out, "\n{{| class=\"wikitable sortable\"\n! {}", columns.join(" !! "))?
            }
        }
        write_rows(out, body.len(), |line, index| {
            let cell = |cell: &Cell| {
                cell.spans().into_iter().map(|span| self.span(span)).collect::<String>()
            };
            let cells: Vec<_> = body.row(index)?.iter().map(cell).collect();
            Ok(match self {
                Self::Markdown => write!(line, "\n| {} |", cells.join(" | ")),
                Self::Wikitext => write!(line, "\n|-\n| {}", cells.join(" || ")),
            }?)
        })?;
        Ok(if self == Self::Wikitext { write!(out, "\n|}}") } else { Ok(()) }?)
    }
}
