//! A Graphviz graph.

use super::drawing::{Drawing, Element, Figure, Shape};

impl Drawing {
    pub fn dot(&self) -> Vec<String> {
        let direction = if self.runs_across { "LR" } else { "TB" };
        let mut lines = vec![
            "digraph {".to_owned(),
            format!("  graph [rankdir={direction}, fontname=Helvetica, labeljust=l]"),
            "  node [shape=box, style=rounded, fontname=Helvetica, fontsize=11]".to_owned(),
            "  edge [fontname=Helvetica, fontsize=10]".to_owned(),
        ];
        for element in self.elements() {
            lines.push(match element {
                Element::FrameStart(index, title) => {
                    format!("  subgraph cluster{index} {{ color=gray; label=<{}>", escaped(title))
                }
                Element::Figure(index, figure) => format!("  n{index} [label=<{}>{}]", label(figure), style(figure)),
                Element::FrameEnd => "  }".to_owned(),
            });
        }
        for arrow in &self.arrows {
            lines.push(match arrow.label {
                Some(label) => format!("  n{} -> n{} [style=dashed, label={label}]", arrow.from, arrow.to),
                None => format!("  n{} -> n{}", arrow.from, arrow.to),
            });
        }
        lines.push("}".to_owned());
        lines
    }
}

fn style(figure: &Figure) -> String {
    let shape = match figure.shape {
        Shape::Process => "",
        Shape::Data => ", style=filled, fillcolor=aliceblue",
        Shape::Unseen => ", style=\"rounded,dashed\"",
    };
    let border = if figure.has_error { ", color=red, penwidth=2" } else { "" };
    format!("{shape}{border}")
}

fn label(figure: &Figure) -> String {
    let mut label = format!("<b>{}</b><br/>", escaped(&figure.title));
    if let Some(subtitle) = &figure.subtitle {
        label += &format!("<i>{}</i><br/>", escaped(subtitle));
    }
    for line in &figure.lines {
        label += &format!("{}<br align=\"left\"/>", escaped(line));
    }
    label
}

/// Graphviz expands escapes such as `\N` even in an HTML label, and refuses an empty element.
fn escaped(text: &str) -> String {
    if text.is_empty() {
        return " ".to_owned();
    }
    let mut escaped = String::new();
    for letter in text.chars() {
        match letter {
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '"' => escaped.push_str("&quot;"),
            ']' => escaped.push_str("&#93;"),
            '\\' => escaped.push_str("\\\\"),
            _ => escaped.push(letter),
        }
    }
    escaped
}
