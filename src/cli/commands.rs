//! What each command calls.

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use implicata::analysis::{
    Listing, Mining, RuleKind, RuleSet, Selection, Withheld, Worklist, choose_attributes,
};
use implicata::app::{App, Data, Preset, Target, is_exploration};
use implicata::explore::Attribution;
use implicata::fca::Budget;
use implicata::model::{Attribute, Snapshot, View, split_list};
use implicata::report::words::{Words, counted, hanging, moment};
use implicata::report::{Export, Format, Report};

use super::args::{CacheAction, Command, Limits};
use super::console::{Console, width};
use super::output::{Destination, Reporter};
use super::{batch, dialogue, protocol, suggest};

/// How many attributes of a snapshot are mined when none are named.
pub const USUAL_ATTRIBUTES: usize = 25;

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
            let snapshot = &if let Data::Exploration(exploration) = &data {
                exploration.described()?
            } else {
                data.snapshot().clone()
            };
            let entities = snapshot.holds_entities();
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
        Command::Check { data, rule, min_confidence, limit, output, target } => {
            let reporter = Reporter::new(&output, [data.as_path(), Path::new(&rule)], console)?;
            let (data, _) = app.load(Some(&data), &target)?;
            return batch::check(&app, data.snapshot(), &rule, min_confidence, limit, &reporter);
        }
        Command::Suggest { data, item, queries, limit, include_sensitive, output, target } => {
            let reporter = Reporter::new(&output, [&data].into_iter().chain(&queries), console)?;
            let (data, selection) = app.load(Some(&data), &target)?;
            if selection != Selection::default() {
                bail!("suggest looks at every attribute. Leave out --attributes and --top");
            }
            suggest::run(
                &data,
                item.as_deref(),
                queries.as_deref(),
                limit,
                include_sensitive,
                &reporter,
            )?;
        }
        Command::Diff { old, new, rules, limits, output, target } => {
            let reporter = Reporter::new(&output, [&old, &new], console)?;
            batch::diff(&app, [&old, &new], &target, &limits.mining(rules), &limits, &reporter)?;
        }
        Command::Propose { data, rule, everywhere, output } => {
            let reporter = Reporter::new(&output, Some(&data), console)?;
            let data = app.open(&data, None)?;
            let proposal = app.propose(&data, &data.snapshot().find_rule(&rule)?, everywhere)?;
            reporter.write(&Report::proposal(data.snapshot(), &proposal))?;
        }
        Command::Mine { data, rules, count_time, limits, output, target } => {
            let reporter = Reporter::new(&output, data.as_deref(), console)?;
            let (data, selection) = app.load(data.as_deref(), &target)?;
            let mining = limits.mining(rules);
            let (view, withheld, mut set) =
                mine(data.snapshot(), (&selection, &[]), &mining, &limits, console)?;
            if rules == RuleKind::Concise {
                app.count_rules(&view, &mut set, Duration::from_secs(count_time));
            }
            App::add_details(&view, &mut set, &Default::default())?;
            reporter.write(&Report::mined(&view, &set, &mining, &withheld))?;
        }
        Command::Missing { data, only, by, limit, limits, output, target } => {
            let reporter = Reporter::new(&output, data.as_deref(), console)?;
            let listing =
                Listing { by, limit, min_confidence: limits.min_confidence, ..Listing::default() };
            missing(&app, data.as_deref(), &target, (only, listing), &limits, &reporter, console)?;
        }
        Command::Report { exploration, output } => {
            let reporter = Reporter::new(&output, [&exploration], console)?;
            let mut exploration = app.open_exploration(&exploration)?;
            let mut summary = exploration.summary()?;
            App::add_details(exploration.view(), &mut summary.rules, &exploration.exceptions())?;
            reporter.write(&Report::exploration(&exploration, &summary))?;
        }
        Command::Why { exploration, rule, output } => {
            let reporter = Reporter::new(&output, [&exploration], console)?;
            let mut exploration = app.open_exploration(&exploration)?;
            let explanation = exploration.why(&exploration.find_rule(&rule)?)?;
            reporter.write(&Report::why(exploration.view().snapshot(), &explanation))?;
        }
        Command::Refresh { exploration, output } => {
            let reporter = Reporter::new(&output, [&exploration], console)?;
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
            usage
                .oldest
                .iter()
                .try_for_each(|time| writeln!(out, "The oldest is from {}.", moment(*time)))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn save(snapshot: &Snapshot, destination: &Destination, console: &Console) -> Result<()> {
    destination.write(|out| Ok(out.write_all(&snapshot.to_bytes()?)?))?;
    Words(snapshot).provenance().iter().for_each(|line| console.say(line));
    Ok(())
}

/// Mines the selected attributes, and `also` whatever the selection is.
fn mine(
    snapshot: &Snapshot,
    (selection, also): (&Selection, &[Attribute]),
    mining: &Mining,
    limits: &Limits,
    console: &Console,
) -> Result<(View, Withheld, RuleSet)> {
    let view = View::new(
        snapshot,
        choose_attributes(snapshot, selection, USUAL_ATTRIBUTES)?.iter().chain(also),
    )?;
    let selection = &Selection { named: [&selection.named, also].concat(), top: None };
    let budget = limits.budget();
    let (withheld, set) =
        console.watch(&budget, || mine_view(&view, selection, mining, limits, &budget))?;
    Ok((view, withheld, set))
}

pub fn mine_view(
    view: &View,
    selection: &Selection,
    mining: &Mining,
    limits: &Limits,
    budget: &Budget,
) -> Result<(Withheld, RuleSet)> {
    let withheld = match mining.kind {
        RuleKind::Concise => Withheld::new(view, &selection.named, limits.include_sensitive),
        _ => Withheld::default(),
    };
    let set = mining.run(view, &withheld, budget).map_err(|error| {
        anyhow!("{error}. Raise --min-support, look at fewer attributes with --top or --attributes, or raise --max-memory")
    })?;
    Ok((withheld, set))
}

fn missing(
    app: &App,
    path: Option<&Path>,
    target: &Target,
    (only, mut listing): (Option<String>, Listing),
    limits: &Limits,
    reporter: &Reporter,
    console: &Console,
) -> Result<()> {
    let (data, selection) = app.load(path, target)?;
    let snapshot = data.snapshot();
    listing.only = only
        .iter()
        .flat_map(|names| split_list(names))
        .map(|name| snapshot.find_attribute(&name))
        .collect::<Result<_, _>>()?;
    // A scope filters an exploration's worklist, rather than turning it into plain data.
    let whole = match path {
        Some(path) if target.has_scope() && is_exploration(path)? => Some(app.open(path, None)?),
        _ => None,
    };
    if let Data::Exploration(exploration) = whole.as_ref().unwrap_or(&data) {
        if whole.is_some() && !snapshot.provenance().is_whole() {
            bail!(
                "a scope can filter only the worklist of a whole scope, and this is a sample. Explore the narrower scope with --background"
            );
        }
        listing.among = whole.is_some().then(|| snapshot.items().clone());
        listing.only.extend(selection.named);
        if reporter.format() == Format::Listeria {
            let view = exploration.view();
            let mut set = RuleSet::new(
                view,
                exploration.rules().iter().map(|rule| view.implication(rule)).collect(),
            );
            App::add_details(view, &mut set, &exploration.exceptions())?;
            return reporter.write(&Report::rules(view, &set, exploration.exceptions()));
        }
        let missing = app.missing(exploration, &listing)?;
        return reporter.write(&Report::worklist(
            &missing.view,
            snapshot,
            &missing.worklist,
            missing.total,
            missing.exact,
        ));
    }
    let mining = limits.mining(RuleKind::Concise);
    let (view, withheld, set) =
        mine(snapshot, (&selection, &listing.only), &mining, limits, console)?;
    let mut worklist = Worklist::from_rules(&view, &set);
    let total = listing.apply(&view, &mut worklist);
    let mut report =
        Report::worklist(&view, snapshot, &worklist, Some(total), snapshot.provenance().is_whole());
    report.note_mined(&view, &mining, &withheld);
    reporter.write(&report)
}
