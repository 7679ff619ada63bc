//! Expressions of a wanted type.

use snout_data::Behaviour;

use super::model::{Field, Ty, UNKNOWN_PREFIX};
use super::{Generator, listed};

#[derive(Clone)]
pub(super) struct Expr {
    pub text: String,
    /// Its name is the one that Pig may give the result.
    pub field: Field,
}

/// What an expression can read.
#[derive(Clone, Default)]
pub(super) struct Scope {
    pub columns: Vec<Expr>,
    /// The aliases of a nested block, and the columns of one-row relations.
    pub others: Vec<Expr>,
}

impl Expr {
    pub(super) fn new(text: String, ty: Ty) -> Expr {
        Expr { text, field: Field::of(ty) }
    }
}

impl Generator {
    /// Each field by one of the names that tell it from the others, or else by its position.
    pub(super) fn columns(&mut self, fields: &[Field]) -> Vec<Expr> {
        let is_unique = |name: &&str| {
            let ends_so = |other: &&str| other == name || other.ends_with(&format!("::{name}"));
            fields.iter().filter_map(|field| field.name.as_deref()).filter(ends_so).count() == 1
        };
        let column = |(index, field): (usize, &Field)| {
            let names = [field.short_name().filter(|_| self.chance(70)), field.name.as_deref()];
            let name = names
                .into_iter()
                .flatten()
                .filter(|name| !name.contains(UNKNOWN_PREFIX))
                .find(is_unique)
                .filter(|_| self.chance(90));
            // Pig looks for a name inside a tuple that is a bag's only field.
            let name = name.filter(|_| !matches!(fields, [Field { ty: Ty::Tuple(_), .. }]));
            Expr { text: name.map_or(format!("${index}"), str::to_owned), field: field.clone() }
        };
        fields.iter().enumerate().map(column).collect()
    }

    pub(super) fn scope(&mut self, fields: &[Field]) -> Scope {
        Scope { columns: self.columns(fields), others: Vec::new() }
    }

    /// A column, an alias, a tuple's field or a map's value that passes a test.
    pub(super) fn path(&mut self, scope: &Scope, test: impl Fn(&Field) -> bool) -> Option<Expr> {
        let mut paths: Vec<Expr> = [&scope.columns[..], &scope.others, &scope.others].concat();
        let mut next = 0;
        while let Some(Expr { text, field }) = paths.get(next).cloned() {
            next += 1;
            match field.ty {
                Ty::Tuple(fields) => paths.extend(self.columns(&fields).into_iter().map(|inner| Expr {
                    text: format!("{text}.{}", inner.text),
                    field: Field { is_nullable: field.is_nullable || inner.field.is_nullable, ..inner.field },
                })),
                Ty::Map(value) => paths.push(Expr::new(format!("{text}#'{}'", self.pick(&["a", "b"])), *value)),
                _ => {}
            }
        }
        paths.retain(|path| test(&path.field));
        self.random.choice(paths)
    }

    /// Some fields of a bag's tuples.
    pub(super) fn projected(&mut self, bag: &Expr, fields: Vec<Expr>) -> Expr {
        let names = listed(fields.iter().map(|field| &field.text));
        let text = if fields.len() == 1 { format!("{}.{names}", bag.text) } else { format!("{}.({names})", bag.text) };
        let ty = Ty::Bag(fields.into_iter().map(|field| field.field).collect());
        Expr { text, field: Field { name: None, ty, is_plain: false, ..bag.field.clone() } }
    }

    pub(super) fn bag(&mut self, scope: &Scope) -> Option<(Expr, Vec<Expr>)> {
        let bag = self.path(scope, |field| matches!(field.ty, Ty::Bag(_)))?;
        let Ty::Bag(fields) = &bag.field.ty else { return None };
        let columns = self.columns(fields);
        Some((bag, columns))
    }

    /// A simple type, mostly one that the scope has.
    pub(super) fn likely_type(&mut self, scope: &Scope) -> Ty {
        let own = self.path(scope, |field| field.ty.is_simple()).filter(|_| self.chance(70));
        own.map_or_else(|| self.declared_type(), |path| path.field.ty)
    }

    pub(super) fn declared_type(&mut self) -> Ty {
        self.pick(&[Ty::Int, Ty::Long, Ty::Double, Ty::Chararray])
    }

    pub(super) fn any_value(&mut self, scope: &Scope, depth: usize) -> Expr {
        let special = match self.random.u8(..10) {
            0 | 1 => self.complex(scope, depth),
            2..=4 => self.aggregate(scope, None),
            _ => None,
        };
        special.unwrap_or_else(|| {
            let ty = self.likely_type(scope);
            self.value(&ty, scope, depth)
        })
    }

    /// The type is simple, and is bytearray only if the scope has one.
    pub(super) fn value(&mut self, ty: &Ty, scope: &Scope, depth: usize) -> Expr {
        for _ in 0..8 {
            let made = match self.random.u8(..if depth == 0 { 5 } else { 20 }) {
                0..=3 => self.path(scope, |field| field.ty == *ty),
                4 | 5 => self.cast(ty, scope, depth.saturating_sub(1)),
                6..=9 => self.arithmetic(ty, scope, depth - 1),
                10..=12 => self.choice(ty, scope, depth - 1),
                13..=15 => self.aggregate(scope, Some(ty)),
                _ => self.call(ty, scope, depth - 1),
            };
            if let Some(made) = made {
                return made;
            }
        }
        self.path(scope, |field| field.ty == *ty).unwrap_or_else(|| self.literal(ty))
    }

    /// A value, or now and then a literal.
    pub(super) fn operand(&mut self, ty: &Ty, scope: &Scope, depth: usize) -> Expr {
        if *ty != Ty::Bytearray && self.chance(40) { self.literal(ty) } else { self.value(ty, scope, depth) }
    }

    pub(super) fn literal(&mut self, ty: &Ty) -> Expr {
        let options: &[&str] = match ty {
            Ty::Int => &["0", "1", "2", "3", "-1", "100000"],
            Ty::Long => &["0L", "1L", "2L", "-3L", "5000000000L"],
            Ty::Float => &["0.0f", "1.0f", "2.5f", "0.1f"],
            Ty::Double => &["0.0", "1.0", "2.5", "-0.5", "0.1", "1.0e10"],
            Ty::BigInteger if !self.release.has(Behaviour::BigLiterals) => {
                &["((biginteger)1)", "((biginteger)5000000000L)"]
            }
            Ty::BigDecimal if !self.release.has(Behaviour::BigLiterals) => &["((bigdecimal)1)", "((bigdecimal)25)"],
            Ty::BigInteger => &["1BI", "2BI", "99999999999999999999BI"],
            Ty::BigDecimal => &["1.0BD", "2.5BD", "0.001BD"],
            Ty::Boolean => &["true", "false"],
            Ty::DateTime => &["ToDate('2021-01-01T00:00:00.000Z')", "ToDate('2021-03-04T05:06:07.000Z')"],
            _ => &["'a'", "'b'", "'ab'", "''", "'2'", "'Z'"],
        };
        Expr::new(self.pick(options).into(), ty.clone())
    }

    fn cast(&mut self, to: &Ty, scope: &Scope, depth: usize) -> Option<Expr> {
        let from = self.likely_type(scope);
        let is_text = |ty: &Ty| matches!(ty, Ty::Chararray | Ty::Bytearray);
        let is_defined = match to {
            Ty::Bytearray => false,
            Ty::DateTime => from == Ty::Bytearray,
            Ty::Boolean => is_text(&from),
            // An infinite number would fail the job.
            Ty::BigInteger | Ty::BigDecimal => from.is_number() && !matches!(from, Ty::Float | Ty::Double),
            _ => from.is_number() || is_text(&from) || from == Ty::Boolean,
        };
        is_defined.then_some(())?;
        let of = if depth == 0 { self.path(scope, |field| field.ty == from)? } else { self.value(&from, scope, depth) };
        let field = Field { name: of.field.name, ..Field::of(to.clone()) };
        Some(Expr { text: format!("({}){}", to.spelled(), parenthesised_cast(of.text)), field })
    }

    /// A type that Pig brings to `ty` where it stands beside one.
    pub(super) fn narrower(&mut self, ty: &Ty, scope: &Scope) -> Ty {
        let other = self.likely_type(scope);
        let fits = other.common(ty).as_ref() == Some(ty) || (ty.is_number() && other <= Ty::Long && other < *ty);
        if fits { other } else { ty.clone() }
    }

    /// Two values whose common type is `ty`, in either order.
    pub(super) fn pair(&mut self, ty: &Ty, scope: &Scope, depth: usize) -> [Expr; 2] {
        let other = self.narrower(ty, scope);
        let mut pair = [self.value(ty, scope, depth), self.operand(&other, scope, depth)];
        if pair[0].text == pair[1].text && *ty != Ty::Bytearray {
            pair[1] = self.literal(ty);
        }
        self.random.shuffle(&mut pair);
        pair
    }

    fn arithmetic(&mut self, ty: &Ty, scope: &Scope, depth: usize) -> Option<Expr> {
        ty.is_number().then_some(())?;
        let text = match self.random.u8(..10) {
            0 => format!("(- {})", self.path(scope, |field| field.ty == *ty)?.text),
            2 if *ty == Ty::Double => {
                let [left, right] = [(); 2].map(|()| self.path(scope, |field| field.ty == Ty::Bytearray));
                format!("({} {} - {})", left?.text, self.pick(&["+", "*", "/"]), right?.text)
            }
            // A remainder by zero fails the job, so whether it is computed would show.
            1 if matches!(ty, Ty::Int | Ty::Long | Ty::BigInteger) => {
                format!("({} % {})", self.value(ty, scope, depth).text, self.pick(&["2", "3", "5"]))
            }
            _ => {
                let [left, right] = self.pair(ty, scope, depth);
                format!("({} {} {})", left.text, self.pick(&["+", "-", "*", "/"]), right.text)
            }
        };
        Some(Expr::new(text, ty.clone()))
    }

    fn choice(&mut self, ty: &Ty, scope: &Scope, depth: usize) -> Option<Expr> {
        let [mut then, mut otherwise] = self.pair(ty, scope, depth);
        if self.chance(15) && *ty != Ty::Bytearray {
            (then, otherwise) = (self.value(ty, scope, depth), Expr::new("null".into(), ty.clone()));
            if self.chance(50) {
                std::mem::swap(&mut then, &mut otherwise);
            }
        }
        let (condition, mut name, last_name) = (self.condition(scope, depth), then.field.name, otherwise.field.name);
        let (then, otherwise) = (then.text, otherwise.text);
        let text = match self.random.u8(..6) {
            0 => {
                let subject = self.path(scope, |field| matches!(field.ty, Ty::Int | Ty::Long | Ty::Chararray))?;
                let [first, second] = [(); 2].map(|()| self.literal(&subject.field.ty).text);
                name = last_name;
                format!("(CASE {} WHEN {first} THEN {then} WHEN {second} THEN {otherwise} END)", subject.text)
            }
            1 => format!("(CASE WHEN {condition} THEN {then} ELSE {otherwise} END)"),
            _ => format!("({condition} ? {then} : {otherwise})"),
        };
        Some(Expr { text, field: Field { name, ..Field::of(ty.clone()) } })
    }
}

/// Pig reads `(int)-1` as a subtraction.
fn parenthesised_cast(operand: String) -> String {
    if operand.starts_with('-') { format!("({operand})") } else { operand }
}
