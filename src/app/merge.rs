//! Opening explorations to compare them.

use std::path::{Path, PathBuf};

use super::error::usage;
use super::{App, Error};
use crate::explore::{Exploration, Merge};
use crate::report::words::Words;

impl App {
    /// Compares explorations on the data of the first. Each goes by its expert's name if it has
    /// just one, and otherwise by its file's.
    pub fn merge(&self, paths: &[PathBuf], any_scope: bool) -> Result<Merge, Error> {
        let mut parts: Vec<(String, _)> = Vec::new();
        for (place, path) in paths.iter().enumerate() {
            if paths[..place]
                .iter()
                .any(|other| other.canonicalize().ok() == path.canonicalize().ok())
            {
                return usage(format!(
                    "{} is named twice. Name each exploration once",
                    path.display()
                ));
            }
            let own = self.open_exploration(path)?;
            if let Some((_, first)) = parts.first() {
                self.check_scope(first, &own, path, any_scope)?;
            }
            let experts: hashbrown::HashSet<_> =
                own.standing().map(|entry| entry.by.expert.clone()).collect();
            let only = experts.iter().flatten().find(|_| experts.len() == 1).cloned();
            let stem = path.file_stem().map(|stem| stem.to_string_lossy().into_owned());
            let mut names = only.into_iter().chain(stem);
            let free = names.find(|name| parts.iter().all(|(other, _)| other != name));
            parts.push((free.unwrap_or_else(|| path.display().to_string()), own));
        }

        Ok(Merge::new(parts)?)
    }

    /// Lets the rules of `other`, at `path`, into the scope of `own` only if they are known to hold
    /// there, or the user says so.
    pub(super) fn check_scope(
        &self,
        own: &Exploration,
        other: &Exploration,
        path: &Path,
        any_scope: bool,
    ) -> Result<(), Error> {
        if any_scope || own.is_covered_by(other) {
            return Ok(());
        }
        let [wanted, given] = [own, other].map(|part| Words(part.data()).scope());
        let doubt =
            format!("{} is about {given}, which may not include all {wanted}", path.display());
        if self.frontend.confirm(&format!("Note that {doubt}. Use its rules anyway?")) {
            return Ok(());
        }
        usage(format!("{doubt}. If its rules hold here too, add --any-scope"))
    }
}
