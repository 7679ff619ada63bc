//! Writes a LOAD's AS from the STORE that feeds it, and its USING if the LOAD could not read the data otherwise.

use rustc_hash::FxHashSet;
use snout_analysis::{Analysis, unprefixed};
use snout_data::sniff::string_literal;
use snout_data::{Field, Type};
use snout_functions::storage::{CSV_EXCEL_STORAGE, Format, PIG_STORAGE};
use snout_lineage::{FeedingStore, Folder};
use snout_plan::{Class, NodeId, Operator};
use snout_syntax::ast::{self, OperatorKind};
use snout_syntax::{TextRange, TextSize, is_reserved};

use crate::cursor::Cursor;

/// STOREs of different columns give one rewrite each, up to this many.
const MOST_REWRITES: usize = 5;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SchemaRewrite {
    pub title: String,
    pub range: TextRange,
    pub text: String,
}

pub fn has_load_without_schema(analysis: &Analysis, offset: TextSize) -> bool {
    load_without_schema(analysis, offset).is_some()
}

pub fn schemas_from_stores(folder: &Folder, analysis: &Analysis, offset: TextSize) -> Vec<SchemaRewrite> {
    let mut rewrites = Vec::<SchemaRewrite>::new();
    let Some((node, load)) = load_without_schema(analysis, offset) else { return rewrites };
    for store in folder.feeding_stores(analysis, node) {
        if let Some(found) = rewrite(analysis, node, load, &store)
            && rewrites.len() < MOST_REWRITES
            && !rewrites.iter().any(|earlier| earlier.text == found.text)
        {
            rewrites.push(found);
        }
    }
    rewrites
}

fn load_without_schema(analysis: &Analysis, offset: TextSize) -> Option<(NodeId, &ast::Load)> {
    let cursor = Cursor::at(analysis, offset);
    // A macro's body may be called with other paths.
    if cursor.in_macro || cursor.placed.is_none() {
        return None;
    }
    for node in analysis.nodes().filter(|node| analysis.statement_of(*node) == cursor.before) {
        if let Some(Operator::Load(_)) = analysis.operator(node)
            && let OperatorKind::Load(load @ ast::Load { schema: None, .. }) = &analysis.syntax_of(node)?.kind
        {
            return Some((node, load));
        }
    }
    None
}

fn rewrite(analysis: &Analysis, node: NodeId, load: &ast::Load, store: &FeedingStore<'_>) -> Option<SchemaRewrite> {
    let placed = analysis.placed(node);
    let fields = fields(store.columns.as_ref().filter(|columns| !columns.is_empty())?);
    let class = load.using.as_ref().map_or(load.path.range, |using| using.range);
    let end = placed.span_of(class).range.end();
    let position = format!("{}:{}", store.at.file.file_name()?.display(), store.at.line);
    if store.is_readable {
        let title = format!("Write AS from the STORE at {position}");
        return Some(SchemaRewrite { title, range: TextRange::empty(end), text: format!(" AS ({fields})") });
    }
    // Another loader, or an option beyond the delimiter, is the user's own choice.
    let Some(Operator::Load(snout_plan::Load { loader, .. })) = analysis.operator(node) else { return None };
    if loader.class != Class::Bundled(&PIG_STORAGE) || loader.options.len() > 1 {
        return None;
    }
    Some(SchemaRewrite {
        title: format!("Write USING and AS from the STORE at {position}"),
        range: TextRange::new(placed.span_of(load.path.range).range.end(), end),
        text: format!(" USING {} AS ({fields})", loader_for(store)?),
    })
}

/// The call of a loader that reads what a STORE writes.
fn loader_for(store: &FeedingStore<'_>) -> Option<String> {
    let Class::Bundled(storer) = store.storer.class else { return None };
    let Some(delimiter) = store.delimiter else {
        return (storer.loads && store.storer.options.is_empty()).then(|| format!("{}()", storer.name()));
    };
    let loader = if storer.format == Some(Format::ExcelCsv) { CSV_EXCEL_STORAGE } else { PIG_STORAGE };
    let delimiter = string_literal(&char::from(delimiter).to_string());
    let writes_header = storer.format == Some(Format::ExcelCsv) && store.storer.facts().may_write_names;
    let header_options = if writes_header { ", 'NO_MULTILINE', 'NOCHANGE', 'SKIP_INPUT_HEADER'" } else { "" };
    Some(format!("{}({delimiter}{header_options})", loader.name()))
}

/// The inside of an AS clause. A column without a name is named by its position.
fn fields(columns: &[Field]) -> String {
    let mut taken = FxHashSet::default();
    let mut fields = Vec::new();
    for (position, column) in columns.iter().enumerate() {
        let mut name = match column.name() {
            Some(full) if taken.contains(unprefixed(full)) => full.replace("::", "_"),
            Some(full) => unprefixed(full).to_owned(),
            None => format!("c{position}"),
        };
        // Pig allows `group` as the name of a column.
        while (is_reserved(&name) && name != "group") || !taken.insert(name.clone()) {
            name.push('_');
        }
        fields.push(match written_type(&column.ty) {
            Some(ty) => format!("{name}:{ty}"),
            None => name,
        });
    }
    fields.join(", ")
}

/// `None` for a type that is not known.
fn written_type(ty: &Type) -> Option<String> {
    let is_counted = |inner: &&snout_data::Schema| !inner.is_empty() && inner.unseen_columns().is_none();
    let inner = ty.fields().filter(is_counted).map(|inner| fields(inner));
    Some(match (ty, inner) {
        (Type::Unset | Type::Unseen(_) | Type::UnseenColumns(_), _) => return None,
        (Type::Tuple(_), inner) => format!("tuple({})", inner.unwrap_or_default()),
        (Type::Bag(_), Some(inner)) => format!("bag{{({inner})}}"),
        (Type::Bag(_), None) => "bag{}".to_owned(),
        (Type::Map(Some(values)), _) => format!("map[{}]", written_type(&values.ty).unwrap_or_default()),
        (Type::Map(None), _) => "map[]".to_owned(),
        (simple, _) => simple.keyword().to_owned(),
    })
}
