mod documents;
mod incrementality;
mod limits;
mod written;

use std::path::Path;

use salsa::Setter;
use snout_analysis::{Analysis, Answer, Answers, Database, Need, Script, Settings, SourceFile, analyze};

fn script(db: &Database, text: &str, settings: Settings) -> Script {
    Script::new(db, Path::new("script.pig").into(), text.into(), settings, Answers::default())
}

/// Analyses a script in a world that holds only the given files, and no data.
fn with_analysis<T>(
    text: &str,
    settings: Settings,
    files: &[(String, String)],
    read: impl FnOnce(&Analysis) -> T,
) -> T {
    let mut db = Database::default();
    let script = script(&db, text, settings);
    loop {
        let answer = |need: &Need| match need {
            Need::File { path, .. } => {
                files.iter().find(|(name, _)| name == path).map_or(Answer::Absent, |(name, text)| {
                    Answer::File(SourceFile { path: Path::new(name).into(), text: text.as_str().into() })
                })
            }
            Need::Command(_) => Answer::Withheld,
            _ => Answer::Absent,
        };
        let answers: Answers = analyze(&db, script).needs.iter().map(|need| (need.clone(), answer(need))).collect();
        if answers == *script.answers(&db) {
            return read(analyze(&db, script));
        }
        script.set_answers(&mut db).to(answers);
    }
}
