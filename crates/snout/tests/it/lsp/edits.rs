//! Any sequence of edits gives the diagnostics of a fresh analysis.

use std::ops::Range;

use fastrand::Rng;
use serde_json::{Value, json};

use super::client::Client;

const CONFIG: &str = "param-files = ['job.params']\nrules = { all = 'warning' }";
const DATA: &str = "id\tshop\n1\tnorth\n";
const FILES: [(&str, &str); 3] = [
    (
        "job.pig",
        "%default LEAST 1 -- é😀\nIMPORT 'lib.pig';\r\nsales = LOAD '$IN' AS (id:int, $COLUMN:chararray);\r\
        /*😀*/ large = FILTER sales BY id > $LEAST AND shop MATCHES 'n.*';\nbest = top(large, id);\r\n\
        both = JOIN best BY id LEFT, base BY key;\nby_shop = GROUP both BY shop;\n\
        out = FOREACH by_shop {\n  keys = DISTINCT both.key;\n  GENERATE group, COUNT(keys) / 2 AS ratio;\n};\n\
        STORE out INTO 'out';\n",
    ),
    (
        "lib.pig",
        "base = LOAD 'base' AS (key:int); -- €\r\nDEFINE top(rows, column) RETURNS few {\n  sorted = ORDER $rows BY $column;\n  \
        $few = LIMIT sorted $MOST;\n};\n",
    ),
    ("job.params", "IN=sales.tsv\nCOLUMN=shop\r\nMOST=3\n"),
];
const TYPED: [&str; 24] = [
    "",
    "",
    "",
    "x",
    "id",
    "shop",
    "1",
    " ",
    ";",
    "'",
    "(",
    "}",
    "$",
    "$IN",
    "--",
    "/*",
    "\n",
    "\r",
    "\r\n",
    "é",
    "😀",
    "\nDUMP best;\n",
    "\nIMPORT 'lib.pig';\n",
    "\nsales = LOAD 'other';\n",
];

/// Edits one of the texts. Most edits are soon taken back, so that the script stays nearly right.
struct Typist {
    random: Rng,
    texts: [String; 3],
    undo: Vec<(usize, Range<usize>, String)>,
}

impl Typist {
    /// The file, and the change as the protocol has it.
    fn edit(&mut self, encoding: &str) -> (usize, Value) {
        let undone = self.undo.pop_if(|_| self.random.u8(..5) < 3);
        let is_undo = undone.is_some();
        let (file, at, typed) = undone.unwrap_or_else(|| {
            let file = [0, 0, 1, 2][self.random.usize(..4)];
            let text = &self.texts[file];
            let start = text.floor_char_boundary(self.random.usize(..=text.len()));
            let end = text.ceil_char_boundary(start + self.random.usize(..4).pow(2));
            (file, start..end, self.random.choice(TYPED).unwrap().to_owned())
        });
        let text = &mut self.texts[file];
        // The protocol has no position between the halves of a CRLF, so such an edit takes in all of it.
        let splits = |at: usize| usize::from(text[..at].ends_with('\r') && text[at..].starts_with('\n'));
        let (start, end) = (at.start - splits(at.start), at.end + splits(at.end));
        let range = json!({ "start": position(&text[..start], encoding), "end": position(&text[..end], encoding) });
        let change =
            json!({ "range": range, "text": format!("{}{typed}{}", &text[start..at.start], &text[at.end..end]) });
        if !is_undo {
            self.undo.push((file, at.start..at.start + typed.len(), text[at.clone()].to_owned()));
        }
        text.replace_range(at, &typed);
        (file, change)
    }
}

fn position(before: &str, encoding: &str) -> Value {
    let before = before.replace("\r\n", "\n");
    let lines: Vec<&str> = before.split(['\r', '\n']).collect();
    let last = lines[lines.len() - 1];
    let character = if encoding == "utf-8" { last.len() } else { last.encode_utf16().count() };
    json!({ "line": lines.len() - 1, "character": character })
}

#[test]
fn any_edits_give_the_diagnostics_of_a_fresh_analysis() {
    for (seed, encoding) in ["utf-8", "utf-16"].into_iter().enumerate() {
        let capabilities =
            json!({ "general": { "positionEncodings": [encoding] }, "textDocument": { "diagnostic": {} } });
        let files = [&FILES[..], &[("snout.toml", CONFIG), ("sales.tsv", DATA)]].concat();
        let [mut edited, mut fresh] = [(); 2].map(|()| Client::with(&files, capabilities.clone(), Value::Null));
        FILES.iter().for_each(|(name, text)| edited.open(name, text));
        assert_eq!(edited.codes("job.pig"), [""; 0]);

        let mut typist =
            Typist { random: Rng::with_seed(seed as u64), texts: FILES.map(|(_, text)| text.into()), undo: Vec::new() };
        let mut seen = std::collections::HashSet::new();
        for version in 1..=300 {
            let (file, change) = typist.edit(encoding);
            let document = json!({ "uri": edited.uri(FILES[file].0), "version": version });
            edited.notify("textDocument/didChange", json!({ "textDocument": document, "contentChanges": [change] }));
            if typist.random.u8(..4) == 0 {
                continue;
            }
            // A document that is opened again gets a new database.
            FILES.iter().zip(&typist.texts).for_each(|((name, _), text)| fresh.open(name, text));
            let [found, expected] = [&mut edited, &mut fresh]
                .map(|client| client.diagnostics("job.pig").to_string().replace(&client.uri(""), ""));
            assert_eq!(found, expected, "{encoding}, edit {version}: {:#?}", typist.texts);
            seen.insert(found);
        }
        assert!(seen.len() > 50, "the edits gave only {} different reports", seen.len());
    }
}
