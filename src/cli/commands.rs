//! What each command calls.

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use implicata::analysis::{
    Mining, RuleKind, RuleSet, Selection, Withheld, Worklist, choose_attributes,
};
use implicata::app::{App, Data, Preset, Target};
use implicata::explore::Attribution;
use implicata::fca::Budget;
use implicata::model::{Snapshot, View};
use implicata::report::words::{Words, counted, hanging};
use implicata::report::{Export, Report};

use super::args::{CacheAction, Command, Limits};
use super::console::{Console, width};
use super::output::{Destination, Reporter};
use super::{dialogue, protocol};

/// How many attributes of a snapshot are mined when none are named.
const USUAL_ATTRIBUTES: usize = 50;

pub fn run(command: Command, app: App, console: &Console) -> Result<ExitCode> {
    let mut out = std::io::stdout();
    match command {
        Command::Explore { data, json, expert, start, target } => {
            let mut session = app.explore(data.as_deref(), &target, &start)?;
            let by = Attribution { expert, reason: None };
            if json {
                protocol::run(&mut session, by, console)?
            } else {
                dialogue::run(&mut session, by)?
            }
        }
        Command::Fetch { dry_run: true, target, .. } => {
            app.plan(&target)?
                .iter()
                .try_for_each(|(purpose, query)| writeln!(out, "# {purpose}\n{query}\n"))?;
        }
        Command::Fetch { output, target, .. } => {
            let destination = Destination::new(output.as_deref(), target.items.as_deref())?;
            save(app.load(None, &target)?.0.snapshot(), &destination, console)?;
        }
        Command::Import { dumps, output, skip_bad_lines, target } => {
            let destination = Destination::new(Some(&output), dumps.iter().chain(&target.items))?;
            save(&app.import(&dumps, &target, skip_bad_lines)?, &destination, console)?;
        }
        Command::Export { data, output, format, target } => {
            let destination = Destination::new(output.as_deref(), Some(&data))?;
            let (data, selection) = app.load(Some(&data), &target)?;
            let (snapshot, entities) = (data.snapshot(), data.snapshot().holds_entities());
            let usual = if destination.is_file() {
                ""
            } else if entities {
                "tsv"
            } else {
                "cxt"
            };
            let format = format.unwrap_or(Export::from_extension(
                destination.extension().unwrap_or(usual),
                entities,
            ));
            let view = format.view(snapshot, &selection)?;
            destination.write(|out| format.write(&view, out))?;
            Words(snapshot)
                .provenance()
                .iter()
                .chain(&format.losses(&view))
                .for_each(|line| console.say(line));
        }
        Command::Info { data, output, target } => {
            let reporter = Reporter::new(&output, Some(&data), console)?;
            let (data, _) = app.load(Some(&data), &target)?;
            let exploration = if let Data::Exploration(exploration) = &data {
                Some(&**exploration)
            } else {
                None
            };
            reporter.write(&Report::info(data.snapshot(), exploration)?)?;
        }
        Command::Check { data, rule, limit, output, target } => {
            let reporter = Reporter::new(&output, Some(&data), console)?;
            let (data, _) = app.load(Some(&data), &target)?;
            let (evidence, examples) =
                app.check(data.snapshot(), &data.snapshot().find_rule(&rule)?, limit)?;
            reporter.write(&Report::check(data.snapshot(), &evidence, &examples))?;
        }
        Command::Mine { data, rules, count_time, limits, output, target } => {
            let reporter = Reporter::new(&output, data.as_deref(), console)?;
            let (data, selection) = app.load(data.as_deref(), &target)?;
            let mining = limits.mining(rules);
            let (view, withheld, mut set) =
                mine(data.snapshot(), &selection, &mining, &limits, console)?;
            if rules == RuleKind::Concise {
                app.count_rules(&view, &mut set, Duration::from_secs(count_time));
            }
            reporter.write(&Report::mined(&view, &set, &mining, &withheld))?;
        }
        Command::Missing { data, limit, limits, output, target } => {
            missing(
                &app,
                data.as_deref(),
                &target,
                limit,
                &limits,
                &Reporter::new(&output, data.as_deref(), console)?,
                console,
            )?;
        }
        Command::Report { exploration, output } => {
            let reporter = Reporter::new(&output, None, console)?;
            let mut exploration = app.open_exploration(&exploration)?;
            let summary = exploration.summary()?;
            reporter.write(&Report::exploration(&exploration, &summary))?;
        }
        Command::Why { exploration, rule, output } => {
            let reporter = Reporter::new(&output, None, console)?;
            let mut exploration = app.open_exploration(&exploration)?;
            let explanation = exploration.why(&exploration.find_rule(&rule)?)?;
            reporter.write(&Report::why(exploration.view().snapshot(), &explanation))?;
        }
        Command::Refresh { exploration, output } => {
            let reporter = Reporter::new(&output, None, console)?;
            let mut exploration = app.open_exploration(&exploration)?;
            let refresh = app.refresh(&mut exploration)?;
            reporter.write(&Report::refresh(exploration.view().snapshot(), &refresh))?;
        }
        Command::Presets => {
            let line = |preset: &Preset| {
                hanging(&format!("{:<16}", preset.name), &preset.about, width(&std::io::stdout()))
            };
            Preset::all().iter().try_for_each(|preset| writeln!(out, "{}", line(preset)))?;
        }
        Command::Cache { action } => {
            let cache = app
                .cache()
                .context("this system has no cache directory. Name one with --cache-dir")?;
            if let CacheAction::Clear = action {
                cache.clear().map_err(|error| {
                    anyhow!("cannot clear the cache: {error}. Check its permissions")
                })?;
            }
            let usage = cache.usage();
            writeln!(out, "{}", usage.directory.display())?;
            writeln!(
                out,
                "{}, {:.1} of {} MB",
                counted(usage.replies, "cached result"),
                usage.bytes as f64 / 1_048_576.0,
                usage.limit >> 20
            )?;
            usage.oldest.iter().try_for_each(|time| {
                writeln!(out, "The oldest is from {}.", time.strftime("%F %R UTC"))
            })?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn save(snapshot: &Snapshot, destination: &Destination, console: &Console) -> Result<()> {
    destination.write(|out| Ok(out.write_all(&snapshot.to_bytes()?)?))?;
    Words(snapshot).provenance().iter().for_each(|line| console.say(line));
    Ok(())
}

fn mine(
    snapshot: &Snapshot,
    selection: &Selection,
    mining: &Mining,
    limits: &Limits,
    console: &Console,
) -> Result<(View, Withheld, RuleSet)> {
    let view = View::new(snapshot, &choose_attributes(snapshot, selection, USUAL_ATTRIBUTES)?)?;
    let withheld = match mining.kind {
        RuleKind::Concise => Withheld::new(&view, &selection.named, limits.include_sensitive),
        _ => Withheld::default(),
    };
    let budget = Budget::new(limits.max_memory.saturating_mul(1 << 20));
    let set = console.watch(&budget, || mining.run(&view, &withheld, &budget)).map_err(|error| {
        anyhow!("{error}. Raise --min-support, look at fewer attributes with --top or --attributes, or raise --max-memory")
    })?;
    Ok((view, withheld, set))
}

fn missing(
    app: &App,
    path: Option<&Path>,
    target: &Target,
    limit: Option<usize>,
    limits: &Limits,
    reporter: &Reporter,
    console: &Console,
) -> Result<()> {
    let (data, selection) = app.load(path, target)?;
    if let Data::Exploration(exploration) = &data {
        if selection != Selection::default() {
            bail!(
                "an exploration's worklist comes from its accepted rules. Leave out --attributes and --top"
            );
        }
        let missing = app.missing(exploration, limit)?;
        return reporter.write(&Report::worklist(
            &missing.view,
            data.snapshot(),
            &missing.worklist,
            missing.total,
            missing.exact,
        ));
    }
    let mining = limits.mining(RuleKind::Concise);
    let (view, withheld, set) = mine(data.snapshot(), &selection, &mining, limits, console)?;
    let mut worklist = Worklist::from_rules(&view, &set);
    let total = worklist.gaps.len();
    worklist.gaps.truncate(limit.unwrap_or(total));
    let mut report = Report::worklist(
        &view,
        data.snapshot(),
        &worklist,
        Some(total),
        data.snapshot().provenance().is_whole(),
    );
    report.note_mined(&view, &mining, &withheld);
    reporter.write(&report)
}
