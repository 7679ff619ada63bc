//! One call that is being translated, and the ways to read its arguments.

use snout_data::{Type, Value};
use snout_functions::Function;
use snout_plan::{Call, Expr, ExprKind};

use crate::context::Context;
use crate::finding::{Refusal, Result};
use crate::python::{Py, f, pig};
use crate::scope::Scope;
use crate::{Blocker, expression, types};

pub(super) struct Site<'s, 'a> {
    pub cx: &'s mut Context<'a>,
    pub scope: &'s Scope,
    pub expr: &'s Expr,
    pub call: &'s Call,
    pub function: &'static Function,
}

impl<'s> Site<'s, '_> {
    /// `circumstance` follows the function's name, as in "with these arguments".
    pub(super) fn refusal(&self, circumstance: &str) -> Refusal {
        // A class that Pig picks for an overload has a name that the user has never seen.
        let name = match &self.call.written_name {
            Some(written) if !self.function.listed => written,
            _ => self.function.simple_name(),
        };
        let subject = format!("the function `{name}` {circumstance}");
        let message = format!("{} has no translation to Spark", subject.trim_end());
        Refusal::new(Blocker::Function(self.function.name().to_owned()), message)
    }

    pub(super) fn wrong_arguments(&self) -> Refusal {
        self.refusal("with these arguments")
    }

    pub(super) fn warn(&mut self, message: impl Into<String>) {
        self.cx.warn(Some(self.expr.range), message);
    }

    pub(super) fn count(&self) -> usize {
        self.call.arguments.len()
    }

    pub(super) fn has_open_range(&self) -> bool {
        self.call.arguments.iter().any(|argument| matches!(argument.kind, ExprKind::ColumnsFrom(_)))
    }

    pub(super) fn argument(&self, index: usize) -> Result<&'s Expr> {
        if self.has_open_range() {
            return Err(self.refusal("of the columns of a relation without a schema"));
        }
        self.call.arguments.get(index).ok_or_else(|| self.wrong_arguments())
    }

    pub(super) fn ty(&self, index: usize) -> Result<&'s Type> {
        Ok(&self.argument(index)?.ty)
    }

    pub(super) fn column(&mut self, index: usize) -> Result<Py> {
        let argument = self.argument(index)?;
        expression::translate(self.cx, self.scope, argument)
    }

    pub(super) fn column_as(&mut self, index: usize, ty: &Type) -> Result<Py> {
        let argument = self.argument(index)?;
        expression::translate_as(self.cx, self.scope, argument, ty)
    }

    /// An argument for a helper, which takes a Python string or number as a constant.
    pub(super) fn value(&mut self, index: usize) -> Result<Py> {
        Ok(self.column(index)?.or_value())
    }

    /// An argument, and the type that it has when the job runs.
    pub(super) fn revealed(&mut self, index: usize) -> Result<(Py, Type)> {
        let argument = self.argument(index)?;
        expression::reveal(self.cx, self.scope, argument)
    }

    /// An argument that Pig passes without a cast, if it is of the type when the job runs.
    pub(super) fn column_if(&mut self, index: usize, wanted: &Type) -> Result<Option<Py>> {
        if self.constant(index).is_some_and(|value| value.is_null()) {
            return Ok(Some(types::null(wanted)));
        }
        let (code, ty) = self.revealed(index)?;
        Ok((ty == *wanted).then_some(code))
    }

    /// The same, for a function that fails on another type.
    pub(super) fn column_of(&mut self, index: usize, wanted: &Type) -> Result<Py> {
        self.column_if(index, wanted)?.ok_or_else(|| self.wrong_arguments())
    }

    /// The text that Java's `toString` gives for an argument.
    pub(super) fn java_text(&mut self, index: usize) -> Result<Py> {
        Ok(java_text(self.column(index)?, self.ty(index)?))
    }

    /// A bag argument and its type.
    pub(super) fn bag(&mut self, index: usize) -> Result<(Py, &'s Type)> {
        match self.ty(index)? {
            ty @ Type::Bag(_) => Ok((self.column(index)?, ty)),
            ty if ty.is_untyped() => Ok((self.column_as(index, &Type::Bag(None))?, &Type::Bag(None))),
            _ => Err(self.wrong_arguments()),
        }
    }

    /// The value of a constant argument. Any parameter in it is then bound, unless the argument is translated too.
    pub(super) fn constant(&self, index: usize) -> Option<Value> {
        expression::constant_value(self.call.arguments.get(index)?)
    }

    pub(super) fn constant_int(&self, index: usize) -> Result<i32> {
        match self.constant(index) {
            Some(Value::Int(number)) => Ok(number),
            _ => Err(self.refusal(&format!("with an argument {} that is not a constant int", index + 1))),
        }
    }

    /// An argument that must be known before the job starts, such as a `"pattern"`.
    pub(super) fn constant_text(&self, index: usize, what: &str) -> Result<String> {
        let text = expression::folded_text(self.cx, self.argument(index)?);
        text.ok_or_else(|| self.refusal(&format!("with a {what} that is not a constant")))
    }

    /// Whether a DEFINE's first argument is `'true'`, if there is one.
    pub(super) fn flag(&self) -> Option<bool> {
        Some(self.call.options.first()?.eq_ignore_ascii_case("true"))
    }

    /// Calls one of Spark's functions with all the arguments.
    pub(super) fn spark(&mut self, name: &str) -> Result<Py> {
        let columns = (0..self.count().max(1)).map(|index| Ok(self.column(index)?.or_name()));
        Ok(f(name, columns.collect::<Result<Vec<_>>>()?))
    }

    /// Calls a helper with all the arguments.
    pub(super) fn helper(&mut self, name: &str) -> Result<Py> {
        Ok(pig(name, self.helper_arguments()?))
    }

    pub(super) fn helper_arguments(&mut self) -> Result<Vec<Py>> {
        let mut arguments = vec![self.column(0)?];
        for index in 1..self.count() {
            arguments.push(self.value(index)?);
        }
        Ok(arguments)
    }

    /// Gives a value of a type the call's declared type.
    pub(super) fn result(&mut self, code: Py, ty: &Type) -> Result<Py> {
        expression::convert(self.cx, code, ty, &self.expr.ty)
    }

    pub(super) fn null(&self) -> Py {
        types::null(&self.expr.ty)
    }
}

pub(super) fn java_text(code: Py, ty: &Type) -> Py {
    if types::contains(ty, &|ty| matches!(ty, Type::Map(_))) {
        return pig("java_text", [code, types::argument(ty)]);
    }
    expression::as_text(code, ty)
}

pub(super) fn cast(code: Py, ty: &Type) -> Py {
    code.method("cast", [types::argument(ty)])
}

/// `name=True`, if the flag is set.
pub(super) fn switch(name: &str, is_on: bool) -> Option<Py> {
    is_on.then(|| Py::keyword(name, Py::bool(true)))
}
