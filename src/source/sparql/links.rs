//! Queries for people to run: nothing here is sent.

use super::endpoint::Generation;
use super::patterns::{Patterns, Start};
use super::query::{Sparql, fill};
use super::scope::Resolved;
use crate::model::{ItemId, Provenance, Rule, Scope, Source};

/// The query for the items in the scope of `data` that refute `rule` and are not `excused`.
///
/// None if SPARQL cannot name those items, as for a table or for everything at once.
pub fn refuting_query(data: &Provenance, rule: &Rule, excused: &[ItemId]) -> Option<String> {
    let wikibase = data.wikibase.as_ref()?;
    let scope =
        Scope { with: [&data.scope.with[..], &rule.premise].concat(), ..data.scope.clone() };
    let patterns = Patterns::new(wikibase);
    let lacking = patterns.lacking(within(data, &scope, &patterns)?, &rule.conclusion).ok()?;
    let excepted =
        (!excused.is_empty()).then(|| fill!("patterns/not_among", items = Sparql::commas(excused)));
    let columns = if rule.is_about_pairs() { "?item ?_value" } else { "?item" };
    listing(data, columns, Sparql::all([lacking].into_iter().chain(excepted)))
}

/// The query for the items in the scope of `data` that meet any of `ways`: a scope, and classes that
/// they are not instances of. None if SPARQL cannot name those items.
pub fn selecting_query(data: &Provenance, ways: &[(Scope, Vec<ItemId>)]) -> Option<String> {
    let wikibase = data.wikibase.as_ref()?;
    let patterns = Patterns::new(wikibase);
    let way = |(own, excluded): &(Scope, Vec<ItemId>)| {
        let mut scope = data.scope.clone();
        scope.classes.extend_from_slice(&own.classes);
        scope.with.extend_from_slice(&own.with);
        scope.without.extend_from_slice(&own.without);
        let outside = patterns
            .instances(excluded)
            .into_iter()
            .map(|own| fill!("patterns/minus", pattern = own));
        Some(Sparql::all([within(data, &scope, &patterns)?].into_iter().chain(outside)))
    };
    listing(data, "?item", Sparql::any(ways.iter().map(way).collect::<Option<Vec<_>>>()?))
}

/// The pattern for `scope`, which lies within that of `data`.
fn within(data: &Provenance, scope: &Scope, patterns: &Patterns) -> Option<Sparql> {
    let resolved = Resolved::unexpanded(scope, data.wikibase.as_ref()?, data.only_items).ok()?;
    resolved.pattern(patterns, scope.items.as_deref(), &[], Start::Classes).ok()
}

fn listing(data: &Provenance, columns: &'static str, pattern: Sparql) -> Option<String> {
    let (select, wikibase) = (
        fill!("listing", columns = Sparql::fixed(columns), pattern = pattern),
        data.wikibase.as_ref()?,
    );
    let (body, query) = (select.to_string(), select.into_query(wikibase).ok()?);
    // A link is shorter without the prefixes that its query does not use.
    let used = |prefix| [" ", "/"].iter().any(|before| body.contains(&format!("{before}{prefix}")));
    let lines = query.lines().filter(|line| {
        line.strip_prefix("PREFIX ").and_then(|rest| rest.split(' ').next()).is_none_or(used)
    });
    // A user's pattern may hold a text over several lines, which indenting would change.
    Some(if data.scope.pattern.is_some() { query.clone() } else { indented(lines) })
}

fn indented<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    let mut depth = 0usize;
    let line = |line: &str| {
        depth = depth.saturating_sub(usize::from(line.starts_with('}')));
        let indented = format!("{}{line}", "  ".repeat(depth));
        depth += usize::from(line.ends_with('{'));
        indented
    };
    lines.map(str::trim).map(line).collect::<Vec<_>>().join("\n")
}

/// The address that opens `query` in whichever of Wikidata's query services is alive.
pub fn query_link(data: &Provenance, query: &str) -> Option<String> {
    if !data.wikibase.as_ref()?.is_wikidata() {
        return None;
    }
    let recorded = if let Source::Endpoint { url } = &data.source { url.as_str() } else { "" };
    let host = Generation::alive(recorded, jiff::Timestamp::now())
        .host(recorded.starts_with("https://query-scholarly"));
    let encoded = percent_encoding::utf8_percent_encode(query, percent_encoding::NON_ALPHANUMERIC);
    Some(format!("{host}/#{encoded}"))
}
