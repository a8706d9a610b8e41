//! The lattice in the page, and what lies behind a node.

use anyhow::Result;
use implicata::analysis::{Diagram, extent};
use implicata::explore::Exploration;
use implicata::fca::Budget;
use implicata::model::Attribute;
use implicata::report::words::{Words, percent};
use implicata::report::{Format, Report, write_svg};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Server;

const LISTED: usize = 50;

#[derive(Deserialize)]
pub struct Drawing {
    established: bool,
    max_concepts: Option<usize>,
}

pub fn with_diagram<T>(
    server: &Server,
    drawing: &Drawing,
    work: impl FnOnce(&Diagram) -> Result<T>,
) -> Result<T> {
    let (view, established) = server.with_game(|game| {
        let exploration = game.exploration();
        Ok((
            exploration.view().clone(),
            drawing.established.then(|| exploration.established()).transpose()?,
        ))
    })?;
    work(&Diagram::new(
        &view,
        established,
        Format::Svg.cut(0, drawing.max_concepts),
        &Budget::default(),
    )?)
}

pub fn drawing(server: &Server, drawing: &Drawing) -> Result<Value> {
    with_diagram(server, drawing, |diagram| {
        let mut svg = Vec::new();
        write_svg(diagram, &[], false, &mut svg)?;
        let intents =
            diagram.lattice.concepts.iter().map(|concept| diagram.view.names(&concept.intent));
        Ok(json!({
            "svg": String::from_utf8(svg)?,
            "notes": Report::lattice(diagram).notes(),
            "intents": Vec::from_iter(intents),
        }))
    })
}

#[derive(Deserialize)]
pub struct Node {
    established: bool,
    intent: Vec<Attribute>,
}

/// A concept's items, the accepted rules that apply to them, and what most of them have too.
pub fn concept(exploration: &Exploration, node: &Node) -> Result<Value> {
    let view = exploration.view();
    let (words, intent) = (Words(view.snapshot()), view.set(&node.intent));
    let established = node.established.then(|| exploration.established()).transpose()?;
    let (total, items) = extent(view, established.as_ref(), &intent, LISTED)?;
    let context = established.as_ref().map_or(view.context(), |own| &own.context);
    let holders = context.extent(&intent);
    let shared = |m| (holders.count_shared(&[context.column(m)], None), m);
    let mut further: Vec<_> =
        (0..context.attributes()).map(shared).filter(|&(n, _)| 0 < n && n < total).collect();
    further.sort_by_key(|&(count, _)| std::cmp::Reverse(count));
    let share = |&(count, m): &(usize, usize)| {
        format!(
            "{} have {}",
            percent(Some(count as f64 / total as f64)),
            words.0.label(&view.attributes()[m])
        )
    };
    // What the node's other attributes already bring with them.
    let implied = |m: &usize| context.extent(&intent.without(*m)).len() == total;
    let exact = intent.iter().filter(implied).filter(|_| total > 0).map(|m| {
        let mut premise = intent.without(m);
        for other in intent.iter() {
            if context.extent(&premise.without(other)).is_subset(context.column(m)) {
                premise.remove(other);
            }
        }
        words.rule(&view.rule(&implicata::fca::Implication::new(premise, [m])))
    });
    let rules =
        exploration.rules().into_iter().filter(|rule| view.set(&rule.premise).is_subset(&intent));
    Ok(json!({
        "title": words.list(&node.intent),
        "total": total,
        "items": items,
        "accepted": Vec::from_iter(rules.map(|rule| words.rule(&rule))),
        "exact": Vec::from_iter(exact.take(20)),
        "further": Vec::from_iter(further.iter().take(5).map(share)),
    }))
}
