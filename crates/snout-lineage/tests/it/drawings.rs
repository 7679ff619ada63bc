//! Mermaid and DOT.

use snout_lineage::Graph;
use snout_lineage::render::Drawing;

use crate::analysed;

const SCRIPT: &str = r##"DEFINE few(rows) RETURNS out { $out = LIMIT $rows 1; };
end = LOAD '<b>"[a]"#`x`&\\N\n*_$$' AS (id:int, b, c);
graph = few(end);
style = FILTER end BY id < graph.id;"##;

fn drawing() -> Drawing {
    analysed(SCRIPT, |analysis| Drawing::of_graph(&Graph::of(analysis), 1))
}

#[test]
fn mermaid_keeps_text_as_text() {
    let expected = r#"flowchart TD
  n0[("<b>end</b><br><i>LOAD #60;b#62;#34;#91;a#93;#34;#35;#96;x#96;#38;#92;N#92;n#42;#95;$<b></b>$</i><br>id: int<br>and 2 more")]
  n2["<b>#115;tyle</b><br><i>FILTER id #60; graph.id</i><br>id: int<br>and 2 more"]
  subgraph g0["few()"]
  n1["<b>graph</b><br><i>LIMIT 1</i><br>id: int<br>and 2 more"]
  end
  n0 --> n1
  n0 --> n2
  n1 -.->|scalar| n2
  %%{init: {"flowchart": {"wrappingWidth": 400}}}%%"#;
    assert_eq!(drawing().mermaid().join("\n"), expected);
}

#[test]
fn dot_keeps_text_as_text() {
    let dot = drawing().dot().join("\n");
    let label = r#"<b>end</b><br/><i>LOAD &lt;b&gt;&quot;[a&#93;&quot;#`x`&amp;\\N\\n*_$$</i>"#;
    for part in
        [label, "subgraph cluster0 { color=gray; label=<few()>\n  n1 [", "n1 -> n2 [style=dashed, label=scalar]"]
    {
        assert!(dot.contains(part), "{dot}");
    }
}
