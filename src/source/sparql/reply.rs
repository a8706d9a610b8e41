//! Reading replies: results that prove themselves whole, and failures told apart.

use std::time::Duration;

use hashbrown::HashSet;
use oxrdf::{BlankNode, Literal, NamedNode, Term};
use serde::Deserialize;
use serde_json::Value;

use super::Error;

/// Why one attempt failed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Failure {
    /// Worth repeating as it is, after the pause that the service names, if any.
    Transient(String, Option<Duration>),
    /// The address was too long: send the query in the body.
    TooLong,
    /// Repeating it would not help.
    Final(Error),
}

const TIMED_OUT: Failure = Failure::Final(Error::TooHeavy("timed out"));

/// One row of a result.
#[derive(Debug, Deserialize)]
pub(super) struct Solution(std::collections::HashMap<String, Cell>);

#[derive(Debug, Deserialize)]
struct Cell {
    #[serde(rename = "type")]
    kind: String,
    value: String,
}

impl Solution {
    pub fn term(&self, variable: &str) -> Option<Term> {
        // Wikidata holds IRIs that strict parsers reject, so none is validated.
        let Cell { kind, value } = self.0.get(variable)?;
        Some(match kind.as_str() {
            "uri" => NamedNode::new_unchecked(value).into(),
            "bnode" => BlankNode::new_unchecked(value).into(),
            _ => Literal::new_simple_literal(value).into(),
        })
    }

    pub fn text(&self, variable: &str) -> Option<String> {
        match self.term(variable)? {
            Term::Literal(literal) => Some(literal.value().to_owned()),
            _ => None,
        }
    }

    /// The part of an IRI after its last slash or hash.
    pub fn local_name(&self, variable: &str) -> Option<String> {
        match self.term(variable)? {
            Term::NamedNode(node) => node.as_str().rsplit(['/', '#']).next().map(str::to_owned),
            _ => None,
        }
    }

    /// A count, whichever integer type the engine gives it.
    pub fn count(&self, variable: &str) -> Option<u64> {
        self.text(variable)?.parse().ok()
    }
}

/// JSON, allowing the raw control characters that the services sometimes leave in strings.
fn json<T: serde::de::DeserializeOwned>(body: &[u8]) -> Option<T> {
    let clean: Vec<u8> = body.iter().map(|&byte| byte.max(b' ')).collect();
    serde_json::from_str(&String::from_utf8_lossy(&clean)).ok()
}

/// The rows of a whole result.
pub(super) fn solutions(body: &[u8]) -> Option<Vec<Solution>> {
    #[derive(Deserialize)]
    struct Reply {
        results: Results,
        #[serde(default)]
        meta: Value,
    }
    #[derive(Deserialize)]
    struct Results {
        bindings: Vec<Solution>,
    }
    let Reply { results: Results { bindings }, meta } = json(body)?;
    // QLever says how many rows there were before it cut any.
    (meta["result-size-total"].as_u64() <= Some(bindings.len() as u64)).then_some(bindings)
}

/// The words of a reply to `words.rq`, if they are as many as it counted.
pub(super) fn words(body: &[u8]) -> Option<Vec<String>> {
    let [row] = &solutions(body)?[..] else { return None };
    let text = row.text("words")?;
    (text.split(' ').count() as u64 == row.count("count")?).then_some(())?;
    Some(text.split(' ').filter(|&word| word != ".").map(str::to_owned).collect())
}

/// The rows of a result that has at least one for each of `expected` entities.
pub(super) fn rows_for(body: &[u8], expected: usize) -> Option<Vec<Solution>> {
    let rows = solutions(body)?;
    let entities: HashSet<_> = rows.iter().map(|row| row.term("entity")).collect();
    (entities.len() == expected).then_some(rows)
}

pub(super) fn boolean(body: &[u8]) -> Option<bool> {
    json::<Value>(body)?["boolean"].as_bool()
}

/// The reply of the Action API, unless it reports an error.
pub(super) fn api(body: &[u8]) -> Option<Value> {
    json::<Value>(body).filter(|reply| reply.get("error").is_none())
}

/// Tells from status and body what went wrong with a reply that held no whole result.
pub(super) fn classify(
    url: &str,
    query: &str,
    status: u16,
    retry_after: Option<Duration>,
    body: &[u8],
) -> Failure {
    let fields: Value = json(body).unwrap_or_default();
    let field = |pointer| fields.pointer(pointer).and_then(Value::as_str);
    // Bodies echo the query, in which a marker means nothing.
    let text = match field("/exception").or(field("/message")).or(field("/error/info")) {
        Some(message) => message.to_owned(),
        None => String::from_utf8_lossy(body).replace(query.trim(), ""),
    };
    let after = |marker| text.split_once(marker).map(|(_, rest)| rest.trim_start());
    let says = |marker| text.contains(marker);
    let line = after("MalformedQueryException:")
        .unwrap_or(&text)
        .trim()
        .lines()
        .next()
        .unwrap_or_default();
    let excerpt: String = line.chars().take(if line.starts_with('<') { 0 } else { 160 }).collect();
    let described = format!("HTTP {status} {excerpt}").trim_end().to_owned();
    let not_sparql = |cause| Failure::Final(Error::NotSparql { url: url.to_owned(), cause });
    match status {
        403 if says("You have been banned until") => {
            let until =
                after("banned until").and_then(|rest| rest.split([',', ' ', '<', '\n']).next());
            Failure::Final(Error::Banned(until.unwrap_or_default().to_owned()))
        }
        403 if says("Unauthorized User-Agent") => Failure::Final(Error::NotListed),
        403 if text.to_lowercase().contains("user-agent") => Failure::Final(Error::Anonymous),
        401 | 403 => Failure::Final(Error::Forbidden(described)),
        400 => {
            Failure::Final(Error::Rejected(if excerpt.is_empty() { described } else { excerpt }))
        }
        414 | 431 => Failure::TooLong,
        413 => Failure::Final(Error::TooHeavy("refused a request for its size")),
        408 | 504 => TIMED_OUT,
        429 if says("Operation timed out") => TIMED_OUT,
        429 => {
            let stated =
                after("Please retry in").and_then(|rest| rest.split(' ').next()?.parse().ok());
            Failure::Transient(
                "it is limiting requests (HTTP 429)".into(),
                retry_after.or(stated.map(Duration::from_secs)),
            )
        }
        200 | 500
            if says("java.util.concurrent.TimeoutException") || says("QueryTimeoutException") =>
        {
            TIMED_OUT
        }
        200 if says("!!!!>>#") => {
            Failure::Final(Error::TooHeavy("gave up in the middle of a reply"))
        }
        500 if says("Tried to allocate") => Failure::Final(Error::TooHeavy("ran out of memory")),
        500.. => Failure::Transient(described, retry_after),
        200 if matches!(field("/error/code"), Some("maxlag" | "ratelimited")) => {
            Failure::Transient(excerpt, retry_after)
        }
        200 if field("/error/code").is_some() => Failure::Final(Error::Rejected(excerpt)),
        200 if fields.get("results").is_some() => Failure::Final(Error::Incomplete),
        200 if fields.is_null() && !text.trim_start().starts_with('<') => {
            Failure::Transient("its reply was cut short".into(), None)
        }
        200 => not_sparql("its reply is not SPARQL JSON".into()),
        300..400 => not_sparql(format!("HTTP {status}, a redirect to another host")),
        _ => not_sparql(format!("HTTP {status}")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_marker_in_the_echoed_query_means_nothing() {
        let query = "ASK { FILTER(\"QueryTimeoutException\") }";
        let body = format!("SPARQL-QUERY: queryStr={query}\njava.lang.NullPointerException");
        assert!(matches!(classify("", query, 500, None, body.as_bytes()), Failure::Transient(..)));
        let body = format!("{body}\njava.util.concurrent.TimeoutException");
        assert_eq!(classify("", query, 500, None, body.as_bytes()), TIMED_OUT);
    }

    #[test]
    fn words_must_match_their_count() {
        let reply = |count, words| {
            let cell = |value| format!(r#"{{"type":"literal","value":"{value}"}}"#);
            format!(
                r#"{{"results":{{"bindings":[{{"count":{},"words":{}}}]}}}}"#,
                cell(count),
                cell(words)
            )
        };
        assert_eq!(words(reply("3", "Q1 . Q2").as_bytes()).unwrap(), ["Q1", "Q2"]);
        assert_eq!(words(reply("4", "Q1 . Q2").as_bytes()), None);
        assert_eq!(words(br#"{"results":{"bindings":[]}}"#), None);
    }

    #[test]
    fn control_characters_pass_and_cut_results_do_not() {
        let row = "{\"l\":{\"type\":\"literal\",\"value\":\"a\u{1}b\"}}";
        let reply = |total| {
            format!(
                r#"{{"results":{{"bindings":[{row}]}},"meta":{{"result-size-total":{total}}}}}"#
            )
        };
        assert_eq!(solutions(reply(1).as_bytes()).unwrap()[0].text("l").unwrap(), "a b");
        assert!(solutions(reply(2).as_bytes()).is_none());
    }
}
