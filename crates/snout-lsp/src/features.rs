//! Hover, completion and signature help in the protocol's types.

use snout_ide::{CompletionKind, Markup};
use tower_lsp::lsp_types::*;

use crate::lines::Lines;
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
    let (session, document) = session.analysed(&at.text_document.uri)?;
    if let Some(paths) = crate::paths::completion(document, document.lines.offset(at.position)) {
        return Some(paths.into());
    }
    let found = snout_ide::complete(document.analysis(), document.lines.offset(at.position));
    let range = document.lines.range(found.range);
    let profile = &session.profile;
    let items = found.items.into_iter().enumerate().map(|(rank, item)| {
        let (documentation, data) = match item.documentation {
            Some(snout_ide::Documentation::Topic(topic)) if profile.resolves_completions => (None, Some(topic.into())),
            Some(snout_ide::Documentation::Topic(topic)) => (snout_ide::page(topic), None),
            Some(snout_ide::Documentation::Own(markup)) => (Some(markup), None),
            None => (None, None),
        };
        CompletionItem {
            kind: Some(kind(item.kind)),
            detail: item.detail,
            documentation: documentation.map(|markup| documented(markup, profile)),
            sort_text: Some(format!("{rank:04}")),
            // Without it, some editors filter by what is inserted.
            filter_text: item.insert.is_some().then(|| item.label.clone()),
            text_edit: Some(TextEdit::new(range, item.insert.unwrap_or_else(|| item.label.clone())).into()),
            label: item.label,
            data,
            ..CompletionItem::default()
        }
    });
    Some(CompletionList { is_incomplete: found.is_incomplete, items: items.collect() }.into())
}

/// Adds the documentation that was left out of the list.
pub(crate) fn resolve(profile: &Profile, item: CompletionItem) -> CompletionItem {
    let page = item.data.as_ref().and_then(|topic| snout_ide::page(topic.as_str()?));
    CompletionItem { documentation: page.map(|page| documented(page, profile)).or(item.documentation), ..item }
}

fn documented(markup: Markup, profile: &Profile) -> Documentation {
    Documentation::MarkupContent(content(markup, &profile.completion_markup))
}

pub(crate) fn signature_help(session: &mut Session, at: &TextDocumentPositionParams) -> Option<SignatureHelp> {
    let (session, document) = session.analysed(&at.text_document.uri)?;
    let found = snout_ide::signature_help(document.analysis(), document.lines.offset(at.position))?;
    let documentation = documented(found.documentation, &session.profile);
    let signatures = found.signatures.iter().map(|form| {
        let line = Lines::new(form.label.clone(), session.profile.encoding);
        let parameters = form.parameters.iter().map(|at| ParameterInformation {
            label: ParameterLabel::LabelOffsets([at.start(), at.end()].map(|end| line.position(end).character)),
            documentation: None,
        });
        SignatureInformation {
            label: form.label.clone(),
            documentation: Some(documentation.clone()),
            parameters: Some(parameters.collect()),
            active_parameter: Some(form.active.unwrap_or(form.parameters.len()) as u32),
        }
    });
    let signatures: Vec<_> = signatures.collect();
    let active_parameter = signatures[found.active].active_parameter;
    Some(SignatureHelp { signatures, active_signature: Some(found.active as u32), active_parameter })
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
