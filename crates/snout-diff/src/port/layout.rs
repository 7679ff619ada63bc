//! Where the command finds its inputs and puts its outputs.
//!
//! It runs in a temporary copy of the working folder, made of links. A relative path of the script lies at its own
//! place there, and is no link, so the command neither reads the real input nor writes the real output. Other paths
//! lie in a second folder, and a parameter that starts one leads there too.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use snout_paths::{before_glob, expand_braces, is_glob, name_matcher, segments, split_list, split_scheme};
use snout_plan::NodeId;
use snout_syntax::ast::placeholders;

use crate::links::link;
use crate::scripts::changes::place;
use crate::scripts::model::{Model, OutputKind};

/// The folder in which the command starts.
pub(super) const START: &str = "work";
/// The folder that stands for all that is outside the working folder.
const OUTSIDE: &str = "outside";
const OUTPUT_VARIABLE: &str = "SNOUT_OUTPUT_";

#[derive(Default)]
pub(super) struct Layout {
    /// Paths from the top of a run's temporary folder.
    pub inputs: Vec<PathBuf>,
    pub outputs: Vec<PathBuf>,
    /// The path that each name in braces stands for.
    paths: BTreeMap<String, PathBuf>,
    /// The text that each other name in braces stands for.
    values: BTreeMap<String, String>,
    /// The patterns of the inputs, which must match no real file.
    globs: Vec<String>,
    /// The outputs that are outside the working folder, each with its index.
    exposed: Vec<(usize, String)>,
}

impl Layout {
    /// An output that is not compared gets its place too, or the command would write the real one.
    pub(super) fn new(model: &Model<'_>, loads: &[NodeId]) -> Layout {
        let mut layout = Layout::default();
        let mut places = Vec::new();
        for (index, &load) in loads.iter().enumerate() {
            let place = place_text(model, load);
            let path = layout.free_path(place.as_deref(), format!("input{}", index + 1));
            layout.name(&path, "input", index, loads.len());
            layout.name_as_script_does(&path, model, load, load);
            layout.inputs.push(path);
            layout.globs.extend(place.iter().map(|place| with_names_as_values(place)).filter(|place| is_glob(place)));
            places.extend(place);
        }
        for (index, output) in model.outputs.iter().enumerate() {
            let place = place_text(model, output.node).filter(|_| output.kind == OutputKind::Store);
            let path = layout.free_path(place.as_deref(), format!("output{}", index + 1));
            layout.name(&path, "output", index, model.outputs.len());
            layout.name_as_script_does(&path, model, output.node, output.relation);
            layout.outputs.push(path);
            layout.exposed.extend(place.clone().filter(|place| is_outside(place)).map(|place| (index, place)));
            places.extend(place);
        }
        for (name, value, _) in &model.analysis().parameter_uses {
            let value = value.as_ref().map_or(name.to_string(), ToString::to_string);
            let start = segments(snout_paths::without_file_scheme(&value)).join("/");
            if is_outside(&value) && places.iter().any(|place| place.starts_with(&start)) {
                let slash = if value.ends_with('/') { "/" } else { "" };
                layout.paths.entry(name.to_string()).or_insert(format!("{}{slash}", stand_in(&start)).into());
            }
            layout.values.insert(name.to_string(), value);
        }
        layout
    }

    /// For a program, which is told every path.
    pub(super) fn numbered(outputs: usize) -> Layout {
        Layout { outputs: (1..=outputs).map(|number| format!("output{number}").into()).collect(), ..Layout::default() }
    }

    /// The stand-in for a place, unless that overlaps an earlier one.
    fn free_path(&self, place: Option<&str>, numbered: String) -> PathBuf {
        let Some(own) = place.and_then(one_match).map(|place| PathBuf::from(stand_in(&place))) else {
            return numbered.into();
        };
        let mut others = self.inputs.iter().chain(&self.outputs);
        if others.any(|other| other.starts_with(&own) || own.starts_with(other)) { numbered.into() } else { own }
    }

    fn name(&mut self, path: &Path, kind: &str, index: usize, total: usize) {
        self.paths.insert(format!("{kind}{}", index + 1), path.to_owned());
        if total == 1 {
            self.paths.insert(kind.to_owned(), path.to_owned());
        }
    }

    /// The alias names a path, and so does a parameter that is the whole path.
    fn name_as_script_does(&mut self, path: &Path, model: &Model<'_>, node: NodeId, relation: NodeId) {
        let parameter = model.analysis().written_path(node).and_then(|written| written.strip_prefix('$'));
        let alias = model.plan[relation].written_alias.as_deref();
        for name in parameter.map(|name| name.trim_matches(['{', '}'])).into_iter().chain(alias) {
            self.paths.entry(name.to_owned()).or_insert(path.to_owned());
        }
    }

    /// The number and the place of an output that the command is given no stand-in for. A port would write the real one.
    pub(super) fn unprotected_output(&self, command: &str) -> Option<(usize, &str)> {
        let is_given = |index: usize| {
            let output = self.outputs[index].to_string_lossy();
            let mut given = self.paths.iter().filter(|(name, _)| command.contains(&format!("{{{name}}}")));
            command.contains(&format!("{OUTPUT_VARIABLE}{}", index + 1))
                || given.any(|(_, path)| output.starts_with(&*path.to_string_lossy()))
        };
        self.exposed.iter().find(|(index, _)| !is_given(*index)).map(|(index, place)| (index + 1, place.as_str()))
    }

    /// The command with each known `{name}` replaced by a quoted path or value.
    pub(super) fn filled_in(&self, command: &str, top: &Path) -> String {
        let (mut filled, mut rest) = (String::new(), command);
        while let Some((before, after)) = rest.split_once('{') {
            let (name, following) = after.split_once('}').unwrap_or_default();
            let path = self.paths.get(name).map(|path| top.join(path).display().to_string());
            match path.as_ref().or(self.values.get(name)) {
                Some(value) => {
                    filled += before.strip_suffix('$').unwrap_or(before);
                    filled += &quoted(value);
                    rest = following;
                }
                None => {
                    filled += &rest[..=before.len()];
                    rest = after;
                }
            }
        }
        filled + rest
    }

    pub(super) fn environment(&self, top: &Path) -> Vec<(String, PathBuf)> {
        let mut variables = Vec::new();
        for (start, paths) in [("SNOUT_INPUT_", &self.inputs), (OUTPUT_VARIABLE, &self.outputs)] {
            for (index, path) in paths.iter().enumerate() {
                variables.push((format!("{start}{}", index + 1), top.join(path)));
            }
        }
        variables
    }

    pub(super) fn make_folders(&self, real: &Path, top: &Path) -> io::Result<()> {
        std::fs::create_dir_all(top.join(START))?;
        for folder in self.inputs.iter().chain(&self.outputs).filter_map(|path| path.parent()) {
            std::fs::create_dir_all(top.join(folder))?;
        }
        self.link_entries(real, Path::new(START), top)
    }

    fn link_entries(&self, real: &Path, folder: &Path, top: &Path) -> io::Result<()> {
        for entry in real.read_dir()? {
            let entry = entry?;
            let path = folder.join(entry.file_name());
            match self.inputs.iter().chain(&self.outputs).find(|own| own.starts_with(&path)) {
                _ if self.globs.iter().any(|glob| is_reached_by(&path, glob)) => {}
                None => link(&entry.path(), &top.join(path))?,
                Some(own) if *own != path && entry.path().is_dir() => self.link_entries(&entry.path(), &path, top)?,
                Some(_) => {}
            }
        }
        Ok(())
    }
}

fn place_text(model: &Model<'_>, node: NodeId) -> Option<String> {
    Some(place(&model.plan[node])?.to_string_lossy().into_owned()).filter(|place| !place.is_empty())
}

fn is_outside(place: &str) -> bool {
    let is_absolute = place.starts_with('/') || Path::new(place).is_absolute();
    is_absolute || place.starts_with("..") || place.contains(":/") || split_scheme(place).is_some()
}

/// An unset parameter gets its own name as its value.
fn with_names_as_values(place: &str) -> String {
    let mut text = place.to_owned();
    for placeholder in placeholders(place) {
        text = text.replace(&place[placeholder.range], placeholder.name);
    }
    text
}

/// One of the paths that a list or a pattern matches.
fn one_match(place: &str) -> Option<String> {
    let first = expand_braces(split_list(&with_names_as_values(place))[0]).ok()?.pop()?;
    Some(first.replace('*', "part").replace('?', "0")).filter(|path| !is_glob(path) && !path.is_empty())
}

/// A place's path from the top of the temporary folder. If one place starts another, so do their stand-ins.
fn stand_in(place: &str) -> String {
    let folder = if is_outside(place) { OUTSIDE } else { START };
    let mut path = folder.to_owned();
    for name in segments(place).into_iter().filter(|name| !name.is_empty()) {
        path += "/";
        path += &if name == ".." { "up".to_owned() } else { name.replace(':', "") };
    }
    path
}

/// Whether a pattern's first name with a wildcard matches an entry of the command's folder.
fn is_reached_by(entry: &Path, glob: &str) -> bool {
    let folder = before_glob(glob);
    let pattern = glob[folder.len()..].split('/').next().unwrap_or_default();
    entry.parent() == Some(&Path::new(START).join(folder))
        && name_matcher(pattern).is_ok_and(|matcher| matcher.is_match(entry.file_name().unwrap_or_default()))
}

fn quoted(text: &str) -> String {
    if cfg!(windows) { format!("\"{text}\"") } else { shell_words::quote(text).into_owned() }
}
