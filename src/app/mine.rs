//! What a search of the data finds: rules, their differences over time, and concepts.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use super::data::Opened;
use super::error::{Error, usage};
use super::rules::add_details;
use super::settings::App;
use super::target::Target;
use crate::analysis::{
    Diagram, Diff, Established, Mining, RuleSet, Selection, Withheld, names_gender,
};
use crate::explore::Exploration;
use crate::fca::{Budget, Cut, Stopped};
use crate::model::{Attribute, Remedy, Rule, View};
use crate::report::Report;
use crate::report::words::Words;

/// What to mine, and within which limits.
#[derive(Clone, Copy, Debug, Default)]
pub struct Search {
    pub mining: Mining,
    pub include_sensitive: bool,
    /// In bytes.
    pub max_memory: Option<usize>,
}

pub struct Mined {
    pub view: View,
    pub withheld: Withheld,
    pub set: RuleSet,
}

impl App {
    fn watch<T>(
        &self,
        limit: Option<usize>,
        remedy: Remedy,
        search: impl FnOnce(&Budget) -> Result<T, Stopped>,
    ) -> Result<T, Error> {
        let budget = limit.map_or_else(Budget::default, Budget::within_reach);
        let (mut search, mut result) = (Some(search), None);
        self.frontend.watch(&budget, &mut || result = search.take().map(|search| search(&budget)));
        result.ok_or(Error::Cancelled)?.or_else(|stopped| usage(remedy.after(stopped.to_string())))
    }

    /// Mines the selected attributes, and `also` whatever the selection is.
    pub fn search(
        &self,
        data: &Opened,
        selection: &Selection,
        also: &[Attribute],
        search: &Search,
    ) -> Result<Mined, Error> {
        let mut attributes = data.attributes(selection)?;
        attributes.retain(|attribute| data.snapshot().records(attribute));
        self.drop_genders(data, &mut attributes, search);
        let view = View::new(data.snapshot(), attributes.iter().chain(also))?;
        self.search_view(view, &[&selection.named, also].concat(), search)
    }

    /// A basis cannot leave out some conclusions and still be one, so it leaves out the attribute.
    fn drop_genders(&self, data: &Opened, attributes: &mut Vec<Attribute>, search: &Search) {
        if search.mining.kind.is_basis() && !search.include_sensitive {
            let genders =
                Vec::from_iter(attributes.extract_if(.., |own| names_gender(data.snapshot(), own)));
            Words(data.snapshot()).withheld(&genders).into_iter().for_each(|note| self.note(note));
        }
    }

    fn search_view(
        &self,
        view: View,
        named: &[Attribute],
        search: &Search,
    ) -> Result<Mined, Error> {
        let withheld = if search.mining.kind.is_basis() {
            Withheld::default()
        } else {
            Withheld::new(&view, named, search.include_sensitive)
        };
        let set = self.watch(search.max_memory, Remedy::SearchLess, |budget| {
            search.mining.run(&view, &withheld, budget)
        })?;
        Ok(Mined { view, withheld, set })
    }

    /// On a sample, the endpoint gets `count_time` to count the rules in the whole scope.
    pub fn mine(
        &self,
        data: &Opened,
        selection: &Selection,
        search: &Search,
        count_time: Duration,
    ) -> Result<Report, Error> {
        let Mined { view, withheld, mut set } = self.search(data, selection, &[], search)?;
        if !search.mining.kind.is_basis() {
            self.count_rules(&view, &mut set, count_time);
        }
        add_details(&view, &mut set, &Default::default())?;
        Ok(Report::mined(&view, set, &search.mining, &withheld))
    }

    /// An exploration brings its accepted rules, and other data is mined.
    pub fn diff(
        &self,
        paths: [&Path; 2],
        target: &Target,
        search: &Search,
    ) -> Result<Report, Error> {
        let sides = [self.load(Some(paths[0]), target)?, self.load(Some(paths[1]), target)?];
        let snapshots = sides.each_ref().map(|(data, _)| data.snapshot());
        if snapshots.iter().any(|own| {
            !own.holds_entities() || own.provenance().wikibase != snapshots[0].provenance().wikibase
        }) {
            return usage("a comparison needs two snapshots or item lists of the same Wikibase");
        }
        let mut attributes = BTreeSet::new();
        for (data, selection) in &sides {
            let mut own = data.attributes(selection)?;
            self.drop_genders(data, &mut own, search);
            let accepted = data.exploration().map(Exploration::rules).unwrap_or_default();
            attributes
                .extend(own.into_iter().chain(accepted.iter().flat_map(Rule::attributes).cloned()));
        }
        if let Some(attribute) = attributes.iter().find(|a| !Diff::can_compare(snapshots, a)) {
            return usage(
                Remedy::ChooseAttributes.after(format!("only one side records {attribute}")),
            );
        }
        let views = [View::new(snapshots[0], &attributes)?, View::new(snapshots[1], &attributes)?];
        let rules = |side: usize| match &sides[side] {
            (Opened::Exploration(own), _) => Ok(own
                .rules()
                .iter()
                .map(|rule| views[side].implication(rule))
                .collect::<Result<_, _>>()?),
            (_, selection) => self
                .search_view(views[side].clone(), &selection.named, search)
                .map(|mined| mined.set.rules),
        };
        let diff = Diff::new(views.each_ref(), [&rules(0)?, &rules(1)?])?;
        let is_mined = sides.iter().any(|(data, _)| data.exploration().is_none());
        Ok(Report::diff(snapshots[0], &views[1], diff, is_mined.then_some(&search.mining)))
    }

    /// The concepts of the selected attributes. An exploration without a selection gives what it
    /// has established, unless the data is wanted as `recorded`.
    pub fn lattice(
        &self,
        data: &Opened,
        selection: &Selection,
        recorded: bool,
        cut: Cut,
    ) -> Result<Diagram, Error> {
        match data.exploration().filter(|_| !recorded && *selection == Selection::default()) {
            Some(own) => self.diagram(own.view().clone(), Some(own.state().established()?), cut),
            None => self.diagram(
                View::new(
                    data.snapshot(),
                    data.attributes(selection)?.iter().filter(|a| data.snapshot().records(a)),
                )?,
                None,
                cut,
            ),
        }
    }

    pub fn diagram(
        &self,
        view: View,
        established: Option<Established>,
        cut: Cut,
    ) -> Result<Diagram, Error> {
        self.watch(None, Remedy::DrawFewerConcepts, |budget| {
            Diagram::new(view, established, cut, budget)
        })
    }
}
