//! What each request of the page calls.

use anyhow::{Result, bail};
use axum::body::Body;

use super::access::Role;
use super::game::Effect;
use super::messages::{Change, Download, Noted, On, Panel, Reply, Request};
use super::stream::stream;
use super::visit::Visit;
use crate::analysis::Diagram;
use crate::app::{App, Drawing, Filter, ItemSearch, like};
use crate::explore::{Action, Attribution, Exploration};
use crate::model::lock;
use crate::report::words::Words;
use crate::report::{Format, LikeFields, Report, Texts, write_svg};

/// The most rows of a section that a page shows of a report.
const OUTLINED: usize = 1000;

impl Visit {
    /// Tells every page about `result`, and adds the new state to it.
    fn changed(&self, result: Result<Effect>) -> Result<Reply> {
        // Even a refusal can bring news, such as another process's answers.
        self.server.news.announce();
        result.map(|(stored, conflict)| {
            Reply::Change(Change { state: self.state(), stored, conflict }.into())
        })
    }

    /// Slow work is done on a copy, while the game goes on.
    fn copy(&self) -> Result<Exploration> {
        self.with_game(|game| Ok(game.dialogue.exploration().copy()?))
    }

    fn change(&self, request: Request) -> Result<Effect> {
        let server = &self.server;
        let by = Attribution { expert: server.expert.clone(), ..Attribution::default() };
        match (request, &self.role) {
            (Request::Answer(On { exploration, own }), _) => {
                let has_room = self.people(&*self.open()?).is_some();
                return self.with_named(&exploration, |game| {
                    game.answer(own, by).map_err(|error| game.veiled(error, has_room))
                });
            }
            (Request::Commit(On { exploration, own }), _) => {
                return self.with_named(&exploration, |game| game.commit(own, by));
            }
            (Request::Vote(on), Role::Guest(name)) => {
                self.with_named(&on.exploration, |game| game.vote(name, on.own))?
            }
            (Request::Reason(on), Role::Guest(name)) => {
                self.with_named(&on.exploration, |game| game.explain(name, &on.own))?
            }
            (Request::Turn(on), _) => self.with_named(&on.exploration, |game| {
                Ok(game.dialogue.turn().map(|()| game.refresh())?)
            })?,
            (Request::Mode(on), _) => self.with_named(&on.exploration, |game| {
                Ok(game.dialogue.switch(on.own.mode).map(|()| game.refresh())?)
            })?,
            (Request::Reveal(on), _) => {
                self.with_named(&on.exploration, |game| game.reveal(on.own.question.as_deref()))?
            }
            (Request::SetAside(on), _) => {
                self.with_named(&on.exploration, |game| game.set_aside(&on.own, true))?
            }
            (Request::Restore(on), _) => {
                self.with_named(&on.exploration, |game| game.set_aside(&on.own, false))?
            }
            (Request::Gather {}, _) => {
                let path = self.open()?.path.clone();
                lock(&server.room).move_to(Some(path));
            }
            (Request::Remove { name }, _) => {
                lock(&server.room).remove(&name);
                if let Some(id) = server.shared() {
                    lock(&server.find(&id)?.game).withdraw(name)?;
                }
            }
            (Request::Rename { id, title }, _) => lock(&server.find(&id)?.game).rename(&title)?,
            (Request::Delete { id }, _) => server.delete(&id)?,
            _ => bail!("that changes nothing"),
        }
        Ok(Effect::default())
    }

    pub fn call(&self, request: Request) -> Result<Reply> {
        let server = &self.server;
        Ok(match request {
            Request::State {} => Reply::State(self.state().into()),
            Request::Codes {} => Reply::Codes { codes: server.access.codes()? },
            Request::Choices {} => self.choices(),
            Request::Saved { limit } => Reply::Saved { saved: server.shelf.latest(limit) },
            Request::Open(form) => self.begin(&form)?,
            Request::Complete { text, property, language } => {
                Reply::Complete(server.app.clone().in_language(language).complete(&text, property)?)
            }
            Request::Join { name } => {
                let token = lock(&server.room).join(&name)?;
                server.news.announce();
                Reply::Join { token: token.text().into() }
            }
            Request::Items(search) => {
                // A guest sees only the items against the question.
                let search = if self.role == Role::Host {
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
                    server.news.announce();
                    lock(&self.open()?.game).dialogue.take(fetched);
                }
                Reply::Page(self.with_game(|game| Ok(game.dialogue.page(&filter, offset)?))?.into())
            }
            Request::Details { entries } => {
                let journal =
                    self.with_game(|game| Ok(game.dialogue.exploration().journal().clone()))?;
                let (details, note) = self.open()?.app.details(&journal, &entries)?;
                server.news.announce();
                Reply::Details { details, note }
            }
            Request::Refresh(on) => {
                // It works on the file, as another process would, so the game goes on meanwhile.
                let open =
                    self.with_named(&on.exploration, |_| Ok(())).and_then(|()| self.open())?;
                let report = open.app.refresh(&mut open.app.open_exploration(&open.path)?);
                self.with_game(|game| Ok(game.catch_up()))?;
                server.news.announce();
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
                let (view, words) = (&diagram.view, Words(diagram.view.snapshot()));
                let attributes = view
                    .attributes()
                    .iter()
                    .map(|own| (own.quoted(), words.0.label(own)))
                    .collect();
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
                    attributes,
                }
            }
            Request::Concept { drawing, intent } => {
                Reply::Concept(drawing.concept(&mut self.copy()?, &intent)?)
            }
            Request::Like(examples) => {
                let data =
                    self.with_game(|game| Ok(game.dialogue.exploration().journal().data.clone()))?;
                let mut likeness = like(&data, &examples)?;
                let selected = likeness.descriptions[likeness.chosen].0.items();
                likeness
                    .explained
                    .extend(selected.iter().take(likeness.limit).map(crate::model::ItemKey));
                let own = LikeFields::new(&data, &likeness, crate::flags::scope)?;
                Reply::Like(Noted { notes: Report::like(&data, &own).notes().into(), own })
            }
            Request::Proposal { rule, everywhere } => {
                let exploration = self.copy()?;
                let data = &exploration.journal().data;
                let draft = self.open()?.app.propose(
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
            other => self.changed(self.change(other))?,
        })
    }

    fn diagram(&self, drawing: &Drawing) -> Result<Diagram> {
        let (view, established) = drawing.table(&mut self.copy()?)?;
        Ok(self.server.app.diagram(view, established, Format::Svg.cut(0, drawing.max_concepts))?)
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
                (self.open()?.app.worklist(&self.copy()?, &listing, format)?, format)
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
