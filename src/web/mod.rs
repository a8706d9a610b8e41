//! `serve`: the exploration in a browser, alone or with a room.
//!
//! The page in `page/` is static. It talks to one JSON API, and learns of changes by long polling.

mod access;
mod api;
mod game;
mod http;
mod messages;
mod owner;
mod pages;
mod room;
mod saved;
mod server;
mod start;
mod stream;
mod visit;
mod votes;

use std::io::{ErrorKind, Write};
use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use crate::app::{App, Dialogue};
use crate::model::lock;
use crate::report::words::{argument, inert};
use anyhow::{Context, Result, anyhow, bail};
use reqwest::Url;

use self::access::Access;

pub use self::messages::schema;
use self::pages::News;
use self::room::Room;
use self::server::Server;

const USUAL_PORT: u16 = 8642;

/// Who can reach the server.
#[derive(clap::Args)]
#[command(next_help_heading = "Server")]
pub struct Options {
    /// The port; by default 8642, or any free one if that is taken
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Open a room to your network. Guests with the link can vote, and nothing more
    #[arg(long)]
    share: bool,
    /// Share only on this address of your machine
    #[arg(long, value_name = "ADDRESS", requires = "share")]
    listen: Option<IpAddr>,
    /// The address under which guests reach you, as through an HTTPS proxy
    #[arg(long, value_name = "URL", requires = "share")]
    public_url: Option<Url>,
    /// End the links of the last room on this port, which a restart within a day would keep
    #[arg(long, requires = "share")]
    new_room: bool,
}

impl Options {
    /// Takes the port, before any work is spent on the data.
    pub fn bind(&self) -> Result<TcpListener> {
        if self.public_url.as_ref().is_some_and(|url| !url.scheme().starts_with("http")) {
            bail!("--public-url must start with http:// or https://");
        }
        let usual = if self.share { Ipv4Addr::UNSPECIFIED } else { Ipv4Addr::LOCALHOST };
        let address =
            SocketAddr::new(self.listen.unwrap_or(usual.into()), self.port.unwrap_or(USUAL_PORT));
        match TcpListener::bind(address) {
            Err(error) if error.kind() == ErrorKind::AddrInUse && self.port.is_none() => {
                TcpListener::bind((address.ip(), 0))
            }
            bound => bound,
        }
        .map_err(|error| anyhow!("cannot listen on {address}: {error}. Choose another --port"))
    }

    /// The options as they were typed, so that resuming opens the server no wider.
    fn written(&self) -> String {
        let options = [
            self.share.then(|| " --share".into()),
            self.listen.map(|address| format!(" --listen {address}")),
            self.port.map(|port| format!(" --port {port}")),
            self.public_url.as_ref().map(|url| format!(" --public-url {}", argument(url.as_str()))),
        ];
        options.into_iter().flatten().collect()
    }

    /// The addresses at which guests may find the server, the likeliest first.
    fn origins(&self, bound: SocketAddr) -> Vec<String> {
        let mut own = vec![bound.ip()];
        if bound.ip().is_unspecified() {
            let interfaces = if_addrs::get_if_addrs().unwrap_or_default();
            own = interfaces.iter().map(if_addrs::Interface::ip).filter(IpAddr::is_ipv4).collect();
            own.sort_by_key(|ip| (ip.is_loopback(), !ip.to_string().starts_with("192.168.")));
            own.truncate(own.iter().filter(|ip| !ip.is_loopback()).count().max(1));
        }
        match &self.public_url {
            Some(url) => vec![url.as_str().trim_end_matches('/').into()],
            None => own
                .into_iter()
                .map(|ip| format!("http://{}", SocketAddr::new(ip, bound.port())))
                .collect(),
        }
    }
}

/// Serves until the process is stopped. Without a `dialogue` the page starts with a choice of data.
pub fn run(
    app: &App,
    options: &Options,
    listener: TcpListener,
    dialogue: Option<Dialogue>,
    expert: Option<String>,
) -> Result<()> {
    let mut bound = listener.local_addr()?;
    let file = dialogue.as_ref().and_then(|own| own.exploration().home().path()).map(PathBuf::from);
    let absolute = file.as_deref().map(saved::absolute);
    let (access, mut room) = if options.share {
        let room = Room::at(bound.port(), absolute.as_deref(), options.new_room)?;
        (
            Access::shared(
                &options.origins(bound),
                options.public_url.as_ref(),
                room.tokens.clone(),
            ),
            room,
        )
    } else {
        (Access::private()?, Room::new()?)
    };
    let earlier = room.exploration.take().filter(|own| own.exists());
    room.move_to(earlier.or(absolute));
    if bound.ip().is_unspecified() {
        bound.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    let (news, (shelf, open, paths, waiting)) = (News::new(), Default::default());
    let app = &app.through(Arc::new(pages::Pages::new(&news)));
    let server = Arc::new(Server {
        app: app.clone(),
        access,
        expert,
        room: room.into(),
        news,
        shelf,
        open,
        paths,
        waiting,
    });
    dialogue.map(|dialogue| server.adopt(dialogue)).transpose()?;

    let mut out = Vec::new();
    writeln!(out, "Open {}", server.access.host_link(bound))?;
    server
        .access
        .invitations()
        .iter()
        .try_for_each(|link| writeln!(out, "Guests join at {link}"))?;
    writeln!(out, "Every answer is saved at once. Stop with Ctrl-C.")?;
    if let Some(path) = &file {
        let offline = if app.is_offline() { " --offline" } else { "" };
        let command =
            format!("implicata serve {}{}{offline}", crate::flags::path(path), options.written());
        writeln!(out, "Resume with: {}", inert(&command))?;
    }

    // In one piece, since a script may read only the link.
    std::io::stdout().write_all(&out)?;

    let watcher = Arc::clone(&server);
    std::thread::spawn(move || {
        loop {
            for _ in 0..3000 {
                std::thread::sleep(Duration::from_millis(200));
                watcher.catch_up();
            }
            // The file's date says when the room was last in use.
            lock(&watcher.room).keep();
        }
    });
    listener.set_nonblocking(true)?;
    let serve = async { http::serve(tokio::net::TcpListener::from_std(listener)?, server).await };
    app.runtime()?.block_on(serve).context("the server stopped")
}
