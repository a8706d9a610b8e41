//! HTTP: the page's files, the guards, and the way into the API.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::model::lock;
use crate::report::{LATTICE_STYLE, PALETTE};
use axum::body::{Body, to_bytes};
use axum::extract::connect_info::Connected;
use axum::extract::{ConnectInfo, Request, State};
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::serve::IncomingStream;
use tokio::net::TcpListener;
use tokio::time::timeout;

use super::access::Role;
use super::messages::{self, Reply};
use super::owner::is_foreign;
use super::server::Server;
use super::visit::Visit;
use crate::app::Error;

/// How long a request for news is held.
const POLL: Duration = Duration::from_secs(25);
const MAX_UPLOAD: usize = 256 << 20;

const HEADERS: [(header::HeaderName, &str); 4] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
         base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "same-origin"),
    (header::CACHE_CONTROL, "no-store"),
];

macro_rules! scripts {
    ($($name:literal),*) => { [$((concat!("/", $name, ".js"), include_str!(concat!("page/", $name, ".js")))),*] };
}

fn file(path: &str) -> Option<Response> {
    let scripts = scripts!(
        "address",
        "answers",
        "api",
        "card",
        "chooser",
        "dialogs",
        "dom",
        "downloads",
        "gap",
        "guest",
        "lattice",
        "like",
        "main",
        "panels",
        "play",
        "repair",
        "room",
        "saved",
        "start",
        "store",
        "upload",
        "worklist"
    );
    let (kind, text) = match path {
        "/" => ("text/html", include_str!("page/index.html").to_owned()),
        "/icon.svg" => ("image/svg+xml", include_str!("page/icon.svg").into()),
        "/style.css" => {
            ("text/css", [PALETTE, LATTICE_STYLE, include_str!("page/style.css")].concat())
        }
        _ => ("text/javascript", scripts.iter().find(|script| script.0 == path)?.1.into()),
    };
    Some(([(header::CONTENT_TYPE, format!("{kind}; charset=utf-8"))], text).into_response())
}

/// Whether a connection is another user's, judged when it is made.
#[derive(Clone)]
struct Foreign(bool);

impl Connected<IncomingStream<'_, TcpListener>> for Foreign {
    fn connect_info(stream: IncomingStream<'_, TcpListener>) -> Self {
        let _ = stream.io().set_nodelay(true);
        let own = stream.io().local_addr().ok().filter(|own| own.ip().is_loopback());
        Self(own.is_some_and(|own| is_foreign(own.port(), *stream.remote_addr())))
    }
}

pub async fn serve(listener: TcpListener, server: Arc<Server>) -> std::io::Result<()> {
    let handle = |State(server), ConnectInfo(foreign), request| async {
        let mut response = respond(server, foreign, request)
            .await
            .unwrap_or_else(|(status, error)| (status, Reply::Error { error }).into_response());
        response
            .headers_mut()
            .extend(HEADERS.map(|(name, value)| (name, HeaderValue::from_static(value))));
        response
    };
    let router = axum::Router::new().fallback(handle).with_state(server);
    axum::serve(listener, router.into_make_service_with_connect_info::<Foreign>()).await
}

impl IntoResponse for Reply {
    fn into_response(self) -> Response {
        (
            [(header::CONTENT_TYPE, "application/json")],
            serde_json::to_string(&self).unwrap_or_default(),
        )
            .into_response()
    }
}

/// It is dropped with the request's future when a page closes the connection.
struct Waiting(Option<Arc<AtomicBool>>);

impl Drop for Waiting {
    fn drop(&mut self) {
        self.0.iter().for_each(|is_abandoned| is_abandoned.store(true, Ordering::Relaxed));
    }
}

fn call(
    visit: &Visit,
    action: String,
    uri: &axum::http::Uri,
    body: &[u8],
) -> anyhow::Result<Response> {
    if action == "upload" {
        return Ok(visit.upload(uri, body)?.into_response());
    }
    let request = serde_json::Map::from_iter([(action, serde_json::from_slice(body)?)]);
    Ok(match serde_json::from_value(request.into())? {
        messages::Request::Download(download) => {
            let (body, notes) = visit.download(download)?;
            let notes = percent_encoding::utf8_percent_encode(
                &notes.join(" "),
                percent_encoding::NON_ALPHANUMERIC,
            )
            .to_string();
            ([("implicata-notes", notes)], body).into_response()
        }
        request => visit.call(request)?.into_response(),
    })
}

type Refusal = (StatusCode, String);

fn refuse<T>(status: StatusCode, error: &str) -> Result<T, Refusal> {
    Err((status, error.into()))
}

fn role(server: &Server, token: &str) -> Result<Role, Refusal> {
    let mut room = lock(&server.room);
    let (role, is_allowed) = match server.access.role(token) {
        Some(Role::Invited) => (Role::Invited, room.is_open()),
        Some(role) => (role, true),
        None => match room.recognise(token) {
            Some((name, is_allowed)) => (Role::Guest(name), is_allowed),
            None => {
                return refuse(
                    StatusCode::UNAUTHORIZED,
                    "this link is not valid, or no longer. Ask the host for theirs",
                );
            }
        },
    };
    if is_allowed {
        Ok(role)
    } else {
        refuse(StatusCode::TOO_MANY_REQUESTS, "too many requests. Wait ten seconds")
    }
}

async fn read(body: Body, limit: usize, patience: Duration) -> Result<bytes::Bytes, Refusal> {
    match timeout(patience, to_bytes(body, limit)).await {
        Ok(Ok(bytes)) => Ok(bytes),
        Ok(Err(_)) if limit == MAX_UPLOAD => refuse(
            StatusCode::PAYLOAD_TOO_LARGE,
            "an upload may have 256 MB at most. Open a larger file with `implicata serve FILE`",
        ),
        Ok(Err(_)) => refuse(StatusCode::PAYLOAD_TOO_LARGE, "that is too long. Shorten it"),
        Err(_) => {
            refuse(StatusCode::REQUEST_TIMEOUT, "the request did not arrive in time. Try again")
        }
    }
}

async fn respond(
    server: Arc<Server>,
    foreign: Foreign,
    request: Request,
) -> Result<Response, Refusal> {
    if foreign.0 && !server.access.is_shared() {
        return refuse(
            StatusCode::FORBIDDEN,
            "this server is another user's. They can let you in with --share",
        );
    }
    let (parts, body) = request.into_parts();
    let text = |name: &str| parts.headers.get(name).map(|value| value.to_str().unwrap_or_default());
    if !server.access.is_own(text("host").unwrap_or_default(), text("origin")) {
        return refuse(
            StatusCode::FORBIDDEN,
            "this address is not the server's. Open the link that it printed",
        );
    }
    let action = match (&parts.method, parts.uri.path().strip_prefix("/api/")) {
        (&Method::POST, Some(action)) => action.to_owned(),
        (&Method::GET | &Method::HEAD, None) => {
            return file(parts.uri.path())
                .map_or_else(|| refuse(StatusCode::NOT_FOUND, "no such page"), Ok);
        }
        _ => return refuse(StatusCode::METHOD_NOT_ALLOWED, "the API takes POST, and pages GET"),
    };
    let token = text("authorization").and_then(|value| value.strip_prefix("Bearer "));
    let role = role(&server, token.unwrap_or_default())?;
    if !role.may(&action) {
        return refuse(StatusCode::FORBIDDEN, "only the host can do that");
    }
    // No form on another site can send these types, even in a browser that omits Origin.
    if !text("content-type").is_some_and(|kind| {
        ["application/json", "application/octet-stream"].iter().any(|own| kind.starts_with(own))
    }) {
        return refuse(StatusCode::UNSUPPORTED_MEDIA_TYPE, "send application/json");
    }
    let (limit, seconds) = match role {
        Role::Host if action == "upload" => (MAX_UPLOAD, 600),
        Role::Host => (1 << 20, 30),
        _ => (16 << 10, 10),
    };
    let body = read(body, limit, Duration::from_secs(seconds)).await?;
    if let Some(seen) =
        parts.uri.query().and_then(|query| query.strip_prefix("after=")?.parse::<u64>().ok())
    {
        let _ = timeout(POLL, server.news.0.subscribe().wait_for(|&version| version != seen)).await;
    }
    let address = text("implicata-in").filter(|id| !id.is_empty()).map(str::to_owned);
    let (tab, is_abandoned) = (text("implicata-tab").unwrap_or_default().into(), Arc::default());
    let mut waiting = Waiting(Some(Arc::clone(&is_abandoned)));
    let visit = Visit { server, role, address, tab, is_abandoned };
    let result = tokio::task::spawn_blocking(move || call(&visit, action, &parts.uri, &body)).await;
    waiting.0.take();
    match result {
        Ok(Ok(response)) => Ok(response),
        Ok(Err(error)) if error.downcast_ref().is_some_and(Error::is_stale) => {
            Err((StatusCode::CONFLICT, error.to_string()))
        }
        Ok(Err(error)) => Err((StatusCode::BAD_REQUEST, error.to_string())),
        Err(_) => refuse(
            StatusCode::INTERNAL_SERVER_ERROR,
            "implicata failed. Your answers are saved; please report this",
        ),
    }
}
