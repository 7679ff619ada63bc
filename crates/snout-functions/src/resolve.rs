//! Checks a call and gives its result's name and type.

use std::sync::Arc;

use snout_data::{Field, FieldName, Type, Unseen};

use crate::overload::{Choice, Overloads};
use crate::{Function, function, signature};

/// A call that has passed the type check.
#[derive(Clone, Debug)]
pub struct Resolved {
    /// The class that Pig picks among the overloads.
    pub function: &'static Function,
    /// For each argument, the type that it must be cast to first. Empty where nothing is cast.
    pub casts: Vec<Option<Type>>,
    pub result: Field,
    /// The result's type before the overload is picked, which is what an AS is compared with.
    pub early_type: Type,
}

/// Why Pig would refuse a call.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Refusal {
    pub message: String,
    pub pig_error: Option<u16>,
}

/// What a rule for a function's result sees.
pub(crate) struct Call<'a> {
    pub(crate) function: &'static Function,
    pub(crate) options: &'a [String],
    pub(crate) arguments: Option<&'a [Field]>,
}

impl<'a> Call<'a> {
    /// The arguments, for a function that Pig refuses when it cannot count them.
    pub(crate) fn counted(&self) -> Result<&'a [Field], String> {
        self.arguments.ok_or_else(|| "needs to know its arguments, but the input has no schema".into())
    }

    /// The cause of unseen columns among the arguments, which keep snout from counting them.
    pub(crate) fn unseen_columns(&self) -> Option<&'a Arc<Unseen>> {
        self.arguments?.iter().find(|field| matches!(field.ty, Type::UnseenColumns(_)))?.ty.unseen_cause()
    }

    /// A result that Pig names after the class, with a running number.
    pub(crate) fn numbered(&self, ty: Type) -> Field {
        Field { name: FieldName::Numbered(self.function.class.to_lowercase().into()), ty }
    }

    /// The result of a function whose type only Java can tell.
    pub(crate) fn unseen(&self) -> Result<Field, String> {
        Ok(Field::unseen(Arc::new(Unseen::Function(self.function.name().into()))))
    }
}

impl Function {
    /// Checks a call, picks the overload, and gives the result's name and type.
    ///
    /// `arguments` is `None` where their number is unknown to Pig itself. An unseen type among them is never
    /// refused, and makes the result unseen only where the result depends on it.
    pub fn resolve(&'static self, options: &[String], arguments: Option<&[Field]>) -> Result<Resolved, Refusal> {
        self.check_constructor(options)?;
        // Pig asks for the result before it has cast anything, and again afterwards.
        let own_form = self.delegates.iter().position(|delegate| delegate.is_empty()).unwrap_or(0);
        let uncast_result = self.result_of(own_form, options, arguments)?;
        let early_type = uncast_result.ty.clone();
        if !self.typed {
            return Ok(Resolved { function: self, casts: Vec::new(), result: uncast_result, early_type });
        }
        let candidates: Vec<Vec<Type>> = self.signatures.iter().map(|form| signature::parameters(form)).collect();
        let overloads = Overloads { candidates: &candidates, variadic: signature::is_variadic(self.signatures[0]) };
        match overloads.choose(arguments) {
            Err(mismatch) => Err(overloads.refusal(self.simple_name(), arguments, mismatch)),
            Ok(Choice::One { index, casts }) => {
                let function = self.delegate(index);
                function.check_constructor(options)?;
                let cast_arguments = arguments.map(|arguments| after_casts(arguments, &casts));
                let form = if function == self { index } else { 0 };
                let mut result = function.result_of(form, options, cast_arguments.as_deref())?;
                if let (FieldName::Numbered(_), Some(name)) = (&uncast_result.name, result.name()) {
                    result.name = FieldName::Late(name.clone());
                }
                Ok(Resolved { function, casts, result, early_type })
            }
            Ok(Choice::Unseen { possible, cause }) => {
                let mut result = self.result_of(possible[0], options, arguments)?;
                for &other in &possible[1..] {
                    if !matches!(self.result_of(other, options, arguments), Ok(other) if other.ty == result.ty) {
                        result.ty = Type::Unseen(cause);
                        break;
                    }
                }
                Ok(Resolved { function: self, casts: Vec::new(), result, early_type })
            }
        }
    }

    /// The class that Pig runs for one of the signatures.
    fn delegate(&'static self, form: usize) -> &'static Function {
        match self.delegates[form] {
            "" => self,
            name => function(&format!("{}{name}", self.package())).unwrap_or(self),
        }
    }

    fn result_of(
        &'static self,
        form: usize,
        options: &[String],
        arguments: Option<&[Field]>,
    ) -> Result<Field, Refusal> {
        let call = Call { function: self, options, arguments };
        match self.result {
            Some(rule) => rule(&call).map_err(|reason| self.refuses(&reason)),
            None if self.numbered => Ok(call.numbered(signature::result(self.signatures[form]))),
            None => Ok(Field::unnamed(signature::result(self.signatures[form]))),
        }
    }

    fn check_constructor(&self, options: &[String]) -> Result<(), Refusal> {
        let (least, most) = self.option_counts;
        if (least..=most).contains(&options.len()) {
            let Some(check) = self.check_options else { return Ok(()) };
            return check(options).map_err(|reason| self.refuses(&reason));
        }
        let allowed = match (least, most) {
            (0, 0) => "no arguments".to_owned(),
            (0, 1) => "at most 1 argument".to_owned(),
            (1, 1) => "1 argument".to_owned(),
            (0, _) => format!("at most {most} arguments"),
            (_, usize::MAX) => format!("{least} or more arguments"),
            _ if least == most => format!("{least} arguments"),
            _ => format!("{least} to {most} arguments"),
        };
        Err(self.refuses(&match options.len() {
            0 => format!("must first be given {allowed} in a DEFINE"),
            given => format!("takes {allowed} in a DEFINE, but has {given}"),
        }))
    }

    fn refuses(&self, reason: &str) -> Refusal {
        Refusal { message: format!("`{}` {reason}", self.simple_name()), pig_error: None }
    }
}

fn after_casts(arguments: &[Field], casts: &[Option<Type>]) -> Vec<Field> {
    let mut fields = arguments.to_vec();
    for (field, cast) in fields.iter_mut().zip(casts) {
        if let Some(ty) = cast {
            *field = field.with_type(ty.clone());
        }
    }
    fields
}

#[cfg(test)]
mod tests {
    use crate::{functions, signature};

    #[test]
    fn each_overload_names_a_class_with_the_same_result() {
        for function in functions() {
            for (form, name) in function.delegates.iter().enumerate().filter(|(_, name)| !name.is_empty()) {
                let delegate = function.delegate(form);
                assert_eq!(delegate.simple_name(), *name);
                assert_eq!(
                    signature::result(delegate.signatures[0]),
                    signature::result(function.signatures[form]),
                    "{name}"
                );
            }
        }
    }
}
