//! The default time zone, whose rules in Pig may be out of date.
//! See the conformance case front-end-edges/default-zone-keeps-its-rules-of-2016.

use snout_data::{newer_zone_advice, outdated_zone_warning};
use snout_functions::properties::TIME_ZONE;
use snout_syntax::{Code, Diagnostic, ast};

use super::{Piece, Walker};

impl Walker<'_> {
    pub(super) fn check_default_zone(&mut self, piece: &Piece<'_>, command: &ast::Command) {
        if let ast::Command::Set { key: Some(key), value: Some(zone) } = command
            && key.text == TIME_ZONE
            && let Some(message) = newer_zone_advice(&zone.text).or_else(|| outdated_zone_warning(&zone.text))
        {
            self.refuse(piece, &Diagnostic::warning(Code::TimeZone, zone.range, message));
        }
    }
}
