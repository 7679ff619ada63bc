//! Finds a class in its Java source.

use snout_syntax::TextRange;

use crate::tree::{commented_children, field_text, parse, range_of};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct JavaDeclaration {
    /// Where the class's name is written.
    pub at: TextRange,
    /// The comment above it, as plain text.
    pub documentation: String,
}

/// `class` is a full name, with `$` before a nested class.
pub fn declaration_in_source(class: &str, text: &str) -> Option<JavaDeclaration> {
    let tree = parse(tree_sitter_java::LANGUAGE, text);
    let (mut scope, mut found) = (tree.root_node(), None);
    for name in class.rsplit('.').next()?.split('$') {
        let (node, comment) = commented_children(scope, text)
            .into_iter()
            .find(|(node, _)| node.kind() == "class_declaration" && field_text(*node, "name", text) == Some(name))?;
        scope = node.child_by_field_name("body")?;
        found = Some((range_of(node.child_by_field_name("name")?), comment));
    }
    let (at, comment) = found?;
    Some(JavaDeclaration { at, documentation: without_markup(&comment) })
}

/// Drops the tags that Javadoc comments are commonly laid out with.
fn without_markup(comment: &str) -> String {
    let mut text = comment.to_owned();
    for tag in ["p", "pre", "code", "b", "i", "ul", "li"] {
        text = text.replace(&format!("<{tag}>"), "").replace(&format!("</{tag}>"), "");
    }
    for opening in ["{@code", "{@link"] {
        let mut parts = text.split(opening);
        let mut plain = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            plain += without_closing_brace(part).trim_start();
        }
        text = plain;
    }
    text.trim().to_owned()
}

fn without_closing_brace(text: &str) -> String {
    let mut depth = 1;
    for (at, character) in text.char_indices() {
        match character {
            '{' => depth += 1,
            '}' if depth == 1 => return [&text[..at], &text[at + 1..]].concat(),
            '}' => depth -= 1,
            _ => {}
        }
    }
    text.to_owned()
}

#[cfg(test)]
mod tests {
    use super::declaration_in_source;

    const SOURCE: &str = "/* Licence. */\npackage acme;\n\n/**\n * Makes {@code {(keys)}}.\n * <p>Quickly.\n */\n\
                          @Deprecated\npublic class Keys {\n  // The first letter.\n  public static class Initial {}\n}";

    #[test]
    fn classes_are_found_with_their_comments() {
        let outer = declaration_in_source("acme.Keys", SOURCE).unwrap();
        assert_eq!((&SOURCE[outer.at], outer.documentation.as_str()), ("Keys", "Makes {(keys)}.\nQuickly."));
        let nested = declaration_in_source("acme.Keys$Initial", SOURCE).unwrap();
        assert_eq!((&SOURCE[nested.at], nested.documentation.as_str()), ("Initial", "The first letter."));
        assert_eq!(declaration_in_source("acme.Initial", SOURCE), None);
    }
}
