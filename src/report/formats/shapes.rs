//! Rules as SHACL and ShEx, which flag the items that refute them.

use std::io::Write;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use crate::model::{
    Attribute, Hop, ItemId, Path, PropertyId, Remedy, Rule, Scope, Wikibase, unbracketed,
};
use crate::report::document::{Report, Rules};
use crate::report::formats::error::WriteError;
use crate::report::words::inert;

fn unsuitable<T>(what: impl std::fmt::Display) -> Result<T, WriteError> {
    let cause = format!(
        "this format cannot express {what}. Leave that out, or use the queries of the JSON"
    );
    Err(WriteError::Unsuitable(Remedy::ChooseFormat("json").after(cause)))
}

/// How a graph's properties and items are written.
#[derive(Clone, Copy)]
struct Terms<'a>(&'a Wikibase);

impl Terms<'_> {
    /// A Wikibase's id under its prefix, or a foreign name as an IRI, which may be a relative one.
    fn term(self, prefix: &str, id: String) -> String {
        const UNSAFE: &AsciiSet = &CONTROLS
            .add(b' ')
            .add(b'<')
            .add(b'>')
            .add(b'"')
            .add(b'{')
            .add(b'}')
            .add(b'|')
            .add(b'^')
            .add(b'`')
            .add(b'\\');
        match self.0.is_foreign() {
            false => format!("{prefix}:{id}"),
            true if oxrdf::NamedNode::new(&id).is_ok() => format!("<{id}>"),
            true => format!("<{}>", utf8_percent_encode(unbracketed(&id), UNSAFE)),
        }
    }

    fn property(self, property: PropertyId) -> String {
        self.term("wdt", property.to_string())
    }

    fn items(self, items: &[ItemId]) -> String {
        Vec::from_iter(items.iter().map(|item| self.term("wd", item.to_string()))).join(" ")
    }

    fn properties(self, properties: impl Iterator<Item = PropertyId>) -> String {
        Vec::from_iter(properties.map(|own| self.property(own))).join(", ")
    }
}

/// The property of each alternative.
fn main_properties(attribute: &Attribute) -> impl Iterator<Item = PropertyId> {
    attribute.members().iter().filter_map(|own| own.properties().first().copied())
}

/// One shape for each attribute of each conclusion, since exceptions are made for one.
struct Shape {
    rule: Rule,
    excused: Vec<ItemId>,
}

/// The comments and prefixes that start both formats, and the shapes.
fn start<'a>(
    report: &'a Report,
    rules: &Rules,
) -> Result<(String, &'a Wikibase, Vec<Shape>), WriteError> {
    let Some(wikibase) = &report.snapshot.provenance().wikibase else {
        return unsuitable("a table that is not about Wikibase items");
    };
    if !wikibase.is_foreign() && oxrdf::NamedNode::new(&wikibase.base).is_err()
        || report.snapshot.provenance().scope.pattern.is_some()
    {
        return unsuitable("a scope with a SPARQL pattern");
    }
    let comments = [report.title.clone()]
        .into_iter()
        .chain(report.preamble())
        .map(|line| format!("# {}\n", inert(&line)));
    let prefixes = [("wd", "entity/"), ("wdt", "prop/direct/"), ("wdno", "prop/novalue/")];
    let prefixes =
        prefixes.map(|(prefix, path)| format!("PREFIX {prefix}: <{}{path}>\n", wikibase.base));
    let (mut shapes, mut seen) = (Vec::new(), hashbrown::HashSet::new());
    for rule in rules.set.rules.iter().map(|rule| rules.view.rule(rule)) {
        for attribute in &rule.conclusion {
            let rule = Rule::new(rule.premise.clone(), vec![attribute.clone()]);
            shapes.extend(
                seen.insert(rule.id())
                    .then(|| Shape { excused: report.exceptions.of(&rule), rule }),
            );
        }
    }
    Ok((
        comments.chain(prefixes.into_iter().filter(|_| !wikibase.is_foreign())).collect(),
        wikibase,
        shapes,
    ))
}

/// The conditions of a scope and a premise, as the attributes that must and must not hold.
fn conditions<'a>(scope: &'a Scope, rule: &'a Rule) -> impl Iterator<Item = (bool, &'a Attribute)> {
    let holding = scope.with.iter().chain(&rule.premise).map(|attribute| (true, attribute));
    holding.chain(scope.without.iter().map(|attribute| (false, attribute)))
}

pub(super) fn shacl(report: &Report, rules: &Rules, out: &mut dyn Write) -> Result<(), WriteError> {
    let (mut text, wikibase, shapes) = start(report, rules)?;
    let scope = &report.snapshot.provenance().scope;
    let terms = Terms(wikibase);
    let instance = format!(
        "{} [ sh:zeroOrMorePath {} ]",
        terms.property(wikibase.instance_of),
        terms.property(wikibase.subclass_of)
    );
    let has_value = |item: &ItemId| format!("sh:hasValue {}", terms.items(&[*item]));
    let path = |path: String, constraint: String| {
        format!("[ sh:property [ sh:path {path} ; {constraint} ] ]")
    };
    let has_one = |attribute: &Attribute| match attribute {
        _ if let Some(own) = attribute.property() => {
            Ok(path(terms.property(own), "sh:minCount 1".into()))
        }
        Attribute::Value(own, value) => Ok(path(terms.property(*own), has_value(value))),
        Attribute::ValueClass(own, class) => {
            Ok(path(format!("( {} {instance} )", terms.property(*own)), has_value(class)))
        }
        other => unsuitable(other),
    };
    let has = |attribute: &Attribute| {
        let each = attribute.members().iter().map(has_one).collect::<Result<Vec<_>, _>>()?;
        Ok::<_, WriteError>(if let [only] = &each[..] {
            only.clone()
        } else {
            format!("[ sh:or ( {} ) ]", each.join(" "))
        })
    };
    let not = |shape: String| format!("[ sh:not {shape} ]");
    text += "PREFIX sh: <http://www.w3.org/ns/shacl#>\nPREFIX rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#>\n";
    let hop = |hop: Hop| match hop.is_inverse {
        true => format!("[ sh:inversePath {} ]", terms.property(hop.property)),
        false => terms.property(hop.property),
    };
    // The premise's values lie among the conclusion's if both together are just the conclusion's.
    let complies = |rule: &Rule| {
        let paths = Vec::from_iter(rule.premise.iter().filter_map(Attribute::path));
        let (premise, own) = match (&paths[..], rule.conclusion[0].stated()) {
            ([], _) => return has(&rule.conclusion[0]),
            ([Path { first, second: None }], Some(own)) => (hop(*first), own),
            ([Path { first, second: Some(second) }], Some(own)) if *second != first.reversed() => {
                (format!("( {} {} )", hop(*first), hop(*second)), own)
            }
            _ => return unsuitable(rule),
        };
        let own = terms.property(own);
        Ok(path(format!("[ sh:alternativePath ( {premise} {own} ) ]"), format!("sh:equals {own}")))
    };
    for Shape { rule, excused } in shapes {
        // Each alternative is a way to pass: being out of scope, lacking the premise, or complying.
        let mut ways = Vec::from_iter(
            (!wikibase.is_foreign()).then(|| not(r#"[ sh:pattern "/entity/Q[0-9]+$" ]"#.into())),
        );
        for classes in &scope.classes {
            let each =
                classes.iter().map(|class| path(format!("( {instance} )"), has_value(class)));
            ways.push(not(format!("[ sh:or ( {} ) ]", each.collect::<Vec<_>>().join(" "))));
        }
        for (holds, attribute) in conditions(scope, &rule).filter(|own| own.1.path().is_none()) {
            ways.push(if holds { not(has(attribute)?) } else { has(attribute)? });
        }
        ways.extend(
            scope.items.iter().map(|listed| not(format!("[ sh:in ( {} ) ]", terms.items(listed)))),
        );
        ways.extend(
            (!excused.is_empty()).then(|| format!("[ sh:in ( {} ) ]", terms.items(&excused))),
        );
        ways.push(complies(&rule)?);
        let mut no_value = Vec::new();
        for property in main_properties(&rule.conclusion[0]) {
            no_value.extend([
                path("rdf:type".into(), format!("sh:hasValue wdno:{property}")),
                not(has(&Attribute::plain(property))?),
            ]);
        }
        ways.extend(
            (!wikibase.is_foreign()).then(|| format!("[ sh:and ( {} ) ]", no_value.join(" "))),
        );
        if !scope.any_of.is_empty() {
            ways.push(not(format!(
                "[ sh:or ( {} ) ]",
                scope.any_of.iter().map(has).collect::<Result<Vec<_>, _>>()?.join(" ")
            )));
        }
        // sh:targetClass looks for rdf:type, and would match nothing in Wikidata.
        let required = conditions(scope, &rule)
            .find(|condition| condition.0)
            .map(|condition| terms.properties(main_properties(condition.1)));
        let target = match (
            required.or(scope.classes.first().map(|_| terms.property(wikibase.instance_of))),
            &scope.items,
        ) {
            _ if let Some(path) = rule.premise.iter().find_map(Attribute::path) => {
                let end = if path.first.is_inverse { "Objects" } else { "Subjects" };
                format!("sh:target{end}Of {}", terms.property(path.first.property))
            }
            (Some(property), _) => format!("sh:targetSubjectsOf {property}"),
            (None, Some(listed)) => {
                format!("sh:targetNode {}", terms.items(listed).replace(' ', ", "))
            }
            // With nothing to go by, the focus is whatever has a property that the data knows.
            (None, None) => {
                format!("sh:targetSubjectsOf {}", terms.properties(report.snapshot.properties()))
            }
        };
        let message = oxrdf::Literal::new_simple_literal(inert(&report.words().rule(&rule)));
        text += &format!(
            "\n<urn:implicata:{}> a sh:NodeShape ;\n  sh:message {message} ;\n  {target} ;\n  sh:or (\n    {}\n  ) .\n",
            rule.id(),
            ways.join("\n    ")
        );
    }
    Ok(out.write_all(text.as_bytes())?)
}

/// An EntitySchema. Its focus nodes come from a query, so classes and lists are left to that.
pub(super) fn shex(report: &Report, rules: &Rules, out: &mut dyn Write) -> Result<(), WriteError> {
    let (mut text, wikibase, shapes) = start(report, rules)?;
    let scope = &report.snapshot.provenance().scope;
    let terms = Terms(wikibase);
    let has_one = |attribute: &Attribute| match attribute {
        _ if let Some(own) = attribute.property() => {
            Ok(format!("{{ {} . + }}", terms.property(own)))
        }
        Attribute::Value(own, value) => {
            Ok(format!("EXTRA {0} {{ {0} [ {1} ] }}", terms.property(*own), terms.items(&[*value])))
        }
        other => unsuitable(other),
    };
    for classes in &scope.classes {
        let path = format!(
            "{}/{}*",
            terms.property(wikibase.instance_of),
            terms.property(wikibase.subclass_of)
        );
        text += &format!(
            "\n# Check the items of: SELECT ?item {{ VALUES ?class {{ {} }} ?item {path} ?class }}\n",
            terms.items(classes)
        );
    }
    let all: Vec<_> =
        shapes.iter().map(|shape| format!("@<urn:implicata:{}>", shape.rule.id())).collect();
    text += &format!(
        "\nstart = {}\n",
        if all.is_empty() { "{ }".into() } else { all.join("\n  AND ") }
    );
    for Shape { rule, excused } in shapes {
        let way = |(holds, attribute): (_, &Attribute)| {
            let each = attribute.members().iter().map(has_one).collect::<Result<Vec<_>, _>>()?;
            Ok(format!("{}({})", if holds { "NOT " } else { "" }, each.join(" OR ")))
        };
        let mut ways = conditions(scope, &rule)
            .chain([(false, &rule.conclusion[0])])
            .map(way)
            .collect::<Result<Vec<_>, WriteError>>()?;
        let no_value = |property| {
            format!("EXTRA a {{ a [ wdno:{property} ] }} AND NOT ({{ wdt:{property} . + }})")
        };
        let no_value = Vec::from_iter(main_properties(&rule.conclusion[0]).map(no_value));
        ways.extend((!wikibase.is_foreign()).then(|| format!("({})", no_value.join(" AND "))));
        ways.extend((!excused.is_empty()).then(|| format!("[ {} ]", terms.items(&excused))));
        text += &format!(
            "\n# {}\n<urn:implicata:{}>\n  {}\n",
            inert(&report.words().rule(&rule)),
            rule.id(),
            ways.join("\n  OR ")
        );
    }
    Ok(out.write_all(text.as_bytes())?)
}
