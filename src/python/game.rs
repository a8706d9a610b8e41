//! An exploration, spoken to as `explore --json` is.

use std::sync::{Arc, Mutex};

use pyo3::prelude::*;

use super::data::Data;
use super::errors::decode;
use super::report::Report;
use super::work;
use crate::analysis::Selection;
use crate::app::{App, Dialogue, Error, Opened, Request};
use crate::model::lock;
use crate::report::Format;

/// After Ctrl-C an answer is still stored whole or not at all, and the next call waits for that.
#[pyclass(frozen, module = "implicata._native")]
pub struct Game(Arc<Mutex<Dialogue>>);

impl Game {
    fn run<T: Send + 'static>(
        &self,
        py: Python<'_>,
        job: impl FnOnce(&mut Dialogue) -> Result<T, Error> + Send + 'static,
    ) -> PyResult<T> {
        let shared = self.0.clone();
        work::run(py, move |frontend| {
            let mut dialogue = lock(&shared);
            let app = dialogue.app().through(frontend);
            dialogue.speak_through(&app);
            job(&mut dialogue)
        })
    }
}

#[pymethods]
impl Game {
    #[staticmethod]
    fn start(py: Python<'_>, data: &Data, start: &str) -> PyResult<Self> {
        let start = decode(start)?;
        data.run(py, move |data| Ok(Self(Arc::new(data.explore(&start)?.into()))))
    }

    fn respond(&self, py: Python<'_>, request: String) -> PyResult<String> {
        self.run(py, move |own| {
            let reply = own.respond(Request::parse(request.as_bytes())?, None)?;
            Ok(serde_json::to_string(&reply).expect("a reply is plain data"))
        })
    }

    fn report(&self, py: Python<'_>) -> PyResult<Report> {
        self.run(py, |own| {
            Ok(Report::new(App::report(own.exploration_mut(), Format::Json, true)?, Vec::new()))
        })
    }

    /// Its data, with the answers so far.
    fn data(&self, py: Python<'_>) -> PyResult<Data> {
        self.run(py, |own| {
            own.exploration_mut().catch_up()?;
            let (copy, path) = (own.exploration().copy()?, own.exploration().home().path());
            Ok(Data::new(
                own.app().clone(),
                Opened::Exploration(copy.into()),
                Selection::default(),
                Vec::from_iter(path.map(Into::into)),
            ))
        })
    }
}
