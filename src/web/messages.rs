//! What the page and the server say to each other. The page's types are generated from these.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::analysis::Example;
use crate::app::{
    Completion, Concept, ConflictCard, Details, Drawing, EntryCard, Filter, GapName, Group,
    ItemSearch, Like, Offer, Page, Preset, Prompt, Receipt, Refuted, Repair, Submission,
};
use crate::explore::{Choice, Known, Mode, Subject};
use crate::model::{AnswerNumber, Attribute};
use crate::report::{Format, LikeFields, Outline, Texts};
use crate::source::table::Layout;

/// The schema of every request and reply.
pub fn schema() -> schemars::Schema {
    #[derive(JsonSchema)]
    struct Api(#[expect(dead_code, reason = "only its schema is used")] (Request, Reply));
    schemars::generate::SchemaSettings::draft07().into_generator().into_root_schema_for::<Api>()
}

/// The name of a variant is the last part of the path, and its content is the body.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Request {
    State {},
    Codes {},
    Choices {},
    Complete {
        text: String,
        property: bool,
        language: Option<String>,
    },
    Saved {
        limit: usize,
    },
    Rename {
        id: String,
        title: String,
    },
    Delete {
        id: String,
    },
    Open(Form),
    Answer(On<Submission>),
    Turn(On<Asked>),
    Mode(On<Switch>),
    Vote(On<Submission>),
    Reason(On<Remark>),
    Join {
        name: String,
    },
    /// It brings the room to the sender's exploration.
    Gather {},
    Reveal(On<Asked>),
    /// It answers with the counterexample of a guest.
    Commit(On<Voted>),
    SetAside(On<Voted>),
    Restore(On<Voted>),
    Remove {
        name: String,
    },
    Items(ItemSearch),
    Worklist {
        limit: usize,
    },
    Page {
        filter: Filter,
        offset: usize,
        /// Whether to ask the endpoint again if it failed before.
        retry: bool,
    },
    Details {
        entries: Vec<GapName>,
    },
    Refresh(On<Asked>),
    Attributes {
        text: String,
    },
    Entries {
        panel: Panel,
    },
    Counterexamples {},
    Why {
        rule: String,
    },
    Repair(Repair),
    Lattice(Drawing),
    Concept {
        #[serde(flatten)]
        drawing: Drawing,
        intent: Vec<Attribute>,
    },
    Like(Like),
    Proposal {
        rule: String,
        everywhere: bool,
    },
    Download(Download),
}

/// Only its content is sent. A request that changes something is answered with a `Change`.
#[derive(Serialize, JsonSchema)]
#[serde(untagged, rename_all = "kebab-case")]
#[schemars(!untagged)]
pub enum Reply {
    State(Box<State>),
    Change(Box<Change>),
    Codes {
        codes: Vec<String>,
    },
    Choices {
        presets: Vec<Preset>,

        language: Option<String>,
        endpoint: Option<String>,
    },
    Saved {
        saved: Vec<Saved>,
    },
    /// What the new exploration is called in addresses.
    Open {
        id: String,
    },
    Reading(Reading),
    Complete(Completion),
    Join {
        token: String,
    },
    Items {
        items: Vec<Example>,
    },
    Worklist {
        rows: Vec<Group>,
    },
    Page(Box<Page>),
    Details {
        details: Vec<Details>,
        note: Option<String>,
    },
    Refresh(Outline),
    Attributes {
        names: Vec<String>,
    },
    Entries {
        rows: Vec<EntryCard>,
    },
    Counterexamples {
        rows: Vec<Known>,
    },
    /// A heading and lines for each part of the conclusion.
    Why {
        parts: Vec<(String, Vec<String>)>,
    },
    Repair {
        offers: Vec<Offer>,
    },
    Lattice {
        svg: String,
        notes: Vec<String>,
        intents: Vec<Vec<Attribute>>,
        /// Those that are drawn, as they are typed and by label.
        attributes: Vec<(String, String)>,
    },
    Concept(Concept),
    Like(Noted<LikeFields>),
    Proposal(Noted<Texts>),
    Error {
        error: String,
    },
}

/// A request about the exploration that its sender saw.
#[derive(Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct On<T> {
    pub exploration: String,
    #[serde(flatten)]
    pub own: T,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Asked {
    pub question: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Switch {
    pub mode: Mode,
}

/// A reason for the sender's vote on a question.
#[derive(Deserialize, JsonSchema)]
pub struct Remark {
    pub question: String,
    pub reason: String,
}

/// Someone's vote, on a question that need not be the current one.
#[derive(Deserialize, JsonSchema)]
pub struct Voted {
    pub question: String,
    pub name: String,
    #[serde(default)]
    pub resolve: Vec<crate::explore::Answer>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(inline)]
pub struct Noted<T> {
    #[serde(flatten)]
    pub own: T,
    pub notes: Vec<String>,
}

/// The start form. Without a choice it opens the sample.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Form {
    /// Examples, which select the items from the data of the sender's exploration.
    pub like: Option<Like>,
    pub preset: Option<String>,
    pub classes: Vec<String>,
    pub with: Vec<String>,
    pub without: Vec<String>,
    /// A list of items, as in a file.
    pub items: String,
    pub attributes: Vec<String>,
    pub blank: bool,
    /// The name of an uploaded file.
    pub name: String,
    pub layout: Option<Layout>,
    /// Whether only to say how the upload is read.
    pub preview: bool,
    pub mode: Option<Mode>,
    pub closed_world: bool,
    pub language: Option<String>,
    pub contact: Option<String>,
}

/// How an upload was read.
#[derive(Serialize, JsonSchema)]
pub struct Reading {
    pub lines: Vec<String>,
    /// The first objects, each with its attributes.
    pub rows: Vec<(String, Vec<String>)>,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct Saved {
    pub id: String,
    pub path: String,
    pub title: String,
    pub about: Vec<String>,
    pub changed: jiff::Timestamp,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Panel {
    Rules,
    History,
    Proposals,
}

#[derive(Deserialize, JsonSchema)]
#[serde(tag = "what", rename_all = "snake_case")]
pub enum Download {
    Worklist { format: Format, filter: Option<Filter> },
    Report { format: Format },
    Lattice { format: Format, drawing: Drawing },
    Exploration,
}

#[derive(Serialize, JsonSchema)]
pub struct Change {
    pub state: State,
    pub stored: Option<Receipt>,
    pub conflict: Option<ConflictCard>,
}

/// Everything that one person may see of the game and the room.
#[derive(Default, Serialize, JsonSchema)]
pub struct State {
    pub version: u64,
    pub guest: Option<String>,
    pub game: Option<Game>,
    pub invitations: Vec<String>,
    pub progress: Option<Stage>,
    /// Why the exploration that the address names cannot be opened.
    pub lost: Option<String>,
}

/// What a fetch is doing.
#[derive(Clone, Default, Serialize, JsonSchema)]
pub struct Stage {
    pub name: &'static str,
    pub done: u64,
    pub total: Option<u64>,
    pub notice: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Game {
    #[serde(flatten)]
    pub prompt: Prompt,
    /// What a request must repeat in order to be about this question.
    pub asked: Names,
    /// It changes whenever the card has to be drawn anew.
    pub stamp: String,
    pub about: About,
    /// There is none if no room is at this exploration.
    pub room: Option<Room>,
    pub host: Option<Host>,
}

#[derive(Serialize, JsonSchema)]
pub struct Names {
    pub exploration: String,
    pub question: Option<String>,
}

#[derive(Clone, Default, Serialize, JsonSchema)]
pub struct About {
    pub noun: &'static str,
    pub language: String,
    /// Each id with its label.
    pub attributes: Vec<(Attribute, String)>,
    pub closed_world: bool,
    pub subject: Subject,
    pub items: u64,
    pub answers: usize,
    pub rules: usize,
    pub missing: usize,
    pub within: &'static str,
    pub last: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Room {
    /// Each name, and whether they have voted.
    pub people: Vec<(String, bool)>,
    /// Someone who has left may still have one.
    pub has_votes: bool,
    pub votes: Option<Vec<Vote>>,
    pub own: Option<Vote>,
}

#[derive(Serialize, JsonSchema)]
pub struct Vote {
    pub name: String,
    /// The id of the question that it was cast on.
    pub question: String,
    /// That question in words, unless it is the current one.
    pub rule: Option<String>,
    pub choice: Choice,
    pub words: String,
    pub reason: Option<String>,
    pub parts: Vec<Attribute>,
    pub url: Option<String>,
    pub objection: bool,
    pub set_aside: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Host {
    pub id: String,
    pub title: String,
    /// The counterexamples that wait for the host, or that the host has set aside.
    pub objections: Vec<Vote>,
    pub file: String,
    pub provenance: Vec<String>,
    pub warning: Option<String>,
    pub proposals: usize,
    pub latest: usize,
    /// The answer that an undo would take back.
    pub undoable: Option<AnswerNumber>,
    /// The rule that was refuted last.
    pub refuted: Option<Refuted>,
    pub can_refresh: bool,
    pub can_turn: bool,
    pub mode: Mode,
    pub offers_values: bool,
    pub entities: bool,
}
