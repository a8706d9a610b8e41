//! A reply for each request of a program that is the expert.

use serde::Serialize;

use super::dialogue::Dialogue;
use super::error::{Error, usage};
use super::findings::EntryCard;
use super::protocol::{EXAMPLES, Offer, Prompt, Query, Request};
use crate::explore::{Attribution, Clash, Conflict, Explanation, Outcome};

const MAX_EXAMPLES: usize = 100_000;

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Reply {
    Why(Explanation),
    Offers(Vec<Offer>),
    Proposals(Vec<EntryCard>),
    Conflict {
        #[serde(flatten)]
        first: Box<Clash>,
        #[serde(flatten)]
        all: Conflict,
    },
    Error(String),
    #[serde(untagged)]
    Prompt {
        #[serde(flatten)]
        prompt: Box<Prompt>,
        #[serde(skip_serializing_if = "Option::is_none")]
        stored: Option<Outcome>,
    },
}

impl From<Prompt> for Reply {
    fn from(prompt: Prompt) -> Self {
        Self::Prompt { prompt: prompt.into(), stored: None }
    }
}

impl Dialogue {
    /// Carries out a request. An answer that names no expert is put down to `expert`.
    pub fn respond(&mut self, request: Request, expert: Option<String>) -> Result<Reply, Error> {
        Ok(match request {
            Request::Submission(submission) => {
                match self.submit(submission, Attribution { expert, ..Attribution::default() }) {
                    Ok(outcome) => {
                        Reply::Prompt { prompt: self.next_prompt().into(), stored: Some(outcome) }
                    }
                    Err(error) => match error.conflict() {
                        Some(conflict) => Reply::Conflict {
                            first: conflict.clashes[0].clone().into(),
                            all: conflict.clone(),
                        },
                        None => return Err(error),
                    },
                }
            }
            Request::Query(query) => {
                self.exploration_mut().catch_up()?;
                match query {
                    Query::Show { examples } => {
                        self.prompt(examples.unwrap_or(EXAMPLES).min(MAX_EXAMPLES))?.into()
                    }
                    Query::Why { rule } => Reply::Why(self.why(&rule)?),
                    Query::Repair(asked) => Reply::Offers(self.offers(&asked)?),
                    Query::Proposals {} => Reply::Proposals(self.proposals()?),
                    Query::Turn {} => self.turn().and_then(|()| self.prompt(EXAMPLES))?.into(),
                    Query::Mode { mode } => {
                        self.switch(mode).and_then(|()| self.prompt(EXAMPLES))?.into()
                    }
                    Query::Other => return usage("that is no request"),
                }
            }
        })
    }
}
