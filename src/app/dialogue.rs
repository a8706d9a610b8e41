//! An exploration with its endpoint behind it, and one expert in front. No question waits for the network.

use std::time::Duration;

use super::counter::Counter;
use super::counts::outsiders;
use super::error::{Error, usage};
use super::network::Need;
use super::pager::Pager;
use super::protocol::{Card, Done, EXAMPLES, Prompt, Submission};
use super::settings::App;
use crate::explore::{
    self, Answer, Attribution, Completeness, Explanation, Exploration, Mode, Motive, Outcome,
    Outsider, Question, Record, Settings, Subject, completeness,
};
use crate::model::{Attribute, Item, ItemId, Message, Path, Rule, Snapshot};
use crate::report::RuleFields;
use crate::report::words::{self, Words};

pub struct Dialogue {
    app: App,
    exploration: Exploration,
    /// Only a sample has one.
    counter: Option<Counter>,
    /// The question that the expert saw last, and how many answers had moved it by then.
    shown: Option<(Option<Rule>, usize)>,
    /// Whether they have been told that the good questions have run out.
    has_run_out: bool,
    pub(super) pager: Pager,
}

impl Dialogue {
    pub(super) fn new(app: &App, exploration: Exploration) -> Self {
        let data = &exploration.journal().data;
        let counter = (!data.provenance().is_whole()).then(|| Counter::new(app, data));
        Self {
            app: app.clone(),
            exploration,
            counter,
            shown: None,
            has_run_out: false,
            pager: Pager::default(),
        }
    }

    pub fn app(&self) -> &App {
        &self.app
    }

    /// Sends progress and notices to another front end from now on.
    pub fn speak_through(&mut self, app: &App) {
        self.app = app.clone();
    }

    pub fn exploration(&self) -> &Exploration {
        &self.exploration
    }

    pub fn exploration_mut(&mut self) -> &mut Exploration {
        &mut self.exploration
    }

    pub fn words(&self) -> Words<'_> {
        Words(self.exploration.view().snapshot())
    }

    /// How many answers have led to another question.
    pub fn moves(&self) -> usize {
        self.exploration.log().moves(self.exploration.perspective()).count()
    }

    /// What to say before the first question: the provenance, and what is withheld.
    pub fn opening(&self) -> Vec<String> {
        let (words, (attributes, withheld)) =
            (Words(&self.exploration.journal().data), self.exploration.situation().withheld());
        let withheld = words
            .withheld(&Vec::from_iter(withheld.sensitive.iter().map(|m| attributes[m].clone())));
        words.provenance().into_iter().chain(withheld.map(|note| self.app.worded(note))).collect()
    }

    /// The next question with the best counts at hand, which the expert is about to see.
    pub fn question(&mut self) -> Result<Option<Question>, Error> {
        self.collect(Duration::ZERO)?;
        self.counter
            .iter_mut()
            .try_for_each(|counter| counter.look_ahead(&self.app, &mut self.exploration))?;
        let question = self.exploration.question()?;
        self.shown = Some((question.as_ref().map(|own| own.evidence.rule.clone()), self.moves()));
        Ok(question)
    }

    /// What to say if this is the first weak question of the dialogue.
    pub fn notice(&mut self, motive: Motive) -> Option<String> {
        let is_first = motive == Motive::Weak && !std::mem::replace(&mut self.has_run_out, true);
        is_first.then(|| self.run_out())
    }

    /// Sums up, for when the good questions have run out.
    pub fn run_out(&self) -> String {
        self.words().run_out(
            self.exploration.accepted(),
            self.exploration.missing(),
            self.offers_values(),
        )
    }

    /// Whether the dialogue can go on with questions about values.
    pub fn offers_values(&self) -> bool {
        let (situation, data) = (self.exploration.situation(), &self.exploration.journal().data);
        situation.mode() != Mode::Values
            && situation.perspective.subject == Subject::Attributes
            && App::can_have_values(data)
    }

    /// Asks other questions from now on. Every answer stands.
    pub fn switch(&mut self, mode: Mode) -> Result<(), Error> {
        if mode == Mode::Values {
            self.app.store_values(&mut self.exploration)?;
        }
        let settings = Settings { mode, ..Settings::clone(&self.exploration.journal().settings) };
        if settings != *self.exploration.journal().settings {
            self.has_run_out = false;
            self.exploration.store(Record::Settings(settings))?;
        }
        Ok(())
    }

    /// The same with up to `examples` items against it, or else what has been established.
    pub fn prompt(&mut self, examples: usize) -> Result<Prompt, Error> {
        let subject = self.exploration.perspective().subject;
        let Some(Question { evidence, motive, gain, constrained, class, prospect }) =
            self.question()?
        else {
            let completeness = completeness(&mut self.exploration)?;
            let done = Done {
                answers: self.exploration.log().len(),
                rules: self.exploration.accepted(),
                missing: self.exploration.missing(),
                has_values: self.offers_values(),
                complete: completeness == Completeness::Complete,
                completeness: Some(completeness),
                sentence: words::completeness(completeness),
                subject,
                stuck: None,
            };
            return Ok(Prompt { question: None, done: Some(done) });
        };
        let (notice, examples, words) =
            (self.notice(motive), self.exploration.examples(examples)?, self.words());
        let card = Card {
            sentence: words.question(&evidence.rule),
            full_sentence: words.full_question(&evidence.rule),
            coverage: words.extent(&evidence),
            because: words.motive(motive, &evidence, gain),
            caution: words::caution(prospect),
            weak: motive == Motive::Weak,
            notice,
            class,
            whole_scope_unknown: self.why_unknown(&evidence.rule).filter(|_| !evidence.exact),
            evidence: RuleFields::new(words.0, &evidence, examples),
            motive,
            gain,
            constrained,
            subject,
        };
        Ok(Prompt { question: Some(card), done: None })
    }

    /// The prompt after an answer. It cannot fail, since an error would say that nothing was stored.
    pub fn next_prompt(&mut self) -> Prompt {
        let stuck = |cause: String| {
            Some(Done { sentence: cause.clone(), stuck: Some(cause), ..Done::default() })
        };
        self.prompt(EXAMPLES)
            .unwrap_or_else(|error| Prompt { question: None, done: stuck(self.app.worded(&error)) })
    }

    /// Stores the counts that have arrived, waiting up to `time`. Returns the rules with news.
    pub fn collect(&mut self, time: Duration) -> Result<Vec<Rule>, Error> {
        self.counter
            .as_mut()
            .map_or(Ok(Vec::new()), |counter| counter.collect(&mut self.exploration, time))
    }

    /// Why the whole scope's counts for `rule` cannot be had, if they cannot.
    pub fn why_unknown(&self, rule: &Rule) -> Option<String> {
        self.counter.as_ref()?.why_unknown(rule).map(|cause| self.app.worded(Message::clone(cause)))
    }

    pub fn why(&self, rule: &str) -> Result<Explanation, Error> {
        Ok(self.exploration.why(&self.exploration.view().find_rule(rule)?)?)
    }

    /// Goes from attributes to objects, or back.
    pub fn turn(&mut self) -> Result<(), Error> {
        Ok(self.exploration.look(self.exploration.perspective().turned())?)
    }

    /// Fails unless the question with this id is the current one, given what other processes have stored.
    pub fn check_current(&mut self, id: Option<&str>) -> Result<(), Error> {
        self.exploration.catch_up()?;
        let current = self.exploration.upcoming(1)?.pop().map(|rule| rule.id().to_string());
        if current.as_deref() == id { Ok(()) } else { Err(explore::Error::Stale.into()) }
    }

    /// Fails if the answer would not mean what its sender meant. One that names no question is about
    /// the one shown last, and an undo without a number about the last answer by then.
    pub fn check_fresh(
        &mut self,
        Submission { answer, question, .. }: &Submission,
    ) -> Result<(), Error> {
        self.exploration.catch_up()?;
        match (question, self.shown.clone()) {
            (Some(id), _) => self.check_current(Some(id)),
            (None, shown) if answer.needs_question() => {
                self.check_current(shown.and_then(|own| Some(own.0?.id().to_string())).as_deref())
            }
            (None, Some((_, moves)))
                if *answer == (Answer::Undo { number: None }) && moves != self.moves() =>
            {
                Err(explore::Error::Stale.into())
            }
            _ => Ok(()),
        }
    }

    /// Checks and stores an answer, first fetching an item or attribute that the data lacks.
    /// `by` gives whatever the submission does not say about its origin.
    pub fn submit(&mut self, submission: Submission, by: Attribution) -> Result<Outcome, Error> {
        self.check_fresh(&submission)?;
        let Submission { mut answer, resolve, expert, reason, .. } = submission;
        let is_wider = match &answer {
            Answer::Add { attributes } => self.app.widen(&mut self.exploration, attributes)?,
            other => self.app.add_values(&mut self.exploration, &other.names())?,
        };
        self.counter.iter_mut().filter(|_| is_wider).for_each(|counter| counter.at_hand.clear());
        let (value, names) = (answer.paired_value().map(str::to_owned), answer.names());
        if let Answer::Done { item, value: Some(value), .. }
        | Answer::Later { item, value: Some(value), .. } = &answer
            && names.iter().any(|name| Path::is_meant(name))
        {
            self.admit(item, Some(value), &names)?;
        }
        if let Some(name) = answer.item_mut() {
            *name = self.admit(name, value.as_deref(), &names)?;
        }
        let (by, before) =
            (Attribution { expert: expert.or(by.expert), reason, ..by }, self.moves());
        let outcome = self.exploration.answer(&answer, &resolve, &by)?;
        let own = self.moves() - before;
        self.shown.iter_mut().for_each(|(_, moves)| *moves += own);
        Ok(outcome)
    }

    /// Lets `answer` name an item that came with the counts. It sends nothing.
    pub fn admit_at_hand(&mut self, answer: &mut Answer) -> Result<(), Error> {
        let value = answer.paired_value().map(str::to_owned);
        let name = answer.item_mut().map(|name| Item::join(Item::split(name).0, value.as_deref()));
        let outsider = name.and_then(|name| self.counter.as_mut()?.at_hand.remove(&name));
        Ok(outsider
            .into_iter()
            .try_for_each(|own| self.exploration.store(Record::Outsider(own)))?)
    }

    /// Makes sure that answers can name an item outside the sample, or its pair with `value` under
    /// the attributes with these `names`. Gives the name that it has now.
    pub(super) fn admit(
        &mut self,
        name: &str,
        value: Option<&str>,
        names: &[String],
    ) -> Result<String, Error> {
        let Some(item) = ItemId::parse(Item::split(name).0).filter(|_| self.counter.is_some())
        else {
            return Ok(name.into());
        };
        let name = Item::join(&item.to_string(), value);
        if self.exploration.journal().knows_item(&name)? {
            return Ok(name);
        }
        let outsider = match self.counter.as_mut().and_then(|own| own.at_hand.remove(&name)) {
            Some(outsider) => outsider,
            None => self.fetch_outsider(item, value, names)?,
        };
        let name = outsider.item.name();
        Ok(self.exploration.store(Record::Outsider(outsider)).map(|()| name)?)
    }

    fn fetch_outsider(
        &mut self,
        item: ItemId,
        value: Option<&str>,
        names: &[String],
    ) -> Result<Outsider, Error> {
        let (asked, data) = (self.exploration.upcoming(1)?, &self.exploration.journal().data);
        let named = names.iter().filter_map(|name| data.find_attribute(name).ok());
        let all = self
            .exploration
            .explored()
            .into_iter()
            .chain(named)
            .chain(asked.iter().flat_map(Rule::attributes).cloned());
        let paths = Vec::from_iter(all.filter(|own| own.path().is_some() && value.is_some()));
        let holds_paths = |own: &&Snapshot| {
            paths.iter().filter_map(Attribute::path).all(|path| own.holds_path(path))
        };
        let fetched = match self
            .pager
            .items(data)
            .filter(|own| own.items().contains(item.0))
            .filter(holds_paths)
        {
            Some(listed) => listed.restricted(&[item.0].into(), listed.provenance().clone()),
            None => {
                let service = self.app.service_for(data, Need::Background)?;
                let (like, items) = (data.provenance().asking(&paths), [item]);
                self.app.ask(&service, |remote| remote.fetch_items(&like, &items))?
            }
        };
        let found = outsiders(&fetched, &paths, &[Item::join(&item.to_string(), value)])?;
        match (found.into_iter().next(), value) {
            (None, _) => {
                usage(format!("{item} is not in this exploration's scope. Name an item that is"))
            }
            (Some(own), Some(_)) if own.item.value.is_none() => {
                Err(explore::Refusal::NoSuchPair(own.item.id, Vec::new()).into())
            }
            (Some(own), _) => Ok(own),
        }
    }
}
