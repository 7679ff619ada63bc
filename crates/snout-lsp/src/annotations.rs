//! Semantic tokens and inlay hints.

use snout_ide::{HintKind, NameKind};
use tower_lsp::lsp_types::*;

use crate::session::Session;

const TYPES: [(NameKind, SemanticTokenType); 6] = [
    (NameKind::Alias, SemanticTokenType::VARIABLE),
    (NameKind::Field, SemanticTokenType::PROPERTY),
    (NameKind::Function, SemanticTokenType::FUNCTION),
    (NameKind::Storage, SemanticTokenType::CLASS),
    (NameKind::Macro, SemanticTokenType::MACRO),
    (NameKind::Parameter, SemanticTokenType::PARAMETER),
];

pub(crate) fn legend() -> SemanticTokensLegend {
    SemanticTokensLegend {
        token_types: TYPES.map(|(_, name)| name).into(),
        token_modifiers: vec![SemanticTokenModifier::DECLARATION, SemanticTokenModifier::DEFAULT_LIBRARY],
    }
}

pub(crate) fn tokens(session: &mut Session, uri: &Url) -> Option<SemanticTokensResult> {
    let (_, document) = session.analysed(uri)?;
    let mut tokens = Vec::new();
    let mut previous = Position::default();
    for name in snout_ide::coloured_names(document.analysis()) {
        let Range { start, end } = document.lines.range(name.range);
        tokens.push(SemanticToken {
            delta_line: start.line - previous.line,
            delta_start: start.character - if start.line == previous.line { previous.character } else { 0 },
            length: end.character - start.character,
            token_type: TYPES.iter().position(|(kind, _)| *kind == name.kind)? as u32,
            token_modifiers_bitset: u32::from(name.is_definition) | u32::from(name.is_bundled) << 1,
        });
        previous = start;
    }
    Some(SemanticTokens { result_id: None, data: tokens }.into())
}

pub(crate) fn hints(session: &mut Session, params: &InlayHintParams) -> Option<Vec<InlayHint>> {
    let (_, document) = session.analysed(&params.text_document.uri)?;
    let mut hints = Vec::new();
    for hint in snout_ide::hints(document.analysis(), document.lines.offsets(params.range)) {
        hints.push(InlayHint {
            position: document.lines.position(hint.offset),
            label: hint.label.into(),
            kind: Some(if hint.kind == HintKind::Columns { InlayHintKind::TYPE } else { InlayHintKind::PARAMETER }),
            padding_left: Some(hint.kind != HintKind::Value),
            padding_right: None,
            text_edits: None,
            tooltip: None,
            data: None,
        });
    }
    Some(hints)
}
