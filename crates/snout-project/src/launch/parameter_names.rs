//! Finds where launchers name a script's parameter, so that a rename can follow it there.

use std::ops::Range;
use std::path::Path;

use snout_analysis::SourceFile;
use snout_syntax::{TextRange, TextSize};

use super::{Launch, Launches};
use crate::{Buffers, Workspace, absolute, buffer_or, read_source, read_text};

impl Workspace {
    /// The places in all of a script's launches. The error is a sentence that says why one cannot be changed.
    pub fn parameter_in_launchers(
        &self,
        script: &Path,
        name: &str,
        buffers: &Buffers,
    ) -> Result<Vec<(SourceFile, Vec<TextRange>)>, String> {
        let script = absolute(script);
        let Ok(Some(config)) = self.config_above(&script) else { return Ok(Vec::new()) };
        let launches = config.launches();
        let own = launches.of(&script);
        let mut found = Vec::new();
        for launch in own {
            if launch.values.iter().any(|(given, _)| given == name) {
                let is_same_command = |other: &Launch| other.launcher == launch.launcher && other.range == launch.range;
                launches.refuse_if_shared(launch, name, buffers, is_same_command)?;
                found.push(in_command(launch, name, buffers)?);
            }
            // The files of the first launch are a part of the script's analysis.
            for path in launch.parameter_files.iter().filter(|path| !own[0].parameter_files.contains(path)) {
                let Ok(text) = buffer_or(buffers, path, read_text) else { continue };
                let ranges = assignments(&text, 0..text.len(), name, starts_line);
                if !ranges.is_empty() {
                    launches.refuse_if_shared(launch, name, buffers, |other| other.parameter_files.contains(path))?;
                    found.push((SourceFile { path: path.as_path().into(), text }, ranges));
                }
            }
        }
        Ok(found)
    }
}

impl Launches {
    /// A loop, a shell function or a parameter file may give the same parameter to another script that needs it.
    fn refuse_if_shared(
        &self,
        launch: &Launch,
        name: &str,
        buffers: &Buffers,
        shares: impl Fn(&Launch) -> bool,
    ) -> Result<(), String> {
        // A script that imports or runs a file may need the parameter there.
        let may_use = |text: &str| text.contains(name) || snout_syntax::skim::may_read_files(text);
        let mut others = Vec::new();
        for other in self.by_script.values().flatten().filter(|other| other.script != launch.script && shares(other)) {
            if buffer_or(buffers, &other.script, read_source).is_ok_and(|text| may_use(&text)) {
                others.push(&other.script);
            }
        }
        let Some(other) = others.into_iter().min() else { return Ok(()) };
        Err(format!("{} also gives `{name}` to {}, where it would keep its name.", place(launch), file_name(other)))
    }
}

fn in_command(launch: &Launch, name: &str, buffers: &Buffers) -> Result<(SourceFile, Vec<TextRange>), String> {
    let text = read_text(&launch.launcher).map_err(|error| format!("{} {error}.", file_name(&launch.launcher)))?;
    if buffers.get(&launch.launcher).is_some_and(|open| *open != text) {
        return Err(format!("{} gives `{name}` its value. Save that file first.", place(launch)));
    }
    let ranges = assignments(&text, launch.range.clone(), name, follows_parameter_flag);
    if ranges.is_empty() {
        return Err(format!("{} gives `{name}` its value, but the name comes out of a variable.", place(launch)));
    }
    Ok((SourceFile { path: launch.launcher.clone(), text }, ranges))
}

/// Each `NAME=` in a part of a text. `fits` is given all of the part that comes before the name.
fn assignments(text: &str, part: Range<usize>, name: &str, fits: fn(&str) -> bool) -> Vec<TextRange> {
    let mut found = Vec::new();
    let written = text.get(part.clone()).unwrap_or_default();
    for (start, _) in written.match_indices(name) {
        let after = written[start + name.len()..].trim_start_matches([' ', '\t', '"', '\'']);
        if after.starts_with('=') && fits(&written[..start]) {
            found.push(TextRange::at(TextSize::new((part.start + start) as u32), TextSize::of(name)));
        }
    }
    found
}

fn follows_parameter_flag(before: &str) -> bool {
    let flag = before.trim_end_matches(|character: char| character.is_whitespace() || "\"'\\".contains(character));
    let is_apart = flag.len() < before.len();
    flag.ends_with("<param>")
        || flag.ends_with("<argument>")
        || is_apart && (flag.ends_with("-p") || flag.ends_with("-param"))
}

fn starts_line(before: &str) -> bool {
    before.rsplit('\n').next().is_some_and(|line| line.trim().is_empty())
}

fn place(launch: &Launch) -> String {
    format!("Line {} of {}", launch.line, file_name(&launch.launcher))
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().display().to_string()
}
