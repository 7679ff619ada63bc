//! Calls of functions, and the tuples, bags and maps that Pig builds with calls.

use std::sync::Arc;

use smallvec::SmallVec;
use snout_data::{Field, Type, Unseen};
use snout_functions::{Function, Refusal, Role};
use snout_plan::{self as plan, ExprForm, ExprKind};
use snout_syntax::{Code, Diagnostic, TextRange, ast};

use super::{Checker, ClassKind, Reach, Scope, Target, Typed};

impl Checker<'_> {
    pub(super) fn call(&mut self, name: &ast::Name, arguments: &[ast::Expr], range: TextRange, scope: &Scope) -> Typed {
        let arguments = self.expand_all(arguments, scope);
        let Some(class) = self.inputs.class(&name.text) else { return Typed::mistake(range) };
        let options = class.options.as_deref().unwrap_or_default();
        let mut value = match &class.kind {
            ClassKind::Function(function) => {
                self.refer(name.range, Target::Function(function));
                self.apply(function, options, arguments, range, scope)
            }
            ClassKind::Unseen { .. } | ClassKind::Java(_) | ClassKind::Script(_) => {
                self.user_call(name, class, arguments, range)
            }
            ClassKind::Missing => {
                self.missing_class(name, class, "function", snout_functions::functions().map(Function::name));
                Typed::mistake(range)
            }
            ClassKind::Storage(_) | ClassKind::Other => {
                self.wrong_class(name, class, "a function");
                Typed::mistake(range)
            }
        };
        if let ExprKind::Call(call) = &mut value.expr.kind {
            call.written_name = Some(name.text.clone());
        }
        value
    }

    pub(super) fn construct(
        &mut self,
        kind: ast::Collection,
        items: &[ast::Expr],
        range: TextRange,
        scope: &Scope,
    ) -> Typed {
        let items = self.expand_all(items, scope);
        let role = match kind {
            ast::Collection::Tuple => Role::ToTuple,
            ast::Collection::Bag => Role::ToBag,
            ast::Collection::Map => Role::ToMap,
        };
        self.apply(role.function(), &[], items, range, scope).written_as(ExprForm::Collection)
    }

    fn apply(
        &mut self,
        function: &'static Function,
        options: &[String],
        arguments: Vec<Typed>,
        range: TextRange,
        scope: &Scope,
    ) -> Typed {
        let resolved = match function.resolve(options, fields_of(&arguments).as_deref()) {
            Ok(resolved) => resolved,
            Err(_) if any_has_placeholder(options) => {
                return Typed::unchecked(Arc::new(Unseen::Function(function.name().into())), range);
            }
            Err(refusal) => {
                let refusal = refused(Code::BadArguments, refusal, range);
                self.fault(self.point_to_bags(refusal, function, options, &arguments, scope));
                return Typed::mistake(range);
            }
        };
        let early_from_arguments = early_result(function, options, &arguments);
        self.check_constants(resolved.function, &arguments);
        let arguments = cast_all(arguments, &resolved.casts);
        if !function.is_runnable()
            && (is_unseen_result_of(function, &resolved.result.ty) || function.role == Some(Role::InvokeFor))
        {
            return self.bridge(function, options, arguments, resolved.result, range);
        }
        let result = call(plan::Class::Bundled(resolved.function), options, arguments, resolved.result, range);
        match early_from_arguments {
            None => result.with_early_type(resolved.early_type),
            early => result.with_early(early),
        }
    }

    fn check_constants(&mut self, function: &Function, arguments: &[Typed]) {
        let constants = arguments.iter().map(|argument| match &argument.expr.kind {
            ExprKind::Constant(value) => Some(value),
            _ => None,
        });
        let Some(caution) = function.caution(&constants.collect::<SmallVec<[_; 4]>>()) else { return };
        let mut warning = Diagnostic::warning(caution.code, arguments[caution.argument].expr.range, caution.message);
        warning.notes.extend(caution.advice.map(str::to_owned));
        self.report(warning, Reach::Nothing);
    }
}

/// The result of TOTUPLE and its like follows the early types of the arguments, if any argument has one.
fn early_result(function: &'static Function, options: &[String], arguments: &[Typed]) -> Option<Type> {
    if arguments.iter().all(|argument| argument.early.is_none()) {
        return None;
    }
    let fields: Vec<Field> = arguments.iter().map(Typed::early_field).collect();
    Some(function.resolve(options, Some(&fields)).ok()?.early_type)
}

/// Whether a result is unseen because of the function itself, and not because of its arguments.
fn is_unseen_result_of(function: &Function, result: &Type) -> bool {
    let Some(cause) = result.unseen_cause() else { return false };
    matches!(&**cause, Unseen::Function(name) if name == function.name())
}

pub(super) fn any_has_placeholder(options: &[String]) -> bool {
    options.iter().any(|option| ast::placeholder_in(option).is_some())
}

pub(crate) fn refused(code: Code, refusal: Refusal, at: TextRange) -> Diagnostic<TextRange> {
    let mut lines = refusal.message.lines();
    let diagnostic = Diagnostic::error(code, at, lines.next().unwrap_or_default());
    Diagnostic { pig_error: refusal.pig_error, notes: lines.map(str::to_owned).collect(), ..diagnostic }
}

pub(super) fn call(
    function: plan::Class<Function>,
    options: &[String],
    arguments: Vec<Typed>,
    result: Field,
    range: TextRange,
) -> Typed {
    let fields = fields_of(&arguments);
    let arguments = arguments.into_iter().map(Typed::into_expr).collect();
    let call = plan::Call { function, written_name: None, options: options.to_vec(), arguments, fields };
    Typed::new(ExprKind::Call(Box::new(call)), result, range)
}

/// Casts each argument for which `casts` has a type. There may be fewer casts than arguments.
pub(super) fn cast_all(arguments: Vec<Typed>, casts: &[Option<Type>]) -> Vec<Typed> {
    let mut converted = Vec::with_capacity(arguments.len());
    for (index, argument) in arguments.into_iter().enumerate() {
        converted.push(match casts.get(index) {
            Some(Some(ty)) => argument.cast(ty),
            _ => argument,
        });
    }
    converted
}

/// The arguments' names and types, or `None` if Pig cannot count the arguments.
pub(super) fn fields_of(arguments: &[Typed]) -> Option<Vec<Field>> {
    if arguments.iter().any(|argument| matches!(argument.expr.kind, ExprKind::ColumnsFrom(_))) {
        return None;
    }
    Some(arguments.iter().map(Typed::field).collect())
}
