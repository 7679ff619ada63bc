//! FOREACH, with FLATTEN and nested blocks.

use snout_data::Behaviour;

use super::model::{Field, Order, Relation, Ty, UNKNOWN_PREFIX};
use super::values::{Expr, Scope};
use super::{Generator, listed};

/// The items of a GENERATE so far.
struct Generate {
    items: Vec<String>,
    fields: Vec<Field>,
    /// The names that Pig may have given to columns without an AS.
    taken: Vec<String>,
    /// A guess at the rows that each row gives.
    growth: f64,
    flattens: bool,
    order: Order,
    is_ragged: bool,
}

impl Generator {
    pub(super) fn foreach(&mut self, input: &Relation, is_last: bool) -> Option<Relation> {
        if !input.has_schema && self.chance(15) {
            return self.define(&format!("FOREACH {} GENERATE $1, $0 ..", input.alias), input.clone());
        }
        let mut scope = self.scope_with_scalars(input);
        let has_bag = input.fields.iter().any(|field| matches!(field.ty, Ty::Bag(_)));
        let block: Vec<String> = if self.chance(if has_bag { 55 } else { 8 }) {
            (0..self.random.usize(1..=4)).filter_map(|_| self.nested_statement(&mut scope)).collect()
        } else {
            Vec::new()
        };
        let mut generate = Generate::new();
        if let Some(last) = scope.others.last().filter(|_| !block.is_empty()) {
            let only_last = Scope { columns: vec![last.clone()], others: Vec::new() };
            let value = self.aggregate(&only_last, None).filter(|_| self.chance(50));
            self.add(value.unwrap_or(last.clone()), false, is_last, &mut generate);
        }
        self.generate(&scope, input.has_schema, is_last, &mut generate);
        let items = listed(&generate.items);
        let text = match &block[..] {
            [] => format!("FOREACH {} GENERATE {items}", input.alias),
            _ => format!("FOREACH {} {{\n  {}\n  GENERATE {items};\n}}", input.alias, block.join("\n  ")),
        };
        let relation = Relation {
            fields: generate.fields,
            has_schema: true,
            is_ragged: generate.is_ragged,
            is_scalar: input.is_scalar && !generate.flattens && !generate.is_ragged,
            order: input.order.min(generate.order),
            rows: input.rows * generate.growth,
            ..input.clone()
        };
        self.define(&text, relation)
    }

    fn generate(&mut self, scope: &Scope, has_schema: bool, is_last: bool, generate: &mut Generate) {
        if has_schema && generate.taken.is_empty() && self.chance(20) {
            let first = self.random.usize(..scope.columns.len());
            let kept = &scope.columns[first..];
            generate.items.push(if first == 0 { "*".into() } else { format!("{} ..", kept[0].text) });
            generate.taken.extend(kept.iter().filter_map(|column| column.field.short_name().map(str::to_owned)));
            generate.fields.extend(kept.iter().map(|column| column.field.clone()));
        }
        for _ in 0..self.random.usize(2..=5) {
            let (value, is_column) = match self.random.u8(..10) {
                0 | 1 => {
                    self.flatten(scope, generate);
                    // A short row would move any later column to the left, under another type.
                    if generate.is_ragged {
                        break;
                    }
                    continue;
                }
                2..=4 => (self.pick(&scope.columns), true),
                _ => (self.any_value(scope, 2), false),
            };
            self.add(value, is_column, is_last, generate);
        }
        if generate.items.is_empty() {
            self.add(scope.columns[0].clone(), true, is_last, generate);
        }
    }

    fn add(&mut self, Expr { text, field }: Expr, is_column: bool, is_last: bool, generate: &mut Generate) {
        let own = field.short_name().map(str::to_owned);
        // A column without a known name may have one that Pig made up.
        let is_free = own.as_ref().map_or(!is_column, |own| !generate.taken.contains(own));
        let is_free = is_free && (is_column || is_last || own.is_none());
        if is_free && self.chance(if is_column { 70 } else { 12 }) && !text.starts_with("TOKENIZE") {
            generate.taken.extend(own);
            generate.items.push(text);
            return generate.fields.push(if is_column { field } else { Field { name: None, ..field } });
        }
        let mut field = self.renamed(field);
        let mut item = format!("{text} AS {}", field.name.as_ref().unwrap());
        // Pig may leave a computed value as it is under the declared type, which later statements would fail on.
        let can_cast = field.ty.is_small_number() || matches!(field.ty, Ty::Chararray | Ty::Bytearray);
        if can_cast && (is_last || is_column) && self.release.has(Behaviour::AsCasts) && self.chance(25) {
            let ty = self.declared_type();
            item += &format!(":{}", ty.spelled());
            field = Field { name: field.name, ..Field::of(ty) };
        }
        generate.items.push(item);
        generate.fields.push(field);
    }

    fn flatten(&mut self, scope: &Scope, generate: &mut Generate) -> Option<()> {
        if self.chance(8) {
            return self.flatten_split(scope, generate);
        }
        let Expr { text, field } = self.complex(scope, 1)?;
        let fields = match field.ty.clone() {
            Ty::Tuple(fields) | Ty::Bag(fields) => fields,
            Ty::Map(value) if *value != Ty::Bytearray && self.release.has(Behaviour::FlattenOfMap) => {
                vec![Field::of(Ty::Chararray), Field::of(*value)]
            }
            _ => return None,
        };
        if !matches!(field.ty, Ty::Tuple(_)) {
            let order = if matches!(field.ty, Ty::Map(_)) || generate.flattens { Order::Snout } else { Order::Pig };
            generate.order = generate.order.min(field.order).min(order);
            (generate.growth, generate.flattens) = (generate.growth * field.tuples, true);
        }
        generate.is_ragged = field.is_nullable && fields.len() > 1;
        let fields = fields.into_iter().map(|own| Field { is_nullable: own.is_nullable || field.is_nullable, ..own });
        let mut fields: Vec<Field> = fields.collect();
        let names: Option<Vec<String>> = fields.iter().map(|field| field.short_name().map(str::to_owned)).collect();
        match names.filter(|names| names.iter().all(|name| !generate.taken.contains(name)) && self.chance(50)) {
            Some(names) => {
                generate.taken.extend(names);
                fields = fields.iter().map(|field| field.prefixed(UNKNOWN_PREFIX)).collect();
                generate.items.push(format!("FLATTEN({text})"));
            }
            None => {
                fields = fields.into_iter().map(|field| self.renamed(field)).collect();
                let names = listed(fields.iter().flat_map(|field| &field.name));
                generate.items.push(format!("FLATTEN({text}) AS ({names})"));
            }
        }
        generate.fields.extend(fields);
        Some(())
    }

    /// A tuple of unknown shape takes its fields from a cast.
    fn flatten_split(&mut self, scope: &Scope, generate: &mut Generate) -> Option<()> {
        let text = self.path(scope, |field| field.ty == Ty::Chararray)?.text;
        let fields = [(); 2].map(|()| self.renamed(Field::of(Ty::Chararray)));
        let call =
            self.pick(&["STRSPLIT(_, ' ', 2)", "REGEX_EXTRACT_ALL(_, '(.)(.*)')"]).replace("(_", &format!("({text}"));
        let names = listed(fields.iter().flat_map(|field| &field.name));
        generate.items.push(format!("FLATTEN((tuple(chararray, chararray)){call}) AS ({names})"));
        generate.fields.extend(fields);
        generate.is_ragged = true;
        Some(())
    }

    /// Adds the statement's alias to the scope.
    fn nested_statement(&mut self, scope: &mut Scope) -> Option<String> {
        let Expr { text, field } = if self.chance(15) {
            let ty = self.likely_type(scope);
            // Pig reads a bare `t.field` here as a projection of a bag.
            Some(self.value(&ty, scope, 1)).filter(|value| value.text.ends_with(')') && !value.text.contains('.'))?
        } else {
            self.nested_operator(scope)?
        };
        let alias = self.fresh_name("n");
        let name = if matches!(field.ty, Ty::Bag(_)) { Some(alias.clone()) } else { field.name.clone() };
        scope.others.push(Expr { text: alias.clone(), field: Field { name, ..field } });
        Some(format!("{alias} = {text};"))
    }

    /// Inside a nested operator, a relation hides a field of its name.
    fn inside(&mut self, bag: &Expr) -> Scope {
        let Ty::Bag(fields) = &bag.field.ty else { unreachable!() };
        let mut scope = self.scope(fields);
        for (index, column) in scope.columns.iter_mut().enumerate() {
            if column.text == "cube" || self.relations.iter().any(|relation| relation.alias == column.text) {
                column.text = format!("${index}");
            }
        }
        scope
    }

    fn nested_operator(&mut self, scope: &Scope) -> Option<Expr> {
        let is_bag = |expr: &&Expr| matches!(expr.field.ty, Ty::Bag(_)) && !expr.text.contains('.');
        let bags: Vec<&Expr> = scope.columns.iter().chain(&scope.others).filter(is_bag).collect();
        let mut bag = if self.chance(60) { *bags.last()? } else { self.random.choice(bags.clone())? }.clone();
        let kind = self.random.u8(..13);
        if kind < 5 && self.chance(60) {
            let keys = self.inside(&bag).columns.into_iter().filter(|column| column.field.is_key());
            let keys = self.some_of(keys.collect(), 2)?;
            bag = self.projected(&bag, keys);
        }
        let (row, Expr { text: source, mut field }) = (self.inside(&bag), bag.clone());
        let text = match kind {
            0 | 1 if row.columns.iter().all(|column| column.field.is_comparable()) => {
                field.order = Order::Snout;
                format!("DISTINCT {source}")
            }
            2..=4 => {
                let (keys, is_total) = self.sort_keys(&row.columns)?;
                field.order = if is_total { Order::Pig } else { field.order.min(Order::Snout) };
                format!("ORDER {source} BY {keys}")
            }
            5..=7 if field.order == Order::Pig => format!("LIMIT {source} {}", self.random.u8(1..=3)),
            8 => {
                let mut generate = Generate::new();
                for _ in 0..self.random.usize(1..=3) {
                    let value = self.any_value(&row, 1);
                    self.add(
                        Expr { field: Field { is_plain: false, ..value.field }, ..value },
                        false,
                        false,
                        &mut generate,
                    );
                }
                field.ty = Ty::Bag(generate.fields);
                format!("FOREACH {source} GENERATE {}", listed(&generate.items))
            }
            9 => {
                let other = self.pick(&bags).clone();
                (other.text != source && other.field.name != field.name).then_some(())?;
                let both = [row.columns, self.inside(&other).columns].concat();
                field.ty = Ty::Bag(both.into_iter().map(|column| column.field).collect());
                (field.order, field.tuples) = (Order::Nobody, field.tuples * other.field.tuples);
                format!("CROSS {source}, {}", other.text)
            }
            _ => format!("FILTER {source} BY {}", self.condition(&row, 1)),
        };
        Some(Expr { text, field: Field { is_plain: false, ..field } })
    }
}

impl Generate {
    fn new() -> Generate {
        let (items, fields, taken) = Default::default();
        Generate { items, fields, taken, growth: 1.0, flattens: false, order: Order::Pig, is_ragged: false }
    }
}
