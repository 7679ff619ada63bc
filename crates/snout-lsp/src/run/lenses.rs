//! A Preview lens on each alias.

use serde::{Serialize, Serializer};
use snout_data::Name;
use snout_ide::{Selected, defined_relations};
use tower_lsp::lsp_types::{Range, Url};

use super::COMMAND;
use crate::session::Session;

/// It is written as a list of the protocol's CodeLens. That type would hold each lens's argument as a tree of maps.
pub(crate) struct PreviewLenses {
    uri: Url,
    aliases: Vec<(Name, Range)>,
}

pub(crate) fn lenses(session: &mut Session, uri: &Url) -> Option<PreviewLenses> {
    let (_, document) = session.analysed(uri)?;
    let mut aliases = Vec::new();
    for Selected { alias, statement, .. } in defined_relations(document.analysis()) {
        aliases.push((alias, document.lines.range(statement)));
    }
    Some(PreviewLenses { uri: uri.clone(), aliases })
}

#[derive(Serialize)]
struct Lens<'a> {
    range: Range,
    command: Command<'a>,
}

#[derive(Serialize)]
struct Command<'a> {
    title: String,
    command: &'static str,
    arguments: [Argument<'a>; 1],
}

#[derive(Serialize)]
struct Argument<'a> {
    uri: &'a Url,
    range: Range,
    alias: &'a str,
    /// An editor with no plugin would drop the answer, so the lens asks the server to show a message.
    message: bool,
}

impl Serialize for PreviewLenses {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.aliases.iter().map(|(alias, range)| {
            let arguments = [Argument { uri: &self.uri, range: *range, alias, message: true }];
            Lens {
                range: *range,
                command: Command { title: ["Preview ", alias].concat(), command: COMMAND, arguments },
            }
        }))
    }
}
