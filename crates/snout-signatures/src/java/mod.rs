//! Java classes, as Pig sees them.

mod class_file;
mod generics;
mod hierarchy;
mod memory;
mod names;
mod pig_classes;
mod platform;
mod source;

pub use memory::Memory;
pub use names::{ClassNames, Member};
pub use platform::platform_result;
use snout_data::Name;
pub use source::{JavaDeclaration, declaration_in_source};

use crate::DeclaredOutput;

/// One class, with what it inherits.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct JavaClass {
    /// The full name, with `$` before a nested class.
    pub name: Name,
    pub roles: Vec<Role>,
    /// An ancestor that we cannot see, which may give the class any role.
    pub unseen_base: Option<Name>,
    pub obstacle: Option<Obstacle>,
    /// The constructors that a script can call, which are public and take only strings.
    pub constructors: Vec<Constructor>,
    /// A function's result.
    pub output: DeclaredOutput,
    /// The class has a `getArgToFuncMapping`, so Pig checks and casts its arguments and may call another class instead.
    pub has_overloads: bool,
    /// The class is a loader with a `getSchema`.
    pub has_own_schema: bool,
    /// How a function's result may depend on other rows than its own.
    pub memory: Option<Memory>,
    /// The path of its source below a source root, with `/` between the parts.
    pub source_path: Option<String>,
}

/// What a script can use a class for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Function,
    /// A FilterFunc, which is a function too.
    Filter,
    Loader,
    Storer,
    Comparator,
    /// It turns rows into a STREAM command's input, or its output into rows.
    Serializer,
}

impl Role {
    pub fn noun(self) -> &'static str {
        match self {
            Role::Function => "function",
            Role::Filter => "filter function",
            Role::Loader => "loader",
            Role::Storer => "storer",
            Role::Comparator => "comparator",
            Role::Serializer => "serializer",
        }
    }
}

/// Why Pig cannot make an instance of a class, whatever the arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Obstacle {
    Abstract,
    NotPublic,
    /// The class extends EvalFunc without a type argument.
    NoResultType,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Constructor {
    pub parameters: Vec<Name>,
    /// Its one parameter is an array, which takes one or more arguments.
    pub is_variadic: bool,
}

impl Constructor {
    /// See the conformance case udf-signatures/java-variadic-constructor-needs-an-argument.
    fn accepts(&self, arguments: usize) -> bool {
        if self.is_variadic { arguments > 0 } else { arguments == self.parameters.len() }
    }
}

impl JavaClass {
    /// A class that Java may be able to load but that snout cannot read. It may have any role and any constructor.
    pub fn unseen(name: Name) -> JavaClass {
        let constructor = |is_variadic| Constructor { parameters: Vec::new(), is_variadic };
        JavaClass {
            unseen_base: Some(name.clone()),
            name,
            roles: Vec::new(),
            obstacle: None,
            constructors: vec![constructor(false), constructor(true)],
            output: DeclaredOutput::Computed,
            has_overloads: true,
            has_own_schema: true,
            memory: None,
            source_path: None,
        }
    }

    pub fn may_be(&self, role: Role) -> bool {
        self.unseen_base.is_some() || self.roles.contains(&role)
    }

    pub fn has_constructor_for(&self, arguments: usize) -> bool {
        self.constructors.iter().any(|constructor| constructor.accepts(arguments))
    }

    /// The name without its package.
    pub fn simple_name(&self) -> &str {
        self.name.rsplit('.').next().unwrap_or(&self.name)
    }

    /// One line for each constructor, such as `Scale(factor)`.
    pub fn constructor_forms(&self) -> Vec<String> {
        let mut forms = Vec::new();
        for constructor in &self.constructors {
            let more = if constructor.is_variadic { ", ..." } else { "" };
            forms.push(format!("{}({}{more})", self.simple_name(), constructor.parameters.join(", ")));
        }
        forms
    }
}
