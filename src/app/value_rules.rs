//! Getting the values that a request needs, and mining rules about them.

use std::time::Duration;

use super::data::Opened;
use super::error::{Error, usage};

use super::network::Need;
use super::rules::add_details;
use super::search::{Mined, Search};
use super::settings::App;
use crate::analysis::{Graph, RuleSet, Selection, Terms, Withheld, horn_rules, value_rules};
use crate::fca::Implications;
use crate::model::{Attribute, LookupError, Path, Remedy, Rule, Snapshot, Source, View};
use crate::report::{LookedAt, Report};

impl App {
    pub fn is_fetched(data: &Snapshot) -> bool {
        matches!(data.provenance().source, Source::Endpoint { .. })
    }

    /// Whether `data` holds values that rules can be about, or its endpoint can supply them.
    pub(super) fn can_have_values(data: &Snapshot) -> bool {
        let is_valued = |own| data.holds_literals(own) && data.holds_path(Path::direct(own));
        Self::is_fetched(data) || data.holds_neighbours() || data.stated_properties().any(is_valued)
    }

    pub(super) fn fetch_values(
        &self,
        data: &Snapshot,
        neighbours: bool,
    ) -> Result<Snapshot, Error> {
        self.ask(&self.service_for(data, Need::Awaited)?, |remote| {
            remote.with_values(data, neighbours)
        })
    }

    /// `data` with its values and what lies around its items, fetched now if need be.
    pub(super) fn with_values(&self, data: &Snapshot) -> Result<Snapshot, Error> {
        match Self::is_fetched(data) && !data.holds_neighbours() {
            true => self.fetch_values(data, true),
            false if Self::can_have_values(data) => Ok(data.clone()),
            false => usage(Remedy::KeepValues.after("this data holds no values")),
        }
    }

    /// The paths and ranges among `names` whose values only the endpoint of `data` has.
    pub(super) fn unfetched(data: &Snapshot, names: &[String]) -> Vec<Attribute> {
        let unfetched = |name: &String| match data.find_attribute(name) {
            Err(LookupError::Values(attribute, _)) if Self::is_fetched(data) => Some(attribute),
            _ => None,
        };
        names.iter().filter_map(unfetched).collect()
    }

    /// `data` with the values that these attributes need.
    pub(super) fn widened(&self, data: &Snapshot, names: &[String]) -> Result<Snapshot, Error> {
        match &Self::unfetched(data, names)[..] {
            [] => Ok(data.clone()),
            new => {
                self.ask(&self.service_for(data, Need::Awaited)?, |remote| remote.widen(data, new))
            }
        }
    }

    /// Reads a written rule. It comes with the data, which has the values that it needs.
    pub fn find_rule(&self, data: &Snapshot, text: &str) -> Result<(Snapshot, Rule), Error> {
        let data = self.widened(data, &Rule::names(text))?;
        Ok(data.find_rule(text).map(|rule| (data, rule))?)
    }

    /// The notable rules that conclude a constant, and those with `?v`, each counted on its table.
    pub(super) fn search_values(
        &self,
        data: &Opened,
        selection: &Selection,
        search: &Search,
    ) -> Result<[Mined; 2], Error> {
        let (snapshot, all) = (&self.with_values(data.snapshot())?, data.is_open_to_all(selection));
        let thresholds = search.mining.thresholds(snapshot.items().len() as usize);
        let (attributes, named) = (data.attributes(selection)?, selection.named.clone());
        let terms = Terms {
            attributes,
            all,
            named,
            include_sensitive: search.include_sensitive,
            thresholds,
        };
        let (found, background) =
            (value_rules(snapshot, &terms, thresholds)?, self.read_backgrounds(snapshot, search)?);
        let seen =
            if all { &Vec::from_iter(snapshot.attributes().cloned()) } else { &terms.attributes };
        let withheld = Withheld::new(snapshot, seen, &terms.named, search.include_sensitive);
        let table = |on_pairs| {
            let is_own = |rule: &&Rule| rule.is_about_pairs() == on_pairs;
            let notable = found.iter().filter(|own| !own.is_weak).map(|own| &own.rule);
            let rules = Vec::from_iter(
                notable.filter(is_own).filter(|own| own.premise.len() <= thresholds.max_premise),
            );
            let attributes = || rules.iter().flat_map(|own| own.attributes());
            let mut view = View::new(&snapshot.table_for(attributes())?, attributes())?;
            view.extend(background.iter().filter(is_own).flat_map(Rule::attributes))?;
            let granted = background.iter().filter(is_own).map(|own| view.implication(own));
            let granted = granted.collect::<Result<Implications, _>>()?;
            let mut set = RuleSet::new(
                &view,
                rules.iter().map(|own| view.implication(own)).collect::<Result<_, _>>()?,
            );
            set.keep_beyond(thresholds, &granted);
            Ok::<_, Error>(Mined {
                view,
                looked_at: LookedAt::new(seen, &withheld, all),
                set,
                sketch: None,
            })
        };
        Ok([table(false)?, table(true)?])
    }

    pub(super) fn mine_values(
        &self,
        data: &Opened,
        selection: &Selection,
        search: &Search,
        count_time: Duration,
    ) -> Result<Report, Error> {
        let mut tables = self.search_values(data, selection, search)?;
        for Mined { view, set, .. } in tables.iter_mut().rev() {
            self.count_rules(view, set, count_time / 2);
            add_details(view, set, &Default::default())?;
        }
        let ([items, pairs], mut set) = (&tables, RuleSet::default());
        let mut view = View::new(items.view.snapshot(), [])?;
        for own in [pairs, items] {
            set.append(&mut view, own.set.clone(), &own.view)?;
        }
        let found = search.cut(&mut set);
        Ok(Report::mined(&view, set, &search.mining, &items.looked_at).out_of(found))
    }
}

pub(super) fn mine_horn(
    data: &Snapshot,
    selection: &Selection,
    search: &Search,
) -> Result<Report, Error> {
    // They range over every entity, and a path that ends at the edge of the data would be miscounted.
    if !data.holds_graph() {
        return usage(
            "Horn rules need the values of a whole graph, and this data does not hold them. Use a file of triples, or an import without a scope or a sample",
        );
    }
    if *selection != Selection::default() || !search.background.is_empty() {
        return usage(
            "Horn rules range over all properties, so they take no choice of attributes and no background",
        );
    }
    let thresholds = search.mining.thresholds(data.items().len() as usize);
    let rules = horn_rules(&Graph::new(data, data.properties())?, thresholds);
    Ok(Report::horn(data, &rules[..search.listed(rules.len())], thresholds).out_of(rules.len()))
}
