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
    /// It asks for the documentation of a completion when it shows that.
    pub resolves_completions: bool,
    pub hover_markup: MarkupKind,
    pub completion_markup: MarkupKind,
}

impl Profile {
    pub(crate) fn new(params: InitializeParams) -> Result<Profile> {
        let given = params.initialization_options.map(serde_json::from_value).transpose();
        let InitializationOptions { trust, strict, params: values } = given
            .map_err(|cause| Error::invalid_params(format!("snout's initialization options are wrong: {cause}")))?
            .unwrap_or_default();
        let folders = params.workspace_folders.into_iter().flatten().map(|folder| folder.uri).chain(params.root_uri);
        let options = Options {
            trust,
            strict,
            parameters: values.into_iter().map(|(name, value)| ParameterSource::Value(name, value)).collect(),
            open_folders: folders.filter_map(|uri| local_path(&uri)).collect(),
            start_up: StartUp::of_this_machine(),
            ..Options::default()
        };

        let ClientCapabilities { general, text_document, workspace, window, .. } = params.capabilities;
        let (document, workspace) = (text_document.unwrap_or_default(), workspace.unwrap_or_default());
        let encodings = general.and_then(|general| general.position_encodings).unwrap_or_default();
        let markup =
            |kinds: Option<Vec<MarkupKind>>| kinds.into_iter().flatten().next().unwrap_or(MarkupKind::PlainText);
        let item = document.completion.and_then(|completion| completion.completion_item);
        let resolved = item.as_ref().and_then(|item| item.resolve_support.as_ref());
        Ok(Profile {
            options,
            encoding: if encodings.contains(&PositionEncodingKind::UTF8) { Encoding::Utf8 } else { Encoding::Utf16 },
            pulls_diagnostics: document.diagnostic.is_some(),
            refreshes_diagnostics: workspace.diagnostic.and_then(|pull| pull.refresh_support) == Some(true),
            watches_files: workspace.did_change_watched_files.and_then(|files| files.dynamic_registration)
                == Some(true),
            shows_documents: window.and_then(|window| window.show_document).is_some_and(|show| show.support),
            nests_symbols: document.document_symbol.and_then(|symbols| symbols.hierarchical_document_symbol_support)
                == Some(true),
            resolves_completions: resolved
                .is_some_and(|lazy| lazy.properties.iter().any(|name| name == "documentation")),
            hover_markup: markup(document.hover.and_then(|hover| hover.content_format)),
            completion_markup: markup(item.and_then(|item| item.documentation_format)),
        })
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

/// `None` for an untitled buffer, or anything else that is not a file.
pub(crate) fn local_path(uri: &Url) -> Option<PathBuf> {
    (uri.scheme() == "file").then(|| uri.to_file_path().ok()).flatten().map(|path| absolute(&path))
}
