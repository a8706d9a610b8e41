//! The three commands that run an exploration: in the terminal, in a browser, and for an assistant.

use std::path::PathBuf;

use anyhow::Result;
use implicata::app::{App, Session, Start, Target};
use implicata::explore::Attribution;

use super::console::Console;
use super::{dialogue, protocol};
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
    fn session(&self, app: &App) -> Result<Session> {
        if let Some(path) = self.start.save.as_deref().filter(|path| !path.exists()) {
            super::output::check_extension(
                path,
                "implicata",
                "--save writes an exploration, such as NAME.implicata",
            )?;
        }
        Ok(app.explore(self.data.as_deref(), &self.target, &self.start)?)
    }

    pub fn explore(self, app: &App, json: bool, console: &Console) -> Result<()> {
        let mut session = self.session(app)?;
        match json {
            true => protocol::run(&mut session, self.expert.as_deref(), console),
            false => dialogue::run(
                &mut session,
                Attribution { expert: self.expert, ..Attribution::default() },
            ),
        }
    }

    pub fn serve(self, app: &App, options: &web::Options) -> Result<()> {
        let listener = options.bind()?;
        let is_chosen = self.data.is_some()
            || self.start != Start::default()
            || self.target != Target::default();
        let session = is_chosen.then(|| self.session(app)).transpose()?;
        web::run(app, options, listener, session, self.expert)
    }

    pub fn mcp(self, app: App, trusted: bool) -> Result<()> {
        anyhow::ensure!(
            !self.start.objects,
            "an assistant explores attributes only. Leave out --objects"
        );
        // A client shows a server that fails to start, but the user may never see a tool fail.
        self.data.iter().try_for_each(|path| app.open(path, self.target.layout).map(drop))?;
        mcp::run(mcp::Assistant::new(
            app,
            (self.data, self.target, self.start),
            self.expert,
            trusted,
        ))
    }
}
