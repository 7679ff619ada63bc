//! LOAD statements, and files with nulls, duplicates, bad values and ragged rows.

use super::model::{Field, Order, Relation, Ty, declared};
use super::{Generator, Judge};

/// The optimiser holds back on small inputs, so rows may end in an undeclared field of this length.
const PADDING: usize = 700;

pub(super) const MOST_ROWS_FOR_PIG: usize = 14;

impl Generator {
    pub(super) fn simple_type(&mut self) -> Ty {
        use Ty::*;
        let usual = [Int, Int, Int, Long, Float, Double, Double, Chararray, Chararray, Chararray, Bytearray, Bytearray];
        if self.chance(85) {
            self.pick(&usual)
        } else {
            self.pick(&[Boolean, Boolean, DateTime, BigInteger, BigDecimal])
        }
    }

    fn loaded_fields(&mut self, count: usize, depth: usize) -> Vec<Field> {
        (0..count).map(|_| self.loaded_field(depth)).collect()
    }

    fn loaded_field(&mut self, depth: usize) -> Field {
        let width = self.random.usize(1..=3);
        let ty = match self.random.u8(..if depth == 0 { 14 } else { 30 }) {
            0 if depth < 2 => Ty::Tuple(self.loaded_fields(width, depth + 1)),
            1 | 2 if depth < 2 => Ty::Bag(self.loaded_fields(width, depth + 1)),
            3 => Ty::Map(self.pick(&[Ty::Bytearray, Ty::Bytearray, Ty::Int, Ty::Chararray, Ty::Double]).into()),
            // Text that is cut at the wrong place would be an unreadable big number, which fails the job.
            _ => Some(self.simple_type())
                .filter(|ty| depth == 0 || !matches!(ty, Ty::BigInteger | Ty::BigDecimal))
                .unwrap_or(Ty::Long),
        };
        self.renamed(Field { is_plain: true, ..Field::of(ty) })
    }

    pub(super) fn load(&mut self) -> Relation {
        if self.chance(8) {
            return self.load_as(vec![Field { is_plain: true, ..Field::of(Ty::Bytearray) }; 3], false);
        }
        let width = self.random.usize(3..=6);
        let fields = self.loaded_fields(width, 0);
        self.load_as(fields, true)
    }

    pub(super) fn load_as(&mut self, fields: Vec<Field>, has_schema: bool) -> Relation {
        let rows = match self.judge {
            Judge::Pig => self.random.usize(6..=MOST_ROWS_FOR_PIG) * usize::from(!self.chance(2)),
            Judge::Snout => self.random.usize(20..=140),
        };
        let is_padded = self.judge == Judge::Snout && has_schema && self.chance(60);
        let text = self.lines(&fields, rows, is_padded);
        let file = format!("in{}", self.files.len());
        let schema = if has_schema { format!(" AS ({})", declared(&fields)) } else { String::new() };
        self.files.push((file.clone(), text));
        self.layouts.push(fields.clone());
        let (is_ragged, order, rows) = (!has_schema, Order::Pig, rows as f64);
        let relation = Relation { alias: String::new(), fields, has_schema, is_ragged, is_scalar: false, order, rows };
        let relation = self.register(relation);
        self.script += &format!("{} = LOAD '{file}'{schema};\n", relation.alias);
        relation
    }

    pub(super) fn lines(&mut self, fields: &[Field], rows: usize, is_padded: bool) -> String {
        let mut lines: Vec<String> = Vec::new();
        while lines.len() < rows {
            let is_repeat = !lines.is_empty() && self.chance(12);
            lines.push(if is_repeat { self.pick(&lines) } else { self.line(fields, is_padded) });
        }
        lines.concat()
    }

    fn line(&mut self, fields: &[Field], is_padded: bool) -> String {
        let mut cells: Vec<String> = fields.iter().map(|field| self.cell(&field.ty)).collect();
        match self.random.u8(..20) {
            0 => cells.truncate(self.random.usize(1..=fields.len())),
            1 => cells.push("9".into()),
            _ if is_padded => cells.push("p".repeat(PADDING)),
            _ => {}
        }
        cells.join("\t") + "\n"
    }

    fn cell(&mut self, ty: &Ty) -> String {
        if self.chance(10) {
            return String::new();
        }
        let is_odd = self.chance(10);
        let options: &[&str] = match ty {
            // Pig fails the job on a big number that it cannot read.
            Ty::BigInteger => &["0", "1", "2", "-17", "12345678901234567890"],
            Ty::BigDecimal => &["0", "1", "2.5", "-0.125", "1234567890123456789.01"],
            Ty::Int if is_odd => &["x", "1.5", " 2", "007", "2147483647", "-2147483648", "3000000000", "3L"],
            Ty::Long if is_odd => &["x", "2.5", "3L", "3000000000", "-3000000000"],
            Ty::Float | Ty::Double if is_odd => &["x", "1e2", "2.5f", "-0.0", ".5", "1024.125"],
            Ty::Int | Ty::Long if self.judge == Judge::Snout && self.chance(50) => {
                return self.random.i32(-20..100).to_string();
            }
            Ty::Int | Ty::Long => &["0", "1", "1", "2", "2", "3", "-1", "7"],
            Ty::Float | Ty::Double => &["0.0", "1", "1.0", "2", "2.5", "0.25", "-1.5", "3"],
            Ty::Boolean if is_odd => &["TRUE", "1", "x"],
            Ty::Boolean => &["true", "false"],
            Ty::DateTime if is_odd => &["x", "2021", "2021-03-04 05:06:07"],
            Ty::DateTime => &["2021-03-04T05:06:07.000Z", "2020-02-29T23:59:59.999Z", "1969-12-31T22:30:00+02:00"],
            Ty::Chararray if is_odd => {
                &[" pad ", "é", "\u{1f600}", "2.5", "true", "a rather long text with a few words"]
            }
            Ty::Chararray => &["a", "a", "b", "ab", "A b", "b a b", "1", "2"],
            Ty::Bytearray if is_odd => &["x", "a", "b", "02", "true", "1e1"],
            Ty::Bytearray => &["0", "1", "1", "2", "2", "3", "2.5", "-1", "10"],
            _ if is_odd && self.chance(30) => &["x"],
            Ty::Tuple(fields) => return self.tuple(fields),
            Ty::Bag(fields) => {
                let tuples: Vec<String> = (0..self.random.usize(..4)).map(|_| self.tuple(fields)).collect();
                return format!("{{{}}}", tuples.join(","));
            }
            Ty::Map(value) => {
                let keys: Vec<&str> = ["a", "b", "c"].into_iter().filter(|_| self.chance(60)).collect();
                let entries: Vec<String> = keys.iter().map(|key| format!("{key}#{}", self.cell(value))).collect();
                return format!("[{}]", entries.join(","));
            }
        };
        self.pick(options).into()
    }

    fn tuple(&mut self, fields: &[Field]) -> String {
        format!("({})", fields.iter().map(|field| self.cell(&field.ty)).collect::<Vec<_>>().join(","))
    }
}
