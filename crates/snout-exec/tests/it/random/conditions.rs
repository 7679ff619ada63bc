//! Conditions, which may be true, false or null.

use super::model::Ty;
use super::values::Scope;
use super::{Generator, listed};

impl Generator {
    pub(super) fn condition(&mut self, scope: &Scope, depth: usize) -> String {
        let inner = depth.saturating_sub(1);
        match self.random.u8(..if depth == 0 { 6 } else { 10 }) {
            0 => format!("NOT {}", self.test(scope, inner)),
            1..=5 => self.test(scope, depth.min(1)),
            kind => {
                let (left, right) = (self.condition(scope, inner), self.condition(scope, inner));
                let word = if kind == 6 { "AND" } else { self.pick(&["OR", "OR", "AND"]) };
                format!("{}({left} {word} {right})", if kind == 6 { "NOT " } else { "" })
            }
        }
    }

    fn test(&mut self, scope: &Scope, depth: usize) -> String {
        loop {
            if let Some(test) = self.try_test(scope, depth) {
                return test;
            }
        }
    }

    fn try_test(&mut self, scope: &Scope, depth: usize) -> Option<String> {
        Some(match self.random.u8(..16) {
            0..=2 => format!("{} IS {}NULL", self.path(scope, |_| true)?.text, self.pick(&["", "NOT ", "NOT "])),
            3 => {
                let subject = self.path(scope, |field| field.ty.is_small_number() || field.ty == Ty::Chararray)?;
                format!("{} IN ({})", subject.text, listed([(); 3].map(|()| self.literal(&subject.field.ty).text)))
            }
            4 => {
                let text = self.path(scope, |field| matches!(field.ty, Ty::Chararray | Ty::Bytearray))?;
                format!("{} MATCHES '{}'", text.text, self.pick(&["a.*", ".*b.*", "[a-b1]+", "\\\\d+", "(?i)A.*|2"]))
            }
            5 => self.call(&Ty::Boolean, scope, depth)?.text,
            6 => self.path(scope, |field| field.ty == Ty::Boolean)?.text,
            7 => {
                let has_size = |ty: &Ty| matches!(ty, Ty::Bag(_) | Ty::Map(_));
                format!("IsEmpty({})", self.path(scope, |field| has_size(&field.ty) && !field.is_nullable)?.text)
            }
            8 => {
                let tuple = self.path(scope, |field| matches!(field.ty, Ty::Tuple(_)) && field.is_comparable())?;
                let other = self.path(scope, |field| field.ty == tuple.field.ty)?;
                format!("{} {} {}", tuple.text, self.pick(&["==", "!="]), other.text)
            }
            _ => {
                let ty = self.likely_type(scope);
                let [left, right] = self.pair(&ty, scope, depth);
                let operators = ["==", "!=", "!=", "<", "<=", ">", ">="];
                let operator = self.pick(if ty == Ty::Boolean { &operators[..2] } else { &operators });
                format!("{} {operator} {}", left.text, right.text)
            }
        })
    }
}
