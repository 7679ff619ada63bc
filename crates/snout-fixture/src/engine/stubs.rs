//! What stands in for the user's functions, loaders, storers and commands.

use std::sync::Arc;

use snout_analysis::wording::count;
use snout_analysis::{Analysis, Definition, Mention, Need, Settings, mentions};
use snout_data::{Field, Name, Schema, Type, Value};
use snout_exec::Stubs;
use snout_plan::{Call, Class, Expr, ExprKind, Foreach, Item, NodeId, Operator, Plan};
use snout_syntax::Code;
use snout_syntax::ast::{self, Statement};

use super::Job;
use super::names::statement;
use super::snippets::{Snippets, columns};
use crate::format::{invalid, suggesting};
use crate::values::{Reader, Style, Tolerance};
use crate::{Kind, Literal, Mistake, Rows, Stub, Word};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Function,
    Loader,
    Storer,
    Stream,
    Backtick,
}

/// A place where the script runs something that a stub can stand in for.
#[derive(Debug)]
pub(crate) struct Use {
    pub written: Name,
    /// The class or command behind a DEFINE's name, or else the same as `written`.
    pub meant: Name,
    pub role: Role,
    /// An index into [`Analysis::statements`].
    statement: usize,
}

/// The command in a key that has backticks around it.
pub(super) fn command(key: &Word) -> Option<&str> {
    key.value.strip_prefix('`')?.strip_suffix('`')
}

pub(crate) fn uses(analysis: &Analysis) -> Vec<Use> {
    let in_backticks = |line: &str| Name::from(format!("`{line}`"));
    let mut found = vec![];
    for (index, placed) in analysis.statements.iter().enumerate() {
        if matches!(placed.statement.syntax, Statement::Define { .. }) {
            continue;
        }
        let mentions = mentions(&placed.statement.syntax);
        let role_of = |name: &ast::Name| {
            let is_it =
                |using: &Option<ast::FunctionSpec>| using.as_ref().is_some_and(|using| using.name.range == name.range);
            let storage = mentions.iter().find_map(|mention| match mention {
                Mention::Load(load) if is_it(&load.using) => Some(Role::Loader),
                Mention::Store(store) if is_it(&store.using) => Some(Role::Storer),
                _ => None,
            });
            storage.unwrap_or(Role::Function)
        };
        for mention in &mentions {
            let (written, role) = match mention {
                Mention::Class(name) => (name.text.clone(), role_of(name)),
                Mention::Command(name) => (name.text.clone(), Role::Stream),
                Mention::Operator(ast::Operator {
                    kind: ast::OperatorKind::Stream { through: ast::Through::Command(line), .. },
                    ..
                }) => (in_backticks(&line.value), Role::Stream),
                _ => continue,
            };
            let meant = match analysis.definitions_before(index).into_iter().find(|(name, _)| **name == written) {
                Some((_, Definition::Function { class, .. })) => class.clone(),
                Some((_, Definition::Command(stream))) => in_backticks(&stream.command),
                _ => written.clone(),
            };
            found.push(Use { written, meant, role, statement: index });
        }
    }
    let lines = analysis
        .needs
        .iter()
        .filter_map(|need| if let Need::Command(line) = need { Some(in_backticks(line)) } else { None });
    found.extend(lines.map(|line| Use { written: line.clone(), meant: line, role: Role::Backtick, statement: 0 }));
    found
}

/// The uses that a key names, of which there is at least one. A class may go without its package.
fn named_uses(key: &Word, analysis: &Analysis) -> Result<Vec<Use>, Mistake> {
    let is_named = |one: &Use| {
        one.written == key.value || one.meant == key.value || one.meant.rsplit('.').next() == Some(&key.value)
    };
    let (named, others): (Vec<_>, Vec<_>) = uses(analysis).into_iter().partition(is_named);
    if named.is_empty() {
        let mut known: Vec<_> = others.iter().flat_map(|one| [&*one.written, &*one.meant]).collect();
        known.sort_unstable();
        known.dedup();
        let message = format!("the script uses no function, loader, storer or command `{}`", key.value);
        return Err(suggesting(Mistake::error(Code::UnknownStub, key.at, message), key, &known));
    }
    Ok(named)
}

fn nodes_of(analysis: &Analysis, uses: &[Use]) -> Vec<NodeId> {
    analysis.nodes().filter(|node| uses.iter().any(|one| one.statement == analysis.statement_of(*node))).collect()
}

/// The call, if an expression is one that is written with one of these names.
fn call_of<'a>(expr: &'a Expr, text: &str, uses: &[Use]) -> Option<&'a Call> {
    let ExprKind::Call(call) = &expr.kind else { return None };
    let (written, _) = text.get(std::ops::Range::from(expr.range))?.split_once('(')?;
    uses.iter().any(|one| one.written == written.trim_end()).then_some(call)
}

/// Tells the analysis what it must know of a stub: its class, or the type that the missing code would have given.
pub(super) fn declare(
    stub: &Stub,
    analysis: &Analysis,
    settings: &mut Settings,
    snippets: &mut Snippets,
) -> Result<(), Mistake> {
    let uses = named_uses(&stub.key, analysis)?;
    stub.schema.iter().try_for_each(|text| snippets.schema(text).map(drop))?;
    let schema = stub.schema.as_ref().map(|text| text.value.clone());
    let (role, names) = (uses[0].role, uses.iter().map(|one| one.written.clone()));
    let refuse = |needed: &str| Err(invalid(stub.key.at, format!("a stub for `{}` needs {needed}", stub.key.value)));
    match (role, &stub.using) {
        (Role::Backtick, _) if stub.returns.as_ref().and_then(Literal::text).is_none() => {
            refuse("its output, as a string")
        }
        (Role::Stream, _) if stub.returns.is_none() && stub.expression.is_none() => refuse("`rows` or `expression`"),
        (Role::Backtick | Role::Stream, _) => Ok(()),
        (Role::Loader, _) if stub.expression.is_some() || !stub.cases.is_empty() => {
            refuse("`rows`, `schema` or `using`")
        }
        (Role::Loader, using) => {
            let class = using.as_ref().map_or("PigStorage", |using| &using.value);
            for node in nodes_of(analysis, &uses) {
                if let (Some(Operator::Load(load)), Some(schema)) = (analysis.operator(node), &schema) {
                    settings.declared.tables.insert(load.path.clone(), columns(schema).to_owned());
                }
            }
            settings.replaced.classes.extend(names.map(|name| (name, class.to_owned())));
            Ok(())
        }
        (Role::Storer, using) | (Role::Function, using @ Some(_)) => {
            let class = using.as_ref().map_or("PigStorage", |using| &using.value);
            settings.replaced.classes.extend(names.map(|name| (name, class.to_owned())));
            Ok(())
        }
        (Role::Function, None) if stub.returns.is_none() && stub.cases.is_empty() && stub.expression.is_none() => {
            refuse("`returns`, `cases`, `expression` or `using`")
        }
        (Role::Function, None) => {
            let result =
                schema.map_or_else(|| unseen_result(stub, analysis, &uses, snippets), |text| Ok(Some(text)))?;
            settings.replaced.results.extend(names.filter_map(|name| Some((name, result.clone()?))));
            Ok(())
        }
    }
}

/// The type of a stub's values, where that of the function cannot be seen.
fn unseen_result(
    stub: &Stub,
    analysis: &Analysis,
    uses: &[Use],
    snippets: &mut Snippets,
) -> Result<Option<String>, Mistake> {
    let first = nodes_of(analysis, uses).into_iter().find_map(|node| {
        let is_call = |expr: &Expr| call_of(expr, statement(analysis, node).text(), uses).is_some();
        analysis.operator(node)?.expressions().into_iter().find_map(|expr| expr.find(&is_call))
    });
    if first.is_some_and(|call| call.ty.unseen_within().is_none()) {
        return Ok(None);
    }
    let ty = match (&stub.expression, first.map(|call| &call.kind)) {
        (Some(text), Some(ExprKind::Call(call))) => Some(expression(text, call, snippets)?.ty),
        _ => {
            let values = stub.returns.iter().chain(stub.cases.iter().map(|(_, result)| result));
            let types = values.filter(|value| !value.is_null()).map(|value| match &value.kind {
                Kind::String(_) => Some(Type::Chararray),
                Kind::Integer(digits) => Some(if digits.parse::<i32>().is_ok() { Type::Int } else { Type::Long }),
                Kind::Float(_) => Some(Type::Double),
                Kind::Boolean(_) => Some(Type::Boolean),
                Kind::Datetime(_) => Some(Type::DateTime),
                _ => None,
            });
            types.collect::<Option<Vec<_>>>().and_then(|types| types.into_iter().max_by_key(Type::numeric_rank))
        }
    };
    let ty = ty.filter(|ty| Type::SIMPLE.contains(ty)).ok_or_else(|| {
        let message =
            format!("a stub for `{}` needs a `schema`, because its result's type cannot be seen", stub.key.value);
        Mistake::error(Code::UnseenSchema, stub.key.at, message)
            .note("write it as `schema = \"words:{(word:chararray)}\"`")
    })?;
    Ok(Some(ty.to_string()))
}

/// A stub's expression, in which the columns are a call's arguments.
fn expression(text: &Word, call: &Call, snippets: &mut Snippets) -> Result<Expr, Mistake> {
    let arguments =
        call.fields.clone().ok_or_else(|| invalid(text.at, "the arguments of this call cannot be counted"))?;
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

impl Job<'_> {
    /// Puts a stub into the plan.
    pub(super) fn insert(
        &mut self,
        stub: &Stub,
        analysis: &Analysis,
        plan: &mut Plan,
        stubs: &mut Stubs,
    ) -> Vec<Mistake> {
        let uses = named_uses(&stub.key, analysis).ok().filter(|_| stub.using.is_none()).unwrap_or_default();
        let mut mistakes = vec![];
        for id in nodes_of(analysis, &uses) {
            let node = &plan[id];
            match (
                uses[0].role,
                &*node.operator,
                &stub.expression,
                stub.returns.as_ref().filter(|rows| !rows.is_null()),
            ) {
                (Role::Stream, Operator::Stream(_), Some(text), _) => {
                    match self.streamed(text, plan[node.inputs[0]].schema.clone(), node.schema.as_ref()) {
                        Ok(foreach) => plan.nodes[id.0 as usize].operator = Arc::new(Operator::Foreach(foreach)),
                        Err(mistake) => mistakes.push(mistake),
                    }
                }
                (Role::Stream, Operator::Stream(_), _, Some(rows))
                | (Role::Loader, Operator::Load(_), _, Some(rows)) => match Rows::of(rows) {
                    Some(rows) => mistakes.extend(self.give(&stub.key, &rows, analysis, plan, id)),
                    None => mistakes.push(invalid(rows.at, "this must be an array of rows, or the path of a file")),
                },
                (Role::Function, ..) => Arc::make_mut(&mut plan.nodes[id.0 as usize].operator).edit_expressions(
                    &mut |expr| match call_of(expr, statement(analysis, id).text(), &uses)
                        .map(|call| self.replacement(stub, call, &expr.ty, stubs))
                    {
                        Some(Ok(kind)) => expr.kind = kind,
                        Some(Err(mistake)) => mistakes.push(mistake),
                        None => {}
                    },
                ),
                _ => {}
            }
        }
        mistakes
    }

    fn streamed(&mut self, text: &Word, input: Option<Schema>, output: Option<&Schema>) -> Result<Foreach, Mistake> {
        let mut foreach = self.snippets.generate(text, input)?;
        let Some(output) = output else { return Ok(foreach) };
        if foreach.items.len() != output.len() || foreach.items.iter().any(|item| item.flatten) {
            return Err(invalid(
                text.at,
                format!("the STREAM needs a value for each of its {}", count(output.len(), "column")),
            ));
        }
        foreach
            .items
            .iter_mut()
            .zip(output.iter())
            .for_each(|(item, field)| item.value = cast(item.value.clone(), &field.ty));
        Ok(foreach)
    }

    fn replacement(&mut self, stub: &Stub, call: &Call, result: &Type, stubs: &mut Stubs) -> Result<ExprKind, Mistake> {
        if let Some(text) = &stub.expression {
            let mut value = cast(expression(text, call, self.snippets)?, result);
            value.edit(&mut |part| {
                // No other stub or probe is to take a part of it for a part of the script.
                part.range = Default::default();
                if let ExprKind::Column(index) = part.kind {
                    call.arguments.get(index).into_iter().for_each(|argument| *part = argument.clone());
                }
            });
            return Ok(value.kind);
        }
        let (reader, fields): (&Reader, Option<Vec<Field>>) = (&self.reader, call.fields.clone());
        let case = |(arguments, value): &(Literal, Literal)| {
            Ok((reader.row(arguments, fields.as_deref())?, reader.value(value, result)?))
        };
        let cases = stub.cases.iter().map(case).collect::<Result<Vec<_>, Mistake>>()?;
        let otherwise = stub.returns.as_ref().map(|value| reader.value(value, result)).transpose()?;
        let key = stub.key.value.clone();
        let name = stubs.add(move |arguments: &[Value]| {
            let fitting = cases.iter().find(|(wanted, _)| Tolerance::default().same_row(wanted, arguments));
            fitting.map(|(_, value)| value).or(otherwise.as_ref()).cloned().ok_or_else(|| {
                format!("{NO_CASE}`{key}` has no case for {}", Style::Expected.row(arguments, fields.as_deref()))
            })
        });
        Ok(ExprKind::Call(Call { function: Class::User(name), ..call.clone() }.into()))
    }
}

/// The start of a failure that is the stub's, not the script's.
pub(super) const NO_CASE: &str = "the stub for ";
