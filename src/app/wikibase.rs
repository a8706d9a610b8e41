//! Finding out which Wikibase an endpoint or a dump holds.

use super::error::{Error, usage};
use super::network::Need;
use super::settings::App;
use crate::model::{PropertyId, Wikibase};
use crate::source::sparql::{self, Candidate, Endpoint, Service, Stated};
use crate::source::wikibase::class_properties;

impl App {
    /// The service that the user has chosen, once its Wikibase is known.
    pub(super) fn chosen_service(&self, need: Need) -> Result<Service, Error> {
        let endpoints = self.endpoints()?;
        let serving = |wikibase: Wikibase| {
            let own = |endpoint: &Endpoint| Endpoint {
                wikibase: wikibase.clone(),
                unconfirmed: None,
                ..endpoint.clone()
            };
            self.service(endpoints.iter().map(own).collect(), need, None)
        };
        let Some(stated) = &endpoints[0].unconfirmed else {
            return Ok(serving(endpoints[0].wikibase.clone()));
        };
        let bases = match &stated.base {
            Some(base) => vec![base.clone()],
            None => match self.ask(&serving(Wikibase::default()), |remote| remote.bases()) {
                // A dry run sends nothing, and prints Wikidata's queries.
                Err(Error::Endpoint(sparql::Error::Offline)) => Vec::new(),
                bases => bases?,
            },
        };
        let base = self
            .one_of("base", Vec::from_iter(bases.into_iter().map(|base| (base, String::new()))))?;
        let labels =
            |wikibase: Wikibase| self.ask(&serving(wikibase), |remote| remote.property_labels());
        Ok(serving(self.recognise(base, stated, labels)?))
    }

    /// The Wikibase at `base`, or else Wikidata. `labels` gives those of its properties, and is
    /// called only if they are needed.
    pub(super) fn recognise(
        &self,
        base: Option<String>,
        stated: &Stated,
        labels: impl FnOnce(Wikibase) -> Result<Vec<(PropertyId, String)>, Error>,
    ) -> Result<Wikibase, Error> {
        let usual = Wikibase::default();
        let wikibase = Wikibase {
            base: base.unwrap_or(usual.base),
            instance_of: stated.instance_of.unwrap_or(usual.instance_of),
            subclass_of: stated.subclass_of.unwrap_or(usual.subclass_of),
        };
        if wikibase.is_wikidata() || stated.instance_of.is_some() && stated.subclass_of.is_some() {
            return Ok(wikibase);
        }
        let [instance_of, subclass_of] = class_properties(&labels(wikibase.clone())?);
        let find = |key, given: Option<PropertyId>, found| {
            given.map_or_else(|| self.one_of(key, found), |own| Ok(Some(own)))
        };
        let found = [
            find("instance_of", stated.instance_of, instance_of)?,
            find("subclass_of", stated.subclass_of, subclass_of)?,
        ];
        let [instance_of, subclass_of] =
            found.map(|own| own.map_or("no property".into(), |own| own.to_string()));
        self.note(format!("This is the Wikibase at {}, with {instance_of} for \"instance of\" and {subclass_of} for \"subclass of\".", wikibase.base));
        let [instance_of, subclass_of] = found.map(|own| own.unwrap_or(Wikibase::NO_PROPERTY));
        Ok(Wikibase { instance_of, subclass_of, ..wikibase })
    }

    /// The only one of `found`, or the one that the user chooses. `key` is its name in the config file.
    fn one_of<T: ToString>(
        &self,
        key: &str,
        mut found: Vec<(T, String)>,
    ) -> Result<Option<T>, Error> {
        if found.len() <= 1 {
            return Ok(found.pop().map(|own| own.0));
        }
        let candidate = |(id, label): &(T, String)| Candidate {
            id: id.to_string(),
            label: label.clone(),
            description: String::new(),
            exact: true,
        };
        let candidates = Vec::from_iter(found.iter().map(candidate));
        match self
            .frontend
            .choose(&key.replace('_', " "), &candidates)
            .filter(|&place| place < found.len())
        {
            Some(place) => Ok(Some(found.swap_remove(place).0)),
            None => {
                let each = Vec::from_iter(
                    candidates
                        .iter()
                        .map(|own| format!("{} {}", own.id, own.label).trim().to_owned()),
                );
                usage(format!(
                    "this Wikibase's {key} could be {}. Give it an entry under [endpoints] in the config file, and say there which",
                    each.join(" or ")
                ))
            }
        }
    }
}
