//! What stands in for the user's functions, loaders, storers and commands.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use snout_analysis::wording::count;
use snout_analysis::{Analysis, Settings};
use snout_data::{Schema, Type, Value};
use snout_exec::Stubs;
use snout_functions::storage::PIG_STORAGE;
use snout_plan::{Call, Class, Expr, ExprKind, Foreach, Item, NodeId, Operator, Plan};
use snout_syntax::Code;

use super::Attempt;
use super::snippets::{Snippets, columns};
use super::uses::{CodeUse, Role, matching_call, named_uses, nodes_of};
use crate::format::invalid;
use crate::values::{Style, Tolerance};
use crate::{Literal, LiteralKind, Mistake, Rows, Stub, Word};

/// The command in a key that has backticks around it.
pub(super) fn command(key: &Word) -> Option<&str> {
    key.value.strip_prefix('`')?.strip_suffix('`')
}

/// Tells the analysis what it must know of a stub: its class, or the type that the missing code would have given.
pub(super) fn declare(
    stub: &Stub,
    analysis: &Analysis,
    settings: &mut Settings,
    snippets: &mut Snippets,
) -> Result<(), Mistake> {
    let uses = named_uses(&stub.key, analysis)?;
    if let Some(schema) = &stub.schema {
        snippets.schema(schema)?;
    }
    let role = uses[0].role;
    if let Some(needed) = needed_keys(stub, role) {
        return Err(invalid(stub.key.at, format!("a stub for `{}` needs {needed}", stub.key.value)));
    }
    match role {
        Role::Backtick | Role::Stream => {}
        Role::Loader => {
            for node in nodes_of(analysis, &uses) {
                if let (Some(Operator::Load(load)), Some(schema)) = (analysis.operator(node), &stub.schema) {
                    settings.declared.tables.insert(load.path.clone(), columns(&schema.value).to_owned());
                }
            }
            replace_class(stub, &uses, settings);
        }
        Role::Storer => replace_class(stub, &uses, settings),
        Role::Function if stub.using.is_some() => replace_class(stub, &uses, settings),
        Role::Function => {
            if let Some(result) = declared_result(stub, analysis, &uses, snippets)? {
                for used in &uses {
                    settings.replaced.results.insert(used.written.clone(), result.clone());
                }
            }
        }
    }
    Ok(())
}

/// What a stub should have, if its keys do not suit what it stands in for.
fn needed_keys(stub: &Stub, role: Role) -> Option<&'static str> {
    let computes = stub.expression.is_some() || !stub.cases.is_empty();
    match role {
        Role::Backtick if stub.returns.as_ref().and_then(Literal::text).is_none() => Some("its output, as a string"),
        Role::Stream if stub.returns.is_none() && stub.expression.is_none() => Some("`rows` or `expression`"),
        Role::Loader if computes => Some("`rows`, `schema` or `using`"),
        Role::Function if stub.using.is_none() && stub.returns.is_none() && !computes => {
            Some("`returns`, `cases`, `expression` or `using`")
        }
        _ => None,
    }
}

fn replace_class(stub: &Stub, uses: &[CodeUse], settings: &mut Settings) {
    let class = match &stub.using {
        Some(using) => &using.value,
        None => PIG_STORAGE.name(),
    };
    for used in uses {
        settings.replaced.classes.insert(used.written.clone(), class.to_owned());
    }
}

/// The result of a stubbed function in Pig Latin, or `None` if the function's own result type applies.
fn declared_result(
    stub: &Stub,
    analysis: &Analysis,
    uses: &[CodeUse],
    snippets: &mut Snippets,
) -> Result<Option<String>, Mistake> {
    if let Some(schema) = &stub.schema {
        return Ok(Some(schema.value.clone()));
    }
    let first = first_call(analysis, uses);
    if first.is_some_and(|call| call.ty.unseen_within().is_none()) {
        return Ok(None);
    }
    let ty = match (&stub.expression, first) {
        (Some(text), Some(Expr { kind: ExprKind::Call(call), .. })) => Some(expression(text, call, snippets)?.ty),
        _ => type_of_results(stub),
    };
    if let Some(ty) = ty
        && Type::SIMPLE.contains(&ty)
    {
        return Ok(Some(ty.to_string()));
    }
    let message = format!("a stub for `{}` needs a `schema`, because its result's type cannot be seen", stub.key.value);
    Err(Mistake::error(Code::UnseenSchema, stub.key.at, message)
        .note("write it as `schema = \"words:{(word:chararray)}\"`"))
}

fn first_call<'a>(analysis: &'a Analysis, uses: &[CodeUse]) -> Option<&'a Expr> {
    for node in nodes_of(analysis, uses) {
        let Some(operator) = analysis.operator(node) else { continue };
        for expr in operator.expressions() {
            if let Some(call) = expr.find(&|part| matching_call(part, uses).is_some()) {
                return Some(call);
            }
        }
    }
    None
}

/// The widest type of the values that a stub returns, if they are all simple.
fn type_of_results(stub: &Stub) -> Option<Type> {
    let mut types = Vec::new();
    for value in stub.returns.iter().chain(stub.cases.iter().map(|(_, result)| result)) {
        types.push(match &value.kind {
            _ if value.is_null() => continue,
            LiteralKind::String(_) => Type::Chararray,
            LiteralKind::Integer(digits) if digits.parse::<i32>().is_ok() => Type::Int,
            LiteralKind::Integer(_) => Type::Long,
            LiteralKind::Float(_) => Type::Double,
            LiteralKind::Boolean(_) => Type::Boolean,
            LiteralKind::Datetime(_) => Type::DateTime,
            _ => return None,
        });
    }
    types.into_iter().max_by_key(Type::numeric_rank)
}

/// A stub's expression, in which the columns are a call's arguments.
fn expression(text: &Word, call: &Call, snippets: &mut Snippets) -> Result<Expr, Mistake> {
    let Some(arguments) = call.fields.clone() else {
        return Err(invalid(text.at, "the arguments of this call cannot be counted"));
    };
    match &snippets.generate(text, Some(arguments.into()))?.items[..] {
        [Item { value, flatten: false, .. }] => Ok(value.clone()),
        _ => Err(invalid(text.at, "a function gives one value; `(a, b)` is a tuple of two")),
    }
}

fn cast(expr: Expr, ty: &Type) -> Expr {
    if expr.ty == *ty || ty.is_untyped() {
        return expr;
    }
    let range = expr.range;
    Expr::added(ExprKind::Cast(expr.into()), ty.clone(), range)
}

impl Attempt<'_> {
    /// Puts a stub into the plan.
    pub(super) fn insert_stub(
        &mut self,
        stub: &Stub,
        analysis: &Analysis,
        plan: &mut Plan,
        stubs: &mut Stubs,
    ) -> Vec<Mistake> {
        // Analysis has already put in the class that `using` names.
        if stub.using.is_some() {
            return vec![];
        }
        let uses = named_uses(&stub.key, analysis).unwrap_or_default();
        let mut mistakes = vec![];
        for id in nodes_of(analysis, &uses) {
            match (uses[0].role, &*plan[id].operator, &stub.expression) {
                (Role::Stream, Operator::Stream(_), Some(text)) => {
                    let input = plan[plan[id].inputs[0]].schema.clone();
                    match self.foreach_for_stream(text, input, plan[id].schema.as_ref()) {
                        Ok(foreach) => plan.nodes[id.0 as usize].operator = Arc::new(Operator::Foreach(foreach)),
                        Err(mistake) => mistakes.push(mistake),
                    }
                }
                (Role::Stream, Operator::Stream(_), None) | (Role::Loader, Operator::Load(_), _) => {
                    mistakes.extend(self.give_stub_rows(stub, analysis, plan, id));
                }
                (Role::Function, ..) => {
                    let operator = Arc::make_mut(&mut plan.nodes[id.0 as usize].operator);
                    operator.edit_expressions(&mut |expr| {
                        mistakes.extend(self.replace_call(stub, &uses, expr, stubs).err())
                    });
                }
                _ => {}
            }
        }
        mistakes
    }

    fn give_stub_rows(&mut self, stub: &Stub, analysis: &Analysis, plan: &mut Plan, node: NodeId) -> Vec<Mistake> {
        let Some(value) = &stub.returns else { return vec![] };
        if value.is_null() {
            return vec![];
        }
        match Rows::of(value) {
            Some(rows) => self.give(&stub.key, &rows, analysis, plan, node),
            None => vec![invalid(value.at, "this must be an array of rows, or the path of a file")],
        }
    }

    fn foreach_for_stream(
        &mut self,
        text: &Word,
        input: Option<Schema>,
        output: Option<&Schema>,
    ) -> Result<Foreach, Mistake> {
        let mut foreach = self.snippets.generate(text, input)?;
        let Some(output) = output else { return Ok(foreach) };
        if foreach.items.len() != output.len() || foreach.items.iter().any(|item| item.flatten) {
            let message = format!("the STREAM needs a value for each of its {}", count(output.len(), "column"));
            return Err(invalid(text.at, message));
        }
        for (item, field) in foreach.items.iter_mut().zip(output.iter()) {
            item.value = cast(item.value.clone(), &field.ty);
        }
        Ok(foreach)
    }

    /// Replaces an expression if it is a call of the stubbed function.
    fn replace_call(
        &mut self,
        stub: &Stub,
        uses: &[CodeUse],
        expr: &mut Expr,
        stubs: &mut Stubs,
    ) -> Result<(), Mistake> {
        let Some(call) = matching_call(expr, uses) else { return Ok(()) };
        expr.kind = match &stub.expression {
            Some(text) => self.inlined_expression(text, call, &expr.ty)?,
            None => self.call_of_cases(stub, call, &expr.ty, stubs)?,
        };
        Ok(())
    }

    /// The stub's expression, with the call's arguments in place of its columns.
    fn inlined_expression(&mut self, text: &Word, call: &Call, result: &Type) -> Result<ExprKind, Mistake> {
        let mut value = cast(expression(text, call, self.snippets)?, result);
        value.edit(&mut |part| {
            // The expression is not a part of the script, so it has no range there and other stubs leave its calls alone.
            part.range = Default::default();
            match &mut part.kind {
                ExprKind::Call(inner) => inner.written_name = None,
                ExprKind::Column(index) if let Some(argument) = call.arguments.get(*index) => *part = argument.clone(),
                _ => {}
            }
        });
        Ok(value.kind)
    }

    /// A call that looks its arguments up in the stub's cases.
    fn call_of_cases(&self, stub: &Stub, call: &Call, result: &Type, stubs: &mut Stubs) -> Result<ExprKind, Mistake> {
        let fields = call.fields.clone();
        let mut cases = Vec::new();
        for (arguments, value) in &stub.cases {
            cases.push((self.reader.row(arguments, fields.as_deref())?, self.reader.value(value, result)?));
        }
        let otherwise = match &stub.returns {
            Some(value) => Some(self.reader.value(value, result)?),
            None => None,
        };
        let (key, had_no_case) = (stub.key.value.clone(), self.stub_had_no_case.clone());
        let name = stubs.add(move |arguments: &[Value]| {
            for (wanted, value) in &cases {
                if Tolerance::default().same_row(wanted, arguments) {
                    return Ok(value.clone());
                }
            }
            if let Some(value) = &otherwise {
                return Ok(value.clone());
            }
            had_no_case.store(true, Relaxed);
            Err(format!("the stub for `{key}` has no case for {}", Style::Expected.row(arguments, fields.as_deref())))
        });
        Ok(ExprKind::Call(Call { function: Class::User(name), ..call.clone() }.into()))
    }
}
