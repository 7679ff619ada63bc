//! Follows a class up to Pig's own, and gathers what it inherits.

use rustc_hash::FxHashSet;
use snout_data::{Name, Type};

use super::class_file::ClassFile;
use super::generics::TypeArgument;
use super::pig_classes::{Heritage, ResultType, heritage, pig_type};
use super::{JavaClass, Obstacle, Role};
use crate::DeclaredOutput;

/// Returns the bytes of the class with a full name, from whichever jar holds it.
type Lookup<'a> = dyn FnMut(&str) -> Option<Vec<u8>> + 'a;

impl JavaClass {
    /// Reads a class file. The error says what is wrong with the bytes.
    pub fn read(bytes: &[u8], lookup: &mut Lookup<'_>) -> Result<JavaClass, String> {
        let own = ClassFile::parse(bytes)?;
        let mut class = JavaClass {
            name: own.name.clone(),
            roles: Vec::new(),
            unseen_base: None,
            obstacle: own.obstacle,
            constructors: own.constructors.clone(),
            output: DeclaredOutput::Computed,
            has_overloads: false,
            has_own_schema: false,
            memory: None,
            source_path: Some(source_path(&own)),
        };
        let (chain, base) = superclasses(own, lookup);
        class.memory = chain.iter().find_map(|file| file.memory.clone());
        match base {
            Ok(base) => {
                class.inherit(base);
                class.settle_output(&chain, base.result);
            }
            Err(unseen) => class.inherit_unseen(unseen),
        }
        // No interface changes what a function returns, so unseen interfaces do not matter for a function.
        if !class.roles.contains(&Role::Function) {
            class.inherit_interfaces(chain.into_iter().flat_map(|file| file.interfaces).collect(), lookup);
        }
        Ok(class)
    }

    fn inherit(&mut self, heritage: Heritage) {
        for role in heritage.roles {
            if !self.roles.contains(role) {
                self.roles.push(*role);
            }
        }
        self.has_own_schema |= heritage.has_own_schema;
    }

    fn inherit_unseen(&mut self, unseen: Name) {
        self.unseen_base.get_or_insert(unseen);
        (self.has_overloads, self.has_own_schema) = (true, true);
    }

    fn inherit_interfaces(&mut self, mut pending: Vec<Name>, lookup: &mut Lookup<'_>) {
        let mut seen = FxHashSet::default();
        while let Some(interface) = pending.pop() {
            if let Some(heritage) = heritage(&interface) {
                self.inherit(heritage);
            } else if seen.insert(interface.clone()) {
                match find(&interface, lookup) {
                    Some(file) => pending.extend(file.interfaces),
                    None => self.inherit_unseen(interface),
                }
            }
        }
    }

    fn settle_output(&mut self, chain: &[ClassFile], result: ResultType) {
        let returned = match result {
            ResultType::None => return,
            ResultType::Computed => {
                self.has_overloads = true;
                return;
            }
            ResultType::Boolean => Some(Type::Boolean),
            ResultType::Argument(index) if let Some(class) = type_argument(chain, index) => pig_type(class),
            ResultType::Argument(_) => {
                self.obstacle.get_or_insert(Obstacle::NoResultType);
                return;
            }
        };
        self.has_overloads = chain.iter().any(|file| file.has_overloads);
        if chain.iter().any(|file| file.computes_output) {
            return;
        }
        // See the conformance case udf-signatures/java-annotation-is-not-inherited.
        if let Some(schema) = &chain[0].annotated_schema {
            self.output = DeclaredOutput::Written(schema.clone());
        } else if let Some(returned) = returned {
            self.output = DeclaredOutput::Type(returned);
        }
    }
}

fn find(class: &str, lookup: &mut Lookup<'_>) -> Option<ClassFile> {
    ClassFile::parse(&lookup(class)?).ok()
}

/// The class and its superclasses in order, and the base at which they end. The base is a class of Pig or Java, or
/// else an unseen class, whose name is the error.
fn superclasses(own: ClassFile, lookup: &mut Lookup<'_>) -> (Vec<ClassFile>, Result<Heritage, Name>) {
    let mut seen = FxHashSet::default();
    let mut chain = vec![own];
    while let Some(next) = chain.last().and_then(|file| file.superclass.clone()) {
        if let Some(heritage) = heritage(&next) {
            return (chain, Ok(heritage));
        }
        let is_cycle = !seen.insert(next.clone());
        if !is_cycle && let Some(file) = find(&next, lookup) {
            chain.push(file);
        } else {
            return (chain, Err(next));
        }
    }
    (chain, Ok(Heritage::default()))
}

/// The class that the chain passes to its base as one of the base's type arguments.
fn type_argument(chain: &[ClassFile], mut index: usize) -> Option<&str> {
    for file in chain.iter().rev() {
        match file.superclass_arguments.get(index)? {
            TypeArgument::Class(class) => return Some(class),
            TypeArgument::Parameter(own) => index = *own,
            // Pig takes an array class, though it has no type for it.
            TypeArgument::Other => return Some(""),
        }
    }
    None
}

fn source_path(file: &ClassFile) -> String {
    let (package, simple) = file.name.rsplit_once('.').unwrap_or(("", &file.name));
    let name = match &file.source_file {
        Some(name) => name.clone(),
        None => format!("{}.java", simple.split('$').next().unwrap_or(simple)),
    };
    if package.is_empty() { name } else { format!("{}/{name}", package.replace('.', "/")) }
}
