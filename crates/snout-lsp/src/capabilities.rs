//! What a client says that it can do. A capability that is absent, or has a value that is not known here, is off.

use serde::Deserialize;
use serde_json::Value;
use tower_lsp::lsp_types::{CompletionItemKind, MarkupKind};

#[derive(Clone, Debug)]
pub(crate) struct ClientSupport {
    pub utf8: bool,
    pub pulls_diagnostics: bool,
    pub watches_files: bool,
    pub shows_documents: bool,
    pub applies_edits: bool,
    pub nests_symbols: bool,
    pub prepares_renames: bool,
    /// Without this, a code action can only be a command.
    pub code_action_literals: bool,
    pub preferred_actions: bool,
    pub hover_markup: MarkupKind,
    pub completion: CompletionSupport,
    pub signature: SignatureSupport,
    pub refreshes: RefreshSupport,
}

#[derive(Clone, Debug)]
pub(crate) struct CompletionSupport {
    pub markup: MarkupKind,
    /// The client asks for the documentation of a completion only when it shows that documentation.
    pub resolves_documentation: bool,
    pub snippets: bool,
    /// A client that lists no kinds knows those of the protocol's first version.
    kinds: Vec<CompletionItemKind>,
}

#[derive(Clone, Debug)]
pub(crate) struct SignatureSupport {
    pub markup: MarkupKind,
    pub label_offsets: bool,
    /// Each signature may have an active parameter of its own.
    pub active_parameters: bool,
}

/// What the server may tell the client to ask for again.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RefreshSupport {
    pub diagnostics: bool,
    pub inlay_hints: bool,
    pub semantic_tokens: bool,
    pub code_lenses: bool,
}

impl ClientSupport {
    pub(crate) fn read(capabilities: &Value) -> ClientSupport {
        let (document, workspace) = (&capabilities["textDocument"], &capabilities["workspace"]);
        let item = &document["completion"]["completionItem"];
        let signature = &document["signatureHelp"]["signatureInformation"];
        let pulls_diagnostics = document["diagnostic"].is_object();
        let refreshes = |feature: &str| workspace[feature]["refreshSupport"] == true;
        ClientSupport {
            utf8: lists(&capabilities["general"]["positionEncodings"], "utf-8"),
            pulls_diagnostics,
            watches_files: workspace["didChangeWatchedFiles"]["dynamicRegistration"] == true,
            shows_documents: capabilities["window"]["showDocument"]["support"] == true,
            applies_edits: workspace["applyEdit"] == true,
            nests_symbols: document["documentSymbol"]["hierarchicalDocumentSymbolSupport"] == true,
            prepares_renames: document["rename"]["prepareSupport"] == true,
            code_action_literals: document["codeAction"]["codeActionLiteralSupport"].is_object(),
            preferred_actions: document["codeAction"]["isPreferredSupport"] == true,
            hover_markup: preferred_markup(&document["hover"]["contentFormat"]),
            completion: CompletionSupport {
                markup: preferred_markup(&item["documentationFormat"]),
                resolves_documentation: lists(&item["resolveSupport"]["properties"], "documentation"),
                snippets: item["snippetSupport"] == true,
                kinds: known_values(&document["completion"]["completionItemKind"]["valueSet"]),
            },
            signature: SignatureSupport {
                markup: preferred_markup(&signature["documentationFormat"]),
                label_offsets: signature["parameterInformation"]["labelOffsetSupport"] == true,
                active_parameters: signature["activeParameterSupport"] == true,
            },
            refreshes: RefreshSupport {
                // Clients that are built on lsp-types spell this capability in the singular.
                diagnostics: pulls_diagnostics && (refreshes("diagnostics") || refreshes("diagnostic")),
                inlay_hints: refreshes("inlayHint"),
                semantic_tokens: refreshes("semanticTokens"),
                code_lenses: refreshes("codeLens"),
            },
        }
    }
}

impl CompletionSupport {
    /// The kind itself if the client knows it, and otherwise the most similar one that it knows.
    pub(crate) fn known_kind(&self, kind: CompletionItemKind) -> Option<CompletionItemKind> {
        // Every other kind that the server uses is as old as the protocol.
        let older = match kind {
            CompletionItemKind::FOLDER => CompletionItemKind::FILE,
            CompletionItemKind::STRUCT => CompletionItemKind::CLASS,
            _ => kind,
        };
        if self.kinds.is_empty() {
            return Some(older);
        }
        [kind, older].into_iter().find(|kind| self.kinds.contains(kind))
    }
}

fn lists(list: &Value, wanted: &str) -> bool {
    list.as_array().is_some_and(|values| values.iter().any(|value| value == wanted))
}

fn known_values<'a, T: Deserialize<'a>>(list: &'a Value) -> Vec<T> {
    list.as_array().into_iter().flatten().filter_map(|value| T::deserialize(value).ok()).collect()
}

/// A client lists its favourite format first.
fn preferred_markup(formats: &Value) -> MarkupKind {
    known_values(formats).into_iter().next().unwrap_or(MarkupKind::PlainText)
}
