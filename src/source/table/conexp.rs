//! ConExp's `.cex`: XML that lists attributes, then objects with their intents.

use hashbrown::HashMap;
use roxmltree::{Document, Node};

use super::TableError;
use super::cells::Cells;
use crate::model::Draft;

pub(super) fn recognise(text: &str) -> bool {
    ["<?xml", "<ConceptualSystem"].iter().any(|start| text.trim_start().starts_with(start))
}

fn below<'a, 'i>(node: Node<'a, 'i>, name: &'static str) -> impl Iterator<Item = Node<'a, 'i>> {
    node.descendants().filter(move |node| node.has_tag_name(name))
}

fn name<'a>(node: Node<'a, '_>) -> &'a str {
    below(node, "Name").next().and_then(|name| name.text()).unwrap_or_default()
}

pub(super) fn read(text: &str, draft: &mut Draft) -> Result<(), TableError> {
    let malformed =
        |error| TableError::new(format!("the XML is malformed: {error}. Save it again"));
    // A node costs far more memory than its text.
    let options =
        roxmltree::ParsingOptions { nodes_limit: super::MAX_LINES as u32, ..Default::default() };
    let document = Document::parse_with_options(text.trim_start(), options).map_err(malformed)?;
    let contexts: Vec<_> = below(document.root(), "Context").collect();
    let [context] = contexts[..] else {
        let count = contexts.len();
        return Err(TableError::new(format!("it holds {count} ConExp contexts. Save exactly one")));
    };
    let mut cells = Cells::default();
    let columns: HashMap<_, _> = below(context, "Attribute")
        .map(|attribute| (attribute.attribute("Identifier"), cells.add_attribute(name(attribute))))
        .collect();
    for node in below(context, "Object") {
        let object = cells.add_object(name(node));
        for cross in below(node, "HasAttribute") {
            let Some(&column) = columns.get(&cross.attribute("AttributeIdentifier")) else {
                let line = document.text_pos_at(cross.range().start).row as usize;
                return Err(TableError::at(
                    line,
                    format!("{:?} has an undeclared attribute", name(node)),
                ));
            };
            cells.set(object, column);
        }
    }
    cells.fill(draft)
}
