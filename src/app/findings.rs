//! What a dialogue shows beside its question. Every front end lays out the same things.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::dialogue::Dialogue;
use super::error::Error;
use super::learn::{Repair, repair};
use super::protocol::Offer;
use super::rules::{add_details, add_expected};
use super::settings::App;
use crate::analysis::{Evidence, Example, Gap, Listing};
use crate::explore::{
    self, Action, Answer, Background, Clash, Conflict, Entry, Exploration, Mode, Outcome, Refusal,
    Summary,
};
use crate::fca::ObjectSet;
use crate::model::{AnswerNumber, Attribute, Item, ItemId, ItemKey, Needle, Rule, View};
use crate::report::words::{self, Words};
use crate::report::{Format, Report, RuleFields, listed};

/// The most clashes of a conflict that a person is shown at once.
const CLASHES: usize = 10;
/// The most reopened questions that are named, and the most attributes that complete a text.
const REOPENED: usize = 3;
const COMPLETIONS: usize = 6;
/// The most items that one search lists.
const MAX_LISTED: usize = 500;

/// What a stored answer did.
#[derive(Serialize, JsonSchema)]
pub struct Receipt {
    pub words: String,
    pub reopened: Vec<String>,
    /// Whether it refuted a rule of which a narrower one may hold.
    pub has_refuted: bool,
}

/// A rule that an answer refuted.
#[derive(Serialize, JsonSchema)]
pub struct Refuted {
    #[serde(flatten)]
    pub rule: Rule,
    pub written: String,
    pub sentence: String,
}

#[derive(Serialize, JsonSchema)]
pub struct ConflictCard {
    pub clashes: Vec<ClashCard>,
    pub total: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct ClashCard {
    pub witness: String,
    pub chain: Vec<String>,
    /// Each answer that would remove it, in words and as such.
    pub ways: Vec<(String, Answer)>,
}

/// An entry of the log, with what a person needs in order to judge it.
#[derive(Serialize, JsonSchema)]
pub struct EntryCard {
    #[serde(flatten)]
    #[schemars(with = "Numbered")]
    pub entry: Entry,
    pub words: String,
    /// The page of its item.
    pub url: Option<String>,
    pub dissent: Vec<String>,
    /// For an accepted rule: its two sides in words, its written form, and its counts.
    pub sides: Option<[String; 2]>,
    pub written: Option<String>,
    pub tally: Option<String>,
    pub refuted: Option<Refuted>,
    /// For a proposal: the evidence, as lines that may have a link.
    pub case: Vec<(String, Option<String>)>,
    /// For a proposal: what keeps it from being confirmed as it is.
    pub clash: Option<String>,
}

/// What a page reads of an entry.
#[derive(JsonSchema)]
struct Numbered {
    #[schemars(rename = "number")]
    _number: AnswerNumber,
}

/// The entries of a worklist that share their attribute and reason.
#[derive(Serialize, JsonSchema)]
pub struct Group {
    pub attribute: Attribute,
    pub label: String,
    pub because: String,
    pub held: String,
    /// The latest answer that it rests on.
    pub latest: Option<AnswerNumber>,
    pub total: usize,
    pub items: Vec<Item>,
}

/// What is recorded and answered about one item. Attributes come with their labels.
#[derive(Serialize)]
pub struct ItemCard {
    #[serde(flatten)]
    item: Item,
    has: BTreeMap<String, String>,
    no_value: BTreeMap<String, String>,
    not_recorded: BTreeMap<String, String>,
    /// For each property, the values that the data holds.
    values: BTreeMap<String, Vec<String>>,
    answers: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct ItemSearch {
    /// Part of a label, or an id.
    #[serde(default)]
    pub text: String,
    pub limit: usize,
    /// The rule that the items speak against, if not the question.
    pub rule: Option<String>,
    /// Whether to search all items.
    #[serde(default)]
    pub all: bool,
}

impl App {
    /// What the exploration has established. Programs and complete mode get the canonical basis
    /// of its rules unasked.
    pub fn report(
        exploration: &mut Exploration,
        format: Format,
        basis: bool,
    ) -> Result<Report, Error> {
        let basis =
            basis || format == Format::Json || exploration.situation().mode() == Mode::Complete;
        let exceptions = Background::of(exploration).exceptions;
        let summary = Summary::of(exploration, |view, rules| {
            add_expected(view, rules, None).and_then(|()| add_details(view, rules, &exceptions))
        })?;
        Ok(Report::exploration(exploration, summary, exceptions, basis))
    }
}

impl Dialogue {
    pub fn receipt(&self, outcome: &Outcome) -> Option<Receipt> {
        let (words, journal) = (self.words(), self.exploration().journal());
        let entry = self.exploration().log().get(outcome.number)?;
        let mut reopened =
            Vec::from_iter(outcome.reopened.iter().take(REOPENED).map(|rule| words.rule(rule)));
        let more = outcome.reopened.len() - reopened.len();
        reopened.extend((more > 0).then(|| format!("{more} more")));
        Some(Receipt {
            words: words.outcome(entry, outcome, journal),
            reopened,
            has_refuted: entry.refuted().is_some()
                && self.exploration().situation().mode() != Mode::Complete,
        })
    }

    fn refuted(&self, entry: &Entry) -> Option<Refuted> {
        let rule = entry.refuted()?;
        Some(Refuted {
            written: rule.to_string(),
            sentence: self.words().full_question(&rule),
            rule,
        })
    }

    /// The rule that was refuted last.
    pub fn last_refuted(&self) -> Option<Refuted> {
        self.exploration().in_force().into_iter().rev().find_map(|entry| self.refuted(entry))
    }

    /// Some attributes whose label or id holds `text`, as they are written in a rule.
    pub fn complete(&self, text: &str) -> Vec<String> {
        let (view, needle, words) = (self.exploration().view(), Needle::new(text), self.words());
        let all = Attribute::distinct(view.attributes().iter().chain(words.0.attributes()));
        let mut found = Vec::from_iter(
            all.iter().map(|own| words.in_rule(own)).filter(|own| needle.is_in(own)),
        );
        found.sort_by_key(String::len);
        found.truncate(COMPLETIONS);
        found
    }

    pub fn conflict(&self, conflict: &Conflict) -> ConflictCard {
        let (words, log) = (self.words(), self.exploration().log());
        let undo = |entry: &Entry| {
            (
                format!("undo answer {}: {}", entry.number, words.entry(entry)),
                Answer::Undo { number: Some(entry.number) },
            )
        };
        let excuse = |item: &Item, attribute: &Attribute| {
            let text = format!(
                "make {} an exception, excused from {}",
                item.title(),
                words.0.label(attribute)
            );
            (text, Answer::exception(&item.name(), std::slice::from_ref(attribute)))
        };
        let card = |Clash { witness, answers, exceptions }: &Clash| {
            let excuses = witness
                .item
                .iter()
                .flat_map(|item| exceptions.iter().map(move |attribute| excuse(item, attribute)));
            let ways = answers
                .iter()
                .filter_map(|&number| log.get(number))
                .map(undo)
                .chain(excuses)
                .collect();
            ClashCard {
                witness: words.witness(witness),
                chain: witness.chain.iter().map(|step| words.step(step)).collect(),
                ways,
            }
        };
        ConflictCard {
            clashes: conflict.clashes.iter().take(CLASHES).map(card).collect(),
            total: conflict.total,
        }
    }

    pub fn entry(&self, entry: &Entry) -> Result<EntryCard, Error> {
        let (words, item) = (self.words(), entry.action.item());
        let mut card = EntryCard {
            entry: entry.clone(),
            words: words.entry_in(entry, self.exploration().journal()),
            url: item.and_then(|name| words.0.page(Item::split(name).0)),
            dissent: entry
                .dissent()
                .map(|vote| format!("{}: {}", vote.name, words.vote(vote)))
                .collect(),
            sides: None,
            written: None,
            tally: None,
            refuted: self.refuted(entry).filter(|_| !entry.proposed),
            case: Vec::new(),
            clash: None,
        };
        if let Action::Accept { rule } = &entry.action {
            let (view, fetched) = (
                self.exploration().state_for(rule).view(),
                self.exploration().journal().counts.get(rule),
            );
            let (view, own) = match view.implication(rule) {
                Ok(own) => (view.clone(), own),
                Err(_) => View::of_rule(view.snapshot(), rule)?,
            };
            let evidence = fetched.cloned().unwrap_or_else(|| Evidence::count(&view, &own));
            let tally =
                |counts| words::tally(counts) + if evidence.exact { "" } else { words.within() };
            (card.sides, card.written) = (Some(words.sides(rule)), Some(rule.to_string()));
            card.tally = (!words.0.items().is_empty()).then(|| tally(evidence.counts));
            if entry.proposed {
                let parts = evidence.rule.conclusion.iter().zip(&evidence.parts);
                card.case.extend(parts.map(|(attribute, &counts)| {
                    (format!("{}: {}", words.0.label(attribute), tally(counts)), None)
                }));
                card.case.extend(
                    Example::against(&view, &own, 3)?
                        .into_iter()
                        .map(|own| (format!("Against it: {}", own.item.title()), own.item.url)),
                );
            }
        } else if let Some(id) = item.filter(|_| entry.proposed) {
            card.case.extend(
                entry.question.iter().map(|rule| (format!("Against {}", words.rule(rule)), None)),
            );
            card.case.extend(card.url.iter().map(|url| (words.named(id), Some(url.clone()))));
        }
        Ok(card)
    }

    pub fn proposals(&self) -> Result<Vec<EntryCard>, Error> {
        let card = |entry: &Entry| {
            let clash = match self.exploration().rehearse(&Answer::Confirm { number: entry.number })
            {
                Err(explore::Error::Conflict(conflict)) => Some(self.words().conflict(&conflict)),
                Err(explore::Error::Refused(Refusal::Objection { .. })) => {
                    Some("a guest's counterexample refutes it".into())
                }
                _ => None,
            };
            Ok(EntryCard { clash, ..self.entry(entry)? })
        };
        self.exploration().proposals().into_iter().map(card).collect()
    }

    /// The worklist of the data at hand, with up to `limit` items of each group.
    pub fn groups(&self, limit: usize) -> Result<Vec<Group>, Error> {
        let (words, (view, mut worklist)) = (self.words(), self.exploration().worklist(None)?);
        Listing::default().apply(&view, &mut worklist)?;
        let group = |gaps: &[Gap]| {
            let (attribute, reason) = (gaps[0].lacks(&view), worklist.reason(&gaps[0]));
            let items =
                gaps.iter().take(limit.min(MAX_LISTED)).map(|gap| listed(&view, &worklist, gap));
            let steps =
                Vec::from_iter(reason.chain.iter().map(|step| words.clause_of(step, attribute)));
            Ok(Group {
                attribute: attribute.clone(),
                label: words.0.label(attribute),
                because: steps.join("; then "),
                held: words::held(reason.held),
                latest: reason.chain.iter().filter_map(|step| step.answer).max(),
                total: gaps.len(),
                items: items.collect::<Result<_, _>>()?,
            })
        };
        // An approval or a mark gives its entry a reason of its own.
        let kind =
            |gap: &Gap| (gap.attribute, &worklist.reason(gap).chain, worklist.reason(gap).held);
        worklist
            .gaps
            .chunk_by(|a, b| a.reason == b.reason || kind(a) == kind(b))
            .map(group)
            .collect()
    }

    pub fn offers(&self, asked: &Repair) -> Result<Vec<Offer>, Error> {
        let words = self.words();
        let offer = |own: &Evidence| Offer {
            evidence: RuleFields::new(words.0, own, Vec::new()),
            sentence: words.full_question(&own.rule),
        };
        Ok(repair(words.0, Some(self.exploration()), asked)?.iter().map(offer).collect())
    }

    /// An item in scope, fetched if the sample does not hold it.
    pub fn inspect(&mut self, name: &str) -> Result<ItemCard, Error> {
        let (name, exploration) = (self.admit(name, None, &[])?, self.exploration());
        let data = &exploration.journal().data;
        let (item, row) = match exploration.journal().outsiders.get(&name) {
            Some(outsider) => (outsider.item.clone(), outsider.row.clone()),
            None => data.find_item(&name).and_then(|key| Ok((data.item(key)?, data.row(key)?)))?,
        };
        let held = match (exploration.journal().outsiders.get(&name), ItemId::from_id(&item.id)) {
            (Some(outsider), _) => outsider.values.clone(),
            (None, item) => item.map(|own| data.values_of(own)).transpose()?.unwrap_or_default(),
        };
        let (mut absent, mut values, mut row) =
            (exploration.explored(), BTreeMap::<_, Vec<_>>::new(), row);
        row.add_derived(&absent, &held);
        for (property, value) in held {
            values.entry(property.to_string()).or_default().push(data.shown(&value)?.to_string());
        }
        absent.retain(|own| {
            own.path().is_none() && !row.has.contains(own) && !row.no_value.contains(own)
        });
        let [has, no_value, not_recorded] = [row.has, row.no_value, absent]
            .map(|side| side.iter().map(|own| (own.to_string(), data.label(own))).collect());
        let about = exploration.in_force().into_iter().filter(|entry| {
            entry
                .action
                .item()
                .is_some_and(|name| name == item.id || Item::split(name).0 == item.id)
        });
        Ok(ItemCard {
            answers: about.map(|entry| Words(data).entry(entry)).collect(),
            item,
            has,
            no_value,
            not_recorded,
            values,
        })
    }

    pub fn find_items(&mut self, search: &ItemSearch) -> Result<Vec<Example>, Error> {
        let (limit, text, exploration) =
            (search.limit.min(MAX_LISTED), search.text.trim(), self.exploration_mut());
        let is_question = search.rule.is_none() && !search.all;
        if is_question && text.is_empty() {
            return Ok(exploration.examples(limit)?);
        }
        // On a sample, the endpoint has supplied items that the data does not hold.
        let has_outsiders = is_question && !exploration.journal().data.provenance().is_whole();
        let mut found = exploration.examples(if has_outsiders { MAX_LISTED } else { 0 })?;
        let needle = Needle::new(text);
        found.retain(|own| {
            needle.is_in(&own.item.title()) || own.item.id.eq_ignore_ascii_case(text)
        });
        let rule = match &search.rule {
            Some(text) => exploration.view().find_rule(text)?,
            None => exploration.upcoming(is_question.into())?.pop().unwrap_or_default(),
        };
        let state = exploration.state_for(&rule);
        // An item that an answer has explained would only be refused.
        let known = state.view().implication(&rule).ok().filter(|_| !search.all);
        let (view, rule) = match &known {
            Some(own) => (state.view().clone(), own.clone()),
            None if search.all => View::of_rule(&exploration.journal().data, &rule)?,
            None => View::of_rule(exploration.view().snapshot(), &rule)?,
        };
        let (context, data) = (view.context(), view.snapshot());
        let within = view.keys(&match known {
            Some(_) => state.unnamed_against(&rule),
            None if search.all => ObjectSet::full(context.objects()),
            None => context.refuting(&rule),
        });
        let keys = if text.is_empty() {
            within.iter().take(limit).map(ItemKey).collect()
        } else {
            data.items_matching(text, &within, limit)?
        };
        for item in keys.into_iter().filter_map(|key| view.position(key)) {
            let mut example = Example::new(&view, &rule, item)?;
            example.lacks.retain(|own| {
                known.is_none() || view.index(own).is_none_or(|m| !state.is_settled(item, m))
            });
            found.extend(Some(example).filter(|new| found.iter().all(|own| own.item != new.item)));
        }
        found.truncate(limit);
        Ok(found)
    }
}
