//! Who is asking: by the Host and Origin headers, and in a room by secret tokens.

use std::net::{IpAddr, SocketAddr};

use anyhow::{Result, anyhow};
use qrcode::QrCode;
use qrcode::render::svg;
use reqwest::Url;

/// 128 random bits, as text.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub struct Token(String);

impl Token {
    pub fn new() -> Result<Self> {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes)
            .map_err(|error| anyhow!("the system gives no random numbers: {error}"))?;
        Ok(Self(format!("{:032x}", u128::from_le_bytes(bytes))))
    }

    pub fn text(&self) -> &str {
        &self.0
    }

    /// Compares every byte, so that the time taken tells nothing about the token.
    pub fn is(&self, given: &str) -> bool {
        let differences = self.0.bytes().zip(given.bytes()).fold(0, |all, (a, b)| all | (a ^ b));
        self.0.len() == given.len() && std::hint::black_box(differences) == 0
    }
}

#[derive(Clone, PartialEq, Eq)]
pub enum Role {
    Host,
    /// Has the room's link, and can join.
    Invited,
    /// Has joined under this name, and can vote.
    Guest(String),
}

impl Role {
    pub fn may(&self, action: &str) -> bool {
        match self {
            Self::Host => !matches!(action, "join" | "vote" | "reason"),
            Self::Guest(_) => matches!(action, "state" | "vote" | "reason" | "items"),
            Self::Invited => action == "join",
        }
    }
}

struct Sharing {
    invitation: Token,
    /// Where guests find the server.
    addresses: Vec<String>,
    public: Option<Url>,
}

/// By default the server is on loopback, where its own user is the host.
pub struct Access(Option<Sharing>, Option<Token>);

impl Access {
    /// Only Linux tells whose a loopback connection is. Elsewhere the host's link keeps others out.
    pub fn private() -> Result<Self> {
        Ok(Self(None, (!cfg!(target_os = "linux")).then(Token::new).transpose()?))
    }

    pub fn shared(
        addresses: &[String],
        public: Option<&Url>,
        [host, invitation]: [Token; 2],
    ) -> Self {
        Self(
            Some(Sharing { invitation, addresses: addresses.into(), public: public.cloned() }),
            Some(host),
        )
    }

    pub fn is_shared(&self) -> bool {
        self.0.is_some()
    }

    /// Tokens go in the fragment, which browsers send to nobody.
    pub fn host_link(&self, address: SocketAddr) -> String {
        let token = self.1.as_ref().map(|host| format!("#host={}", host.text()));
        format!("http://{address}/{}", token.unwrap_or_default())
    }

    pub fn invitations(&self) -> Vec<String> {
        let links = self.0.iter().flat_map(|Sharing { addresses, invitation, .. }| {
            addresses.iter().map(|address| format!("{address}/#join={}", invitation.text()))
        });
        links.collect()
    }

    /// The invitations as QR codes, since nobody can type a token on a phone.
    pub fn codes(&self) -> Result<Vec<String>> {
        let code = |link: &String| Ok(QrCode::new(link)?.render::<svg::Color>().build());
        self.invitations().iter().map(code).collect()
    }

    /// Whether a request comes from this server's own page. A foreign host name would let another
    /// site read the replies, by pointing its name at this machine.
    pub fn is_own(&self, host: &str, origin: Option<&str>) -> bool {
        let Ok(url) = Url::parse(&format!("http://{host}")) else { return false };
        let name = url.host_str().unwrap_or_default();
        let public = self.0.as_ref().and_then(|sharing| sharing.public.as_ref());
        let is_known = match name.trim_matches(['[', ']']).parse::<IpAddr>() {
            Ok(address) => address.is_loopback() || self.0.is_some(),
            Err(_) => name == "localhost" || public.is_some_and(|url| url.host_str() == Some(name)),
        };
        let is_same = |origin| {
            public.into_iter().chain([&url]).any(|own| own.origin().ascii_serialization() == origin)
        };
        is_known && origin.is_none_or(is_same)
    }

    /// The role of a token, unless it is a guest's own.
    pub fn role(&self, token: &str) -> Option<Role> {
        match &self.0 {
            Some(sharing) if sharing.invitation.is(token) => Some(Role::Invited),
            _ => self.1.as_ref().is_none_or(|host| host.is(token)).then_some(Role::Host),
        }
    }
}
