//! Reports the syntax, functions and options that the script's release of Pig does not have.

use snout_data::Behaviour;
use snout_functions::is_in_piggybank;
use snout_functions::releases::{Need, added_by, removed_by};
use snout_plan::{Class, Expr, ExprKind, Operator, StorageCall};
use snout_syntax::ast::{self, Command, OperatorKind, Statement};
use snout_syntax::{Code, Diagnostic, Label, Severity, TextRange};

use super::{Piece, Walker};
use crate::infer::{Checked, ClassKind, Reach};
use crate::names::{Mention, mentions};

impl Walker<'_> {
    pub(super) fn check_newer_syntax(&mut self, piece: &Piece<'_>) {
        self.check_removed_partitioners(piece);
        if self.out.release().has_every_addition() {
            return;
        }
        match &piece.statement.syntax {
            // In a macro, every release refuses it.
            Statement::Split(ast::Split { otherwise: Some(otherwise), .. })
                if otherwise.all && piece.call.is_none() =>
            {
                if let Some(lack) = self.lack(Behaviour::OtherwiseAll, otherwise.keyword) {
                    let advice = "write the branch as `IF NOT (condition) OR column IS NULL`";
                    self.report_lack(piece, &lack.note(advice).pig_error(1200), Reach::Script);
                }
            }
            Statement::Command(Command::Set { key: Some(key), value: None }) => {
                self.refuse_without(piece, Behaviour::SetShowsValue, key.range)
            }
            Statement::Register(register) if register.path.value.starts_with("ivy://") => {
                self.refuse_without(piece, Behaviour::RegisterFromRepository, register.path.range)
            }
            _ => {}
        }
        for mention in mentions(&piece.statement.syntax) {
            match mention {
                Mention::Operator(operator) => self.check_newer_operator(piece, operator),
                Mention::Expression(ast::Expr { kind: ast::ExprKind::Constant(value), range }) => {
                    self.check_newer_literal(piece, value, *range)
                }
                Mention::Declared(name) if names_map_values(piece.text.text(self.db), name.range) => {
                    self.refuse_without(piece, Behaviour::NamedMapValues, name.range)
                }
                _ => {}
            }
        }
    }

    /// See the conformance case releases/round-robin-partitioner.
    fn check_removed_partitioners(&mut self, piece: &Piece<'_>) {
        let (release, removal) = (self.out.release(), Behaviour::RoundRobinPartitionerRemoved);
        if !release.has(removal) {
            return;
        }
        for mention in mentions(&piece.statement.syntax) {
            if let Mention::Operator(ast::Operator { partitioner: Some(class), .. }) = mention
                && removed_by(&class.text) == Some(removal)
                && self.out.environment.class_in_jars(&class.text, self.now()).is_none()
            {
                let change = removal.change();
                let lack =
                    Diagnostic::warning(Code::JobWillFail, class.range, format!("Pig {release} {}", change.after))
                        .note(format!(
                            "Pig {} removed it (PIG-{}); leave out PARTITION BY",
                            change.release, change.ticket
                        ));
                self.report_lack(piece, &fails_job(lack), Reach::Job);
            }
        }
    }

    fn check_newer_operator(&mut self, piece: &Piece<'_>, operator: &ast::Operator) {
        match &operator.kind {
            OperatorKind::Join { using: Some(hint), .. } if hint.value.eq_ignore_ascii_case("bloom") => {
                if let Some(lack) = self.lack(Behaviour::BloomJoin, hint.range) {
                    self.report_lack(
                        piece,
                        &lack.pig_error(1200).fix("use an ordinary join", hint.range, "'hash'").safe(),
                        Reach::Script,
                    );
                }
            }
            OperatorKind::Native { is_mapreduce: false, .. } => {
                if let Some(lack) = self.lack(Behaviour::NativeKeyword, operator.keyword) {
                    let lack = lack.pig_error(1200).fix("write MAPREDUCE", operator.keyword, "MAPREDUCE");
                    self.report_lack(piece, &lack.safe(), Reach::Script);
                }
            }
            _ => {}
        }
        if let Some(partitioner) = &operator.partitioner
            && let Some(addition) = added_by(&partitioner.text)
            && let Some(lack) = self.lack(addition, partitioner.range)
        {
            self.report_lack(piece, &fails_job(lack), Reach::Job);
        }
    }

    fn check_newer_literal(&mut self, piece: &Piece<'_>, value: &ast::Constant, at: TextRange) {
        if !holds_big_number(value) {
            return;
        }
        let Some(mut lack) = self.lack(Behaviour::BigLiterals, at) else { return };
        match value {
            ast::Constant::BigInteger(digits) => {
                lack = lack.fix("cast a string", at, format!("(biginteger)'{digits}'"))
            }
            ast::Constant::BigDecimal(digits) => {
                lack = lack.fix("cast a string", at, format!("(bigdecimal)'{digits}'"))
            }
            _ => {}
        }
        self.report_lack(piece, &lack.pig_error(1200), Reach::Script);
    }

    pub(super) fn check_newer_classes(&mut self, piece: &Piece<'_>, checked: &Checked) {
        if self.out.release().has_every_addition() {
            return;
        }
        for made in &checked.made {
            match &*made.operator {
                Operator::Load(load) => self.check_newer_storage(piece, &load.loader, made.written.range),
                Operator::Store(store) => self.check_newer_storage(piece, &store.storer, made.written.range),
                _ => {}
            }
            for expr in made.operator.expressions() {
                self.check_newer_calls(piece, expr);
            }
        }
    }

    fn check_newer_storage(&mut self, piece: &Piece<'_>, call: &StorageCall, operator: TextRange) {
        let Class::Bundled(storage) = call.class else { return };
        let Some(need) = storage.need(&call.options, self.out.release()) else { return };
        let mut names = piece.statement.uses.classes.iter();
        let written = names.find(|name| {
            matches!(self.out.environment.class(&name.text, self.now()).kind, ClassKind::Storage(it) if it == storage)
        });
        self.report_need(piece, need, storage.class, written.map_or(operator, |name| name.range));
    }

    fn check_newer_calls(&mut self, piece: &Piece<'_>, expr: &Expr) {
        if let ExprKind::Call(call) = &expr.kind
            && let Class::Bundled(function) = call.function
        {
            let mut constants = Vec::with_capacity(call.arguments.len());
            for argument in &call.arguments {
                constants.push(if let ExprKind::Constant(value) = &argument.kind { Some(value) } else { None });
            }
            if let Some(need) = function.need(&call.options, call.fields.as_deref(), &constants, self.out.release()) {
                self.report_need(piece, need, function.class, expr.range);
            }
        }
        for operand in expr.operands() {
            self.check_newer_calls(piece, operand);
        }
    }

    /// Piggybank is a jar of its own, so the one that a script registers may be newer than its Pig.
    fn report_need(&mut self, piece: &Piece<'_>, need: Need, class: &'static str, at: TextRange) {
        let is_in_jars = self.out.environment.class_in_jars(&class.into(), self.now()).is_some();
        let (behaviour, pig_error, mut reach) = match need {
            Need::Class(_) if is_in_jars => return,
            Need::Class(behaviour) => (behaviour, 1070, Reach::Script),
            Need::Constructor(behaviour) => (behaviour, 1200, Reach::Script),
            Need::Overload(behaviour) => (behaviour, 1045, Reach::Readers),
            Need::AtRunTime(behaviour) => (behaviour, 1066, Reach::Job),
        };
        let Some(mut lack) = self.lack(behaviour, at) else { return };
        if is_in_piggybank(class) && (is_in_jars || !self.is_strict()) {
            lack.severity = Severity::Warning;
            lack.notes.push("this works if the script registers the piggybank of a later release".to_owned());
            reach = Reach::Nothing;
        } else if reach == Reach::Job {
            lack = fails_job(lack);
        } else {
            lack = lack.pig_error(pig_error);
        }
        self.report_lack(piece, &lack, reach);
    }

    fn refuse_without(&mut self, piece: &Piece<'_>, behaviour: Behaviour, at: TextRange) {
        if let Some(lack) = self.lack(behaviour, at) {
            self.report_lack(piece, &lack, Reach::Script);
        }
    }

    /// Further uses of one thing in a statement are added to the finding about the first.
    fn report_lack(&mut self, piece: &Piece<'_>, lack: &Diagnostic<TextRange>, reach: Reach) {
        let (mut lack, statement) = (piece.locate(lack), piece.span());
        if let Some(first) = self.out.diagnostics.last_mut()
            && (first.code, &first.notes) == (lack.code, &lack.notes)
            && first.at != lack.at
            && first.at.file == statement.file
            && statement.range.contains_range(first.at.range)
        {
            first.related.push(Label { at: lack.at, message: "and here".to_owned() });
            if let (Some(all), Some(own)) = (first.fixes.first_mut(), lack.fixes.first_mut()) {
                all.edits.append(&mut own.edits);
                all.edits.sort_by_key(|edit| edit.at.range.start());
                all.edits.dedup();
            }
            return;
        }
        self.report(lack, piece.call.as_ref(), reach);
    }

    /// The error for a use of a behaviour, unless the release has it.
    fn lack(&self, behaviour: Behaviour, at: TextRange) -> Option<Diagnostic<TextRange>> {
        let (release, change) = (self.out.release(), behaviour.change());
        if release.has(behaviour) {
            return None;
        }
        let error = Diagnostic::error(Code::NeedsNewerPig, at, format!("Pig {release} {}", change.before));
        Some(error.note(format!("this needs Pig {} or later (PIG-{})", change.release, change.ticket)))
    }
}

fn fails_job(lack: Diagnostic<TextRange>) -> Diagnostic<TextRange> {
    Diagnostic { severity: Severity::Warning, ..lack }.note("`pig -check` accepts this, but the job fails")
}

fn holds_big_number(value: &ast::Constant) -> bool {
    match value {
        ast::Constant::BigInteger(_) | ast::Constant::BigDecimal(_) => true,
        ast::Constant::Tuple(parts) | ast::Constant::Bag(parts) => parts.iter().any(holds_big_number),
        ast::Constant::Map(entries) => entries.iter().any(|(_, value)| holds_big_number(value)),
        _ => false,
    }
}

/// In a schema, only the name of a map's values follows a `[`.
fn names_map_values(statement: &str, name: TextRange) -> bool {
    statement[..name.start().into()].trim_end().ends_with('[')
}
