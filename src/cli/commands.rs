//! What each command calls.

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use clap::CommandFactory;
use implicata::analysis::{
    Diagram, Listing, Mining, RuleKind, RuleSet, Selection, Withheld, Worklist,
};
use implicata::app::{App, Data, Preset, Target, is_exploration};
use implicata::explore::{Exploration, Subject};
use implicata::fca::Budget;
use implicata::model::{Attribute, OutputFile, Snapshot, View, split_list};
use implicata::report::Report;
use implicata::report::words::{Words, counted, hanging, moment, sentence};

use super::args::{CacheAction, Cli, Command};
use super::console::{Console, width};
use super::options::Limits;
use super::output::{Destination, Reporter};
use super::{batch, suggest};

pub fn run(command: Command, app: App, console: &Console) -> Result<ExitCode> {
    let (mut out, mut inputs) = (std::io::stdout(), command.inputs());
    inputs.extend(app.config_file().map(Into::into));
    match command {
        Command::Explore { json, play } => play.explore(&app, json, console)?,
        Command::Serve { play, server } => play.serve(&app, &server)?,
        Command::Mcp { trust, play } => play.mcp(app, trust)?,
        Command::Fetch { dry_run: true, target, .. } => {
            app.plan(&target)?
                .iter()
                .try_for_each(|(purpose, query)| writeln!(out, "# {purpose}\n{query}\n"))?;
        }
        Command::Fetch { output, target, .. } => {
            let destination = Destination::snapshot(output.as_deref(), &inputs)?;
            save(app.load(None, &target)?.0.snapshot(), &destination, console)?;
        }
        Command::Import { dumps, output, skip_bad_lines, target } => {
            let destination = Destination::snapshot(Some(&output), &inputs)?;
            save(&app.import(&dumps, &target, skip_bad_lines)?, &destination, console)?;
        }
        Command::Export { data, output, format, target } => {
            let (data, selection) = app.load(Some(&data), &target)?;
            let snapshot = &if let Data::Exploration(exploration) = &data {
                exploration.described()?
            } else {
                data.snapshot().clone()
            };
            let (destination, format) =
                Destination::export(output.as_deref(), format, snapshot.holds_entities(), &inputs)?;
            let view = format.view(snapshot, &selection)?;
            destination.write(|out| format.write(&view, out))?;
            Words(snapshot)
                .provenance()
                .iter()
                .chain(&format.losses(&view))
                .for_each(|line| console.say(line));
        }
        Command::Info { data, output, target } => {
            let reporter = Reporter::new(&output, &inputs, console)?;
            let (data, _) = app.load(Some(&data), &target)?;
            reporter.write(&Report::info(data.snapshot(), data.exploration())?)?;
        }
        Command::Check { data, rule, min_confidence, limit, output, target } => {
            let reporter = Reporter::new(&output, &inputs, console)?;
            let (data, _) = app.load(Some(&data), &target)?;
            return batch::check(&app, data.snapshot(), &rule, min_confidence, limit, &reporter);
        }
        Command::Suggest { data, item, queries, limit, include_sensitive, output, target } => {
            let reporter = Reporter::new(&output, &inputs, console)?;
            let data = whole(&app, &data, &target)?;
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
            let reporter = Reporter::new(&output, &inputs, console)?;
            batch::diff(&app, [&old, &new], &target, &limits.mining(rules), &limits, &reporter)?;
        }
        Command::Propose { data, rule, everywhere, include_sensitive, output } => {
            let reporter = Reporter::new(&output, &inputs, console)?;
            let mut data = app.open(&data, None)?;
            let rule = data.snapshot().find_rule(&rule)?;
            let draft = app.propose(&mut data, &rule, everywhere, include_sensitive)?;
            reporter.write(&Report::constraint(data.snapshot(), &draft))?;
        }
        Command::Recover { exploration, output, data } => {
            let file = OutputFile::new(&output)?;
            super::output::check_extension(
                &output,
                "implicata",
                "It writes an exploration, such as NAME.implicata",
            )?;
            let data = data.map(|path| app.open(&path, None)).transpose()?;
            let recovery = implicata::explore::recover(
                &exploration,
                data.as_ref().map(Data::snapshot),
                &file,
            )?;
            implicata::report::words::recovery(&recovery)
                .iter()
                .try_for_each(|line| writeln!(out, "{line}"))?;
        }
        Command::Mine { data, rules, count_time, limits, output, target } => {
            let reporter = Reporter::new(&output, &inputs, console)?;
            let (data, selection) = app.load(data.as_deref(), &target)?;
            let mining = limits.mining(rules);
            let (view, withheld, mut set) =
                mine(&data, (&selection, &[]), &mining, &limits, console)?;
            if rules == RuleKind::Concise {
                app.count_rules(&view, &mut set, Duration::from_secs(count_time));
            }
            App::add_details(&view, &mut set, &Default::default())?;
            reporter.write(&Report::mined(&view, &set, &mining, &withheld))?;
        }
        Command::Missing { data, only, by, limit, limits, output, target } => {
            let reporter = Reporter::new(&output, &inputs, console)?;
            let listing =
                Listing { by, limit, min_confidence: limits.min_confidence, ..Listing::default() };
            missing(&app, data.as_deref(), &target, (only, listing), &limits, &reporter, console)?;
        }
        Command::Report { exploration, objects, output } => {
            let reporter = Reporter::new(&output, &inputs, console)?;
            App::with_report(&mut facing(&app, &exploration, objects)?, |report| {
                reporter.write(report)
            })??;
        }
        Command::Lattice { data, min_support, max_concepts, recorded, output, target } => {
            let reporter = Reporter::new(&output, &inputs, console)?;
            let cut = reporter.format().cut(min_support, max_concepts.map(|most| most as usize));
            let (data, selection) = app.load(Some(&data), &target)?;
            let own = data.exploration().filter(|_| !recorded && selection == Selection::default());
            let view = own.map_or_else(|| data.view(&selection), |own| Ok(own.view().clone()))?;
            let (established, budget) =
                (own.map(Exploration::established).transpose()?, Budget::default());
            let diagram = console.watch(&budget, || Diagram::new(&view, established, cut, &budget));
            let diagram = diagram.map_err(|error| {
                anyhow!("{error}. Raise --min-support, or lower --max-concepts")
            })?;
            reporter.write(&Report::lattice(&diagram))?;
        }
        Command::Like { data, like, output, target } => {
            let reporter = Reporter::new(&output, &inputs, console)?;
            let data = whole(&app, &data, &target)?;
            reporter.write(&Report::like(data.snapshot(), &App::like(data.snapshot(), &like)?)?)?;
        }
        Command::Repair { data, repair, output, target } => {
            let reporter = Reporter::new(&output, &inputs, console)?;
            let data = whole(&app, &data, &target)?;
            let offers = App::repair(data.snapshot(), data.exploration(), &repair)?;
            reporter.write(&Report::repair(data.snapshot(), &offers))?;
        }
        Command::Merge { explorations, save, any_scope, output } => {
            let reporter = Reporter::new(&output, &inputs, console)?;
            let file = save.as_deref().map(OutputFile::new).transpose()?;
            let merge = app.merge(&explorations, any_scope)?;
            file.iter().try_for_each(|file| merge.save(file))?;
            reporter.write(&Report::merge(&merge))?;
        }
        Command::Completions { shell } => {
            // The generator panics on a closed pipe.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "implicata", &mut script);
            out.write_all(&script)?;
        }
        Command::Man { directory: None } => {
            clap_mangen::Man::new(Cli::command()).render(&mut out)?
        }
        Command::Man { directory: Some(directory) } => {
            std::fs::create_dir_all(&directory)
                .and_then(|()| clap_mangen::generate_to(Cli::command(), &directory))
                .map_err(|error| {
                    anyhow!(
                        "cannot write to {}: {error}. Choose a writable directory",
                        directory.display()
                    )
                })?;
        }
        Command::Why { exploration, rule, objects, output } => {
            let reporter = Reporter::new(&output, &inputs, console)?;
            let mut exploration = facing(&app, &exploration, objects)?;
            let may_turn =
                !objects && exploration.entries().iter().any(|own| own.subject == Subject::Objects);
            let hint = if may_turn { " For a rule between objects, add --objects" } else { "" };
            let rule = exploration
                .find_rule(&rule)
                .map_err(|error| anyhow!("{}{hint}", sentence(&error.to_string())))?;
            let explanation = exploration.why(&rule)?;
            reporter.write(&Report::why(exploration.view().snapshot(), &explanation))?;
        }
        Command::Refresh { exploration, output } => {
            let reporter = Reporter::new(&output, &inputs, console)?;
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

/// DATA for a command that chooses its own attributes.
fn whole(app: &App, path: &Path, target: &Target) -> Result<Data> {
    if !target.attributes.is_empty() || target.top.is_some() {
        bail!("this command looks at every attribute. Leave out --attributes and --top");
    }
    Ok(app.load(Some(path), target)?.0)
}

/// An exploration, turned to its objects if asked.
fn facing(app: &App, path: &Path, objects: bool) -> Result<Exploration> {
    let mut exploration = app.open_exploration(path)?;
    exploration.turn(if objects { Subject::Objects } else { Subject::Attributes })?;
    Ok(exploration)
}

fn save(snapshot: &Snapshot, destination: &Destination, console: &Console) -> Result<()> {
    destination.write(|out| Ok(out.write_all(&snapshot.to_bytes()?)?))?;
    Words(snapshot).provenance().iter().for_each(|line| console.say(line));
    Ok(())
}

/// Mines the selected attributes, and `also` whatever the selection is.
fn mine(
    data: &Data,
    (selection, also): (&Selection, &[Attribute]),
    mining: &Mining,
    limits: &Limits,
    console: &Console,
) -> Result<(View, Withheld, RuleSet)> {
    let mut view = data.view(selection)?;
    // A basis cannot leave out some conclusions and still be one, so it leaves out the attribute.
    let is_gender = |a: &&Attribute| implicata::analysis::names_gender(data.snapshot(), a);
    let genders: Vec<_> = view.attributes().iter().filter(is_gender).cloned().collect();
    if mining.kind != RuleKind::Concise && !limits.include_sensitive && !genders.is_empty() {
        Words(data.snapshot()).withheld(&genders).iter().for_each(|line| console.say(line));
        view = View::new(data.snapshot(), view.attributes().iter().filter(|a| !is_gender(a)))?;
    }
    view.extend(also)?;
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
        return app.with_worklist(exploration, &listing, reporter.format(), |report| {
            reporter.write(report)
        })?;
    }
    let mining = limits.mining(RuleKind::Concise);
    let (view, withheld, set) = mine(&data, (&selection, &listing.only), &mining, limits, console)?;
    let mut worklist = Worklist::from_rules(&view, &set);
    worklist.hold(&view, snapshot, &Default::default())?;
    let total = listing.apply(&view, &mut worklist);
    let mut report =
        Report::worklist(&view, snapshot, &worklist, Some(total), snapshot.provenance().is_whole());
    report.note_mined(&view, &mining, &withheld);
    reporter.write(&report)
}
