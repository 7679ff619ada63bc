//! The choice of a statement, and the operators that have no keys to match.

use snout_data::Behaviour;

use super::model::{Field, Order, Relation, Ty};
use super::values::{Expr, Scope};
use super::{Generator, listed};

impl Generator {
    /// `None` where the operator that was drawn does not suit the input.
    pub(super) fn statement(&mut self, input: &Relation, is_last: bool) -> Option<Relation> {
        let is_grouped = input.fields[0].name.as_deref() == Some("group");
        if (is_grouped || input.is_ragged) && self.chance(70) {
            return self.foreach(input, is_last);
        }
        match self.random.u8(..40) {
            0..=10 => self.foreach(input, is_last),
            11..=14 => self.filter(input),
            15 => self.split(input),
            16..=20 => self.group(input),
            21..=23 => self.cogroup(input),
            24..=28 => self.join(input),
            29 => self.cross(input),
            30..=32 => self.union(input),
            33 | 34 => self.distinct(input),
            35 => self.order(input),
            36 => self.limit(input),
            37 => self.rank(input),
            38 => self.cube(input),
            _ => self.with_scalar(input, is_last),
        }
    }

    /// An earlier relation or a new one, for an operator with several inputs.
    pub(super) fn partner(&mut self, taken: &[Relation]) -> Relation {
        let is_free = |other: &&Relation| taken.iter().all(|own| own.alias != other.alias) && !other.is_ragged;
        let free: Vec<Relation> = self.relations.iter().filter(is_free).cloned().collect();
        self.random.choice(free).filter(|_| self.chance(60)).unwrap_or_else(|| self.load())
    }

    pub(super) fn scope_with_scalars(&mut self, input: &Relation) -> Scope {
        let mut scope = self.scope(&input.fields);
        // A column named as a relation hides it.
        let is_visible = |alias: &str| input.fields.iter().all(|field| field.short_name() != Some(alias));
        for relation in self.relations.clone() {
            if relation.is_scalar && relation.alias != input.alias && is_visible(&relation.alias) {
                let columns = self.columns(&relation.fields).into_iter().filter(|column| column.field.ty.is_simple());
                scope.others.extend(columns.map(|Expr { text, field }| Expr {
                    text: format!("{}.{text}", relation.alias),
                    field: Field { is_nullable: true, ..field },
                }));
            }
        }
        scope
    }

    fn with_scalar(&mut self, input: &Relation, is_last: bool) -> Option<Relation> {
        let all = self.group_all(input)?;
        let scope = self.scope(&all.fields);
        let totals: Vec<Expr> = (0..6).filter_map(|_| self.aggregate(&scope, None)).take(2).collect();
        let fields: Vec<Field> = totals.iter().map(|total| self.renamed(total.field.clone())).collect();
        let items = totals
            .iter()
            .zip(&fields)
            .map(|(total, field)| format!("{} AS {}", total.text, field.name.as_ref().unwrap()));
        let text = format!("FOREACH {} GENERATE {}", all.alias, listed(items));
        self.define(&text, Some(Relation { fields, ..all }).filter(|totals| !totals.fields.is_empty())?)?;
        if self.chance(50) { self.filter(input) } else { self.foreach(input, is_last) }
    }

    fn filter(&mut self, input: &Relation) -> Option<Relation> {
        if self.chance(3) {
            return self.define(&format!("SAMPLE {} 1.0", input.alias), input.clone());
        }
        if self.chance(5) {
            self.script += &format!("ASSERT {} BY $0 IS NULL OR $0 IS NOT NULL;\n", input.alias);
        }
        let scope = self.scope_with_scalars(input);
        let condition = self.condition(&scope, 2);
        self.define(&format!("FILTER {} BY {condition}", input.alias), input.clone())
    }

    fn split(&mut self, input: &Relation) -> Option<Relation> {
        let scope = self.scope(&input.fields);
        let mut tests: Vec<String> =
            (0..self.random.usize(1..=2)).map(|_| format!("IF {}", self.condition(&scope, 1))).collect();
        let otherwise_all = if self.release.has(Behaviour::OtherwiseAll) { "OTHERWISE ALL" } else { "OTHERWISE" };
        tests.push(self.pick(&["OTHERWISE", otherwise_all, "IF $0 IS NOT NULL"]).into());
        let branches: Vec<Relation> = tests.iter().map(|_| self.register(input.clone())).collect();
        let targets = branches.iter().zip(&tests).map(|(branch, test)| format!("{} {test}", branch.alias));
        self.script += &format!("SPLIT {} INTO {};\n", input.alias, listed(targets));
        if self.chance(50) { self.unite(&branches, false) } else { branches.last().cloned() }
    }

    fn union(&mut self, input: &Relation) -> Option<Relation> {
        let is_by_name = input.has_schema && self.chance(50);
        let other = if self.chance(40) {
            self.filter(input)?
        } else {
            let is_loadable = |field: &Field| field.ty.is_simple() || field.is_plain;
            input.fields.iter().all(is_loadable).then_some(())?;
            let mut fields: Vec<Field> = input.fields.iter().map(|field| self.akin(field, is_by_name)).collect();
            if is_by_name {
                fields.push(self.renamed(Field { is_plain: true, ..Field::of(Ty::Int) }));
                self.random.shuffle(&mut fields);
                fields.truncate(fields.len() - self.random.usize(..2));
            }
            let mut names: Vec<_> = fields.iter().map(Field::short_name).collect();
            names.sort();
            names.windows(2).all(|pair| pair[0] != pair[1]).then_some(())?;
            self.load_as(fields, input.has_schema)
        };
        let mut inputs = [input.clone(), other];
        self.random.shuffle(&mut inputs);
        self.unite(&inputs, is_by_name)
    }

    /// A field to load, which can be united with this one.
    fn akin(&mut self, field: &Field, keeps_name: bool) -> Field {
        let other = self.simple_type();
        let ty = if field.name.is_some() && other.common(&field.ty).is_some() { other } else { field.ty.clone() };
        let name = field.short_name().filter(|name| keeps_name && name.starts_with('f')).map(str::to_owned);
        Field { name: Some(name.unwrap_or_else(|| self.fresh_name("f"))), is_plain: true, ..Field::of(ty) }
    }

    fn unite(&mut self, inputs: &[Relation], is_by_name: bool) -> Option<Relation> {
        let mut fields = inputs[0].fields.clone();
        for input in &inputs[1..] {
            fields = if is_by_name {
                united_by_name(fields, &input.fields)?
            } else {
                fields.iter().zip(&input.fields).map(|(left, right)| left.united(right)).collect::<Option<_>>()?
            };
        }
        for field in &mut fields {
            field.name.take_if(|_| !inputs[0].has_schema);
        }
        let relation = Relation {
            fields,
            is_ragged: inputs.iter().any(|input| input.is_ragged),
            is_scalar: false,
            order: Order::Nobody,
            rows: inputs.iter().map(|input| input.rows).sum(),
            ..inputs[0].clone()
        };
        let aliases = listed(inputs.iter().map(|input| &input.alias));
        self.define(&format!("UNION {}{aliases}", if is_by_name { "ONSCHEMA " } else { "" }), relation)
    }

    fn distinct(&mut self, input: &Relation) -> Option<Relation> {
        let input = self.only_keys(input)?;
        self.define(&format!("DISTINCT {}", input.alias), Relation { order: Order::Snout, ..input })
    }

    /// The relation, or a projection of it, with only columns that can be sorted.
    fn only_keys(&mut self, input: &Relation) -> Option<Relation> {
        if input.fields.iter().all(Field::is_key) && self.chance(70) {
            return Some(input.clone());
        }
        let keys = self.columns(&input.fields).into_iter().filter(|column| column.field.is_key());
        let keys = self.some_of(keys.collect(), 3)?;
        let text = format!("FOREACH {} GENERATE {}", input.alias, listed(keys.iter().map(|key| &key.text)));
        let fields = keys.into_iter().map(|key| key.field).collect();
        self.define(&text, Relation { fields, has_schema: true, is_ragged: false, ..input.clone() })
    }

    /// The keys, and whether they leave no ties but equal rows.
    pub(super) fn sort_keys(&mut self, columns: &[Expr]) -> Option<(String, bool)> {
        let mut keys: Vec<&Expr> = columns.iter().filter(|column| column.field.is_key()).collect();
        self.random.shuffle(&mut keys);
        if keys.len() < columns.len() || self.chance(20) {
            keys = self.some_of(keys, 2)?;
        }
        // Under a lone key, 0.0 and -0.0 are a tie.
        let has_two_zeros = self.files.iter().any(|(_, text)| text.contains("-0.0"));
        let may_tie = has_two_zeros && keys.len() == 1 && matches!(keys[0].field.ty, Ty::Float | Ty::Double);
        let written = keys.iter().map(|key| format!("{}{}", key.text, self.pick(&["", " ASC", " DESC", " DESC"])));
        Some((listed(written), keys.len() == columns.len() && !may_tie))
    }

    fn order(&mut self, input: &Relation) -> Option<Relation> {
        let input = if self.chance(70) { self.only_keys(input)? } else { input.clone() };
        let columns = self.columns(&input.fields);
        let (mut keys, is_total) = self.sort_keys(&columns)?;
        if is_total && !input.is_ragged && self.chance(15) {
            keys = self.pick(&["*", "* DESC"]).into();
        }
        let order = if is_total && !input.is_ragged { Order::Pig } else { input.order.min(Order::Snout) };
        self.define(&format!("ORDER {} BY {keys}", input.alias), Relation { order, ..input })
    }

    fn limit(&mut self, input: &Relation) -> Option<Relation> {
        let sorted = self.order(input).filter(|sorted| sorted.order == Order::Pig)?;
        let count = self.random.u8(1..=6);
        let relation = Relation { rows: count.into(), is_scalar: count == 1, ..sorted.clone() };
        let count = if self.chance(20) { format!("{count} * 3 / 3") } else { count.to_string() };
        self.define(&format!("LIMIT {} {count}", sorted.alias), relation)
    }

    fn rank(&mut self, input: &Relation) -> Option<Relation> {
        (input.has_schema && !input.is_ragged).then_some(())?;
        let (by, order) = if input.order == Order::Pig && self.chance(30) {
            (String::new(), Order::Pig)
        } else {
            let columns = self.columns(&input.fields);
            let (keys, _) = self.sort_keys(&columns)?;
            (format!(" BY {keys}{}", self.pick(&["", " DENSE"])), input.order.min(Order::Snout))
        };
        let rank = Field { name: Some(format!("rank_{}", input.alias)), ..Field::of(Ty::Long) };
        input.fields.iter().all(|field| field.short_name() != rank.short_name()).then_some(())?;
        let fields = [&[rank], &input.fields[..]].concat();
        self.define(&format!("RANK {}{by}", input.alias), Relation { fields, order, ..input.clone() })
    }
}

/// `None` unless each field has a name of its own, without a prefix.
fn united_by_name(left: Vec<Field>, right: &[Field]) -> Option<Vec<Field>> {
    let has_own_name = |field: &Field| field.short_name().is_some_and(|name| field.name.as_deref() == Some(name));
    left.iter().chain(right).all(has_own_name).then_some(())?;
    let padded = |field: &Field| Field { is_nullable: true, ..field.clone() };
    let added: Vec<Field> =
        right.iter().filter(|own| left.iter().all(|other| other.name != own.name)).map(padded).collect();
    let united = left.iter().map(|own| match right.iter().find(|other| other.name == own.name) {
        Some(other) => own.united(other),
        None => Some(padded(own)),
    });
    united.chain(added.into_iter().map(Some)).collect()
}
