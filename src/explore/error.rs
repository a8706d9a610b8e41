//! Why an exploration cannot do what was asked. Nothing is stored in any of these cases.

use std::path::PathBuf;

use serde::Serialize;

use crate::analysis::Step;
use crate::fca::Stopped;
use crate::model::{
    AnswerNumber, Attribute, Item, LookupError, NotLoaded, OutputError, Remedy, SnapshotError,
};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the answer conflicts with earlier ones")]
    Conflict(Box<Conflict>),
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error(transparent)]
    Lookup(#[from] LookupError),
    #[error(transparent)]
    NotLoaded(#[from] NotLoaded),
    #[error(
        "that is no longer the current question, as when another process has answered in the meantime. Look at the question again"
    )]
    Stale,
    #[error("there are too many premises to search. Explore fewer attributes")]
    TooLarge,
    #[error("{0} is damaged at byte {1}, and was left as it is")]
    Damaged(PathBuf, usize),
    #[error("the data in {0} is lost, and {1} answers are intact")]
    DataLost(PathBuf, usize),
    #[error("{0} has format version {1}, newer than this program reads. Upgrade implicata")]
    Newer(PathBuf, u32),
    #[error(
        "cannot use {0}: {1}. Check its permissions and the free space; earlier answers are safe"
    )]
    Io(PathBuf, std::io::Error),
    #[error(transparent)]
    Output(#[from] OutputError),
    #[error(transparent)]
    Snapshot(#[from] SnapshotError),
}

impl Error {
    pub fn remedy(&self) -> Option<Remedy> {
        match self {
            Self::Lookup(error) => error.remedy(),
            Self::Damaged(path, _) => Some(Remedy::Recover(path.clone())),
            Self::Snapshot(SnapshotError::LacksPath(_)) => Some(Remedy::KeepValues),
            Self::Refused(Refusal::Objection { .. }) => Some(Remedy::ReviewObjections),
            Self::DataLost(..) => Some(Remedy::RecoverWithData),
            _ => None,
        }
    }
}

impl From<Stopped> for Error {
    fn from(_: Stopped) -> Self {
        Self::TooLarge
    }
}

/// Why an answer makes no sense here. Attributes are given by their labels.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("there is no question left to answer. Give a rule of your own, or undo")]
    NoQuestion,
    #[error("choose from the question's conclusion ({}), or give a premise too", .0.join(", "))]
    NotInConclusion(Vec<String>),
    #[error("give either \"rule\", or \"premise\" and \"conclusion\"")]
    RuleGivenTwice,
    #[error("a rule needs a conclusion that is not part of its premise")]
    NoConclusion,
    #[error("answer {0} has accepted that rule already")]
    AlreadyAccepted(AnswerNumber),
    #[error("{0} is excused from that already")]
    AlreadyExcused(String),
    #[error("name an attribute")]
    NoAttribute,
    #[error("name an attribute that is not yet part of the exploration")]
    AlreadyExplored,
    #[error("an exploration can have {0} attributes at most")]
    TooManyAttributes(usize),
    #[error("{0} has ?v, so it can stand only in a rule. Type one that uses it")]
    PathAlone(Attribute),
    #[error("{} is paired with no such value here{}", .0, instead(.1))]
    NoSuchPair(String, Vec<String>),
    #[error("a value belongs to a property of a Wikibase item. Give one such as P17")]
    NotAStatement,
    #[error("{0:?} is no value for {1}. Give {2}")]
    BadValue(String, String, String),
    #[error("{0} has that value already")]
    AlreadyStated(String),
    #[error("{0} states no value for that, or an answer says that it need not have it")]
    NotMissing(String),
    #[error(
        "the worklist has no such entry for {0}. Give its attribute, and its value if it has one"
    )]
    NotListed(String),
    #[error("answer {0} has marked that entry so already")]
    AlreadyMarked(AnswerNumber),
    #[error("nothing is skipped")]
    NothingSkipped,
    #[error("that item does not contradict the question")]
    DoesNotContradict,
    #[error("say in \"{}\" which you mean: {}", .0, .1.join(", "))]
    Ambiguous(&'static str, Vec<String>),
    #[error("{} has {}. If that statement is an error, mark it as wrong", .0, .1.join(", "))]
    Recorded(String, Vec<String>),
    #[error("the data does not say that {} has {}, or that is marked wrong already", .0, .1.join(", "))]
    NotRecorded(String, Vec<String>),
    #[error(
        "as described it is no counterexample: it must lack something that it does not also have"
    )]
    LacksNothing,
    #[error("answer {} describes {} otherwise, as to {}. Undo that answer, or choose another name", .0, .1, .2.join(", "))]
    DescribedOtherwise(AnswerNumber, String, Vec<String>),
    #[error("{} is no counterexample: it does not have {}, which the question assumes", .0, .1.join(", "))]
    LacksPremise(String, Vec<String>),
    #[error("{} is no counterexample unless it truly lacks some of: {}", .0, .1.join(", "))]
    MayHaveConclusion(String, Vec<String>),
    #[error("there is nothing to undo")]
    NothingToUndo,
    #[error("there is no answer {0}: {1} have been given")]
    NoSuchAnswer(AnswerNumber, usize),
    #[error("answer {0} is an undo. Give the retracted answer again instead")]
    IsUndo(AnswerNumber),
    #[error("answer {0} has been undone already")]
    AlreadyUndone(AnswerNumber),
    #[error("answer {0} was given in the other direction. Turn first")]
    OtherDirection(AnswerNumber),
    #[error("answer {0} is a proposal. Confirm or reject it")]
    IsProposal(AnswerNumber),
    #[error("answer {0} is not a pending proposal")]
    NotPending(AnswerNumber),
    #[error("only a person can review a proposal, or undo an answer that stands")]
    OnlyAPerson,
    #[error("a way out of a conflict is an undo or an exception")]
    NotAWayOut,
    #[error(
        "object exploration needs a whole scope of {0} objects at most. Choose a narrower scope"
    )]
    CannotTurn(u64),
    #[error("answer {0} in the other direction names {1}. Turn, and undo that first")]
    UsedInOtherDirection(AnswerNumber, Attribute),
    #[error("that contradicts answer {0} in the other direction. Turn, and undo that first")]
    ContradictsOtherDirection(AnswerNumber),
    #[error("the data records {0} already. Turn and add it, or choose another name")]
    NameTaken(String),
    #[error("a closed world changes what earlier answers mean. Start a new exploration")]
    WorldIsFixed,
    #[error(
        "only some of these take every absence as confirmed, so their answers mean different things"
    )]
    MixedWorlds,
    #[error("a vote is yes, no or unsure, on the question that is being asked")]
    NotAVote,
    #[error("a vote can name only the attributes under exploration")]
    VoteAddsAttribute,
    #[error("a {0} may have {1} characters at most. Shorten it")]
    TooLong(&'static str, usize),
    #[error(
        "the counterexample {item} from {name} outweighs any majority. Commit it, or set it aside"
    )]
    Objection { name: String, item: String },
    #[error("someone has a counterexample, which outweighs any majority. Reveal the votes")]
    HiddenObjection,
}

fn instead(values: &[String]) -> String {
    values.first().map(|own| format!(". Did you mean {own}?")).unwrap_or_default()
}

/// An object that truly lacks something that a chain of rules would give it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Witness {
    /// The object, unless it is anonymous.
    #[serde(flatten)]
    pub item: Option<Item>,
    /// What it has that matters here.
    pub has: Vec<Attribute>,
    /// What it truly lacks.
    pub lacks: Attribute,
    /// The answer that confirmed the absence. There is none if a closed world did.
    pub confirmed_by: Option<AnswerNumber>,
    /// The accepted rules that take part, in order. None can be left out.
    pub chain: Vec<Step>,
}

/// One object on which answers contradict each other.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Clash {
    /// The object and the rules. The refused answer has a number beyond those that are stored.
    #[serde(flatten)]
    pub witness: Witness,
    /// The stored answers that take part. Undoing one removes this clash.
    pub answers: Vec<AnswerNumber>,
    /// An exception for the object from any one of these removes it too.
    pub exceptions: Vec<Attribute>,
}

/// Why an answer cannot stand beside the earlier ones.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Conflict {
    /// The first clashes. There is at least one.
    pub clashes: Vec<Clash>,
    /// How many there are in all.
    pub total: usize,
}

impl Witness {
    pub(super) fn answers(&self) -> Vec<AnswerNumber> {
        AnswerNumber::sorted(
            self.chain.iter().filter_map(|step| step.answer).chain(self.confirmed_by),
        )
    }
}
