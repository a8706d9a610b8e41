//! Which items and attributes a request is about, in the user's words.

use std::path::PathBuf;

use super::error::{Error, usage};
use super::files::read_text;
use super::presets::Preset;
use super::settings::App;
use crate::analysis::Selection;
use crate::model::{Attribute, ItemId, Note, Scope, Snapshot, split_list};
use crate::source::sparql::Kind;
use crate::source::table::{self, Layout, Scaling};

#[derive(Clone, Debug, Default, PartialEq, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Target {
    #[serde(rename = "classes")]
    pub class: Vec<String>,
    #[serde(rename = "where")]
    pub with: Vec<String>,
    pub without: Vec<String>,
    pub items: Option<PathBuf>,
    /// A list of items as text, in place of a file that holds it.
    pub listed: Option<String>,
    pub pattern: Option<String>,
    pub preset: Option<String>,
    pub attributes: Vec<String>,
    pub top: Option<u32>,
    pub expand: Vec<String>,
    pub kinds: Vec<Kind>,
    pub sample: Option<usize>,
    pub seed: u64,
    pub layout: Option<Layout>,
    pub sheet: Option<String>,
    pub scale: Vec<Scaling>,
}

pub fn lists(texts: &[String]) -> impl Iterator<Item = String> {
    texts.iter().flat_map(|text| split_list(text))
}
impl Target {
    /// Whether it restricts the items.
    pub fn has_scope(&self) -> bool {
        !(self.class.is_empty() && self.with.is_empty() && self.without.is_empty())
            || self.items.is_some()
            || self.listed.is_some()
            || self.pattern.is_some()
            || self.preset.is_some()
    }

    /// The attributes to look at in a snapshot that was fetched or imported for it.
    pub fn selection_in(&self, made: &Snapshot) -> Selection {
        let is_named = !self.attributes.is_empty() || self.preset.is_some();
        let named = if is_named { made.provenance().requested.clone() } else { Vec::new() };
        Selection { named, top: self.top.map(|top| top as usize) }
    }

    /// The kinds of attribute that an expansion records.
    pub fn kinds(&self) -> Vec<Kind> {
        if self.kinds.is_empty() { Kind::ALL.into() } else { self.kinds.clone() }
    }

    /// How a table is to be read.
    pub fn table(&self) -> table::Options {
        table::Options {
            layout: self.layout,
            sheet: self.sheet.clone(),
            scales: self.scale.clone(),
        }
    }

    pub fn attribute_names(&self) -> impl Iterator<Item = String> {
        lists(&self.attributes)
    }

    /// The scope and the named attributes, given ways to resolve names.
    pub(super) fn resolve(
        &self,
        app: &App,
        class: impl Fn(&str) -> Result<ItemId, Error>,
        attribute: impl Fn(&str) -> Result<Attribute, Error>,
    ) -> Result<(Scope, Vec<Attribute>), Error> {
        let preset = self.preset.as_deref().map(Preset::named).transpose()?;
        let all = |texts: &[String]| {
            lists(texts).map(|name| attribute(&name)).collect::<Result<Vec<_>, _>>()
        };
        let classes = lists(&self.class).map(|name| class(&name)).collect::<Result<Vec<_>, _>>()?;
        let classes = [classes, preset.iter().flat_map(|preset| preset.class).collect()];
        let read = |path: &PathBuf| {
            table::read_ids(&read_text(path)?).map_err(|error| Error::file(path, error.to_string()))
        };
        let pasted = |text: &String| {
            table::read_ids(text)
                .or_else(|error| usage(format!("cannot read the list of items: {error}")))
        };
        let listed =
            self.items.as_ref().map(read).or(self.listed.as_ref().map(pasted)).transpose()?;
        if let Some(rows @ 1..) = listed.as_ref().map(|own| own.without_item) {
            app.note(crate::report::words::note(&Note::RowsWithoutItem(rows)));
        }
        let scope = Scope {
            classes: classes.into_iter().filter(|classes| !classes.is_empty()).collect(),
            with: all(&self.with)?,
            without: all(&self.without)?,
            any_of: Vec::new(),
            items: listed.map(|own| own.items),
            pattern: self.pattern.clone(),
        };
        let mut named = all(&self.attributes)?;
        named.extend(
            preset.iter().flat_map(|preset| preset.attributes.split(' ')).map(Attribute::from_id),
        );
        Ok((scope, named))
    }
}
