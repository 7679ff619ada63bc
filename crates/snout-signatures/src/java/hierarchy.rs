//! Follows a class up to Pig's own, and gathers what it inherits.

use rustc_hash::FxHashSet;
use snout_data::{Name, Type};

use super::class_file::ClassFile;
use super::generics::TypeArgument;
use super::pig_classes::{Heritage, ResultType, heritage, pig_type};
use super::{JavaClass, Obstacle, Role};
use crate::Output;

/// Gives the bytes of the class with a full name, from whichever jar holds it.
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
            output: Output::Computed,
            has_overloads: false,
            has_own_schema: false,
            source_path: Some(source_path(&own)),
        };
        let (chain, base) = superclasses(own, lookup);
        match base {
            Ok(base) => {
                class.inherit(base);
                class.settle_output(&chain, base.result);
            }
            Err(unseen) => class.hide_behind(unseen),
        }
        // No interface changes what a function returns, so those that we cannot see do no harm there.
        if !class.roles.contains(&Role::Function) {
            class.inherit_interfaces(chain.into_iter().flat_map(|file| file.interfaces).collect(), lookup);
        }
        Ok(class)
    }

    fn inherit(&mut self, heritage: Heritage) {
        let new: Vec<Role> = heritage.roles.iter().copied().filter(|role| !self.roles.contains(role)).collect();
        self.roles.extend(new);
        self.has_own_schema |= heritage.has_own_schema;
    }

    fn hide_behind(&mut self, unseen: Name) {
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
                    None => self.hide_behind(interface),
                }
            }
        }
    }

    fn settle_output(&mut self, chain: &[ClassFile], result: ResultType) {
        let returned = match result {
            ResultType::None => return,
            ResultType::Computed => return self.has_overloads = true,
            ResultType::Boolean => Some(Type::Boolean),
            ResultType::Argument(index) => match type_argument(chain, index) {
                Some(class) => pig_type(class),
                None => return self.obstacle = self.obstacle.or(Some(Obstacle::NoResultType)),
            },
        };
        self.has_overloads = chain.iter().any(|file| file.has_overloads);
        if !chain.iter().any(|file| file.computes_output) {
            // The annotation is not inherited.
            let annotated = chain[0].annotated_schema.clone().map(Output::Written);
            self.output = annotated.or(returned.map(Output::Type)).unwrap_or(Output::Computed);
        }
    }
}

fn find(class: &str, lookup: &mut Lookup<'_>) -> Option<ClassFile> {
    ClassFile::parse(&lookup(class)?).ok()
}

/// The class and its superclasses in turn, and then the first that is Pig's or Java's, or that we cannot see.
fn superclasses(own: ClassFile, lookup: &mut Lookup<'_>) -> (Vec<ClassFile>, Result<Heritage, Name>) {
    let mut seen = FxHashSet::default();
    let mut chain = vec![own];
    while let Some(next) = chain.last().and_then(|file| file.superclass.clone()) {
        if let Some(heritage) = heritage(&next) {
            return (chain, Ok(heritage));
        }
        match seen.insert(next.clone()).then(|| find(&next, lookup)).flatten() {
            Some(file) => chain.push(file),
            None => return (chain, Err(next)),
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
    let outermost = || format!("{}.java", simple.split('$').next().unwrap_or(simple));
    let name = file.source_file.clone().unwrap_or_else(outermost);
    if package.is_empty() { name } else { format!("{}/{name}", package.replace('.', "/")) }
}
