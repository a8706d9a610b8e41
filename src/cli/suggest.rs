//! `suggest`: for one item, or for a file of attribute sets.

use std::path::Path;

use anyhow::{Context, Result};
use implicata::analysis::Suggester;
use implicata::app::{App, Data};
use implicata::report::Report;
use rayon::prelude::*;

use super::output::Reporter;

pub fn run(
    data: &Data,
    item: Option<&str>,
    queries: Option<&Path>,
    limit: usize,
    include_sensitive: bool,
    reporter: &Reporter,
) -> Result<()> {
    let snapshot = data.snapshot();
    let queries = match queries {
        Some(path) => App::read_queries(path, snapshot)?,
        None => vec![App::query(data, item.context("name an item, or give --queries")?)?],
    };
    let suggester = Suggester::new(snapshot, include_sensitive)?;
    let report = |query: &implicata::app::Query| {
        let suggestions = suggester.suggest(&query.has, &query.without, limit)?;
        Ok(Report::suggestions(
            snapshot,
            &query.title,
            &suggestions,
            suggester.items(),
            include_sensitive,
        ))
    };
    reporter.write_each(&queries.par_iter().map(report).collect::<Result<Vec<_>>>()?)
}
