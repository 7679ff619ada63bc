//! Relational operators, at the top level and inside a FOREACH block.

use text_size::TextRange;

use super::{Column, Expr, FieldDefinition, Name, Quoted, SchemaClause};

/// An operator's input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Relation {
    Alias(Name),
    /// `@`
    Previous(TextRange),
    /// An operator in parentheses.
    Inline(Box<Operator>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Operator {
    pub kind: OperatorKind,
    pub keyword: TextRange,
    pub range: TextRange,
    /// The PARALLEL clause.
    pub parallel: Option<TextRange>,
    /// The number after PARALLEL, unless that is a placeholder.
    pub reducers: Option<u32>,
    /// The class after `PARTITION BY`.
    pub partitioner: Option<Name>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum OperatorKind {
    Load(Load),
    Store(Store),
    Filter {
        input: Relation,
        condition: Expr,
    },
    Assert {
        input: Relation,
        condition: Expr,
        message: Option<Quoted>,
    },
    Foreach {
        input: Relation,
        block: Vec<NestedStatement>,
        generate: Vec<GenerateItem>,
    },
    /// GROUP and COGROUP.
    Group {
        is_cogroup: bool,
        inputs: Vec<GroupInput>,
        using: Option<Quoted>,
    },
    Join {
        inputs: Vec<JoinInput>,
        outer: Option<(OuterSide, TextRange)>,
        using: Option<Quoted>,
    },
    Cross(Vec<Relation>),
    Union {
        inputs: Vec<Relation>,
        on_schema: bool,
    },
    Distinct(Relation),
    Order {
        input: Relation,
        keys: Vec<SortKey>,
        using: Option<FunctionSpec>,
    },
    Rank {
        input: Relation,
        keys: Vec<SortKey>,
        dense: bool,
    },
    Limit {
        input: Relation,
        count: Expr,
    },
    Sample {
        input: Relation,
        share: Expr,
    },
    Cube {
        input: Relation,
        groups: Vec<CubeGroup>,
    },
    Stream {
        input: Relation,
        through: Through,
        schema: Option<SchemaClause>,
    },
    /// MAPREDUCE and NATIVE.
    Native {
        is_mapreduce: bool,
        jar: Quoted,
        paths: Vec<Quoted>,
        store: Box<Store>,
        load: Box<Load>,
        arguments: Option<Quoted>,
    },
}

/// A class or DEFINEd name with its constructor's arguments, as after USING.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FunctionSpec {
    pub name: Name,
    /// `None` without parentheses.
    pub arguments: Option<Vec<Quoted>>,
    pub range: TextRange,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Load {
    pub path: Quoted,
    pub using: Option<FunctionSpec>,
    pub schema: Option<SchemaClause>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Store {
    pub input: Relation,
    pub path: Quoted,
    pub using: Option<FunctionSpec>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GenerateItem {
    pub value: Expr,
    pub flatten: bool,
    /// The fields after AS. One field in parentheses is the same as one without.
    pub names: Option<Vec<FieldDefinition>>,
    pub range: TextRange,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GroupInput {
    pub relation: Relation,
    /// `None` for ALL.
    pub keys: Option<Keys>,
    pub inner: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct JoinInput {
    pub relation: Relation,
    pub keys: Keys,
}

/// What follows BY. `BY (a, b)` has two keys, not one tuple.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Keys {
    pub keys: Vec<Expr>,
    pub range: TextRange,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OuterSide {
    Left,
    Right,
    Full,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SortKey {
    /// A column, a range or `*`.
    pub key: Expr,
    pub descending: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CubeGroup {
    pub rollup: bool,
    pub dimensions: Vec<Expr>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Through {
    Command(Quoted),
    Defined(Name),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NestedStatement {
    pub alias: Name,
    pub value: Nested,
    pub range: TextRange,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Nested {
    Expr(Expr),
    /// `x = bag.field;` or `x = bag.(a, b);` and nothing more, which Pig always reads as a bag's projection.
    Project(NestedInput),
    Filter {
        input: NestedInput,
        condition: Expr,
    },
    Order {
        input: NestedInput,
        keys: Vec<SortKey>,
        using: Option<FunctionSpec>,
    },
    Distinct(NestedInput),
    Limit {
        input: NestedInput,
        count: Expr,
    },
    Cross(Vec<NestedInput>),
    Foreach {
        input: NestedInput,
        generate: Vec<GenerateItem>,
    },
}

/// A column or nested alias, and the fields projected from it, if any.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NestedInput {
    pub column: Column,
    pub fields: Vec<Column>,
    pub range: TextRange,
}
