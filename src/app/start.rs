//! Starting an exploration, or resuming one.

use std::path::{Path, PathBuf};

use super::destination::exploration_file;
use super::dialogue::Dialogue;
use super::error::{Error, usage};
use super::files::{is_exploration, new_file};
use super::learn::{Like, selection};
use super::settings::App;
use super::target::Target;
use crate::analysis::{Selection, choose_attributes};
use crate::explore::{
    self, Answer, Attribution, Background, Exploration, Mode, Origin, Perspective, Record, Refusal,
    Settings, Subject,
};
use crate::model::{
    Attribute, Draft, LookupError, Message, OutputFile, Provenance, Remedy, Rule, Snapshot, Source,
    Texts,
};
use crate::report::words::{Words, counted};

/// How many attributes an exploration looks at when none are named.
const USUAL_ATTRIBUTES: usize = 20;

/// How an exploration is to run.
#[derive(Clone, Debug, Default, PartialEq, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Start {
    pub save: Option<PathBuf>,
    pub mode: Option<Mode>,
    pub closed_world: bool,
    pub min_support: Option<u64>,
    pub objects: bool,
    /// Whether to start from the names of attributes alone, with no data.
    pub blank: bool,
    pub background: Vec<PathBuf>,
    pub any_scope: bool,
    pub constraints: bool,
    pub include_sensitive: bool,
    pub proposing: bool,
}

impl Start {
    pub fn file(&self) -> Result<Option<OutputFile>, Error> {
        self.save.as_deref().map(exploration_file).transpose()
    }

    fn perspective(&self) -> Perspective {
        Perspective {
            subject: if self.objects { Subject::Objects } else { Subject::Attributes },
            proposing: self.proposing,
            on_pairs: false,
        }
    }
}

impl App {
    /// Resumes DATA if it is an exploration, and otherwise starts one. Without DATA that is on the
    /// target's scope, or else on the sample.
    pub fn explore(
        &self,
        path: Option<&Path>,
        target: &Target,
        start: &Start,
    ) -> Result<Dialogue, Error> {
        if let Some(path) = path
            && is_exploration(path)?
        {
            return self.resume(path, target, start);
        }
        let stem = path.and_then(Path::file_stem).map(|stem| stem.to_string_lossy().into_owned());
        let topic = target.preset.clone().or(target.class.first().cloned()).or(stem);
        let topic =
            topic.as_deref().unwrap_or(if target.attributes.is_empty() && !target.has_scope() {
                "sample"
            } else {
                "exploration"
            });
        // It is checked first, so that no fetch is lost to a bad path.
        let file = start.file()?.map_or_else(|| new_file(topic), Ok)?;
        if start.blank {
            return match path.is_some() || target.has_scope() {
                true => usage("a blank start has no data. Leave out the data and the scope"),
                false if target.attribute_names().all(|name| name.is_empty()) => {
                    usage("a blank start needs attributes. Name some, such as: even, odd, prime")
                }
                false => self.begin(&blank(target), Selection::default(), start, Some(file)),
            };
        }
        let fetches = target.has_scope()
            || !target.expand.is_empty()
            || self.options.endpoint.is_some() && !target.attributes.is_empty();
        let (data, selection) =
            match self.load(path.or((!fetches).then_some(Path::new("sample"))), target) {
                Err(Error::Lookup(LookupError::Attribute { name, .. }))
                    if path.is_none() && !fetches =>
                {
                    return usage(
                        Remedy::FetchOrStartBlank
                            .after(format!("the built-in sample has no attribute {name:?}")),
                    );
                }
                loaded => loaded?,
            };
        self.begin(data.snapshot(), selection, start, Some(file))
    }

    /// Starts an exploration of the items of `data` that are like the examples.
    pub fn explore_like(
        &self,
        data: &Snapshot,
        examples: &Like,
        start: &Start,
    ) -> Result<Dialogue, Error> {
        let (selected, title) = selection(data, examples)?;
        let mut dialogue =
            self.begin(&selected, Selection::default(), start, Some(new_file("examples")?))?;
        dialogue.exploration_mut().store(Record::Title(title))?;
        Ok(dialogue)
    }

    pub fn resume(&self, path: &Path, target: &Target, start: &Start) -> Result<Dialogue, Error> {
        let is_same = |save: &PathBuf| save.canonicalize().ok() == path.canonicalize().ok();
        if target.has_scope()
            || target.top.is_some()
            || !target.expand.is_empty()
            || start.blank
            || !start.save.iter().all(is_same)
        {
            let cause =
                format!("{} is an exploration, which keeps its file and its items", path.display());
            return usage(Remedy::ExploreFromScratch(path.into()).after(cause));
        }
        let mut exploration = self.open_exploration(path)?;
        // A mistake in any option must leave the file as it was, so all are tried on a copy first.
        if !start.background.is_empty()
            || start.constraints
            || start.objects
            || !target.attributes.is_empty()
        {
            self.amend(&mut exploration.copy()?, target, start)?;
        }
        self.amend(&mut exploration, target, start)?.into_iter().for_each(|note| self.note(note));
        Ok(Dialogue::new(self, exploration))
    }

    /// Stores what the options change about an exploration that is resumed. Says what was loaded.
    fn amend(
        &self,
        exploration: &mut Exploration,
        target: &Target,
        start: &Start,
    ) -> Result<Vec<Message>, Error> {
        let old = exploration.journal().settings.clone();
        let settings = Settings {
            mode: start.mode.unwrap_or(old.mode),
            closed_world: start.closed_world || old.closed_world,
            min_support: start.min_support.or(old.min_support),
            include_sensitive: start.include_sensitive || old.include_sensitive,
            ..Settings::clone(&old)
        };
        if settings.mode == Mode::Values {
            self.store_values(exploration)?;
        }
        if settings != *old {
            exploration.store(Record::Settings(settings))?;
        }
        if !target.attributes.is_empty() {
            let attributes = Vec::from_iter(target.attribute_names());
            self.widen(exploration, &attributes)?;
            match exploration.answer(&Answer::Add { attributes }, &[], &Attribution::default()) {
                // It is no mistake to name again what is there already.
                Ok(_) | Err(explore::Error::Refused(Refusal::AlreadyExplored)) => {}
                Err(error) => return Err(error.into()),
            }
        }
        self.prepare(exploration, start)
    }

    /// Starts an exploration, which stays in memory unless it has a `file`.
    pub fn begin(
        &self,
        data: &Snapshot,
        selection: Selection,
        start: &Start,
        file: Option<OutputFile>,
    ) -> Result<Dialogue, Error> {
        // A narrowed snapshot is copied once, and then serves both the choice of attributes and the file.
        let valued =
            (start.mode == Some(Mode::Values)).then(|| self.with_values(data)).transpose()?;
        let data = valued.as_ref().unwrap_or(data).detached()?;
        let settings = Settings {
            attributes: choose_attributes(&data, &selection, USUAL_ATTRIBUTES)?,
            all_attributes: selection == Selection::default()
                && !(start.closed_world || start.blank),
            named: selection.named,
            mode: start.mode.unwrap_or(if data.items().is_empty() {
                Mode::Complete
            } else {
                Mode::Gaps
            }),
            closed_world: start.closed_world || start.blank,
            min_support: start.min_support,
            include_sensitive: start.include_sensitive,
        };
        // The file comes last, so that a bad file of rules leaves no exploration behind.
        let mut exploration = Exploration::new(&data, settings)?;
        let notes = self.prepare(&mut exploration, start)?;
        if self.frontend.is_cancelled() {
            return Err(Error::Cancelled);
        }
        file.into_iter().try_for_each(|file| exploration.save(file, start.save.is_some()))?;
        notes.into_iter().for_each(|note| self.note(note));
        Ok(Dialogue::new(self, exploration))
    }

    /// Loads the backgrounds and takes the perspective. Says what was loaded.
    fn prepare(&self, exploration: &mut Exploration, start: &Start) -> Result<Vec<Message>, Error> {
        let mut backgrounds = Vec::from_iter(
            start.constraints.then(|| (Origin::Constraints, Background::constraints(exploration))),
        );
        for path in &start.background {
            let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            backgrounds.push((
                Origin::File(name),
                self.read_rules(path, exploration.view(), start.any_scope)?,
            ));
        }
        let mut notes = Vec::new();
        for (origin, background) in backgrounds {
            let named = background.rules.iter().flat_map(Rule::attributes).map(ToString::to_string);
            self.add_values(exploration, &Vec::from_iter(named))?;
            let name =
                if let Origin::File(name) = &origin { name } else { "the property constraints" };
            let loaded = match background.load(exploration, &origin) {
                Err(explore::Error::Conflict(conflict)) => {
                    let clash = Words(exploration.view().snapshot()).conflict(&conflict);
                    return usage(format!(
                        "nothing was loaded from {name}: {clash}. Remove one of these"
                    ));
                }
                other => other?,
            };
            let (rules, exceptions) =
                (counted(loaded.rules, "rule"), counted(loaded.exceptions, "exception"));
            notes.push(format!("Loaded {rules} and {exceptions} from {name}.").into());
            let left_out = |first| {
                format!(
                    "Left out {} on attributes that the data lacks, such as {first}.",
                    counted(loaded.left_out.len(), "rule")
                )
            };
            notes.extend(loaded.left_out.first().map(left_out).map(Message::from));
        }
        if start.perspective() != exploration.perspective() {
            exploration.look(start.perspective())?;
        }
        Ok(notes)
    }
}

fn blank(target: &Target) -> Snapshot {
    let mut draft = Draft::new(Provenance { wikibase: None, ..Provenance::new(Source::Blank) });
    let attributes = Attribute::distinct(&Vec::from_iter(
        target.attribute_names().map(|name| Attribute::from_id(&name)),
    ));
    draft.columns =
        attributes.into_iter().map(|attribute| (attribute, Default::default())).collect();
    draft.names = Some(Texts::default());
    draft.finish()
}
