//! A translation as one text, for an editor to show.

use snout_syntax::LineIndex;
use snout_translate::{Modules, Options, comment};

use crate::Analysed;

/// The findings as comments, then the job, then the functions of its imported macros.
///
/// What has no translation is a placeholder, so that the rest can be read.
pub fn preview(script: &Analysed) -> String {
    let mut modules = Modules::default();
    let translated = script.translate(&Options { partial: true }, &mut modules);
    let mut text = String::new();
    for finding in &translated.findings {
        let (diagnostic, file) = (&finding.diagnostic, finding.file(finding.diagnostic.at.file));
        let line = LineIndex::new(&file.text).line(diagnostic.at.range.start()) + 1;
        let name = file.path.file_name().unwrap_or_default().display();
        text += &comment(&format!("{name}:{line}: [{}] {}", diagnostic.code.name(), diagnostic.message));
    }
    let Some(job) = translated.files.first() else {
        return text + &comment("There is no translation until the script's errors are fixed.");
    };
    if !text.is_empty() {
        text += "\n";
    }
    text += &job.text;
    for module in modules.files() {
        text += &format!("\n\n{}{}", comment(&format!("----- {} -----", module.path)), module.text);
    }
    text
}
