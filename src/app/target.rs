//! Which items and attributes a request is about, in the user's words.

use std::path::PathBuf;

use super::error::{Error, usage};
use super::files::read_text;
use super::presets::Preset;
use crate::model::{Attribute, ItemId, Scope, split_list};
use crate::source::sparql::Kind;
use crate::source::table::{self, Layout};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Target {
    pub class: Vec<String>,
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

    pub fn attribute_names(&self) -> impl Iterator<Item = String> {
        lists(&self.attributes)
    }

    /// The scope and the named attributes, given ways to resolve names.
    pub(super) fn resolve(
        &self,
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
        let scope = Scope {
            classes: classes.into_iter().filter(|classes| !classes.is_empty()).collect(),
            with: all(&self.with)?,
            without: all(&self.without)?,
            any_of: Vec::new(),
            items: self
                .items
                .as_ref()
                .map(read)
                .or(self.listed.as_ref().map(pasted))
                .transpose()?,
            pattern: self.pattern.clone(),
        };
        let mut named = all(&self.attributes)?;
        named.extend(
            preset.iter().flat_map(|preset| preset.attributes.split(' ')).map(Attribute::from_id),
        );
        Ok((scope, named))
    }
}
