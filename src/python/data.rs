//! Data, and the requests that give reports about it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use serde::Deserialize;

use super::errors::decode;
use super::report::Report;
use super::work;
use crate::analysis::{Grouping, Listing, Mining, Progress, RuleKind, Selection};
use crate::app::{
    App, Destination, Dialogue, Error, Guesses, Like, Opened, Options, Repair, Search, Start,
    Suggestions, Target, like, repair,
};
use crate::model::lock;
use crate::model::{Message, Position, Snapshot};
use crate::report::{self, Export, Format, LikeFields};
use crate::source::table;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum Origin {
    File(PathBuf),
    /// The text of a table.
    Table(String),
    Fetch {
        values: Option<bool>,
    },
    Dumps {
        paths: Vec<PathBuf>,
        skip_bad_lines: bool,
        values: Option<bool>,
        scratch: PathBuf,
    },
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Limits {
    rules: RuleKind,
    min_support: Option<u64>,
    min_confidence: Option<f64>,
    max_premise: Option<usize>,
    include_sensitive: bool,
    /// In megabytes.
    max_memory: Option<usize>,
    background: Vec<PathBuf>,
    any_scope: bool,
}

impl Limits {
    fn search(self) -> Result<Search, Error> {
        let Self {
            rules: kind,
            min_support,
            min_confidence,
            max_premise,
            include_sensitive,
            background,
            any_scope,
            ..
        } = self;
        if min_confidence.is_some_and(|own| !(0.0..=1.0).contains(&own)) {
            return Err(Error::Usage("min_confidence is a number from 0 to 1, such as 0.9".into()));
        }
        let (mining, max_memory) = (
            Mining { kind, min_support, min_confidence, max_premise },
            self.max_memory.map(|own| own.saturating_mul(1 << 20)),
        );
        Ok(Search { mining, include_sensitive, max_memory, background, any_scope, limit: None })
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum Request {
    Info {},
    Check {
        rule: String,
        limit: usize,
    },
    CheckFile {
        path: PathBuf,
        min_confidence: f64,
        any_scope: bool,
    },
    Mine {
        limits: Limits,
        count_time: u64,
        limit: Option<usize>,
    },
    Missing {
        limits: Limits,
        only: Vec<String>,
        states: Vec<Progress>,
        limit: Option<usize>,
        by: Option<Grouping>,
        format: Format,
    },
    Suggest {
        item: String,
        limit: usize,
        include_sensitive: bool,
    },
    Guess {
        item: String,
        property: String,
        limit: usize,
        include_sensitive: bool,
    },
    Lattice {
        min_support: u64,
        max_concepts: Option<usize>,
        recorded: bool,
    },
    Like(Like),
    Repair(Repair),
}

/// An index for suggestions, and whether it includes sensitive properties.
type Indexed = (bool, Arc<Suggestions>);

#[derive(Clone)]
#[pyclass(frozen, module = "implicata._native")]
pub struct Data {
    app: App,
    opened: Arc<Opened>,
    selection: Selection,
    inputs: Vec<PathBuf>,
    /// It is made by the first suggestion, and kept for the next.
    suggestions: Arc<Mutex<Option<Indexed>>>,
}

impl Data {
    pub fn new(app: App, opened: Opened, selection: Selection, inputs: Vec<PathBuf>) -> Self {
        Self { app, opened: opened.into(), selection, inputs, suggestions: Arc::default() }
    }

    fn snapshot(&self) -> &Snapshot {
        self.opened.snapshot()
    }

    pub fn run<T: Send + 'static>(
        &self,
        py: Python<'_>,
        job: impl FnOnce(Self) -> Result<T, Error> + Send + 'static,
    ) -> PyResult<T> {
        let own = self.clone();
        work::run(py, move |frontend| job(Self { app: own.app.through(frontend), ..own }))
    }

    /// Starts an exploration of it, or resumes the one that it was opened from.
    pub fn explore(&self, start: &Start) -> Result<Dialogue, Error> {
        match (self.opened.exploration(), self.inputs.first()) {
            (Some(_), Some(path)) => self.app.resume(path, &Target::default(), start),
            (Some(_), None) => Err(Error::Usage(
                "this data holds the answers of a game in memory. Go on with that game".into(),
            )),
            (None, _) => {
                self.app.begin(self.snapshot(), self.selection.clone(), start, start.file()?)
            }
        }
    }

    fn narrowed(self, target: &Target) -> Result<Self, Error> {
        let (narrowed, selection) = self.app.narrow(self.snapshot(), "the data", target)?;
        let selection =
            if selection == Selection::default() { self.selection.clone() } else { selection };
        Ok(match narrowed {
            Some(own) => {
                self.opened.exploration().iter().for_each(|_| self.app.note_answers_left_out());
                Self::new(self.app, Opened::Snapshot(own), selection, self.inputs)
            }
            None => Self { selection, ..self },
        })
    }

    fn suggester(&self, include_sensitive: bool) -> Result<Arc<Suggestions>, Error> {
        let mut kept = lock(&self.suggestions);
        let own = match kept.take().filter(|own| own.0 == include_sensitive) {
            Some(own) => own,
            None => {
                (include_sensitive, Suggestions::new(self.snapshot(), include_sensitive)?.into())
            }
        };
        Ok(kept.insert(own).1.clone())
    }

    fn answer(&self, request: Request) -> Result<report::Report, Error> {
        let (Self { app, opened, selection, .. }, data, exploration) =
            (self, self.snapshot(), self.opened.exploration());
        Ok(match request {
            Request::Info {} => report::Report::info(data, exploration, true)?,
            Request::Check { rule, limit } => {
                app.check_rule(&opened.described()?, &rule, None, limit)?.0
            }
            Request::CheckFile { path, min_confidence, any_scope } => {
                app.check_file(&opened.described()?, &path, min_confidence, any_scope)?.0
            }
            Request::Mine { limits, count_time, limit } => app.mine(
                opened,
                selection,
                &Search { limit, ..limits.search()? },
                Duration::from_secs(count_time),
            )?,
            Request::Missing { limits, only, states, limit, by, format } => {
                let only =
                    only.iter().map(|name| data.find_attribute(name)).collect::<Result<_, _>>()?;
                let listing = Listing {
                    only,
                    states,
                    limit,
                    by,
                    min_confidence: limits.min_confidence,
                    ..Listing::default()
                };
                match exploration {
                    Some(own) => app.worklist(own, &listing, format)?,
                    None => app.mined_worklist(opened, selection, &listing, &limits.search()?)?,
                }
            }
            Request::Suggest { item, limit, include_sensitive } => {
                self.suggester(include_sensitive)?.one(&item, exploration, limit)?
            }
            Request::Guess { item, property, limit, include_sensitive } => {
                let guesses = Guesses::new(app, data, include_sensitive)?;
                guesses.reports(&[guesses.query(&item, &property)?], limit)?.swap_remove(0)
            }
            Request::Lattice { min_support, max_concepts, recorded } => {
                report::Report::lattice(app.lattice(
                    opened,
                    selection,
                    recorded,
                    Format::Svg.cut(min_support, max_concepts),
                )?)
            }
            Request::Like(examples) => report::Report::like(
                data,
                &LikeFields::new(data, &like(data, &examples)?, crate::flags::scope)?,
            ),
            Request::Repair(asked) => {
                report::Report::repair(data, &repair(data, exploration, &asked)?)
            }
        })
    }
}

/// The items' ids, the attributes' ids and labels, and the positions of the items that have each.
type Cells<'py> = (Vec<String>, Vec<(String, String, Bound<'py, PyByteArray>)>);

#[pymethods]
impl Data {
    #[staticmethod]
    fn load(py: Python<'_>, origin: &str, target: &str, options: &str) -> PyResult<Self> {
        let (origin, target, options): (Origin, Target, Options) =
            (decode(origin)?, decode(target)?, decode(options)?);
        work::run(py, move |frontend| {
            let app = App::new(options, frontend)?;
            let (made, inputs) = match origin {
                Origin::File(path) => {
                    let (opened, selection) = app.load(Some(&path), &target)?;
                    return Ok(Self::new(app, opened, selection, vec![path]));
                }
                Origin::Table(text) => {
                    let data = table::read(Path::new("Python"), text.as_bytes(), target.table());
                    let data =
                        data.map_err(|error| Error::Usage(Message::new(&error, error.remedy())))?;
                    return Self::new(
                        app,
                        Opened::Snapshot(data),
                        Selection::default(),
                        Vec::new(),
                    )
                    .narrowed(&target);
                }
                Origin::Fetch { values } => (app.fetch(&target, values)?, Vec::new()),
                Origin::Dumps { paths, skip_bad_lines, values, scratch } => {
                    (app.import(&paths, &target, skip_bad_lines, values, &scratch)?, paths)
                }
            };
            let selection = target.selection_in(&made);
            Ok(Self::new(app, Opened::Snapshot(made), selection, inputs))
        })
    }

    fn items(&self) -> u64 {
        self.snapshot().items().len()
    }

    fn provenance(&self) -> Vec<String> {
        report::words::Words(self.snapshot()).provenance()
    }

    fn narrow(&self, py: Python<'_>, target: &str) -> PyResult<Self> {
        let target = decode(target)?;
        self.run(py, move |own| own.narrowed(&target))
    }

    fn report(&self, py: Python<'_>, request: &str) -> PyResult<Report> {
        let request = decode(request)?;
        self.run(py, move |own| Ok(Report::new(own.answer(request)?, own.inputs)))
    }

    fn diff(
        &self,
        py: Python<'_>,
        new: &Self,
        rules: Option<PathBuf>,
        limits: &str,
        unchanged: bool,
    ) -> PyResult<Report> {
        let (new, limits) = (new.clone(), decode::<Limits>(limits)?);
        self.run(py, move |old| {
            let sides = [&old, &new].map(|own| (&*own.opened, &own.selection));
            let report = old.app.compare(sides, rules.as_deref(), limits.search()?, unchanged)?;
            Ok(Report::new(report, [old.inputs, new.inputs].concat()))
        })
    }

    /// Returns what the format could not hold.
    fn save(&self, py: Python<'_>, path: PathBuf, format: &str) -> PyResult<Vec<String>> {
        let format = decode(format)?;
        self.run(py, move |own| {
            let data = own.opened.described()?;
            let (destination, format) =
                Destination::export(Some(&path), format, data.has_wikibase_ids(), &own.inputs)?;
            destination.write_data(
                &data,
                &if format == Export::Snapshot { Selection::default() } else { own.selection },
                format,
            )
        })
    }

    fn cells<'py>(&self, py: Python<'py>) -> PyResult<Cells<'py>> {
        let (items, columns) = self.run(py, |own| {
            let view = Export::Csv.view(&own.opened.described()?, &own.selection)?;
            let items =
                (0..view.context().objects()).map(|place| Ok(view.item(Position::new(place))?.id));
            let column = |(m, attribute): (usize, &crate::model::Attribute)| {
                let positions =
                    view.context().column(m).iter().flat_map(|place| (place as u32).to_ne_bytes());
                (attribute.to_string(), view.snapshot().label(attribute), Vec::from_iter(positions))
            };
            Ok((
                items.collect::<Result<_, Error>>()?,
                Vec::from_iter(view.attributes().iter().enumerate().map(column)),
            ))
        })?;
        Ok((
            items,
            columns
                .into_iter()
                .map(|(id, label, own)| (id, label, PyByteArray::new(py, &own)))
                .collect(),
        ))
    }
}
