//! What a script depends on that its plan does not hold.

use snout_data::Name;
use snout_functions::properties::Properties;
use snout_plan::Registration;

use crate::user_functions::Source;

#[derive(Clone, Debug, Default)]
pub struct Surroundings {
    /// Pig's properties before the script's first SET.
    pub properties: Properties,
    /// The jars that `pig.additional.jars` names.
    pub additional_jars: Vec<Registration>,
    /// The Python files that the script registers, and the modules beside them that they import.
    pub python_files: Vec<PythonFile>,
    /// The Java functions that keep state between rows, each with a field that holds it.
    pub remembering_functions: Vec<(Name, Name)>,
    /// The Java functions that ask for one more call after the last row.
    pub waiting_functions: Vec<Name>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PythonFile {
    /// The path in the REGISTER. An imported module has none.
    pub registered_as: Option<String>,
    /// The file's name, without its folder.
    pub name: String,
    pub text: String,
}

impl PythonFile {
    /// The dotted names of the modules that it imports.
    pub fn imports(&self) -> Vec<&str> {
        Source::parse(&self.text).imports()
    }
}
