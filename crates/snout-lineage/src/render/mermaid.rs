//! A Mermaid flowchart.

use std::fmt::Write;

use super::drawing::{Drawing, Event, Figure, Look};

/// Mermaid looks for these anywhere in a line, even inside quotes.
const TRAPS: [&str; 6] = ["style", "classDef", "direction", "www.", "://", "mailto:"];
/// It finds an icon, a formula and its own marks for entities even after decoding, so an empty element cuts these.
const LATE_TRAPS: [&str; 4] = [":fa-", "$$", "ﬂ°", "¶ß"];

/// Without it a column's name and its type are wrapped onto two lines.
const WIDE_LABELS: &str = r#"  %%{init: {"flowchart": {"wrappingWidth": 400}}}%%"#;

impl Drawing {
    /// Nodes are numbered, since an alias such as `end` is one of Mermaid's keywords.
    pub fn mermaid(&self) -> Vec<String> {
        let mut lines = vec![format!("flowchart {}", if self.runs_across { "LR" } else { "TD" })];
        lines.extend(self.walk().into_iter().map(|event| match event {
            Event::Open(at, title) => format!("  subgraph g{at}[\"{}\"]", escaped(title)),
            Event::Figure(at, figure) if figure.look == Look::Data => format!("  n{at}[(\"{}\")]", label(figure)),
            Event::Figure(at, figure) => format!("  n{at}[\"{}\"]", label(figure)),
            Event::Close => "  end".to_owned(),
        }));
        lines.extend(self.arrows.iter().map(|arrow| match arrow.label {
            Some(label) => format!("  n{} -.->|{label}| n{}", arrow.from, arrow.to),
            None => format!("  n{} --> n{}", arrow.from, arrow.to),
        }));
        for (at, figure) in self.boxes.iter().enumerate() {
            if figure.has_error {
                lines.push(format!("  style n{at} stroke:red,stroke-width:2px"));
            } else if figure.look == Look::Unseen {
                lines.push(format!("  style n{at} stroke-dasharray:4"));
            }
        }
        lines.push(WIDE_LABELS.to_owned());
        lines
    }
}

fn label(figure: &Figure) -> String {
    let title = format!("<b>{}</b>", escaped(&figure.title));
    let subtitle = figure.subtitle.iter().map(|subtitle| format!("<i>{}</i>", escaped(subtitle)));
    let lines: Vec<String> =
        [title].into_iter().chain(subtitle).chain(figure.lines.iter().map(|it| escaped(it))).collect();
    lines.join("<br>")
}

/// A label is read as Mermaid, then as Markdown and then as HTML, so all but plain characters become entities.
fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for (at, letter) in text.char_indices() {
        let (before, rest) = (text[..at].chars().next_back(), &text[at..]);
        let is_plain = match letter {
            _ if TRAPS.iter().any(|trap| rest.starts_with(trap)) => false,
            '_' => before.is_some_and(char::is_alphanumeric) && rest[1..].starts_with(char::is_alphanumeric),
            // At the start these would begin a list or a heading.
            ' ' | '-' | '+' | '=' => at > 0,
            '.' | ')' => !text[..at].bytes().all(|byte| byte.is_ascii_digit()),
            _ => letter.is_alphanumeric() || ",/:({}$?'…".contains(letter),
        };
        _ = if is_plain { escaped.write_char(letter) } else { write!(escaped, "#{};", u32::from(letter)) };
        if LATE_TRAPS.iter().any(|trap| rest.starts_with(trap)) {
            escaped.push_str("<b></b>");
        }
    }
    escaped
}
