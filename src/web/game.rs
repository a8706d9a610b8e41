//! One open exploration, with the question on the table.

use std::path::Path;

use anyhow::{Result, ensure};

use super::messages::{self, About, Host, Names};
use super::saved;
use crate::app::{App, ConflictCard, Dialogue, Prompt, Receipt, Submission};
use crate::explore::{Action, Attribution, Entry, Objection, Record, can_turn};
use crate::model::Rule;
use crate::report::words;

const MAX_TITLE: usize = 200;

pub struct Game {
    pub dialogue: Dialogue,
    id: String,
    /// These are derived. A room asks for them far more often than they change.
    prompt: Prompt,
    about: About,
    proposals: usize,
    pub objections: Vec<Objection>,
}

/// What became of a request. It has at most one of these.
pub type Effect = (Option<Receipt>, Option<ConflictCard>);

impl Game {
    pub fn new(mut dialogue: Dialogue, path: &Path) -> Result<Self> {
        dialogue.question()?;
        let data = dialogue.exploration().journal().data.clone();
        std::thread::spawn(move || data.prepare_search());
        let (prompt, about, proposals, objections) = Default::default();
        let mut game = Self { dialogue, id: saved::id(path), prompt, about, proposals, objections };
        game.refresh();
        Ok(game)
    }

    pub fn refresh(&mut self) {
        // Each page shows the notice once, whenever it is loaded, so it stays with the weak questions.
        self.prompt = self.dialogue.next_prompt();
        if let Some(card) = self.prompt.question.as_mut().filter(|card| card.weak) {
            card.notice = Some(self.dialogue.run_out());
        }
        let (exploration, words) = (self.dialogue.exploration(), self.dialogue.words());
        (self.objections, self.proposals) =
            (exploration.objections(), exploration.proposals().len());
        let perspective = exploration.perspective();
        // Guests see this, and a reason may name a file.
        let last = exploration
            .log()
            .moves(perspective)
            .rfind(|entry| entry.subject == perspective.subject)
            .map(|entry| match entry.action {
                Action::Undo { .. } => "took an answer back".into(),
                _ => words.entry(&Entry { by: Attribution::default(), ..entry.clone() }),
            });
        self.about = About {
            noun: words.noun(),
            language: words.0.provenance().language.split(',').take(1).collect(),
            attributes: crate::model::Attribute::distinct(exploration.explored().iter().chain(
                self.prompt.question.iter().flat_map(|card| card.evidence.rule.attributes()),
            ))
            .iter()
            .map(|id| (id.clone(), words.0.label(id)))
            .collect(),
            closed_world: exploration.journal().settings.closed_world,
            subject: perspective.subject,
            items: words.0.items().len(),
            answers: self.dialogue.moves(),
            rules: exploration.accepted(),
            missing: exploration.missing(),
            within: words.within(),
            last,
        };
    }

    /// Takes in background counts and other processes' answers. Returns whether there were any.
    pub fn catch_up(&mut self) -> bool {
        let counted =
            self.dialogue.collect(std::time::Duration::ZERO).is_ok_and(|rules| !rules.is_empty());
        // A file that cannot be read shows in the error of the next answer.
        let has_news = self.dialogue.exploration_mut().catch_up().unwrap_or(false) || counted;
        if has_news {
            self.refresh();
        }
        has_news
    }

    /// It names the exploration and its direction.
    pub fn name(&self) -> String {
        format!("{}-{:?}", self.id, self.about.subject)
    }

    pub fn question(&self) -> Option<&Rule> {
        self.prompt.question.as_ref().map(|card| &card.evidence.rule)
    }

    /// An empty title leaves the exploration to be called after its scope.
    pub fn rename(&mut self, title: &str) -> Result<()> {
        ensure!(
            title.chars().count() <= MAX_TITLE,
            "a name may have {MAX_TITLE} characters at most. Shorten it"
        );
        Ok(self
            .dialogue
            .exploration_mut()
            .store(Record::Title(words::inert(title.trim()).into()))?)
    }

    /// What the host or a `guest` may see. There are `people` if a room is at this exploration.
    pub fn state(&self, guest: Option<&str>, people: Option<Vec<String>>) -> messages::Game {
        let exploration = self.dialogue.exploration();
        let host = guest.is_none().then(|| Host {
            id: self.id.clone(),
            title: saved::title(exploration),
            file: exploration
                .home()
                .path()
                .map(|path| path.display().to_string())
                .unwrap_or_default(),
            objections: self.visible_objections(people.is_some()),
            provenance: self.dialogue.opening(),
            warning: words::torn(exploration),
            proposals: self.proposals,
            latest: exploration.log().len(),
            undoable: exploration.interpreter(None).latest(),
            refuted: self.dialogue.last_refuted(),
            can_refresh: App::is_fetched(&exploration.journal().data)
                && exploration.home().is_saved(),
            can_turn: can_turn(&exploration.journal().data).is_ok(),
            mode: exploration.situation().mode(),
            offers_values: self.dialogue.offers_values(),
            entities: exploration.journal().data.holds_entities(),
        });
        let asked = Names {
            exploration: self.name(),
            question: self.prompt.question.as_ref().map(|card| card.evidence.id.clone()),
        };
        let stamp = format!(
            "{} {:?} {:?}",
            asked.exploration,
            asked.question,
            host.as_ref().map(|own| (self.about.answers, own.mode))
        );
        messages::Game {
            prompt: self.prompt.clone(),
            asked,
            stamp,
            about: self.about.clone(),
            room: people.map(|people| self.room(guest, people)),
            host,
        }
    }

    pub fn answer(&mut self, mut submission: Submission, by: Attribution) -> Result<Effect> {
        // Many pages share this dialogue, so none can rely on what it showed last.
        submission.question =
            submission.question.or(submission.answer.needs_question().then(String::new));
        self.catch_up();
        let result = self.dialogue.submit(submission, by);
        self.refresh();
        match result {
            Ok(outcome) => Ok((self.dialogue.receipt(&outcome), None)),
            Err(error) => error
                .conflict()
                .map(|conflict| (None, Some(self.dialogue.conflict(conflict))))
                .ok_or(error.into()),
        }
    }
}
