mod across;
mod columns;
mod contracts;
mod drawings;
mod folders;
mod graphs;
mod growth;

use std::path::Path;

use snout_analysis::{Analysis, Answer, Answers, Database, Need, Script, Settings, SourceFile, analyze};

/// Analyses the first of some files, in a world that holds only them and no data.
fn script(db: &Database, files: &[(&str, &str)]) -> Script {
    let file = |(name, text): &(&str, &str)| SourceFile { path: Path::new(name).into(), text: (*text).into() };
    let answer = |need: &Need| match need {
        Need::File { path, .. } => {
            files.iter().find(|it| it.0 == path).map_or(Answer::Absent, |it| Answer::File(file(it)))
        }
        _ => Answer::Withheld,
    };
    let (SourceFile { path, text }, mut answers) = (file(&files[0]), Answers::default());
    loop {
        let script = Script::new(db, path.clone(), text.clone(), Settings::default(), answers.clone());
        let known = answers.len();
        answers.extend(analyze(db, script).needs.iter().map(|need| (need.clone(), answer(need))));
        if answers.len() == known {
            return script;
        }
    }
}

fn analysed<T>(text: &str, read: impl FnOnce(&Analysis) -> T) -> T {
    let db = Database::default();
    read(analyze(&db, script(&db, &[("job.pig", text)])))
}

fn shown(path: &Path) -> String {
    path.display().to_string()
}

fn items(list: &serde_json::Value) -> impl Iterator<Item = &serde_json::Value> {
    list.as_array().unwrap().iter()
}

fn word(text: &serde_json::Value) -> &str {
    text.as_str().unwrap()
}
