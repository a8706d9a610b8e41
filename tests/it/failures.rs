//! Every way in which the services are known to fail.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};

use crate::support::endpoint::{Endpoint, Request, timeout};
use crate::support::sandbox::Sandbox;

type Failure = fn(&Request, &dyn Fn() -> Vec<u8>) -> Response;

fn reply(status: u16, body: &str) -> Response {
    (StatusCode::from_u16(status).unwrap(), body.to_owned()).into_response()
}

fn cut(body: Vec<u8>, ending: &str) -> Response {
    [&body[..body.len() * 2 / 3], ending.as_bytes()].concat().into_response()
}

fn after(seconds: &'static str, status: u16, body: &str) -> Response {
    ([("retry-after", seconds)], reply(status, body)).into_response()
}

/// Failures that a retry or a smaller query overcomes.
const PASSING: [(&str, Failure); 15] = [
    ("Blazegraph memory", |request, _| {
        reply(
            500,
            &format!(
                "SPARQL-QUERY: queryStr={}\njava.util.concurrent.ExecutionException: com.bigdata.rwstore.sector.MemoryManagerOutOfMemory",
                request.query
            ),
        )
    }),
    ("Virtuoso's partial result", |_, real| ([("x-sql-state", "S1TAT")], real()).into_response()),
    ("a result without its end", |_, _| {
        reply(200, r#"{"results":{"bindings":[{"count":{"value":"1"},"words":{"value":"Q100"}}]}}"#)
    }),
    ("timeout", |request, _| timeout(request)),
    ("timeout inside 200", |_, real| {
        cut(real(), "SPARQL-QUERY: queryStr=\ncom.bigdata.bop.engine.QueryTimeoutException")
    }),
    ("cut without a word", |_, real| cut(real(), "")),
    ("empty", |_, _| reply(200, "")),
    ("throttled", |_, _| {
        after("0", 429, "<html>Too Many Requests - Please retry in 0 seconds.</html>")
    }),
    ("too many connections", |_, _| reply(429, "Rate limit exceeded")),
    ("overloaded", |_, _| reply(503, "Service is overloaded, please try again later.")),
    ("gateway timeout", |_, _| {
        reply(504, r#"{"errorType":"backend_timeout","message":"Timed out"}"#)
    }),
    ("QLever timeout", |_, _| {
        reply(429, r#"{"status":"ERROR","exception":"Operation timed out."}"#)
    }),
    ("QLever memory", |_, _| {
        reply(500, r#"{"status":"ERROR","exception":"Tried to allocate 9 GB"}"#)
    }),
    ("QLever mid-stream", |_, real| cut(real(), "\n !!!!>># An error has occurred")),
    ("broken connection", |_, real| {
        let chunks = [Ok(real()[..9].to_vec()), Err(std::io::Error::other("gone"))];
        axum::body::Body::from_stream(futures_util::stream::iter(chunks)).into_response()
    }),
];

/// Failures that end the run, with what the message must say.
const FINAL: [(&str, Failure); 10] = [
    ("fails on a query: NullPointerException", |r, _| {
        reply(500, &format!("SPARQL-QUERY: queryStr={}\njava.lang.NullPointerException", r.query))
    }),
    ("banned this client until 2027-01-03T00:00:00Z", |_, _| {
        reply(403, "You have been banned until 2027-01-03T00:00:00Z, please")
    }),
    ("pause of 1000 s", |_, _| after("1000", 429, "<title>Wikimedia Error</title>")),
    ("--contact", |_, _| reply(403, "Please set a user-agent and respect our robot policy")),
    ("only listed clients", |_, _| reply(403, "Unauthorized User-Agent")),
    ("rejects the query: Lexical error", |r, _| {
        reply(
            400,
            &format!("SPARQL-QUERY: queryStr={}\nMalformedQueryException: Lexical error", r.query),
        )
    }),
    ("rejects the query: Bad token", |_, _| {
        reply(400, r#"{"errorType":"parse_error","message":"Bad token"}"#)
    }),
    ("does not answer SPARQL", |_, _| reply(200, "<html>Welcome</html>")),
    ("incomplete result", |_, _| reply(200, r#"{"head":{"vars":[]},"results":{"bindings":[]}}"#)),
    ("redirect to another host", |_, _| {
        ([("location", "http://127.0.0.2:9/")], reply(302, "")).into_response()
    }),
];

const FETCH: &str = "fetch --class Q5 --attributes P2=Q1 -o file";

fn humans() -> (Endpoint, Sandbox) {
    let item = |n| {
        format!(
            "wd:Q{n} wdt:P31 wd:Q{} ; wdt:P{} wd:Q1 ; rdfs:label 'n{n}'@en .\n",
            5 + n % 2,
            1 + n % 3
        )
    };
    let endpoint = Endpoint::turtle(&format!(
        "wd:Q6 wdt:P279 wd:Q5 . {}",
        (100..1200).map(item).collect::<String>()
    ));
    let sandbox = Sandbox::with_endpoint(&endpoint.url);
    (endpoint, sandbox)
}

/// Most of the time goes into waiting between retries, so the cases run side by side.
fn each<T: Sync>(cases: &[T], check: impl Fn(&T) + Sync) {
    std::thread::scope(|scope| cases.iter().for_each(|case| _ = scope.spawn(|| check(case))));
}

#[test]
fn a_passing_failure_at_any_request_leaves_the_snapshot_as_it_would_be() {
    let (_endpoint, clean) = humans();
    clean.ok(FETCH);
    let cases: Vec<_> = PASSING
        .iter()
        .enumerate()
        .flat_map(|(i, case)| (0..if i == 0 { 4 } else { 1 }).map(move |shift| (case, i + shift)))
        .collect();
    each(&cases, |&(&(name, failure), phase)| {
        let (endpoint, sandbox) = humans();
        endpoint.intercept(move |request, real| {
            (request.number % 4 == phase % 4).then(|| failure(request, real))
        });
        sandbox.ok(FETCH);
        assert_eq!(sandbox.content("file"), clean.content("file"), "{name}");
        assert_eq!(sandbox.json("info file")["exact"], true, "{name}");
    });
}

#[test]
fn a_lasting_failure_gives_an_error_and_no_file_after_few_requests() {
    let passing = PASSING.map(|(_, failure)| ("Try again later", failure));
    each(&[&passing[..], &FINAL].concat(), |&(message, failure)| {
        let (endpoint, sandbox) = humans();
        let asked = usize::from(message != "Try again later");
        endpoint.intercept(move |request, real| {
            (request.number >= asked).then(|| failure(request, real))
        });
        sandbox.fails(FETCH, message);
        assert!(!sandbox.path("file").exists());
        assert_eq!(endpoint.take_requests().len(), if asked == 0 { 6 } else { 2 }, "{message}");
        assert!(sandbox.ok("cache").contains("0 cached"));
    });
}

#[test]
fn an_interrupted_fetch_resumes_and_offline_repeats_it() {
    let (endpoint, sandbox) = humans();
    endpoint.intercept(|request, _| request.query.contains("?said").then(|| reply(403, "No")));
    sandbox.fails(FETCH, "refuses access");
    endpoint.take_requests();
    // From now on large batches time out, and that must not be found out twice.
    endpoint.intercept(|request, _| (request.query.len() > 6000).then(|| timeout(request)));
    sandbox.ok(FETCH);
    assert!(endpoint.take_requests().iter().all(|request| !request.query.contains("?cell")));
    let first = sandbox.read("file");
    sandbox.ok(&format!("{FETCH} --offline"));
    assert!(endpoint.take_requests().is_empty() && sandbox.read("file") == first);
    sandbox.ok("cache clear");
    sandbox.fails(&format!("{FETCH} --offline"), "not in the cache");
}

#[test]
fn requests_are_few_at_a_time_signed_and_fall_back_to_post() {
    static RUNNING: AtomicUsize = AtomicUsize::new(0);
    let (endpoint, sandbox) = humans();
    endpoint.intercept(|request, _| {
        let crowded = RUNNING.fetch_add(1, SeqCst) >= 3;
        std::thread::sleep(std::time::Duration::from_millis(20));
        RUNNING.fetch_sub(1, SeqCst);
        (crowded || request.method == Method::GET)
            .then(|| reply(if crowded { 403 } else { 414 }, ""))
    });
    let with_secret = endpoint.url.replace("//", "//ada:secret@");
    sandbox
        .ok(&format!("{FETCH} --endpoint {with_secret}?token=secret --contact 'Ada (é)\r\nX: y'"));
    let expected =
        format!("implicata/{} (Ada %28%C3%A9%29%0D%0AX: y) reqwest/", env!("CARGO_PKG_VERSION"));
    assert!(
        endpoint.take_requests().iter().all(|request| request.user_agent.starts_with(&expected))
    );
    assert!(!String::from_utf8_lossy(&sandbox.read("file")).contains("secret"));
}
