//! Ready-made scopes and attributes.

use serde::Deserialize;

use super::error::{Error, usage};
use crate::model::ItemId;

/// A class and attributes that make a good first exploration of Wikidata.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, serde::Serialize, schemars::JsonSchema)]
pub struct Preset {
    pub name: String,
    pub title: String,
    pub about: String,
    /// Its class. Without one, its scope is the items that have any of its attributes.
    pub class: Option<ItemId>,
    /// Its attributes' ids, separated by spaces.
    pub attributes: String,
}

impl Preset {
    /// All presets.
    pub fn all() -> Vec<Self> {
        #[derive(Deserialize)]
        struct File {
            preset: Vec<Preset>,
        }
        toml::from_str::<File>(include_str!("presets.toml"))
            .expect("the presets are well-formed")
            .preset
    }

    pub(super) fn named(name: &str) -> Result<Self, Error> {
        let all = Self::all();
        let names: Vec<_> = all.iter().map(|preset| preset.name.as_str()).collect();
        let found = all.iter().find(|preset| preset.name.eq_ignore_ascii_case(name)).cloned();
        found.map_or_else(
            || usage(format!("there is no preset {name:?}. Choose from: {}", names.join(", "))),
            Ok,
        )
    }
}
