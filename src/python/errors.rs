//! Errors as Python's exceptions, and remedies in its terms.

use pyo3::PyResult;
use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::{PyErr, import_exception};

use crate::app::Error;
use crate::explore;
use crate::model::{LookupError, Message, Remedy};
use crate::report::WriteError;
use crate::source::dump;

import_exception!(implicata.errors, AnswerError);
import_exception!(implicata.errors, EndpointError);
import_exception!(implicata.errors, FileError);
import_exception!(implicata.errors, UnknownNameError);
import_exception!(implicata.errors, UsageError);

pub fn remedy(remedy: &Remedy) -> Option<String> {
    let text = match remedy {
        Remedy::AcceptAnyScope => "If its rules hold here too, give any_scope=True",
        Remedy::AskAboutValues => "explore(mode=\"values\") asks about such rules",
        Remedy::ChooseAttributes => "Choose with narrow(attributes=…) or narrow(top=…)",
        Remedy::ChooseFormat(format) => &format!("Try format={format:?}"),
        Remedy::ChooseSheet => "Or name one with sheet=…",
        Remedy::DrawFewerConcepts => "Raise min_support, or lower max_concepts",
        Remedy::Explore(_) => "explore() asks you first",
        Remedy::FetchAttribute => "Name it in attributes=… when fetching or reading a dump",
        Remedy::GiveContact => "Give one with contact=…",
        Remedy::GiveScope => "Give classes, where, items, pattern, preset or attributes",
        Remedy::Import => "Read it with implicata.read_dump",
        Remedy::IncludeSensitive => "include_sensitive=True lifts that",
        Remedy::KeepValues => "Fetch or read it again with values=True",
        Remedy::ListAttributes => "info() lists what there is",
        Remedy::NameFormat => "Or give format=…",
        Remedy::Resume => "To resume it, open it and call explore()",
        Remedy::ScaleNominally(column) => &format!(
            "To make each value an attribute, give scale={:?}",
            format!("{column}=nominal")
        ),
        Remedy::SearchLess => {
            "Raise min_support, look at fewer attributes with narrow(top=…), or raise max_memory"
        }
        Remedy::SkipBadLines => "To go on without what is lost, give skip_bad_lines=True",
        Remedy::StateLayout([]) => "Otherwise give layout=…",
        Remedy::StateLayout(layouts) => &format!("Otherwise give as layout one of {layouts:?}"),
        Remedy::UseEndpoint(names) if !names.is_empty() => {
            &format!("You can give as endpoint one of {names:?}")
        }
        _ => return None,
    };
    Some(text.into())
}

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        use explore::Error as Explore;
        let text = Message::from(&error).worded(remedy);
        let of_lookup = |own: &LookupError, text| match own {
            LookupError::Snapshot(_) => FileError::new_err(text),
            LookupError::Rule(_) | LookupError::Scope(_) | LookupError::Values(..) => {
                UsageError::new_err(text)
            }
            _ => UnknownNameError::new_err(text),
        };
        match &error {
            Error::Cancelled => PyKeyboardInterrupt::new_err(()),
            Error::Endpoint(_) => EndpointError::new_err(text),
            Error::Lookup(own)
            | Error::Explore(Explore::Lookup(own))
            | Error::Dump(dump::Error::Scope(own)) => of_lookup(own, text),
            Error::Explore(Explore::Refused(_) | Explore::Stale | Explore::Conflict(_)) => {
                AnswerError::new_err(text)
            }
            Error::Write(WriteError::Unsuitable(_))
            | Error::Dump(dump::Error::Unsuitable(_))
            | Error::NotLoaded(_) => UsageError::new_err(text),
            _ if error.is_recoverable() => UsageError::new_err(text),
            _ => FileError::new_err(text),
        }
    }
}

/// Reads the arguments of a call.
pub fn decode<T: serde::de::DeserializeOwned>(json: &str) -> PyResult<T> {
    serde_json::from_str(json).map_err(|error| {
        let text = error.to_string();
        UsageError::new_err(
            text.split(" at line ").next().unwrap_or_default().replace("field", "argument"),
        )
    })
}
