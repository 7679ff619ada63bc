//! Calls of functions, and the classes that their names lead to.

use std::sync::Arc;

use smallvec::SmallVec;
use snout_data::{Field, Type, Unseen};
use snout_functions::{Function, Refusal};
use snout_plan::{self as plan, ExprForm, ExprKind};
use snout_syntax::{Code, Diagnostic, TextRange, ast};

use super::{Checker, Class, ClassKind, Finding, Reach, Scope, Search, Target, Typed};
use crate::wording::nearest;

/// Names that SQL and other languages use, and what Pig has for them.
const FOREIGN_NAMES: &[(&[&str], Counterpart)] = &[
    (&["LEN", "LENGTH", "CHAR_LENGTH"], Counterpart::Function("SIZE")),
    (
        &["SUBSTR", "MID"],
        Counterpart::Advice("SUBSTRING(text, start, end) counts from 0, and takes an end, not a length"),
    ),
    (&["AVERAGE", "MEAN"], Counterpart::Function("AVG")),
    (&["UCASE", "TOUPPER"], Counterpart::Function("UPPER")),
    (&["LCASE", "TOLOWER"], Counterpart::Function("LOWER")),
    (&["NOW", "GETDATE", "CURRENT_TIMESTAMP"], Counterpart::Function("CurrentTime")),
    (&["YEAR"], Counterpart::Function("GetYear")),
    (&["MONTH"], Counterpart::Function("GetMonth")),
    (&["DAY"], Counterpart::Function("GetDay")),
    (&["HOUR"], Counterpart::Function("GetHour")),
    (&["DATEDIFF"], Counterpart::Function("DaysBetween")),
    (&["RAND"], Counterpart::Function("RANDOM")),
    (&["CEILING"], Counterpart::Function("CEIL")),
    (&["REGEXP_REPLACE"], Counterpart::Function("REPLACE")),
    (&["COALESCE", "NVL", "IFNULL"], Counterpart::Advice("Pig writes this as `(x IS NULL ? y : x)`")),
    (&["IF", "IIF"], Counterpart::Advice("Pig writes this as `(condition ? a : b)`")),
    (&["ISNULL"], Counterpart::Advice("Pig writes this as `x IS NULL`")),
    (&["EXPLODE"], Counterpart::Advice("FLATTEN makes a row of each tuple in a bag")),
];

enum Counterpart {
    Function(&'static str),
    Advice(&'static str),
}

impl Checker<'_> {
    pub(super) fn call(&mut self, name: &ast::Name, arguments: &[ast::Expr], range: TextRange, scope: &Scope) -> Typed {
        let arguments = self.expand_all(arguments, scope);
        let Some(class) = self.inputs.class(&name.text) else { return Typed::mistake(range) };
        let options = class.options.as_deref().unwrap_or_default();
        let mut value = match &class.kind {
            ClassKind::Function(function) => {
                self.refer(name.range, Target::Function(function));
                self.apply(function, options, arguments, range)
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
        let name = match kind {
            ast::Collection::Tuple => "TOTUPLE",
            ast::Collection::Bag => "TOBAG",
            ast::Collection::Map => "TOMAP",
        };
        self.apply(built_in(name), &[], items, range).written_as(ExprForm::Collection)
    }

    fn apply(
        &mut self,
        function: &'static Function,
        options: &[String],
        arguments: Vec<Typed>,
        range: TextRange,
    ) -> Typed {
        let resolved = match function.resolve(options, fields_of(&arguments).as_deref()) {
            Ok(resolved) => resolved,
            Err(_) if options.iter().any(|option| ast::placeholder_in(option).is_some()) => {
                return Typed::hidden(Arc::new(Unseen::Function(function.name().into())), range);
            }
            Err(refusal) => {
                self.fault(refused(Code::BadArguments, refusal, range));
                return Typed::mistake(range);
            }
        };
        // The result of TOTUPLE and its like follows the early types of the arguments.
        let inherited = arguments.iter().any(|argument| argument.early.is_some()).then(|| {
            let fields: Vec<Field> = arguments.iter().map(Typed::early_field).collect();
            Some(function.resolve(options, Some(&fields)).ok()?.early_type)
        });
        self.check_constants(resolved.function, &arguments);
        let arguments = cast_all(arguments, &resolved.casts);
        let is_opaque = matches!(resolved.result.ty.unseen_cause().map(|cause| &**cause), Some(Unseen::Function(name)) if name == function.name());
        if !function.is_runnable() && (is_opaque || function.name().starts_with("InvokeFor")) {
            return self.bridge(function, options, arguments, resolved.result, range);
        }
        let result = call(plan::Class::Bundled(resolved.function), options, arguments, resolved.result, range);
        match inherited.flatten() {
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

    pub(super) fn missing_class(
        &mut self,
        name: &ast::Name,
        class: &Class,
        role: &str,
        known: impl Iterator<Item = &'static str>,
    ) {
        let wanted = class.name.as_str();
        let is_defined = class.options.is_some();
        let message = if is_defined {
            format!("`{}` is DEFINEd as `{wanted}`, but there is no such {role}", name.text)
        } else {
            format!("there is no {role} named `{wanted}`")
        };
        let mut diagnostic = Diagnostic::error(Code::UnknownFunction, name.range, message).pig_error(1070);
        let known: Vec<&str> = known.collect();
        let foreign =
            FOREIGN_NAMES.iter().find(|(names, _)| names.iter().any(|name| name.eq_ignore_ascii_case(wanted)));
        let same_but_case = known.iter().copied().find(|known| known.eq_ignore_ascii_case(wanted));
        let in_package = known.iter().copied().find(|known| known.rsplit('.').next() == Some(wanted));
        let meant = match (same_but_case, foreign) {
            (Some(meant), _) => {
                diagnostic = diagnostic.note(format!("unlike keywords, the names of {role}s are case-sensitive"));
                Some(meant)
            }
            (None, Some((_, Counterpart::Function(meant)))) => Some(*meant),
            (None, Some((_, Counterpart::Advice(advice)))) => {
                diagnostic = diagnostic.note(*advice);
                None
            }
            (None, None) => in_package.or_else(|| nearest(wanted, known)),
        };
        let search = class
            .search
            .as_deref()
            .filter(|search| meant.is_none() || search.meant.is_some() && same_but_case.is_none());
        let is_noted =
            |finding: &Finding| finding.diagnostic.notes.iter().any(|note| note == Search::IMPORTED_TOO_LATE);
        match search {
            // The one SET is the mistake, however many names it was meant for.
            Some(search) if search.outcome == Search::IMPORTED_TOO_LATE && self.out.findings.iter().any(is_noted) => {
                return;
            }
            Some(search) => diagnostic = diagnostic.note(search.outcome.clone()),
            None if meant.is_none() && foreign.is_none() => {
                diagnostic = diagnostic.note(format!("a {role} of your own needs its jar or script REGISTERed first"));
            }
            None => {}
        }
        self.refuse(suggest(diagnostic, name, class, search.map_or(meant, |search| search.meant.as_deref())));
    }

    pub(super) fn wrong_class(&mut self, name: &ast::Name, class: &Class, needed: &str) {
        let actual = match &class.kind {
            ClassKind::Function(_) | ClassKind::Script(_) => "is a function of rows",
            ClassKind::Java(java) => &match java.roles.first() {
                Some(role) => format!("is a {}", role.noun()),
                None => "extends none of Pig's classes".to_owned(),
            },
            ClassKind::Storage(storage) if !storage.stores => "only loads",
            ClassKind::Storage(storage) if !storage.loads => "only stores",
            ClassKind::Storage(_) => "loads and stores",
            _ => "is another kind of class",
        };
        let message = format!("{needed} is needed here, but `{}` {actual}", name.text);
        self.refuse(Diagnostic::error(Code::WrongKindOfFunction, name.range, message).pig_error(1200));
    }
}

pub(super) fn built_in(name: &str) -> &'static Function {
    snout_functions::function(name).expect("the checker names only functions that are built in")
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
    let arguments = arguments.into_iter().map(|argument| argument.expr).collect();
    let call = plan::Call { function, written_name: None, options: options.to_vec(), arguments, fields };
    Typed::new(ExprKind::Call(Box::new(call)), result, range)
}

pub(super) fn cast_all(arguments: Vec<Typed>, casts: &[Option<Type>]) -> Vec<Typed> {
    let mut casts = casts.iter();
    let cast = |argument: Typed| match casts.next() {
        Some(Some(ty)) => argument.cast(ty),
        _ => argument,
    };
    arguments.into_iter().map(cast).collect()
}

/// Adds the name that was probably meant, as a fix where it can be written in place of this one.
pub(super) fn suggest(
    diagnostic: Diagnostic<TextRange>,
    name: &ast::Name,
    class: &Class,
    meant: Option<&str>,
) -> Diagnostic<TextRange> {
    match meant {
        Some(meant) if class.options.is_some() => diagnostic.note(format!("the DEFINE probably means `{meant}`")),
        Some(meant) => {
            let is_safe = diagnostic.is_error() && meant.eq_ignore_ascii_case(&name.text);
            // A bare dollar sign would start a parameter.
            diagnostic.fix(format!("write `{meant}`"), name.range, meant.replace('$', "\\$")).safe_if(is_safe)
        }
        None => diagnostic,
    }
}

pub(super) fn fields_of(arguments: &[Typed]) -> Option<Vec<Field>> {
    let field = |argument: &Typed| (!matches!(argument.expr.kind, ExprKind::ColumnsFrom(_))).then(|| argument.field());
    arguments.iter().map(field).collect()
}
