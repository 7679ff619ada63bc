//! The search for a symbol in all scripts.

use std::hash::BuildHasher;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap};
use snout_analysis::{Answers, Script, Settings, SourceFile, analyze};
use snout_ide::{has_letters_of, may_have_symbol};
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::SymbolInformation;

use crate::lines::{Encoding, FileLines};
use crate::session::Session;
use crate::structure::{FlatSymbol, flat};
use crate::survey::{Survey, SurveyedScript, crashed};

/// The editor asks again as the query grows.
const MOST_FOUND: usize = 500;
/// How many scripts are read before the search checks whether it has found enough.
const BATCH: usize = 64;

/// The symbols of the scripts that earlier searches have analysed.
#[derive(Default)]
pub(crate) struct Outlines(FxHashMap<Arc<Path>, Outline>);

#[derive(Clone)]
struct Outline {
    text_hash: u64,
    symbols: Arc<[FlatSymbol]>,
}

/// The symbols that have the query's letters in order. A script is read alone, without its imports.
pub(crate) fn search(session: &mut Session, query: &str) -> Result<Vec<SymbolInformation>> {
    let mut outlines = std::mem::take(&mut session.outlines);
    let (survey, encoding) = (Survey::new(session), session.profile.encoding);
    let scripts = survey.find_scripts();
    outlines.0.retain(|path, _| scripts.binary_search_by(|script| script.path.as_path().cmp(path)).is_ok());
    let mut found = Vec::new();
    for batch in scripts.chunks(BATCH) {
        for (path, outline) in survey.look_at(batch, |script| outlines.of(script, query, encoding)).map_err(crashed)? {
            let matching = outline.symbols.iter().filter(|symbol| has_letters_of(&symbol.name, query));
            let mut matching = matching.take(MOST_FOUND - found.len()).peekable();
            if matching.peek().is_some()
                && let Some(uri) = session.uri_of(&path)
            {
                found.extend(matching.map(|symbol| symbol.at(&uri)));
            }
            outlines.0.insert(path, outline);
        }
        if found.len() == MOST_FOUND {
            break;
        }
    }
    session.outlines = outlines;
    Ok(found)
}

impl Outlines {
    /// `None` if the script's outline is not known yet, and no word of the script could match.
    fn of(&self, script: SurveyedScript<'_>, query: &str, encoding: Encoding) -> Option<(Arc<Path>, Outline)> {
        let SurveyedScript { db, source: SourceFile { path, text }, .. } = script;
        let text_hash = FxBuildHasher.hash_one(&text);
        if let Some(known) = self.0.get(&path)
            && known.text_hash == text_hash
        {
            return Some((path, known.clone()));
        }
        if !may_have_symbol(&text, query) {
            return None;
        }
        let lines = FileLines::new(&text, encoding);
        let script = Script::new(db, path.clone(), text, Settings::default(), Answers::default());
        let symbols = flat(&snout_ide::outline(analyze(db, script)), None, &|range| lines.range(range)).into();
        Some((path, Outline { text_hash, symbols }))
    }
}
