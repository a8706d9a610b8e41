//! A constraint proposal, with the texts to paste.

use serde::Serialize;

use crate::analysis::{ConstraintDraft, Objection, Strictness};
use crate::fca::Counts;
use crate::model::{
    Attribute, ConstraintKinds, Item, ItemId, PropertyId, Remedy, Snapshot, Source,
};
use crate::report::document::{Body, Report};
use crate::report::escape::{in_template, wikitext};
use crate::report::templates;
use crate::report::words::{self, Words, and, number, percent};

/// The texts of a proposal. There are none for a rule that must not be proposed.
#[derive(Default, Serialize, schemars::JsonSchema)]
pub struct Texts {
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
    let kind =
        kind(ConstraintDraft::standard(&evidence.rule, &Default::default()).map(|own| own.1));
    facts.push(match draft.exists {
        Some(true) => {
            format!("{} {kind} says this already.", if kind.starts_with('i') { "An" } else { "A" })
        }
        Some(false) => format!("No {kind} says this yet."),
        None => "Whether such a constraint exists is unknown: look at the property's page.".into(),
    });
    facts
}

/// Who breaks the rule, and how strictly it should be meant. `name` words an item.
fn cases(draft: &ConstraintDraft, name: fn(&Item) -> String) -> Vec<String> {
    let (looked_at, classes) = &draft.outside;
    let classes =
        and(classes.iter().map(|(class, count)| format!("{} ({})", name(class), number(*count))));
    let status = match draft.strictness() {
        Strictness::Mandatory => "mandatory, as nothing breaks it",
        Strictness::Ordinary => {
            "none, which makes it an ordinary constraint, as nine in ten keep it"
        }
        Strictness::Suggestion => "suggestion, as it is not known that nine in ten keep it",
    };
    let lines = [
        (!draft.violators.is_empty()).then(|| {
            format!("It is broken, for example, by {}.", and(draft.violators.iter().map(name)))
        }),
        (!classes.is_empty()).then(|| {
            format!(
                "Among {} outside the scope, the commonest classes are {classes}.",
                words::counted(*looked_at, "violator")
            )
        }),
        Some(format!("Suggested constraint status (P2316): {status}.")),
    ];
    lines.into_iter().flatten().collect()
}

fn kind(kind: Option<ItemId>) -> &'static str {
    match kind {
        Some(ConstraintKinds::SYMMETRIC) => "symmetric constraint",
        Some(ConstraintKinds::INVERSE) => "inverse constraint",
        _ => "item-requires-statement constraint",
    }
}

fn manual_steps(draft: &ConstraintDraft, (carrier, own): (PropertyId, ItemId)) -> String {
    let mut steps = vec![format!(
        "Open https://www.wikidata.org/wiki/Property:{carrier}#P2302 and check that no constraint says this."
    )];
    for required in &draft.evidence.rule.conclusion {
        steps.push(format!(
            "Add a new value to property constraint (P2302): {} ({own}).",
            kind(Some(own))
        ));
        let qualifiers = constraint_qualifiers(own, required, draft).into_iter();
        let qualifiers =
            words::and(qualifiers.map(|(property, value)| format!("{property} = {value}")));
        steps.extend(
            (!qualifiers.is_empty())
                .then(|| format!("Give that new statement the qualifiers {qualifiers}.")),
        );
    }
    steps
        .iter()
        .zip(1..)
        .map(|(step, place)| format!("{place}. {step}"))
        .collect::<Vec<_>>()
        .join("\n")
}

impl Texts {
    pub fn new(snapshot: &Snapshot, draft: &ConstraintDraft) -> Self {
        if draft.objection.is_some() { Self::default() } else { texts(snapshot, draft) }
    }
}

fn texts(snapshot: &Snapshot, draft: &ConstraintDraft) -> Texts {
    let (words, rule) = (Words(snapshot), &draft.evidence.rule);
    let scope = words.conditions(&draft.scope);
    let mut texts =
        Texts { talk_page: Some(talk_page(snapshot, draft, &scope)), ..Texts::default() };
    match draft.carrier() {
        None => {
            texts.complex_constraint =
                Some(complex_constraint(&words.rule(rule), &scope, &draft.query))
        }
        Some(_) if draft.exists == Some(true) => {}
        Some((carrier, kind)) if draft.suits_a_batch() => {
            let qualifiers = constraint_qualifiers(kind, &rule.conclusion[0], draft);
            let qualifiers: String = qualifiers
                .iter()
                .map(|(property, value)| format!("\t{property}\t{value}"))
                .collect();
            texts.quickstatements = Some(format!("{carrier}\t!P2302\t{kind}{qualifiers}"));
        }
        Some(carrier) => texts.manual_steps = Some(manual_steps(draft, carrier)),
    }
    texts
}

impl Report {
    /// A constraint proposal.
    pub fn constraint(snapshot: &Snapshot, draft: &ConstraintDraft) -> Self {
        let (evidence, facts) = (&draft.evidence, facts(snapshot, draft));
        let title = if draft.objection.is_some() { "Not drafted" } else { "Constraint proposal" };
        let mut report =
            Self::new(format!("{title}: {}", Words(snapshot).rule(&evidence.rule)), snapshot);
        match draft.objection {
            Some(Objection::Sensitive) => report.note(Remedy::IncludeSensitive.after("Nothing is drafted: the constraint would ask editors for a sensitive personal property.")),
            Some(Objection::Death) => report.note("Nothing is drafted: the constraint would ask editors to record the death of people who may be alive."),
            Some(Objection::MostlyBroken) => report.note("Nothing is drafted: most items break this rule. If it holds all the same, accept it in an exploration first."),
            None => {}
        }
        report.notes.extend(facts);
        if draft.objection.is_none() {
            report.notes.extend(cases(draft, Item::to_string));
        }
        let texts = Texts::new(snapshot, draft);
        if texts.complex_constraint.is_some() {
            report.note(Remedy::DropScope.after("A standard constraint applies to every use of one property, so this needs a complex constraint."));
        }
        report.notes.extend(texts.manual_steps.as_ref().map(|_| "There is no batch, because QuickStatements may attach the qualifiers to a constraint that the property already has.".into()));
        report.notes.extend(texts.quickstatements.as_ref().map(|_| {
            format!(
                "The property has no {}. Run the batch only while that is so.",
                kind(draft.carrier().map(|own| own.1))
            )
        }));
        report.fields(&evidence.rule);
        report.fields(&texts);
        report.fields(serde_json::json!({
            "exists": draft.exists, "exact": evidence.exact, "in_scope": evidence.counts, "refuted": draft.is_refuted,
            "everywhere": draft.everywhere.as_ref().map(|own| own.0), "exceptions": draft.exceptions, "query": draft.query,             "objection": draft.objection, "status": draft.strictness(), "violators": draft.violators,
                        "classes_outside": Vec::from_iter(draft.outside.1.iter().map(|(class, items)| serde_json::json!({"class": class.id, "label": class.label, "items": items}))),
        }));
        (report.talk_page, report.batch) = (texts.talk_page.clone(), texts.quickstatements.clone());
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

/// The qualifiers of a standard constraint.
fn constraint_qualifiers(
    kind: ItemId,
    required: &Attribute,
    draft: &ConstraintDraft,
) -> Vec<(&'static str, String)> {
    let property = required
        .properties()
        .into_iter()
        .filter(|_| kind != ConstraintKinds::SYMMETRIC)
        .map(|property| ("P2306", property.to_string()));
    let value = required.item().map(|value| ("P2305", value.to_string()));
    let exceptions = draft.exceptions.iter().map(|item| ("P2303", item.to_string()));
    let status = draft.strictness().item().map(|item| ("P2316", item.to_string()));
    property.chain(value).chain(exceptions).chain(status).collect()
}

/// The template for a rule that no standard constraint can state.
fn complex_constraint(rule: &str, scope: &str, query: &str) -> String {
    let [label, scope] = [rule, scope].map(wikitext);
    format!(
        "{{{{Complex constraint\n|label={label}\n|description=Among {scope}, these break the rule.\n|sparql={}\n}}}}",
        in_template(query)
    )
}

/// A section for the property's talk page.
fn talk_page(snapshot: &Snapshot, draft: &ConstraintDraft, scope: &str) -> String {
    let (rule, scope) = (templates::rule(Words(snapshot), &draft.evidence.rule), wikitext(scope));
    let facts = facts(snapshot, draft).into_iter().map(|fact| wikitext(&fact));
    let facts: String =
        facts.chain(cases(draft, templates::item)).map(|fact| format!("* {fact}\n")).collect();
    format!(
        "== Proposed constraint ==\nI propose this rule for all {scope}: {rule}.\n{facts}{{{{SPARQL|query={}\n}}}}\n~~~~",
        in_template(&draft.query)
    )
}
