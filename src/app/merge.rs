//! Opening explorations to compare them.

use std::path::PathBuf;

use super::error::{Error, usage};
use super::settings::App;
use crate::explore::{Exploration, Merge};

impl App {
    /// Compares explorations on the data of the first. Each goes by its expert's name if it has
    /// just one, and otherwise by its file's.
    pub fn merge(&self, paths: &[PathBuf], any_scope: bool) -> Result<Merge, Error> {
        let mut parts: Vec<(String, Exploration)> = Vec::new();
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
                self.check_scope(&first.journal().data, &own.journal().data, path, any_scope)?;
            }
            let experts: hashbrown::HashSet<_> =
                own.in_force().iter().map(|entry| entry.by.expert.clone()).collect();
            let only = experts.iter().flatten().find(|_| experts.len() == 1).cloned();
            let stem = path.file_stem().map(|stem| stem.to_string_lossy().into_owned());
            let mut names = only.into_iter().chain(stem);
            let free = names.find(|name| parts.iter().all(|(other, _)| other != name));
            parts.push((free.unwrap_or_else(|| path.display().to_string()), own));
        }

        Ok(Merge::new(&parts)?)
    }
}
