//! How the library speaks to whoever is using it.

use crate::fca::Budget;
use crate::model::Remedy;
use crate::source::Event;
use crate::source::sparql::Candidate;

/// The defaults suit a program that has nobody to ask.
pub trait Frontend: Send + Sync {
    fn tell(&self, _event: Event) {}

    /// Ends any display of progress.
    fn settle(&self) {}

    /// Runs a search, whose progress `budget` shows.
    fn watch(&self, _budget: &Budget, search: &mut dyn FnMut()) {
        search();
    }

    /// Whether the user no longer wants the result.
    fn is_cancelled(&self) -> bool {
        false
    }

    /// A remedy in this front end's terms, if it offers it.
    fn remedy(&self, _remedy: &Remedy) -> Option<String> {
        None
    }

    /// Asks which of several entities `name` means.
    fn choose(&self, _name: &str, _candidates: &[Candidate]) -> Option<usize> {
        None
    }

    /// Asks for an email address or user page.
    fn ask_contact(&self) -> Option<String> {
        None
    }

    fn confirm(&self, _question: &str) -> bool {
        false
    }
}

pub struct Silent;

impl Frontend for Silent {}
