//! What `implicata --help` shows: the commands by job, with the main ones spelled out.

use std::fmt::Write;

use clap::Command;

/// A heading, the commands that a newcomer needs, and the others.
const JOBS: [(&str, &[&str], &[&str]); 4] = [
    (
        "Find missing statements",
        &["explore", "serve", "missing"],
        &["suggest", "refresh", "propose", "like", "repair"],
    ),
    ("Get data", &["fetch", "import", "info"], &["presets", "export", "cache", "recover"]),
    ("Study rules", &["check", "mine", "report"], &["why", "lattice", "diff", "merge"]),
    ("Automate", &["nightly", "mcp"], &["completions", "man"]),
];

/// Replaces clap's flat list of commands, which has no way to group them.
pub fn grouped(program: Command) -> Command {
    let (header, literal) = (program.get_styles().get_header(), program.get_styles().get_literal());
    let mut template = String::from("{about-with-newline}\n{usage-heading} {usage}\n");
    for (job, main, others) in JOBS {
        let _ = writeln!(template, "\n{header}{job}:{header:#}");
        for command in main.iter().filter_map(|name| program.find_subcommand(name)) {
            let (name, about) = (command.get_name(), command.get_about().cloned());
            let _ =
                writeln!(template, "  {literal}{name:9}{literal:#}{}", about.unwrap_or_default());
        }
        let _ = writeln!(template, "  Also: {literal}{}{literal:#}", others.join(", "));
    }
    program.help_template(template.trim_end().to_owned() + "{after-help}")
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn every_command_has_one_job() {
        let program = crate::cli::args::Cli::command();
        let shown = program.get_subcommands().filter(|command| !command.is_hide_set());
        let mut commands = Vec::from_iter(shown.map(Command::get_name));
        let mut listed = Vec::from_iter(JOBS.iter().flat_map(|job| [job.1, job.2].concat()));
        commands.sort_unstable();
        listed.sort_unstable();
        assert_eq!(listed, commands);
    }
}
