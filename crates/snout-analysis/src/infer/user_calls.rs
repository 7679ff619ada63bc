//! Calls of the user's own functions and of Java's methods, and the use of the user's classes.

use std::sync::Arc;

use snout_data::{Field, FieldName, Name, Type, Unseen};
use snout_functions::Function;
use snout_plan as plan;
use snout_signatures::{JavaClass, Obstacle, Output, Role, platform_result};
use snout_syntax::{Code, Diagnostic, TextRange, ast};

use super::calls::{call, cast_all, fields_of};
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
        let (known, is_settled) = match &class.kind {
            ClassKind::Script(output) => (self.output(output, name), *output != Output::Computed),
            ClassKind::Java(java) if java.has_overloads => (None, false),
            // A constructor may refuse its arguments.
            ClassKind::Java(java) => {
                (self.output(&java.output, name), java.output != Output::Computed && options.is_empty())
            }
            ClassKind::Unseen { result: Some(text) } => {
                let declared = self.schema_in_text(text, name.range);
                let only = (declared.len() == 1).then(|| declared[0].clone());
                (only.or_else(|| Some(Field::unnamed(Type::Tuple(Some(declared))))), true)
            }
            _ => (Some(self.hidden_result(&class.name, Unseen::Function, name.range)), true),
        };
        let function = plan::Class::User(class.name.clone());
        match known {
            Some(result) if is_settled || result.ty.unseen_cause().is_some() => {
                call(function, options, arguments, result, range)
            }
            known => self.hosted(Hosted { function, name: class.name.clone(), options, known }, arguments, range),
        }
    }

    fn hidden_result(&mut self, function: &Name, cause: fn(Name) -> Unseen, at: TextRange) -> Field {
        Field::unseen(self.placeholder(function).unwrap_or_else(|| {
            let cause = Arc::new(cause(function.clone()));
            self.out.unseen.push((cause.clone(), at));
            cause
        }))
    }

    fn output(&mut self, output: &Output, name: &ast::Name) -> Option<Field> {
        let schema = match output {
            Output::Computed => return None,
            Output::Type(ty) => return Some(Field::unnamed(ty.clone())),
            Output::Written(text) => self.schema_in_text(text, name.range),
        };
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
        let obstacle = self.hidden_part(&question);
        match self.inputs.computed.iter().find(|(asked, _)| *asked == question) {
            Some((_, Computed::Result { casts, field })) => {
                (arguments, known) = (cast_all(arguments, casts), Some(field.clone()));
            }
            Some((_, Computed::Failed(_))) if known.is_some() => {}
            Some((_, other)) => match other.complaint(&format!("setting up `{name}`"), range) {
                Some(diagnostic) if diagnostic.is_error() => {
                    self.fault(diagnostic);
                    return Typed::mistake(range);
                }
                warning => warning.into_iter().for_each(|warning| self.refuse(warning)),
            },
            None if obstacle.is_none() && !self.out.questions.contains(&question) => self.out.questions.push(question),
            None => {}
        }
        let result = known.or(obstacle.map(Field::unseen));
        let result = result.unwrap_or_else(|| self.hidden_result(&name, Unseen::Code, range));
        call(function, options, arguments, result, range)
    }

    /// What keeps a question from being put.
    fn hidden_part(&self, question: &CallQuestion) -> Option<Arc<Unseen>> {
        let in_argument = |field: &Field| match &field.name {
            FieldName::Unseen(cause) => Some(cause.clone()),
            _ => field.ty.unseen_within().cloned(),
        };
        let mut texts = question.options.iter().map(String::as_str).chain([question.function.as_str()]);
        texts
            .find_map(|text| self.placeholder(text))
            .or_else(|| question.arguments.iter().flatten().find_map(in_argument))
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
        let known = match (function.name(), options) {
            ("InvokerGenerator", [class, method, parameters]) => {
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
        let class = Some(class).filter(|_| receiver.is_none());
        let known = platform_result(class, own, arguments.first().map(Typed::ty)).map(Field::unnamed);
        let name = plan::invocation(&method.text, receiver.is_some());
        self.hosted(Hosted { function: plan::Class::User(name.clone()), name, options: &[], known }, arguments, range)
    }

    /// Says whether Pig can use a class of the user's in a role, with so many arguments for its constructor.
    pub(super) fn admit(&mut self, name: &ast::Name, class: &Class, role: Role, options: usize) -> bool {
        let java = match &class.kind {
            ClassKind::Java(java) if java.may_be(role) => java,
            ClassKind::Script(_) if role == Role::Function => return true,
            ClassKind::Unseen { .. } => {
                self.doubt(name, class);
                return true;
            }
            _ => {
                self.wrong_class(name, class, &format!("a {}", role.noun()));
                return false;
            }
        };
        // Pig makes a comparator or serializer only when the job runs.
        let is_made = !matches!(role, Role::Comparator | Role::Serializer);
        let problem = construction_problem(java, options, name.range).filter(|_| is_made);
        problem.map(|diagnostic| self.refuse(diagnostic)).is_none()
    }

    /// Warns of a name that is missing from the registered file where it seems to belong.
    fn doubt(&mut self, name: &ast::Name, class: &Class) {
        let Some(search) = &class.search else { return };
        let diagnostic = Diagnostic::warning(Code::UnknownFunction, name.range, search.outcome.clone());
        let diagnostic = diagnostic.note("Pig refuses this unless it finds such a class elsewhere").pig_error(1070);
        self.refuse(super::calls::suggest(diagnostic, name, class, search.meant.as_deref()));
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
