//! Values and conditions. The grammar has one kind of expression, but Pig does not accept a condition as a value.

use smol_str::SmolStr;
use snout_data::{Arithmetic, Comparison, Type};

use super::literal::is_folded;
use super::{Lowering, Node, around};
use crate::Diagnostic;
use crate::ast::*;
use crate::scan::is_any;

fn without_parentheses(mut node: Node<'_>) -> Node<'_> {
    while node.kind() == "parenthesized" {
        node = node.part("value");
    }
    node
}

fn is_condition(node: Node<'_>) -> bool {
    matches!(node.kind(), "comparison" | "null_test" | "in_test" | "not" | "and" | "or")
}

impl Lowering<'_> {
    pub(super) fn condition(&mut self, outer: Node<'_>) -> Option<Expr> {
        let node = without_parentheses(outer);
        if !is_condition(node) {
            return self.value(outer);
        }
        if node.kind() == "in_test" && outer.kind() == "parenthesized" {
            let diagnostic =
                Diagnostic::pig_bug(outer.at(), "Pig fails on an IN test that stands alone in parentheses");
            self.report(diagnostic.fix_all("remove the parentheses", self.unwrapped(outer)));
        }
        let kind = self.deeper(node, |this| this.condition_kind(node))?;
        Some(Expr { kind, range: self.range(outer) })
    }

    fn condition_kind(&mut self, node: Node<'_>) -> Option<ExprKind> {
        Some(match node.kind() {
            "and" => ExprKind::And(self.operands(node)?),
            "or" => ExprKind::Or(self.operands(node)?),
            "not" => {
                let operand = node.part("value");
                if operand.kind() == "not" {
                    let diagnostic = Diagnostic::syntax(operand.first().at(), "a second NOT needs parentheses");
                    self.report(diagnostic.fix_all("add parentheses", around(operand, "(", ")")));
                }
                ExprKind::Not(self.condition(operand)?.into())
            }
            "null_test" => ExprKind::IsNull { of: self.boxed(node, "value")?, negated: node.has("NOT") },
            "in_test" => {
                let list = node.child("arguments")?;
                if list.items().next().is_none() || list.has("star") || list.has("range") {
                    return self.refuse(Diagnostic::syntax(list.at(), "IN takes a list of one or more values"));
                }
                ExprKind::In { of: self.boxed(node, "value")?, options: self.arguments(node)? }
            }
            _ => self.comparison(node)?,
        })
    }

    /// The operands of a chain of ANDs or of ORs, which leans left in the tree.
    fn operands(&mut self, chain: Node<'_>) -> Option<Vec<Expr>> {
        let mut operands = Vec::new();
        let mut node = chain;
        while node.kind() == chain.kind() {
            operands.push(node.part("right"));
            node = node.part("left");
        }
        self.each([node].into_iter().chain(operands.into_iter().rev()), Self::condition)
    }

    fn comparison(&mut self, node: Node<'_>) -> Option<ExprKind> {
        let operator = match node.part("operator").kind() {
            "==" | "EQ" => Comparison::Equal,
            "!=" | "NEQ" => Comparison::NotEqual,
            "<" | "LT" => Comparison::Less,
            "<=" | "LTE" => Comparison::LessOrEqual,
            ">" | "GT" => Comparison::Greater,
            ">=" | "GTE" => Comparison::GreaterOrEqual,
            "MATCHES" => {
                return Some(ExprKind::Matches {
                    text: self.boxed(node, "left")?,
                    pattern: self.boxed(node, "right")?,
                });
            }
            _ => return self.without_stray_dollar(node.part("operator")).and(None),
        };
        Some(ExprKind::Compare { operator, left: self.boxed(node, "left")?, right: self.boxed(node, "right")? })
    }

    fn boxed(&mut self, node: Node<'_>, field: &'static str) -> Option<Box<Expr>> {
        self.value(node.part(field)).map(Box::new)
    }

    pub(super) fn arguments(&mut self, node: Node<'_>) -> Option<Vec<Expr>> {
        self.each(node.child("arguments")?.items(), Self::value)
    }

    pub(super) fn value(&mut self, node: Node<'_>) -> Option<Expr> {
        let kind = self.deeper(node, |this| this.value_kind(node))?;
        Some(Expr { kind, range: self.range(node) })
    }

    fn value_kind(&mut self, node: Node<'_>) -> Option<ExprKind> {
        Some(match node.kind() {
            "identifier" | "position" => ExprKind::Column(self.column(node)?),
            "parameterized_name" if self.is_name(node) => ExprKind::Column(self.column(node)?),
            "parameter" | "parameterized_name" => ExprKind::Placeholder(self.placeholder(node)?),
            "number" | "string" | "boolean" | "null" => ExprKind::Constant(self.scalar(node)?),
            "star" => ExprKind::Star,
            "range" => ExprKind::Range {
                from: self.optional(node.field("from"), Self::column)?,
                to: self.optional(node.field("to"), Self::column)?,
            },
            "projection" => {
                ExprKind::Project { of: self.subject(node)?, fields: self.each(node.fields("field"), Self::column)? }
            }
            "lookup" => {
                let key = node.field("key").filter(|key| key.kind() != "null");
                ExprKind::Lookup { of: self.subject(node)?, key: self.optional(key, Self::quoted)? }
            }
            "cast" => {
                let to = self.ty(node.part("type"))?;
                self.check_cast_type(node.part("type"))?;
                ExprKind::Cast { to, of: self.boxed(node, "value")? }
            }
            "negation" => ExprKind::Negate(self.boxed(node, "value")?),
            "arithmetic" => self.arithmetic(node)?,
            "conditional" => ExprKind::Conditional {
                condition: self.condition(node.part("condition"))?.into(),
                then: self.boxed(node, "then")?,
                otherwise: self.boxed(node, "otherwise")?,
            },
            "case" => self.case(node)?,
            "call" => self.call(node)?,
            "invoke" => ExprKind::Invoke {
                receiver: self.optional(node.field("receiver"), Self::value)?.map(Box::new),
                method: self.function_name(node.part("name"), true),
                arguments: self.arguments(node)?,
            },
            "parenthesized" if !is_condition(node.part("value")) => match self.value(node.part("value"))?.kind {
                ExprKind::Constant(inner) if is_folded(&inner) => ExprKind::Constant(Constant::Tuple(vec![inner])),
                inner => inner,
            },
            "tuple" | "bag" | "map" => self.collection(node, false)?,
            _ => self.condition_as_value(node)?,
        })
    }

    /// Whether a word that holds a placeholder must be a name, and not a number or a position.
    fn is_name(&self, node: Node<'_>) -> bool {
        let text = self.text(node);
        let suffix = text.rsplit_once('}').map_or(text, |(_, suffix)| suffix);
        let may_be_number = suffix.bytes().all(|byte| byte.is_ascii_digit()) || is_any(suffix, &["l", "f", "bi", "bd"]);
        text.starts_with(char::is_alphabetic) || (text.starts_with("${") && !may_be_number)
    }

    pub(super) fn placeholder(&mut self, node: Node<'_>) -> Option<SmolStr> {
        self.without_stray_dollar(node)?;
        placeholder_in(self.text(node)).map(SmolStr::from)
    }

    fn condition_as_value(&mut self, node: Node<'_>) -> Option<ExprKind> {
        let condition = self.condition(node)?.into();
        let diagnostic = Diagnostic::syntax(node.at(), "a condition is not a value in Pig Latin");
        self.report(diagnostic.fix_all("write `(condition ? true : false)`", around(node, "(", " ? true : false)")));
        let boolean =
            |value| Box::new(Expr { kind: ExprKind::Constant(Constant::Boolean(value)), range: self.range(node) });
        Some(ExprKind::Conditional { condition, then: boolean(true), otherwise: boolean(false) })
    }

    /// The value that a `.` or `#` reads from. See the conformance cases syntax-more/projection-from-parentheses and
    /// syntax-more/lookup-in-a-constructed-map.
    fn subject(&mut self, access: Node<'_>) -> Option<Box<Expr>> {
        let node = access.part("subject");
        if matches!(node.kind(), "parenthesized" | "conditional") && !node.holds("parameter") {
            let diagnostic =
                Diagnostic::syntax(access.at(), "Pig cannot read a field or key from what is in parentheses");
            return self.refuse(diagnostic.note("name the value in an earlier FOREACH, or in a block"));
        }
        if !matches!(node.kind(), "tuple" | "bag" | "map") {
            return self.boxed(access, "subject");
        }
        let kind = self.deeper(node, |this| this.collection(node, true))?;
        if node.kind() == "tuple" || matches!(kind, ExprKind::Constant(Constant::Map(_))) {
            let message = format!("Pig fails on reading from a {} that is written in place", node.kind());
            self.report(Diagnostic::pig_bug(access.at(), message));
        }
        Some(Expr { kind, range: self.range(node) }.into())
    }

    fn arithmetic(&mut self, node: Node<'_>) -> Option<ExprKind> {
        let operator = match node.part("operator").kind() {
            "+" => Arithmetic::Add,
            "-" => Arithmetic::Subtract,
            "*" => Arithmetic::Multiply,
            "/" => Arithmetic::Divide,
            _ => Arithmetic::Remainder,
        };
        Some(ExprKind::Arithmetic { operator, left: self.boxed(node, "left")?, right: self.boxed(node, "right")? })
    }

    fn case(&mut self, node: Node<'_>) -> Option<ExprKind> {
        let subject = self.optional(node.field("subject"), Self::value)?.map(Box::new);
        let test = if subject.is_some() { Self::value } else { Self::condition };
        let mut branches = Vec::new();
        for branch in node.all("when_clause") {
            branches.push((test(self, branch.part("test"))?, self.value(branch.part("then"))?));
        }
        Some(ExprKind::Case {
            subject,
            branches,
            otherwise: self.optional(node.field("otherwise"), Self::value)?.map(Box::new),
        })
    }

    fn call(&mut self, node: Node<'_>) -> Option<ExprKind> {
        let name = node.part("name");
        let (first, text) = (self.text(name.first()), self.text(name));
        if text.eq_ignore_ascii_case("flatten") {
            return self.refuse(Diagnostic::syntax(name.at(), "FLATTEN can only enclose a whole item of a GENERATE"));
        }
        if is_any(first, &["GROUP", "INT", "LONG", "FLOAT", "DOUBLE", "BAG", "TUPLE", "MAP", "FLATTEN"]) {
            let diagnostic = Diagnostic::syntax(name.at(), format!("`{first}` is a reserved word, not a function"));
            let is_type = Type::SIMPLE.iter().any(|ty| text.eq_ignore_ascii_case(ty.keyword()));
            return self.refuse(if is_type {
                diagnostic.fix_all("make it a cast", around(name, "(", ")"))
            } else {
                diagnostic
            });
        }
        Some(ExprKind::Call { name: self.function_name(name, true), arguments: self.arguments(node)? })
    }
}
