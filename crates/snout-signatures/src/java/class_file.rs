//! Reads one class file, without anything that the class inherits.

use std::sync::Arc;

use cafebabe::attributes::{AnnotationElementValue, AttributeData, AttributeInfo};
use cafebabe::descriptors::{FieldDescriptor, FieldType};
use cafebabe::{ClassAccessFlags, MethodAccessFlags, MethodInfo};
use snout_data::Name;

use super::generics::{TypeArgument, superclass_arguments};
use super::memory::{Memory, memory};
use super::{Constructor, Obstacle};

pub(super) struct ClassFile {
    pub name: Name,
    pub superclass: Option<Name>,
    pub superclass_arguments: Vec<TypeArgument>,
    pub interfaces: Vec<Name>,
    pub obstacle: Option<Obstacle>,
    pub constructors: Vec<Constructor>,
    /// The text of `@OutputSchema`.
    pub annotated_schema: Option<Arc<str>>,
    /// The class declares an `outputSchema` or a `getReturnType`.
    pub computes_output: bool,
    pub has_overloads: bool,
    pub memory: Option<Memory>,
    pub source_file: Option<String>,
}

impl ClassFile {
    pub(super) fn parse(bytes: &[u8]) -> Result<ClassFile, String> {
        let class = cafebabe::parse_class(bytes).map_err(|error| error.to_string())?;
        let declares = |name: &str, parameters: usize| {
            class.methods.iter().any(|method| method.name == name && method.descriptor.parameters.len() == parameters)
        };
        let obstacle = match class.access_flags {
            flags if flags.contains(ClassAccessFlags::ABSTRACT) => Some(Obstacle::Abstract),
            flags if !flags.contains(ClassAccessFlags::PUBLIC) => Some(Obstacle::NotPublic),
            _ => None,
        };
        let mut file = ClassFile {
            name: dotted(&class.this_class),
            superclass: class.super_class.as_deref().map(dotted),
            superclass_arguments: Vec::new(),
            interfaces: class.interfaces.iter().map(|name| dotted(name)).collect(),
            obstacle,
            constructors: class.methods.iter().filter_map(constructor).collect(),
            annotated_schema: class.attributes.iter().find_map(annotated_schema),
            computes_output: declares("outputSchema", 1) || declares("getReturnType", 0),
            has_overloads: declares("getArgToFuncMapping", 0),
            memory: memory(&class),
            source_file: None,
        };
        file.constructors.sort_by_key(|constructor| (constructor.is_variadic, constructor.parameters.len()));
        for attribute in &class.attributes {
            match &attribute.data {
                AttributeData::Signature(signature) => file.superclass_arguments = superclass_arguments(signature),
                AttributeData::SourceFile(name) => file.source_file = Some(name.to_string()),
                _ => {}
            }
        }
        Ok(file)
    }
}

fn dotted(name: &str) -> Name {
    name.replace('/', ".").into()
}

fn is_class(ty: &FieldDescriptor<'_>, name: &str, dimensions: u8) -> bool {
    ty.dimensions == dimensions && matches!(&ty.field_type, FieldType::Object(class) if &**class == name)
}

fn annotated_schema(attribute: &AttributeInfo<'_>) -> Option<Arc<str>> {
    let AttributeData::RuntimeVisibleAnnotations(annotations) = &attribute.data else { return None };
    let annotation =
        annotations.iter().find(|found| is_class(&found.type_descriptor, "org/apache/pig/builtin/OutputSchema", 0))?;
    match &annotation.elements.first()?.value {
        AnnotationElementValue::StringConstant(text) => Some(text.as_ref().into()),
        _ => None,
    }
}

fn constructor(method: &MethodInfo<'_>) -> Option<Constructor> {
    let types = &method.descriptor.parameters;
    let is_variadic = matches!(&types[..], [only] if is_class(only, "java/lang/String", 1));
    let takes_strings = is_variadic || types.iter().all(|ty| is_class(ty, "java/lang/String", 0));
    if method.name != "<init>" || !method.access_flags.contains(MethodAccessFlags::PUBLIC) || !takes_strings {
        return None;
    }
    let mut parameters = Vec::new();
    // Slot 0 holds `this`.
    for slot in 1..=types.len() {
        parameters.push(parameter_name(method, slot).unwrap_or_else(|| format!("argument{slot}").into()));
    }
    Some(Constructor { parameters, is_variadic })
}

/// Parameters keep their names where the compiler was asked for debugging information, as Maven and Gradle do.
fn parameter_name(method: &MethodInfo<'_>, slot: usize) -> Option<Name> {
    for attribute in &method.attributes {
        match &attribute.data {
            AttributeData::Code(code) if let Some(name) = local_variable_name(&code.attributes, slot) => {
                return Some(name);
            }
            AttributeData::MethodParameters(parameters)
                if let Some(parameter) = parameters.get(slot - 1)
                    && let Some(name) = &parameter.name =>
            {
                return Some(Name::new(name));
            }
            _ => {}
        }
    }
    None
}

fn local_variable_name(code_attributes: &[AttributeInfo<'_>], slot: usize) -> Option<Name> {
    for attribute in code_attributes {
        if let AttributeData::LocalVariableTable(locals) = &attribute.data
            && let Some(local) = locals.iter().find(|local| usize::from(local.index) == slot)
        {
            return Some(Name::new(&local.name));
        }
    }
    None
}
