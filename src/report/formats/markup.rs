//! Markdown and wikitext, which differ only in their signs.

use std::io::Write;

use super::rows::write_rows;
use crate::report::document::Span;
use crate::report::document::{Body, Cell, Report};
use crate::report::escape::{markdown, safe_url, wikitext};
use crate::report::formats::error::WriteError;
use crate::report::words::counted;

/// The bytes of all tables on a wiki page. MediaWiki stores twice as much, but renders it slowly.
const WIKI_ROOM: usize = 1_000_000;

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
            (Self::Wikitext, text, Some(url)) => {
                match url.strip_prefix("https://www.wikidata.org/wiki/") {
                    Some(page) => format!("[[d:{page}|{text}]]"),
                    None => format!("[{url} {text}]"),
                }
            }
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
        let mut room = WIKI_ROOM;
        for (done, section) in report.sections.iter().enumerate() {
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
                body if self == Self::Markdown => self.write_markdown_table(body, out)?,
                body => {
                    room -= self.write_wiki_table(
                        body,
                        room / (report.sections.len() - done).min(2),
                        out,
                    )?
                }
            }
            writeln!(out)?;
        }
        Ok(())
    }

    fn cells(self, body: &Body, index: usize) -> Result<Vec<String>, WriteError> {
        let cell = |cell: &Cell| cell.spans().into_iter().map(|span| self.span(span)).collect();
        Ok(body.row(index)?.iter().map(cell).collect())
    }

    fn write_markdown_table(self, body: &Body, out: &mut dyn Write) -> Result<(), WriteError> {
        let rule = |cell: &Cell| if cell.number().is_some() { "--:|" } else { "---|" };
        write!(
            out,
            "\n| {} |\n|{}",
            body.columns().join(" | "),
            body.row(0)?.iter().map(rule).collect::<String>()
        )?;
        write_rows(out, body.len(), |line, index| {
            Ok(write!(line, "\n| {} |", self.cells(body, index)?.join(" | "))?)
        })
    }

    /// Writes the rows that fit in `room`, and gives their bytes.
    fn write_wiki_table(
        self,
        body: &Body,
        room: usize,
        out: &mut dyn Write,
    ) -> Result<usize, WriteError> {
        write!(out, "\n{{| class=\"wikitable sortable\"\n! {}", body.columns().join(" !! "))?;
        let mut used = 0;
        for index in 0..body.len() {
            let row = format!("\n|-\n| {}", self.cells(body, index)?.join(" || "));
            if used + row.len() > room {
                let rest = counted(body.len() - index, "further row");
                return Ok(write!(
                    out,
                    "\n|}}\nLeft out, so that the page stays small enough: {rest}."
                )
                .map(|()| used)?);
            }
            used += row.len();
            out.write_all(row.as_bytes())?;
        }
        Ok(write!(out, "\n|}}").map(|()| used)?)
    }
}
