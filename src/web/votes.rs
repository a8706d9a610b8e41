//! A game's votes: what guests and the host do with them, and what each may see.

use anyhow::{Context, Result, bail};

use super::game::{Effect, Game};
use super::messages::{self, Remark, Room, Voted};
use crate::app::{Error, Submission};
use crate::explore::{self, Attribution, Cast, Choice, Motion, Objection, Refusal};
use crate::model::Item;
use crate::report::words::inert;

fn is_meant(cast: &Cast, name: &str, question: &str) -> bool {
    cast.vote.name == name && cast.question.id().to_string() == question
}

impl Game {
    fn shown(&self, cast: &Cast) -> messages::Vote {
        let (words, vote) = (self.dialogue.words(), &cast.vote);
        let objection = self.objections.iter().find(|own| own.cast == *cast);
        messages::Vote {
            name: vote.name.clone(),
            question: cast.question.id().to_string(),
            rule: (self.question() != Some(&cast.question)).then(|| words.rule(&cast.question)),
            choice: vote.choice,
            words: words.vote(&explore::Vote { reason: None, ..vote.clone() }),
            reason: vote.reason.clone(),
            parts: vote.parts.clone(),
            url: vote.item.as_ref().and_then(|name| words.0.page(Item::split(name).0)),
            objection: objection.is_some_and(|own| !own.is_set_aside),
            set_aside: objection.is_some_and(|own| own.is_set_aside),
        }
    }

    /// Whether the host has yet to reveal the votes on the current question.
    fn is_secret(&self) -> bool {
        let exploration = self.dialogue.exploration();
        self.question().is_none_or(|own| {
            !exploration.journal().motions.is_revealed(own, exploration.perspective().subject)
        })
    }

    fn is_hidden(&self, objection: &Objection) -> bool {
        self.question() == Some(&objection.cast.question) && self.is_secret()
    }

    pub fn room(&self, guest: Option<&str>, people: Vec<String>) -> Room {
        let exploration = self.dialogue.exploration();
        let poll = self
            .question()
            .map(|own| exploration.journal().motions.poll(own, exploration.perspective().subject));
        let poll = poll.unwrap_or_default();
        let mut casts = Vec::from_iter(poll.values());
        casts.sort_by_key(|cast| (cast.vote.item.is_none(), cast.vote.choice != Choice::No));
        Room {
            people: people
                .into_iter()
                .map(|name| (name.clone(), poll.contains_key(&*name)))
                .collect(),
            has_votes: !poll.is_empty(),
            votes: (!self.is_secret())
                .then(|| casts.into_iter().map(|cast| self.shown(cast)).collect()),
            own: guest.and_then(|name| poll.get(name)).map(|cast| self.shown(cast)),
        }
    }

    /// Without a room there is nobody to keep a vote from.
    pub fn visible_objections(&self, has_room: bool) -> Vec<messages::Vote> {
        let visible = self.objections.iter().filter(|own| !(has_room && self.is_hidden(own)));
        visible.map(|own| self.shown(&own.cast)).collect()
    }

    /// The host's screen may be on a projector, so a refusal does not give a hidden vote away.
    pub fn veiled(&self, error: anyhow::Error, has_room: bool) -> anyhow::Error {
        let Some(Error::Explore(explore::Error::Refused(Refusal::Objection { name, .. }))) =
            error.downcast_ref()
        else {
            return error;
        };
        match has_room
            && self.objections.iter().any(|own| own.cast.vote.name == *name && self.is_hidden(own))
        {
            true => Refusal::HiddenObjection.into(),
            false => error,
        }
    }

    /// Changes the votes, and derives the objections again.
    fn amend(
        &mut self,
        change: impl FnOnce(&mut explore::Exploration) -> Result<(), explore::Error>,
    ) -> Result<()> {
        let result = change(self.dialogue.exploration_mut());
        self.objections = self.dialogue.exploration().objections();
        match result {
            Err(explore::Error::Conflict(conflict)) => {
                let chain = self.dialogue.words().chain(&conflict.clashes[0].witness.chain);
                bail!("the accepted rules exclude that counterexample: {chain}")
            }
            Err(explore::Error::Stale) => {
                self.refresh();
                Err(Error::from(explore::Error::Stale).into())
            }
            other => Ok(other?),
        }
    }

    pub fn vote(
        &mut self,
        name: &str,
        Submission { mut answer, question, reason, .. }: Submission,
    ) -> Result<()> {
        self.catch_up();
        self.dialogue.check_current(question.as_deref())?;
        self.dialogue.admit_at_hand(&mut answer)?;
        self.amend(|exploration| {
            exploration.cast(name, &answer, reason.map(|own| inert(own.trim()).into()))
        })
    }

    /// Gives a vote its reason, though the question may have moved on while it was typed.
    pub fn explain(&mut self, name: &str, Remark { question, reason }: &Remark) -> Result<()> {
        let exploration = self.dialogue.exploration();
        let cast = exploration
            .journal()
            .motions
            .casts(exploration.perspective().subject)
            .find(|own| is_meant(own, name, question));
        let cast = cast.context("vote first, and your reason goes with it")?.clone();
        self.amend(|exploration| exploration.explain(cast, inert(reason.trim()).into()))
    }

    pub fn reveal(&mut self, question: Option<&str>) -> Result<()> {
        self.catch_up();
        self.dialogue.check_current(question)?;
        let question = self.question().context("there is no question to vote on")?.clone();
        self.amend(|own| {
            own.record(Motion::Reveal { question, subject: own.perspective().subject })
        })
    }

    pub fn withdraw(&mut self, name: String) -> Result<()> {
        self.amend(|exploration| exploration.record(Motion::Withdraw { name }))
    }

    fn objection(&mut self, Voted { name, question, .. }: &Voted) -> Result<Objection> {
        self.catch_up();
        let found = self.objections.iter().find(|own| is_meant(&own.cast, name, question));
        found.cloned().context("that counterexample has been withdrawn or settled")
    }

    pub fn set_aside(&mut self, voted: &Voted, is_aside: bool) -> Result<()> {
        let explore::Vote { item, parts, .. } = self.objection(voted)?.cast.vote;
        let item = item.unwrap_or_default();
        self.amend(|exploration| {
            exploration.record(if is_aside {
                Motion::SetAside { item, parts }
            } else {
                Motion::Restore { item, parts }
            })
        })
    }

    pub fn commit(&mut self, voted: Voted, by: Attribution) -> Result<Effect> {
        let objection = self.objection(&voted)?;
        let answer = objection.answer().context("that vote names no counterexample")?;

        self.answer(Submission { resolve: voted.resolve, ..answer.into() }, by)
    }
}
