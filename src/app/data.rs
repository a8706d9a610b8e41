//! Opening DATA, or fetching a scope in its place.

use std::fs::File;
use std::path::{Path, PathBuf};

use super::error::{Error, usage};
use super::files::{is_exploration, is_snapshot, read_start};
use super::network::Need;
use super::presets::Preset;
use super::settings::App;
use super::target::{Target, lists};
use crate::analysis::{Selection, choose_attributes};
use crate::explore::{self, Exploration};
use crate::model::{Attribute, ItemId, Message, PropertyId, Remedy, Snapshot};
use crate::source::dump::{Import, base_of};
use crate::source::sparql::{Kind, Request, Service};
use crate::source::table::{self, Layout};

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

impl App {
    /// Opens `sample`, a snapshot, an exploration or a table, whichever the content shows.
    pub fn open(&self, path: &Path, layout: Option<Layout>) -> Result<Opened, Error> {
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
            false => table::read(path, &bytes, layout)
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
        let top = target.top.map(|top| top as usize);
        let Some(path) = path else {
            // Values take several times as many requests, and come once they are needed.
            let (service, request) = self.request(target, Some(false))?;
            let snapshot = self.ask(&service, |remote| remote.fetch(&request))?;
            let named = if request.attributes.is_empty() {
                Vec::new()
            } else {
                snapshot.provenance().requested.clone()
            };
            return Ok((Opened::Snapshot(snapshot), Selection { named, top }));
        };
        if !target.expand.is_empty() || target.sample.is_some() {
            return usage(
                "expanding and sampling apply to a fetch. Give a scope in place of the data, or leave them out",
            );
        }
        let data = self.open(path, target.layout)?;
        let snapshot = data.snapshot();
        // A list of properties must work on the data of any date, though some are younger.
        let is_absent = |name: &String| matches!(Attribute::parse(name), Some(own @ Attribute::Property(_)) if snapshot.holds_entities() && !snapshot.records(&own));
        let (absent, present): (Vec<_>, Vec<_>) = target.attribute_names().partition(is_absent);
        let mut target = target.clone();
        if !absent.is_empty() && !present.is_empty() && path != Path::new("sample") {
            self.note(format!("No item of {} has {}.", path.display(), absent.join(", ")));
            target.attributes =
                present.iter().map(|name| Attribute::Named(name.clone()).quoted()).collect();
        }
        let (scope, mut named) = target.resolve(
            |name| Ok(snapshot.find_class(name)?),
            |name| Ok(snapshot.find_attribute(name)?),
        )?;
        named.retain(|attribute| snapshot.records(attribute));
        if scope.is_everything() {
            return Ok((data, Selection { named, top }));
        }
        let narrowed = snapshot.narrow(&scope)?;
        if narrowed.items().is_empty() {
            return usage(
                Remedy::ListAttributes
                    .after(format!("no item of {} is in this scope", path.display())),
            );
        }
        Ok((Opened::Snapshot(narrowed), Selection { named, top }))
    }

    /// Fetches a snapshot of the target, to be kept.
    pub fn fetch(&self, target: &Target, values: Option<bool>) -> Result<Snapshot, Error> {
        let (service, request) = self.request(target, values)?;
        self.ask(&service, |remote| remote.fetch(&request))
    }

    /// Reads dumps into a snapshot of the target. It sends nothing, so it takes ids only.
    pub fn import(
        &self,
        paths: &[PathBuf],
        target: &Target,
        skip_bad_lines: bool,
        values: Option<bool>,
    ) -> Result<Snapshot, Error> {
        if !target.expand.is_empty() || target.pattern.is_some() || target.top.is_some() {
            return usage(
                "expanding, a SPARQL pattern and a number of attributes do not apply to a dump. Name richer attributes instead",
            );
        }
        let no_id = |name: &str| {
            Error::Usage(
                format!(
                    "{name:?} is not an id, and a dump cannot be searched by name. Give the id"
                )
                .into(),
            )
        };
        let (scope, attributes) = target.resolve(
            |name| ItemId::parse(name).ok_or_else(|| no_id(name)),
            |name| Attribute::parse(name).ok_or_else(|| no_id(name)),
        )?;
        let run = |import: &Import| {
            let frontend = std::sync::Arc::clone(&self.frontend);
            let result = import.run(paths, std::sync::Arc::new(move |event| frontend.tell(event)));
            self.frontend.settle();
            result
        };
        let (language, stated) =
            (self.language()?, self.endpoints()?.remove(0).unconfirmed.unwrap_or_default());
        // A dump may label its properties last, so finding the one for "instance of" takes a pass of its own.
        let labels = |wikibase| {
            let all = run(&Import {
                wikibase,
                language: language.clone(),
                skip_bad_lines,
                values: Some(false),
                ..Import::default()
            })?;
            Ok(all
                .terms()
                .iter()
                .filter_map(|(id, label)| Some((PropertyId::from_id(id)?, label.clone())))
                .collect())
        };
        let wikibase =
            self.recognise(stated.base.clone().or_else(|| base_of(paths)), &stated, labels)?;
        let import = Import {
            scope,
            attributes,
            sample: target.sample,
            seed: target.seed,
            language,
            wikibase,
            skip_bad_lines,
            values,
        };
        let snapshot = run(&import)?;
        let first: Vec<_> =
            snapshot.keys().take(100).map(|key| snapshot.item(key)).collect::<Result<_, _>>()?;
        if 2 * first.iter().filter(|item| item.label == item.id).count() > first.len() {
            self.note(
                Remedy::ImportInLanguage
                    .after(format!("Few items have a label in {}.", import.language)),
            );
        }
        Ok(snapshot)
    }

    fn request(&self, target: &Target, values: Option<bool>) -> Result<(Service, Request), Error> {
        // Finding the endpoint's Wikibase takes a request, which a mistake here would waste.
        let (language, _) =
            (self.language()?, target.preset.as_deref().map(Preset::named).transpose()?);
        if !target.has_scope() && target.attributes.is_empty() && target.expand.is_empty() {
            return usage(Remedy::GiveScope.after("say which items to fetch"));
        }
        let service = self.chosen_service(Need::Awaited)?;
        if target.preset.is_some() && !service.wikibase().is_wikidata() {
            return usage(
                "presets use Wikidata's ids. On another Wikibase, give a class and attributes",
            );
        }
        let (scope, attributes) = target.resolve(
            |name| self.find_item(&service, name),
            |name| self.find_attribute(&service, name),
        )?;
        let expand = lists(&target.expand)
            .map(|name| self.find_property(&service, &name))
            .collect::<Result<_, _>>()?;
        let kinds = if target.kinds.is_empty() { Kind::ALL.into() } else { target.kinds.clone() };
        Ok((
            service,
            Request {
                scope,
                attributes,
                expand,
                kinds,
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
        let (service, request) = self.request(target, None).or_else(|error| match error {
            Error::Endpoint(crate::source::sparql::Error::Offline) => {
                usage("a dry run sends nothing, so it cannot look up names. Give ids")
            }
            other => Err(other),
        })?;
        Ok(service.first().plan(&request)?)
    }
}
