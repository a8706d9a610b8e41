//! The lattice of an exploration, and what there is to say about one of its concepts.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::error::Error;
use crate::analysis::{Established, Example, Node};
use crate::explore::{Answer, Attribution, Exploration};
use crate::fca::Context;
use crate::model::{Attribute, Rule, View};
use crate::report::words::{Words, percent};

/// The most items of a concept that are listed, and the most attributes that many of them share.
const ITEMS: usize = 50;
const SHARED: usize = 5;

#[derive(Deserialize, JsonSchema)]
pub struct Drawing {
    /// Whether answers count, or only the data as recorded.
    pub established: bool,
    pub max_concepts: Option<usize>,
    /// By id or name. Without any it draws those under exploration.
    #[serde(default)]
    pub attributes: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Concept {
    pub title: String,
    pub total: usize,
    pub items: Vec<Example>,
    pub accepted: Vec<String>,
    pub exact: Vec<String>,
    pub further: Vec<String>,
}

impl Drawing {
    /// The table to draw. `copy` is in memory, since attributes may be added to it.
    pub fn table(&self, copy: &mut Exploration) -> Result<(View, Option<Established>), Error> {
        let chosen = self.attributes.iter().map(|name| copy.view().find_attribute(name));
        let chosen = Attribute::distinct(&chosen.collect::<Result<Vec<_>, _>>()?);
        let unloaded = chosen.iter().filter(|own| copy.view().index(own).is_none());
        let attributes = Vec::from_iter(unloaded.map(Attribute::quoted));
        if !attributes.is_empty() {
            copy.answer(&Answer::Add { attributes }, &[], &Attribution::default())?;
        }
        let (view, mut established) =
            (copy.view(), self.established.then(|| copy.state().established()).transpose()?);
        if chosen.is_empty() {
            return Ok((view.clone(), established));
        }
        if let Some(Established { context, .. }) = &mut established {
            let all = std::mem::replace(context, Context::new(context.objects()));
            for attribute in &chosen {
                context.push(all.column(view.require(attribute)?).clone(), None);
            }
        }
        Ok((View::new(view.snapshot(), &chosen)?, established))
    }

    /// A concept's items, the accepted rules that apply to them, and what most of them have too.
    pub fn concept(&self, copy: &mut Exploration, intent: &[Attribute]) -> Result<Concept, Error> {
        let (view, established) = self.table(copy)?;
        let (words, node) = (
            Words(view.snapshot()),
            Node::new(&view, established.as_ref(), &view.set(intent)?, ITEMS)?,
        );
        let share = |&(m, count): &(usize, usize)| {
            format!(
                "{} have {}",
                percent(Some(count as f64 / node.support as f64)),
                words.0.label(&view.attributes()[m])
            )
        };
        let applies = |rule: &&Rule| {
            !rule.is_about_pairs() && rule.premise.iter().all(|own| intent.contains(own))
        };
        Ok(Concept {
            title: words.list(intent),
            total: node.support,
            accepted: copy.rules().iter().filter(applies).map(|rule| words.rule(rule)).collect(),
            exact: node.rules.iter().map(|rule| words.rule(&view.rule(rule))).collect(),
            further: node.further.iter().take(SHARED).map(share).collect(),
            items: node.examples,
        })
    }
}
