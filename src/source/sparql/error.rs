//! Every way a request ends badly, each with its remedy.

use crate::model::{ItemId, SnapshotError};

/// A fetch or a count failed. No partial result comes with it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The query was too much for the service, and no smaller one helped.
    #[error(
        "the endpoint {0}, even on smaller queries. Try again later, narrow the scope, or use --endpoint qlever"
    )]
    TooHeavy(&'static str),
    /// No connection.
    #[error("cannot reach {url}: {cause}. Check the address and your connection, or use --offline")]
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
    #[error(
        "the endpoint has banned this client until {0}. Send nothing before then; --offline works from the cache"
    )]
    Banned(String),
    /// The service wants to know who is asking.
    #[error(
        "the endpoint wants a contact in the User-Agent. Give an email address or user page with --contact"
    )]
    Anonymous,
    /// The service admits only listed clients.
    #[error(
        "the endpoint admits only listed clients for now. Use --endpoint wikidata or --endpoint qlever"
    )]
    NotListed,
    /// The service refuses for another reason.
    #[error(
        "the endpoint refuses access ({0}). Check that it is public, or choose another with --endpoint"
    )]
    Forbidden(String),
    /// The service cannot parse the query.
    #[error(
        "the endpoint rejects the query: {0}. Check any --pattern; --dry-run prints the queries"
    )]
    Rejected(String),
    /// The address is not a SPARQL endpoint.
    #[error(
        "{url} does not answer SPARQL ({cause}). Check the path, which often ends in /sparql or /query, or name another --endpoint"
    )]
    NotSparql {
        /// The address.
        url: String,
        /// What came back.
        cause: String,
    },
    /// A well-formed reply lacks rows.
    #[error(
        "the endpoint sent an incomplete result. It may cap its replies: raise that limit, or use another --endpoint"
    )]
    Incomplete,
    /// Many of the items that were listed are no longer there.
    #[error(
        "{0} of {1} items vanished from the endpoint during the fetch. It may be reloading its data: try again later"
    )]
    Vanished(usize, usize),
    /// Nothing may be sent, and the cache lacks the reply.
    #[error("this needs a reply that is not in the cache. Run it once without --offline")]
    Offline,
    /// The endpoint knows nothing of the item.
    #[error(
        "the endpoint has no item {0}. Check the id, and that --endpoint is the right Wikibase"
    )]
    UnknownItem(ItemId),
    /// No item is in scope.
    #[error("no item is in this scope. Check its ids and conditions; --dry-run prints the query")]
    EmptyScope,
    /// The request cannot be made as it stands.
    #[error("{0}")]
    Invalid(String),
    /// Data at hand is damaged.
    #[error("{0}")]
    Snapshot(String),
}

impl Error {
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
