//! Data as a file that implicata and other FCA tools can read.

use std::io::Write;

use super::csv;
use super::error::WriteError;
use super::rows::write_rows;
use crate::analysis::{Selection, choose_attributes};
use crate::model::{Attribute, Position, Remedy, Snapshot, View};
use crate::report::words::{counted, inert};

/// The files that data can be exported as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Export {
    Snapshot,
    Items,
    Cxt,
    Cex,
    Fimi,
    Csv,
    Tsv,
    Pairs,
}

impl Export {
    /// The format for a file with this extension. `.tsv` is an item list if there are `entities`.
    pub fn from_extension(extension: &str, entities: bool) -> Self {
        match extension.to_ascii_lowercase().as_str() {
            "cxt" => Self::Cxt,
            "cex" => Self::Cex,
            "fimi" | "dat" => Self::Fimi,
            "csv" => Self::Csv,
            "tsv" if entities => Self::Items,
            "tsv" => Self::Tsv,
            _ => Self::Snapshot,
        }
    }

    /// The attributes to write: those selected, or else all. Only an item list takes types unasked.
    pub fn view(self, snapshot: &Snapshot, selection: &Selection) -> Result<View, WriteError> {
        Ok(match (self, *selection == Selection::default()) {
            (Self::Snapshot, true) => View::new(snapshot, [])?,
            (Self::Snapshot, false) => {
                return Err(WriteError::Unsuitable(
                    Remedy::ChooseFormat("csv")
                        .after("a snapshot keeps every attribute, so none can be chosen"),
                ));
            }
            (_, true) => View::new(
                snapshot,
                snapshot.attributes().filter(|a| self == Self::Items || !snapshot.is_type(a)),
            )?,
            (_, false) => View::new(snapshot, &choose_attributes(snapshot, selection, 0)?)?,
        })
    }

    /// What the format cannot hold of the view.
    pub fn losses(self, view: &View) -> Vec<String> {
        let unknown = view.context().unknown_cells();
        let flattens =
            unknown > 0 && matches!(self, Self::Cxt | Self::Cex | Self::Fimi | Self::Pairs);
        let is_sample = self != Self::Snapshot && !view.snapshot().provenance().is_whole();
        let losses = [
            flattens.then(|| {
                format!("{} with no value or `?` are written as absent.", counted(unknown, "cell"))
            }),
            (self == Self::Fimi).then(|| {
                "FIMI has no names: attributes are numbered from 0, in the data's order.".into()
            }),
            is_sample.then(|| {
                "The file cannot say that these items are a sample. A snapshot can.".into()
            }),
        ];
        losses.into_iter().flatten().collect()
    }

    /// Writes the view's items and attributes; for a snapshot, all of its data.
    pub fn write(self, view: &View, out: &mut dyn Write) -> Result<(), WriteError> {
        let (context, objects) = (view.context(), view.context().objects());
        let ids = Attribute::ids(view.attributes());
        let name = |object| view.item(Position::new(object)).map(|item| item.id);
        match self {
            Self::Snapshot => view.snapshot().write_to(out),
            Self::Items => item_list(view, &ids, out),
            Self::Cex => conexp(view, &ids, out),
            Self::Cxt => {
                write!(out, "B\n\n{objects}\n{}\n\n", ids.len())?;
                write_rows(out, objects, |line, g| Ok(writeln!(line, "{}", inert(&name(g)?))?))?;
                ids.iter().try_for_each(|id| writeln!(out, "{}", inert(id)))?;
                write_rows(out, objects, |line, g| {
                    line.extend(
                        (0..ids.len())
                            .map(|m| if context.column(m).contains(g) { b'X' } else { b'.' }),
                    );
                    Ok(writeln!(line)?)
                })
            }
            Self::Fimi => write_rows(out, objects, |line, g| {
                Ok(writeln!(
                    line,
                    "{}",
                    context.row(g).iter().map(|m| m.to_string()).collect::<Vec<_>>().join(" ")
                )?)
            }),
            Self::Csv | Self::Tsv => {
                let separator = if self == Self::Csv { b',' } else { b'\t' };
                csv::row(out, [""].into_iter().chain(ids.iter().map(String::as_str)), separator)?;
                write_rows(out, objects, |line, g| {
                    let absent = |m| {
                        if context.unknown(m).is_some_and(|unknown| unknown.contains(g)) {
                            "?"
                        } else {
                            "0"
                        }
                    };
                    let marks = (0..ids.len())
                        .map(|m| if context.column(m).contains(g) { "1" } else { absent(m) });
                    Ok(csv::row(line, [name(g)?.as_str()].into_iter().chain(marks), separator)?)
                })
            }
            Self::Pairs => {
                // A name alone keeps an attribute's place, or an object that has nothing.
                writeln!(out, "object,attribute")?;
                ids.iter().try_for_each(|id| csv::row(out, ["", id], b','))?;
                write_rows(out, objects, |line, g| {
                    let (name, row) = (name(g)?, context.row(g));
                    let mut attributes =
                        row.iter().map(|m| ids[m].as_str()).chain(row.is_empty().then_some(""));
                    Ok(attributes.try_for_each(|attribute| {
                        csv::row(line, [name.as_str(), attribute], b',')
                    })?)
                })
            }
        }
    }
}

fn item_list(view: &View, ids: &[String], out: &mut dyn Write) -> Result<(), WriteError> {
    if let Some(id) = ids.iter().find(|id| id.contains(char::is_whitespace)) {
        let cause = format!("an item list cannot hold the attribute {id:?}, which has a space");
        return Err(WriteError::Unsuitable(Remedy::ChooseFormat("csv").after(cause)));
    }
    let (context, width) = (view.context(), if view.context().unknown_cells() > 0 { 4 } else { 3 });
    csv::row(out, ["item", "label", "attributes", "no_value"].into_iter().take(width), b'\t')?;
    write_rows(out, context.objects(), |line, g| {
        let item = view.item(Position::new(g))?;
        let [has, unknown] = [context.row(g), context.unknown_row(g)]
            .map(|row| row.iter().map(|m| ids[m].as_str()).collect::<Vec<_>>().join(" "));
        let label = if item.label == item.id { "" } else { &item.label };
        Ok(csv::row(line, [&item.id, label, &has, &unknown].into_iter().take(width), b'\t')?)
    })
}

fn conexp(view: &View, ids: &[String], out: &mut dyn Write) -> Result<(), WriteError> {
    let name = |text: &str| {
        format!(
            "<Name>{}</Name>",
            inert(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
        )
    };
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, r#"<ConceptualSystem><Version MajorNumber="1" MinorNumber="0"/>"#)?;
    writeln!(out, r#"<Contexts><Context Identifier="0" Type="Binary"><Attributes>"#)?;
    ids.iter().enumerate().try_for_each(|(m, id)| {
        writeln!(out, r#"<Attribute Identifier="{m}">{}</Attribute>"#, name(id))
    })?;
    writeln!(out, "</Attributes><Objects>")?;
    write_rows(out, view.context().objects(), |line, g| {
        write!(line, "<Object>{}<Intent>", name(&view.item(Position::new(g))?.id))?;
        view.context()
            .row(g)
            .iter()
            .try_for_each(|m| write!(line, r#"<HasAttribute AttributeIdentifier="{m}"/>"#))?;
        Ok(writeln!(line, "</Intent></Object>")?)
    })?;
    Ok(writeln!(out, "</Objects></Context></Contexts></ConceptualSystem>")?)
}
