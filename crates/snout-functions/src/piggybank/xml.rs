//! The package `xml`: XPath 1.0 over a document held in a chararray.

use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event};
use snout_data::Value;
use snout_data::Value::{Boolean, Chararray, Null};
use sxd_document::dom::{Document, Element};
use sxd_document::{Package, QName};
use sxd_xpath::nodeset::Node;
use sxd_xpath::{Context, Factory};

use super::piggybank;
use crate::call::{Outcome, chararray};
use crate::catalogue::Family;
use crate::{Failure, Function};

/// The deepest nesting of elements, and the most characters in a path. Evaluation recurses over both.
const MAX_DEPTH: usize = 200;
const MAX_PATH_LENGTH: usize = 1000;

#[rustfmt::skip]
pub(super) static FAMILY: Family = Family { title: "Piggybank: XML", functions: &[
    XPATH,
    piggybank!(".xml", XPathAll,
        "(xml: chararray, path: chararray) -> tuple",
        "(xml: chararray, path: chararray, cache: boolean) -> tuple",
        "(xml: chararray, path: chararray, cache: boolean, ignore_namespaces: boolean) -> tuple")
        .doc("A tuple with the text of each node found; the texts of a node's children are joined by commas. The path \
              may hold only element names, each found at any depth, unless the fourth argument is false.")
        .example("XPathAll('<a><b>1</b><b>2</b></a>', 'a/b')", "(1,2)")
        .typed().runs(all_texts),
]};

#[rustfmt::skip]
const XPATH: Function = piggybank!(".xml", XPath,
    "(xml: chararray, path: chararray) -> chararray",
    "(xml: chararray, path: chararray, cache: boolean) -> chararray",
    "(xml: chararray, path: chararray, cache: boolean, ignore_namespaces: boolean) -> chararray")
    .doc("The text of the first node that an XPath expression finds, or the empty text if it finds none. \
          Malformed XML gives null. Namespaces are ignored unless the fourth argument is false.")
    .example(r#"XPath('<book id="7"><title>Pigs</title></book>', 'book/@id')"#, "7")
    .typed().runs(first_text);

pub(crate) static XPATH_OF_NAMES: Function =
    XPATH.example("XPath('<book><title>Pigs</title></book>', 'book/title')", "Pigs").runs(first_text_by_names);

/// The document, the path, and whether to ignore namespaces.
fn read_arguments(arguments: &[Value]) -> Option<(&str, &str, bool)> {
    match arguments {
        [Chararray(xml), Chararray(path)] | [Chararray(xml), Chararray(path), Boolean(_)] => Some((xml, path, true)),
        [Chararray(xml), Chararray(path), Boolean(_), Boolean(ignores)] => Some((xml, path, *ignores)),
        _ => None,
    }
}

fn first_text(arguments: &[Value]) -> Outcome {
    let Some((xml, path, ignores_namespaces)) = read_arguments(arguments) else { return Ok(Null) };
    evaluate(xml, path, !ignores_namespaces, |found| chararray(found.string()))
}

/// The older XPath never reads its fourth argument.
fn first_text_by_names(arguments: &[Value]) -> Outcome {
    let Some((xml, path, _)) = read_arguments(arguments) else { return Ok(Null) };
    evaluate(xml, &at_any_depth(path), false, |found| chararray(found.string()))
}

/// Reads each part of a path as the name of an element.
fn at_any_depth(path: &str) -> String {
    path.trim_end_matches('/').split('/').map(|name| format!("//*[local-name()='{name}']")).collect()
}

fn all_texts(arguments: &[Value]) -> Outcome {
    let Some((xml, path, ignores_namespaces)) = read_arguments(arguments) else { return Ok(Null) };
    let by_names = at_any_depth(path);
    evaluate(xml, if ignores_namespaces { &by_names } else { path }, false, |found| match found {
        sxd_xpath::Value::Nodeset(nodes) => {
            Value::Tuple(nodes.document_order().into_iter().map(texts_of_children).collect())
        }
        _ => Null,
    })
}

fn texts_of_children(node: Node<'_>) -> Value {
    let texts: Vec<&str> = match node {
        Node::Attribute(attribute) => vec![attribute.value()],
        _ => node.children().into_iter().filter_map(own_text).collect(),
    };
    if texts.is_empty() { Null } else { chararray(texts.join(", ")) }
}

/// The text of a text node, or the text with which an element starts.
fn own_text(node: Node<'_>) -> Option<&str> {
    match node {
        Node::Text(text) => Some(text.text()),
        Node::Element(element) => match element.children().first()?.text() {
            Some(text) => Some(text.text()),
            None => Some(""),
        },
        _ => None,
    }
}

/// Null for a malformed document or path.
fn evaluate(xml: &str, path: &str, namespaces: bool, convert: fn(sxd_xpath::Value<'_>) -> Value) -> Outcome {
    if path.len() > MAX_PATH_LENGTH {
        return Err(Failure(format!("its path is longer than the limit of {MAX_PATH_LENGTH} characters")));
    }
    let package = Package::new();
    let mut builder = TreeBuilder { document: package.as_document(), open: Vec::new(), namespaces };
    let root = builder.read(xml);
    if builder.open.len() > MAX_DEPTH {
        return Err(Failure(format!("its XML is nested deeper than the limit of {MAX_DEPTH} elements")));
    }
    let (Some(root), Ok(Some(compiled))) = (root, Factory::new().build(path)) else { return Ok(Null) };
    Ok(compiled.evaluate(&context_for(path, root), builder.document.root()).map_or(Null, convert))
}

/// The evaluator must know every prefix, so each ending of each word before a colon is declared as one.
fn context_for<'d>(path: &str, root: Element<'d>) -> Context<'d> {
    let mut context = Context::new();
    for before_colon in path.split(':') {
        let word = before_colon.rsplit(ends_a_name).next().unwrap_or_default();
        for (start, _) in word.char_indices() {
            let prefix = &word[start..];
            context.set_namespace(prefix, root.namespace_uri_for_prefix(prefix).unwrap_or("undeclared"));
        }
    }
    context
}

fn ends_a_name(character: char) -> bool {
    character.is_ascii() && !character.is_alphanumeric() && !"-_.".contains(character)
}

/// Builds a tree. By default Java reads XML without namespaces, and so allows prefixes that nothing declares.
struct TreeBuilder<'d> {
    document: Document<'d>,
    open: Vec<Element<'d>>,
    namespaces: bool,
}

impl<'d> TreeBuilder<'d> {
    /// Gives the root element.
    fn read(&mut self, xml: &str) -> Option<Element<'d>> {
        let mut reader = quick_xml::Reader::from_str(xml);
        reader.config_mut().expand_empty_elements = true;
        let (mut root, mut text) = (None, String::new());
        while self.open.len() <= MAX_DEPTH {
            let event = reader.read_event().ok()?;
            if !matches!(event, Event::Text(_) | Event::CData(_) | Event::GeneralRef(_)) && !text.is_empty() {
                self.open.last()?.append_child(self.document.create_text(&std::mem::take(&mut text)));
            }
            match event {
                Event::Start(_) if root.is_some() => return None,
                Event::Start(tag) => self.start(&tag)?,
                Event::End(_) => {
                    let closed = self.open.pop();
                    root = if self.open.is_empty() { closed } else { None };
                }
                Event::Text(part) if self.open.is_empty() && part.trim_ascii().is_empty() => {}
                Event::Text(part) => text += &part.xml10_content(),
                Event::CData(part) => text += &part.xml10_content(),
                Event::GeneralRef(name) => text += &quick_xml::escape::unescape(&format!("&{};", &*name)).ok()?,
                Event::Comment(part) if let Some(parent) = self.open.last() => {
                    parent.append_child(self.document.create_comment(&part))
                }
                Event::Eof => return root,
                _ => {}
            }
        }
        None
    }

    fn start(&mut self, tag: &BytesStart<'_>) -> Option<()> {
        let element = self.document.create_element("unnamed");
        match self.open.last() {
            Some(parent) => parent.append_child(element),
            None => self.document.root().append_child(element),
        }
        self.open.push(element);
        let mut attributes = Vec::new();
        for attribute in tag.attributes() {
            let attribute = attribute.ok()?;
            let value = attribute.normalized_value(XmlVersion::default()).ok()?;
            match attribute.key.0.split_once(':') {
                Some(("xmlns", prefix)) => element.register_prefix(prefix, &value),
                None if attribute.key.0 == "xmlns" => element.set_default_namespace_uri(Some(&value)),
                _ => attributes.push((attribute.key.0, value)),
            }
        }
        element.set_name(self.name(element, tag.name().0, element.recursive_default_namespace_uri())?);
        for (name, value) in attributes {
            element.set_attribute_value(self.name(element, name, None)?, &value);
        }
        Some(())
    }

    fn name<'n>(&self, element: Element<'d>, name: &'n str, default_namespace: Option<&'d str>) -> Option<QName<'n>>
    where
        'd: 'n,
    {
        Some(match name.split_once(':') {
            Some((prefix, local)) if self.namespaces => {
                QName::with_namespace_uri(Some(element.namespace_uri_for_prefix(prefix)?), local)
            }
            Some((_, local)) => QName::new(local),
            None => QName::with_namespace_uri(default_namespace.filter(|uri| self.namespaces && !uri.is_empty()), name),
        })
    }
}
