//! The actions of a workflow that lead to Pig: `<pig>`, `<sub-workflow>` and `<shell>`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use roxmltree::Node;

use super::transitions::Transitions;
use super::{Application, Call, Kind, xml};
use crate::launch::command_line::CommandLine;
use crate::launch::files::{folder_of, has_extension, split_name};
use crate::launch::flow::Start;
use crate::launch::{LaunchId, Resources, shell};
use crate::user_code::children;

impl Application<'_, '_> {
    /// Returns the launches that come directly before the workflow's end.
    pub(super) fn workflow(&mut self, root: Node<'_, '_>, after: Vec<LaunchId>) -> Vec<LaunchId> {
        if let Some(global) = xml::child(root, "global") {
            self.global = self.configuration(global);
        }
        let libraries = self.libraries();
        let transitions = Transitions::of(root);
        let mut before = vec![Vec::new(); transitions.nodes.len()];
        let mut last = Vec::new();
        for index in transitions.order() {
            let node = transitions.nodes[index];
            let mut latest = self.flow.latest(std::mem::take(&mut before[index]));
            match node.tag_name().name() {
                "start" => latest.clone_from(&after),
                "end" => last.extend(&latest),
                "action" if self.flow.may_go_on() => latest = self.action(node, &libraries, latest),
                _ => {}
            }
            for target in &transitions.targets[index] {
                before[*target].extend(&latest);
            }
        }
        last
    }

    fn action(&mut self, action: Node<'_, '_>, libraries: &Resources, after: Vec<LaunchId>) -> Vec<LaunchId> {
        let name = format!("{}{}", self.prefix, action.attribute("name").unwrap_or_default());
        let Some(body) = action.first_element_child() else { return after };
        match body.tag_name().name() {
            "pig" => match self.pig_action(body, name, libraries.clone()) {
                Some(start) => vec![self.flow.add(start, &self.origin(action), after)],
                None => after,
            },
            "sub-workflow" => {
                let prefix = format!("{name}/");
                let call = match xml::child(body, "propagate-configuration") {
                    Some(_) => self.propagating_call(prefix),
                    None => Call { family: prefix.clone(), prefix, ..Call::default() },
                };
                self.call(Kind::Workflow, body, Call { after, ..call })
            }
            "shell" => self.shell_action(body, after),
            _ => after,
        }
    }

    /// Oozie passes each `<param>` before the `<argument>`s. See its `PigMain`.
    fn pig_action(&mut self, pig: Node<'_, '_>, name: String, mut resources: Resources) -> Option<Start> {
        let element = xml::child(pig, "script")?;
        let deployed = self.value(element);
        let script = self.locate("script", deployed.split('#').next()?, element)?;
        let mut command_line = CommandLine { assignments: self.values(pig, "param"), ..CommandLine::default() };
        command_line.properties = self.configuration(pig);
        command_line.script = Some(deployed);
        command_line.read(&self.values(pig, "argument"));
        self.ship(pig, &mut resources);
        let mut locate_all = |noun: &str, paths: &[String]| -> Vec<PathBuf> {
            let mut found = Vec::new();
            for path in paths {
                found.extend(resources.shipped.get(path).cloned().or_else(|| self.locate(noun, path, element)));
            }
            found
        };
        let parameter_files = locate_all("parameter file", &command_line.parameter_files);
        let property_files = locate_all("properties file", &command_line.property_files);
        Some(Start { name, script, command_line, parameter_files, property_files, resources, data_folder: None })
    }

    fn shell_action(&mut self, action: Node<'_, '_>, after: Vec<LaunchId>) -> Vec<LaunchId> {
        let mut words = self.values(action, "exec");
        words.extend(self.values(action, "argument"));
        let environment = self.values(action, "env-var");
        shell::follow_action(self.flow, &self.origin(action), &words, &environment, after)
    }

    /// The global properties, then those of each `<job-xml>`, and then an element's own.
    fn configuration(&mut self, element: Node<'_, '_>) -> Vec<(String, String)> {
        let mut written = Vec::new();
        for deployed in self.values(element, "job-xml") {
            if let Some(path) = self.deployed_file(&deployed) {
                written.extend(xml::configuration_file(self.flow, &path));
            }
        }
        written.extend(xml::section(element, "configuration"));
        [self.global.clone(), self.expanded(written)].concat()
    }

    /// Many such files are only on the cluster. If a script needs one, its own analysis says so.
    fn deployed_file(&self, deployed: &str) -> Option<PathBuf> {
        self.flow.files.locate(self.without_own_folder(deployed), self.folder()).ok()
    }

    /// `<file>macros/v2.pig#macros.pig</file>` puts the file beside the script under the name after the `#`.
    fn ship(&mut self, action: Node<'_, '_>, resources: &mut Resources) {
        for list in [self.values(action, "file"), self.values(action, "archive")].concat() {
            for entry in list.split(',').map(str::trim) {
                let (deployed, name) = entry.split_once('#').unwrap_or((entry, split_name(entry).1));
                if let Some(path) = self.deployed_file(deployed) {
                    add_file(resources, name, path);
                }
            }
        }
    }

    /// Every action gets the files in the workflow's `lib` folder, and in the folders of `oozie.libpath`.
    fn libraries(&self) -> Resources {
        let mut folders = vec![self.folder().join("lib")];
        for deployed in self.variables.values.get("oozie.libpath").into_iter().flat_map(|list| list.split(',')) {
            folders.extend(self.library_folder(self.without_own_folder(deployed.trim())));
        }
        let mut resources = Resources::default();
        for path in folders.iter().flat_map(|folder| BTreeSet::from_iter(children(folder))) {
            let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            add_file(&mut resources, &name, path);
        }
        resources
    }

    fn library_folder(&self, deployed: &str) -> Option<PathBuf> {
        let files = self.flow.files;
        if let Some(folder) = files.as_written(deployed, self.folder())
            && folder.is_dir()
        {
            return Some(folder);
        }
        let name = split_name(deployed).1;
        let mut nearby = self.folder().ancestors().take_while(|folder| folder.starts_with(&files.root));
        nearby.find_map(|folder| files.as_written(name, folder).filter(|it| folder_of(it) == folder && it.is_dir()))
    }
}

fn add_file(resources: &mut Resources, name: &str, path: PathBuf) {
    if has_extension(&path, "jar") && !resources.class_path.contains(&path) {
        resources.class_path.push(path.clone());
    }
    resources.shipped.insert(name.to_owned(), path);
}
