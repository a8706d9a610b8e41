//! What each tool takes.

use std::path::PathBuf;

use schemars::{JsonSchema, Schema};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::app::Submission;
use crate::explore::{Answer, Mode};

/// The kinds of answer that an assistant can give.
const KINDS: [&str; 7] =
    ["accept", "counterexample", "exception", "wrong", "value", "skip", "undo"];

/// A tool's own parameters, and the exploration that it is to work on.
#[derive(Deserialize, JsonSchema)]
pub struct On<T> {
    /// The `exploration` of the reply to `open`. Give it in every call: it outlasts a restart.
    pub exploration: Option<String>,
    #[serde(flatten)]
    pub own: T,
}

#[derive(Default, Deserialize, JsonSchema, PartialEq)]
#[serde(default, deny_unknown_fields)]
pub struct Open {
    /// `sample`, or a snapshot, table or exploration in or below the working directory.
    pub data: Option<PathBuf>,
    /// Only instances of this class, such as Q5. Without `data` they are fetched.
    pub class: Option<String>,
    /// A ready-made scope to fetch: paintings, people, films, taxa or elements.
    pub preset: Option<String>,
    /// The attributes to ask about, such as P569, if not the usual ones.
    pub attributes: Vec<String>,
    /// `values` asks about rules that also say which value is missing. Given alone, it switches the current exploration.
    pub mode: Option<Mode>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Shown {
    /// How many items against the rule to list; by default 10.
    pub examples: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Item {
    /// Its id, such as Q42, or its label.
    pub item: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct Written {
    /// Such as `P20, P569 -> P570`, with ids or labels. The premise may be empty.
    pub rule: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct Check {
    #[serde(flatten)]
    pub written: Written,
    #[serde(flatten)]
    pub shown: Shown,
}

#[derive(Deserialize, JsonSchema)]
pub struct Listed {
    /// How many entries to list; by default 50.
    pub limit: Option<usize>,
}

#[derive(Deserialize)]
#[serde(try_from = "Map<String, Value>")]
pub struct Answering(pub Submission);

impl TryFrom<Map<String, Value>> for Answering {
    type Error = serde_json::Error;

    /// Models tend to send null for the fields of the other kinds.
    fn try_from(mut fields: Map<String, Value>) -> serde_json::Result<Self> {
        fields.retain(|_, value| !value.is_null());
        match fields.get("answer").and_then(Value::as_str) {
            Some(kind) if !KINDS.contains(&kind) => {
                Err(serde::de::Error::unknown_variant(kind, &KINDS))
            }
            _ => serde_json::from_value(fields.into()).map(Self),
        }
    }
}

impl JsonSchema for Answering {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Answering".into()
    }

    /// The kinds of [`Answer`] as one flat object, since many clients refuse a union.
    fn json_schema(_: &mut schemars::SchemaGenerator) -> Schema {
        let settings =
            schemars::generate::SchemaSettings::default().with(|own| own.inline_subschemas = true);
        let (union, mut fields) =
            (settings.into_generator().into_root_schema_for::<Answer>(), Map::new());
        for variant in union.as_value()["oneOf"].as_array().into_iter().flatten() {
            let Some(kind) =
                KINDS.iter().find(|&&kind| variant["properties"]["answer"]["const"] == kind)
            else {
                continue;
            };
            for (name, own) in variant["properties"].as_object().into_iter().flatten() {
                let meaning = own
                    .get("description")
                    .unwrap_or(&variant["description"])
                    .as_str()
                    .unwrap_or_default();
                let earlier = fields
                    .get(name)
                    .and_then(|field| field["description"].as_str())
                    .unwrap_or_default();
                let description = format!("{earlier} {kind}: {meaning}");
                fields.entry(name).or_insert_with(|| own.clone())["description"] =
                    description.trim().into();
            }
        }
        fields["answer"] = json!({"type": "string", "enum": KINDS, "description": fields["answer"]["description"]});
        let text = |description| json!({"type": "string", "description": description});
        fields.insert(
            "reason".into(),
            text("Why, in a sentence. A person reads it when reviewing your answer."),
        );
        fields.insert("question".into(), text("The `id` of the question that you answer. Required, unless you give `rule` or undo."));
        schemars::json_schema!({"type": "object", "properties": fields, "required": ["answer", "reason"]})
    }
}
