//! Hover, completion and signature help in the protocol's types.

use snout_ide::{CompletionKind, Markup};
use tower_lsp::lsp_types::*;

use crate::lines::Lines;
use crate::profile::Profile;
use crate::session::Session;

pub(crate) fn hover(session: &mut Session, at: &TextDocumentPositionParams) -> Option<Hover> {
    let (session, document) = session.analysed(&at.text_document.uri)?;
    let sources = |path: &str| document.context.java_source(path, &session.buffers);
    let mut found = snout_ide::hover(document.analysis(), document.lines.offset(at.position), &sources)?;
    crate::links::add_to_hover(session, document, found.range.start(), &mut found.contents);
    Some(Hover {
        contents: HoverContents::Markup(content(found.contents, &session.profile.client.hover_markup)),
        range: Some(document.lines.range(found.range)),
    })
}

pub(crate) fn completion(session: &mut Session, params: &CompletionParams) -> Option<CompletionResponse> {
    let mut response = completion_in_document(session, params)?;
    let (CompletionResponse::Array(items) | CompletionResponse::List(CompletionList { items, .. })) = &mut response;
    for item in items {
        item.kind = item.kind.and_then(|kind| session.profile.client.completion.known_kind(kind));
    }
    Some(response)
}

fn completion_in_document(session: &mut Session, params: &CompletionParams) -> Option<CompletionResponse> {
    let at = &params.text_document_position;
    if let Some(in_fixture) = crate::fixtures::completion(session, at) {
        return Some(in_fixture);
    }
    let (session, document) = session.analysed(&at.text_document.uri)?;
    let offset = document.lines.offset(at.position);
    if let Some(paths) = crate::paths::completion(document, offset) {
        return Some(paths.into());
    }
    let mut found = snout_ide::complete(document.analysis(), offset);
    let trigger = params.context.as_ref().map(|context| context.trigger_kind);
    if trigger == Some(CompletionTriggerKind::TRIGGER_CHARACTER) && !found.continues_name {
        return Some(CompletionList::default().into());
    }
    if session.profile.client.completion.snippets {
        found.items.append(&mut found.snippets);
    }
    let range = document.lines.range(found.range);
    let mut items = Vec::with_capacity(found.items.len());
    for (rank, item) in found.items.into_iter().enumerate() {
        items.push(completion_item(item, rank, range, &session.profile));
    }
    Some(CompletionList { is_incomplete: found.is_incomplete, items }.into())
}

fn completion_item(item: snout_ide::Completion, rank: usize, range: Range, profile: &Profile) -> CompletionItem {
    let (documentation, data) = match item.documentation {
        Some(snout_ide::Documentation::Topic(topic)) if profile.client.completion.resolves_documentation => {
            (None, Some(topic.into()))
        }
        Some(snout_ide::Documentation::Topic(topic)) => (snout_ide::page(topic), None),
        Some(snout_ide::Documentation::Own(markup)) => (Some(markup), None),
        None => (None, None),
    };
    // Without a filter text, some editors filter by the inserted text rather than the label.
    let (inserted, filter_text) = match item.insert {
        Some(inserted) => (inserted, item.filter.or(Some(item.label.clone()))),
        None => (item.label.clone(), item.filter),
    };
    CompletionItem {
        kind: Some(kind(item.kind)),
        detail: item.detail,
        documentation: documentation.map(|markup| documented(markup, profile)),
        sort_text: Some(format!("{rank:04}")),
        filter_text,
        insert_text_format: (item.kind == CompletionKind::Snippet).then_some(InsertTextFormat::SNIPPET),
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
    Documentation::MarkupContent(content(markup, &profile.client.completion.markup))
}

pub(crate) fn signature_help(session: &mut Session, at: &TextDocumentPositionParams) -> Option<SignatureHelp> {
    let (session, document) = session.analysed(&at.text_document.uri)?;
    let sources = |path: &str| document.context.java_source(path, &session.buffers);
    let found = snout_ide::signature_help(document.analysis(), document.lines.offset(at.position), &sources)?;
    let support = &session.profile.client.signature;
    let documentation = Documentation::MarkupContent(content(found.documentation, &support.markup));
    let active_parameter = Some(active_parameter_of(&found.signatures[found.active]));
    let mut signatures = Vec::new();
    for form in found.signatures {
        signatures.push(SignatureInformation {
            documentation: Some(documentation.clone()),
            parameters: Some(parameters(&form, &session.profile)),
            active_parameter: support.active_parameters.then_some(active_parameter_of(&form)),
            label: form.label,
        });
    }
    Some(SignatureHelp { signatures, active_signature: Some(found.active as u32), active_parameter })
}

/// One past the last parameter if none takes the argument, so that none is highlighted.
fn active_parameter_of(form: &snout_ide::Signature) -> u32 {
    form.active.unwrap_or(form.parameters.len()) as u32
}

fn parameters(form: &snout_ide::Signature, profile: &Profile) -> Vec<ParameterInformation> {
    let lines = Lines::new(form.label.clone(), profile.encoding);
    let mut parameters = Vec::new();
    for at in &form.parameters {
        let label = if profile.client.signature.label_offsets {
            let Range { start, end } = lines.range(*at);
            ParameterLabel::LabelOffsets([start.character, end.character])
        } else {
            ParameterLabel::Simple(form.label[*at].to_owned())
        };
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
        CompletionKind::Snippet => CompletionItemKind::SNIPPET,
    }
}

fn content(markup: Markup, kind: &MarkupKind) -> MarkupContent {
    let value = match kind {
        MarkupKind::Markdown => markup.markdown,
        MarkupKind::PlainText => markup.plain,
    };
    MarkupContent { kind: kind.clone(), value }
}
