//! A Mermaid flowchart.

use super::drawing::{Drawing, Element, Figure, Shape};

/// Mermaid gives these words a meaning anywhere in a line, even inside quotes.
const TRAPS: [&str; 6] = ["style", "classDef", "direction", "www.", "://", "mailto:"];
/// Mermaid looks for icons, formulas and its own entity markers after it decodes entities, so escaping does not
/// help. An empty HTML element is inserted into these instead.
const LATE_TRAPS: [&str; 4] = [":fa-", "$$", "ﬂ°", "¶ß"];

/// Without this directive, a column's name and its type are wrapped onto two lines.
const WIDE_LABELS: &str = r#"  %%{init: {"flowchart": {"wrappingWidth": 400}}}%%"#;

impl Drawing {
    /// Nodes are numbered, since an alias such as `end` is one of Mermaid's keywords.
    pub fn mermaid(&self) -> Vec<String> {
        let mut lines = vec![format!("flowchart {}", if self.runs_across { "LR" } else { "TD" })];
        for element in self.elements() {
            lines.push(match element {
                Element::FrameStart(index, title) => format!("  subgraph g{index}[\"{}\"]", escaped(title)),
                Element::Figure(index, figure) if figure.shape == Shape::Data => {
                    format!("  n{index}[(\"{}\")]", label(figure))
                }
                Element::Figure(index, figure) => format!("  n{index}[\"{}\"]", label(figure)),
                Element::FrameEnd => "  end".to_owned(),
            });
        }
        for arrow in &self.arrows {
            lines.push(match arrow.label {
                Some(label) => format!("  n{} -.->|{label}| n{}", arrow.from, arrow.to),
                None => format!("  n{} --> n{}", arrow.from, arrow.to),
            });
        }
        for (index, figure) in self.figures.iter().enumerate() {
            if figure.has_error {
                lines.push(format!("  style n{index} stroke:red,stroke-width:2px"));
            } else if figure.shape == Shape::Unseen {
                lines.push(format!("  style n{index} stroke-dasharray:4"));
            }
        }
        lines.push(WIDE_LABELS.to_owned());
        lines
    }
}

fn label(figure: &Figure) -> String {
    let mut lines = vec![format!("<b>{}</b>", escaped(&figure.title))];
    if let Some(subtitle) = &figure.subtitle {
        lines.push(format!("<i>{}</i>", escaped(subtitle)));
    }
    for line in &figure.lines {
        lines.push(escaped(line));
    }
    lines.join("<br>")
}

/// A label is read as Mermaid, then as Markdown and then as HTML, so all but plain characters become entities.
fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for (at, letter) in text.char_indices() {
        let (before, rest) = text.split_at(at);
        if is_plain(letter, before, rest) {
            escaped.push(letter);
        } else {
            escaped += &format!("#{};", u32::from(letter));
        }
        if LATE_TRAPS.iter().any(|trap| rest.starts_with(trap)) {
            escaped.push_str("<b></b>");
        }
    }
    escaped
}

/// Whether a letter needs no escape. `rest` starts with the letter.
fn is_plain(letter: char, before: &str, rest: &str) -> bool {
    if TRAPS.iter().any(|trap| rest.starts_with(trap)) {
        return false;
    }
    match letter {
        '_' => before.ends_with(char::is_alphanumeric) && rest[1..].starts_with(char::is_alphanumeric),
        // At the start of a line, these would begin a Markdown list or heading.
        ' ' | '-' | '+' | '=' => !before.is_empty(),
        '.' | ')' => !before.bytes().all(|byte| byte.is_ascii_digit()),
        _ => letter.is_alphanumeric() || ",/:({}$?'…".contains(letter),
    }
}
