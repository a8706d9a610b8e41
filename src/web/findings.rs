//! What is shown beside the question, and what can be downloaded.

use anyhow::{Context, Result, anyhow};
use clap::ValueEnum;
use implicata::analysis::{Example, Listing};
use implicata::app::{App, Data};
use implicata::explore::{Action, Entry};
use implicata::fca::ObjectSet;
use implicata::model::View;
use implicata::report::words::{self, Words};
use implicata::report::{Format, Report};
use serde::Deserialize;
use serde_json::{Value, json};

use super::game::Game;
use super::{Server, lattice};

/// The most items that one request lists.
const MAX_LISTED: usize = 500;

#[derive(Deserialize)]
pub struct Search {
    #[serde(default)]
    text: String,
    limit: usize,
    /// The rule that the items speak against, if not the question.
    rule: Option<String>,
    /// Whether to search all items.
    #[serde(default)]
    all: bool,
}

/// Items against the question. The host may also list those against another rule, or any.
pub fn items(game: &mut Game, search: &Search, is_host: bool) -> Result<Value> {
    let limit = search.limit.min(MAX_LISTED);
    let (other, all) = (search.rule.as_ref().filter(|_| is_host), search.all && is_host);
    if search.text.trim().is_empty() && other.is_none() && !all {
        return Ok(json!({"items": game.session.exploration_mut().examples(limit)?}));
    }
    // On a sample, the endpoint has supplied items that the data does not hold.
    let is_fetched = other.is_none() && !all && !game.exploration().data().provenance().is_whole();
    let mut found =
        if is_fetched { game.session.exploration_mut().examples(MAX_LISTED)? } else { Vec::new() };
    let wanted = search.text.trim().to_lowercase();
    found.retain(|own| {
        own.item.label.to_lowercase().contains(&wanted) || own.item.id.eq_ignore_ascii_case(&wanted)
    });
    let exploration = game.exploration();
    let rule = match other {
        Some(text) => exploration.find_rule(text)?,
        None => game.question.clone().filter(|_| !all).unwrap_or_default(),
    };
    let snapshot = if all { exploration.data() } else { exploration.view().snapshot() };
    let view = View::new(snapshot, rule.attributes())?;
    let (context, rule) = (view.context(), view.implication(&rule));
    let within =
        view.keys(&if all { ObjectSet::full(context.objects()) } else { context.refuting(&rule) });
    let keys = match search.text.trim() {
        "" => within.iter().take(limit).collect(),
        text => snapshot.items_matching(text, &within, limit)?,
    };
    for object in keys.into_iter().filter_map(|key| view.object(key)) {
        let example = Example::new(&view, &rule, object)?;
        if found.iter().all(|own| own.item != example.item) {
            found.push(example);
        }
    }
    found.truncate(limit);
    Ok(json!({"items": found}))
}

#[derive(Deserialize)]
#[serde(tag = "panel", rename_all = "snake_case")]
pub enum Panel {
    Worklist { limit: usize },
    Rules,
    Counterexamples,
    History,
    Proposals,
}

pub fn panel(game: &Game, panel: &Panel) -> Result<Value> {
    let (exploration, words) = (game.exploration(), game.words());
    let entry = |entry: &Entry| {
        let mut fields = game.session.entry(entry);
        fields["url"] = json!(entry.action.item().and_then(|id| words.0.page(id)));
        fields["dissent"] =
            entry.dissent().map(|vote| format!("{}: {}", vote.name, words.vote(vote))).collect();
        if let Action::Accept { rule } = &entry.action {
            fields["sides"] = json!([words.list(&rule.premise), words.list(&rule.conclusion)]);
            let counts = exploration.weigh(rule, 0)?.0.counts;
            fields["tally"] =
                json!((!words.0.items().is_empty()).then(|| words::tally(counts) + words.within()));
            fields["written"] = rule.to_string().into();
        }
        if entry.proposed {
            fields["case"] = json!(words.case(exploration, entry)?);
        }
        Ok(fields)
    };
    let rows: Result<Vec<_>> = match *panel {
        Panel::History => exploration.standing().rev().map(entry).collect(),
        Panel::Proposals => exploration.proposals().into_iter().map(entry).collect(),
        Panel::Rules => {
            let accepted =
                exploration.standing().filter(|own| matches!(own.action, Action::Accept { .. }));
            accepted.rev().map(entry).collect()
        }
        Panel::Counterexamples => {
            Ok(exploration.marked()?.iter().map(|object| json!(object)).collect())
        }
        Panel::Worklist { limit } => {
            let (view, worklist) = (exploration.view(), exploration.worklist()?);
            let group = |gaps: &[implicata::analysis::Gap]| {
                let chain = &worklist.reasons[gaps[0].reason as usize].chain;
                let items = gaps
                    .iter()
                    .take(limit.min(MAX_LISTED))
                    .map(|gap| view.item(gap.object as usize));
                Ok(json!({
                    "attribute": words.0.label(&view.attributes()[gaps[0].attribute as usize]),
                    "given": chain.first().map(|step| words.list(&step.rule.premise)),
                    "latest": chain.iter().filter_map(|step| step.answer).max(),
                    "total": gaps.len(),
                    "held": words::held(worklist.reason(&gaps[0]).held),
                    "items": items.collect::<Result<Vec<_>, _>>()?,
                }))
            };
            worklist.gaps.chunk_by(|a, b| a.reason == b.reason).map(group).collect()
        }
    };
    Ok(json!({"rows": rows?}))
}

#[derive(Deserialize)]
pub struct Written {
    rule: String,
}

pub fn why(game: &mut Game, Written { rule }: &Written) -> Result<Value> {
    let rule = game.exploration().find_rule(rule)?;
    let explanation = game.session.exploration_mut().why(&rule)?;
    let words: Words = game.words();
    let parts = explanation
        .parts
        .iter()
        .map(|part| json!({"heading": words.heading(part), "lines": words.verdict(part)}));
    Ok(json!({"parts": Vec::from_iter(parts)}))
}

#[derive(Deserialize)]
#[serde(tag = "what", rename_all = "snake_case")]
pub enum Download {
    Worklist {
        format: String,
    },
    Report {
        format: String,
    },
    Lattice {
        format: String,
        #[serde(flatten)]
        drawing: lattice::Drawing,
    },
    Proposal {
        rule: String,
        everywhere: bool,
    },
    Exploration,
}

/// A file, and what its reader must know if the file cannot say it.
pub fn download(server: &Server, download: &Download) -> Result<(Vec<u8>, Vec<String>)> {
    let named = |format: &str| Format::from_str(format, false).map_err(|error| anyhow!(error));
    // A worklist may wait for the endpoint, so it is made from a copy while the game goes on.
    let copy = || server.with_game(|game| Ok(game.exploration().copy()?));
    let mut notes = Vec::new();
    let bytes = match download {
        Download::Exploration => server.with_game(|game| {
            let path = game.exploration().path().filter(|_| game.exploration().is_saved());
            Ok(std::fs::read(path.context("nothing is answered yet, so there is no file")?)?)
        }),
        Download::Proposal { rule, everywhere } => {
            let mut data = Data::Exploration(copy()?.into());
            let rule = data.snapshot().find_rule(rule)?;
            let draft = server.app.propose(&mut data, &rule, *everywhere, false)?;
            Ok(Report::constraint(data.snapshot(), &draft).to_bytes(Format::Json)?)
        }
        Download::Report { format } => {
            App::with_report(&mut copy()?, |report| Ok(report.to_bytes(named(format)?)?))?
        }
        Download::Worklist { format } => {
            let format = named(format)?;
            server.app.with_worklist(&copy()?, &Listing::default(), format, |report| {
                notes.extend(
                    report.notes().iter().filter(|_| format == Format::Quickstatements).cloned(),
                );
                Ok(report.to_bytes(format)?)
            })?
        }
        Download::Lattice { format, drawing } => {
            lattice::with_diagram(server, drawing, |diagram| {
                Ok(Report::lattice(diagram).to_bytes(named(format)?)?)
            })
        }
    };
    Ok((bytes?, notes))
}
