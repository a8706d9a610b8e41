//! What each command calls.

use std::io::Write;
use std::path::Path;

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use clap::{CommandFactory, ValueEnum};

use super::args::{CacheAction, Cli, Command, history_of};
use super::console::{Console, width};
use super::options::Output;
use super::output::Reporter;
use crate::analysis::{Listing, RuleKind, Selection};
use crate::app::{
    App, Destination, Error, Guesses, Judgement, Opened, Preset, Search, Suggestions,
    exploration_file, like, repair,
};
use crate::explore::{Exploration, Subject, recover};
use crate::flags;
use crate::model::{AnswerNumber, Remedy, Snapshot, split_list};
use crate::report::words::{self, Words, counted, hanging, moment};
use crate::report::{Export, Format, LikeFields, Report};

/// Returns the exit code.
pub fn run(command: Command, app: App, console: &Arc<Console>) -> Result<u8> {
    let (mut out, mut inputs) = (std::io::stdout(), command.inputs());
    inputs.extend(app.config_file().map(Into::into));
    // The destination is checked first, so that no work is lost to a bad path.
    let reporter = Reporter::new(command.output(), &inputs, console)?;
    match command {
        Command::Explore { json, play } => play.explore(&app, json, console)?,
        Command::Serve { play, server } => play.serve(&app, &server)?,
        Command::Mcp { trust, play } => play.mcp(app, trust, console.clone())?,
        Command::Fetch { dry_run: true, target, .. } => {
            app.plan(&target)?
                .iter()
                .try_for_each(|(purpose, query)| writeln!(out, "# {purpose}\n{query}\n"))?;
        }
        Command::Fetch { output, keep, target, .. } => {
            let destination = Destination::snapshot(output.as_deref(), &inputs)?;
            export(
                &app.fetch(&target, keep.values())?,
                &Selection::default(),
                (destination, Export::Snapshot),
                console,
            )?;
        }
        Command::Import { dumps, output, skip_bad_lines, keep, target } => {
            // An expansion is a context of its own, which other programs may want as a file.
            let (destination, format) = match target.expand.is_empty() {
                true => (Destination::snapshot(Some(&output), &inputs)?, Export::Snapshot),
                false => Destination::export(Some(&output), None, true, &inputs)?,
            };
            let snapshot =
                app.import(&dumps, &target, skip_bad_lines, keep.values(), &destination.scratch())?;
            let named =
                snapshot.provenance().requested.iter().filter(|_| format != Export::Snapshot);
            export(
                &snapshot,
                &Selection { named: named.cloned().collect(), top: None },
                (destination, format),
                console,
            )?;
        }
        Command::Export { data, output, format, target } => {
            let (data, selection) = app.load(Some(&data), &target)?;
            let snapshot = &data.described()?;
            let destination = Destination::export(
                output.as_deref(),
                format,
                snapshot.has_wikibase_ids(),
                &inputs,
            )?;
            export(snapshot, &selection, destination, console)?;
        }
        Command::Info { data, all, target, .. } => {
            let all = all || matches!(reporter.format(), Format::Json | Format::Csv);
            let (data, _) = app.load(Some(&data), &target)?;
            reporter.write(Report::info(data.snapshot(), data.exploration(), all)?)?;
        }
        Command::Check { data, rule, min_confidence, any_scope, limit, target, .. } => {
            let data = &app.load(Some(&data), &target)?.0.described()?;
            let (report, judgement) = match Path::new(&rule).is_file() {
                true => {
                    app.check_file(data, rule.as_ref(), min_confidence.unwrap_or(1.0), any_scope)?
                }
                false => app.check_rule(data, &rule, min_confidence, limit)?,
            };
            reporter.write(report)?;
            if judgement == Judgement::Undecided {
                bail!(
                    "the counts do not cover the whole scope, so they cannot decide. Check a whole snapshot, or let the endpoint count"
                );
            }
            return Ok((judgement == Judgement::Broken).into());
        }
        Command::Suggest {
            data, item, value, values, limit, include_sensitive, target, ..
        } if value.is_some() || values.is_some() => {
            let data = app.load_unselected(&data, &target)?;
            let guesses = Guesses::new(&app, data.snapshot(), include_sensitive)?;
            let queries = match values {
                Some(path) => guesses.read(&path)?,
                None => vec![guesses.query(&item.unwrap_or_default(), &value.unwrap_or_default())?],
            };
            reporter.write_each(&mut guesses.reports(&queries, limit)?)?;
        }
        Command::Suggest { data, item, queries, limit, include_sensitive, target, .. } => {
            let data = app.load_unselected(&data, &target)?;
            let suggestions = Suggestions::new(data.snapshot(), include_sensitive)?;
            match queries {
                Some(path) => reporter.write_each(&mut suggestions.each(&path, limit)?)?,
                None => reporter.write(suggestions.one(
                    &item.unwrap_or_default(),
                    data.exploration(),
                    limit,
                )?)?,
            }
        }
        Command::Diff { old, new, all, rules, limits, target, .. } => {
            let kind = RuleKind::from_str(&rules.to_string_lossy(), false).ok();
            if kind.is_none() && !rules.exists() {
                bail!(
                    "{} is no file of rules. Name one, or a kind such as notable or canonical",
                    rules.display()
                );
            }
            let (given, search) = (
                kind.is_none().then_some(&*rules),
                limits.search(kind.unwrap_or(RuleKind::Notable)),
            );
            reporter.write(app.diff([&old, &new], given, &target, search, all)?)?
        }
        Command::Nightly {
            rules,
            data,
            history,
            max_new,
            dry_run,
            force,
            output,
            format,
            target,
        } => {
            let paths = output.iter().cloned().map(Some).chain(output.is_empty().then_some(None));
            let reporter = |output| {
                Reporter::new(Some(&Output { output, format }), &inputs, console)?.general()
            };
            let reporters = paths.map(reporter).collect::<Result<Vec<_>>>()?;
            let history = history_of(&rules, history.as_deref());
            let tonight = app.nightly(&rules, data.as_deref(), &target, &history, force)?;
            let reports = &mut [tonight.report];
            reporters.iter().try_for_each(|reporter| reporter.write_each(reports))?;
            if !dry_run {
                tonight.history.save()?;
            }
            return Ok(max_new.is_some_and(|most| tonight.newly_broken > most).into());
        }
        Command::Propose { data, rule, everywhere, include_sensitive, .. } => {
            let data = app.open(&data, None)?;
            let (snapshot, rule) = app.find_rule(data.snapshot(), &rule)?;
            let draft =
                app.propose(&snapshot, data.exploration(), &rule, everywhere, include_sensitive)?;
            reporter.write(Report::constraint(&snapshot, &draft))?;
        }
        Command::Recover { exploration, output, data } => {
            let file = exploration_file(&output)?;
            let data = data.map(|path| app.open(&path, None)).transpose()?;
            let recovery = recover(&exploration, data.as_ref().map(Opened::snapshot), &file)
                .map_err(Error::from)?;
            words::recovery(&recovery).iter().try_for_each(|line| writeln!(out, "{line}"))?;
        }
        Command::Mine {
            data,
            rules,
            background,
            any_scope,
            count_time,
            limit,
            limits,
            target,
            ..
        } => {
            let (data, selection) = app.load(data.as_deref(), &target)?;
            reporter.write(app.mine(
                &data,
                &selection,
                &Search { background, any_scope, limit, ..limits.search(rules) },
                Duration::from_secs(count_time),
            )?)?;
        }
        Command::Missing {
            data,
            only,
            by,
            state,
            answer,
            search,
            limit,
            rules,
            limits,
            target,
            ..
        } => {
            let listing = Listing {
                by,
                limit,
                states: state,
                rule: answer.map(AnswerNumber),
                text: search.unwrap_or_default(),
                min_confidence: limits.min_confidence,
                ..Listing::default()
            };
            let (only, search) = (split_list(&only.unwrap_or_default()), limits.search(rules));
            reporter.write(app.missing(
                data.as_deref(),
                &target,
                &only,
                listing,
                &search,
                reporter.format(),
            )?)?;
        }
        Command::Report { exploration, objects, basis, .. } => reporter.write(App::report(
            &mut open(&app, &exploration, objects)?,
            reporter.format(),
            basis,
        )?)?,
        Command::Lattice { data, min_support, max_concepts, recorded, target, .. } => {
            let cut = reporter.format().cut(min_support, max_concepts.map(|most| most as usize));
            let (data, selection) = app.load(Some(&data), &target)?;
            reporter.write(Report::lattice(app.lattice(&data, &selection, recorded, cut)?))?;
        }
        Command::Like { data, like: examples, target, .. } => {
            let data = app.load_unselected(&data, &target)?;
            let fields =
                LikeFields::new(data.snapshot(), &like(data.snapshot(), &examples)?, flags::scope)?;
            reporter.write(Report::like(data.snapshot(), &fields))?;
        }
        Command::Repair { data, repair: asked, target, .. } => {
            let data = app.load_unselected(&data, &target)?;
            reporter.write(Report::repair(
                data.snapshot(),
                &repair(data.snapshot(), data.exploration(), &asked)?,
            ))?;
        }
        Command::Merge { explorations, save, any_scope, .. } => {
            let file = save.as_deref().map(exploration_file).transpose()?;
            let merge = app.merge(&explorations, any_scope)?;
            reporter.write(Report::merge(&merge))?;
            file.iter().try_for_each(|file| merge.save(file))?;
        }
        Command::Why { exploration, rule, objects, .. } => {
            let exploration = open(&app, &exploration, objects)?;
            let may_turn =
                !objects && exploration.log().iter().any(|own| own.subject == Subject::Objects);
            let rule = exploration.view().find_rule(&rule).map_err(|error| match may_turn {
                true => Error::Usage(Remedy::AskAboutObjects.after(error.to_string())),
                false => error.into(),
            })?;
            reporter.write(Report::why(exploration.view().snapshot(), &exploration.why(&rule)?))?;
        }
        Command::Refresh { exploration, data, .. } => {
            let (reporter, exploration) =
                (reporter.general()?, &mut app.open_exploration(&exploration)?);
            reporter.write(match data {
                Some(path) => app.refresh_from(exploration, app.open(&path, None)?.snapshot())?,
                None => app.refresh(exploration)?,
            })?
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
            let written = std::fs::create_dir_all(&directory)
                .and_then(|()| clap_mangen::generate_to(Cli::command(), &directory));
            written.map_err(|error| {
                anyhow!(
                    "cannot write to {}: {error}. Choose a writable directory",
                    directory.display()
                )
            })?;
        }
        Command::Schema => writeln!(out, "{}", crate::web::schema().as_value())?,
        Command::Presets => {
            for Preset { name, title, about, .. } in Preset::all() {
                writeln!(
                    out,
                    "{}",
                    hanging(
                        &format!("{name:<16}"),
                        &format!("{title}: {about}"),
                        width(&std::io::stdout())
                    )
                )?;
            }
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
            let (replies, megabytes) =
                (counted(usage.replies, "cached result"), usage.bytes as f64 / 1_048_576.0);
            writeln!(
                out,
                "{}\n{replies}, {megabytes:.1} of {} MB",
                usage.directory.display(),
                usage.limit >> 20
            )?;
            usage
                .oldest
                .iter()
                .try_for_each(|time| writeln!(out, "The oldest is from {}.", moment(*time)))?;
        }
    }
    Ok(0)
}

/// An exploration, turned to its objects if asked.
fn open(app: &App, path: &Path, objects: bool) -> Result<Exploration, Error> {
    let mut exploration = app.open_exploration(path)?;
    if objects {
        exploration.look(exploration.perspective().turned())?;
    }
    Ok(exploration)
}

fn export(
    snapshot: &Snapshot,
    selection: &Selection,
    (destination, format): (Destination, Export),
    console: &Console,
) -> Result<()> {
    let losses = destination.write_data(snapshot, selection, format)?;
    Words(snapshot).provenance().iter().chain(&losses).for_each(|line| console.say(line));
    Ok(())
}
