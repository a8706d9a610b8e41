//! Opening DATA, or fetching a scope in its place.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::error::usage;
use super::network::Errand;
use super::{App, Error, Preset};
use crate::analysis::{Selection, choose_attributes};
use crate::explore::Exploration;
use crate::model::{Attribute, ItemId, Scope, Snapshot, View, split_list};
use crate::source::dump::Import;
use crate::source::sparql::{Kind, Remote, Request};
use crate::source::table::{self, Layout};

/// Which items and attributes a command is about, in the user's words.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(
    feature = "cli",
    derive(clap::Args),
    command(next_help_heading = "Items and attributes")
)]
pub struct Target {
    /// Instances of this class or its subclasses, by id or name. Repeat it for any of several
    #[cfg_attr(feature = "cli", arg(long, value_name = "CLASS"))]
    pub class: Vec<String>,
    /// Only items that have this attribute
    #[cfg_attr(feature = "cli", arg(long = "where", value_name = "ATTRIBUTE"))]
    pub with: Vec<String>,
    /// Only items that lack this attribute
    #[cfg_attr(feature = "cli", arg(long, value_name = "ATTRIBUTE"))]
    pub without: Vec<String>,
    /// Only the items listed in this file
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub items: Option<PathBuf>,
    /// Only items that match this SPARQL pattern on ?item (endpoints only)
    #[cfg_attr(feature = "cli", arg(long, value_name = "SPARQL"))]
    pub pattern: Option<String>,
    /// A ready-made class and attributes; `implicata presets` lists them
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
    pub preset: Option<String>,
    /// The attributes to look at, by id or name. A fetch records them beside all plain properties
    #[cfg_attr(feature = "cli", arg(long, value_name = "A,B"))]
    pub attributes: Vec<String>,
    /// Look at the N most frequent attributes
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..)))]
    pub top: Option<u32>,
    /// Also fetch this property's frequent values, qualifiers and value classes, and its inverse
    #[cfg_attr(feature = "cli", arg(long, value_name = "PROPERTY"))]
    pub expand: Vec<String>,
    /// Limit --expand to these kinds
    #[cfg_attr(feature = "cli", arg(long, value_delimiter = ',', requires = "expand"))]
    pub kinds: Vec<Kind>,
    /// Take a uniform sample of N items. A fetch takes 5,000 if the scope has over 20,000
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    pub sample: Option<usize>,
    /// The seed of the sample
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", default_value_t = 0))]
    pub seed: u64,
    /// How a table is laid out, if its content does not show
    #[cfg_attr(feature = "cli", arg(long))]
    pub layout: Option<Layout>,
}

fn lists(texts: &[String]) -> impl Iterator<Item = String> {
    texts.iter().flat_map(|text| split_list(text))
}

impl Target {
    /// Whether it restricts the items.
    pub fn has_scope(&self) -> bool {
        !(self.class.is_empty() && self.with.is_empty() && self.without.is_empty())
            || self.items.is_some()
            || self.pattern.is_some()
            || self.preset.is_some()
    }

    pub(super) fn attribute_names(&self) -> impl Iterator<Item = String> {
        lists(&self.attributes)
    }

    /// The scope and the named attributes, given ways to resolve names.
    fn resolve(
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
            table::read_ids(&read_text(path)?).map_err(|error| Error::file(path, error))
        };
        let scope = Scope {
            classes: classes.into_iter().filter(|classes| !classes.is_empty()).collect(),
            with: all(&self.with)?,
            without: all(&self.without)?,
            any_of: Vec::new(),
            items: self.items.as_ref().map(read).transpose()?,
            pattern: self.pattern.clone(),
        };
        let mut named = all(&self.attributes)?;
        named.extend(
            preset.iter().flat_map(|preset| preset.attributes.split(' ')).map(Attribute::from_id),
        );
        Ok((scope, named))
    }
}

/// How many attributes of a snapshot a report looks at when none are named.
const USUAL_ATTRIBUTES: usize = 25;

/// What DATA turned out to be.
#[derive(Debug)]
pub enum Data {
    /// A snapshot, a table or the built-in sample.
    Snapshot(Snapshot),
    /// An exploration.
    Exploration(Box<Exploration>),
}

impl Data {
    /// The items and their attributes as recorded, without what answers describe.
    pub fn snapshot(&self) -> &Snapshot {
        match self {
            Self::Snapshot(snapshot) => snapshot,
            Self::Exploration(exploration) => exploration.data(),
        }
    }

    /// The answers, if it has any.
    pub fn exploration(&self) -> Option<&Exploration> {
        match self {
            Self::Snapshot(_) => None,
            Self::Exploration(exploration) => Some(exploration),
        }
    }

    /// The attributes to look at. Without a selection, an exploration keeps its own.
    pub fn attributes(&self, selection: &Selection) -> Result<Vec<Attribute>, Error> {
        Ok(match self.exploration().filter(|_| *selection == Selection::default()) {
            Some(exploration) => exploration.view().attributes().to_vec(),
            None => choose_attributes(self.snapshot(), selection, USUAL_ATTRIBUTES)?,
        })
    }

    /// Those of them that the data records, loaded.
    pub fn view(&self, selection: &Selection) -> Result<View, Error> {
        let attributes = self.attributes(selection)?;
        Ok(View::new(self.snapshot(), attributes.iter().filter(|a| self.snapshot().records(a)))?)
    }
}

/// The first `limit` bytes of a file.
fn read_start(path: &Path, limit: u64) -> Result<Vec<u8>, Error> {
    let read = |file: File| {
        let mut bytes = Vec::with_capacity(file.metadata()?.len().min(limit) as usize);
        file.take(limit).read_to_end(&mut bytes).map(|_| bytes)
    };
    File::open(path).and_then(read).map_err(|error| Error::io(path, &error))
}

pub(super) fn read_text(path: &Path) -> Result<String, Error> {
    let bytes = read_start(path, (64 << 20) + 1)?;
    if bytes.len() > 64 << 20 {
        return Err(Error::file(path, "it has over 64 MB. Check that it is the right file"));
    }
    Ok(table::unfenced(&table::decode(&bytes)).into())
}

/// Whether the file at `path` is a snapshot, judged by its first bytes.
pub fn is_snapshot(path: &Path) -> Result<bool, Error> {
    Ok(path.is_file() && Snapshot::recognises(&read_start(path, 32)?))
}

/// Whether the file at `path` is an item list, judged by its first lines.
pub fn is_item_list(path: &Path) -> Result<bool, Error> {
    Ok(path.is_file() && table::is_item_list(&table::decode(&read_start(path, 1 << 16)?)))
}

/// Whether the file at `path` is an exploration, judged by its first bytes.
pub fn is_exploration(path: &Path) -> Result<bool, Error> {
    Ok(path.is_file() && Exploration::recognises(&read_start(path, 32)?))
}

impl App {
    /// Opens `sample`, a snapshot, an exploration or a table, whichever the content shows.
    pub fn open(&self, path: &Path, layout: Option<Layout>) -> Result<Data, Error> {
        if path == Path::new("sample") {
            return Ok(Data::Snapshot(crate::source::sample()));
        }
        if is_exploration(path)? {
            return Ok(Data::Exploration(self.open_exploration(path)?.into()));
        }
        let length = path.metadata().map_err(|error| Error::io(path, &error))?.len();
        if is_snapshot(path)? {
            let file = File::open(path).map_err(|error| Error::io(path, &error))?;
            return Snapshot::from_file(file, length as usize)
                .map(Data::Snapshot)
                .map_err(|error| Error::file(path, error));
        }
        if length > table::MAX_BYTES {
            return Err(Error::file(
                path,
                "a table may have 2 GB at most. Split it, or import it if it is a dump",
            ));
        }
        // What comes through a pipe can be read only once, and may be a snapshot too.
        let bytes = read_start(path, table::MAX_BYTES + 1)?;
        Ok(Data::Snapshot(match Snapshot::recognises(&bytes) {
            true => Snapshot::from_bytes(bytes.into()).map_err(|error| Error::file(path, error))?,
            false => table::read(path, &bytes, layout).map_err(|error| Error::file(path, error))?,
        }))
    }

    /// Opens a file that has to be an exploration.
    pub fn open_exploration(&self, path: &Path) -> Result<Exploration, Error> {
        if path == Path::new("sample") || !Exploration::recognises(&read_start(path, 32)?) {
            return usage(format!(
                "{0} holds no answers. Start with `implicata explore {0} --save FILE`",
                path.display()
            ));
        }
        let exploration = Exploration::open(path)?;
        crate::report::words::torn(&exploration).into_iter().for_each(|note| self.note(note));
        Ok(exploration)
    }

    /// Opens DATA and narrows it to the target. Without DATA it fetches the target.
    ///
    /// A narrowed exploration is only data: its answers were given about all of its scope.
    pub fn load(&self, path: Option<&Path>, target: &Target) -> Result<(Data, Selection), Error> {
        let top = target.top.map(|top| top as usize);
        let Some(path) = path else {
            let (remote, request) = self.request(target)?;
            let snapshot = self.wait(remote.fetch(&request))?;
            let named = if request.attributes.is_empty() {
                Vec::new()
            } else {
                snapshot.provenance().requested.clone()
            };
            return Ok((Data::Snapshot(snapshot), Selection { named, top }));
        };
        if !target.expand.is_empty() || target.sample.is_some() {
            return usage(
                "--expand and --sample apply to a fetch. Leave out DATA and give a scope, or leave them out",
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
            return usage(format!(
                "no item of {} is in this scope. Check it against `implicata info`",
                path.display()
            ));
        }
        Ok((Data::Snapshot(narrowed), Selection { named, top }))
    }

    /// Reads dumps into a snapshot of the target. It sends nothing, so it takes ids only.
    pub fn import(
        &self,
        paths: &[PathBuf],
        target: &Target,
        skip_bad_lines: bool,
    ) -> Result<Snapshot, Error> {
        if !target.expand.is_empty() || target.pattern.is_some() || target.top.is_some() {
            return usage(
                "--expand, --pattern and --top do not apply to a dump. Name richer attributes in --attributes",
            );
        }
        let no_id = |name: &str| {
            Error::Usage(format!(
                "{name:?} is not an id, and a dump cannot be searched by name. Give the id"
            ))
        };
        let (scope, attributes) = target.resolve(
            |name| ItemId::parse(name).ok_or_else(|| no_id(name)),
            |name| Attribute::parse(name).ok_or_else(|| no_id(name)),
        )?;
        let (language, wikibase) = (self.language()?, self.endpoint()?.wikibase);
        let import = Import {
            scope,
            attributes,
            sample: target.sample,
            seed: target.seed,
            language,
            wikibase,
            skip_bad_lines,
        };
        let frontend = std::sync::Arc::clone(&self.frontend);
        let result = import.run(paths, std::sync::Arc::new(move |event| frontend.tell(event)));
        self.frontend.settle();
        let snapshot = result?;
        let first: Vec<_> = snapshot
            .items()
            .iter()
            .take(100)
            .map(|key| snapshot.item(key))
            .collect::<Result<_, _>>()?;
        if 2 * first.iter().filter(|item| item.label == item.id).count() > first.len() {
            self.note(format!("Few items have a label in {}. If the dump has another language, import it with --language.", import.language));
        }
        Ok(snapshot)
    }

    fn request(&self, target: &Target) -> Result<(Remote, Request), Error> {
        let remote = self.remote(self.endpoint()?, Errand::Foreground, None)?;
        if target.preset.is_some() && !remote.endpoint().wikibase.is_wikidata() {
            return usage(
                "presets use Wikidata's ids. On another Wikibase, give --class and --attributes",
            );
        }
        let (scope, attributes) = target.resolve(
            |name| self.find_item(&remote, name),
            |name| self.find_attribute(&remote, name),
        )?;
        let expand = lists(&target.expand)
            .map(|name| self.find_property(&remote, &name))
            .collect::<Result<_, _>>()?;
        let kinds = if target.kinds.is_empty() { Kind::ALL.into() } else { target.kinds.clone() };
        Ok((
            remote,
            Request {
                scope,
                attributes,
                expand,
                kinds,
                sample: target.sample,
                seed: target.seed,
                language: self.language()?,
            },
        ))
    }

    /// The queries that fetching the target would start with. It sends nothing.
    pub fn plan(mut self, target: &Target) -> Result<Vec<(&'static str, String)>, Error> {
        self.options.offline = true;
        let (remote, request) = self.request(target).or_else(|error| match error {
            Error::Endpoint(crate::source::sparql::Error::Offline) => {
                usage("--dry-run sends nothing, so it cannot look up names. Give ids")
            }
            other => Err(other),
        })?;
        Ok(remote.plan(&request)?)
    }
}
