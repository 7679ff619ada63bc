//! Calls of the user's own functions and of Java's methods, and the use of the user's classes.

use std::sync::Arc;

use snout_data::{Field, FieldName, Name, Type, Unseen};
use snout_functions::Function;
use snout_plan as plan;
use snout_signatures::{DeclaredOutput, JavaClass, Obstacle, Role, platform_result};
use snout_syntax::{Code, Diagnostic, TextRange, ast};

use super::calls::{call, cast_all, fields_of};
use super::missing_class::suggest;
use super::{Checker, Class, ClassKind, Scope, Target, Typed};
use crate::wording::count;
use crate::{CallQuestion, Computed};

/// A call that only a host can run.
struct Hosted<'a> {
    function: plan::Class<Function>,
    /// The name under which a host finds it.
    name: Name,
    options: &'a [String],
    /// The result, if it is known without the host.
    known: Option<Field>,
}

impl Checker<'_> {
    pub(super) fn user_call(
        &mut self,
        name: &ast::Name,
        class: &Class,
        arguments: Vec<Typed>,
        range: TextRange,
    ) -> Typed {
        let options = class.options.as_deref().unwrap_or_default();
        if !self.admit(name, class, Role::Function, options.len()) {
            return Typed::mistake(range);
        }
        self.refer(name.range, Target::UserFunction(class.name.clone()));
        // A result is settled if a host could neither improve on it nor refuse the call.
        let (known, is_settled) = match &class.kind {
            ClassKind::Script(output) => (self.declared_result(output, name), *output != DeclaredOutput::Computed),
            ClassKind::Java(java) if java.has_overloads => (None, false),
            // A constructor may refuse its arguments. See udf-signatures/java-constructor-refuses-its-argument.
            ClassKind::Java(java) => (
                self.declared_result(&java.output, name),
                java.output != DeclaredOutput::Computed && options.is_empty(),
            ),
            ClassKind::Unseen { result: Some(text) } => {
                let declared = self.schema_in_text(text, name.range);
                match &declared[..] {
                    [only] => (Some(only.clone()), true),
                    _ => (Some(Field::unnamed(Type::Tuple(Some(declared)))), true),
                }
            }
            _ => (Some(self.unseen_result(&class.name, Unseen::Function, name.range)), true),
        };
        let function = plan::Class::User(class.name.clone());
        match known {
            Some(result) if is_settled || result.ty.unseen_cause().is_some() => {
                call(function, options, arguments, result, range)
            }
            known => self.hosted(Hosted { function, name: class.name.clone(), options, known }, arguments, range),
        }
    }

    fn unseen_result(&mut self, function: &Name, cause: fn(Name) -> Unseen, at: TextRange) -> Field {
        if let Some(cause) = self.placeholder(function) {
            return Field::unseen(cause);
        }
        let cause = Arc::new(cause(function.clone()));
        self.out.unseen.push((cause.clone(), at));
        Field::unseen(cause)
    }

    /// The result that a function declares, or `None` if only running its code can tell.
    fn declared_result(&mut self, output: &DeclaredOutput, name: &ast::Name) -> Option<Field> {
        let schema = match output {
            DeclaredOutput::Computed => return None,
            DeclaredOutput::Type(ty) => return Some(Field::unnamed(ty.clone())),
            DeclaredOutput::Written(text) => self.schema_in_text(text, name.range),
        };
        // See the conformance case udf-jython/output-schema-with-several-fields.
        if schema.unseen_columns().is_none() {
            if let [only] = &schema[..] {
                return Some(only.clone());
            }
            let message =
                format!("the schema of `{}` has {}, but must be one", name.text, count(schema.len(), "field"));
            let note = format!("a function returns several values as a tuple: `t:({})`", schema.columns());
            self.fault(Diagnostic::error(Code::BadSchema, name.range, message).note(note));
        }
        Some(Field::unseen(super::mistake()))
    }

    /// Takes the host's answer if there is one, and otherwise asks for it.
    fn hosted(&mut self, hosted: Hosted<'_>, mut arguments: Vec<Typed>, range: TextRange) -> Typed {
        let Hosted { function, name, options, mut known } = hosted;
        let question =
            CallQuestion { function: name.clone(), options: options.to_vec(), arguments: fields_of(&arguments) };
        let obstacle = self.unseen_part(&question);
        match self.inputs.answer_to(&question) {
            Some(Computed::Result { casts, field }) => {
                (arguments, known) = (cast_all(arguments, casts), Some(field.clone()));
            }
            Some(Computed::Failed(_)) if known.is_some() => {}
            Some(other) => match other.complaint(&format!("setting up `{name}`"), range) {
                Some(diagnostic) if diagnostic.is_error() => {
                    self.fault(diagnostic);
                    return Typed::mistake(range);
                }
                Some(warning) => self.refuse(warning),
                None => {}
            },
            None if obstacle.is_none() && !self.out.questions.contains(&question) => self.out.questions.push(question),
            None => {}
        }
        let result = match (known, obstacle) {
            (Some(known), _) => known,
            (None, Some(cause)) => Field::unseen(cause),
            (None, None) => self.unseen_result(&name, Unseen::Code, range),
        };
        call(function, options, arguments, result, range)
    }

    /// Why a host cannot be asked a question, if part of the question is unseen.
    fn unseen_part(&self, question: &CallQuestion) -> Option<Arc<Unseen>> {
        for text in question.options.iter().map(String::as_str).chain([question.function.as_str()]) {
            if let Some(cause) = self.placeholder(text) {
                return Some(cause);
            }
        }
        for argument in question.arguments.iter().flatten() {
            if let FieldName::Unseen(cause) = &argument.name {
                return Some(cause.clone());
            }
            if let Some(cause) = argument.ty.unseen_within() {
                return Some(cause.clone());
            }
        }
        None
    }

    /// A call of a built-in that hands over to other Java code, such as a dynamic invoker.
    pub(super) fn bridge(
        &mut self,
        function: &'static Function,
        options: &[String],
        arguments: Vec<Typed>,
        result: Field,
        range: TextRange,
    ) -> Typed {
        let known = match (function.role, options) {
            (Some(snout_functions::Role::InvokerGenerator), [class, method, parameters]) => {
                let first = parameters.split(',').next().unwrap_or_default();
                let first = Type::SIMPLE.into_iter().find(|ty| ty.keyword() == first);
                platform_result(Some(class), method, first.as_ref()).map(Field::unnamed)
            }
            _ => result.ty.unseen_cause().is_none().then_some(result),
        };
        let hosted = Hosted { function: plan::Class::Bundled(function), name: function.name().into(), options, known };
        self.hosted(hosted, arguments, range)
    }

    pub(super) fn invoke(
        &mut self,
        receiver: Option<&ast::Expr>,
        method: &ast::Name,
        arguments: &[ast::Expr],
        range: TextRange,
        scope: &Scope,
    ) -> Typed {
        let arguments = self.expand_all(receiver.into_iter().chain(arguments), scope);
        let (class, own) = crate::environment::split(&method.text);
        let class = receiver.is_none().then_some(class);
        let known = platform_result(class, own, arguments.first().map(Typed::ty)).map(Field::unnamed);
        let name = plan::invocation(&method.text, receiver.is_some());
        self.hosted(Hosted { function: plan::Class::User(name.clone()), name, options: &[], known }, arguments, range)
    }

    /// Returns whether Pig can use a class of the user's in a role, with this many arguments for its constructor.
    /// If it cannot, that is reported.
    pub(super) fn admit(&mut self, name: &ast::Name, class: &Class, role: Role, options: usize) -> bool {
        let java = match &class.kind {
            ClassKind::Java(java) if java.may_be(role) => java,
            ClassKind::Script(_) if role == Role::Function => return true,
            ClassKind::Unseen { .. } => {
                self.warn_if_not_found(name, class);
                return true;
            }
            _ => {
                self.wrong_class(name, class, &format!("a {}", role.noun()));
                return false;
            }
        };
        // Pig makes a comparator or serializer only when the job runs.
        if matches!(role, Role::Comparator | Role::Serializer) {
            return true;
        }
        let Some(problem) = construction_problem(java, options, name.range) else { return true };
        self.refuse(problem);
        false
    }

    /// Warns of a name that is missing from the registered file where it seems to belong.
    fn warn_if_not_found(&mut self, name: &ast::Name, class: &Class) {
        let Some(search) = &class.search else { return };
        let diagnostic = Diagnostic::warning(Code::UnknownFunction, name.range, search.outcome.clone());
        let diagnostic = diagnostic.note("Pig refuses this unless it finds such a class elsewhere").pig_error(1070);
        self.refuse(suggest(diagnostic, name, class, search.meant.as_deref()));
    }
}

fn construction_problem(class: &JavaClass, options: usize, at: TextRange) -> Option<Diagnostic<TextRange>> {
    let error = |problem: &str| Diagnostic::error(Code::UnusableClass, at, format!("`{}` {problem}", class.name));
    Some(match class.obstacle {
        Some(Obstacle::Abstract) => error("is abstract"),
        Some(Obstacle::NotPublic) => error("is not public"),
        Some(Obstacle::NoResultType) => {
            error("does not say what it returns").note("it must extend, for example, `EvalFunc<String>`")
        }
        None if class.has_constructor_for(options) => return None,
        None if class.constructors.is_empty() => error("has no public constructor that takes only strings"),
        None => {
            let message = format!("`{}` has no constructor that takes {}", class.name, count(options, "argument"));
            let forms = format!("it has `{}`", class.constructor_forms().join("` and `"));
            Diagnostic::error(Code::BadArguments, at, message).note(forms)
        }
    })
}
