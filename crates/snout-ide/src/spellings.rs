//! Translates between the names in a macro's body and those that Pig sees once the macro is called.

use snout_analysis::{Analysis, CallSite};
use snout_data::Name;
use snout_syntax::ast::MacroDefinition;
use snout_syntax::{TokenKind, tokenize};

use crate::symbols::written_call;

/// Outside a macro there are none, and every name stays as it is.
#[derive(Default)]
pub(crate) struct Spellings(Vec<Spelling>);

pub(crate) struct Spelling {
    pub written: Name,
    pub expanded: Name,
}

impl Spellings {
    pub(crate) fn in_macro(
        analysis: &Analysis,
        definition: &MacroDefinition,
        call: Option<&CallSite>,
        before: usize,
    ) -> Spellings {
        let passed = call.and_then(|site| written_call(analysis, site));
        let mut values = passed.into_iter().flat_map(|call| call.arguments.iter().chain(&call.results));
        let parameters = definition.parameters.iter().chain(&definition.results).map(|parameter| Spelling {
            written: format!("${}", parameter.text).into(),
            expanded: values
                .next()
                .map_or_else(|| format!("${{{}}}", parameter.text).into(), |value| value.text.clone()),
        });
        let own = analysis.macro_aliases_before(&definition.name.text, before).into_iter();
        let own = own.map(|(written, expanded)| Spelling { written: written.into(), expanded: expanded.clone() });
        Spellings(parameters.chain(own).collect())
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Spelling> {
        self.0.iter()
    }

    /// A name as the body would spell it.
    pub(crate) fn written(&self, name: &str) -> String {
        each_part(name, |part| self.iter().find(|known| known.expanded == part).map(|known| &known.written))
    }

    pub(crate) fn expanded(&self, name: &str) -> String {
        each_part(name, |part| self.iter().find(|known| known.written == part).map(|known| &known.expanded))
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

fn each_part<'a>(name: &'a str, replacement: impl Fn(&str) -> Option<&'a Name>) -> String {
    name.split("::").map(|part| replacement(part).map_or(part, Name::as_str)).collect::<Vec<_>>().join("::")
}
