//! The three commands that run an exploration: in the terminal, in a browser, and for an assistant.

use std::path::PathBuf;
use std::sync::Arc;

use crate::app::{App, Dialogue, Start, Target};
use anyhow::Result;

use super::console::Console;
use super::{lines, terminal};
use crate::{mcp, web};

/// What to explore, and who answers.
#[derive(clap::Args)]
pub struct Play {
    /// What to explore or resume; by default the scope if one is given, else the built-in sample.
    /// In a browser the start page then offers that, among other choices
    data: Option<PathBuf>,
    /// Record this name with each answer
    #[arg(long, value_name = "NAME")]
    expert: Option<String>,
    #[command(flatten)]
    start: Start,
    #[command(flatten)]
    target: Target,
}

impl Play {
    fn dialogue(&self, app: &App) -> Result<Dialogue> {
        Ok(app.explore(self.data.as_deref(), &self.target, &self.start)?)
    }

    pub fn explore(self, app: &App, json: bool, console: &Console) -> Result<()> {
        let mut dialogue = self.dialogue(app)?;
        if json {
            lines::run(&mut dialogue, self.expert, console)
        } else {
            terminal::run(&mut dialogue, self.expert)
        }
    }

    pub fn serve(self, app: &App, options: &web::Options) -> Result<()> {
        let listener = options.bind()?;
        let is_chosen = self.data.is_some()
            || self.start != Start::default()
            || self.target != Target::default();
        let dialogue = is_chosen.then(|| self.dialogue(app)).transpose()?;
        web::run(app, options, listener, dialogue, self.expert)
    }

    pub fn mcp(self, app: App, trusted: bool, console: Arc<Console>) -> Result<()> {
        anyhow::ensure!(
            !self.start.objects,
            "an assistant explores attributes only. Leave out --objects"
        );
        // A client shows a server that fails to start, but the user may never see a tool fail.
        self.data.iter().try_for_each(|path| app.open(path, self.target.table()).map(drop))?;
        let terms = mcp::Terms {
            data: self.data,
            target: self.target,
            start: self.start,
            expert: self.expert,
            trusted,
        };
        mcp::run(app, terms, console)
    }
}
