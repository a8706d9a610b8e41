//! Rules as SHACL and ShEx, which flag the items that refute them.

use std::io::Write;

use crate::model::{Attribute, Hop, ItemId, Path, Remedy, Rule, Scope, Wikibase};
use crate::report::document::{Report, Rules};
use crate::report::formats::error::WriteError;
use crate::report::words::inert;

fn unsuitable<T>(what: impl std::fmt::Display) -> Result<T, WriteError> {
    let cause = format!(
        "this format cannot express {what}. Leave that out, or use the queries of the JSON"
    );
    Err(WriteError::Unsuitable(Remedy::ChooseFormat("json").after(cause)))
}

fn items(items: &[ItemId]) -> String {
    items.iter().map(|item| format!("wd:{item}")).collect::<Vec<_>>().join(" ")
}

/// The property of each alternative.
fn main_properties(attribute: &Attribute) -> impl Iterator<Item = crate::model::PropertyId> {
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
    if oxrdf::NamedNode::new(&wikibase.base).is_err()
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
    Ok((comments.chain(prefixes).collect(), wikibase, shapes))
}

/// The conditions of a scope and a premise, as the attributes that must and must not hold.
fn conditions<'a>(scope: &'a Scope, rule: &'a Rule) -> impl Iterator<Item = (bool, &'a Attribute)> {
    let holding = scope.with.iter().chain(&rule.premise).map(|attribute| (true, attribute));
    holding.chain(scope.without.iter().map(|attribute| (false, attribute)))
}

pub(super) fn shacl(report: &Report, rules: &Rules, out: &mut dyn Write) -> Result<(), WriteError> {
    let (mut text, wikibase, shapes) = start(report, rules)?;
    let scope = &report.snapshot.provenance().scope;
    let instance =
        format!("wdt:{} [ sh:zeroOrMorePath wdt:{} ]", wikibase.instance_of, wikibase.subclass_of);
    let path = |path: String, constraint: String| {
        format!("[ sh:property [ sh:path {path} ; {constraint} ] ]")
    };
    let has_one = |attribute: &Attribute| match attribute {
        Attribute::Property(p) => Ok(path(format!("wdt:{p}"), "sh:minCount 1".into())),
        Attribute::Value(p, value) => {
            Ok(path(format!("wdt:{p}"), format!("sh:hasValue wd:{value}")))
        }
        Attribute::ValueClass(p, class) => {
            Ok(path(format!("( wdt:{p} {instance} )"), format!("sh:hasValue wd:{class}")))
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
        true => format!("[ sh:inversePath wdt:{} ]", hop.property),
        false => format!("wdt:{}", hop.property),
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
        Ok(path(
            format!("[ sh:alternativePath ( {premise} wdt:{own} ) ]"),
            format!("sh:equals wdt:{own}"),
        ))
    };
    for Shape { rule, excused } in shapes {
        // Each alternative is a way to pass: being out of scope, lacking the premise, or complying.
        let mut ways = vec![not(r#"[ sh:pattern "/entity/Q[0-9]+$" ]"#.into())];
        for classes in &scope.classes {
            let each = classes
                .iter()
                .map(|class| path(format!("( {instance} )"), format!("sh:hasValue wd:{class}")));
            ways.push(not(format!("[ sh:or ( {} ) ]", each.collect::<Vec<_>>().join(" "))));
        }
        for (holds, attribute) in conditions(scope, &rule).filter(|own| own.1.path().is_none()) {
            ways.push(if holds { not(has(attribute)?) } else { has(attribute)? });
        }
        ways.extend(
            scope.items.iter().map(|listed| not(format!("[ sh:in ( {} ) ]", items(listed)))),
        );
        ways.extend((!excused.is_empty()).then(|| format!("[ sh:in ( {} ) ]", items(&excused))));
        ways.push(complies(&rule)?);
        let mut no_value = Vec::new();
        for property in main_properties(&rule.conclusion[0]) {
            no_value.extend([
                path("rdf:type".into(), format!("sh:hasValue wdno:{property}")),
                not(has(&Attribute::Property(property))?),
            ]);
        }
        ways.push(format!("[ sh:and ( {} ) ]", no_value.join(" ")));
        if !scope.any_of.is_empty() {
            ways.push(not(format!(
                "[ sh:or ( {} ) ]",
                scope.any_of.iter().map(has).collect::<Result<Vec<_>, _>>()?.join(" ")
            )));
        }
        // sh:targetClass looks for rdf:type, and would match nothing in Wikidata.
        let required = conditions(scope, &rule).find(|condition| condition.0).map(|condition| {
            Vec::from_iter(main_properties(condition.1).map(|own| own.to_string())).join(", wdt:")
        });
        let target = match (
            required.or(scope.classes.first().map(|_| wikibase.instance_of.to_string())),
            &scope.items,
        ) {
            _ if let Some(path) = rule.premise.iter().find_map(Attribute::path) => {
                let end = if path.first.is_inverse { "Objects" } else { "Subjects" };
                format!("sh:target{end}Of wdt:{}", path.first.property)
            }
            (Some(property), _) => format!("sh:targetSubjectsOf wdt:{property}"),
            (None, Some(listed)) => format!("sh:targetNode {}", items(listed).replace(' ', ", ")),
            // With nothing to go by, the focus is whatever has a property that the data knows.
            (None, None) => {
                let known =
                    report.snapshot.attributes().filter(|a| matches!(a, Attribute::Property(_)));
                format!(
                    "sh:targetSubjectsOf {}",
                    known.map(|p| format!("wdt:{p}")).collect::<Vec<_>>().join(", ")
                )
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
    let has_one = |attribute: &Attribute| match attribute {
        Attribute::Property(p) => Ok(format!("{{ wdt:{p} . + }}")),
        Attribute::Value(p, value) => Ok(format!("EXTRA wdt:{p} {{ wdt:{p} [ wd:{value} ] }}")),
        other => unsuitable(other),
    };
    for classes in &scope.classes {
        let path = format!("wdt:{}/wdt:{}*", wikibase.instance_of, wikibase.subclass_of);
        text += &format!(
            "\n# Check the items of: SELECT ?item {{ VALUES ?class {{ {} }} ?item {path} ?class }}\n",
            items(classes)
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
        ways.push(format!(
            "({})",
            Vec::from_iter(main_properties(&rule.conclusion[0]).map(no_value)).join(" AND ")
        ));
        ways.extend((!excused.is_empty()).then(|| format!("[ {} ]", items(&excused))));
        text += &format!(
            "\n# {}\n<urn:implicata:{}>\n  {}\n",
            inert(&report.words().rule(&rule)),
            rule.id(),
            ways.join("\n  OR ")
        );
    }
    Ok(out.write_all(text.as_bytes())?)
}
