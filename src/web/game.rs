//! The open exploration, with the question on the table and the votes on it.

use anyhow::{Context, Result, bail};

use super::messages::{self, About, Host, Names, Objection, Room};
use crate::app::{App, ConflictCard, Dialogue, Error, Prompt, Receipt, Submission};
use crate::explore::{self, Action, Attribution, Ballot, Choice, Entry, Origin, Vote, can_turn};
use crate::report::words;

pub struct Game {
    pub dialogue: Dialogue,
    pub ballot: Ballot,
    /// What everyone may see. A room asks for it far more often than it changes.
    prompt: Prompt,
    about: About,
}

/// What became of a request. It has at most one of these.
pub type Effect = (Option<Receipt>, Option<ConflictCard>);

impl Game {
    pub fn new(mut dialogue: Dialogue) -> Result<Self> {
        dialogue.question()?;
        let mut game = Self {
            dialogue,
            ballot: Ballot::default(),
            prompt: Prompt::default(),
            about: About::default(),
        };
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
        self.ballot
            .follow(exploration, self.prompt.question.as_ref().map(|card| &card.evidence.rule));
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
            language: words.0.provenance().language.clone(),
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

    pub fn file(&self) -> String {
        self.dialogue
            .exploration()
            .home()
            .path()
            .map(|path| path.display().to_string())
            .unwrap_or_default()
    }

    /// It names the exploration and its direction, without telling guests where the file is.
    pub fn name(&self) -> String {
        format!("{:08x}-{:?}", crc32fast::hash(self.file().as_bytes()), self.about.subject)
    }

    pub fn state(&self, guest: Option<&str>, people: Vec<String>) -> messages::Game {
        let (exploration, words) = (self.dialogue.exploration(), self.dialogue.words());
        let shown = |vote: &Vote| {
            let (Vote { name, choice, parts, item, .. }, objection) =
                (vote.clone(), self.ballot.objection(&vote.name).is_some());
            let (url, set_aside) = (
                item.as_ref().and_then(|name| words.0.page(crate::model::Item::split(name).0)),
                item.is_some() && !objection,
            );
            messages::Vote {
                name,
                choice,
                words: words.vote(vote),
                parts,
                url,
                objection,
                set_aside,
            }
        };
        let mut votes = self.ballot.revealed().map(Vec::from_iter);
        votes.iter_mut().for_each(|votes| {
            votes.sort_by_key(|vote| (vote.item.is_none(), vote.choice != Choice::No))
        });
        let room = Room {
            people: people
                .into_iter()
                .map(|name| (name.clone(), self.ballot.vote(&name).is_some()))
                .collect(),
            votes: votes.map(|votes| votes.into_iter().map(shown).collect()),
            own: guest.and_then(|name| self.ballot.vote(name)).map(shown),
        };
        let host = guest.is_none().then(|| Host {
            file: self.file(),
            provenance: self.dialogue.opening(),
            warning: words::torn(exploration),
            proposals: exploration.log().proposals(self.about.subject).len(),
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
            room,
            host,
        }
    }

    pub fn answer(&mut self, mut submission: Submission, by: Attribution) -> Result<Effect> {
        // Many pages share this dialogue, so none can rely on what it showed last.
        submission.question =
            submission.question.or(submission.answer.needs_question().then(String::new));
        self.catch_up();
        self.dialogue.check_fresh(&submission)?;
        let votes = self
            .ballot
            .admit(self.dialogue.exploration(), &submission.answer, &submission.resolve)
            .map_err(Error::from);
        let result =
            votes.and_then(|votes| self.dialogue.submit(submission, Attribution { votes, ..by }));
        self.refresh();
        match result {
            Ok(outcome) => Ok((self.dialogue.receipt(&outcome), None)),
            Err(error) => error
                .conflict()
                .map(|conflict| (None, Some(self.dialogue.conflict(conflict))))
                .ok_or(error.into()),
        }
    }

    pub fn commit(
        &mut self,
        Objection { question, name, resolve }: Objection,
        by: Attribution,
    ) -> Result<Effect> {
        self.dialogue.check_current(question.as_deref())?;
        let answer =
            self.ballot.objection(&name).context("that counterexample has been withdrawn")?.clone();
        let origin = Some(Origin::Vote {
            reason: self.ballot.vote(&name).and_then(|vote| vote.reason.clone()),
            name,
        });
        self.answer(Submission { question, resolve, ..answer.into() }, Attribution { origin, ..by })
    }

    pub fn vote(
        &mut self,
        name: &str,
        Submission { mut answer, question, reason, .. }: Submission,
    ) -> Result<()> {
        self.catch_up();
        self.dialogue.check_current(question.as_deref())?;
        self.dialogue.admit_at_hand(&mut answer)?;
        let reason = reason
            .map(|reason| words::inert(reason.trim()).into_owned())
            .filter(|reason| !reason.is_empty());
        match self.ballot.cast(self.dialogue.exploration(), name, &answer, reason) {
            Err(explore::Error::Conflict(conflict)) => {
                bail!(
                    "the accepted rules exclude that counterexample: {}",
                    self.dialogue.words().chain(&conflict.clashes[0].witness.chain)
                )
            }
            other => Ok(other?),
        }
    }
}
