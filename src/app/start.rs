//! Starting an exploration, or resuming one.

use std::path::{Path, PathBuf};

use super::data::{is_exploration, read_text};
use super::error::usage;
use super::{App, Data, Error, Session, Target};
use crate::analysis::{Selection, choose_attributes};
use crate::explore::{self, Answer, Attribution, Background, Exploration, Mode, Settings, Subject};
use crate::model::{
    Attribute, Draft, LookupError, OutputError, OutputFile, Provenance, Snapshot, Source, Texts,
};
use crate::report::words::{Words, counted};

/// How many attributes an exploration looks at when none are named.
const USUAL_ATTRIBUTES: usize = 20;

/// How an exploration is to run.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct Start {
    /// Where to keep the exploration; by default a new file in your data directory
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub save: Option<PathBuf>,
    /// Which questions to ask; by default gaps
    #[cfg_attr(feature = "cli", arg(long))]
    pub mode: Option<Mode>,
    /// Take every absence in the data as confirmed, as classic attribute exploration does
    #[cfg_attr(feature = "cli", arg(long))]
    pub closed_world: bool,
    /// Ask only about rules that rest on at least N items
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    pub min_support: Option<u64>,
    /// Ask about objects: does whatever these share also hold for that one?
    #[cfg_attr(feature = "cli", arg(long))]
    pub objects: bool,
    /// Start from the names in --attributes alone, with no data
    #[cfg_attr(feature = "cli", arg(long, requires = "attributes"))]
    pub blank: bool,
    /// Load a file of rules, or another exploration's accepted rules, as answers
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub background: Vec<PathBuf>,
    /// Load those rules even though they were accepted for another scope
    #[cfg_attr(feature = "cli", arg(long, requires = "background"))]
    pub any_scope: bool,
    /// Load Wikidata's item-requires-statement constraints and their exceptions as answers
    #[cfg_attr(feature = "cli", arg(long))]
    pub constraints: bool,
    /// Also ask about sensitive personal properties, such as religion or medical condition
    #[cfg_attr(feature = "cli", arg(long))]
    pub include_sensitive: bool,
}

impl Start {
    fn subject(&self) -> Subject {
        if self.objects { Subject::Objects } else { Subject::Attributes }
    }
}

impl App {
    /// Resumes DATA if it is an exploration, and otherwise starts one.
    pub fn explore(
        &self,
        path: Option<&Path>,
        target: &Target,
        start: &Start,
    ) -> Result<Session, Error> {
        let resumed =
            path.filter(|&path| path != Path::new("sample")).map(is_exploration).transpose()?;
        let Some(path) = path.filter(|_| resumed == Some(true)) else {
            return self.begin(path, target, start);
        };
        let same = |save: &PathBuf| save.canonicalize().ok() == path.canonicalize().ok();
        if target.has_scope()
            || target.top.is_some()
            || !target.expand.is_empty()
            || start.blank
            || !start.save.iter().all(same)
        {
            return usage(format!(
                "{0} is an exploration, which keeps its file and its items. To start another from its data and rules, \
                 run `implicata export {0} -o data.snapshot`, then explore that with --background {0}",
                path.display()
            ));
        }
        let mut exploration = self.open_exploration(path)?;
        let old = exploration.settings().clone();
        exploration.configure(Settings {
            mode: start.mode.unwrap_or(old.mode),
            closed_world: start.closed_world || old.closed_world,
            min_support: start.min_support.or(old.min_support),
            include_sensitive: start.include_sensitive || old.include_sensitive,
            ..old
        })?;
        let backgrounds = self.backgrounds(&exploration, start)?;
        let mut session = Session::new(self, exploration);
        if !target.attributes.is_empty() {
            let attributes = target.attribute_names().collect();
            match session.answer(Answer::Add { attributes }, &Attribution::default()) {
                // Naming again what is there already is no mistake on the command line.
                Ok(_) | Err(Error::Explore(explore::Error::Refused(_))) => {}
                Err(error) => return Err(error),
            }
        }
        self.load_all(session.exploration_mut(), &backgrounds, true)?;
        session.exploration_mut().turn(start.subject())?;
        Ok(session)
    }

    fn begin(&self, path: Option<&Path>, target: &Target, start: &Start) -> Result<Session, Error> {
        // Checked first, so that no fetch is lost to a bad path.
        let file = start
            .save
            .as_deref()
            .map_or_else(|| new_file(path, target), |path| Ok(OutputFile::new(path)?))?;
        let fetches = target.has_scope()
            || !target.expand.is_empty()
            || (self.options.endpoint.is_some() && !target.attributes.is_empty());
        let (snapshot, selection) = match path {
            _ if start.blank && (path.is_some() || target.has_scope()) => return usage("--blank starts without data. Leave out DATA and the scope"),
            _ if start.blank => (blank(target), Selection::default()),
            None if !fetches => self.load(Some(Path::new("sample")), target).map(split).or_else(|error| match error {
                Error::Lookup(LookupError::Attribute { name, .. }) => usage(format!(
                    "the built-in sample has no attribute {name:?}. Add --endpoint wikidata to fetch it, or --blank to explore names of your own"
                )),
                other => Err(other),
            })?,
            _ => split(self.load(path, target)?),
        };
        // The slice is cut out once, and then serves both the choice of attributes and the file.
        let snapshot = snapshot.detached()?;
        let settings = Settings {
            attributes: choose_attributes(&snapshot, &selection, USUAL_ATTRIBUTES)?,
            named: selection.named,
            mode: start.mode.unwrap_or(if snapshot.items().is_empty() {
                Mode::Complete
            } else {
                Mode::Gaps
            }),
            closed_world: start.closed_world || start.blank,
            min_support: start.min_support,
            include_sensitive: start.include_sensitive,
        };
        let mut backgrounds = Vec::new();
        if start.constraints || start.objects || !start.background.is_empty() {
            // A trial in memory, so that a bad file of rules leaves no exploration behind.
            let mut trial = Exploration::new(&snapshot, settings.clone())?;
            backgrounds = self.backgrounds(&trial, start)?;
            self.load_all(&mut trial, &backgrounds, false)?;
            trial.turn(start.subject())?;
        }
        let mut exploration = Exploration::new(&snapshot, settings)?;
        match start.save {
            Some(_) => exploration.save(&file)?,
            None => exploration.save_when_answered(file),
        }
        self.load_all(&mut exploration, &backgrounds, true)?;
        exploration.turn(start.subject())?;
        Ok(Session::new(self, exploration))
    }

    fn backgrounds(
        &self,
        exploration: &Exploration,
        start: &Start,
    ) -> Result<Vec<Background>, Error> {
        let mut backgrounds: Vec<_> =
            start.constraints.then(|| exploration.constraints()).into_iter().collect();
        for path in &start.background {
            let origin = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            if !is_exploration(path)? {
                backgrounds.push(exploration.read_background(origin, &read_text(path)?)?);
                continue;
            }
            let other = self.open_exploration(path)?;
            self.check_scope(exploration, &other, path, start.any_scope)?;
            backgrounds.push(other.as_background(origin));
        }
        Ok(backgrounds)
    }

    fn load_all(
        &self,
        exploration: &mut Exploration,
        backgrounds: &[Background],
        tell: bool,
    ) -> Result<(), Error> {
        for background in backgrounds {
            let loaded = match exploration.load(background) {
                Err(explore::Error::Conflict(conflict)) => {
                    let clash = Words(exploration.view().snapshot()).clash(&conflict);
                    return usage(format!(
                        "nothing was loaded from {}: {clash}. Remove one of these",
                        background.origin
                    ));
                }
                other => other?,
            };
            if tell {
                self.note(format!(
                    "Loaded {} and {} from {}.",
                    counted(loaded.rules, "rule"),
                    counted(loaded.exceptions, "exception"),
                    background.origin
                ));
                if let Some(first) = loaded.left_out.first() {
                    self.note(format!(
                        "Left out {} on attributes that the data lacks, such as {first}.",
                        counted(loaded.left_out.len(), "rule")
                    ));
                }
            }
        }
        Ok(())
    }
}

fn split((data, selection): (Data, Selection)) -> (Snapshot, Selection) {
    (data.snapshot().clone(), selection)
}

fn blank(target: &Target) -> Snapshot {
    let mut draft = Draft::new(Provenance { wikibase: None, ..Provenance::new(Source::Blank) });
    let names = crate::model::Rule::new(
        target.attribute_names().map(|name| Attribute::from_id(&name)).collect(),
        Vec::new(),
    );
    draft.columns =
        names.premise.into_iter().map(|attribute| (attribute, Default::default())).collect();
    draft.names = Some(Texts::default());
    draft.finish()
}

/// Where explorations go that are given no file.
pub fn data_directory() -> Option<PathBuf> {
    let given = std::env::var_os("IMPLICATA_DATA_DIR").map(PathBuf::from);
    given.or_else(|| Some(dirs::data_dir()?.join("implicata")))
}

/// A free name in the user's data directory, after the date and the data.
pub fn new_file(path: Option<&Path>, target: &Target) -> Result<OutputFile, Error> {
    let Some(directory) = data_directory() else {
        return usage("this system has no data directory. Name a file with --save");
    };
    std::fs::create_dir_all(&directory).or_else(|error| {
        usage(format!(
            "cannot create {}: {}. Name a file with --save",
            directory.display(),
            error.kind()
        ))
    })?;
    let stem = path.and_then(Path::file_stem).map(|stem| stem.to_string_lossy().into_owned());
    let topic = target
        .preset
        .clone()
        .or(target.class.first().cloned())
        .or(stem)
        .unwrap_or(if target.attributes.is_empty() { "sample" } else { "exploration" }.into());
    let topic: String =
        topic.chars().filter(|c| c.is_alphanumeric() || *c == '-').take(30).collect();
    let mut time = jiff::Timestamp::now();
    loop {
        // The process id keeps apart two runs that start in the same second.
        let name = format!(
            "{}-{topic}-{:x}.implicata",
            time.strftime("%Y%m%d-%H%M%S"),
            std::process::id() % 4096
        );
        match OutputFile::new(&directory.join(name)) {
            Err(OutputError::Exists(_) | OutputError::Exploration(_)) => {
                time += std::time::Duration::from_secs(1)
            }
            other => return Ok(other?),
        }
    }
}
