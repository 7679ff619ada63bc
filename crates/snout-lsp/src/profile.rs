//! What a client says of itself at the start, and what the server offers it in return.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::Value;
use snout_analysis::ParameterSource;
use snout_data::Release;
use snout_project::{Options, StartUp, absolute};
use tower_lsp::lsp_types::*;

use crate::capabilities::ClientSupport;
use crate::lines::Encoding;
use crate::settings::Settings;
use crate::{actions, annotations, commands_only, fixtures, graph, run, translation};

#[derive(Clone, Debug)]
pub(crate) struct Profile {
    pub options: Options,
    /// What to tell the user about the options that were ignored.
    pub option_problems: Vec<String>,
    pub encoding: Encoding,
    pub client: ClientSupport,
}

impl Profile {
    /// `params` are those of `initialize`, as the client sent them.
    pub(crate) fn new(params: &Value, release: Option<Release>) -> Profile {
        let given = Settings::read(&params["initializationOptions"]);
        let folders = params["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
        let mut open_folders = Vec::new();
        for uri in folders.chain([&params["rootUri"]]) {
            if let Some(Ok(uri)) = uri.as_str().map(Url::parse) {
                open_folders.extend(local_path(&uri));
            }
        }
        let options = Options {
            trust: given.trust,
            strict: given.strict,
            parameters: parameter_values(&given.params),
            open_folders,
            release,
            start_up: StartUp::of_this_machine(),
            ..Options::default()
        };
        let client = ClientSupport::read(&params["capabilities"]);
        let encoding = if client.utf8 { Encoding::Utf8 } else { Encoding::Utf16 };
        tracing::info!(
            version = env!("CARGO_PKG_VERSION"),
            client = params["clientInfo"]["name"].as_str(),
            client_version = params["clientInfo"]["version"].as_str(),
            trust = given.trust,
            strict = given.strict,
            parameters = ?given.params.keys(),
            folders = ?options.open_folders,
            ?encoding,
            pulls_diagnostics = client.pulls_diagnostics,
            watches_files = client.watches_files,
            "initialized the server"
        );
        Profile { options, option_problems: given.problems, encoding, client }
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
            diagnostic_provider: self.client.pulls_diagnostics.then(|| {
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
            rename_provider: Some(self.rename_provider()),
            hover_provider: Some(true.into()),
            definition_provider: Some(OneOf::Left(true)),
            completion_provider: Some(CompletionOptions {
                trigger_characters: Some(vec![".".into(), ":".into(), "$".into(), "/".into()]),
                resolve_provider: Some(true),
                ..Default::default()
            }),
            code_action_provider: Some(self.code_action_provider()),
            document_formatting_provider: Some(OneOf::Left(true)),
            document_range_formatting_provider: Some(OneOf::Left(true)),
            code_lens_provider: Some(CodeLensOptions { resolve_provider: None }),
            execute_command_provider: Some(ExecuteCommandOptions {
                commands: [actions::EXPAND, graph::COMMAND, translation::COMMAND]
                    .into_iter()
                    .chain(run::COMMANDS)
                    .chain(fixtures::COMMANDS)
                    .chain((!self.client.code_action_literals).then_some(commands_only::APPLY_EDIT))
                    .map(String::from)
                    .collect(),
                work_done_progress_options: WorkDoneProgressOptions { work_done_progress: Some(true) },
            }),
            ..Default::default()
        }
    }

    /// The protocol allows options here only for a client that can prepare a rename.
    fn rename_provider(&self) -> OneOf<bool, RenameOptions> {
        if !self.client.prepares_renames {
            return OneOf::Left(true);
        }
        OneOf::Right(RenameOptions { prepare_provider: Some(true), work_done_progress_options: Default::default() })
    }

    /// The protocol allows options here only for a client that takes literals.
    fn code_action_provider(&self) -> CodeActionProviderCapability {
        if !self.client.code_action_literals {
            return true.into();
        }
        let kinds = vec![
            CodeActionKind::QUICKFIX,
            CodeActionKind::REFACTOR_EXTRACT,
            CodeActionKind::REFACTOR_REWRITE,
            CodeActionKind::SOURCE,
        ];
        CodeActionOptions { code_action_kinds: Some(kinds), ..Default::default() }.into()
    }
}

fn parameter_values(values: &BTreeMap<String, String>) -> Vec<ParameterSource> {
    values.iter().map(|(name, value)| ParameterSource::Value(name.clone(), value.clone())).collect()
}

/// `None` for an untitled buffer, or anything else that is not a file.
pub(crate) fn local_path(uri: &Url) -> Option<PathBuf> {
    if uri.scheme() != "file" {
        return None;
    }
    Some(absolute(&uri.to_file_path().ok()?))
}
