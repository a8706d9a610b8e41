//! Explorations by experts who worked apart: what all accept, what some accept, where they clash.

use std::collections::BTreeMap;

use serde::Serialize;

use super::error::{Error, Refusal, Witness};
use super::exploration::Exploration;
use super::log::{Action, Attribution, Entry, Home, Pending, Perspective, Settings, Subject, meet};
use super::state::{State, Status};
use crate::model::{Attribute, ItemId, OutputFile, PropertyId, Rule, Snapshot};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Agreement {
    /// The rule follows from everyone's rules.
    All,
    /// It follows from someone's, and nobody's answers rule it out.
    Some,
    /// Someone's counterexample rules it out, alone or together with other rules.
    Clash,
}

/// A rule with one conclusion that some expert accepted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Claim {
    #[serde(flatten)]
    pub rule: Rule,
    pub agreement: Agreement,
    pub accepted_by: Vec<String>,
    pub refuted_by: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub witness: Option<Witness>,
}

/// The comparison of several explorations, on the data of the first.
#[derive(Debug)]
pub struct Merge {
    pub experts: Vec<String>,
    pub claims: Vec<Claim>,
    /// The names of described objects on whose cells the experts differ. Each version is kept.
    pub disputed: Vec<String>,
    /// How many answers the first exploration's data contradicts, or lacks the attributes for.
    pub left_out: usize,
    /// The attributes that not every expert explored.
    pub unshared: Vec<Attribute>,
    /// Whether any has answers about objects, which are not merged.
    pub has_objects: bool,
    pub data: Snapshot,
    settings: Settings,
    /// Everyone's answers about cells.
    marks: Vec<Pending>,
    /// The entries that someone has marked as done or put off, and the proposals that wait for review.
    progress: Vec<Pending>,
    proposals: Vec<Pending>,
    /// The different values that were approved for each item and property.
    approvals: BTreeMap<(ItemId, PropertyId), Vec<Pending>>,
}

impl Merge {
    /// Compares explorations, each with its expert's name. There must be at least one.
    pub fn new(parts: &[(String, Exploration)]) -> Result<Self, Error> {
        let (first, explorations) = (parts[0].1.journal(), || parts.iter().map(|part| &part.1));
        if explorations()
            .any(|part| part.journal().settings.closed_world != first.settings.closed_world)
        {
            return Err(Refusal::MixedWorlds.into());
        }
        let explored = explorations().flat_map(|part| part.view().attributes());
        let attributes = Attribute::distinct(
            explored.filter(|a| first.data.records(a) || first.data.items().is_empty()),
        );
        let mut merge = Self {
            experts: parts.iter().map(|part| part.0.clone()).collect(),
            claims: claims(parts)?,
            disputed: Vec::new(),
            left_out: 0,
            unshared: attributes
                .iter()
                .filter(|a| explorations().any(|part| part.view().index(a).is_none()))
                .cloned()
                .collect(),
            has_objects: explorations()
                .flat_map(|part| part.log().iter())
                .any(|entry| entry.subject == Subject::Objects),
            data: first.data.clone(),
            settings: Settings { attributes, ..Settings::clone(&first.settings) },
            marks: Vec::new(),
            progress: Vec::new(),
            proposals: Vec::new(),
            approvals: BTreeMap::new(),
        };
        for (expert, part) in parts {
            part.states()
                .into_iter()
                .try_for_each(|state| merge.gather_marks(expert, part, state))?;
            merge.gather_approvals(expert, part);
            merge.gather_work(expert, part);
        }
        // An edit that one expert has made is made, though another has put it off.
        merge.progress.sort_by_key(|mark| matches!(mark.action, Action::Done { .. }));
        // A later answer moves a cell, and one expert's exception must not hide another's counterexample.
        merge.marks.sort_by_key(|mark| matches!(mark.action, Action::Counterexample { .. }));
        merge.try_together()?;
        Ok(merge)
    }

    fn is_usable(&self, action: &Action) -> bool {
        let is_usable = |own: &Attribute| match action.bears_on(true) {
            true => self.data.records(own),
            false => self.settings.attributes.contains(own),
        };
        action.attributes().all(is_usable)
    }

    fn gather_approvals(&mut self, expert: &str, part: &Exploration) {
        for ((item, attribute), (_, value)) in part.approvals() {
            let approvals = self.approvals.entry((item, attribute)).or_default();
            let action = Action::Value { item: item.to_string(), attribute, value };
            if approvals.iter().all(|other| other.action != action) {
                let by = Attribution { expert: Some(expert.into()), ..Attribution::default() };
                approvals.push(Pending { action, question: None, by });
            }
        }
    }

    fn gather_work(&mut self, expert: &str, part: &Exploration) {
        let refreshed_after = part.journal().refreshed_after;
        // A refresh has ended what was marked as done before it.
        let stands = |entry: &&Entry| match entry.action {
            Action::Done { .. } => Some(entry.number.0) > refreshed_after,
            _ => matches!(entry.action, Action::Later { .. }),
        };
        for entry in part.in_force().into_iter().filter(stands).chain(part.proposals()) {
            let is_usable = !entry.proposed || self.is_usable(&entry.action);
            let list = if entry.proposed { &mut self.proposals } else { &mut self.progress };
            if is_usable && list.iter().all(|other| other.action != entry.action) {
                let expert = entry.by.expert.clone().or_else(|| Some(expert.into()));
                let by =
                    Attribution { expert, votes: Vec::new(), confirms: None, ..entry.by.clone() };
                list.push(Pending { action: entry.action.clone(), question: None, by });
            }
            self.left_out += usize::from(!is_usable);
        }
    }

    fn gather_marks(
        &mut self,
        expert: &str,
        part: &Exploration,
        state: &State,
    ) -> Result<(), Error> {
        for (_, answer, own) in state.known.owned_cells() {
            let (Some(entry), own) = (part.log().get(answer), state.view().names(&own)) else {
                continue;
            };
            let mut action = entry.action.clone();
            match &mut action {
                Action::Witness { name, has, lacks } => {
                    [&mut *has, &mut *lacks]
                        .into_iter()
                        .for_each(|cells| cells.retain(|a| own.contains(a)));

                    let differs = |other: &Pending| {
                        matches!(&other.action, Action::Witness { name: n, has: h, lacks: l } if n == name && (meet(h, lacks) || meet(l, has)))
                            && other.by.expert.as_deref() != Some(expert)
                    };
                    if let Some(disputed) = name.clone().filter(|_| self.marks.iter().any(differs))
                    {
                        *name = Some(format!("{disputed} ({expert})"));
                        self.disputed.push(disputed);
                    }
                }
                Action::Wrong { has, .. } => *has = own,
                Action::Counterexample { item, lacks, .. }
                | Action::Exception { item, lacks, .. } => {
                    // As on a refresh, the data wins.
                    let (now, then) = (
                        recorded(&self.data, item, &own)?,
                        recorded(&part.journal().data, item, &own)?,
                    );
                    *lacks = own
                        .iter()
                        .filter(|a| !now.contains(a) || then.contains(a))
                        .cloned()
                        .collect();
                    self.left_out += usize::from(lacks.len() < own.len());
                    if lacks.is_empty() {
                        continue;
                    }
                }
                _ => continue,
            }
            if !self.is_usable(&action) {
                self.left_out += 1;
            } else if self.marks.iter().all(|other| other.action != action) {
                let by = Attribution {
                    expert: Some(expert.into()),
                    votes: Vec::new(),
                    confirms: None,
                    ..entry.by.clone()
                };
                self.marks.push(Pending { action, question: None, by });
            }
        }
        Ok(())
    }

    /// Finds the clashes that need the answers of several experts.
    fn try_together(&mut self) -> Result<(), Error> {
        let mut trial = Exploration::new(&self.data, self.settings.clone())?;
        trial.commit(&self.marks)?;
        self.claims.sort_by_key(|claim| claim.agreement as u8);
        for place in 0..self.claims.len() {
            let answer = self.claims[place].answer();
            if !self.is_usable(&answer.action) {
                self.left_out += 1;
            } else if self.claims[place].agreement != Agreement::Clash {
                match trial.commit(&[answer]) {
                    Err(Error::Conflict(mut conflict)) => {
                        self.claims[place].agreement = Agreement::Clash;
                        self.claims[place].witness = Some(conflict.clashes.swap_remove(0).witness);
                    }
                    other => _ = other?,
                }
            }
        }
        Ok(())
    }

    /// Writes one exploration. Counterexamples, exceptions and the rules that all accept stand in
    /// it, and so do approved values and the marks on the worklist. The other rules, and values on
    /// which experts differ, join the proposals.
    pub fn save(&self, file: &OutputFile) -> Result<(), Error> {
        let answers = |is_agreed: bool| {
            let claims =
                self.claims.iter().filter(|claim| (claim.agreement == Agreement::All) == is_agreed);
            let rules = claims.map(Claim::answer).filter(|answer| self.is_usable(&answer.action));
            let approvals = self.approvals.values().filter(|own| (own.len() == 1) == is_agreed);
            Vec::from_iter(rules.chain(approvals.flatten().cloned()))
        };
        let mut merged = Exploration::new(&self.data, self.settings.clone())?;
        let (standing, mut proposals) = (answers(true), answers(false));
        let is_new = |own: &&Pending| {
            standing.iter().chain(&proposals).all(|other| other.action != own.action)
        };
        proposals.extend(Vec::from_iter(self.proposals.iter().filter(is_new).cloned()));
        merged.commit(&[&self.marks[..], &standing, &self.progress].concat())?;
        let mut journal = merged.journal().clone();
        let proposing = Perspective { proposing: true, ..Perspective::default() };
        journal.log.extend(merged.log().number(&proposals, proposing));
        Home::create(file, &journal).map(drop)
    }
}

impl Claim {
    fn answer(&self) -> Pending {
        let by =
            Attribution { expert: Some(self.accepted_by.join(", ")), ..Attribution::default() };
        Pending { action: Action::Accept { rule: self.rule.clone() }, question: None, by }
    }
}

/// Those of `attributes` that `data` records for an item.
fn recorded(
    data: &Snapshot,
    item: &str,
    attributes: &[Attribute],
) -> Result<Vec<Attribute>, Error> {
    let data = data.table_for(attributes.iter().filter(|own| data.records(own)))?;
    Ok(data
        .key(item)?
        .map(|key| data.row_among(key, attributes.iter()))
        .transpose()?
        .unwrap_or_default()
        .has)
}

/// Each accepted rule, split by conclusion, with its status in each exploration.
fn claims(parts: &[(String, Exploration)]) -> Result<Vec<Claim>, Error> {
    let (mut seen, rules) =
        (hashbrown::HashSet::new(), Vec::from_iter(parts.iter().flat_map(|part| part.1.rules())));
    let claim = |rule| Claim {
        rule,
        agreement: Agreement::All,
        accepted_by: Vec::new(),
        refuted_by: Vec::new(),
        witness: None,
    };
    let mut claims: Vec<_> = rules
        .iter()
        .flat_map(Rule::parts)
        .filter(|rule| seen.insert(rule.id()))
        .map(claim)
        .collect();
    let inquiries = parts
        .iter()
        .flat_map(|(expert, part)| part.inquiries.iter().map(move |own| (expert, part, own)));
    for (expert, part, inquiry) in inquiries {
        // A closed world would take a column that it never had as absent everywhere.
        let can_judge = |a: &&Attribute| {
            !part.journal().settings.closed_world && a.path().is_none()
                || part.view().snapshot().records(a)
        };
        let is_own = |rule: &Rule| rule.is_about_pairs() == inquiry.perspective.on_pairs;
        let attributes = rules.iter().filter(|rule| is_own(rule)).flat_map(Rule::attributes);
        inquiry.knowing(part.journal(), attributes.filter(can_judge), |known| {
            for claim in claims.iter_mut().filter(|claim| is_own(&claim.rule)) {
                let verdict = match known.why(&claim.rule) {
                    Err(Error::NotLoaded(_)) => continue,
                    explanation => explanation?.parts.remove(0),
                };
                claim
                    .accepted_by
                    .extend((verdict.status == Status::Entailed).then(|| expert.clone()));
                claim
                    .refuted_by
                    .extend((verdict.status == Status::Refuted).then(|| expert.clone()));
                claim.witness = claim.witness.take().or(verdict.witness);
            }
            Ok(())
        })?;
    }
    for claim in &mut claims {
        claim.agreement = match claim.refuted_by.is_empty() {
            false => Agreement::Clash,
            true if claim.accepted_by.len() < parts.len() => Agreement::Some,
            true => Agreement::All,
        };
    }
    Ok(claims)
}
