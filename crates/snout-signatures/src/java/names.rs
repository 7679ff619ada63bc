//! The names of the classes in one jar or folder.

use std::ops::Range;
use std::sync::OnceLock;

/// Full class names in sorted order, so that every lookup is a binary search.
#[derive(Debug, Default)]
pub struct ClassNames {
    text: String,
    names: Vec<StoredName>,
    /// Indexes into `names`, sorted by the name without its package or letter case.
    by_simple_name: OnceLock<Vec<u32>>,
}

#[derive(Debug)]
struct StoredName {
    /// Where the name is in `ClassNames::text`.
    range: Range<u32>,
    /// How many names were added before this one.
    position: u32,
}

/// What a package holds, by its simple name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Member<'a> {
    Package(&'a str),
    Class(&'a str),
}

impl<'a> Member<'a> {
    pub fn name(self) -> &'a str {
        let (Member::Package(name) | Member::Class(name)) = self;
        name
    }
}

impl ClassNames {
    /// Adds the class at a path such as `com/acme/Upper.class`, and says whether the path is that of a class.
    ///
    /// Call [`ClassNames::sorted`] after the last.
    pub fn add_path(&mut self, path: &str) -> bool {
        let Some(name) = path.strip_suffix(".class") else { return false };
        // No Java name has a hyphen, while `META-INF` and `package-info` do.
        if name.contains('-') {
            return false;
        }
        let start = self.text.len() as u32;
        self.text.extend(name.chars().map(|character| if character == '/' { '.' } else { character }));
        self.names.push(StoredName { range: start..self.text.len() as u32, position: self.names.len() as u32 });
        true
    }

    pub fn sorted(mut self) -> ClassNames {
        let mut names = std::mem::take(&mut self.names);
        names.sort_by(|left, right| self.name(left).cmp(self.name(right)));
        ClassNames { names, ..self }
    }

    fn name(&self, StoredName { range, .. }: &StoredName) -> &str {
        &self.text[range.start as usize..range.end as usize]
    }

    /// The names that are not less than this text.
    fn names_from(&self, text: &str) -> &[StoredName] {
        &self.names[self.names.partition_point(|entry| self.name(entry) < text)..]
    }

    /// A class's place in the order in which the names were given.
    pub fn position(&self, class: &str) -> Option<usize> {
        let first = self.names_from(class).first()?;
        (self.name(first) == class).then_some(first.position as usize)
    }

    /// The packages and top-level classes directly inside a package. The outermost package has an empty name.
    pub fn members(&self, package: &str) -> impl Iterator<Item = Member<'_>> {
        let prefix = if package.is_empty() { String::new() } else { format!("{package}.") };
        let mut rest = self.names_from(&prefix);
        std::iter::from_fn(move || {
            loop {
                let inside = self.name(rest.first()?).strip_prefix(&prefix)?;
                if let Some((first, _)) = inside.split_once('.') {
                    // A slash is the next character after a dot, so this skips all that is in the package.
                    rest = self.names_from(&format!("{prefix}{first}/"));
                    return Some(Member::Package(first));
                }
                rest = &rest[1..];
                if !inside.contains('$') {
                    return Some(Member::Class(inside));
                }
            }
        })
    }

    /// A class in any package that has this simple name, in any letter case.
    pub fn namesake(&self, simple: &str) -> Option<&str> {
        let sorted = self.by_simple_name.get_or_init(|| self.sort_by_simple_name());
        let found =
            sorted.binary_search_by_key(&lower_simple_name(simple), |index| lower_simple_name(self.name_at(*index)));
        Some(self.name_at(sorted[found.ok()?]))
    }

    fn sort_by_simple_name(&self) -> Vec<u32> {
        let mut indexes: Vec<u32> = (0..self.names.len() as u32).collect();
        indexes.sort_by_cached_key(|index| lower_simple_name(self.name_at(*index)));
        indexes
    }

    fn name_at(&self, index: u32) -> &str {
        self.name(&self.names[index as usize])
    }
}

fn lower_simple_name(class: &str) -> String {
    class.rsplit('.').next().unwrap_or(class).to_ascii_lowercase()
}

#[cfg(test)]
mod tests {
    use super::ClassNames;
    use super::Member::{Class, Package};

    #[test]
    fn packages_list_their_members_and_classes_keep_their_positions() {
        let mut names = ClassNames::default();
        let paths = "com/b/Z.class com/b/Z$1.class com/a/x/Y.class com/ab/W.class com/A.class Top.class a.txt \
                     com/a/package-info.class META-INF/versions/9/com/N.class";
        assert_eq!(paths.split(' ').filter(|path| names.add_path(path)).count(), 6);
        let names = names.sorted();
        assert_eq!(names.members("").collect::<Vec<_>>(), [Class("Top"), Package("com")]);
        assert_eq!(names.members("com").collect::<Vec<_>>(), [Class("A"), Package("a"), Package("ab"), Package("b")]);
        assert_eq!(names.members("com.b").collect::<Vec<_>>(), [Class("Z")]);
        assert_eq!(["y", "V"].map(|name| names.namesake(name)), [Some("com.a.x.Y"), None]);
        assert_eq!(names.members("org").count(), 0);
        assert_eq!(["com.b.Z$1", "Top", "com.b"].map(|name| names.position(name)), [Some(1), Some(5), None]);
    }
}
