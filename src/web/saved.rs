//! The explorations on disk: their addresses, and what the start page says about each.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use hashbrown::HashMap;
use jiff::Timestamp;

use super::messages::Saved;
use crate::app::{data_directory, is_exploration};
use crate::explore::Exploration;
use crate::model::Source;
use crate::model::lock;
use crate::report::words::{Words, counted};

/// How many files of a directory are looked at.
const MAX_FILES: usize = 5000;
/// How many attributes say what an exploration is about, if it has no scope.
const NAMED: usize = 4;

/// The one spelling of a file's path, though the file may not exist yet.
pub fn absolute(path: &Path) -> PathBuf {
    let planned = || {
        Some(std::path::absolute(path).ok()?.parent()?.canonicalize().ok()?.join(path.file_name()?))
    };
    path.canonicalize().ok().or_else(planned).unwrap_or(path.into())
}

/// What addresses call the exploration at this absolute path. It tells guests nothing about it.
pub fn id(path: &Path) -> String {
    format!("{:012x}", xxhash_rust::xxh3::xxh3_64(path.as_os_str().as_encoded_bytes()) >> 16)
}

/// The explorations in the data directory and the working directory, the latest first.
/// A page can name no others.
pub fn files() -> Vec<(Timestamp, PathBuf)> {
    let directories = [data_directory(), std::env::current_dir().ok()].into_iter().flatten();
    let files = directories
        .flat_map(|directory| directory.read_dir().into_iter().flatten().take(MAX_FILES));
    let dated = |path: PathBuf| {
        is_exploration(&path).ok().filter(|&is| is)?;
        Some((path.metadata().ok()?.modified().ok()?.try_into().ok()?, absolute(&path)))
    };
    let mut saved: Vec<_> = files.filter_map(|file| dated(file.ok()?.path())).collect();
    saved.sort_by(|a, b| b.cmp(a));
    saved.dedup();
    saved
}

/// What an exploration is about, in a line.
fn topic(exploration: &Exploration) -> String {
    let journal = exploration.journal();
    let (words, provenance) = (Words(&journal.data), journal.data.provenance());
    let named = match provenance.source {
        Source::Blank => &journal.settings.attributes,
        _ => &journal.settings.named,
    };
    let labels = words.0.labels(named.iter().take(NAMED)).join(", ")
        + if named.len() > NAMED { ", …" } else { "" };
    match (&provenance.source, provenance.scope.is_everything()) {
        (Source::Blank, _) => labels,
        (Source::Table { file }, true) => file.name.clone(),
        (Source::Sample, true) if labels.is_empty() => "The built-in sample".into(),
        (Source::Sample, true) => format!("The built-in sample: {labels}"),
        _ => {
            let mut scope = words.scope();
            scope.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
            scope
        }
    }
}

/// The title that the user gave it, or else its topic.
pub fn title(exploration: &Exploration) -> String {
    exploration.journal().title.clone().unwrap_or_else(|| topic(exploration))
}

fn describe(changed: Timestamp, path: &Path) -> Option<Saved> {
    let (title, about) = match Exploration::open(path) {
        Ok(own) if own.log().len() == 0 => return None,
        Ok(own) => {
            let journal = own.journal();
            let mut counts =
                vec![counted(own.in_force().len(), "answer"), counted(own.accepted(), "rule")];
            if !journal.settings.closed_world {
                counts.push(
                    counted(own.missing(), "missing statement") + Words(&journal.data).within(),
                );
            }
            let topic = journal.title.is_some().then(|| topic(&own));
            // A file outside the data directory has a name that its owner chose.
            let is_named = path.parent() != data_directory().map(|own| absolute(&own)).as_deref();
            let name = path.file_name().filter(|_| is_named).map(|own| own.display().to_string());
            (title(&own), name.into_iter().chain(topic).chain([counts.join(", ")]).collect())
        }
        Err(error) => (path.file_name()?.to_string_lossy().into(), vec![error.to_string()]),
    };
    Some(Saved { id: id(path), path: path.display().to_string(), title, about, changed })
}

/// Describing an exploration means deriving all of it, so that is done once for each change.
#[derive(Default)]
pub struct Shelf(Mutex<HashMap<(Timestamp, PathBuf), Option<Saved>>>);

impl Shelf {
    /// The latest explorations that have an answer.
    pub fn latest(&self, limit: usize) -> Vec<Saved> {
        let (files, mut known) = (files(), lock(&self.0));
        known.retain(|file, _| files.binary_search_by(|own| file.cmp(own)).is_ok());
        let described = |file: (Timestamp, PathBuf)| {
            known.entry(file).or_insert_with_key(|(changed, path)| describe(*changed, path)).clone()
        };
        files.into_iter().filter_map(described).take(limit).collect()
    }
}
