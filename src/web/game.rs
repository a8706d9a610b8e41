//! The open exploration, with the question on the table and the votes on it.

use anyhow::{Result, bail};
use implicata::app::{EXAMPLES, Error, Request, Session};
use implicata::explore::{
    self, Action, Answer, Attribution, Ballot, Choice, Conflict, Entry, Exploration, Vote,
};
use implicata::model::Rule;
use implicata::report::words::{self, Words};
use serde_json::{Value, json};

use super::api::Stale;

const MAX_REASON: usize = 500;

pub struct Game {
    pub session: Session,
    pub ballot: Ballot,
    pub question: Option<Rule>,
    /// What everyone may see. A room asks for it far more often than it changes.
    card: Value,
}

impl Game {
    pub fn new(session: Session) -> Result<Self> {
        let mut game =
            Self { session, ballot: Ballot::default(), question: None, card: Value::Null };
        game.refresh()?;
        Ok(game)
    }

    pub fn exploration(&self) -> &Exploration {
        self.session.exploration()
    }

    pub fn words(&self) -> Words<'_> {
        Words(self.exploration().view().snapshot())
    }

    fn refresh(&mut self) -> Result<()> {
        // Whatever fails below, no old question stays on the table.
        (self.question, self.card) = (None, json!({}));
        let state = self.session.state(EXAMPLES);
        let mut card =
            state.as_ref().map_or_else(|error| json!({"stuck": error.to_string()}), Value::clone);
        self.question = serde_json::from_value(card["question"].clone()).ok();
        self.ballot.follow(self.session.exploration_mut(), self.question.as_ref());
        let (exploration, words) = (self.exploration(), self.words());
        let view = exploration.view();
        let attributes =
            view.attributes().iter().map(|id| json!({"id": id, "label": words.0.label(id)}));
        // Guests see this, and a reason may name a file.
        let last = exploration
            .moves()
            .rfind(|entry| entry.subject == exploration.subject())
            .map(|entry| Entry { by: Attribution::default(), ..entry.clone() });
        card["about"] = json!({
            "noun": words.noun(),
            "language": words.0.provenance().language,
            "attributes": Vec::from_iter(attributes),
            "closed_world": exploration.settings().closed_world,
            "subject": exploration.subject(),
            "items": words.0.items().len(),
            "answers": exploration.moves().count(),
            "rules": exploration.rules().len(),
            "missing": exploration.missing(),
            "within": words.within(),
            "last": last.map(|entry| match entry.action { Action::Undo { .. } => "took an answer back".into(), _ => words.entry(&entry) }),
        });
        self.card = card;
        Ok(state.map(drop)?)
    }

    /// Takes in background counts and other processes' answers. Returns whether there were any.
    pub fn catch_up(&mut self) -> bool {
        let counted =
            self.session.collect(std::time::Duration::ZERO).is_ok_and(|rules| !rules.is_empty());
        // A file that cannot be read shows in the error of the next answer.
        let has_news = self.session.exploration_mut().catch_up().unwrap_or(false) || counted;
        if has_news {
            let _ = self.refresh();
        }
        has_news
    }

    /// Names the question. A vote counts only under the stamp of the current one.
    fn question_stamp(&self) -> String {
        let file = self.exploration().path().map(|path| path.as_os_str().as_encoded_bytes());
        let question = self.question.as_ref().map(|rule| rule.id().to_string()).unwrap_or_default();
        format!(
            "{:08x}-{:?}-{question}",
            crc32fast::hash(file.unwrap_or_default()),
            self.exploration().subject()
        )
    }

    /// Names the question and all answers before it, so that no answer or undo counts twice.
    fn stamp(&self) -> String {
        format!("{}-{}", self.question_stamp(), self.exploration().moves().count())
    }

    pub fn state(&self, guest: Option<&str>, people: &[String]) -> Value {
        let mut state = self.card.clone();
        let shown = |vote: &Vote| {
            let objection = self.ballot.objection(&vote.name);
            let page = vote.item.as_ref().and_then(|id| self.words().0.page(id));
            json!({"name": vote.name, "choice": vote.choice, "words": self.words().vote(vote), "parts": vote.parts, "url": page, "objection": objection, "set_aside": vote.item.is_some() && objection.is_none()})
        };
        let person =
            |name: &String| json!({"name": name, "voted": self.ballot.vote(name).is_some()});
        let mut votes = self.ballot.revealed().map(Vec::from_iter);
        votes.iter_mut().for_each(|votes| {
            votes.sort_by_key(|vote| (vote.item.is_none(), vote.choice != Choice::No))
        });
        state["room"] = json!({
            "people": Vec::from_iter(people.iter().map(person)),
            "votes": votes.map(|votes| Vec::from_iter(votes.into_iter().map(shown))),
            "own": guest.and_then(|name| self.ballot.vote(name)).map(shown),
        });
        state["stamp"] = if guest.is_some() { self.question_stamp() } else { self.stamp() }.into();
        if guest.is_none() {
            let exploration = self.exploration();
            state["host"] = json!({
                "file": exploration.path().map(|path| path.display().to_string()),
                "provenance": Words::opening(exploration),
                "warning": words::torn(exploration),
                "proposals": exploration.proposals().len(),
                "latest": exploration.entries().len(),
                "can_turn": exploration.cannot_turn().is_none(),
                "entities": exploration.data().holds_entities(),
            });
        }
        state
    }

    pub fn answer(&mut self, stamp: &str, request: Request, expert: Option<&str>) -> Result<Value> {
        self.catch_up();
        if stamp != self.stamp() {
            bail!(Stale);
        }
        let reply = match request {
            Request::Answer(answer, by) => {
                self.commit(answer, Attribution { expert: expert.map(str::to_owned), ..by })
            }
            Request::Turn => self.session.respond(request, None).map(|_| json!({})),
            _ => bail!("that is no answer"),
        };
        // The answer is stored even if no next question can be found, which the card then says.
        let _ = self.refresh();
        Ok(reply?)
    }

    fn commit(&mut self, mut answer: Answer, by: Attribution) -> Result<Value, Error> {
        let votes = self.ballot.admit(self.session.exploration_mut(), &answer).map_err(Error::from);
        match votes
            .and_then(|votes| self.session.answer(answer.clone(), &Attribution { votes, ..by }))
        {
            Ok(outcome) => {
                let (exploration, words) = (self.exploration(), self.words());
                let entry = &exploration.entries()[outcome.number - 1];
                Ok(json!({"stored": {
                    "words": words.outcome(entry, &outcome, exploration.mode()),
                    "reopened": Vec::from_iter(outcome.reopened.iter().take(10).map(|rule| words.rule(rule))),
                    "refuted": entry.refuted().map(|rule| json!({"rule": rule.to_string(), "premise": rule.premise})),
                }}))
            }
            Err(Error::Explore(explore::Error::Conflict(conflict))) => {
                // The way out may change the question, and the answer must keep its meaning.
                self.question.iter().for_each(|question| answer.pin(question));
                Ok(json!({"conflict": self.conflict(&conflict), "pinned": answer}))
            }
            Err(error) => Err(error),
        }
    }

    fn conflict(&self, conflict: &Conflict) -> Value {
        let (words, entries) = (self.words(), self.exploration().entries());
        let way = |(words, answer): (String, Answer)| json!({"words": words, "replaces": conflict.is_replaced_by(&answer, entries.len()), "answer": answer});
        json!({
            "witness": words.witness(&conflict.witness),
            "chain": Vec::from_iter(conflict.witness.chain.iter().map(|step| words.step(step))),
            "ways": Vec::from_iter(words.ways_out(conflict, entries).into_iter().map(way)),
        })
    }

    pub fn vote(&mut self, stamp: &str, name: &str, request: Request) -> Result<Value> {
        if stamp != self.question_stamp() {
            bail!(Stale);
        }
        let Request::Answer(mut answer, by) = request else { bail!("a vote is yes, no or unsure") };
        let reason = by
            .reason
            .map(|reason| words::inert(reason.trim()).into_owned())
            .filter(|reason| !reason.is_empty());
        if reason.as_ref().is_some_and(|reason| reason.chars().count() > MAX_REASON) {
            bail!("a reason may have {MAX_REASON} characters at most. Shorten it");
        }
        self.session.admit_at_hand(&mut answer)?;
        match self.ballot.cast(self.session.exploration_mut(), name, &answer, reason) {
            Err(explore::Error::Conflict(conflict)) => {
                bail!(
                    "the accepted rules exclude that counterexample: {}",
                    self.words().chain(&conflict.witness.chain)
                )
            }
            other => Ok(other.map(|()| json!({}))?),
        }
    }

    /// Lets the host act on the votes, unless the question has changed.
    pub fn moderate(&mut self, stamp: &str, act: impl FnOnce(&mut Ballot)) -> Result<Value> {
        if stamp != self.stamp() {
            bail!(Stale);
        }
        act(&mut self.ballot);
        Ok(json!({}))
    }
}
