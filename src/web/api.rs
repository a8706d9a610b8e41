//! What each request of the page calls.

use anyhow::{Result, bail};
use axum::body::Body;

use super::access::Role;
use super::game::Effect;
use super::messages::{Change, Concept, Download, Drawing, Noted, On, Panel, Reply, Request};
use super::server::{Server, lock};
use super::stream::stream;
use crate::analysis::{Diagram, Node};
use crate::app::{App, Filter, ItemSearch, like};
use crate::explore::{Action, Attribution, Exploration};
use crate::model::Attribute;
use crate::report::words::{Words, percent};
use crate::report::{Format, LikeFields, Report, Texts, write_svg};

/// The most rows of a section that a page shows of a report.
const OUTLINED: usize = 1000;

impl Server {
    /// Tells every page about `result`, and adds the new state to it.
    pub fn changed(&self, role: &Role, result: Result<Effect>) -> Result<Reply> {
        // Even a refusal can bring news, such as another process's answers.
        self.page.announce();
        result.map(|(stored, conflict)| {
            Reply::Change(Change { state: self.state(role), stored, conflict }.into())
        })
    }

    /// Slow work is done on a copy, while the game goes on.
    fn copy(&self) -> Result<Exploration> {
        self.with_game(|game| Ok(game.dialogue.exploration().copy()?))
    }

    fn change(&self, role: &Role, request: Request) -> Result<Effect> {
        let by = Attribution { expert: self.expert.clone(), ..Attribution::default() };
        match (request, role) {
            (Request::Answer(On { exploration, own }), _) => {
                return self.with_named(&exploration, |game| game.answer(own, by));
            }
            (Request::Commit(On { exploration, own }), _) => {
                return self.with_named(&exploration, |game| game.commit(own, by));
            }
            (Request::Open(form), _) => self.open(&form)?,
            (Request::Vote(On { exploration, own }), Role::Guest(name)) => {
                self.with_named(&exploration, |game| game.vote(name, own))?
            }
            (Request::Turn(on), _) => self.with_named(&on.exploration, |game| {
                Ok(game.dialogue.turn().map(|()| game.refresh())?)
            })?,
            (Request::Mode(on), _) => self.with_named(&on.exploration, |game| {
                Ok(game.dialogue.switch(on.own.mode).map(|()| game.refresh())?)
            })?,
            (Request::Reveal(on), _) => self.with_named(&on.exploration, |game| {
                Ok(game
                    .dialogue
                    .check_current(on.own.question.as_deref())
                    .map(|()| game.ballot.reveal())?)
            })?,
            (Request::SetAside(On { exploration, own }), _) => {
                self.with_named(&exploration, |game| {
                    Ok(game
                        .dialogue
                        .check_current(own.question.as_deref())
                        .map(|()| game.ballot.set_aside(&own.name))?)
                })?
            }
            (Request::Remove { name }, _) => {
                lock(&self.room).remove(&name);
                lock(&self.game).iter_mut().for_each(|game| game.ballot.withdraw(&name));
            }
            _ => bail!("that changes nothing"),
        }
        Ok(Effect::default())
    }

    pub fn call(&self, role: &Role, request: Request) -> Result<Reply> {
        Ok(match request {
            Request::State {} => Reply::State(self.state(role).into()),
            Request::Codes {} => Reply::Codes { codes: self.access.codes()? },
            Request::Choices {} => self.choices(),
            Request::Complete { text, property, language } => Reply::Complete {
                candidates: self.app.clone().in_language(language).complete(&text, property)?,
            },
            Request::Join { name } => {
                let token = lock(&self.room).join(&name)?;
                self.page.announce();
                Reply::Join { token: token.text().into() }
            }
            Request::Items(search) => {
                // A guest sees only the items against the question.
                let search = if *role == Role::Host {
                    search
                } else {
                    ItemSearch { rule: None, all: false, ..search }
                };
                Reply::Items {
                    items: self.with_game(|game| Ok(game.dialogue.find_items(&search)?))?,
                }
            }
            Request::Worklist { limit } => {
                Reply::Worklist { rows: self.with_game(|game| Ok(game.dialogue.groups(limit)?))? }
            }
            Request::Page { filter, offset, retry } => {
                if let Some(errand) = self.with_game(|game| Ok(game.dialogue.errand(retry)))? {
                    let fetched = errand.run();
                    self.page.announce();
                    if let Some(game) = lock(&self.game).as_mut() {
                        game.dialogue.take(fetched);
                    }
                }
                Reply::Page(self.with_game(|game| Ok(game.dialogue.page(&filter, offset)?))?.into())
            }
            Request::Details { entries } => {
                let journal =
                    self.with_game(|game| Ok(game.dialogue.exploration().journal().clone()))?;
                let (details, note) = self.app.details(&journal, &entries)?;
                self.page.announce();
                Reply::Details { details, note }
            }
            Request::Refresh(on) => {
                // It works on the file, as another process would, so the game goes on meanwhile.
                let file = self.with_named(&on.exploration, |game| Ok(game.file()))?;
                let report = self.app.refresh(&mut self.app.open_exploration(file.as_ref())?);
                self.with_game(|game| Ok(game.catch_up()))?;
                self.page.announce();
                Reply::Refresh(report?.outline(OUTLINED)?)
            }
            Request::Attributes { text } => Reply::Attributes {
                names: self.with_game(|game| Ok(game.dialogue.complete(&text)))?,
            },
            Request::Entries { panel } => self.with_game(|game| {
                let mut entries = game.dialogue.exploration().in_force();
                match panel {
                    Panel::Proposals => {
                        return Ok(Reply::Entries { rows: game.dialogue.proposals()? });
                    }
                    Panel::Rules => {
                        entries.retain(|entry| matches!(entry.action, Action::Accept { .. }))
                    }
                    Panel::History => {}
                }
                Ok(Reply::Entries {
                    rows: entries
                        .into_iter()
                        .rev()
                        .map(|entry| game.dialogue.entry(entry))
                        .collect::<Result<_, _>>()?,
                })
            })?,
            Request::Counterexamples {} => self.with_game(|game| {
                let [items, pairs] =
                    game.dialogue.exploration().states().map(|own| own.known.marked());
                Ok(Reply::Counterexamples { rows: [items?, pairs?].concat() })
            })?,
            Request::Why { rule } => self.with_game(|game| {
                let (words, parts) = (game.dialogue.words(), game.dialogue.why(&rule)?.parts);
                Ok(Reply::Why {
                    parts: parts
                        .iter()
                        .map(|part| (words.heading(part), words.verdict(part)))
                        .collect(),
                })
            })?,
            Request::Repair(asked) => {
                Reply::Repair { offers: self.with_game(|game| Ok(game.dialogue.offers(&asked)?))? }
            }
            Request::Lattice(drawing) => {
                let (diagram, mut svg) = (self.diagram(&drawing)?, Vec::new());
                write_svg(&diagram, &[], false, &mut svg)?;
                let intents = diagram
                    .lattice
                    .concepts
                    .iter()
                    .map(|concept| diagram.view.names(&concept.intent))
                    .collect();
                Reply::Lattice {
                    svg: String::from_utf8(svg)?,
                    notes: Report::lattice(diagram).notes().into(),
                    intents,
                }
            }
            Request::Concept { established, intent } => {
                Reply::Concept(concept(&self.copy()?, established, &intent)?)
            }
            Request::Like(examples) => {
                let data =
                    self.with_game(|game| Ok(game.dialogue.exploration().journal().data.clone()))?;
                let own = LikeFields::new(&data, &like(&data, &examples)?, crate::flags::scope)?;
                Reply::Like(Noted { notes: Report::like(&data, &own).notes().into(), own })
            }
            Request::Proposal { rule, everywhere } => {
                let exploration = self.copy()?;
                let data = &exploration.journal().data;
                let draft = self.app.propose(
                    data,
                    Some(&exploration),
                    &data.find_rule(&rule)?,
                    everywhere,
                    false,
                )?;
                Reply::Proposal(Noted {
                    own: Texts::new(data, &draft),
                    notes: Report::constraint(data, &draft).notes().into(),
                })
            }
            other => self.changed(role, self.change(role, other))?,
        })
    }

    fn diagram(&self, drawing: &Drawing) -> Result<Diagram> {
        let exploration = self.copy()?;
        let (view, established) = (
            exploration.view().clone(),
            drawing.established.then(|| exploration.state().established()).transpose()?,
        );
        Ok(self.app.diagram(view, established, Format::Svg.cut(0, drawing.max_concepts))?)
    }

    /// A file, and what its reader must know if the file cannot say it.
    pub fn download(&self, download: Download) -> Result<(Body, Vec<String>)> {
        let (mut report, format) = match download {
            Download::Exploration => {
                return self.with_game(|game| {
                    Ok((game.dialogue.exploration().to_bytes()?.into(), Vec::new()))
                });
            }
            Download::Report { format } => (App::report(&mut self.copy()?, format, false)?, format),
            Download::Worklist { format, filter } => {
                let listing = filter.as_ref().map(Filter::listing).unwrap_or_default();
                (self.app.worklist(&self.copy()?, &listing, format)?, format)
            }
            Download::Lattice { format, drawing } => {
                (Report::lattice(self.diagram(&drawing)?), format)
            }
        };
        let notes =
            if format == Format::Quickstatements { report.notes().into() } else { Vec::new() };
        // A file is read away from the page, so it gives the same advice as the command's.
        report.advise(crate::flags::remedy);
        Ok((stream(report, format)?, notes))
    }
}

/// A concept's items, the accepted rules that apply to them, and what most of them have too.
fn concept(
    exploration: &Exploration,
    established: bool,
    attributes: &[Attribute],
) -> Result<Concept> {
    let (state, view) = (exploration.state(), exploration.view());
    let (words, intent) = (Words(view.snapshot()), view.set(attributes)?);
    let node = Node::new(
        view,
        established.then(|| state.established()).transpose()?.as_ref(),
        &intent,
        50,
    )?;
    let share = |&(m, count): &(usize, usize)| {
        format!(
            "{} have {}",
            percent(Some(count as f64 / node.support as f64)),
            words.0.label(&view.attributes()[m])
        )
    };
    let (accepted, written) =
        (state.known.accepted().map(|own| own.1), |rule| words.rule(&view.rule(rule)));
    Ok(Concept {
        title: words.list(attributes),
        total: node.support,
        accepted: accepted.filter(|rule| rule.premise.is_subset(&intent)).map(written).collect(),
        exact: node.rules.iter().map(written).collect(),
        further: node.further.iter().take(5).map(share).collect(),
        items: node.examples,
    })
}
