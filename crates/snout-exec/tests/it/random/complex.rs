//! Expressions that give a tuple, a bag or a map.

use super::model::{Field, Order, Ty};
use super::values::{Expr, Scope};
use super::{Generator, listed};

fn never_null(text: String, ty: Ty) -> Expr {
    Expr { text, field: Field { is_nullable: false, ..Field::of(ty) } }
}

fn unordered(text: String, field: Field) -> Expr {
    Expr { text, field: Field { order: Order::Snout, ..Field::of(Ty::Bag(vec![field])) } }
}

impl Generator {
    pub(super) fn complex(&mut self, scope: &Scope, depth: usize) -> Option<Expr> {
        match self.random.u8(..16) {
            0..=3 => self.constructed(scope, depth.saturating_sub(1)),
            4..=6 => self.complex_call(scope),
            7 => {
                let value = self.path(scope, |field| !field.ty.is_simple())?;
                let other = self.path(scope, |field| field.ty == value.field.ty).filter(|_| self.chance(40));
                let field =
                    other.as_ref().map_or(Some(value.field.clone()), |other| value.field.united(&other.field))?;
                let otherwise = other.map_or("null".into(), |other| other.text);
                let text = format!("({} ? {} : {otherwise})", self.condition(scope, 0), value.text);
                Some(Expr { text, field: Field { is_nullable: true, ..field } })
            }
            8 if self.chance(50) => self.cast_of_path(scope),
            8 => self.complex_cast(scope),
            9..=11 => self.path(scope, |field| !field.ty.is_simple()),
            12 => {
                let tuple = self.path(scope, |field| matches!(field.ty, Ty::Tuple(_)))?;
                let Ty::Tuple(fields) = &tuple.field.ty else { return None };
                let columns = self.columns(fields);
                let parts = self.some_of(columns, 3).filter(|parts| parts.len() > 1)?;
                let text = format!("{}.({})", tuple.text, listed(parts.iter().map(|part| &part.text)));
                let fields = parts.into_iter().map(|part| Field { is_nullable: true, ..part.field });
                Some(Expr::new(text, Ty::Tuple(fields.collect())))
            }
            _ => {
                let (bag, columns) = self.bag(scope)?;
                let fields = self.some_of(columns, 3)?;
                Some(self.projected(&bag, fields))
            }
        }
    }

    fn constructed(&mut self, scope: &Scope, depth: usize) -> Option<Expr> {
        let ty = self.likely_type(scope);
        let [first, second] = [self.value(&ty, scope, depth).text, self.operand(&ty, scope, depth).text];
        let parts = self.some_of(scope.columns.clone(), 3)?;
        let names = listed(parts.iter().map(|part| &part.text));
        let fields: Vec<Field> = parts.into_iter().map(|part| part.field).collect();
        Some(match self.random.u8(..7) {
            0 if fields.len() > 1 => never_null(format!("({names})"), Ty::Tuple(fields)),
            0 | 1 => never_null(format!("TOTUPLE({names})"), Ty::Tuple(fields)),
            2 => never_null(format!("TOBAG({first}, {second})"), Ty::Bag(vec![Field::of(ty)])),
            3 => {
                let fields = fields.into_iter().map(|field| Field { name: None, ..field });
                never_null(format!("TOBAG(TOTUPLE({names}))"), Ty::Bag(fields.collect()))
            }
            4 | 5 => never_null(format!("TOMAP('a', {first}, 'b', {second})"), Ty::Map(ty.into())),
            _ => never_null("{(1, 'a'), (2, 'b')}".into(), Ty::Bag(vec![Field::of(Ty::Int), Field::of(Ty::Chararray)])),
        })
    }

    fn complex_call(&mut self, scope: &Scope) -> Option<Expr> {
        let argument = self.path(scope, |field| matches!(field.ty, Ty::Chararray | Ty::Map(_) | Ty::Bag(_)))?;
        let text = &argument.text;
        Some(match &argument.field.ty {
            Ty::Map(_) if self.chance(50) => unordered(format!("KEYSET({text})"), Field::of(Ty::Chararray)),
            Ty::Map(value) => unordered(format!("VALUELIST({text})"), Field::of((**value).clone())),
            Ty::Bag(fields) => {
                let keys = self.columns(fields).into_iter().filter(|column| column.field.is_key());
                let key = self.random.choice(keys.collect::<Vec<_>>())?;
                unordered(format!("TOP(2, 0, {text}.{})", key.text), Field { name: None, ..key.field })
            }
            _ => {
                let token = Field { name: Some("token".into()), ..Field::of(Ty::Chararray) };
                Expr::new(format!("TOKENIZE({text})"), Ty::Bag(vec![token]))
            }
        })
    }

    /// Gives other types to the fields of a tuple or bag that the row already has.
    fn cast_of_path(&mut self, scope: &Scope) -> Option<Expr> {
        let Expr { text, field } = self.path(scope, |field| matches!(field.ty, Ty::Tuple(_) | Ty::Bag(_)))?;
        let (Ty::Tuple(own) | Ty::Bag(own)) = &field.ty else { return None };
        own.iter().all(|field| field.ty.is_small_number() || field.ty == Ty::Chararray).then_some(())?;
        let fields: Vec<Field> = own.iter().map(|_| Field::of(self.declared_type())).collect();
        let to = format!("tuple({})", listed(fields.iter().map(|field| field.ty.spelled())));
        let (text, ty) = match field.ty {
            Ty::Tuple(_) => (format!("({to}){text}"), Ty::Tuple(fields)),
            _ => (format!("(bag{{{to}}}){text}"), Ty::Bag(fields)),
        };
        Some(Expr { text, field: Field { ty, ..field } })
    }

    /// Builds a tuple or bag, and gives other types to its fields.
    fn complex_cast(&mut self, scope: &Scope) -> Option<Expr> {
        let bag = self.bag(scope).filter(|_| self.chance(70));
        let mut columns = bag.as_ref().map_or(&scope.columns, |(_, columns)| columns).clone();
        columns.retain(|column| column.field.ty.is_small_number() || column.field.ty == Ty::Chararray);
        let columns = self.some_of(columns, 2)?;
        let fields: Vec<Field> = columns.iter().map(|_| Field::of(self.declared_type())).collect();
        let to = format!("tuple({})", listed(fields.iter().map(|field| field.ty.spelled())));
        let Some((bag, _)) = bag else {
            let text = format!("({to})TOTUPLE({})", listed(columns.iter().map(|column| &column.text)));
            return Some(never_null(text, Ty::Tuple(fields)));
        };
        let Expr { text, field } = self.projected(&bag, columns);
        Some(Expr { text: format!("(bag{{{to}}}){text}"), field: Field { ty: Ty::Bag(fields), ..field } })
    }
}
