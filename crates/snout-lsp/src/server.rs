//! The handlers. Each hands its work to the analysis thread before its first `await`.
//!
//! No handler awaits a reply from the client, because tower-lsp crashes if the reply comes after a cancellation.

use std::convert::Infallible;
use std::sync::{Mutex, OnceLock, PoisonError, mpsc};

use serde::Serialize;
use serde_json::{Value, json};
use snout_data::Release;
use tokio::runtime::Handle;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::notification::{DidChangeWatchedFiles, Notification};
use tower_lsp::lsp_types::*;
use tower_lsp::{Client, LanguageServer};

use crate::profile::Profile;
use crate::session::Session;
use crate::worker::{Queue, Worker};
use crate::{
    actions, annotations, commands_only, diagnostics, features, fixtures, formatting, graph, long_answers, navigation,
    paths, run, structure, symbol_search, translation,
};

pub(crate) struct Server {
    client: Client,
    worker: Worker,
    queue: Mutex<Option<Queue>>,
    profile: OnceLock<Profile>,
    tasks: Handle,
    /// Each run holds a clone until it has ended.
    running: mpsc::Sender<Infallible>,
    /// The release of Pig that the command line names.
    release: Option<Release>,
}

impl Server {
    pub(crate) fn new(
        client: Client,
        worker: Worker,
        queue: Queue,
        tasks: Handle,
        running: mpsc::Sender<Infallible>,
        release: Option<Release>,
    ) -> Server {
        Server { client, worker, queue: Mutex::new(Some(queue)), profile: OnceLock::new(), tasks, running, release }
    }

    /// Answers a request about one document on the analysis thread.
    async fn ask<P: Send + 'static, T: Send + 'static>(
        &self,
        uri: Url,
        params: P,
        answer: fn(&mut Session, &P) -> T,
    ) -> Result<T> {
        self.worker.about(&uri).ask(move |session| answer(session, &params)).await
    }

    /// The same for a request about the whole document, whose answer is long.
    async fn ask_about<T: Serialize + Send + 'static, R>(
        &self,
        document: TextDocumentIdentifier,
        answer: fn(&mut Session, &Url) -> T,
    ) -> Result<Option<R>> {
        long_answers::leave(&self.ask(document.uri.clone(), document.uri, answer).await?)
    }

    async fn ask_at<T: Send + 'static>(
        &self,
        at: TextDocumentPositionParams,
        answer: fn(&mut Session, &TextDocumentPositionParams) -> T,
    ) -> Result<T> {
        self.ask(at.text_document.uri.clone(), at, answer).await
    }

    async fn expand(&self, worker: &Worker, arguments: Vec<Value>) -> Result<Value> {
        let (answer, shown) = worker.ask(move |session| actions::expand(session, &arguments)).await??;
        if let Some(shown) = shown {
            let client = self.client.clone();
            self.tasks.spawn(async move { client.show_document(shown).await });
        }
        Ok(answer)
    }

    fn apply_edit(&self, arguments: Vec<Value>) -> Result<Value> {
        let (client, edit) = (self.client.clone(), commands_only::edit_in(arguments)?);
        self.tasks.spawn(async move { client.apply_edit(edit).await });
        Ok(Value::Null)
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
        let profile = Profile::new(&params.initialization_options.unwrap_or_default(), self.release);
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
        let Some(profile) = self.profile.get() else { return };
        if !profile.option_problems.is_empty() {
            let (client, message) = (self.client.clone(), profile.option_problems.join(" "));
            self.tasks.spawn(async move { client.show_message(MessageType::WARNING, message).await });
        }
        if profile.client.watches_files {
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
        let items = crate::links::pulled_diagnostics(&self.worker, params.text_document.uri).await?;
        let report = RelatedFullDocumentDiagnosticReport {
            full_document_diagnostic_report: FullDocumentDiagnosticReport { result_id: None, items },
            related_documents: None,
        };
        Ok(DocumentDiagnosticReport::Full(report).into())
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        self.ask(params.text_document.uri.clone(), params, code_actions).await.map(Some)
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        self.ask_at(params.text_document_position_params, features::hover).await
    }

    async fn goto_definition(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        self.ask_at(params.text_document_position_params, navigation::definition).await
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        self.ask(params.text_document_position.text_document.uri.clone(), params, navigation::references).await?
    }

    async fn document_highlight(&self, params: DocumentHighlightParams) -> Result<Option<Vec<DocumentHighlight>>> {
        self.ask_at(params.text_document_position_params, navigation::highlights).await
    }

    async fn prepare_rename(&self, params: TextDocumentPositionParams) -> Result<Option<PrepareRenameResponse>> {
        self.ask_at(params, navigation::prepare_rename).await?
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        self.ask(params.text_document_position.text_document.uri.clone(), params, navigation::rename).await?
    }

    async fn signature_help(&self, params: SignatureHelpParams) -> Result<Option<SignatureHelp>> {
        self.ask_at(params.text_document_position_params, features::signature_help).await
    }

    async fn document_symbol(&self, params: DocumentSymbolParams) -> Result<Option<DocumentSymbolResponse>> {
        self.ask_about(params.text_document, structure::outline).await
    }

    async fn folding_range(&self, params: FoldingRangeParams) -> Result<Option<Vec<FoldingRange>>> {
        self.ask_about(params.text_document, structure::folds).await
    }

    async fn selection_range(&self, params: SelectionRangeParams) -> Result<Option<Vec<SelectionRange>>> {
        self.ask(params.text_document.uri.clone(), params, structure::selections).await
    }

    async fn document_link(&self, params: DocumentLinkParams) -> Result<Option<Vec<DocumentLink>>> {
        self.ask_about(params.text_document, paths::links).await
    }

    async fn semantic_tokens_full(&self, params: SemanticTokensParams) -> Result<Option<SemanticTokensResult>> {
        self.ask_about(params.text_document, annotations::tokens).await
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        self.ask(params.text_document.uri.clone(), params, annotations::hints).await
    }

    async fn formatting(&self, params: DocumentFormattingParams) -> Result<Option<Vec<TextEdit>>> {
        let uri = params.text_document.uri;
        self.worker.about(&uri).ask(move |session| formatting::edits(session, &uri, None)).await
    }

    async fn range_formatting(&self, params: DocumentRangeFormattingParams) -> Result<Option<Vec<TextEdit>>> {
        let uri = params.text_document.uri;
        self.worker.about(&uri).ask(move |session| formatting::edits(session, &uri, Some(params.range))).await
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        self.ask_about(params.text_document, lenses).await
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        tracing::debug!(command = params.command, "executing a command");
        let worker = match actions::uri_in(&params.arguments) {
            Some(uri) => self.worker.about(&uri),
            None => self.worker.clone(),
        };
        let answer = match params.command.as_str() {
            actions::EXPAND => self.expand(&worker, params.arguments).await,
            commands_only::APPLY_EDIT => self.apply_edit(params.arguments),
            graph::COMMAND => worker.ask(move |session| graph::execute(session, &params.arguments)).await?,
            translation::COMMAND => worker.ask(move |session| translation::execute(session, &params.arguments)).await?,
            command if run::COMMANDS.contains(&command) => {
                run::execute(&worker, &self.client, params, self.running.clone()).await
            }
            command if fixtures::COMMANDS.contains(&command) => {
                fixtures::execute(&worker, &self.client, params, self.running.clone()).await
            }
            command => Err(Error::invalid_params(format!("there is no command `{command}`"))),
        };
        answer.map(Some)
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        self.ask(params.text_document_position.text_document.uri.clone(), params, features::completion).await
    }

    async fn symbol(&self, params: WorkspaceSymbolParams) -> Result<Option<Vec<SymbolInformation>>> {
        self.worker.ask(move |session| symbol_search::search(session, &params.query)).await?.map(Some)
    }

    async fn completion_resolve(&self, item: CompletionItem) -> Result<CompletionItem> {
        Ok(features::resolve(self.profile.get().ok_or_else(Error::internal_error)?, item))
    }
}

fn code_actions(session: &mut Session, params: &CodeActionParams) -> CodeActionResponse {
    let mut actions = diagnostics::quick_fixes(session, params);
    actions.extend(actions::offered(session, params));
    commands_only::adapted(actions, &session.profile.client)
}

#[derive(Serialize)]
#[serde(untagged)]
enum Lenses {
    Tests(Vec<CodeLens>),
    Previews(run::PreviewLenses),
}

fn lenses(session: &mut Session, uri: &Url) -> Option<Lenses> {
    match fixtures::lenses(session, uri) {
        Some(tests) => Some(Lenses::Tests(tests)),
        None => run::lenses(session, uri).map(Lenses::Previews),
    }
}
