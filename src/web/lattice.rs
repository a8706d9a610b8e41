//! The lattice in the page, and what lies behind a node.

use anyhow::Result;
use implicata::analysis::{Diagram, Node};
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
pub struct Chosen {
    established: bool,
    intent: Vec<Attribute>,
}

/// A concept's items, the accepted rules that apply to them, and what most of them have too.
pub fn concept(exploration: &Exploration, node: &Chosen) -> Result<Value> {
    let view = exploration.view();
    let (words, intent) = (Words(view.snapshot()), view.set(&node.intent));
    let established = node.established.then(|| exploration.established()).transpose()?;
    let found = Node::new(view, established.as_ref(), &intent, LISTED)?;
    let share = |&(m, count): &(usize, usize)| {
        let share = percent(Some(count as f64 / found.support as f64));
        format!("{share} have {}", words.0.label(&view.attributes()[m]))
    };
    let accepted =
        exploration.rules().into_iter().filter(|rule| view.set(&rule.premise).is_subset(&intent));
    Ok(json!({
        "title": words.list(&node.intent),
        "total": found.support,
        "items": found.examples,
        "accepted": Vec::from_iter(accepted.map(|rule| words.rule(&rule))),
        "exact": Vec::from_iter(found.rules.iter().map(|rule| words.rule(&view.rule(rule)))),
        "further": Vec::from_iter(found.further.iter().take(5).map(share)),
    }))
}
