//! GENERATE: the columns that its items give, through FLATTEN and AS.

use rustc_hash::FxHashMap;
use snout_data::{Field, FieldName, Name, Schema, Type};
use snout_plan::{Expr, ExprForm, ExprKind, Foreach, Form, Item, Operator};
use snout_syntax::{Code, Diagnostic, TextRange, ast};

use super::coercion::{blur, castable, declare, inner, same_types, settle};
use super::early::{early_row, named_late};
use super::field_names::prefixed;
use super::relations::{Step, helper_of};
use super::{Checker, Reach, Scope, Typed, mistake};
use crate::wording::a_type;

/// One item of a GENERATE, once ranges are expanded.
struct Entry {
    value: Typed,
    flatten: bool,
    /// `None` where Pig cannot tell the columns.
    columns: Option<Vec<Output>>,
}

#[derive(Clone)]
struct Output {
    field: Field,
    /// The type before AS, where AS casts it.
    cast_from: Option<Type>,
    /// The type that the values keep, where AS sees no need for a cast.
    uncast: Option<Type>,
    /// The column's [early](super::early) type, where that may be another.
    early: Option<Type>,
    /// Where the column's name comes from.
    at: TextRange,
}

impl<'a> Checker<'a> {
    pub(super) fn foreach(
        &mut self,
        scope: Scope,
        block: &'a [ast::NestedStatement],
        generate: &[ast::GenerateItem],
        syntax: &ast::Operator,
    ) -> Step {
        let nested_aliases = block.iter().map(|statement| statement.alias.text.clone()).collect();
        let scope = self.open_block(block, scope);
        let mut entries = self.entries(generate, &scope);
        forget_idle_declarations(&mut entries);
        let locals = self.close_block();
        let (schema, early) = self.schemas_of(&entries);
        let outputs = || entries.iter().flat_map(|entry| entry.columns.iter().flatten());
        let casts = schema.is_some() && outputs().any(|output| output.cast_from.is_some());
        let spreads = |entry: &Entry| entry.flatten || matches!(entry.value.expr.kind, ExprKind::ColumnsFrom(_));
        let widths = entries
            .iter()
            .filter(|_| schema.is_some())
            .filter_map(|entry| entry.columns.as_ref().map(Vec::len))
            .collect();
        if !casts || !entries.iter().any(spreads) {
            let items = entries.into_iter().map(|entry| if casts { entry.into_cast_item() } else { entry.into_item() });
            let operator = Operator::Foreach(Foreach { locals, items: items.collect() });
            return Step { widths, early, nested_aliases, ..Step::new(operator, [scope.input], schema) };
        }
        // The casts apply by position to the finished rows, which a FLATTEN may have left ragged.
        let uncast: Schema = outputs().map(Output::before_cast).collect();
        let cast = |(index, output): (usize, &Output)| {
            Typed::new(ExprKind::Column(index), output.before_cast(), output.at)
                .written_as(ExprForm::Added)
                .cast_written_as(&output.field.ty, ExprForm::AsCast)
                .expr
        };
        let casts = projection(outputs().enumerate().map(cast));
        let items = entries.into_iter().map(Entry::into_item).collect();
        let generated = Step {
            widths,
            nested_aliases,
            ..Step::new(Operator::Foreach(Foreach { locals, items }), [scope.input], Some(uncast))
        };
        let generated = self.make(generated, None, helper_of(syntax, Form::ForeachBeforeCasts));
        Step { early, form: Some(Form::AsCasts), ..Step::new(casts, [generated], schema) }
    }

    /// The GENERATE of a FOREACH inside a block, where AS declares types and casts nothing.
    pub(super) fn nested_generate(
        &mut self,
        generate: &[ast::GenerateItem],
        scope: &Scope,
    ) -> (Vec<Item>, Option<Schema>, Option<Schema>) {
        let entries = self.entries(generate, scope);
        let (schema, early) = self.schemas_of(&entries);
        (entries.into_iter().map(Entry::into_item).collect(), schema, early)
    }

    fn entries(&mut self, generate: &[ast::GenerateItem], scope: &Scope) -> Vec<Entry> {
        let mut entries = Vec::with_capacity(generate.len());
        let mut has_schema = true;
        for item in generate {
            let declared = item.names.as_deref().map(|names| (self.declared_fields(names), names));
            let is_range = matches!(item.value.kind, ast::ExprKind::Star | ast::ExprKind::Range { .. });
            let values = if is_range || declared.is_none() && !item.flatten {
                self.expand(&item.value, scope)
            } else {
                vec![self.expr(&item.value, scope)]
            };
            let counted = values.iter().all(|value| !is_open(value));
            for (index, mut value) in values.into_iter().enumerate() {
                self.name_after_alias(&item.value, &mut value, scope);
                // The names after a range go to its columns one by one, and may be too few or too many.
                let names = match &declared {
                    Some((fields, names)) if is_range && counted => {
                        fields.get(index..=index).zip(names.get(index..=index))
                    }
                    Some((fields, names)) if index == 0 => Some((&fields[..], *names)),
                    _ => None,
                };
                let keeps_rest = names.is_some() && matches!(value.ty(), Type::UnseenColumns(_)) && is_range;
                let rest = keeps_rest.then(|| Output::new(value.field(), item.range));
                // Pig looks at no AS after the item that loses the schema.
                let mut columns = has_schema.then(|| self.outputs(&value, item, names, entries.len())).flatten();
                has_schema = columns.is_some();
                columns.iter_mut().for_each(|columns| columns.extend(rest.iter().cloned()));
                entries.push(Entry { value, flatten: item.flatten, columns });
            }
        }
        entries
    }

    fn outputs(
        &mut self,
        value: &Typed,
        item: &ast::GenerateItem,
        names: Option<(&[Field], &[ast::FieldDefinition])>,
        position: usize,
    ) -> Option<Vec<Output>> {
        let columns = |field: Field| match value.expr.kind {
            ExprKind::ColumnsFrom(_) => None,
            _ if item.flatten => flattened(field, position),
            _ => Some(vec![field]),
        };
        let (actual, early) = (columns(value.field()), value.early.as_ref().and_then(|_| columns(value.early_field())));
        let is_spread_late = item.flatten && value.is_shaped_late();
        let early_type = |index: usize| Some(early.as_ref().filter(|_| !is_spread_late)?.get(index)?.ty.clone());
        let Some((declared, definitions)) = names else {
            if let Some(field) = self.implied_declaration(value) {
                let uncast = Some(value.ty().clone()).filter(|ty| !ty.is_complex());
                return Some(vec![Output { uncast, ..Output::new(field, item.range) }]);
            }
            let fields = if is_spread_late { named_late(&actual?) } else { actual? };
            let output = |(index, field)| Output { early: early_type(index), ..Output::new(field, item.range) };
            return Some(fields.into_iter().enumerate().map(output).collect());
        };
        let range = definitions.first()?.range.cover(definitions.last()?.range);
        if let (Some(early), [field], false) = (&value.early, declared, item.flatten)
            && !field.ty.is_complex()
            && says_a_type(&field.ty)
        {
            return Some(vec![self.over_early_type(value, early, field, range)]);
        }
        let fits_early = early.as_deref().filter(|_| is_spread_late).map(|early| declare(declared, early));
        let fits = actual.as_deref().map(|actual| declare(declared, actual));
        let fields = match fits_early.filter(Result::is_err).or(fits) {
            None => declared.to_vec(),
            Some(Ok(fields)) => fields,
            Some(Err(misfit)) => {
                let subject =
                    format!("{}{}", if item.flatten { "flattening " } else { "" }, self.quote(value.expr.range));
                self.misfit(misfit, range, &subject);
                let cause = mistake();
                declared.iter().map(|field| blur(field, &cause)).chain([Field::unseen_columns(cause.clone())]).collect()
            }
        };
        let comparable = actual.as_ref().is_none_or(|actual| actual.len() == fields.len());
        let mut outputs = Vec::with_capacity(fields.len());
        for (index, field) in fields.into_iter().map(settle).enumerate() {
            let definition = definitions.get(index);
            let at = definition.map_or(range, |found| found.name.as_ref().map_or(found.range, |name| name.range));
            let from = actual.as_ref().and_then(|actual| actual.get(index)).map_or(&Type::Bytearray, |field| &field.ty);
            let is_untyped = declared.get(index).is_some_and(|own| matches!(own.ty, Type::Unset | Type::Bytearray));
            let (declares, early) = (comparable && says_a_type(&field.ty), early_type(index));
            let is_idle = declares && !is_untyped && !field.ty.is_complex() && early.as_ref() == Some(&field.ty);
            let casts = declares && !is_idle && !same_types(from, &field.ty) && from.unseen_cause().is_none();
            if casts {
                self.check_declared_cast(from, &field.ty, at);
            } else if is_idle && *from != field.ty {
                self.report(idle_declaration(at, "the field", from), Reach::Nothing);
            }
            let uncast = is_idle.then(|| from.clone());
            outputs.push(Output {
                cast_from: casts.then(|| from.clone()),
                early: early.filter(|_| is_untyped),
                uncast,
                field,
                at,
            });
        }
        Some(outputs)
    }

    /// Pig decides whether an AS needs a cast before it knows the value's final type.
    fn over_early_type(&mut self, value: &Typed, early: &Type, declared: &Field, at: TextRange) -> Output {
        let casts = *early != declared.ty;
        let compared = if casts { early } else { value.ty() };
        if let Err(misfit) = declare(std::slice::from_ref(declared), &[Field::unnamed(compared.clone())]) {
            self.misfit(misfit, at, &self.quote(value.expr.range));
        } else if casts {
            self.check_declared_cast(value.ty(), &declared.ty, at);
        } else {
            let (written, ty) = (self.quote(value.expr.range), &declared.ty);
            let cast = format!("({ty})({})", &self.text[value.expr.range]);
            let diagnostic =
                idle_declaration(at, &written, value.ty()).fix(format!("cast it to {ty}"), value.expr.range, cast);
            self.report(diagnostic, Reach::Nothing);
        }
        let own = Some(value.ty().clone());
        let (cast_from, uncast) = if casts { (own, None) } else { (None, own) };
        Output { field: declared.clone(), cast_from, uncast, early: None, at }
    }

    fn check_declared_cast(&mut self, from: &Type, to: &Type, at: TextRange) {
        if !castable(from, to) {
            let message = format!("AS would cast {} to `{to}`, which Pig cannot do", a_type(from));
            self.fault(Diagnostic::error(Code::BadCast, at, message).pig_error(1052));
        }
    }

    /// The schema, and the same with early types.
    fn schemas_of(&mut self, entries: &[Entry]) -> (Option<Schema>, Option<Schema>) {
        if entries.iter().any(|entry| entry.columns.is_none()) {
            return (None, None);
        }
        self.refuse_repeated_numbered_name(entries);
        let outputs = || entries.iter().flat_map(|entry| entry.columns.iter().flatten());
        let schema = self.without_duplicates(outputs().map(|output| (output.field.clone(), output.at)));
        let early_types = outputs().map(|output| output.early.as_ref().unwrap_or(&output.field.ty).clone());
        let early = outputs().any(|output| output.early.is_some()).then(|| early_row(Some(&schema), early_types));
        (Some(schema).filter(|schema| !schema.is_empty()), early.flatten())
    }

    /// A name that Pig made up clashes only with itself.
    fn refuse_repeated_numbered_name(&mut self, entries: &[Entry]) {
        let mut seen = FxHashMap::default();
        for entry in entries.iter().filter(|entry| !entry.flatten) {
            if let (ExprKind::Column(index), Some([output])) = (&entry.value.expr.kind, entry.columns.as_deref())
                && matches!(output.field.name, FieldName::Numbered(_))
                && let Some(first) = seen.insert(*index, output.at)
            {
                let message = format!("this gives `${index}` a second time, under the name that Pig made up for it");
                return self.fault(duplicate_field(output.at, first, message));
            }
        }
    }

    /// A schema of the fields, each with the place that it comes from. Pig refuses one that has a name twice.
    pub(super) fn without_duplicates(&mut self, fields: impl Iterator<Item = (Field, TextRange)>) -> Schema {
        let mut seen = FxHashMap::<Name, TextRange>::default();
        let mut reported = None;
        let check = |(mut field, at): (Field, TextRange)| {
            // A hidden column may have a prefix that sets it apart.
            let Some(name) = field.name().filter(|_| field.ty.unseen_cause().is_none()) else { return field };
            let Some(first) = seen.insert(name.clone(), at) else { return field };
            if reported.replace(at) != Some(at) {
                let message = format!("this gives a second column named `{name}`");
                self.fault(duplicate_field(at, first, message));
            }
            field.name = FieldName::Unseen(mistake());
            field
        };
        fields.map(check).collect()
    }
}

impl Entry {
    fn into_item(self) -> Item {
        let is_counted =
            |columns: &Vec<Output>| !columns.iter().any(|it| matches!(it.field.ty, Type::UnseenColumns(_)));
        let width = self.columns.filter(is_counted).map(|columns| columns.len());
        Item { value: self.value.expr, flatten: self.flatten, width }
    }

    fn into_cast_item(mut self) -> Item {
        if let Some([output @ Output { cast_from: Some(_), .. }]) = self.columns.as_deref() {
            self.value = self.value.cast_written_as(&output.field.ty, ExprForm::AsCast);
        }
        self.into_item()
    }
}

impl Output {
    fn new(field: Field, at: TextRange) -> Output {
        Output { field, cast_from: None, uncast: None, early: None, at }
    }

    fn before_cast(&self) -> Field {
        self.field.with_type(self.cast_from.as_ref().unwrap_or(&self.field.ty).clone())
    }
}

fn duplicate_field(at: TextRange, first: TextRange, message: String) -> Diagnostic<TextRange> {
    let diagnostic = Diagnostic::error(Code::DuplicateField, at, message).pig_error(1108);
    let diagnostic = if first == at { diagnostic } else { diagnostic.related(first, "the first comes from here") };
    diagnostic.note("give one of them another name with AS")
}

fn idle_declaration(at: TextRange, subject: &str, stays: &Type) -> Diagnostic<TextRange> {
    Diagnostic::warning(Code::AsDoesNotCast, at, format!("this AS converts nothing: {subject} stays {}", a_type(stays)))
        .note("Pig prints the value as it is, and may fail the job when it computes with it")
}

/// Once one AS of a GENERATE casts, Pig forgets the types of those that do not.
fn forget_idle_declarations(entries: &mut [Entry]) {
    if entries.iter().flat_map(|entry| entry.columns.iter().flatten()).all(|output| output.cast_from.is_none()) {
        return;
    }
    for output in entries.iter_mut().flat_map(|entry| entry.columns.iter_mut().flatten()) {
        if let Some(ty) = output.uncast.take() {
            output.early = Some(std::mem::replace(&mut output.field.ty, ty));
        }
    }
}

/// A FOREACH that only computes these columns.
pub(super) fn projection(columns: impl IntoIterator<Item = Expr>) -> Operator {
    let items = columns.into_iter().map(|value| Item { value, flatten: false, width: None }).collect();
    Operator::Foreach(Foreach { locals: Vec::new(), items })
}

/// Whether it stands for a number of columns that Pig, or we, cannot tell.
pub(super) fn is_open(value: &Typed) -> bool {
    matches!(value.expr.kind, ExprKind::ColumnsFrom(_)) || matches!(value.ty(), Type::UnseenColumns(_))
}

fn says_a_type(ty: &Type) -> bool {
    match inner(ty) {
        Some(fields) => fields.iter().any(|field| says_a_type(&field.ty)),
        None => !ty.is_complex() && !matches!(ty, Type::Bytearray | Type::Unset) && ty.unseen_cause().is_none(),
    }
}

/// The columns that FLATTEN gives, where Pig can tell them.
fn flattened(value: Field, position: usize) -> Option<Vec<Field>> {
    let fields = match &value.ty {
        Type::Unseen(cause) | Type::UnseenColumns(cause) => return Some(vec![Field::unseen_columns(cause.clone())]),
        Type::Map(values) => {
            vec![Field::named("key", Type::Chararray), Field::named("value", values.as_ref()?.ty.clone())]
        }
        Type::Tuple(_) | Type::Bag(_) => value.ty.fields().filter(|fields| !fields.is_empty())?.to_vec(),
        _ => return Some(vec![value]),
    };
    let prefix = match &value.name {
        FieldName::Named(name) => name.to_string(),
        FieldName::Unnamed => "null".to_owned(),
        FieldName::Numbered(stem) | FieldName::Late(stem) => format!("{stem}_{position}"),
        FieldName::Unseen(_) => {
            return Some(fields.into_iter().map(|field| Field { name: value.name.clone(), ..field }).collect());
        }
    };
    Some(fields.iter().map(|field| prefixed(&prefix, field)).collect())
}
