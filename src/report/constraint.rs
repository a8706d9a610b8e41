//! A constraint proposal, with the texts to paste.

use serde::Serialize;

use super::model::{Body, Format, Report};
use super::wiki;
use super::words::{self, Words, number, percent};
use crate::analysis::{ConstraintDraft, Objection};
use crate::fca::Counts;
use crate::model::{PropertyId, Snapshot, Source};

/// The texts of a proposal. There are none for a rule that must not be proposed.
#[derive(Default, Serialize)]
struct Texts {
    talk_page: Option<String>,
    quickstatements: Option<String>,
    manual_steps: Option<String>,
    complex_constraint: Option<String>,
}

fn tally(counts: Counts) -> String {
    let verdict = if counts.refuting > counts.supporting { ", so most break it" } else { "" };
    format!(
        "{} comply and {} do not ({}){verdict}",
        number(counts.supporting),
        number(counts.refuting),
        percent(counts.confidence())
    )
}

/// What other editors must know in order to judge the rule.
fn facts(snapshot: &Snapshot, draft: &ConstraintDraft) -> Vec<String> {
    let (words, evidence) = (Words(snapshot), &draft.evidence);
    let by = |endpoint: &Option<String>| {
        endpoint.as_ref().map(|url| format!(", as counted by {url}")).unwrap_or_default()
    };
    let within = if evidence.exact { "" } else { words.within() };
    let mut facts = vec![format!(
        "Among {}{within}{}, {}.",
        words.scope(),
        by(&evidence.counted_by),
        tally(evidence.counts)
    )];
    facts.push(match &draft.everywhere {
        None => "The violations among all items with the premise are unknown.".into(),
        // A dump may be an extract, so its count is not passed off as Wikidata's.
        Some((counts, None)) if matches!(snapshot.provenance().source, Source::Dump { .. }) => {
            format!("Among all items with the premise in that dump, {}.", tally(*counts))
        }
        Some((counts, endpoint)) => {
            format!("Among all items with the premise{}, {}.", by(endpoint), tally(*counts))
        }
    });
    facts.extend(draft.is_refuted.then(|| "The proposer's own answers refute this rule.".into()));
    let mut exceptions: Vec<_> = draft.exceptions.iter().map(ToString::to_string).collect();
    exceptions.extend(
        draft.has_unnamed_counterexample.then(|| "cases for which no item was named".into()),
    );
    facts.push(format!(
        "Known exceptions: {}.",
        if exceptions.is_empty() { "none".into() } else { words::and(exceptions) }
    ));
    facts.push(
        match draft.exists {
            Some(true) => "An item-requires-statement constraint says this already.",
            Some(false) => "No item-requires-statement constraint says this yet.",
            None => "Whether such a constraint exists is unknown: look at the property's page.",
        }
        .into(),
    );
    facts
}

fn manual_steps(draft: &ConstraintDraft, carrier: PropertyId) -> String {
    let mut steps = vec![format!(
        "Open https://www.wikidata.org/wiki/Property:{carrier}#P2302 and check that no constraint says this."
    )];
    for required in &draft.evidence.rule.conclusion {
        steps.push("Add a new value to property constraint (P2302): item-requires-statement constraint (Q21503247).".into());
        let qualifiers = wiki::constraint_qualifiers(required, &draft.exceptions).into_iter();
        steps.push(format!(
            "Give that new statement the qualifiers {}.",
            words::and(qualifiers.map(|(property, value)| format!("{property} = {value}")))
        ));
    }
    steps
        .iter()
        .zip(1..)
        .map(|(step, place)| format!("{place}. {step}"))
        .collect::<Vec<_>>()
        .join("\n")
}

fn texts(snapshot: &Snapshot, draft: &ConstraintDraft, facts: &[String]) -> Texts {
    let (words, rule) = (Words(snapshot), &draft.evidence.rule);
    let scope = draft.scope.describe(|id| snapshot.term(id));
    let mut texts = Texts {
        talk_page: Some(wiki::talk_page(words, rule, &scope, facts, &draft.query)),
        ..Texts::default()
    };
    match draft.carrier() {
        None => {
            texts.complex_constraint =
                Some(wiki::complex_constraint(&words.rule(rule), &scope, &draft.query))
        }
        Some(_) if draft.exists == Some(true) => {}
        Some(carrier) if draft.suits_a_batch() => {
            let qualifiers = wiki::constraint_qualifiers(&rule.conclusion[0], &draft.exceptions);
            let qualifiers: String = qualifiers
                .iter()
                .map(|(property, value)| format!("\t{property}\t{value}"))
                .collect();
            texts.quickstatements = Some(format!("{carrier}\t!P2302\tQ21503247{qualifiers}"));
        }
        Some(carrier) => texts.manual_steps = Some(manual_steps(draft, carrier)),
    }
    texts
}

impl<'a> Report<'a> {
    /// A constraint proposal.
    pub fn constraint(snapshot: &'a Snapshot, draft: &ConstraintDraft) -> Self {
        let (evidence, facts) = (&draft.evidence, facts(snapshot, draft));
        let title = if draft.objection.is_some() { "Not drafted" } else { "Constraint proposal" };
        let mut report =
            Self::new(format!("{title}: {}", Words(snapshot).rule(&evidence.rule)), snapshot);
        report.notes.extend(draft.objection.map(|objection| match objection {
            Objection::Sensitive => "Nothing is drafted: the constraint would ask editors for a sensitive personal property. --include-sensitive lifts that.",
            Objection::Death => "Nothing is drafted: the constraint would ask editors to record the death of people who may be alive.",
            Objection::MostlyBroken => "Nothing is drafted: most items break this rule. If it holds all the same, accept it in an exploration first.",
        }.into()));
        report.notes.extend_from_slice(&facts);
        let texts = if draft.objection.is_some() {
            Texts::default()
        } else {
            texts(snapshot, draft, &facts)
        };
        report.notes.extend(texts.complex_constraint.as_ref().map(|_| "Item-requires-statement applies to every use of one property, so this needs a complex constraint. With one premise, --everywhere drops the scope.".into()));
        report.notes.extend(texts.manual_steps.as_ref().map(|_| "There is no batch, because QuickStatements may attach the qualifiers to a constraint that the property already has.".into()));
        report.notes.extend(texts.quickstatements.as_ref().map(|_| "The property has no item-requires-statement constraint. Run the batch only while that is so.".into()));
        report.fields(&evidence.rule);
        report.fields(&texts);
        report.fields(serde_json::json!({
            "exists": draft.exists, "exact": evidence.exact, "in_scope": evidence.counts, "refuted": draft.is_refuted,
            "everywhere": draft.everywhere.as_ref().map(|own| own.0), "exceptions": draft.exceptions, "query": draft.query, "objection": draft.objection,
        }));
        report.verbatim.extend(texts.talk_page.clone().map(|text| (Format::Wikitext, text)));
        report
            .verbatim
            .extend(texts.quickstatements.clone().map(|text| (Format::Quickstatements, text)));
        for (heading, text) in [
            ("For the talk page", texts.talk_page),
            ("For QuickStatements, once others agree", texts.quickstatements),
            ("By hand, once others agree", texts.manual_steps),
            ("The complex constraint", texts.complex_constraint),
        ] {
            text.into_iter().for_each(|text| report.section(heading, Body::Code(text)));
        }
        report
    }
}
