//! Finds what a translation needs besides the plan.

use snout_project::Context;
use snout_translate::Surroundings;

pub(crate) fn surroundings(context: &Context) -> Surroundings {
    Surroundings {
        properties: context.settings.properties.iter().collect(),
        additional_jars: context.settings.additional_jars(),
        python_files: Vec::new(),
    }
}
