//! A Graphviz graph.

use super::drawing::{Drawing, Event, Figure, Look};

impl Drawing {
    pub fn dot(&self) -> Vec<String> {
        let mut lines = vec![
            "digraph {".to_owned(),
            format!(
                "  graph [rankdir={}, fontname=Helvetica, labeljust=l]",
                if self.runs_across { "LR" } else { "TB" }
            ),
            "  node [shape=box, style=rounded, fontname=Helvetica, fontsize=11]".to_owned(),
            "  edge [fontname=Helvetica, fontsize=10]".to_owned(),
        ];
        lines.extend(self.walk().into_iter().map(|event| match event {
            Event::Open(at, title) => format!("  subgraph cluster{at} {{ color=gray; label=<{}>", escaped(title)),
            Event::Figure(at, figure) => format!("  n{at} [label=<{}>{}]", label(figure), style(figure)),
            Event::Close => "  }".to_owned(),
        }));
        lines.extend(self.arrows.iter().map(|arrow| match arrow.label {
            Some(label) => format!("  n{} -> n{} [style=dashed, label={label}]", arrow.from, arrow.to),
            None => format!("  n{} -> n{}", arrow.from, arrow.to),
        }));
        lines.push("}".to_owned());
        lines
    }
}

fn style(figure: &Figure) -> String {
    let look = match figure.look {
        Look::Step => "",
        Look::Data => ", style=filled, fillcolor=aliceblue",
        Look::Unseen => ", style=\"rounded,dashed\"",
    };
    format!("{look}{}", if figure.has_error { ", color=red, penwidth=2" } else { "" })
}

fn label(figure: &Figure) -> String {
    let subtitle = figure.subtitle.iter().map(|subtitle| format!("<i>{}</i><br/>", escaped(subtitle)));
    let lines = figure.lines.iter().map(|line| format!("{}<br align=\"left\"/>", escaped(line)));
    format!("<b>{}</b><br/>{}", escaped(&figure.title), subtitle.chain(lines).collect::<String>())
}

/// Graphviz reads `\N` and the like even in an HTML label, and refuses an empty element.
fn escaped(text: &str) -> String {
    let entities = [("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("\"", "&quot;"), ("]", "&#93;"), ("\\", "\\\\")];
    let escaped = entities.iter().fold(text.to_owned(), |text, (from, to)| text.replace(from, to));
    if escaped.is_empty() { " ".to_owned() } else { escaped }
}
