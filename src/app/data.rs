//! Opening DATA, or fetching a scope in its place.

use std::fs::File;
use std::path::Path;

use super::error::{Error, usage};
use super::files::{is_exploration, is_snapshot, read_start};
use super::network::Need;
use super::presets::Preset;
use super::settings::App;
use super::target::{Target, lists};
use crate::analysis::{Selection, choose_attributes};
use crate::explore::{self, Exploration};
use crate::model::{Attribute, Message, Remedy, Snapshot, Source};
use crate::source::sparql::{Request, Service};
use crate::source::table;

/// How many attributes of a snapshot a report looks at when none are named.
const USUAL_ATTRIBUTES: usize = 25;

/// What DATA turned out to be.
#[derive(Debug)]
pub enum Opened {
    Snapshot(Snapshot),
    Exploration(Box<Exploration>),
}

impl Opened {
    /// The items and their attributes as recorded, without what answers describe.
    pub fn snapshot(&self) -> &Snapshot {
        match self {
            Self::Snapshot(snapshot) => snapshot,
            Self::Exploration(exploration) => &exploration.journal().data,
        }
    }

    /// The same with the objects and attributes that answers have added to a table.
    pub fn described(&self) -> Result<Snapshot, Error> {
        Ok(self
            .exploration()
            .map_or_else(|| Ok(self.snapshot().clone()), |own| own.state().described())?)
    }

    /// The answers, if it has any.
    pub fn exploration(&self) -> Option<&Exploration> {
        match self {
            Self::Snapshot(_) => None,
            Self::Exploration(exploration) => Some(exploration),
        }
    }

    /// Whether notable rules range over every attribute, as they do unless some were chosen.
    pub fn is_open_to_all(&self, selection: &Selection) -> bool {
        *selection == Selection::default()
            && self.exploration().is_none_or(|own| own.journal().settings.all_attributes)
    }

    /// The attributes to look at. Without a selection, an exploration keeps its own.
    pub fn attributes(&self, selection: &Selection) -> Result<Vec<Attribute>, Error> {
        Ok(match self.exploration().filter(|_| *selection == Selection::default()) {
            Some(exploration) => exploration.view().attributes().to_vec(),
            None => choose_attributes(self.snapshot(), selection, USUAL_ATTRIBUTES)?,
        })
    }
}

/// The attributes that a table's column with this heading became, or else the one with this name.
fn scaled_from(data: &Snapshot, name: String) -> Vec<Attribute> {
    let is_from_column = |attribute: &&Attribute| matches!(attribute, Attribute::Named(own) if own.strip_prefix(&name).is_some_and(|rest| rest.starts_with(['=', '<', '>'])));
    let scaled = Vec::from_iter(data.attributes().filter(is_from_column).cloned());
    match scaled.is_empty() || data.find_attribute(&name).is_ok() {
        true => vec![Attribute::Named(name)],
        false => scaled,
    }
}

impl App {
    /// Opens `sample`, a snapshot, an exploration or a table, whichever the content shows.
    pub fn open(&self, path: &Path, options: impl Into<table::Options>) -> Result<Opened, Error> {
        if path == Path::new("sample") {
            return Ok(Opened::Snapshot(crate::source::sample()));
        }
        if is_exploration(path)? {
            return Ok(Opened::Exploration(self.open_exploration(path)?.into()));
        }
        let length = path.metadata().map_err(|error| Error::io(path, &error))?.len();
        if is_snapshot(path)? {
            let file = File::open(path).map_err(|error| Error::io(path, &error))?;
            return Snapshot::from_file(file, length as usize)
                .map(Opened::Snapshot)
                .map_err(|error| Error::file(path, error.to_string()));
        }
        if length > table::MAX_BYTES {
            return Err(Error::file(
                path,
                "a table may have 2 GB at most. Split it, or import it if it is a dump",
            ));
        }
        // What comes through a pipe can be read only once, and may be a snapshot too.
        let bytes = read_start(path, table::MAX_BYTES + 1)?;
        Ok(Opened::Snapshot(match Snapshot::recognises(&bytes) {
            true => Snapshot::from_bytes(bytes.into())
                .map_err(|error| Error::file(path, error.to_string()))?,
            false => table::read(path, &bytes, options)
                .map_err(|error| Error::file(path, Message::new(&error, error.remedy())))?,
        }))
    }

    /// Opens a file that has to be an exploration.
    pub fn open_exploration(&self, path: &Path) -> Result<Exploration, Error> {
        if path == Path::new("sample") || !explore::is_exploration(&read_start(path, 32)?) {
            return usage(
                Remedy::Explore(Some(path.into()))
                    .after(format!("{} holds no answers", path.display())),
            );
        }
        let exploration = Exploration::open(path)?;
        crate::report::words::torn(&exploration).into_iter().for_each(|note| self.note(note));
        Ok(exploration)
    }

    /// Opens DATA and narrows it to the target. Without DATA it fetches the target.
    ///
    /// A narrowed exploration is only data: its answers were given about all of its scope.
    pub fn load(&self, path: Option<&Path>, target: &Target) -> Result<(Opened, Selection), Error> {
        let Some(path) = path else {
            // Values take several times as many requests, and come once they are needed.
            let snapshot = self.fetch(target, Some(false))?;
            let selection = target.selection_in(&snapshot);
            return Ok((Opened::Snapshot(snapshot), selection));
        };
        let data = self.open(path, target.table())?;
        let (narrowed, selection) =
            self.narrow(data.snapshot(), &path.display().to_string(), target)?;
        Ok((narrowed.map_or(data, Opened::Snapshot), selection))
    }

    /// The same for a use case that chooses its own attributes, and would use an exploration's answers.
    pub fn load_unselected(&self, path: &Path, target: &Target) -> Result<Opened, Error> {
        if !target.attributes.is_empty() || target.top.is_some() {
            return usage("this command looks at every attribute, so none can be chosen");
        }
        if target.has_scope() && is_exploration(path)? {
            self.note_answers_left_out();
        }
        Ok(self.load(Some(path), target)?.0)
    }

    pub fn note_answers_left_out(&self) {
        self.note(
            "Within a scope an exploration counts only as data, so its answers are left out.",
        );
    }

    /// The target's attributes, and its items unless those are all. `name` is what messages call the data.
    pub fn narrow(
        &self,
        snapshot: &Snapshot,
        name: &str,
        target: &Target,
    ) -> Result<(Option<Snapshot>, Selection), Error> {
        let top = target.top.map(|top| top as usize);
        if !target.expand.is_empty() || target.sample.is_some() {
            return usage(
                "expanding and sampling apply to a fetch. Give a scope in place of the data, or leave them out",
            );
        }

        // One list of properties must work on dumps of any date, so a property that the data does not
        // have yet is no mistake. The sample has few properties, and there it is one.
        let is_absent = |name: &String| matches!(Attribute::parse(name), Some(own @ Attribute::Property(_)) if snapshot.has_wikibase_ids() && !snapshot.records(&own));
        let (absent, mut names): (Vec<_>, Vec<_>) = target.attribute_names().partition(is_absent);
        if names.is_empty() || snapshot.provenance().source == Source::Sample {
            names = target.attribute_names().collect();
        } else if !absent.is_empty() {
            self.note(format!("No item of {name} has {}.", absent.join(", ")));
        }
        let attributes = names.into_iter().flat_map(|name| scaled_from(snapshot, name));
        let target =
            Target { attributes: attributes.map(|own| own.quoted()).collect(), ..target.clone() };
        let (scope, mut named) = target.resolve(
            self,
            |name| Ok(snapshot.find_class(name)?),
            |name| Ok(snapshot.find_attribute(name)?),
        )?;
        named.retain(|attribute| snapshot.records(attribute));
        if scope.is_everything() {
            return Ok((None, Selection { named, top }));
        }
        let narrowed = snapshot.narrow(&scope)?;
        if narrowed.items().is_empty() {
            return usage(
                Remedy::ListAttributes.after(format!("no item of {name} is in this scope")),
            );
        }
        Ok((Some(narrowed), Selection { named, top }))
    }

    /// Fetches a snapshot of the target, to be kept.
    pub fn fetch(&self, target: &Target, values: Option<bool>) -> Result<Snapshot, Error> {
        self.fetch_as(Need::Awaited, target, values)
    }

    pub(super) fn fetch_as(
        &self,
        need: Need,
        target: &Target,
        values: Option<bool>,
    ) -> Result<Snapshot, Error> {
        let (service, request) = self.request(need, target, values)?;
        self.ask(&service, |remote| remote.fetch(&request))
    }

    fn request(
        &self,
        need: Need,
        target: &Target,
        values: Option<bool>,
    ) -> Result<(Service, Request), Error> {
        // Finding the endpoint's Wikibase takes a request, which a mistake here would waste.
        let (language, _) =
            (self.language()?, target.preset.as_deref().map(Preset::named).transpose()?);
        if !target.has_scope() && target.attributes.is_empty() && target.expand.is_empty() {
            return usage(Remedy::GiveScope.after("say which items to fetch"));
        }
        let service = self.chosen_service(need)?;
        if target.preset.is_some() && !service.wikibase().is_wikidata() {
            return usage(
                "presets use Wikidata's ids. On another Wikibase, give a class and attributes",
            );
        }
        let (scope, attributes) = target.resolve(
            self,
            |name| self.find_item(&service, name),
            |name| self.find_attribute(&service, name),
        )?;
        let expand = lists(&target.expand)
            .map(|name| self.find_property(&service, &name))
            .collect::<Result<_, _>>()?;

        Ok((
            service,
            Request {
                scope,
                attributes,
                expand,
                kinds: target.kinds(),
                sample: target.sample,
                seed: target.seed,
                language,
                values,
            },
        ))
    }

    /// The queries that fetching the target would start with. It sends nothing.
    pub fn plan(mut self, target: &Target) -> Result<Vec<(&'static str, String)>, Error> {
        self.options.offline = true;
        let (service, request) =
            self.request(Need::Awaited, target, None).or_else(|error| match error {
                Error::Endpoint(crate::source::sparql::Error::Offline) => {
                    usage("a dry run sends nothing, so it cannot look up names. Give ids")
                }
                other => Err(other),
            })?;
        Ok(service.first().plan(&request)?)
    }
}
