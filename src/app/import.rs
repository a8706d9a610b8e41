//! Reading dumps into a snapshot.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::error::{Error, usage};
use super::settings::App;
use super::target::{Target, lists};
use crate::model::{Attribute, ItemId, PropertyId, Snapshot};
use crate::source::dump::{Import, Inputs};

impl App {
    /// Reads dumps into a snapshot of the target. What does not fit in memory goes to `scratch`.
    pub fn import(
        &self,
        paths: &[PathBuf],
        target: &Target,
        skip_bad_lines: bool,
        values: Option<bool>,
        scratch: &Path,
    ) -> Result<Snapshot, Error> {
        if target.pattern.is_some() || target.top.is_some() {
            return usage(
                "a SPARQL pattern and a number of attributes do not apply to a dump. Name the attributes instead",
            );
        }
        let open = || {
            let [told, asked] = [(); 2].map(|()| Arc::clone(&self.frontend));
            let inputs = Inputs::open(paths, Arc::new(move |event| told.tell(event)));
            inputs.map(|own| own.until(Arc::new(move || asked.is_cancelled())))
        };
        let read = |import: &Import, inputs| {
            let result = import.read(inputs);
            self.frontend.settle();
            result
        };
        let (language, table, scratch) = (self.language()?, target.table(), scratch.into());
        let (everything, inputs) = (
            Import { language, skip_bad_lines, values, table, scratch, ..Import::default() },
            open()?,
        );
        if inputs.are_triples() {
            let graph = read(&everything, inputs)?;
            let import = self.aimed(
                everything,
                target,
                |name| Ok(graph.find_class(name)?),
                |name| Ok(graph.find_attribute(name)?),
            )?;
            return Ok(import.select(&graph)?);
        }
        // Names cannot be looked up before the dump is read, and nothing is sent.
        let no_id = |name: &str| {
            Error::Usage(
                format!(
                    "{name:?} is not an id, and a dump cannot be searched by name. Give the id"
                )
                .into(),
            )
        };
        let import = self.aimed(
            everything.clone(),
            target,
            |name| ItemId::parse(name).ok_or_else(|| no_id(name)),
            |name| Attribute::parse(name).ok_or_else(|| no_id(name)),
        )?;
        // A dump may label its properties last, so finding the one for "instance of" takes a pass of its own.
        let labels = |wikibase| {
            let all = read(&Import { wikibase, values: Some(false), ..everything }, open()?)?;
            Ok(all
                .terms()
                .iter()
                .filter_map(|(id, label)| Some((PropertyId::from_id(id)?, label.clone())))
                .collect())
        };
        let stated = self.endpoints()?.remove(0).unconfirmed.unwrap_or_default();
        let wikibase =
            self.recognise(stated.base.clone().or_else(|| inputs.base()), &stated, labels)?;
        Ok(read(&Import { wikibase, ..import }, inputs)?)
    }

    /// `import` with the items and attributes of `target`, given ways to resolve names.
    fn aimed(
        &self,
        import: Import,
        target: &Target,
        class: impl Fn(&str) -> Result<ItemId, Error>,
        attribute: impl Fn(&str) -> Result<Attribute, Error>,
    ) -> Result<Import, Error> {
        let (scope, attributes) = target.resolve(self, class, &attribute)?;
        let property = |name: String| {
            attribute(&name)?.property().map_or_else(
                || usage(format!("{name} is not a property, so it cannot be expanded")),
                Ok,
            )
        };
        Ok(Import {
            scope,
            attributes,
            expand: lists(&target.expand).map(property).collect::<Result<_, _>>()?,
            kinds: target.kinds(),
            sample: target.sample,
            seed: target.seed,
            ..import
        })
    }
}
