//! EvalFuncs, among which are the functions of Jython, JRuby, Groovy and Rhino.

use std::sync::Arc;

use snout_data::{Bag, Field, FieldName, Name, Type, Value};
use snout_functions::overload::{Choice, Overloads};

use super::session::{Handle, Session};
use crate::link::Links;
use crate::wire::{field_from, schema_from, schema_value};
use crate::{Call, Error, Function, Signature};

struct JavaFunction {
    name: Name,
    handle: Handle,
    _links: Links,
}

impl Session {
    pub(crate) fn signature(self: &Arc<Self>, call: &Call<'_>) -> Result<Signature, Error> {
        let (handle, casts) = self.resolve(call)?;
        let reply = handle.tell("result")?;
        let mut result = reply.first().and_then(field_from).unwrap_or(Field::unnamed(Type::Bytearray));
        // `getSchemaName` joins the class in lower case, an argument's name and a counter.
        let stem = reply.last().map(Value::to_string).unwrap_or_default().to_lowercase();
        let counter = result.name().and_then(|name| name.strip_prefix(&stem)?.rsplit_once('_'));
        if counter.is_some_and(|(_, counter)| counter.parse::<u32>().is_ok()) {
            result.name = FieldName::Numbered(stem.into());
        }
        Ok(Signature { casts, result })
    }

    pub(crate) fn function(self: &Arc<Self>, call: &Call<'_>, grouped: bool) -> Result<Box<dyn Function>, Error> {
        let (handle, _) = self.resolve(call)?;
        let mut links = Links::default();
        for file in handle.ask("start", |request| request.value(&Value::Boolean(grouped)))? {
            links.add(&self.setup, &file.to_string())?;
        }
        Ok(Box::new(JavaFunction { name: call.name.into(), handle, _links: links }))
    }

    /// Makes the function, or the one that its `getArgToFuncMapping` names for these arguments.
    fn resolve(self: &Arc<Self>, call: &Call<'_>) -> Result<(Handle, Vec<Option<Type>>), Error> {
        let Call { name, options, arguments } = *call;
        let handle = self.make("function", name, options, |request| request.value(&schema_value(arguments)))?;
        let reply = handle.tell("overloads")?;
        let [Value::Boolean(variadic), lists @ ..] = &reply[..] else { return Ok((handle, vec![])) };
        let types = |list: &Value| schema_from(list).unwrap_or_default().iter().map(|field| field.ty.clone()).collect();
        let candidates: Vec<Vec<Type>> = lists.iter().map(types).collect();
        if candidates.is_empty() {
            return Ok((handle, vec![]));
        }
        let overloads = Overloads { candidates: &candidates, variadic: *variadic };
        let (index, casts) = match overloads.choose(arguments) {
            Ok(Choice::One { index, casts }) => (index, casts),
            Ok(Choice::Hidden { .. }) => return Err(Error::unavailable("the types of its arguments are not known")),
            Err(mismatch) => {
                let refusal = overloads.refusal(name, arguments, mismatch);
                return Err(Error { pig_error: refusal.pig_error, ..Error::failed(refusal.message) });
            }
        };
        let cast = |(index, field): (usize, &Field)| match casts.get(index) {
            Some(Some(ty)) => field.with_type(ty.clone()),
            _ => field.clone(),
        };
        let fields: Vec<Field> = arguments.unwrap_or_default().iter().enumerate().map(cast).collect();
        handle.ask("choose", |request| request.value(&Value::Int(index as i32)).value(&schema_value(Some(&fields))))?;
        Ok((handle, casts))
    }
}

impl Function for JavaFunction {
    fn call(&mut self, arguments: &Bag) -> Result<Vec<Value>, Error> {
        self.handle.ask("call", |request| request.rows(arguments.rows())).map_err(|error| error.of(&self.name))
    }

    fn finish(&mut self) -> Result<(), Error> {
        self.handle.tell("finish").map(drop).map_err(|error| error.of(&self.name))
    }
}
