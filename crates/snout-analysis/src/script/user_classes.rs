//! Asks for the user's classes that a statement names, and for the schemas that only their code can give.

use std::sync::Arc;

use snout_data::Unseen;
use snout_plan::StorageCall;
use snout_syntax::{Code, ast};

use super::{Piece, Walker};
use crate::infer::{Checked, Class, ClassKind, Inputs, StoredSchema, declared_schema};
use crate::statement::{StatementInContext, infer};
use crate::{Answer, Computed, Need, Question};

impl<'db> Walker<'db> {
    /// Looks again at the classes that were not known when the inputs were gathered.
    pub(super) fn complete_classes(&mut self, piece: &Piece<'db>, inputs: &mut Inputs) {
        let now = self.now();
        for (name, class) in &mut inputs.classes {
            if self.fetch_class(piece, class) {
                *class = self.out.environment.class(name, now);
            }
        }
        if let Some(class) = &inputs.default_storer
            && self.fetch_class(piece, class)
        {
            inputs.default_storer = Some(self.out.environment.default_storer(now));
        }
        for ((path, using), (_, class, stored)) in piece.statement.uses.loads.iter().zip(&mut inputs.loads) {
            if self.fetch_class(piece, class) {
                (*class, *stored) = self.out.environment.loader(path, using.as_ref(), now, &mut |_, _| None);
            }
            if matches!(stored, StoredSchema::Unseen(cause) if matches!(**cause, Unseen::Code(_))) {
                let loader = snout_plan::Class::User(class.name.clone());
                let loader = StorageCall { class: loader, options: class.options_at(using.as_ref()) };
                *stored = self.computed_schema(piece, path, &class.name, loader).unwrap_or(stored.clone());
            }
        }
    }

    /// Reads the classes that an unfinished statement calls, so that the editor can describe them during the typing.
    pub(super) fn fetch_called_classes(&mut self, piece: &Piece<'db>) {
        let (text, now) = (piece.text.text(self.db), self.now());
        let is_in_name = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '.' | '$');
        for before_bracket in text.split_inclusive('(').filter_map(|part| part.strip_suffix('(')) {
            let name = before_bracket.trim_end().rsplit(|letter| !is_in_name(letter)).next().unwrap_or_default().into();
            if self.out.environment.class_in_jars(&name, now).is_some() {
                self.fetch_class(piece, &self.out.environment.class(&name, now));
            }
        }
    }

    /// Reads the class path and the class file of a class that is not known yet. Returns whether to look it up again.
    pub(super) fn fetch_class(&mut self, piece: &Piece<'db>, class: &Class) -> bool {
        if !matches!(class.kind, ClassKind::Unseen { result: None } | ClassKind::Missing) {
            return false;
        }
        self.read_class_path(piece.span());
        let now = self.now();
        if let Some(name) = self.out.environment.class_in_jars(&class.name, now)
            && !self.out.environment.user_code.classes.contains_key(&name)
        {
            let jars = self.out.environment.user_code.jars(now.statement).cloned().collect();
            let found = match self.ask(Need::Class { name: name.clone(), jars }) {
                Some(Answer::Class(class)) => Some(class.clone()),
                Some(Answer::Failed(cause)) => {
                    let message = format!("the class file of `{name}` cannot be read: {cause}");
                    let at = snout_syntax::TextRange::up_to(piece.range.len());
                    self.refuse(piece, &snout_syntax::Diagnostic::warning(Code::UnreadableCode, at, message));
                    Some(Arc::new(snout_signatures::JavaClass::unseen(name.clone())))
                }
                _ => None,
            };
            self.out.environment.user_code.classes.insert(name, found);
        }
        true
    }

    fn computed_schema(
        &mut self,
        piece: &Piece<'db>,
        path: &ast::Quoted,
        name: &str,
        loader: StorageCall,
    ) -> Option<StoredSchema> {
        if loader.options.iter().chain([&path.value]).any(|text| ast::placeholder_in(text).is_some()) {
            return None;
        }
        let (folder, statement) = (self.folder.clone(), self.now().statement);
        let stamp = match self.ask(Need::Stamp { path: path.value.clone(), folder: folder.clone() })? {
            Answer::Stamp(stamp) => Some(*stamp),
            Answer::Absent => None,
            _ => return None,
        };
        let declared = declared_schema(piece.text.text(self.db), &piece.statement.syntax, path);
        let question = Question::Schema { loader, path: path.value.clone(), folder, stamp, declared };
        match self.computed(question, statement)? {
            Computed::Schema(schema) => Some(StoredSchema::Known(schema)),
            // The data may be where the script really runs.
            Computed::Refused(_) if stamp.is_none() && !self.is_strict() => {
                Some(StoredSchema::Unseen(Arc::new(Unseen::Data(path.value.as_str().into()))))
            }
            other => {
                let diagnostic = other.complaint(&format!("getting the schema from `{name}`"), path.range)?;
                self.refuse(piece, &diagnostic);
                if diagnostic.is_error() { Some(StoredSchema::Unseen(Arc::new(Unseen::Mistake))) } else { None }
            }
        }
    }

    /// A host's answer, given the code that a statement can use.
    pub(super) fn computed(&mut self, question: Question, statement: usize) -> Option<Computed> {
        self.read_class_path(snout_syntax::Span::default());
        let user_code = &self.out.environment.user_code;
        let is_certain = self.is_strict() || user_code.is_complete(statement);
        match self.ask(Need::Computed { code: user_code.code(statement)?, question })? {
            // Where the script really runs, the code that is unseen here may make it work.
            Answer::Computed(Computed::Refused(refusal)) if !is_certain => {
                Some(Computed::Failed(refusal.message.as_str().into()))
            }
            Answer::Computed(computed) => Some(computed.clone()),
            _ => None,
        }
    }

    /// Checks a statement again for as long as that raises questions that have answers. The result of one call may
    /// be an argument of the next.
    pub(super) fn infer_with_answers(
        &mut self,
        piece: &Piece<'db>,
        inputs: Inputs,
    ) -> (&'db Inputs, &'db Arc<Checked>) {
        let mut key = StatementInContext::new(self.db, piece.text, inputs);
        loop {
            let (checked, statement) = (infer(self.db, key), self.now().statement);
            let mut answers = Vec::new();
            for call in &checked.questions {
                if let Some(answer) = self.computed(Question::Result(call.clone()), statement) {
                    answers.push((call.clone(), answer));
                }
            }
            if answers.is_empty() {
                return (key.inputs(self.db), checked);
            }
            let mut inputs = key.inputs(self.db).clone();
            inputs.computed.extend(answers);
            key = StatementInContext::new(self.db, piece.text, inputs);
        }
    }
}
