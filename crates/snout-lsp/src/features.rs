//! Hover, completion and signature help in the protocol's types.

use snout_ide::{CompletionKind, Markup};
use tower_lsp::lsp_types::*;

use crate::lines::{Encoding, Lines};
use crate::profile::Profile;
use crate::session::Session;

pub(crate) fn hover(session: &mut Session, at: &TextDocumentPositionParams) -> Option<Hover> {
    let (session, document) = session.analysed(&at.text_document.uri)?;
    let sources = |path: &str| document.context.java_source(path, &session.buffers);
    let found = snout_ide::hover(document.analysis(), document.lines.offset(at.position), &sources)?;
    Some(Hover {
        contents: HoverContents::Markup(content(found.contents, &session.profile.hover_markup)),
        range: Some(document.lines.range(found.range)),
    })
}

pub(crate) fn completion(session: &mut Session, at: &TextDocumentPositionParams) -> Option<CompletionResponse> {
    if let Some(in_fixture) = crate::fixtures::completion(session, at) {
        return Some(in_fixture);
    }
    let (session, document) = session.analysed(&at.text_document.uri)?;
    let offset = document.lines.offset(at.position);
    if let Some(paths) = crate::paths::completion(document, offset) {
        return Some(paths.into());
    }
    let found = snout_ide::complete(document.analysis(), offset);
    let range = document.lines.range(found.range);
    let mut items = Vec::with_capacity(found.items.len());
    for (rank, item) in found.items.into_iter().enumerate() {
        items.push(completion_item(item, rank, range, &session.profile));
    }
    Some(CompletionList { is_incomplete: found.is_incomplete, items }.into())
}

fn completion_item(item: snout_ide::Completion, rank: usize, range: Range, profile: &Profile) -> CompletionItem {
    let (documentation, data) = match item.documentation {
        Some(snout_ide::Documentation::Topic(topic)) if profile.resolves_completions => (None, Some(topic.into())),
        Some(snout_ide::Documentation::Topic(topic)) => (snout_ide::page(topic), None),
        Some(snout_ide::Documentation::Own(markup)) => (Some(markup), None),
        None => (None, None),
    };
    // Without a filter text, some editors filter by the inserted text rather than the label.
    let (inserted, filter_text) = match item.insert {
        Some(inserted) => (inserted, Some(item.label.clone())),
        None => (item.label.clone(), None),
    };
    CompletionItem {
        kind: Some(kind(item.kind)),
        detail: item.detail,
        documentation: documentation.map(|markup| documented(markup, profile)),
        sort_text: Some(format!("{rank:04}")),
        filter_text,
        text_edit: Some(TextEdit::new(range, inserted).into()),
        label: item.label,
        data,
        ..CompletionItem::default()
    }
}

/// Adds the documentation that was left out of the list.
pub(crate) fn resolve(profile: &Profile, mut item: CompletionItem) -> CompletionItem {
    if let Some(serde_json::Value::String(topic)) = &item.data
        && let Some(page) = snout_ide::page(topic)
    {
        item.documentation = Some(documented(page, profile));
    }
    item
}

fn documented(markup: Markup, profile: &Profile) -> Documentation {
    Documentation::MarkupContent(content(markup, &profile.completion_markup))
}

pub(crate) fn signature_help(session: &mut Session, at: &TextDocumentPositionParams) -> Option<SignatureHelp> {
    let (session, document) = session.analysed(&at.text_document.uri)?;
    let found = snout_ide::signature_help(document.analysis(), document.lines.offset(at.position))?;
    let documentation = documented(found.documentation, &session.profile);
    let mut signatures = Vec::new();
    for form in found.signatures {
        signatures.push(SignatureInformation {
            documentation: Some(documentation.clone()),
            parameters: Some(parameters(&form, session.profile.encoding)),
            active_parameter: Some(form.active.unwrap_or(form.parameters.len()) as u32),
            label: form.label,
        });
    }
    let active_parameter = signatures[found.active].active_parameter;
    Some(SignatureHelp { signatures, active_signature: Some(found.active as u32), active_parameter })
}

fn parameters(form: &snout_ide::Signature, encoding: Encoding) -> Vec<ParameterInformation> {
    let label = Lines::new(form.label.clone(), encoding);
    let mut parameters = Vec::new();
    for at in &form.parameters {
        let Range { start, end } = label.range(*at);
        let label = ParameterLabel::LabelOffsets([start.character, end.character]);
        parameters.push(ParameterInformation { label, documentation: None });
    }
    parameters
}

fn kind(kind: CompletionKind) -> CompletionItemKind {
    match kind {
        CompletionKind::Field => CompletionItemKind::FIELD,
        CompletionKind::NestedAlias | CompletionKind::Alias | CompletionKind::Parameter => CompletionItemKind::VARIABLE,
        CompletionKind::Function | CompletionKind::Macro => CompletionItemKind::FUNCTION,
        CompletionKind::Storage => CompletionItemKind::CLASS,
        CompletionKind::Package => CompletionItemKind::MODULE,
        CompletionKind::Type => CompletionItemKind::STRUCT,
        CompletionKind::Keyword => CompletionItemKind::KEYWORD,
    }
}

fn content(markup: Markup, kind: &MarkupKind) -> MarkupContent {
    let value = match kind {
        MarkupKind::Markdown => markup.markdown,
        MarkupKind::PlainText => markup.plain,
    };
    MarkupContent { kind: kind.clone(), value }
}
