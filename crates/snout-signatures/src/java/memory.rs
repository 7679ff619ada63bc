//! Reads from a function's bytecode whether its result for one row may depend on other rows.
//!
//! It looks for counters, previous values and sets of seen values. A cache or a value that is set up once is not memory.

use cafebabe::attributes::AttributeData;
use cafebabe::bytecode::Opcode;
use cafebabe::constant_pool::MemberRef;
use cafebabe::{ClassFile, MethodInfo};
use snout_data::Name;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Memory {
    /// `exec` reads what an earlier call has left in this field.
    Field(Name),
    /// The function asks for one more call after the last row.
    EndOfInput,
}

/// Each instruction has its offset in the method.
type Code<'c, 'a> = &'c [(usize, Opcode<'a>)];

pub(super) fn memory(class: &ClassFile<'_>) -> Option<Memory> {
    let named = |name: &'static str| class.methods.iter().filter(move |method| method.name == name);
    let says_no = |code: Code<'_, '_>| matches!(code, [(_, Opcode::Iconst0), (_, Opcode::Ireturn)]);
    if named("needEndOfAllInputProcessing").any(|method| !says_no(code_of(method))) {
        return Some(Memory::EndOfInput);
    }
    // An accumulator's fields hold one group, and are cleared after it.
    if named("accumulate").next().is_some() {
        return None;
    }
    let mut reached: Vec<&MethodInfo<'_>> = named("exec").collect();
    let mut next = 0;
    while let Some(code) = reached.get(next).map(|method| code_of(method)) {
        next += 1;
        for method in class.methods.iter().filter(|method| calls(code, &class.this_class, method)) {
            if !reached.iter().any(|known| std::ptr::eq(*known, method)) {
                reached.push(method);
            }
        }
    }
    let methods: Vec<Code<'_, '_>> = reached.into_iter().map(code_of).collect();
    let remembered = class.fields.iter().find(|field| is_remembered(&field.name, &methods))?;
    Some(Memory::Field(Name::new(&remembered.name)))
}

fn code_of<'c, 'a>(method: &'c MethodInfo<'a>) -> Code<'c, 'a> {
    for attribute in &method.attributes {
        if let AttributeData::Code(code) = &attribute.data
            && let Some(bytecode) = &code.bytecode
        {
            return &bytecode.opcodes;
        }
    }
    &[]
}

fn calls(code: Code<'_, '_>, class: &str, method: &MethodInfo<'_>) -> bool {
    let is_the_method = |it: &MemberRef<'_>| it.class_name == class && it.name_and_type.name == method.name;
    method.name != "<init>" && code.iter().any(|(_, opcode)| called(opcode).is_some_and(is_the_method))
}

fn called<'c, 'a>(opcode: &'c Opcode<'a>) -> Option<&'c MemberRef<'a>> {
    match opcode {
        Opcode::Invokevirtual(method)
        | Opcode::Invokespecial(method)
        | Opcode::Invokestatic(method)
        | Opcode::Invokeinterface(method, _) => Some(method),
        _ => None,
    }
}

fn reads(opcode: &Opcode<'_>, field: &str) -> bool {
    matches!(opcode, Opcode::Getfield(it) | Opcode::Getstatic(it) if it.name_and_type.name == field)
}

fn writes(opcode: &Opcode<'_>, field: &str) -> bool {
    matches!(opcode, Opcode::Putfield(it) | Opcode::Putstatic(it) if it.name_and_type.name == field)
}

fn is_remembered(field: &str, methods: &[Code<'_, '_>]) -> bool {
    let is_assigned = methods.iter().flat_map(|code| *code).any(|(_, opcode)| writes(opcode, field));
    methods.iter().any(|code| if is_assigned { is_updated(field, code) } else { is_added_to(field, code) })
}

/// Whether a method reads a field before it writes it, other than to see whether it has been set up.
fn is_updated(field: &str, code: Code<'_, '_>) -> bool {
    let first_read = code.iter().position(|(_, opcode)| reads(opcode, field));
    let first_write = code.iter().position(|(_, opcode)| writes(opcode, field));
    let (Some(read), Some(write)) = (first_read, first_write) else { return false };
    if write < read {
        return false;
    }
    match &code[read + 1..] {
        [(offset, Opcode::Ifnonnull(jump) | Opcode::Ifne(jump) | Opcode::Ifeq(jump)), ..]
            if offset.saturating_add_signed(*jump as isize) > code[write].0 =>
        {
            false
        }
        [(_, Opcode::Ifnull(_) | Opcode::Ifeq(_)), (_, Opcode::Return), ..] => false,
        _ => true,
    }
}

/// Whether a method adds to a set or an atomic counter in a field, and does not clear it.
fn is_added_to(field: &str, code: Code<'_, '_>) -> bool {
    let Some(read) = code.iter().position(|(_, opcode)| reads(opcode, field)) else { return false };
    let (Opcode::Getfield(held) | Opcode::Getstatic(held)) = &code[read].1 else { return false };
    let ty = &held.name_and_type.descriptor;
    if !ty.starts_with("Ljava/util/") || !(ty.ends_with("Set;") || ty.contains("/Atomic")) {
        return false;
    }
    let changes = |names: &[&str]| {
        let mut methods = code[read..].iter().filter_map(|(_, opcode)| called(opcode));
        methods.any(|method| ty.contains(&*method.class_name) && names.contains(&&*method.name_and_type.name))
    };
    changes(&["add", "addAndGet", "getAndAdd", "getAndIncrement", "incrementAndGet"]) && !changes(&["clear"])
}
