//! What a Python function may do differently on Spark, although `python2.py` keeps most of Python 2's meanings.

use snout_data::Type;
use tree_sitter::Node;

use super::source::{Source, children, descendants, field_children};

/// The modules of Jython that Python 3 has too, or that `python2.py` provides.
const PORTABLE_MODULES: &str = "__future__ array bisect calendar collections copy datetime decimal fractions functools \
    hashlib heapq itertools json logging math operator os os.path pig_util random re string sys time traceback \
    unicodedata urlparse uuid";
/// The modules of Python 2 that Python 3 has moved or changed beyond use.
const OLD_MODULES: &str =
    "ConfigParser HTMLParser Queue StringIO cPickle cStringIO htmlentitydefs httplib md5 sets sha urllib urllib2";
/// The functions of those modules and the built-in names that Python 3 has dropped.
const DROPPED: &str = "apply buffer coerce execfile intern raw_input maketrans ifilter imap izip izip_longest maxint \
    setdefaultencoding __cmp__ __nonzero__ __metaclass__";
const ORDER: &str = "goes through a dict or set, whose order is different in Python 3";
const STATE: &str = "keeps state between rows, and Spark divides the rows among its tasks in another way";

fn has(list: &str, name: &str) -> bool {
    list.split_whitespace().any(|word| word == name)
}

/// Whether a module that is not the user's own can be imported on Spark.
pub(super) fn is_available(module: &str, is_jython: bool) -> bool {
    if is_jython { has(PORTABLE_MODULES, module) } else { !has(OLD_MODULES, module) }
}

/// The first name in the file that only Python 2 has.
pub(super) fn dropped_name<'a>(source: &Source<'a>) -> Option<&'a str> {
    for node in descendants(source.root()).filter(|node| node.kind() == "identifier") {
        let name = source.of(node);
        let is_assigned = |other: Node<'_>| other.kind() == "assignment" && source.field(other, "left") == name;
        if has(DROPPED, name) && (name.starts_with("__") || !descendants(source.root()).any(is_assigned)) {
            return Some(name);
        }
    }
    None
}

/// The line and a phrase for each kind of difference in some code. `given` has the function's parameters.
pub(super) fn differences(
    source: &Source<'_>,
    code: &[Node<'_>],
    given: &[(&str, &Type)],
    is_python_2: bool,
) -> Vec<(usize, &'static str)> {
    let (mut unordered, mut containers) = (Vec::new(), Vec::new());
    for (name, ty) in given {
        match ty {
            Type::Map(_) => unordered.push(*name),
            Type::Tuple(_) | Type::Bag(_) => containers.push(*name),
            _ => {}
        }
    }
    for node in descendants(source.root()).filter(|node| node.kind() == "assignment") {
        match node.child_by_field_name("right") {
            Some(value) if is_unordered(source, value, &[]) => unordered.push(source.field(node, "left")),
            Some(value) if is_container(source, value, &[]) => containers.push(source.field(node, "left")),
            _ => {}
        }
    }
    let mut found: Vec<(usize, &str)> = Vec::new();
    for node in code.iter().flat_map(|node| descendants(*node)) {
        let phrase = match on_any_python(source, node) {
            None if is_python_2 && prints_a_container(source, node, &containers) => Some(SHOWS_TYPES),
            None if is_python_2 => on_python_2(source, node, &unordered),
            phrase => phrase,
        };
        if let Some(phrase) = phrase
            && found.iter().all(|(_, known)| *known != phrase)
        {
            found.push((node.start_position().row + 1, phrase));
        }
    }
    found
}

fn on_any_python(source: &Source<'_>, node: Node<'_>) -> Option<&'static str> {
    match node.kind() {
        "global_statement" => Some(STATE),
        "identifier" if has("random uuid", source.of(node)) => Some("uses random numbers"),
        "call" if source.field(node, "function") == "open" => Some("opens a file, which every worker must have"),
        "call" if changes_a_global(source, node) => Some(STATE),
        "assignment" | "augmented_assignment" if updates_a_global(source, node) => Some(STATE),
        _ => None,
    }
}

/// Whether a call inside a function adds to a list or set that was made outside it.
fn changes_a_global(source: &Source<'_>, call: Node<'_>) -> bool {
    let Some(function) = call.child_by_field_name("function") else { return false };
    has("append add extend pop", source.called(call)) && is_global(source, source.field(function, "object"), call)
}

/// Whether an assignment computes a global's item or attribute from that global. One that only stores is a cache.
fn updates_a_global(source: &Source<'_>, assignment: Node<'_>) -> bool {
    let Some(target) = assignment.child_by_field_name("left") else { return false };
    let owner = source.field(target, if target.kind() == "subscript" { "value" } else { "object" });
    let mentions = descendants(assignment).filter(|node| source.of(*node) == owner).count();
    (assignment.kind() == "augmented_assignment" || mentions > 1) && is_global(source, owner, assignment)
}

/// Whether a name that is used inside a block is assigned at the top of the file.
fn is_global(source: &Source<'_>, name: &str, used: Node<'_>) -> bool {
    let assigns = |statement: Node<'_>| statement.named_child(0).is_some_and(|it| source.field(it, "left") == name);
    !name.is_empty() && used.start_position().column > 0 && children(source.root()).into_iter().any(assigns)
}

fn on_python_2(source: &Source<'_>, node: Node<'_>, unordered: &[&str]) -> Option<&'static str> {
    let is_print = node.kind() == "call" && has("print sys.stdout.write", source.field(node, "function"));
    if is_print || node.kind() == "print_statement" && node.named_child(0).is_none_or(|it| it.kind() != "chevron") {
        return Some("prints, which on Spark goes to a worker's log");
    }
    let goes_through = |items: Node<'_>| is_unordered(source, items, unordered);
    match node.kind() {
        "for_statement" | "for_in_clause" if node.child_by_field_name("right").is_some_and(goes_through) => Some(ORDER),
        "string" if !source.of(node).is_ascii() && !source.of(node).starts_with(['u', 'U']) => {
            Some("has a string with characters beyond ASCII, which Python 2 holds as bytes")
        }
        "string" if source.of(node).contains("%r") || source.of(node).contains("!r") => Some(SHOWS_TYPES),
        "call" => {
            let arguments = field_children(node, "arguments");
            match source.called(node) {
                "repr" | "type" | "hash" => Some(SHOWS_TYPES),
                "isinstance" if arguments.last().is_some_and(|it| has("str unicode long", source.of(*it))) => {
                    Some(SHOWS_TYPES)
                }
                "encode" | "decode" | "translate" => Some("uses byte strings, which Python 3 keeps apart from text"),
                "dumps" if !source.of(node).contains("sort_keys") => Some(ORDER),
                "popitem" | "most_common" => Some(ORDER),
                "len" | "sum" | "set" | "dict" | "get" | "update" | "isinstance" => None,
                "sorted" | "min" | "max" if arguments.len() == 1 => None,
                _ => arguments.into_iter().any(goes_through).then_some(ORDER),
            }
        }
        "return_statement" | "subscript" => {
            let is_listing = |value: Node<'_>| value.kind() == "call" && has(LISTINGS, source.called(value));
            node.named_child(0).is_some_and(is_listing).then_some(ORDER)
        }
        _ => None,
    }
}

const SHOWS_TYPES: &str = "looks at a value's type, `repr` or `hash`, which are different in Python 3";
const LISTINGS: &str = "keys values items iterkeys itervalues iteritems";

fn is_unordered(source: &Source<'_>, value: Node<'_>, variables: &[&str]) -> bool {
    match value.kind() {
        "dictionary" | "dictionary_comprehension" | "set" | "set_comprehension" => true,
        "identifier" => variables.contains(&source.of(value)),
        "call" => {
            let called = source.called(value);
            has(LISTINGS, called) || has("dict set frozenset defaultdict Counter loads", called)
        }
        _ => false,
    }
}

/// Whether it takes `str` of a list or tuple, which has the `repr` of each item.
fn prints_a_container(source: &Source<'_>, node: Node<'_>, variables: &[&str]) -> bool {
    node.kind() == "call"
        && has("str unicode", source.called(node))
        && field_children(node, "arguments").into_iter().any(|value| is_container(source, value, variables))
}

fn is_container(source: &Source<'_>, value: Node<'_>, variables: &[&str]) -> bool {
    match value.kind() {
        "list" | "list_comprehension" | "tuple" => true,
        "identifier" => variables.contains(&source.of(value)),
        "call" => has("list tuple sorted split findall", source.called(value)),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(text: &str) -> Vec<usize> {
        let source = Source::parse(text);
        let given = [("given", &Type::Map(None)), ("row", &Type::Tuple(None))];
        differences(&source, &[source.root()], &given, true).into_iter().map(|(line, _)| line).collect()
    }

    #[test]
    fn only_a_walk_through_a_dict_depends_on_its_order() {
        assert_eq!(lines("seen = {}\nx = seen.get(1)\ny = sorted(seen.keys())\nz = len(given)\n"), [0; 0]);
        assert_eq!(lines("seen = {}\nfor key in seen: pass\n"), [2]);
        assert_eq!(lines("x = 1\ny = ','.join(given)\n"), [2]);
    }

    #[test]
    fn the_text_of_a_tuple_differs_but_not_that_of_its_field() {
        assert_eq!(lines("x = str(row[0])\ny = str(row)\n"), [2]);
    }

    #[test]
    fn state_and_byte_strings_are_named() {
        assert_eq!(lines("rows = []\ndef f(x):\n    rows.append(x)\n    return x + 'é' + u'é'\n"), [3, 4]);
        assert_eq!(lines("seen = {}\ndef f(x):\n    seen[x] = g(x)\n    seen[x] = seen[x] + 1\n"), [4]);
    }
}
