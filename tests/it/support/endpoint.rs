//! Oxigraph behind HTTP on loopback, with a hook that can make any request fail.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use axum::Form;
use axum::extract::State;
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use oxigraph::io::{RdfFormat, RdfParser};
use oxigraph::sparql::results::{QueryResultsFormat, QueryResultsSerializer};
use oxigraph::sparql::{QueryResults, SparqlEvaluator};
use oxigraph::store::Store;

pub const PREFIXES: &str = "
    PREFIX wd: <http://www.wikidata.org/entity/>
    PREFIX wdt: <http://www.wikidata.org/prop/direct/>
    PREFIX wdno: <http://www.wikidata.org/prop/novalue/>
    PREFIX p: <http://www.wikidata.org/prop/>
    PREFIX ps: <http://www.wikidata.org/prop/statement/>
    PREFIX pq: <http://www.wikidata.org/prop/qualifier/>
    PREFIX wikibase: <http://wikiba.se/ontology#>
    PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>
    PREFIX owl: <http://www.w3.org/2002/07/owl#>
    PREFIX schema: <http://schema.org/>
";

#[derive(Clone, Debug)]
pub struct Request {
    /// Its place among all requests, from 0.
    pub number: usize,
    pub method: Method,
    pub uri: Uri,
    pub query: String,
    pub user_agent: String,
}

/// Returns a response to give in place of the engine's, which it can get from its second argument.
type Hook = Arc<dyn Fn(&Request, &dyn Fn() -> Vec<u8>) -> Option<Response> + Send + Sync>;

struct Shared {
    store: Store,
    requests: Mutex<Vec<Request>>,
    hook: Mutex<Option<Hook>>,
}

pub struct Endpoint {
    pub url: String,
    shared: Arc<Shared>,
    runtime: Option<tokio::runtime::Runtime>,
}

impl Endpoint {
    /// Serves Turtle that may use the usual prefixes.
    pub fn turtle(turtle: &str) -> Self {
        Self::serve(RdfFormat::Turtle, format!("{PREFIXES}{turtle}").as_bytes())
    }

    pub fn serve(format: RdfFormat, data: impl std::io::Read) -> Self {
        let store = Store::new().unwrap();
        store.load_from_reader(RdfParser::from_format(format).lenient(), data).unwrap();
        let shared = Arc::new(Shared { store, requests: Mutex::default(), hook: Mutex::default() });
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build()
            .unwrap();
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("http://{}/sparql", listener.local_addr().unwrap());
        let app = axum::Router::new().fallback(handle).with_state(Arc::clone(&shared));
        runtime.spawn(async { axum::serve(listener, app).await });
        Self { url, shared, runtime: Some(runtime) }
    }

    pub fn intercept(
        &self,
        hook: impl Fn(&Request, &dyn Fn() -> Vec<u8>) -> Option<Response> + Send + Sync + 'static,
    ) {
        *self.shared.hook.lock().unwrap() = Some(Arc::new(hook));
    }

    /// The requests since the last call.
    pub fn take_requests(&self) -> Vec<Request> {
        std::mem::take(&mut self.shared.requests.lock().unwrap())
    }

    pub fn evaluate(&self, query: &str) -> Vec<u8> {
        evaluate(&self.shared.store, query).unwrap()
    }

    pub fn update(&self, update: &str) {
        let update = SparqlEvaluator::new().parse_update(&format!("{PREFIXES}{update}")).unwrap();
        update.on_store(&self.shared.store).execute().unwrap();
    }
}

impl Drop for Endpoint {
    fn drop(&mut self) {
        self.runtime.take().unwrap().shutdown_background();
    }
}

fn evaluate(store: &Store, query: &str) -> Result<Vec<u8>, Box<dyn std::error::Error>> {
    let json = QueryResultsSerializer::from_format(QueryResultsFormat::Json);
    Ok(match SparqlEvaluator::new().parse_query(query)?.on_store(store).execute()? {
        QueryResults::Boolean(value) => json.serialize_boolean_to_writer(Vec::new(), value)?,
        QueryResults::Solutions(solutions) => {
            let mut writer =
                json.serialize_solutions_to_writer(Vec::new(), solutions.variables().to_vec())?;
            for solution in solutions {
                writer.serialize(&solution?)?;
            }
            writer.finish()?
        }
        QueryResults::Graph(_) => return Err("graphs are not served".into()),
    })
}

async fn handle(
    State(shared): State<Arc<Shared>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    Form(mut form): Form<HashMap<String, String>>,
) -> Response {
    let request = {
        let mut requests = shared.requests.lock().unwrap();
        let user_agent =
            headers.get("user-agent").map_or("", |agent| agent.to_str().unwrap()).into();
        let query = form.remove("query").unwrap_or_default();
        let request = Request { number: requests.len(), method, uri, query, user_agent };
        requests.push(request.clone());
        request
    };
    let respond = move || {
        let hook = shared.hook.lock().unwrap().clone();
        let run = || evaluate(&shared.store, &request.query);
        hook.and_then(|hook| hook(&request, &|| run().unwrap())).unwrap_or_else(|| match run() {
            Ok(body) => body.into_response(),
            Err(error) => (StatusCode::BAD_REQUEST, error.to_string()).into_response(),
        })
    };
    tokio::task::spawn_blocking(respond)
        .await
        .unwrap_or_else(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response())
}

/// Blazegraph's reply to a query that ran out of time.
pub fn timeout(request: &Request) -> Response {
    let body =
        format!("SPARQL-QUERY: queryStr={}\njava.util.concurrent.TimeoutException", request.query);
    (StatusCode::INTERNAL_SERVER_ERROR, body).into_response()
}

/// Humans with the ids `3n + 10000`, in 3,000 subclasses. Each has P1 unless 5 divides n, and P2
/// unless 2 or 5 does. Only queries that start from a list of ids finish in time.
pub fn too_large_to_scan(items: usize) -> Endpoint {
    let classes = (1000..4000).map(|class| format!("wd:Q{class} wdt:P279 wd:Q5 .\n"));
    let humans = (0..items).map(|n| {
        let properties =
            ["; wdt:P1 1 ; wdt:P2 1", "; wdt:P1 1", ""][if n % 5 == 0 { 2 } else { 1 - n % 2 }];
        format!("wd:Q{} wdt:P31 wd:Q{} {properties} .\n", 3 * n + 10_000, 1000 + n % 3000)
    });
    let endpoint = Endpoint::turtle(&classes.chain(humans).collect::<String>());
    endpoint.intercept(|request, _| {
        (request.query.contains("?item") && !request.query.contains("VALUES ?item"))
            .then(|| timeout(request))
    });
    endpoint
}
