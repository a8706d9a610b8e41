//! What went wrong or must be known, apart from how a front end lets its user act on it.

use std::path::PathBuf;

/// Something that the user can do. Each front end words it in its own terms: a flag, a button or
/// an argument. A front end that does not offer it says nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each variant says what to do")]
pub enum Remedy {
    AcceptAnyScope,
    AskAboutObjects,
    AskAboutValues,
    ChooseAttributes,
    ChooseFormat(&'static str),
    ChooseSheet,
    CountLonger,
    DrawFewerConcepts,
    DropScope,
    Explore(Option<PathBuf>),
    ExploreFromScratch(PathBuf),
    Export,
    FetchAttribute,
    FetchOrStartBlank,
    GiveContact,
    GiveScope,
    GoOnline,
    Import,

    IncludeSensitive,
    KeepValues,
    LimitEntries,
    ListAllAttributes,
    ListAllRefuting,
    ListAttributes,
    ListEntries,
    ListUnchanged,
    ListMissing,
    ListRefuting,
    ListSampled,
    NameCounterexample,
    NameFile,
    NameFormat,
    NameHistory,
    NameNewerData,
    NarrowByAttribute,
    RecordAnyway,
    Recover(PathBuf),
    RecoverWithData,
    RecountRules,
    Resume,
    ReviewObjections,
    ScaleNominally(String),
    SearchLess,
    ShowQueries,
    SkipBadLines,
    StateLayout(&'static [&'static str]),
    UseEndpoint(Vec<String>),
    WorkOffline,
}

/// A sentence that names no flag or button, and perhaps a remedy for the front end to add.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{text}")]
pub struct Message {
    /// The sentence.
    pub text: String,
    /// What the user can do about it.
    pub remedy: Option<Remedy>,
}

impl Remedy {
    /// The message that gives this remedy after `text`.
    pub fn after(self, text: impl Into<String>) -> Message {
        Message { text: text.into(), remedy: Some(self) }
    }

    pub(crate) fn endpoints(names: &[&str]) -> Self {
        Self::UseEndpoint(names.iter().map(|&name| name.into()).collect())
    }
}

impl Message {
    pub(crate) fn new(cause: impl ToString, remedy: Option<Remedy>) -> Self {
        Self { text: cause.to_string(), remedy }
    }

    pub(crate) fn prefixed(self, prefix: impl std::fmt::Display) -> Self {
        Self { text: format!("{prefix}{}", self.text), ..self }
    }

    /// The sentence, followed by the remedy as a front end words it.
    pub(crate) fn worded(&self, word: impl Fn(&Remedy) -> Option<String>) -> String {
        match (self.remedy.as_ref().and_then(word), self.text.ends_with(['.', '?'])) {
            (None, _) => self.text.clone(),
            (Some(remedy), true) => format!("{} {remedy}.", self.text),
            (Some(remedy), false) => format!("{}. {remedy}", self.text),
        }
    }
}

impl From<String> for Message {
    fn from(text: String) -> Self {
        Self { text, remedy: None }
    }
}

impl From<&str> for Message {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}
