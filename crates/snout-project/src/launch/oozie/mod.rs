//! Follows an Oozie job from its properties file, bundle, coordinator or workflow down to its `<pig>` actions.

mod actions;
mod coordinator;
mod transitions;
mod variables;
mod xml;

use std::path::{Path, PathBuf};

use roxmltree::Node;
use snout_analysis::SourceFile;
use snout_syntax::{LineIndex, TextSize};

use self::variables::{Properties, Variables};
use super::LaunchId;
use super::files::{NotFound, ProjectFiles, folder_of, split_name};
use super::flow::{Flow, Origin};
use super::symbols::is_known;
use crate::read_text;

#[derive(Clone, Copy)]
enum Kind {
    Workflow,
    Coordinator,
    Bundle,
}

impl Kind {
    const ALL: [Kind; 3] = [Kind::Workflow, Kind::Coordinator, Kind::Bundle];

    fn noun(self) -> &'static str {
        match self {
            Kind::Workflow => "workflow",
            Kind::Coordinator => "coordinator",
            Kind::Bundle => "bundle",
        }
    }

    fn root_element(self) -> String {
        format!("{}-app", self.noun())
    }

    /// The file that Oozie reads if an application's path is a folder.
    fn default_file(self) -> String {
        format!("{}.xml", self.noun())
    }

    fn path_property(self) -> &'static str {
        match self {
            Kind::Workflow => "oozie.wf.application.path",
            Kind::Coordinator => "oozie.coord.application.path",
            Kind::Bundle => "oozie.bundle.application.path",
        }
    }
}

/// What an application gets from the file or action that starts it.
#[derive(Default)]
struct Call {
    properties: Properties,
    /// The application's path on the cluster.
    path: Option<String>,
    /// See [`Variables::family`].
    family: String,
    /// The names of the actions that lead here, each with a `/` after it.
    prefix: String,
    /// Pig's properties from the `<global>` section of a workflow that propagates its configuration.
    global: Vec<(String, String)>,
    after: Vec<LaunchId>,
}

/// One call of a workflow, coordinator or bundle, while it is followed.
struct Application<'a, 'f> {
    flow: &'a mut Flow<'f>,
    file: &'a SourceFile,
    kind: Kind,
    lines: LineIndex,
    variables: Variables,
    prefix: String,
    global: Vec<(String, String)>,
}

/// Follows the job that a properties file submits. Any other properties file gives no launches.
pub(super) fn submit(flow: &mut Flow<'_>, path: &Path) {
    let Ok(text) = read_text(path) else { return };
    if !text.contains("oozie.") && !text.contains("nameNode") {
        return;
    }
    let mut properties = flow.read_properties(path);
    // Java keeps the blanks at the end of a line, but Oozie trims them when it reads the job as XML.
    properties.values_mut().for_each(|value| *value = value.trim().to_owned());
    let mut variables = Variables::default();
    variables.define(properties.clone(), &mut flow.symbols);
    let Some(kind) = Kind::ALL.into_iter().rfind(|kind| properties.contains_key(kind.path_property())) else {
        // The application's path is then given on Oozie's command line.
        let beside = path.with_file_name(Kind::Workflow.default_file());
        if beside.is_file() {
            follow(flow, &beside, Call { properties, ..Call::default() });
        }
        return;
    };
    let deployed = variables.expand(&format!("${{{}}}", kind.path_property()), &mut flow.symbols);
    let found = locate_submitted(flow.files, kind, &deployed, folder_of(path));
    let start = text.rfind(kind.path_property()).unwrap_or_default();
    let file = SourceFile { path: path.into(), text };
    let origin = Origin { file: &file, range: start..file.text.len().min(start + kind.path_property().len()), line: 1 };
    if let Some(application) = flow.found_or_noted(found, kind.noun(), &deployed, &origin) {
        follow(flow, &application, Call { properties, path: Some(deployed), ..Call::default() });
    }
}

/// Follows an application that no properties file submits. Any other XML file gives no launches.
pub(super) fn start(flow: &mut Flow<'_>, path: &Path, is_named: bool) {
    let is_application = |text: &str| Kind::ALL.iter().any(|kind| text.contains(&kind.root_element()));
    let has_usual_name = Kind::ALL.iter().any(|kind| path.ends_with(kind.default_file()));
    if is_named || has_usual_name || read_text(path).is_ok_and(|text| is_application(&text)) {
        follow(flow, path, Call::default());
    }
}

/// Returns the launches with which the application ends.
fn follow(flow: &mut Flow<'_>, path: &Path, call: Call) -> Vec<LaunchId> {
    let Some(file) = flow.open(path) else { return call.after };
    let Some(document) = xml::parse(flow, &file) else { return call.after };
    let root = document.root_element();
    let Some(kind) = Kind::ALL.into_iter().find(|kind| kind.root_element() == root.tag_name().name()) else {
        return call.after;
    };
    let variables = variables_of(flow, path, root, &call);
    flow.callers.push(file.path.clone());
    let lines = LineIndex::new(&file.text);
    let mut application =
        Application { flow, file: &file, kind, lines, variables, prefix: call.prefix, global: call.global };
    let last = match kind {
        Kind::Workflow => application.workflow(root, call.after),
        Kind::Coordinator => application.coordinator(root),
        Kind::Bundle => application.bundle(root),
    };
    flow.callers.pop();
    last
}

/// The job's properties win over `config-default.xml`, and that over `<parameters>`. See Oozie's `SubmitXCommand`.
fn variables_of(flow: &mut Flow<'_>, path: &Path, root: Node<'_, '_>, call: &Call) -> Variables {
    let mut written = Properties::new();
    // Of two parameters with one name, the first counts.
    written.extend(xml::section(root, "parameters").into_iter().rev());
    let defaults = path.with_file_name("config-default.xml");
    if defaults.is_file() {
        written.extend(xml::configuration_file(flow, &defaults));
    }
    written.extend(call.properties.clone());
    let application_path = match &call.path {
        Some(path) => path.clone(),
        None => flow.symbols.fresh("wf_appPath"),
    };
    let (family, call) = (call.family.clone(), call.prefix.clone());
    let mut variables = Variables { application_path, family, call, ..Variables::default() };
    variables.define(written, &mut flow.symbols);
    variables.application_name = variables.expand(root.attribute("name").unwrap_or_default(), &mut flow.symbols);
    variables
}

/// The folder and the file name that an application's path stands for.
fn split_application(kind: Kind, deployed: &str) -> (&str, String) {
    match split_name(deployed) {
        (folder, name) if name.ends_with(".xml") => (folder, name.to_owned()),
        _ => (deployed, kind.default_file()),
    }
}

/// A properties file is kept near its application, which says more than the path on the cluster does.
fn locate_submitted(files: &ProjectFiles, kind: Kind, deployed: &str, from: &Path) -> Result<PathBuf, NotFound> {
    let (folder, name) = split_application(kind, deployed);
    for near in [from.join(split_name(folder).1).join(&name), from.join(&name)] {
        if near.is_file() && near.starts_with(from) {
            return Ok(crate::absolute(&near));
        }
    }
    let mut candidates = files.named(&name);
    if candidates.iter().any(|path| path.starts_with(from)) {
        candidates.retain(|path| path.starts_with(from));
    } else if name == kind.default_file() {
        candidates.retain(|path| path.starts_with(folder_of(from)) || files.likeness(path, split_name(folder).1) > 0);
    }
    files.likeliest(candidates, folder, from)
}

impl<'a> Application<'a, '_> {
    fn origin(&self, element: Node<'_, '_>) -> Origin<'a> {
        let range = element.range();
        let line = self.lines.line(TextSize::new(range.start as u32)) as usize + 1;
        Origin { file: self.file, range, line }
    }

    fn folder(&self) -> &'a Path {
        folder_of(&self.file.path)
    }

    fn value(&mut self, element: Node<'_, '_>) -> String {
        self.variables.expand(&xml::text(element), &mut self.flow.symbols).trim().to_owned()
    }

    fn values(&mut self, parent: Node<'_, '_>, name: &str) -> Vec<String> {
        xml::children(parent, name).into_iter().map(|element| self.value(element)).collect()
    }

    fn expanded(&mut self, mut properties: Vec<(String, String)>) -> Vec<(String, String)> {
        for (name, value) in &mut properties {
            *value = self.variables.expand(value, &mut self.flow.symbols);
            self.flow.symbols.note_assignment(name, value);
        }
        properties
    }

    /// A path inside the application's folder on the cluster is the same path inside its folder here.
    fn without_own_folder<'p>(&self, deployed: &'p str) -> &'p str {
        let own = match split_name(&self.variables.application_path) {
            (folder, name) if name.ends_with(".xml") => folder,
            _ => self.variables.application_path.trim_end_matches('/'),
        };
        match deployed.strip_prefix(own) {
            Some(rest) if !own.is_empty() && rest.starts_with('/') => rest.trim_start_matches('/'),
            _ => deployed,
        }
    }

    fn locate(&mut self, noun: &str, deployed: &str, element: Node<'_, '_>) -> Option<PathBuf> {
        self.flow.locate(noun, self.without_own_folder(deployed), &self.origin(element))
    }

    /// Follows the application in the `<app-path>` below an element, with the `<configuration>` there added to the call.
    fn call(&mut self, kind: Kind, element: Node<'_, '_>, mut call: Call) -> Vec<LaunchId> {
        let Some(path) = xml::child(element, "app-path") else { return call.after };
        let deployed = self.value(path);
        let found = if deployed == self.variables.application_path && matches!(self.kind, Kind::Workflow) {
            Ok(self.file.path.to_path_buf())
        } else {
            self.locate_called(kind, self.without_own_folder(&deployed))
        };
        let origin = self.origin(path);
        let Some(application) = self.flow.found_or_noted(found, kind.noun(), &deployed, &origin) else {
            return call.after;
        };
        call.properties.extend(self.expanded(xml::section(element, "configuration")));
        call.properties.insert(kind.path_property().to_owned(), deployed.clone());
        call.path = Some(deployed);
        follow(self.flow, &application, call)
    }

    /// Most applications have the same file name, so a folder's name must match too, unless the file is beside this one.
    fn locate_called(&self, kind: Kind, deployed: &str) -> Result<PathBuf, NotFound> {
        let files = self.flow.files;
        let (folder, name) = split_application(kind, deployed);
        if let Some(path) = files.as_written(folder, self.folder()).map(|folder| folder.join(&name))
            && path.is_file()
        {
            return Ok(path);
        }
        let beside = self.folder().join(&name);
        let last_folder = split_name(folder).1;
        let may_be_own_folder = !is_known(last_folder) || self.folder().ends_with(last_folder);
        if may_be_own_folder && beside != *self.file.path && beside.is_file() {
            return Ok(beside);
        }
        let mut candidates = files.named(&name);
        candidates.retain(|path| !self.flow.callers.iter().any(|caller| **caller == **path));
        if name == kind.default_file() {
            candidates.retain(|path| *path == beside || files.likeness(path, last_folder) > 0);
        }
        match files.likeliest(candidates, folder, self.folder()) {
            Err(NotFound::Absent) if !is_known(split_name(deployed).1) => Err(NotFound::UnknownName),
            found => found,
        }
    }

    /// A call that gets all of this application's properties.
    fn propagating_call(&self, prefix: String) -> Call {
        Call {
            properties: self.variables.values.clone(),
            family: self.variables.family.clone(),
            prefix,
            global: self.global.clone(),
            ..Call::default()
        }
    }
}
