//! Reads an Avro schema's JSON. It is as lenient as Avro 1.7, which wrote and reads the files that Pig's users have.

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value as Json;

use super::{AvroField, AvroName, AvroSchema, AvroType, LogicalType, TypeId};

impl AvroSchema {
    /// Parses a schema that a script or a schema file gives.
    pub fn parse(text: &str) -> Result<AvroSchema, String> {
        let schema = AvroSchema::parse_with_any_names(text)?;
        match schema.illegal_name() {
            Some(name) => Err(format!("Avro does not allow the name `{name}`")),
            None => Ok(schema),
        }
    }

    /// Parses the schema in a data file's header, whose names Avro does not check.
    pub fn parse_with_any_names(text: &str) -> Result<AvroSchema, String> {
        let text = without_comments(text.trim_start_matches('\u{feff}'));
        // Whatever follows the first value is ignored.
        let first = serde_json::Deserializer::from_str(&text).into_iter().next();
        AvroSchema::from_json(first.ok_or("it is empty")?.map_err(|error| format!("it is not JSON: {error}"))?)
    }

    pub(super) fn from_json(json: Json) -> Result<AvroSchema, String> {
        let mut parser = Parser::default();
        let root = parser.any_type(&json, "")?;
        Ok(AvroSchema { types: parser.types, root, json })
    }
}

/// Avro allows Java's comments in a schema. Line breaks are kept, so that an error names the right line.
fn without_comments(text: &str) -> String {
    let (mut kept, mut rest, mut is_in_string) = (String::new(), text, false);
    while let Some(next) = rest.chars().next() {
        let comment_length = match next {
            '/' if !is_in_string && rest.starts_with("//") => Some(rest.find('\n').unwrap_or(rest.len())),
            '/' if !is_in_string && rest.starts_with("/*") => {
                Some(rest[2..].find("*/").map_or(rest.len(), |at| at + 4))
            }
            _ => None,
        };
        if let Some(length) = comment_length {
            kept.extend(rest[..length].matches('\n'));
            rest = &rest[length..];
            continue;
        }
        is_in_string ^= next == '"';
        let length = if rest.starts_with("\\\"") || rest.starts_with("\\\\") { 2 } else { next.len_utf8() };
        kept.push_str(&rest[..length]);
        rest = &rest[length..];
    }
    kept
}

#[derive(Default)]
struct Parser {
    types: Vec<(AvroType, Option<LogicalType>)>,
    by_full_name: FxHashMap<String, TypeId>,
}

impl Parser {
    fn add(&mut self, ty: AvroType) -> Result<TypeId, String> {
        let id = TypeId(self.types.len());
        if let Some(name) = ty.name()
            && self.by_full_name.insert(name.full.clone(), id).is_some()
        {
            return Err(format!("the type `{}` is defined twice", name.full));
        }
        self.types.push((ty, None));
        Ok(id)
    }

    fn any_type(&mut self, json: &Json, namespace: &str) -> Result<TypeId, String> {
        match json {
            Json::String(word) => self.named_type(word, namespace),
            Json::Array(branches) => self.union(branches, namespace),
            Json::Object(_) => self.defined_type(json, namespace),
            _ => Err(format!("`{json}` is not a type")),
        }
    }

    fn named_type(&mut self, word: &str, namespace: &str) -> Result<TypeId, String> {
        if let Some(ty) = primitive(word) {
            return self.add(ty);
        }
        let known = self.by_full_name.get(&qualified(word, namespace)).or(self.by_full_name.get(word));
        known.copied().ok_or_else(|| format!("`{word}` is not a type"))
    }

    fn union(&mut self, written: &[Json], namespace: &str) -> Result<TypeId, String> {
        let (mut branches, mut seen) = (Vec::new(), FxHashSet::default());
        for json in written {
            if json.is_array() {
                return Err("a union is directly inside another".into());
            }
            let branch = self.any_type(json, namespace)?;
            let ty = &self.types[branch.0].0;
            let name = ty.name().map_or(ty.keyword(), |name| &name.full);
            if !seen.insert(name.to_owned()) {
                return Err(format!("a union has `{name}` twice"));
            }
            branches.push(branch);
        }
        self.add(AvroType::Union(branches))
    }

    fn defined_type(&mut self, json: &Json, namespace: &str) -> Result<TypeId, String> {
        let ty = match text_at(json, "type")? {
            "record" | "error" => return self.record(json, namespace),
            "enum" => {
                let symbols = json["symbols"].as_array().ok_or("an enum has no `symbols`")?;
                AvroType::Enum { name: name_of(json, namespace)?, symbols: texts(symbols).collect() }
            }
            "fixed" => {
                let size = json["size"].as_u64().ok_or("a fixed type has no `size`")?;
                AvroType::Fixed { name: name_of(json, namespace)?, size: size as usize }
            }
            "array" => AvroType::Array(self.any_type(json.get("items").ok_or("an array has no `items`")?, namespace)?),
            "map" => AvroType::Map(self.any_type(json.get("values").ok_or("a map has no `values`")?, namespace)?),
            word => primitive(word).ok_or_else(|| format!("`{word}` is not a type"))?,
        };
        let id = self.add(ty)?;
        if let Some(name) = json["logicalType"].as_str() {
            let scale = json["scale"].as_i64().unwrap_or(0) as i32;
            self.types[id.0].1 = Some(LogicalType { name: name.to_owned(), scale });
        }
        Ok(id)
    }

    fn record(&mut self, json: &Json, namespace: &str) -> Result<TypeId, String> {
        let name = name_of(json, namespace)?;
        let Some(written) = json["fields"].as_array() else {
            return Err(format!("the record `{}` has no `fields`", name.full));
        };
        // The record gets its number first, so that its fields can refer to it.
        let id = self.add(AvroType::Record { name: name.clone(), fields: Vec::new() })?;
        let (mut fields, mut seen) = (Vec::new(), FxHashSet::default());
        for field in written {
            let field_name = text_at(field, "name")?;
            if !seen.insert(field_name) {
                return Err(format!("the record `{}` has two fields named `{field_name}`", name.full));
            }
            let Some(ty) = field.get("type") else { return Err(format!("the field `{field_name}` has no `type`")) };
            fields.push(AvroField {
                name: field_name.to_owned(),
                aliases: aliases_of(field).collect(),
                ty: self.any_type(ty, namespace_of(&name.full))?,
                default: field.get("default").cloned(),
            });
        }
        self.types[id.0].0 = AvroType::Record { name, fields };
        Ok(id)
    }
}

fn primitive(word: &str) -> Option<AvroType> {
    use AvroType::{Boolean, Bytes, Double, Float, Int, Long, Null, String};
    [Null, Boolean, Int, Long, Float, Double, Bytes, String].into_iter().find(|ty| ty.keyword() == word)
}

fn text_at<'a>(json: &'a Json, key: &str) -> Result<&'a str, String> {
    json[key].as_str().ok_or_else(|| format!("a type or field has no string as its `{key}`"))
}

fn texts(list: &[Json]) -> impl Iterator<Item = String> {
    list.iter().filter_map(Json::as_str).map(String::from)
}

fn aliases_of(json: &Json) -> impl Iterator<Item = String> {
    texts(json["aliases"].as_array().map_or(&[], Vec::as_slice))
}

fn name_of(json: &Json, enclosing_namespace: &str) -> Result<AvroName, String> {
    let full = qualified(text_at(json, "name")?, json["namespace"].as_str().unwrap_or(enclosing_namespace));
    let aliases = aliases_of(json).map(|alias| qualified(&alias, namespace_of(&full))).collect();
    Ok(AvroName { full, aliases })
}

fn qualified(name: &str, namespace: &str) -> String {
    if name.contains('.') || namespace.is_empty() {
        return name.trim_start_matches('.').to_owned();
    }
    format!("{namespace}.{name}")
}

fn namespace_of(full_name: &str) -> &str {
    full_name.rsplit_once('.').map_or("", |(namespace, _)| namespace)
}
