//! EvalFuncs, among which are the functions of Jython, JRuby, Groovy and Rhino.

use std::sync::Arc;

use snout_data::{Bag, Field, FieldName, Name, Type, Value};
use snout_functions::overload::{Choice, Overloads};

use super::session::{Handle, Session};
use crate::error::Blame;
use crate::wire::{field_from, schema_from, schema_value};
use crate::{Call, Error, Facts, Function, Interface, Signature};

struct JavaFunction {
    name: Name,
    handle: Handle,
    facts: Facts,
}

/// A caster or a comparator, which gives a value for each row as a function does.
struct Conversion {
    class: Name,
    handle: Handle,
}

impl Session {
    pub(crate) fn signature(self: &Arc<Self>, call: &Call<'_>) -> Result<Signature, Error> {
        let (handle, casts) = self.resolve(call)?;
        let reply = handle.tell("result")?;
        let mut result = reply.first().and_then(field_from).unwrap_or(Field::unnamed(Type::Bytearray));
        let stem = reply.last().map(Value::to_string).unwrap_or_default().to_lowercase();
        if is_numbered_name(&result, &stem) {
            result.name = FieldName::Numbered(stem.into());
        }
        Ok(Signature { casts, result })
    }

    pub(crate) fn function(self: &Arc<Self>, call: &Call<'_>) -> Result<Box<dyn Function>, Error> {
        let (handle, _) = self.resolve(call)?;
        let facts = Facts::read(&handle.tell("facts")?);
        Ok(Box::new(JavaFunction { name: call.name.into(), handle, facts }))
    }

    pub(crate) fn cast(
        self: &Arc<Self>,
        owner: Option<(&str, &[String])>,
        to: &Type,
        is_untyped: bool,
    ) -> Result<Box<dyn Function>, Error> {
        let (class, options) = owner.unwrap_or_default();
        let field = schema_value(Some(&[Field::unnamed(to.clone())]));
        let handle = self.make("cast", class, options, &[field, Value::Boolean(is_untyped)])?;
        let class = if class.is_empty() { format!("({})", to.keyword()).into() } else { class.into() };
        Ok(Box::new(Conversion { class, handle }))
    }

    pub(crate) fn comparator(
        self: &Arc<Self>,
        class: &str,
        key_column: Option<usize>,
    ) -> Result<Box<dyn Function>, Error> {
        let handle = self.make("comparator", class, &[], &[index_value(key_column)])?;
        Ok(Box::new(Conversion { class: class.into(), handle }))
    }

    /// Makes the function, or the one that its `getArgToFuncMapping` names for these arguments.
    fn resolve(self: &Arc<Self>, call: &Call<'_>) -> Result<(Handle, Vec<Option<Type>>), Error> {
        let Call { name, options, arguments } = *call;
        let handle = self.make("function", name, options, &[schema_value(arguments)])?;
        let reply = handle.tell("overloads")?;
        let [Value::Boolean(variadic), lists @ ..] = &reply[..] else { return Ok((handle, vec![])) };
        let candidates: Vec<Vec<Type>> = lists.iter().map(types_of_schema).collect();
        if candidates.is_empty() {
            return Ok((handle, vec![]));
        }
        let overloads = Overloads { candidates: &candidates, variadic: *variadic };
        let (index, casts) = match overloads.choose(arguments) {
            Ok(Choice::One { index, casts }) => (index, casts),
            Ok(Choice::Unseen { .. }) => return Err(Error::unavailable("the types of its arguments are not known")),
            Err(mismatch) => {
                let refusal = overloads.refusal(name, arguments, mismatch);
                return Err(Error { pig_error: refusal.pig_error, ..Error::failed(refusal.message) });
            }
        };
        let mut fields = arguments.unwrap_or_default().to_vec();
        for (field, cast) in fields.iter_mut().zip(&casts) {
            if let Some(ty) = cast {
                *field = field.with_type(ty.clone());
            }
        }
        handle.ask("choose", &[Value::Int(index as i32), schema_value(Some(&fields))])?;
        Ok((handle, casts))
    }
}

/// Whether a result is named as by `EvalFunc.getSchemaName`: the class in lower case, an argument's name, a counter.
fn is_numbered_name(result: &Field, lower_case_class: &str) -> bool {
    let Some(name) = result.name() else { return false };
    let Some(rest) = name.strip_prefix(lower_case_class) else { return false };
    rest.rsplit_once('_').is_some_and(|(_, counter)| counter.parse::<u32>().is_ok())
}

fn types_of_schema(schema: &Value) -> Vec<Type> {
    schema_from(schema).unwrap_or_default().iter().map(|field| field.ty.clone()).collect()
}

fn index_value(index: Option<usize>) -> Value {
    index.map_or(Value::Null, |index| Value::Int(index as i32))
}

impl Function for Conversion {
    fn call(&mut self, arguments: &Bag) -> Result<Vec<Value>, Error> {
        self.handle.ask_with_rows("call", arguments).blame(&self.class)
    }

    fn finish(&mut self) -> Result<(), Error> {
        self.handle.tell("finish").map(drop).blame(&self.class)
    }
}

impl Function for JavaFunction {
    fn facts(&self) -> Facts {
        self.facts.clone()
    }

    fn start(&mut self, interface: &Interface) -> Result<(), Error> {
        let (way, group_inputs) = match interface {
            Interface::Exec => ("exec", &[][..]),
            Interface::Algebraic(inputs) => ("algebraic", &inputs[..]),
            Interface::Accumulator(inputs) => ("accumulator", &inputs[..]),
        };
        let inputs = Value::Tuple(group_inputs.iter().copied().map(index_value).collect());
        let started = self.handle.ask("start", &[Value::Chararray(way.into()), inputs]);
        started.map(drop).blame(&self.name)
    }

    fn watch_variables(&mut self) -> Result<(), Error> {
        self.handle.tell("watch").map(drop).blame(&self.name)
    }

    fn has_changed_variables(&self) -> bool {
        // If the JVM is lost, the next call says so.
        matches!(self.handle.tell("changed").as_deref(), Ok([Value::Boolean(true)]))
    }

    fn end_input(&mut self) -> Result<(), Error> {
        self.handle.tell("end").map(drop).blame(&self.name)
    }

    fn call(&mut self, arguments: &Bag) -> Result<Vec<Value>, Error> {
        self.handle.ask_with_rows("call", arguments).blame(&self.name)
    }

    fn finish(&mut self) -> Result<(), Error> {
        self.handle.tell("finish").map(drop).blame(&self.name)
    }
}
