//! Coordinators and bundles, which start other applications with their own properties.

use roxmltree::Node;

use super::variables::Properties;
use super::{Application, Kind, xml};
use crate::launch::LaunchId;

impl Application<'_, '_> {
    pub(super) fn bundle(&mut self, root: Node<'_, '_>) -> Vec<LaunchId> {
        let mut last = Vec::new();
        for coordinator in xml::children(root, "coordinator") {
            let prefix = format!("{}{}/", self.prefix, coordinator.attribute("name").unwrap_or_default());
            last.extend(self.call(Kind::Coordinator, coordinator, self.propagating_call(prefix)));
        }
        last
    }

    /// An event stands for its dataset's `<uri-template>`, in which `${YEAR}` and the like stay unknown. So one
    /// coordinator's output is another's input, whichever instances they ask for.
    pub(super) fn coordinator(&mut self, root: Node<'_, '_>) -> Vec<LaunchId> {
        let templates = self.uri_templates(root);
        for event in root.descendants().filter(|node| matches!(node.tag_name().name(), "data-in" | "data-out")) {
            if let (Some(name), Some(dataset)) = (event.attribute("name"), event.attribute("dataset"))
                && let Some(template) = templates.get(&self.variables.expand(dataset, &mut self.flow.symbols))
            {
                self.variables.datasets.insert(name.to_owned(), template.clone());
            }
        }
        match xml::child(root, "action").and_then(|action| xml::child(action, "workflow")) {
            Some(workflow) => self.call(Kind::Workflow, workflow, self.propagating_call(self.prefix.clone())),
            None => Vec::new(),
        }
    }

    fn uri_templates(&mut self, root: Node<'_, '_>) -> Properties {
        let mut templates = Properties::new();
        let Some(datasets) = xml::child(root, "datasets") else { return templates };
        for include in xml::children(datasets, "include") {
            let deployed = self.value(include);
            if let Some(path) = self.locate("datasets file", &deployed, include)
                && let Some(file) = self.flow.open(&path)
                && let Some(document) = xml::parse(self.flow, &file)
            {
                self.add_templates(document.root_element(), &mut templates);
            }
        }
        self.add_templates(datasets, &mut templates);
        templates
    }

    fn add_templates(&mut self, datasets: Node<'_, '_>, templates: &mut Properties) {
        for dataset in xml::children(datasets, "dataset") {
            if let (Some(name), Some(template)) = (dataset.attribute("name"), xml::child(dataset, "uri-template")) {
                templates.insert(self.variables.expand(name, &mut self.flow.symbols), self.value(template));
            }
        }
    }
}
