//! Translates between the names in a macro's body and those that Pig sees once the macro is called.

use snout_analysis::{Analysis, CallSite};
use snout_data::Name;
use snout_syntax::ast::{MacroDefinition, placeholder_for, placeholders};
use snout_syntax::{TokenKind, tokenize};

use crate::symbols::written_call;

/// Outside a macro the list is empty, and every name stays as it is.
#[derive(Default)]
pub(crate) struct Spellings(Vec<Spelling>);

pub(crate) struct Spelling {
    pub written: Name,
    pub expanded: Name,
    /// The macro's parameter or result that the name is, without its `$`. An alias of the macro's own has none.
    pub parameter: Option<Name>,
    /// The name is a parameter that has no value, as when the macro is never called.
    pub is_unset: bool,
}

impl Spellings {
    pub(crate) fn in_macro(
        analysis: &Analysis,
        definition: &MacroDefinition,
        call: Option<&CallSite>,
        before: usize,
    ) -> Spellings {
        let mut values = Vec::new();
        if let Some(call) = call
            && let Some(written) = written_call(analysis, call)
        {
            values.extend(written.arguments.iter().chain(&written.results));
        }
        let mut spellings = Vec::new();
        for (index, parameter) in definition.parameters.iter().chain(&definition.results).enumerate() {
            let expanded: Name = match values.get(index) {
                Some(value) => value.text.clone(),
                None => placeholder_for(&parameter.text).into(),
            };
            spellings.push(Spelling {
                written: format!("${}", parameter.text).into(),
                is_unset: starts_with_placeholder(&expanded),
                expanded,
                parameter: Some(parameter.text.clone()),
            });
        }
        for (written, expanded) in analysis.macro_aliases_before(&definition.name.text, before) {
            let (written, expanded) = (written.into(), expanded.clone());
            spellings.push(Spelling { written, expanded, parameter: None, is_unset: false });
        }
        Spellings(spellings)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Spelling> {
        self.0.iter()
    }

    /// A name as the macro's body would spell it.
    pub(crate) fn written(&self, name: &str) -> String {
        let mut parts: Vec<&str> = name.split("::").collect();
        for part in &mut parts {
            if let Some(known) = self.iter().find(|known| known.expanded == *part) {
                *part = &known.written;
            }
        }
        parts.join("::")
    }

    /// A name of the macro's body as Pig sees it.
    pub(crate) fn expanded(&self, name: &str) -> String {
        let mut parts: Vec<&str> = name.split("::").collect();
        for part in &mut parts {
            if let Some(known) = self.iter().find(|known| known.written == *part) {
                *part = &known.expanded;
            }
        }
        parts.join("::")
    }

    pub(crate) fn is_parameter(&self, name: &str) -> bool {
        self.iter().any(|known| known.parameter.as_deref() == Some(name))
    }

    /// Renames the macro's own aliases in a statement that Pig would not get as far as renaming.
    pub(crate) fn expand_all(&self, text: &str) -> String {
        let (mut expanded, mut copied) = (String::new(), 0);
        for token in tokenize(text).filter(|token| token.kind == TokenKind::Name) {
            expanded.push_str(&text[copied..token.range.start().into()]);
            expanded.push_str(&self.expanded(&text[token.range]));
            copied = token.range.end().into();
        }
        expanded + &text[copied..]
    }
}

pub(crate) fn starts_with_placeholder(text: &str) -> bool {
    placeholders(text).next().is_some_and(|first| first.range.start == 0)
}
