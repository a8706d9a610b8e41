//! Every way a request ends badly, each with its remedy.

use crate::model::{ItemId, Message, Remedy, SnapshotError};

/// A fetch or a count failed. No partial result comes with it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The query was too much for the service, and no smaller one helped.
    #[error("the endpoint {0}, even on smaller queries. Try again later, or narrow the scope")]
    TooHeavy(&'static str),
    /// No connection.
    #[error("cannot reach {url}: {cause}. Check the address and your connection")]
    Unreachable {
        /// The endpoint.
        url: String,
        /// What the system said.
        cause: String,
    },
    /// The service kept failing.
    #[error("the endpoint keeps failing: {0}. Try again later; what was fetched is cached")]
    Unavailable(String),
    /// The service asks for a longer pause than is worth waiting for.
    #[error(
        "the endpoint is limiting requests and asks for a pause of {0} s. Run this again then; what was fetched is cached"
    )]
    Throttled(u64),
    /// The service has banned this client.
    #[error("the endpoint has banned this client until {0}. Send nothing before then")]
    Banned(String),
    /// The service wants to know who is asking.
    #[error("the endpoint wants a contact in the User-Agent: an email address or user page")]
    Anonymous,
    /// The service admits only listed clients.
    #[error("the endpoint admits only listed clients for now")]
    NotListed,
    /// The service refuses for another reason.
    #[error("the endpoint refuses access ({0}). Check that it is public")]
    Forbidden(String),
    /// The service cannot parse the query.
    #[error("the endpoint rejects the query: {0}. Check any pattern in the scope")]
    Rejected(String),
    /// The engine met a fault of its own, and would meet it again.
    #[error("the endpoint's engine fails on a query: {0}. Another engine may manage")]
    Failed(String),
    /// The endpoint holds other ids than the data does.
    #[error("{0} serves another Wikibase than this data")]
    OtherWikibase(String),
    /// The address is not a SPARQL endpoint.
    #[error(
        "{url} does not answer SPARQL ({cause}). Check the path, which often ends in /sparql or /query"
    )]
    NotSparql {
        /// The address.
        url: String,
        /// What came back.
        cause: String,
    },
    /// A well-formed reply lacks rows.
    #[error("the endpoint sent an incomplete result. It may cap its replies: raise that limit")]
    Incomplete,
    /// Many of the items that were listed are no longer there.
    #[error(
        "{0} of {1} items vanished from the endpoint during the fetch. It may be reloading its data: try again later"
    )]
    Vanished(usize, usize),
    /// Nothing may be sent, and the cache lacks the reply.
    #[error("this needs a reply that is not in the cache, and nothing may be sent")]
    Offline,
    /// The endpoint knows nothing of the item.
    #[error("the endpoint has no item {0}. Check the id, and that this is the right Wikibase")]
    UnknownItem(ItemId),
    /// No item is in scope.
    #[error("no item is in this scope. Check its ids and conditions")]
    EmptyScope,
    /// The request cannot be made as it stands.
    #[error("{0}")]
    Invalid(Message),
    /// Data at hand is damaged.
    #[error("{0}")]
    Snapshot(String),
}

impl Error {
    /// What the user can do about it.
    pub fn remedy(&self) -> Option<Remedy> {
        Some(match self {
            Self::TooHeavy(_) => Remedy::endpoints(&["qlever"]),
            Self::NotListed => Remedy::endpoints(&["wikidata", "qlever"]),
            Self::Forbidden(_)
            | Self::NotSparql { .. }
            | Self::Incomplete
            | Self::Failed(_)
            | Self::OtherWikibase(_)
            | Self::UnknownItem(_) => Remedy::endpoints(&[]),
            Self::Unreachable { .. } | Self::Banned(_) => Remedy::WorkOffline,
            Self::Anonymous => Remedy::GiveContact,
            Self::Rejected(_) | Self::EmptyScope => Remedy::ShowQueries,
            Self::Offline => Remedy::GoOnline,
            Self::Invalid(message) => message.remedy.clone()?,
            _ => return None,
        })
    }

    pub(super) fn invalid(message: impl Into<Message>) -> Self {
        Self::Invalid(message.into())
    }

    /// Whether the service asks for a rest, or needs one.
    pub(super) fn is_passing(&self) -> bool {
        matches!(self, Self::Throttled(_) | Self::Unavailable(_))
    }

    /// Whether the service is of no use to this client, whatever it asks. A ban is not among these:
    /// going to another of the same operator's services would get around it.
    pub(super) fn is_refusal(&self) -> bool {
        self.is_passing()
            || matches!(
                self,
                Self::Unreachable { .. }
                    | Self::NotSparql { .. }
                    | Self::NotListed
                    | Self::Anonymous
                    | Self::Forbidden(_)
            )
    }

    /// Whether the same request may go on later from where it stopped.
    pub(super) fn is_interruption(&self) -> bool {
        !matches!(
            self,
            Self::Vanished(..) | Self::EmptyScope | Self::UnknownItem(_) | Self::Invalid(_)
        )
    }
}

impl From<SnapshotError> for Error {
    fn from(error: SnapshotError) -> Self {
        Self::Snapshot(error.to_string())
    }
}

/// Turns "too heavy" into `None`, for callers that have a cheaper plan.
pub(super) fn unless_heavy<T>(result: Result<T, Error>) -> Result<Option<T>, Error> {
    match result {
        Err(Error::TooHeavy(_)) => Ok(None),
        other => other.map(Some),
    }
}
