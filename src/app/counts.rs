//! From a sample to the counts of its whole scope.

use std::time::{Duration, Instant};

use futures_util::{StreamExt, stream};

use super::error::Error;
use super::network::Need;
use super::settings::App;
use crate::analysis::{Evidence, Example, RuleSet, Sketch};
use crate::explore::Outsider;
use crate::model::{
    Attribute, Item, ItemId, Message, Provenance, Remedy, Row, Rule, Snapshot, SnapshotError, View,
};
use crate::report::words::{self, number};
use crate::source::Event;
use crate::source::sparql::{self, Remote, Tally};

/// After this many timeouts in a row, the scope is too large to count.
pub(super) const GIVE_UP: usize = 3;

/// The items of `fetched`, and those of the pairs with these `names` that the paths among
/// `attributes` connect.
pub(super) fn outsiders(
    fetched: &Snapshot,
    attributes: &[Attribute],
    names: &[String],
) -> Result<Vec<Outsider>, SnapshotError> {
    let (retrieved, mut all) = (fetched.provenance().retrieved, Vec::new());
    let pairs = fetched.pairs(attributes.iter().filter_map(Attribute::path))?;
    for key in fetched.keys() {
        let own = Outsider {
            item: fetched.item(key)?,
            row: fetched.row(key)?,
            values: fetched.values_of(ItemId(key.0))?,
            retrieved,
        };
        for name in names.iter().filter(|name| Item::split(name).0 == own.item.id) {
            let Some(key) = pairs.key(name)? else { continue };
            let Row { has, no_value } = pairs.row(key)?;
            let row = Row { has: [has, own.row.has.clone()].concat(), no_value };
            all.push(Outsider { item: pairs.item(key)?, row, ..own.clone() });
        }
        all.push(own);
    }
    Ok(all)
}

/// The whole scope's evidence for `rule`, with up to `examples` refuting items and their rows.
pub(super) async fn count(
    remote: &Remote,
    like: &Provenance,
    rule: &Rule,
    examples: usize,
) -> Result<(Evidence, Vec<Outsider>), sparql::Error> {
    let Tally { counts, parts, time: counted, by } = remote.count(like, rule).await?;
    let counted_by = Some(by);
    let mut evidence = Evidence {
        rule: rule.clone(),
        counts,
        parts,
        exact: true,
        counted,
        counted_by,
        further: Vec::new(),
        expected: Vec::new(),
    };
    // The counts are whole without examples, so a failure here loses nothing that is claimed.
    if counts.refuting > 0
        && examples > 0
        && let Ok(found) = remote.examples(like, rule, examples).await
    {
        let (view, rule) = View::of_rule(&found, rule)?;
        evidence.further = Example::against(&view, &rule, examples)?;
        let names = Vec::from_iter(evidence.further.iter().map(|own| own.item.name()));
        return Ok((evidence, outsiders(&found, view.attributes(), &names)?));
    }
    Ok((evidence, Vec::new()))
}

impl App {
    fn note_unknown(&self, error: &Error) {
        self.note(Message::from(error).prefixed("The whole scope's counts are unknown: "));
    }

    /// The evidence for `rule` with up to `limit` refuting items: from the whole scope if it can be had.
    pub fn weigh(
        &self,
        snapshot: &Snapshot,
        rule: &Rule,
        limit: usize,
    ) -> Result<(Evidence, Vec<Example>), Error> {
        let (view, own) = View::of_rule(snapshot, rule)?;
        let (mut evidence, mut examples) =
            (Evidence::count(&view, &own), Example::against(&view, &own, limit)?);
        if !evidence.exact {
            let [supporting, refuting] =
                [evidence.counts.supporting, evidence.counts.refuting].map(number);
            self.note(format!(
                "In the sample: {supporting} supporting, {refuting} refuting, confidence {}.",
                words::confidence(evidence.counts, false)
            ));
            let wanted = if examples.len() < limit { limit } else { 0 };
            match self.service_for(snapshot, Need::Awaited).and_then(|service| {
                self.ask(&service, |remote| count(remote, snapshot.provenance(), rule, wanted))
            }) {
                Ok((whole, _)) => evidence = whole,
                Err(error) => self.note_unknown(&error),
            }
            let further: Vec<_> =
                evidence.further.iter().filter(|e| !examples.contains(e)).cloned().collect();
            examples.extend(further.into_iter().take(limit - examples.len()));
        }
        if !rule.is_about_pairs() {
            evidence.expected = Sketch::of_rules(snapshot, [rule])?.expected(&evidence.rule);
        }
        Ok((evidence, examples))
    }

    /// Replaces a sample's counts with the whole scope's, first rule first, until `time` is up.
    pub fn count_rules(&self, view: &View, set: &mut RuleSet, time: Duration) {
        let snapshot = view.snapshot();
        if snapshot.provenance().is_whole() || set.rules.is_empty() || time.is_zero() {
            return;
        }
        let first = set.rules.iter().zip(&set.measures).take(5);
        let first = first.map(|(rule, m)| {
            format!("{}: {}", view.rule(rule), words::confidence(m.counts, false))
        });
        self.note(format!(
            "In the sample, first of {}: {}.",
            words::counted(set.rules.len(), "rule"),
            first.collect::<Vec<_>>().join("; ")
        ));
        let rules: Vec<_> = set.rules.iter().map(|rule| view.rule(rule)).collect();
        let result = self.service_for(snapshot, Need::Background).and_then(|service| {
            self.frontend.tell(Event::Stage("exact counts", Some(rules.len() as u64)));
            let (start, like) = (Instant::now(), snapshot.provenance());
            let wanted =
                stream::iter(&rules).take_while(|_| std::future::ready(start.elapsed() < time));
            let mut counts = wanted
                .map(|rule| service.run(move |remote| remote.count(like, rule)))
                .buffered(2)
                .enumerate();
            self.wait(async {
                let mut timeouts = 0;
                while let Some((index, result)) = counts.next().await {
                    self.frontend.tell(Event::Advance(1));
                    match result {
                        Ok(Tally { counts, by, .. }) => {
                            set.set_exact(index, counts, Some(by));
                            timeouts = 0;
                        }
                        Err(sparql::Error::TooHeavy(_)) if timeouts + 1 < GIVE_UP => timeouts += 1,
                        Err(error) => return Err(error),
                    }
                }
                Ok(())
            })
        });
        match result {
            Err(error) => self.note_unknown(&error),
            Ok(()) if set.exact.contains(&false) => {
                self.note(Remedy::CountLonger.after("Some rules have only the sample's counts."))
            }
            Ok(()) => {}
        }
    }
}
