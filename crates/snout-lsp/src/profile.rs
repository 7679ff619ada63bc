//! What a client says of itself at the start, and what the server offers it in return.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;
use snout_analysis::ParameterSource;
use snout_project::{Options, StartUp, absolute};
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::*;

use crate::lines::Encoding;
use crate::{actions, annotations, fixtures, graph, run};

#[derive(Default, Deserialize)]
#[serde(default)]
struct InitializationOptions {
    trust: bool,
    strict: bool,
    params: BTreeMap<String, String>,
}

#[derive(Clone, Debug)]
pub(crate) struct Profile {
    pub options: Options,
    pub encoding: Encoding,
    pub pulls_diagnostics: bool,
    pub refreshes_diagnostics: bool,
    pub watches_files: bool,
    pub shows_documents: bool,
    pub nests_symbols: bool,
    /// The client asks for the documentation of a completion only when it shows that documentation.
    pub resolves_completions: bool,
    pub hover_markup: MarkupKind,
    pub completion_markup: MarkupKind,
}

impl Profile {
    pub(crate) fn new(params: InitializeParams) -> Result<Profile> {
        let given: InitializationOptions = match params.initialization_options {
            Some(given) => serde_json::from_value(given)
                .map_err(|cause| Error::invalid_params(format!("snout's initialization options are wrong: {cause}")))?,
            None => InitializationOptions::default(),
        };
        let mut open_folders = Vec::new();
        for folder in params.workspace_folders.unwrap_or_default() {
            open_folders.extend(local_path(&folder.uri));
        }
        open_folders.extend(params.root_uri.as_ref().and_then(local_path));
        let options = Options {
            trust: given.trust,
            strict: given.strict,
            parameters: parameter_values(&given.params),
            open_folders,
            start_up: StartUp::of_this_machine(),
            ..Options::default()
        };
        let profile = Profile::of_capabilities(params.capabilities, options);

        let (client, client_version) = match params.client_info {
            Some(ClientInfo { name, version }) => (Some(name), version),
            None => (None, None),
        };
        tracing::info!(
            version = env!("CARGO_PKG_VERSION"),
            client,
            client_version,
            trust = given.trust,
            strict = given.strict,
            parameters = ?given.params.keys(),
            folders = ?profile.options.open_folders,
            encoding = ?profile.encoding,
            pulls_diagnostics = profile.pulls_diagnostics,
            watches_files = profile.watches_files,
            "initialized the server"
        );
        Ok(profile)
    }

    fn of_capabilities(capabilities: ClientCapabilities, options: Options) -> Profile {
        let document = capabilities.text_document.unwrap_or_default();
        let workspace = capabilities.workspace.unwrap_or_default();
        let encodings = capabilities.general.unwrap_or_default().position_encodings.unwrap_or_default();
        let symbols = document.document_symbol.unwrap_or_default();
        let item = document.completion.unwrap_or_default().completion_item.unwrap_or_default();
        let resolved_later = item.resolve_support.unwrap_or_default().properties;
        Profile {
            options,
            encoding: if encodings.contains(&PositionEncodingKind::UTF8) { Encoding::Utf8 } else { Encoding::Utf16 },
            pulls_diagnostics: document.diagnostic.is_some(),
            refreshes_diagnostics: workspace.diagnostic.unwrap_or_default().refresh_support == Some(true),
            watches_files: workspace.did_change_watched_files.unwrap_or_default().dynamic_registration == Some(true),
            shows_documents: capabilities.window.unwrap_or_default().show_document.unwrap_or_default().support,
            nests_symbols: symbols.hierarchical_document_symbol_support == Some(true),
            resolves_completions: resolved_later.iter().any(|name| name == "documentation"),
            hover_markup: preferred_markup(document.hover.unwrap_or_default().content_format),
            completion_markup: preferred_markup(item.documentation_format),
        }
    }

    /// The options for a command that runs a script, which may add parameters and trust to the client's own.
    pub(crate) fn options_for_run(&self, params: &BTreeMap<String, String>, trust: bool) -> Options {
        let mut options = Options { strict: false, trust: self.options.trust || trust, ..self.options.clone() };
        options.parameters.extend(parameter_values(params));
        options
    }

    pub(crate) fn capabilities(&self) -> ServerCapabilities {
        let pattern = FileOperationPattern { glob: "**/*".into(), ..Default::default() };
        let any_file = FileOperationFilter { scheme: Some("file".into()), pattern };
        ServerCapabilities {
            position_encoding: Some(match self.encoding {
                Encoding::Utf8 => PositionEncodingKind::UTF8,
                Encoding::Utf16 => PositionEncodingKind::UTF16,
            }),
            text_document_sync: Some(TextDocumentSyncCapability::Options(TextDocumentSyncOptions {
                open_close: Some(true),
                change: Some(TextDocumentSyncKind::INCREMENTAL),
                save: Some(TextDocumentSyncSaveOptions::Supported(true)),
                ..Default::default()
            })),
            diagnostic_provider: self.pulls_diagnostics.then(|| {
                DiagnosticServerCapabilities::Options(DiagnosticOptions {
                    identifier: Some("snout".into()),
                    inter_file_dependencies: true,
                    ..Default::default()
                })
            }),
            signature_help_provider: Some(SignatureHelpOptions {
                trigger_characters: Some(vec!["(".into(), ",".into()]),
                ..Default::default()
            }),
            document_symbol_provider: Some(OneOf::Left(true)),
            workspace_symbol_provider: Some(OneOf::Left(true)),
            folding_range_provider: Some(true.into()),
            selection_range_provider: Some(true.into()),
            document_link_provider: Some(DocumentLinkOptions {
                resolve_provider: None,
                work_done_progress_options: Default::default(),
            }),
            semantic_tokens_provider: Some(
                SemanticTokensOptions {
                    legend: annotations::legend(),
                    full: Some(SemanticTokensFullOptions::Bool(true)),
                    ..Default::default()
                }
                .into(),
            ),
            inlay_hint_provider: Some(OneOf::Left(true)),
            workspace: Some(WorkspaceServerCapabilities {
                workspace_folders: Some(WorkspaceFoldersServerCapabilities {
                    supported: Some(true),
                    change_notifications: Some(OneOf::Left(true)),
                }),
                file_operations: Some(WorkspaceFileOperationsServerCapabilities {
                    will_rename: Some(FileOperationRegistrationOptions { filters: vec![any_file] }),
                    ..Default::default()
                }),
            }),
            references_provider: Some(OneOf::Left(true)),
            document_highlight_provider: Some(OneOf::Left(true)),
            rename_provider: Some(OneOf::Right(RenameOptions {
                prepare_provider: Some(true),
                work_done_progress_options: Default::default(),
            })),
            hover_provider: Some(true.into()),
            definition_provider: Some(OneOf::Left(true)),
            completion_provider: Some(CompletionOptions {
                trigger_characters: Some(vec![".".into(), ":".into(), "$".into(), "/".into()]),
                resolve_provider: Some(true),
                ..Default::default()
            }),
            code_action_provider: Some(
                CodeActionOptions {
                    code_action_kinds: Some(vec![
                        CodeActionKind::QUICKFIX,
                        CodeActionKind::REFACTOR_EXTRACT,
                        CodeActionKind::REFACTOR_REWRITE,
                        CodeActionKind::SOURCE,
                    ]),
                    ..Default::default()
                }
                .into(),
            ),
            document_formatting_provider: Some(OneOf::Left(true)),
            document_range_formatting_provider: Some(OneOf::Left(true)),
            code_lens_provider: Some(CodeLensOptions { resolve_provider: None }),
            execute_command_provider: Some(ExecuteCommandOptions {
                commands: [run::COMMAND, actions::EXPAND, graph::COMMAND]
                    .into_iter()
                    .chain(fixtures::COMMANDS)
                    .map(String::from)
                    .collect(),
                work_done_progress_options: WorkDoneProgressOptions { work_done_progress: Some(true) },
            }),
            ..Default::default()
        }
    }
}

fn parameter_values(values: &BTreeMap<String, String>) -> Vec<ParameterSource> {
    values.iter().map(|(name, value)| ParameterSource::Value(name.clone(), value.clone())).collect()
}

/// A client lists its favourite format first.
fn preferred_markup(kinds: Option<Vec<MarkupKind>>) -> MarkupKind {
    kinds.unwrap_or_default().into_iter().next().unwrap_or(MarkupKind::PlainText)
}

/// `None` for an untitled buffer, or anything else that is not a file.
pub(crate) fn local_path(uri: &Url) -> Option<PathBuf> {
    if uri.scheme() != "file" {
        return None;
    }
    Some(absolute(&uri.to_file_path().ok()?))
}
