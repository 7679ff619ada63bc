//! The names of the classes in one jar or folder.

use std::ops::Range;
use std::sync::OnceLock;

/// Full class names in sorted order, so that no question about them takes time that grows with their number.
#[derive(Debug, Default)]
pub struct ClassNames {
    text: String,
    /// Where each name is in `text`, and its place in the order in which the names were given.
    names: Vec<(Range<u32>, u32)>,
    /// Indexes into `names`, sorted by the name without its package or letter case.
    by_simple_name: OnceLock<Vec<u32>>,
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
        // No Java name has a hyphen, while `META-INF` and `package-info` do.
        let Some(name) = path.strip_suffix(".class").filter(|name| !name.contains('-')) else { return false };
        let start = self.text.len() as u32;
        self.text.extend(name.chars().map(|character| if character == '/' { '.' } else { character }));
        self.names.push((start..self.text.len() as u32, self.names.len() as u32));
        true
    }

    pub fn sorted(mut self) -> ClassNames {
        let mut names = std::mem::take(&mut self.names);
        names.sort_by(|left, right| self.name(left).cmp(self.name(right)));
        ClassNames { names, ..self }
    }

    fn name(&self, (range, _): &(Range<u32>, u32)) -> &str {
        &self.text[range.start as usize..range.end as usize]
    }

    /// The names that are not less than this text.
    fn from(&self, text: &str) -> &[(Range<u32>, u32)] {
        &self.names[self.names.partition_point(|entry| self.name(entry) < text)..]
    }

    /// A class's place in the order in which the names were given.
    pub fn position(&self, class: &str) -> Option<usize> {
        self.from(class).first().filter(|entry| self.name(entry) == class).map(|(_, position)| *position as usize)
    }

    /// The packages and top-level classes directly inside a package. The outermost package has an empty name.
    pub fn members(&self, package: &str) -> impl Iterator<Item = Member<'_>> {
        let prefix = if package.is_empty() { String::new() } else { format!("{package}.") };
        let mut rest = self.from(&prefix);
        std::iter::from_fn(move || {
            loop {
                let inside = self.name(rest.first()?).strip_prefix(&prefix)?;
                if let Some((first, _)) = inside.split_once('.') {
                    // A slash is the next character after a dot, so this skips all that is in the package.
                    rest = self.from(&format!("{prefix}{first}/"));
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
        let name = |index: u32| self.name(&self.names[index as usize]);
        let key = |name: &str| name.rsplit('.').next().unwrap_or(name).to_ascii_lowercase();
        let sorted = self.by_simple_name.get_or_init(|| {
            let mut indexes: Vec<u32> = (0..self.names.len() as u32).collect();
            indexes.sort_by_cached_key(|index| key(name(*index)));
            indexes
        });
        sorted.binary_search_by_key(&key(simple), |index| key(name(*index))).ok().map(|found| name(sorted[found]))
    }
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
