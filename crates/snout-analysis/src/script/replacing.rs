//! Replaces parts of the script with what a test gives for them.

use snout_data::{Name, Schema};
use snout_syntax::{Dialect, ast};

use super::{Piece, Walker};
use crate::SourceFile;

impl<'db> Walker<'db> {
    pub(super) fn read_addition(&mut self, addition: &Option<SourceFile>) {
        if let Some(file) = addition {
            let file = self.add_file(file.clone());
            self.read(&file, Dialect::Grunt);
        }
    }

    /// The statement that is read in place of this one, if any is.
    pub(super) fn replacement(&mut self, piece: &Piece<'db>) -> Option<Piece<'db>> {
        let (ast::Statement::Operator { alias: Some(alias), .. } | ast::Statement::Realias { alias, .. }) =
            &piece.statement.syntax
        else {
            return None;
        };
        let file = self.add_file(self.out.environment.settings.replaced.statements.get(&alias.text)?.clone());
        let source = self.substitute(&file, None);
        self.pieces(&source, Dialect::Grunt, None).into_iter().next()
    }

    /// The schema that an alias has in place of its own, in the definition that is being made.
    pub(super) fn replaced_schema(&self, alias: &Name) -> Option<Schema> {
        let schemas = &self.out.environment.settings.replaced.schemas;
        // Counting the earlier definitions is slow, so it is done only for an alias that a test names.
        if !schemas.keys().any(|(name, _)| name == alias) {
            return None;
        }
        schemas.get(&self.next_definition(alias)).cloned()
    }

    /// Whether the definition that is being made only renames a relation, and a test gives it rows of its own.
    pub(super) fn is_replaced_copy(&self, alias: &Name) -> bool {
        let copies = &self.out.environment.settings.replaced.copies;
        copies.iter().any(|(name, _)| name == alias) && copies.contains(&self.next_definition(alias))
    }

    fn next_definition(&self, alias: &Name) -> (Name, usize) {
        let earlier = self.out.definitions.iter().filter(|(name, _)| name == alias).count();
        (alias.clone(), earlier)
    }
}
