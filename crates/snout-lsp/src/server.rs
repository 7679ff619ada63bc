//! The handlers. Each hands its work to the analysis thread before its first `await`.
//!
//! None awaits a reply from the client: tower-lsp crashes if that comes after the handler was cancelled.

use std::convert::Infallible;
use std::sync::{Mutex, OnceLock, PoisonError, mpsc};

use serde_json::{Value, json};
use tokio::runtime::Handle;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::notification::{DidChangeWatchedFiles, Notification};
use tower_lsp::lsp_types::*;
use tower_lsp::{Client, LanguageServer};

use crate::profile::Profile;
use crate::session::Session;
use crate::worker::{Queue, Worker};
use crate::{
    actions, annotations, diagnostics, features, fixtures, formatting, graph, navigation, paths, run, structure,
    symbol_search,
};

pub(crate) struct Server {
    client: Client,
    worker: Worker,
    queue: Mutex<Option<Queue>>,
    profile: OnceLock<Profile>,
    tasks: Handle,
    /// Each run holds a clone until it has ended.
    running: mpsc::Sender<Infallible>,
}

impl Server {
    pub(crate) fn new(
        client: Client,
        worker: Worker,
        queue: Queue,
        tasks: Handle,
        running: mpsc::Sender<Infallible>,
    ) -> Server {
        Server { client, worker, queue: Mutex::new(Some(queue)), profile: OnceLock::new(), tasks, running }
    }

    /// Lets the tests of a debug build show that a bug costs one request, on whichever thread it strikes.
    #[cfg(debug_assertions)]
    pub(crate) async fn panic(&self, params: Value) -> Result<()> {
        assert!(params["thread"] == "analysis", "a test asked for a panic");
        self.worker.ask(|_| panic!("a test asked for a panic")).await
    }
}

#[tower_lsp::async_trait]
impl LanguageServer for Server {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let profile = Profile::new(params)?;
        let capabilities = profile.capabilities();
        let session = Session::new(profile.clone(), self.client.clone(), self.tasks.clone(), self.worker.clone());
        let queue =
            self.queue.lock().unwrap_or_else(PoisonError::into_inner).take().ok_or_else(Error::internal_error)?;
        queue.start(session).map_err(run::no_thread)?;
        self.profile.get_or_init(|| profile);
        let server_info = ServerInfo { name: "snout".into(), version: Some(env!("CARGO_PKG_VERSION").into()) };
        Ok(InitializeResult { capabilities, server_info: Some(server_info) })
    }

    async fn initialized(&self, _: InitializedParams) {
        if self.profile.get().is_some_and(|profile| profile.watches_files) {
            // An imported file, a parameter file or data that holds a schema may have any name.
            let registration = Registration {
                id: "files".into(),
                method: DidChangeWatchedFiles::METHOD.into(),
                register_options: Some(json!({ "watchers": [{ "globPattern": "**/*" }] })),
            };
            let client = self.client.clone();
            self.tasks.spawn(async move { client.register_capability(vec![registration]).await });
        }
    }

    async fn shutdown(&self) -> Result<()> {
        self.worker.shut_down().await
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        self.worker.about(&params.text_document.uri).change(|session| session.open(params.text_document));
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        self.worker.about(&params.text_document.uri).change(|session| session.edit(params));
    }

    async fn did_save(&self, params: DidSaveTextDocumentParams) {
        self.worker.about(&params.text_document.uri).change(move |session| session.save(&params.text_document.uri));
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.worker.about(&params.text_document.uri).change(|session| session.close(params.text_document.uri));
    }

    async fn did_change_watched_files(&self, _: DidChangeWatchedFilesParams) {
        self.worker.change(Session::files_changed);
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        self.worker.change(|session| session.change_folders(params.event));
    }

    async fn will_rename_files(&self, params: RenameFilesParams) -> Result<Option<WorkspaceEdit>> {
        self.worker.ask(move |session| paths::follow_renames(session, &params.files)).await?
    }

    async fn diagnostic(&self, params: DocumentDiagnosticParams) -> Result<DocumentDiagnosticReportResult> {
        let items = self
            .worker
            .about(&params.text_document.uri)
            .ask(move |session| diagnostics::of(session, &params.text_document.uri))
            .await?;
        let report = RelatedFullDocumentDiagnosticReport {
            full_document_diagnostic_report: FullDocumentDiagnosticReport { result_id: None, items },
            related_documents: None,
        };
        Ok(DocumentDiagnosticReport::Full(report).into())
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        self.worker
            .about(&params.text_document.uri)
            .ask(move |session| {
                Some([diagnostics::quick_fixes(session, &params), actions::offered(session, &params)].concat())
            })
            .await
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        self.worker
            .about(&params.text_document_position_params.text_document.uri)
            .ask(move |session| features::hover(session, &params.text_document_position_params))
            .await
    }

    async fn goto_definition(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        self.worker
            .about(&params.text_document_position_params.text_document.uri)
            .ask(move |session| navigation::definition(session, &params.text_document_position_params))
            .await
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        self.worker
            .about(&params.text_document_position.text_document.uri)
            .ask(move |session| navigation::references(session, &params))
            .await?
    }

    async fn document_highlight(&self, params: DocumentHighlightParams) -> Result<Option<Vec<DocumentHighlight>>> {
        self.worker
            .about(&params.text_document_position_params.text_document.uri)
            .ask(move |session| navigation::highlights(session, &params.text_document_position_params))
            .await
    }

    async fn prepare_rename(&self, params: TextDocumentPositionParams) -> Result<Option<PrepareRenameResponse>> {
        self.worker
            .about(&params.text_document.uri)
            .ask(move |session| navigation::prepare_rename(session, &params))
            .await?
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        self.worker
            .about(&params.text_document_position.text_document.uri)
            .ask(move |session| navigation::rename(session, &params))
            .await?
    }

    async fn signature_help(&self, params: SignatureHelpParams) -> Result<Option<SignatureHelp>> {
        self.worker
            .about(&params.text_document_position_params.text_document.uri)
            .ask(move |session| features::signature_help(session, &params.text_document_position_params))
            .await
    }

    async fn document_symbol(&self, params: DocumentSymbolParams) -> Result<Option<DocumentSymbolResponse>> {
        self.worker
            .about(&params.text_document.uri)
            .ask(move |session| structure::outline(session, &params.text_document.uri))
            .await
    }

    async fn symbol(&self, params: WorkspaceSymbolParams) -> Result<Option<Vec<SymbolInformation>>> {
        self.worker.ask(move |session| symbol_search::search(session, &params.query)).await?.map(Some)
    }

    async fn folding_range(&self, params: FoldingRangeParams) -> Result<Option<Vec<FoldingRange>>> {
        self.worker
            .about(&params.text_document.uri)
            .ask(move |session| structure::folds(session, &params.text_document.uri))
            .await
    }

    async fn selection_range(&self, params: SelectionRangeParams) -> Result<Option<Vec<SelectionRange>>> {
        self.worker.about(&params.text_document.uri).ask(move |session| structure::selections(session, &params)).await
    }

    async fn document_link(&self, params: DocumentLinkParams) -> Result<Option<Vec<DocumentLink>>> {
        self.worker
            .about(&params.text_document.uri)
            .ask(move |session| paths::links(session, &params.text_document.uri))
            .await
    }

    async fn semantic_tokens_full(&self, params: SemanticTokensParams) -> Result<Option<SemanticTokensResult>> {
        self.worker
            .about(&params.text_document.uri)
            .ask(move |session| annotations::tokens(session, &params.text_document.uri))
            .await
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        self.worker.about(&params.text_document.uri).ask(move |session| annotations::hints(session, &params)).await
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        let at = params.text_document_position;
        self.worker
            .about(&at.text_document.uri)
            .ask(move |session| fixtures::completion(session, &at).or_else(|| features::completion(session, &at)))
            .await
    }

    async fn completion_resolve(&self, item: CompletionItem) -> Result<CompletionItem> {
        Ok(features::resolve(self.profile.get().ok_or_else(Error::internal_error)?, item))
    }

    async fn formatting(&self, params: DocumentFormattingParams) -> Result<Option<Vec<TextEdit>>> {
        self.worker
            .about(&params.text_document.uri)
            .ask(move |session| formatting::edits(session, &params.text_document.uri, None))
            .await
    }

    async fn range_formatting(&self, params: DocumentRangeFormattingParams) -> Result<Option<Vec<TextEdit>>> {
        self.worker
            .about(&params.text_document.uri)
            .ask(move |session| formatting::edits(session, &params.text_document.uri, Some(params.range)))
            .await
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        let uri = params.text_document.uri;
        self.worker
            .about(&uri)
            .ask(move |session| fixtures::lenses(session, &uri).or_else(|| run::lenses(session, &uri)))
            .await
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        let uri = params.arguments.first().and_then(|argument| argument["uri"].as_str()?.parse().ok());
        let worker = uri.map_or_else(|| self.worker.clone(), |uri| self.worker.about(&uri));
        if params.command == actions::EXPAND {
            let (answer, shown) = worker.ask(move |session| actions::expand(session, &params.arguments)).await??;
            let client = self.client.clone();
            if let Some(shown) = shown {
                self.tasks.spawn(async move { client.show_document(shown).await });
            }
            return Ok(Some(answer));
        }
        if params.command == graph::COMMAND {
            return worker.ask(move |session| graph::execute(session, &params.arguments)).await?.map(Some);
        }
        if fixtures::COMMANDS.contains(&&*params.command) {
            return fixtures::execute(&worker, &self.client, params, self.running.clone()).await.map(Some);
        }
        if params.command != run::COMMAND {
            return Err(Error::invalid_params(format!("there is no command `{}`", params.command)));
        }
        run::execute(&worker, &self.client, params, self.running.clone()).await.map(Some)
    }
}
