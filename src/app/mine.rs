//! What a search of the data finds: rules, and concepts.

use std::path::PathBuf;
use std::time::Duration;

use super::data::Opened;
use super::error::{Error, usage};
use super::rules::{add_details, add_expected};
use super::search::{Mined, Search};
use super::settings::App;
use crate::analysis::{
    Diagram, Established, RuleKind, RuleSet, Selection, Survey, Terms, Withheld, names_gender,
};
use crate::fca::{Budget, Cut, Implications, Stopped};
use crate::model::{Attribute, Remedy, Rule, Snapshot, View};
use crate::report::words::Words;
use crate::report::{LookedAt, Report};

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

    /// The selected attributes that a search can use. A basis cannot leave out some conclusions and
    /// still be one, so it leaves out a sensitive value altogether.
    pub(super) fn searchable(
        &self,
        data: &Opened,
        selection: &Selection,
        search: &Search,
    ) -> Result<Vec<Attribute>, Error> {
        let mut attributes = data.attributes(selection)?;
        attributes.retain(|attribute| data.snapshot().records(attribute));
        if search.mining.kind.is_basis() && !search.include_sensitive {
            let genders =
                Vec::from_iter(attributes.extract_if(.., |own| names_gender(data.snapshot(), own)));
            Words(data.snapshot()).withheld(&genders).into_iter().for_each(|note| self.note(note));
        }
        Ok(attributes)
    }

    /// Mines the selected attributes, and `also` whatever the selection is.
    pub fn search(
        &self,
        data: &Opened,
        selection: &Selection,
        also: &[Attribute],
        search: &Search,
    ) -> Result<Mined, Error> {
        let attributes =
            Attribute::distinct(self.searchable(data, selection, search)?.iter().chain(also));
        self.search_among(
            data.snapshot(),
            attributes,
            data.is_open_to_all(selection),
            [&selection.named, also].concat(),
            search,
        )
    }

    pub(super) fn read_backgrounds(
        &self,
        data: &Snapshot,
        search: &Search,
    ) -> Result<Vec<Rule>, Error> {
        let read = |path: &PathBuf| {
            Ok(self.read_rules(path, &View::new(data, [])?, search.any_scope)?.rules)
        };
        Ok(search.background.iter().map(read).collect::<Result<Vec<_>, Error>>()?.concat())
    }

    /// Notable rules range over `all` attributes if that is asked for.
    pub(super) fn search_among(
        &self,
        data: &Snapshot,
        attributes: Vec<Attribute>,
        all: bool,
        named: Vec<Attribute>,
        search: &Search,
    ) -> Result<Mined, Error> {
        let Search { mining, include_sensitive, .. } = search;
        match mining.kind {
            RuleKind::Horn => {
                return usage(
                    "Horn rules can only be mined, and checked one by one. Choose another kind",
                );
            }
            RuleKind::Values => {
                return usage("value rules cannot be compared. Choose another kind");
            }
            _ => {}
        }
        let background = self.read_backgrounds(data, search)?;
        // A chain of background rules may pass through attributes that are not looked at.
        let entailed = |view: &View| {
            let list = Attribute::distinct(
                view.attributes().iter().chain(background.iter().flat_map(Rule::attributes)),
            );
            let set = |side: &[Attribute]| {
                (0..list.len())
                    .filter(|&m| side.contains(&list[m]))
                    .collect::<crate::fca::AttributeSet>()
            };
            Vec::from_iter(background.iter().map(|rule| {
                crate::fca::Implication::new(set(&rule.premise), set(&rule.conclusion))
            }))
        };
        if mining.kind != RuleKind::Notable {
            let view = View::new(data, &attributes)?;
            let withheld = if mining.kind.is_basis() {
                Withheld::default()
            } else {
                Withheld::new(data, &attributes, &named, *include_sensitive)
            };
            let set = self.watch(search.max_memory, Remedy::SearchLess, |budget| {
                mining.run(&view, &withheld, &entailed(&view), budget)
            })?;
            return Ok(Mined {
                looked_at: LookedAt::new(&attributes, &withheld, false),
                view,
                set,
                sketch: None,
            });
        }
        let thresholds = mining.thresholds(data.items().len() as usize);
        let terms =
            Terms { attributes, all, named, include_sensitive: *include_sensitive, thresholds };
        let Survey { sketch, notable, .. } = Survey::new(data, &terms)?;
        let used = hashbrown::HashSet::<_>::from_iter(
            notable
                .iter()
                .flat_map(|own| own.rule.attributes())
                .chain(terms.attributes.iter().take(100)),
        );
        let view = View::new(
            data,
            sketch.attributes().iter().filter(|own| used.contains(own)).chain(&terms.named),
        )?;
        let mut set = RuleSet::new(
            &view,
            notable.iter().map(|own| view.implication(&own.rule)).collect::<Result<_, _>>()?,
        );
        set.keep_beyond(thresholds, &Implications::from_iter(entailed(&view)));
        let seen = if all { sketch.attributes() } else { &terms.attributes };
        let looked_at =
            LookedAt::new(seen, &Withheld::new(data, seen, &terms.named, *include_sensitive), all);
        Ok(Mined { view, looked_at, set, sketch: Some(sketch) })
    }

    /// The rules as a report lists them, before any count of the whole scope.
    pub fn rules(
        &self,
        data: &Opened,
        selection: &Selection,
        search: &Search,
    ) -> Result<Mined, Error> {
        let mut mined = self.search(data, selection, &[], search)?;
        if search.mining.kind == RuleKind::Notable {
            mined.set.reduce();
        }
        if !search.mining.kind.is_basis() {
            add_expected(&mined.view, &mut mined.set, mined.sketch.take())?;
        }
        Ok(mined)
    }

    /// On a sample, the endpoint gets `count_time` to count the rules in the whole scope.
    pub fn mine(
        &self,
        data: &Opened,
        selection: &Selection,
        search: &Search,
        count_time: Duration,
    ) -> Result<Report, Error> {
        // The objects that an expert has described are part of a table, and may refute a rule.
        let described = data.described()?;
        if described.items().len() > data.snapshot().items().len() {
            let selection = Selection { named: data.attributes(selection)?, top: None };
            return self.mine(&Opened::Snapshot(described), &selection, search, count_time);
        }
        match search.mining.kind {
            RuleKind::Horn => {
                return super::value_rules::mine_horn(data.snapshot(), selection, search);
            }
            RuleKind::Values => return self.mine_values(data, selection, search, count_time),
            _ => {}
        }
        let Mined { view, looked_at, mut set, .. } = self.rules(data, selection, search)?;
        let found = search.cut(&mut set);
        if !search.mining.kind.is_basis() {
            self.count_rules(&view, &mut set, count_time);
        }
        add_details(&view, &mut set, &Default::default())?;
        Ok(Report::mined(&view, set, &search.mining, &looked_at).out_of(found))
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
