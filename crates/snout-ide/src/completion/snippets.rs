//! Templates of whole statements. Each is offered only where all of it fits.

use super::{Completion, CompletionBuilder, CompletionKind};

/// Its texts are in the snippet syntax that editors share, in which `${1:name}` is a place to fill in.
struct Snippet {
    label: &'static str,
    detail: &'static str,
    form: Form,
}

enum Form {
    /// An operator after `alias =`. The name is for the alias, where the user has written none.
    Operator(&'static str, &'static str),
    Statement(&'static str),
    /// A statement that a macro's body cannot hold.
    OutsideMacros(&'static str),
}

const SNIPPETS: &[Snippet] = &[
    Snippet {
        label: "load",
        detail: "Load a delimited file",
        form: Form::Operator("rows", "LOAD '${2:path}' USING PigStorage('${3:,}') AS (${4:name}:${5:chararray});"),
    },
    Snippet {
        label: "filter",
        detail: "Keep some rows",
        form: Form::Operator("kept", "FILTER ${2:rows} BY ${3:condition};"),
    },
    Snippet {
        label: "foreach",
        detail: "Compute columns",
        form: Form::Operator("shaped", "FOREACH ${2:rows} GENERATE ${3:*};"),
    },
    Snippet {
        label: "nested",
        detail: "Work on each group's bag",
        form: Form::Operator(
            "tops",
            "FOREACH ${2:groups} {\n\tsorted = ORDER ${3:rows} BY ${4:field} DESC;\n\tfirst = LIMIT sorted ${5:1};\n\
             \tGENERATE FLATTEN(first);\n};",
        ),
    },
    Snippet {
        label: "join",
        detail: "Join two relations",
        form: Form::Operator("joined", "JOIN ${2:first} BY ${3:key}, ${4:second} BY ${5:key};"),
    },
    Snippet {
        label: "leftjoin",
        detail: "Join, keeping every row of the first relation",
        form: Form::Operator("joined", "JOIN ${2:first} BY ${3:key} LEFT OUTER, ${4:second} BY ${5:key};"),
    },
    Snippet {
        label: "countby",
        detail: "Count the rows of each key",
        form: Form::Statement(
            "${1:groups} = GROUP ${2:rows} BY ${3:key};\n\
             ${4:counts} = FOREACH $1 GENERATE group AS $3, COUNT_STAR($2) AS ${5:total};",
        ),
    },
    Snippet {
        label: "split",
        detail: "Split a relation in two",
        form: Form::Statement("SPLIT ${1:rows} INTO ${2:matching} IF ${3:condition}, ${4:others} OTHERWISE;"),
    },
    Snippet {
        label: "store",
        detail: "Store a relation",
        form: Form::Statement("STORE ${1:rows} INTO '${2:path}' USING PigStorage('${3:,}');"),
    },
    Snippet {
        label: "jython",
        detail: "Register Python functions",
        form: Form::Statement("REGISTER '${1:udfs}.py' USING jython AS ${2:udfs};"),
    },
    Snippet {
        label: "macro",
        detail: "Define a macro",
        form: Form::OutsideMacros(
            "DEFINE ${1:name}(${2:source}) RETURNS ${3:result} {\n\t\\$$3 = ${4:DISTINCT} \\$$2;\n};",
        ),
    },
    Snippet {
        label: "default",
        detail: "Give a parameter a default",
        form: Form::OutsideMacros("%default ${1:NAME} '${2:value}'"),
    },
];

impl CompletionBuilder<'_> {
    pub(super) fn statement_snippets(&mut self) {
        for snippet in SNIPPETS {
            match snippet.form {
                Form::Operator(alias, text) => self.add_snippet(snippet, format!("${{1:{alias}}} = {text}")),
                Form::OutsideMacros(_) if self.cursor.in_macro => {}
                Form::Statement(text) | Form::OutsideMacros(text) => self.add_snippet(snippet, text.to_owned()),
            }
        }
    }

    pub(super) fn operator_snippets(&mut self) {
        for snippet in SNIPPETS {
            if let Form::Operator(_, text) = snippet.form {
                self.add_snippet(snippet, text.to_owned());
            }
        }
    }

    fn add_snippet(&mut self, snippet: &Snippet, text: String) {
        // A snippet ends its statement, so it would cut off whatever follows on the line.
        if self.is_at_line_end {
            let item = Completion::new(CompletionKind::Snippet, snippet.label).detail(snippet.detail);
            self.out.snippets.push(Completion { insert: Some(text), ..item });
        }
    }
}
