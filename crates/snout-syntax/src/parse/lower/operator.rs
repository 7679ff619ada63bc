//! Relational operators.

use super::{Lowering, Node};
use crate::Diagnostic;
use crate::ast::*;

impl Lowering<'_> {
    /// The operator in a statement or in parentheses, with its PARALLEL.
    pub(super) fn operation(&mut self, node: Node<'_>) -> Option<Operator> {
        let inner = node.part("operator");
        if inner.kind() == "inline_relation" {
            return self.operation(inner);
        }
        let mut operator = self.deeper(inner, |this| this.operator(inner))?;
        if let Some(clause) = node.child("parallel_clause") {
            operator.reducers = self.count(clause.part("count"))?;
            operator.parallel = Some(self.range(clause));
            operator.range = operator.range.cover(self.range(clause));
        }
        Some(operator)
    }

    pub(super) fn operator(&mut self, node: Node<'_>) -> Option<Operator> {
        let kind = match node.kind() {
            "load" => OperatorKind::Load(self.load(node)?),
            "store" => OperatorKind::Store(self.store(node)?),
            "group" => OperatorKind::Group {
                is_cogroup: node.has("COGROUP"),
                inputs: self.each(node.all("group_input"), Self::group_input)?,
                using: self.optional(node.field("strategy"), Self::quoted)?,
            },
            "join" => self.join(node)?,
            "cross" => OperatorKind::Cross(self.each(node.fields("input"), Self::relation)?),
            "union" => OperatorKind::Union {
                inputs: self.each(node.fields("input"), Self::relation)?,
                on_schema: node.has("ONSCHEMA"),
            },
            "native" => OperatorKind::Native {
                is_mapreduce: node.has("MAPREDUCE"),
                jar: self.quoted(node.part("jar"))?,
                paths: self.each(node.fields("path"), Self::quoted)?,
                store: self.store(node.child("store")?)?.into(),
                load: self.load(node.child("load")?)?.into(),
                arguments: self.optional(node.child("shell_command"), Self::quoted)?,
            },
            _ => self.operator_of_one_input(node)?,
        };
        self.warn_of_pig_bugs(node);
        let mut partitioner = None;
        if let Some(clause) = node.child("partition_clause")
            && let Some(class) = clause.child("function_name")
        {
            partitioner = Some(self.function_name(class, false));
        }
        Some(Operator {
            kind,
            keyword: self.range(node.first()),
            range: self.range(node),
            parallel: None,
            reducers: None,
            partitioner,
        })
    }

    fn warn_of_pig_bugs(&mut self, node: Node<'_>) {
        let message = match node.kind() {
            "union" if !node.has(",") && !node.holds("parameter") => "Pig fails on a UNION of one relation",
            "native" if !node.has("shell_command") => "Pig fails unless the job's arguments follow in backticks",
            _ => return,
        };
        self.report(Diagnostic::pig_bug(node.first().at(), message));
    }

    fn operator_of_one_input(&mut self, node: Node<'_>) -> Option<OperatorKind> {
        let input = self.relation(node.part("input"))?;
        Some(match node.kind() {
            "filter" => OperatorKind::Filter { input, condition: self.condition(node.part("condition"))? },
            "assert_statement" => OperatorKind::Assert {
                input,
                condition: self.condition(node.part("condition"))?,
                message: self.optional(node.field("message"), Self::quoted)?,
            },
            "foreach" => {
                let (block, generate) = match node.child("block") {
                    Some(block) => self.block(block)?,
                    None => (vec![], self.generate(node.child("generate_clause")?)?),
                };
                OperatorKind::Foreach { input, block, generate }
            }
            "distinct" => OperatorKind::Distinct(input),
            "order" => OperatorKind::Order { input, keys: self.sort_keys(node)?, using: self.using(node)? },
            "rank" => OperatorKind::Rank { input, keys: self.sort_keys(node)?, dense: node.has("DENSE") },
            "limit" => OperatorKind::Limit { input, count: self.value(node.part("count"))? },
            "sample" => OperatorKind::Sample { input, share: self.value(node.part("share"))? },
            "cube" => OperatorKind::Cube { input, groups: self.each(node.all("cube_group"), Self::cube_group)? },
            _ => {
                let command = node.part("command");
                let through = match command.kind() {
                    "shell_command" => Through::Command(self.quoted(command)?),
                    _ => Through::Defined(self.name(command)?),
                };
                OperatorKind::Stream { input, through, schema: self.schema_clause(node)? }
            }
        })
    }

    pub(super) fn relation(&mut self, node: Node<'_>) -> Option<Relation> {
        Some(match node.kind() {
            "previous_relation" => Relation::Previous(self.range(node)),
            "inline_relation" => Relation::Inline(self.operation(node)?.into()),
            _ => Relation::Alias(self.alias(node)?),
        })
    }

    fn load(&mut self, node: Node<'_>) -> Option<Load> {
        Some(Load {
            path: self.quoted(node.part("path"))?,
            using: self.using(node)?,
            schema: self.schema_clause(node)?,
        })
    }

    fn store(&mut self, node: Node<'_>) -> Option<Store> {
        let input = self.relation(node.part("input"))?;
        Some(Store { input, path: self.quoted(node.part("path"))?, using: self.using(node)? })
    }

    fn group_input(&mut self, node: Node<'_>) -> Option<GroupInput> {
        let relation = self.relation(node.part("input"))?;
        let mut key = node.field("key");
        if let Some(all) = key
            && self.text(all).eq_ignore_ascii_case("all")
        {
            key = None;
            let at = node.child("BY")?.at().cover(all.at());
            self.report(Diagnostic::syntax(at, "ALL takes no BY").fix("write `ALL`", at, self.text(all)).safe());
        }
        Some(GroupInput { relation, keys: self.optional(key, Self::keys)?, inner: node.has("INNER") })
    }

    fn keys(&mut self, node: Node<'_>) -> Option<Keys> {
        let keys = match node.kind() {
            "tuple" | "parenthesized" => self.each(node.items(), Self::value)?,
            _ => vec![self.value(node)?],
        };
        if keys.is_empty() {
            return self.refuse(Diagnostic::syntax(node.at(), "expected a key in the parentheses"));
        }
        Some(Keys { keys, range: self.range(node) })
    }

    fn join(&mut self, node: Node<'_>) -> Option<OperatorKind> {
        let mut inputs = Vec::new();
        for input in node.all("join_input") {
            inputs
                .push(JoinInput { relation: self.relation(input.part("input"))?, keys: self.keys(input.part("key"))? });
        }
        let Some(second) = node.all("join_input").nth(1) else {
            return self.refuse_as_incomplete(node, Diagnostic::syntax(node.at(), "JOIN needs at least two inputs"));
        };
        if let Some(late) = node.all("outer_clause").find(|clause| clause.at().start() > second.at().start()) {
            let diagnostic = Diagnostic::syntax(late.at(), "LEFT, RIGHT or FULL belongs after the first input's key");
            return self.refuse(diagnostic.note("as in `JOIN a BY x LEFT OUTER, b BY y`"));
        }
        let mut outer = None;
        if let Some(clause) = node.child("outer_clause") {
            if inputs.len() > 2 {
                return self.refuse(Diagnostic::syntax(clause.at(), "an outer join takes only two inputs"));
            }
            let side = match clause.first().kind() {
                "LEFT" => OuterSide::Left,
                "RIGHT" => OuterSide::Right,
                _ => OuterSide::Full,
            };
            outer = Some((side, self.range(clause)));
        }
        Some(OperatorKind::Join { inputs, outer, using: self.optional(node.field("strategy"), Self::quoted)? })
    }

    /// See the conformance cases syntax-more/star-among-sort-keys and syntax-more/rank-key-in-parentheses.
    pub(super) fn sort_keys(&mut self, node: Node<'_>) -> Option<Vec<SortKey>> {
        let is_alone = node.all("sort_key").nth(1).is_none();
        let mut keys = Vec::new();
        for item in node.all("sort_key") {
            let key = item.part("key");
            if key.kind() == "star" && !is_alone {
                return self.refuse(Diagnostic::syntax(key.at(), "`*` must be the only sort key"));
            }
            if node.kind() == "rank" && item.has("(") {
                let diagnostic = Diagnostic::syntax(item.at(), "RANK takes its keys without parentheses");
                self.report(diagnostic.fix_all("remove the parentheses", self.unwrapped(item)));
            }
            keys.push(SortKey { key: self.value(key)?, descending: item.has("DESC") });
        }
        Some(keys)
    }

    fn cube_group(&mut self, node: Node<'_>) -> Option<CubeGroup> {
        let dimensions = self.arguments(node)?;
        if dimensions.is_empty() {
            return self.refuse(Diagnostic::syntax(node.at(), "expected a dimension in the parentheses"));
        }
        Some(CubeGroup { rollup: node.has("ROLLUP"), dimensions })
    }
}
