//! Knowledge from elsewhere, loaded as ordinary answers so that each can be retracted.

use hashbrown::HashSet;

use super::error::Error;
use super::exploration::Exploration;
use super::log::{Action, Attribution, Origin, Pending};
use crate::analysis::{Exceptions, is_sensitive};
use crate::model::{Attribute, Rule, Snapshot, Source};

/// Rules and exceptions from outside an exploration.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Background {
    pub rules: Vec<Rule>,
    pub exceptions: Exceptions,
}

/// What loading a background did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Loaded {
    pub rules: usize,
    pub exceptions: usize,
    /// The rules that name attributes which the data does not record.
    pub left_out: Vec<Rule>,
}

/// Whether rules that were accepted for `wider` are known to be about the items of `data` too.
pub fn covers(wider: &Snapshot, data: &Snapshot) -> bool {
    let (outer, inner) = (wider.provenance(), data.provenance());
    let is_same_wiki =
        wider.holds_entities() && data.holds_entities() && inner.wikibase == outer.wikibase;
    // A file without a scope is one of its own: rules about the brands in it say nothing of other
    // items. A later copy of it has mostly the same ones.
    let is_same_world = match &outer.source {
        _ if inner.source == outer.source => true,
        Source::Endpoint { .. } => inner.wikibase == outer.wikibase,
        Source::Dump { .. } if !outer.scope.classes.is_empty() => is_same_wiki,
        _ => {
            is_same_wiki
                && data.items().intersection_len(wider.items()) * 10 >= data.items().len() * 9
        }
    };
    is_same_world && inner.scope.lies_within(&outer.scope)
}

impl Background {
    /// The accepted rules and the exceptions of an exploration.
    pub fn of(exploration: &Exploration) -> Self {
        let mut exceptions = Exceptions::default();
        // A later answer about the same cell takes the place of an exception.
        for state in exploration.states() {
            for (_, answer, cells) in state.known.owned_cells() {
                let action = exploration.log().get(answer).map(|entry| &entry.action);
                if let Some(Action::Exception { item, .. }) = action {
                    state.view().names(&cells).iter().for_each(|own| exceptions.add(item, own));
                }
            }
        }
        Self { rules: exploration.rules(), exceptions }
    }

    /// The data's item-requires-statement constraints whose premise is under exploration.
    pub fn constraints(exploration: &Exploration) -> Self {
        let (journal, mut background) = (exploration.journal(), Self::default());
        for constraint in journal.data.constraints() {
            let (rule, required) = (constraint.rule(), Attribute::Property(constraint.requires));
            let is_withheld =
                !journal.settings.include_sensitive && is_sensitive(&journal.data, &required);
            if journal.settings.attributes.contains(&rule.premise[0])
                && !rule.conclusion.is_empty()
                && !is_withheld
            {
                constraint
                    .exceptions
                    .iter()
                    .for_each(|item| background.exceptions.add(&item.to_string(), &required));
                background.rules.push(rule);
            }
        }
        background
    }

    /// Stores the background as answers: all of it, or on a conflict none. What the log has said
    /// before is not said again, even if it has since been undone.
    pub fn load(&self, exploration: &mut Exploration, origin: &Origin) -> Result<Loaded, Error> {
        let view = exploration.view();
        let is_recorded = |attribute: &Attribute| {
            view.snapshot().records(attribute) || view.index(attribute).is_some()
        };
        let (mut claims, mut excused) = (HashSet::new(), HashSet::new());
        for entry in exploration.log().iter().filter(|entry| !entry.proposed) {
            match &entry.action {
                Action::Accept { rule } => claims.extend(rule.parts().map(|part| part.id())),
                Action::Exception { item, lacks, .. } => {
                    excused.extend(lacks.iter().map(|attribute| (item, attribute)))
                }
                _ => {}
            }
        }
        let (mut loaded, mut actions) = (Loaded::default(), Vec::new());
        for (attribute, item) in self
            .exceptions
            .iter()
            .filter(|own| is_recorded(own.0) && !excused.contains(&(own.1, own.0)))
        {
            let Some(key) = view.snapshot().key(item)? else {
                let is_own_pair =
                    attribute.path().is_some() && exploration.journal().knows_item(item)?;
                let lacks = vec![attribute.clone()];
                actions.extend(is_own_pair.then(|| Action::Exception {
                    item: item.clone(),
                    lacks,
                    row: None,
                }));
                continue;
            };
            let row = view.row(key, [attribute].into_iter())?;
            if !row.has.contains(attribute) {
                actions.push(Action::Exception {
                    item: item.clone(),
                    lacks: vec![attribute.clone()],
                    row: Some(row),
                });
            }
        }
        loaded.exceptions = actions.len();
        for rule in &self.rules {
            let (usable, lost): (Vec<_>, Vec<_>) =
                rule.parts().partition(|part| part.attributes().all(is_recorded));
            let join = |parts: Vec<Rule>| {
                Some(Rule::new(
                    rule.premise.clone(),
                    parts.into_iter().flat_map(|part| part.conclusion).collect(),
                ))
                .filter(|own| !own.conclusion.is_empty())
            };
            loaded.left_out.extend(join(lost));
            actions.extend(
                join(usable.into_iter().filter(|part| claims.insert(part.id())).collect())
                    .map(|rule| Action::Accept { rule }),
            );
        }
        loaded.rules = actions.len() - loaded.exceptions;
        drop(excused);
        let by = Attribution { origin: Some(origin.clone()), ..Attribution::default() };
        if !actions.is_empty() {
            exploration.commit(&Vec::from_iter(actions.into_iter().map(|action| Pending {
                action,
                question: None,
                by: by.clone(),
            })))?;
        }
        Ok(loaded)
    }
}
