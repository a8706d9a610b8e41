//! Telling apart the ways in which a reply holds no whole result.

use std::time::Duration;

use serde_json::Value;

use super::{Error, reply};

/// Why one attempt failed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Failure {
    /// Worth repeating soon, as it is.
    Transient(String),
    /// The service needs a rest, and may say how long.
    Busy(String, Option<Duration>),
    /// The address was too long: send the query in the body.
    TooLong,
    /// Repeating it would not help.
    Final(Error),
}

/// What Blazegraph, QLever and Virtuoso say when a query is too much for them.
const TOO_HEAVY: [(&str, &[&str]); 4] = [
    (
        "timed out",
        &[
            "java.util.concurrent.TimeoutException",
            "QueryTimeoutException",
            "Operation timed out",
            "Virtuoso S1T",
            "estimated execution time",
        ],
    ),
    (
        "ran out of memory",
        &[
            "MemoryManagerOutOfMemory",
            "OutOfMemoryError",
            "Tried to allocate",
            "transitive temp memory",
            "memory pool size",
        ],
    ),
    ("gave up in the middle of a reply", &["!!!!>>#"]),
    (
        "refused a request for its size",
        &["StackOverflowError", "Too many arguments", "too long", "Form too large"],
    ),
];

fn heavy(how: &'static str) -> Failure {
    Failure::Final(Error::TooHeavy(how))
}

/// The line that says most. In a Java trace that is the innermost exception, without its package.
fn gist(text: &str) -> String {
    let mut exceptions = text.lines().filter(|line| {
        !line.trim_start().starts_with("at ")
            && (line.contains("Exception") || line.contains("Error:"))
    });
    let innermost = exceptions.next_back().map(|line| {
        let end = line.rfind("Exception:").or(line.rfind("Exception")).unwrap_or(0);
        &line[line[..end].rfind(['.', ' ']).map_or(0, |at| at + 1)..]
    });
    let first = || {
        text.lines()
            .map(str::trim)
            .find(|line| !line.is_empty() && !line.starts_with("SPARQL-QUERY"))
    };
    let line = innermost
        .or_else(first)
        .filter(|_| !text.trim_start().starts_with('<'))
        .unwrap_or_default();
    line.trim_start_matches("MalformedQueryException:").trim().chars().take(160).collect()
}

/// Tells from status and body what went wrong.
pub(super) fn classify(
    url: &str,
    query: &str,
    status: u16,
    retry_after: Option<Duration>,
    body: &[u8],
) -> Failure {
    let fields = reply::json(body).unwrap_or_default();
    let field = |pointer| fields.pointer(pointer).and_then(Value::as_str);
    let has_rows = fields.get("results").is_some();
    // Bodies echo the query, in which a marker means nothing.
    let message = field("/exception").or(field("/message")).or(field("/error/info"));
    let text = message
        .map_or_else(|| String::from_utf8_lossy(body).replace(query.trim(), ""), str::to_owned);
    let after = |marker| text.split_once(marker).map(|(_, rest)| rest.trim_start());
    let says = |marker| !has_rows && text.contains(marker);
    let too_heavy =
        TOO_HEAVY.iter().find(|own| own.1.iter().any(|&marker| says(marker))).map(|own| own.0);
    let excerpt = gist(&text);
    let described = format!("HTTP {status} {excerpt}").trim_end().to_owned();
    let not_sparql = |cause| Failure::Final(Error::NotSparql { url: url.to_owned(), cause });
    match (status, too_heavy) {
        (200 | 400 | 429 | 500, Some(how)) => heavy(how),
        (403, _) if says("You have been banned until") => {
            let until =
                after("banned until").and_then(|rest| rest.split([',', ' ', '<', '\n']).next());
            Failure::Final(Error::Banned(until.unwrap_or_default().to_owned()))
        }
        (403, _) if says("Unauthorized User-Agent") => Failure::Final(Error::NotListed),
        (403, _) if text.to_lowercase().contains("user-agent") => Failure::Final(Error::Anonymous),
        (401 | 403, _) => Failure::Final(Error::Forbidden(described)),
        (400, _) => {
            Failure::Final(Error::Rejected(if excerpt.is_empty() { described } else { excerpt }))
        }
        (414 | 431, _) => Failure::TooLong,
        (413, _) => heavy("refused a request for its size"),
        (206 | 408 | 504, _) => heavy("timed out"),
        (429, _) => {
            let stated =
                after("Please retry in").and_then(|rest| rest.split(' ').next()?.parse().ok());
            Failure::Busy(
                "it is limiting requests (HTTP 429)".into(),
                retry_after.or(stated.map(Duration::from_secs)),
            )
        }
        (500, _) if says("RejectedExecutionException") => Failure::Busy(described, retry_after),
        // An engine that names its fault would meet it again.
        (500, _) if message.is_some() || says("Exception") || says("Virtuoso") => {
            Failure::Final(Error::Failed(excerpt))
        }
        (500, _) => Failure::Transient(described),
        (501.., _) => Failure::Busy(described, retry_after),
        (200, _) if matches!(field("/error/code"), Some("maxlag" | "ratelimited")) => {
            Failure::Busy(excerpt, retry_after)
        }
        (200, _) if field("/error/code").is_some() => Failure::Final(Error::Rejected(excerpt)),
        // The one row of `words.rq` came, but not all that belongs in it.
        (200, _) if field("/results/bindings/0/count/value").is_some() => {
            heavy("cut its result short")
        }
        (200, _) if has_rows => Failure::Final(Error::Incomplete),
        (200, _) if fields.is_null() && !text.trim_start().starts_with('<') => {
            Failure::Transient("its reply was cut short".into())
        }
        (200, _) => not_sparql("its reply is not SPARQL JSON".into()),
        (300..400, _) => not_sparql(format!("HTTP {status}, a redirect to another host")),
        _ => not_sparql(format!("HTTP {status}")),
    }
}

#[test]
fn the_exception_is_quoted_and_a_marker_in_the_echoed_query_means_nothing() {
    let query = "ASK { FILTER(\"QueryTimeoutException\") }";
    let body = format!(
        "SPARQL-QUERY: queryStr={query}\njava.util.concurrent.ExecutionException: x\n\tat a.b.FooException.get(F.java:1)\n\
         Caused by: java.lang.RuntimeException: java.lang.ClassCastException: no IV\n\tat a.b"
    );
    let failure = |body: &str| classify("", query, 500, None, body.as_bytes());
    assert_eq!(failure(&body), Failure::Final(Error::Failed("ClassCastException: no IV".into())));
    assert_eq!(
        failure(&format!("{body}\njava.util.concurrent.TimeoutException")),
        heavy("timed out")
    );
}
