//! Values worth trying in a cell: the constants of some plans, their neighbours, and each type's awkward values.

use std::collections::BTreeSet;

use fastrand::Rng;
use jiff::tz::TimeZone;
use snout_data::{Bag, DateTime, MILLIS_PER_DAY, Name, Text, Tuple, Type, Value};
use snout_plan::{ExprKind, Plan};

use super::edits::Edits;
use super::hints::{Hints, Source};
use super::shapes::shaped_texts;
use crate::search::{as_loaded, as_returned, ordinary, stepped};

/// Powers of two divide these evenly, so sums of them are exact in any order.
const FRACTIONS: [f64; 8] = [0.0, 0.25, 0.5, 0.75, -1.5, -0.625, 7.123046875, 1234.5625];
const WHOLE_NUMBERS: [i64; 8] = [0, 0, 1, 2, -1, -7, 100, 123_456];
const EXTREMES: [i64; 6] =
    [i32::MAX as i64, i32::MIN as i64, i32::MAX as i64 + 1, (1 << 24) + 1, (1 << 53) + 1, i64::MAX];
/// The extremes that a double holds with digits to spare.
const SMALLER_EXTREMES: usize = 4;
const TEXTS: [&str; 10] = [
    "a",
    "Ab",
    "to be or not to be",
    "The quick brown Fox, 12 lazy dogs; a-z_0.9 (etc)",
    "abcdefghijklmnopqrstuvwxyz0123456789",
    "2023-11-28",
    "2021-07-19T17:45:36.250Z",
    "http://www.example.com/a/b.html?q=1",
    "Émile",
    " ",
];
/// 1 January 2021 and 30 December 2024, whose weeks belong to another year, and 29 February 2024.
const ODD_DAYS: [i64; 3] = [18_628, 20_087, 19_782];
/// The width of a made-up tuple that has no schema.
const UNNAMED_COLUMNS: usize = 3;

#[derive(Clone, Debug, Default)]
pub struct Palette {
    numbers: Vec<Value>,
    texts: Vec<Text>,
    shaped_texts: Vec<Text>,
    map_keys: Vec<Text>,
    hints: Hints,
    pub(super) edits: Edits,
}

impl Palette {
    pub fn of(plans: &[&Plan]) -> Palette {
        let (mut numbers, mut texts, mut map_keys) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
        let mut pending = Vec::new();
        for node in plans.iter().flat_map(|plan| &plan.nodes) {
            pending.extend(node.operator.expressions());
        }
        while let Some(expr) = pending.pop() {
            match &expr.kind {
                ExprKind::Constant(Value::Chararray(text)) => _ = texts.insert(text.clone()),
                ExprKind::Constant(number) if expr.ty.is_number() => _ = numbers.insert(number.clone()),
                ExprKind::Lookup { key: Some(key), .. } => _ = map_keys.insert(key.clone()),
                _ => {}
            }
            pending.extend(expr.operands());
        }
        let mut hints = Hints::default();
        plans.iter().for_each(|plan| hints.add_plan(plan));
        Palette {
            hints,
            edits: Edits::between(plans),
            shaped_texts: shaped_texts(plans),
            numbers: Vec::from_iter(numbers),
            texts: Vec::from_iter(texts),
            map_keys: Vec::from_iter(map_keys),
        }
    }

    pub(super) fn has_constant(&self, value: &Value) -> bool {
        let text = value.to_string();
        self.texts.iter().any(|constant| **constant == text) || self.numbers.contains(value)
    }

    /// A result for an unseen function. It is most often like one of the `models`, which were chosen for other arguments.
    pub fn result(&self, function: &Name, ty: &Type, models: &[Value], seed: u64) -> Value {
        let random = &mut Rng::with_seed(seed);
        if let Some(model) = random.choice(models) {
            match random.u8(..8) {
                0..4 => return as_returned(model, ty),
                4 | 5 => return as_returned(&stepped(model, random.i64(-2..=2)), ty),
                6 => return as_returned(&stepped(model, random.i64(3..1000)), ty),
                _ => {}
            }
        }
        if *ty != Type::Boolean && random.u8(..10) == 0 {
            return Value::Null;
        }
        if !matches!(ty, Type::Map(_)) {
            return self.expected_value(&Source::Function(function.clone()), ty, random);
        }
        let mut entries = Vec::new();
        for key in self.map_keys.iter().cloned().chain(["key".into()]) {
            let source = Source::Key(key.clone());
            // A function's untyped map may hold bags and maps, which Pig does not read from text.
            let ty = self.hints.types.get(&source).filter(|_| value_type(ty).is_untyped()).unwrap_or(value_type(ty));
            entries.push((key, self.expected_value(&source, ty, random)));
        }
        Value::Map(entries.into_iter().collect())
    }

    /// Most often a value that the script looks for, so that rows get past its conditions.
    fn expected_value(&self, source: &Source, ty: &Type, random: &mut Rng) -> Value {
        let value = match self.hints.values.get(source).and_then(|values| random.choice(values)) {
            Some(hint) if random.u8(..4) > 0 => hint.clone(),
            _ => self.plain_value(ty, random),
        };
        as_loaded(&value, ty, &TimeZone::UTC)
    }

    /// A constant of the plans, or else a number, since a number's text suits any simple type but a datetime.
    fn plain_value(&self, ty: &Type, random: &mut Rng) -> Value {
        let is_text = *ty == Type::Chararray || ty.is_untyped();
        match ty {
            Type::Boolean => Value::Boolean(random.u8(..3) > 0),
            Type::DateTime => instant(random),
            Type::Tuple(_) => Value::Tuple(self.plain_row(ty, random)),
            Type::Bag(_) => {
                let size = [0, 1, 1, 1, 2, 2, 3][random.usize(..7)];
                Value::Bag((0..size).map(|_| self.plain_row(ty, random)).collect())
            }
            Type::Map(_) => {
                let mut entries = vec![("key".into(), self.plain_value(value_type(ty), random))];
                for key in &self.map_keys {
                    entries.push((key.clone(), self.plain_value(value_type(ty), random)));
                }
                Value::Map(entries.into_iter().collect())
            }
            _ => match random.u8(..8) {
                0..3 if is_text && let Some(text) = random.choice(&self.texts) => Value::Chararray(text.clone()),
                3 if is_text => Value::Chararray(TEXTS[random.usize(..TEXTS.len())].into()),
                0..5 if let Some(number) = random.choice(&self.numbers) => stepped(number, random.i64(-1..=1)),
                5 if is_text && let Some(text) = random.choice(&self.shaped_texts) => Value::Chararray(text.clone()),
                5 if !is_text => Value::Double(random.i32(-400..4000) as f64 / 16.0),
                _ => Value::Int(random.i32(1..100)),
            },
        }
    }

    fn plain_row(&self, ty: &Type, random: &mut Rng) -> Tuple {
        match ty.fields() {
            Some(fields) => fields.iter().map(|field| self.plain_value(&field.ty, random)).collect(),
            None => (0..UNNAMED_COLUMNS).map(|_| self.plain_value(&Type::Bytearray, random)).collect(),
        }
    }

    /// Something else for a cell that holds `old`. It still has to be read as the cell's type.
    pub(super) fn other_value(&self, old: &Value, ty: &Type, is_tame: bool, random: &mut Rng) -> Value {
        match (old, ty) {
            (Value::Tuple(cells), _) => Value::Tuple(self.other_row(cells, ty, is_tame, random)),
            (Value::Bag(bag), _) => self.other_bag(bag, ty, is_tame, random),
            (Value::Map(map), _) if random.bool() => {
                let mut entries: Vec<_> = map.entries().map(|(key, value)| (key.clone(), value.clone())).collect();
                if let Some(index) = random.choice(0..entries.len()) {
                    let (key, value) = entries.swap_remove(index);
                    if random.bool() {
                        entries.push((key, self.other_value(&value, value_type(ty), is_tame, random)));
                    }
                }
                Value::Map(entries.into_iter().collect())
            }
            (Value::Boolean(truth), _) => Value::Boolean(!truth),
            (_, Type::Boolean | Type::Tuple(_) | Type::Bag(_) | Type::Map(_)) => self.plain_value(ty, random),
            _ if !old.is_null() && random.u8(..5) == 0 => {
                stepped(old, [-2, -1, -1, 1, 1, 2, 10, 40][random.usize(..8)])
            }
            (_, Type::DateTime) => instant(random),
            _ if ty.is_number() || ty.is_untyped() && random.bool() => self.number(ty, is_tame, random),
            _ => Value::Chararray(self.other_text(old, random).into()),
        }
    }

    /// `ty` is that of the tuple, or of its bag.
    fn other_row(&self, cells: &[Value], ty: &Type, is_tame: bool, random: &mut Rng) -> Tuple {
        let mut cells = cells.to_vec();
        if let Some(index) = random.choice(0..cells.len()) {
            let ty = ty.fields().and_then(|fields| fields.get(index)).map_or(&Type::Bytearray, |field| &field.ty);
            let is_null = random.u8(..4) == 0;
            cells[index] = if is_null { Value::Null } else { self.other_value(&cells[index], ty, is_tame, random) };
        }
        cells.into()
    }

    fn other_bag(&self, bag: &Bag, ty: &Type, is_tame: bool, random: &mut Rng) -> Value {
        let mut rows: Vec<Tuple> = bag.rows().map(Tuple::from).collect();
        let Some(index) = random.choice(0..rows.len()) else { return ordinary("text", ty, 1, 0) };
        match random.u8(..6) {
            0 => rows.clear(),
            1 => _ = rows.remove(index),
            2 => rows.push(rows[index].clone()),
            3 => rows.extend((0..random.usize(1..6)).map(|_| self.plain_row(ty, random))),
            4 => rows.push(self.other_row(&rows[index], ty, is_tame, random)),
            _ => rows[index] = self.other_row(&rows[index], ty, is_tame, random),
        }
        Value::Bag(rows.into_iter().collect())
    }

    /// Only whole numbers get very large, because rounding would otherwise make the order of a sum matter.
    fn number(&self, ty: &Type, is_tame: bool, random: &mut Rng) -> Value {
        match random.u8(..10) {
            0..3 if let Some(constant) = random.choice(&self.numbers) => stepped(constant, random.i64(-1..=1)),
            3 | 4 => Value::Long(WHOLE_NUMBERS[random.usize(..WHOLE_NUMBERS.len())]),
            5 | 6 => Value::Double(FRACTIONS[random.usize(..FRACTIONS.len())]),
            7 if !is_tame && *ty == Type::Long => Value::Long(EXTREMES[random.usize(..EXTREMES.len())]),
            7 if !is_tame && *ty != Type::Float => Value::Long(EXTREMES[random.usize(..SMALLER_EXTREMES)]),
            9 if !is_tame && *ty == Type::Long && random.bool() => Value::Long(instant_millis(random)),
            8 => Value::Long(1 << random.u8(..if is_tame || *ty == Type::Float { 13 } else { 31 })),
            _ => Value::Int(random.i32(1..60)),
        }
    }

    fn other_text(&self, old: &Value, random: &mut Rng) -> String {
        if let Some(shaped) = random.choice(&self.shaped_texts).filter(|_| random.u8(..4) == 0) {
            return shaped.to_string();
        }
        let old = if old.is_null() { "text".to_owned() } else { old.to_string() };
        let constant = random.choice(&self.texts).map_or("-", |text| text);
        match random.u8(..16) {
            0 => old.to_uppercase(),
            1 => old.to_lowercase(),
            2 => format!(" {old}"),
            3 => format!("{old} "),
            4 => format!("{old}{constant}"),
            5 => format!("{constant}{old}"),
            6 => ["a", "Bb", "a", "12", "e", "f"][..random.usize(2..=6)].join(constant),
            7 | 8 => constant.to_owned(),
            9 => self.number(&Type::Double, true, random).to_string(),
            10 | 11 => with_other_digits(&old, random),
            12 => with_other_character(&old, random),
            _ => TEXTS[random.usize(..TEXTS.len())].to_owned(),
        }
    }
}

fn value_type(map: &Type) -> &Type {
    if let Type::Map(Some(values)) = map { &values.ty } else { &Type::Bytearray }
}

/// A time between 1997 and 2035.
fn instant(random: &mut Rng) -> Value {
    Value::DateTime(DateTime { millis: instant_millis(random), zone: TimeZone::UTC })
}

fn instant_millis(random: &mut Rng) -> i64 {
    let day = if random.u8(..3) == 0 { ODD_DAYS[random.usize(..ODD_DAYS.len())] } else { random.i64(10_000..24_000) };
    day * MILLIS_PER_DAY + random.i64(0..MILLIS_PER_DAY)
}

/// Keeps the form of a date or a code. Only the last digit of each number changes, so a date mostly stays valid.
fn with_other_digits(text: &str, random: &mut Rng) -> String {
    let mut characters: Vec<char> = text.chars().collect();
    for index in 0..characters.len() {
        let ends_number =
            characters[index].is_ascii_digit() && !characters.get(index + 1).is_some_and(char::is_ascii_digit);
        if ends_number && random.bool() {
            characters[index] = random.char('1'..='9');
        }
    }
    characters.into_iter().collect()
}

/// Drops, adds or replaces one character.
fn with_other_character(text: &str, random: &mut Rng) -> String {
    let mut characters: Vec<char> = text.chars().collect();
    let start = random.usize(..=characters.len());
    let end = characters.len().min(start + random.usize(..2));
    let added = if random.u8(..3) == 0 { None } else { Some(random.char(' '..='z')) };
    characters.splice(start..end, added);
    characters.into_iter().collect()
}
