//! Explorations by experts who worked apart: what all accept, what some accept, where they clash.

use serde::Serialize;

use super::error::refuse;
use super::exploration::Pending;
use super::{Action, Attribution, Error, Exploration, Settings, Status, Subject, Witness};
use crate::model::{Attribute, OutputFile, Rule, Snapshot};

/// How far the experts agree on a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Agreement {
    /// It follows from everyone's rules.
    All,
    /// It follows from someone's, and nobody's answers rule it out.
    Some,
    /// Someone's counterexample rules it out, alone or together with other rules.
    Clash,
}

/// A rule with one conclusion that some expert accepted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Claim {
    /// The rule.
    #[serde(flatten)]
    pub rule: Rule,
    /// How far the experts agree.
    pub agreement: Agreement,
    /// The experts from whose rules it follows.
    pub accepted_by: Vec<String>,
    /// The experts whose own answers refute it.
    pub refuted_by: Vec<String>,
    /// In a clash, the object that stands against it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub witness: Option<Witness>,
}

/// The comparison of several explorations, on the data of the first.
#[derive(Debug)]
pub struct Merge {
    /// The experts' names.
    pub experts: Vec<String>,
    /// Every accepted rule.
    pub claims: Vec<Claim>,
    /// The names of described objects on whose cells the experts differ. Each version is kept.
    pub disputed: Vec<String>,
    /// How many answers the first exploration's data contradicts, or lacks the attributes for.
    pub left_out: usize,
    /// The attributes that not every expert explored.
    pub unshared: Vec<Attribute>,
    /// Whether any has answers about objects, which are not merged.
    pub has_objects: bool,
    marks: Vec<Pending>,
    /// Everyone's marks, and the rules that fit them.
    trial: Exploration,
}

impl Merge {
    /// Compares explorations, each with its expert's name.
    pub fn new(mut parts: Vec<(String, Exploration)>) -> Result<Self, Error> {
        if parts.len() < 2 {
            return refuse("name at least two explorations");
        }
        if parts
            .iter()
            .any(|(_, part)| part.settings.closed_world != parts[0].1.settings.closed_world)
        {
            return refuse(
                "only some of these take every absence as confirmed, so their answers mean different things. Load the rules of one into the other with --background",
            );
        }
        let (data, first) = (parts[0].1.data.clone(), &parts[0].1.settings);
        let explored = parts.iter().flat_map(|(_, part)| part.view.attributes());
        let usable = explored.filter(|a| data.records(a) || data.items().is_empty());
        let settings = Settings { attributes: Attribute::distinct(usable), ..first.clone() };
        let is_shared = |a: &&Attribute| parts.iter().all(|(_, part)| part.view.index(a).is_some());
        let mut merge = Self {
            unshared: settings.attributes.iter().filter(|a| !is_shared(a)).cloned().collect(),
            has_objects: parts
                .iter()
                .flat_map(|(_, part)| &part.entries)
                .any(|entry| entry.subject == Subject::Objects),
            experts: parts.iter().map(|(name, _)| name.clone()).collect(),
            claims: claims(&mut parts)?,
            disputed: Vec::new(),
            left_out: 0,
            marks: Vec::new(),
            trial: Exploration::new(&data, settings)?,
        };
        merge.gather_marks(&parts)?;
        merge.try_together()?;
        Ok(merge)
    }

    /// The data on which the answers are merged.
    pub fn snapshot(&self) -> &Snapshot {
        self.trial.view.snapshot()
    }

    fn is_usable(&self, action: &Action) -> bool {
        action.attributes().all(|attribute| self.trial.view.index(attribute).is_some())
    }

    fn gather_marks(&mut self, parts: &[(String, Exploration)]) -> Result<(), Error> {
        for (expert, part) in parts {
            for (_, answer, own) in part.owned_cells() {
                let (entry, own) = (&part.entries[answer - 1], part.view.names(&own));
                let mut action = entry.action.clone();
                match &mut action {
                    Action::Witness { has, lacks, .. } => {
                        [has, lacks].into_iter().for_each(|cells| cells.retain(|a| own.contains(a)))
                    }
                    Action::Wrong { has: cells, .. } => *cells = own,
                    Action::Counterexample { item, lacks, .. }
                    | Action::Exception { item, lacks, .. } => {
                        // As on a refresh, the data wins.
                        let (now, then) = (
                            recorded(self.snapshot(), item, &own)?,
                            recorded(&part.data, item, &own)?,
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
                if let Action::Witness { name: Some(name), has, lacks } = &mut action {
                    let meet = |a: &[Attribute], b: &[Attribute]| a.iter().any(|x| b.contains(x));
                    let differs = |(other, _, by): &Pending| {
                        matches!(other, Action::Witness { name: Some(n), has: h, lacks: l }
                            if n == name && (meet(h, lacks) || meet(l, has)) && by.expert.as_ref() != Some(expert))
                    };
                    if self.marks.iter().any(differs) {
                        self.disputed.push(name.clone());
                        *name = format!("{name} ({expert})");
                    }
                }
                if !self.is_usable(&action) {
                    self.left_out += 1;
                } else if self.marks.iter().all(|(other, ..)| *other != action) {
                    let reason = entry.by.reason.clone();
                    let by = Attribution {
                        expert: Some(expert.clone()),
                        reason,
                        ..Attribution::default()
                    };
                    self.marks.push((action, None, by));
                }
            }
        }
        // A later answer moves a cell, and one expert's exception must not hide another's counterexample.
        self.marks.sort_by_key(|(action, ..)| matches!(action, Action::Counterexample { .. }));
        Ok(())
    }

    /// Finds the clashes that need the answers of several experts.
    fn try_together(&mut self) -> Result<(), Error> {
        self.trial.commit(self.marks.clone())?;
        self.claims.sort_by_key(|claim| claim.agreement as u8);
        for place in 0..self.claims.len() {
            let answer = self.claims[place].answer();
            if !self.is_usable(&answer.0) {
                self.left_out += 1;
            } else if self.claims[place].agreement != Agreement::Clash {
                match self.trial.commit(vec![answer]) {
                    Err(Error::Conflict(conflict)) => {
                        self.claims[place].agreement = Agreement::Clash;
                        self.claims[place].witness = Some(conflict.witness);
                    }
                    other => _ = other?,
                }
            }
        }
        Ok(())
    }

    /// Writes one exploration. Counterexamples, exceptions and the rules that all accept stand in
    /// it. The other rules are proposals.
    pub fn save(&self, file: &OutputFile) -> Result<(), Error> {
        let mut merged = Exploration::new(self.snapshot(), self.trial.settings.clone())?;
        let answers = |agreed: bool| {
            let claims =
                self.claims.iter().filter(move |c| (c.agreement == Agreement::All) == agreed);
            claims.map(Claim::answer).filter(|(action, ..)| self.is_usable(action))
        };
        merged.commit(self.marks.iter().cloned().chain(answers(true)).collect())?;
        let mut proposals = merged.number(answers(false).collect());
        proposals.iter_mut().for_each(|entry| entry.proposed = true);
        merged.entries.extend(proposals);
        merged.save(file)
    }
}

impl Claim {
    fn answer(&self) -> Pending {
        let expert = Some(self.accepted_by.join(", "));
        (
            Action::Accept { rule: self.rule.clone() },
            None,
            Attribution { expert, ..Attribution::default() },
        )
    }
}

/// Those of `attributes` that `data` records for an item.
fn recorded(
    data: &Snapshot,
    item: &str,
    attributes: &[Attribute],
) -> Result<Vec<Attribute>, Error> {
    let Some(key) = data.key(item)? else { return Ok(Vec::new()) };
    let mut has = Vec::new();
    for attribute in attributes {
        has.extend(data.column(attribute)?.has.contains(key).then(|| attribute.clone()));
    }
    Ok(has)
}

/// Each accepted rule, split by conclusion, with its status in each exploration.
fn claims(parts: &mut [(String, Exploration)]) -> Result<Vec<Claim>, Error> {
    let mut seen = hashbrown::HashSet::new();
    let mut claims = Vec::new();
    for Rule { premise, conclusion } in parts.iter().flat_map(|(_, part)| part.rules()) {
        let rules = conclusion.into_iter().map(|m| Rule::new(premise.clone(), vec![m]));
        claims.extend(rules.filter(|rule| seen.insert(rule.id())).map(|rule| Claim {
            rule,
            agreement: Agreement::All,
            accepted_by: Vec::new(),
            refuted_by: Vec::new(),
            witness: None,
        }));
    }
    let named: Vec<_> = claims.iter().flat_map(|claim| claim.rule.attributes()).cloned().collect();
    for (expert, part) in parts.iter_mut() {
        // A closed world would take a column that it never had as absent everywhere.
        let is_closed = part.settings.closed_world;
        let known = named.iter().filter(|a| !is_closed || part.view.snapshot().records(a));
        part.rebuild(&known.cloned().collect::<Vec<_>>())?;
        for claim in &mut claims {
            if claim.rule.attributes().any(|attribute| part.view.index(attribute).is_none()) {
                continue;
            }
            let verdict = part.why(&claim.rule)?.parts.remove(0);
            match verdict.status {
                Status::Entailed => claim.accepted_by.push(expert.clone()),
                Status::Refuted => claim.refuted_by.push(expert.clone()),
                Status::Open | Status::Skipped => {}
            }
            claim.witness = claim.witness.take().or(verdict.witness);
        }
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
