use super::{launches, order, project};

/// A workflow that starts at the node `a`.
fn workflow(body: &str) -> String {
    format!(
        "<workflow-app xmlns='uri:oozie:workflow:0.5' name='w'><start to='a'/>{body}<end name='end'/></workflow-app>"
    )
}

fn action(name: &str, body: &str, next: &str) -> String {
    format!("<action name='{name}'>{body}<ok to='{next}'/><error to='kill'/></action>")
}

/// An action that starts the script of its own name.
fn pig(name: &str, body: &str, next: &str) -> String {
    action(name, &format!("<pig><script>{name}.pig</script>{body}</pig>"), next)
}

fn section(element: &str, properties: &[(&str, &str)]) -> String {
    let property =
        |(name, value): &(&str, &str)| format!("<property><name>{name}</name><value>{value}</value></property>");
    format!("<{element}>{}</{element}>", properties.iter().map(property).collect::<String>())
}

#[test]
fn params_and_arguments_in_any_namespace_and_layout() {
    let text = "\u{feff}<?xml version='1.0'?>\r\n<w:workflow-app xmlns:w='uri:oozie:workflow:1.0'><w:action name='a'><w:pig>\r\n\
        <w:script>\r\n ${wf:appPath()}/a.pig\r\n</w:script><w:param>\r\n A=1<!-- one -->0\r\n</w:param>\
        <w:argument>-param</w:argument><w:argument><![CDATA[B='x < y']]></w:argument>\
        <w:argument>-param_file</w:argument><w:argument>p.txt</w:argument></w:pig></w:action></w:workflow-app>";
    assert_eq!(launches(&project(&[("workflow.xml", text), ("p.txt", "")])), ["a.pig @p.txt A=10 B=x < y"]);
}

#[test]
fn properties_win_over_defaults_and_those_over_parameters() {
    let parameters = section("parameters", &[("x", "p"), ("y", "p"), ("z", "${x}/p")]);
    let project = project(&[
        ("workflow.xml", &workflow(&(parameters + &pig("a", "<param>V=${x},${y},${z},${w}</param>", "end")))),
        ("config-default.xml", &section("configuration", &[("x", "d"), ("y", "d")])),
        (
            "job.properties",
            "\u{feff}x=${a.b}\r\na.b=job \r\nw=${w}\r\noozie.wf.application.path=${nameNode}/apps/shop\r\n",
        ),
    ]);
    assert_eq!(launches(&project), ["a.pig V=job,d,job/p,${w}"]);
}

#[test]
fn expressions_are_evaluated_or_stay_symbolic() {
    let body =
        "<param>A=/${wf:conf('a.b')}/${concat(x, '}')}</param><param>B=/${wf:user()}/${wf:id()}/${n + 1}/${t}</param>";
    let project = project(&[
        ("workflow.xml", &workflow(&(pig("a", body, "b") + &pig("b", "<param>C=${home}/${wf:id()}</param>", "end")))),
        ("job.properties", "nameNode=h\na.b=1\nx=2\nhome=/${user.name}\nt={{ templated }}"),
    ]);
    let expected = ["a.pig A=/1/2} B=/${user_name}/${wf_id}/${n_1}/${t}", "b.pig C=/${user_name}/${wf_id}"];
    assert_eq!(launches(&project), expected);
}

#[test]
fn one_environment_is_chosen_unless_the_user_names_some() {
    let project = project(&[
        ("app/workflow.xml", &workflow(&pig("a", "<param>E=${env}</param>", "end"))),
        ("conf/dev.properties", "oozie.wf.application.path=/apps/app\nenv=dev"),
        ("conf/prod.properties", "oozie.wf.application.path=/apps/app\nenv=prod"),
    ]);
    assert_eq!(launches(&project), ["a.pig E=prod"]);
    project.write("snout.toml", "launchers = ['.', 'conf/dev.properties']");
    assert_eq!(launches(&project), ["a.pig E=dev"]);
}

#[test]
fn a_sub_workflow_gets_its_callers_properties_only_if_they_are_propagated() {
    let call = |more: &str| {
        let own = section("configuration", &[("y", "${x}2")]);
        format!("<sub-workflow><app-path>${{apps}}/com.shop-clean-job</app-path>{more}{own}</sub-workflow>")
    };
    let calls =
        action("a", &call("<propagate-configuration/>"), "b") + &action("b", &call(""), "c") + &pig("c", "", "end");
    let project = project(&[
        ("main/workflow.xml", &workflow(&(section("parameters", &[("x", "1")]) + &calls))),
        ("shop-clean-job/src/oozie/workflow.xml", &workflow(&pig("a", "<param>V=${x},${y}</param>", "end"))),
        ("other/workflow.xml", &workflow("")),
    ]);
    assert_eq!(launches(&project), ["a.pig V=1,12", "a.pig V=${x},12", "c.pig"]);
    assert_eq!(order(&project), ["> a/a", "a/a > b/a", "b/a > c"]);
}

#[test]
fn forks_decisions_and_cycles_give_the_order() {
    let nodes = [
        pig("d", "", "again"),
        pig("a", "", "both"),
        "<fork name='both'><path start='b'/><path start='c'/></fork><join name='j' to='hive'/>".to_owned(),
        pig("b", "", "j"),
        pig("c", "", "j"),
        action("hive", "<hive/>", "d"),
        "<decision name='again'><switch><case to='a'>${x}</case><default to='end'/></switch></decision>".to_owned(),
    ];
    assert_eq!(order(&project(&[("workflow.xml", &workflow(&nodes.concat()))])), ["> a", "a > b", "a > c", "b c > d"]);
}

#[test]
fn a_workflow_that_calls_itself_is_followed_once() {
    let again = action("b", "<sub-workflow><app-path>${wf:appPath()}</app-path></sub-workflow>", "end");
    assert_eq!(launches(&project(&[("workflow.xml", &workflow(&(pig("a", "", "b") + &again)))])), ["a.pig"]);
}

#[test]
fn a_coordinator_gives_the_paths_of_its_datasets() {
    let coordinator = format!(
        "<coordinator-app><datasets><include>${{shared}}/sets.xml</include></datasets>\
        <input-events><data-in name='in' dataset='logs'/></input-events>\
        <action><workflow><app-path>${{app}}</app-path>{}</workflow></action></coordinator-app>",
        section("configuration", &[("in", "${coord:dataIn('in')}")]),
    );
    let project = project(&[
        ("daily/coordinator.xml", &coordinator),
        ("daily/job.properties", "app=/apps/x\nbase=/data\noozie.coord.application.path=${app}"),
        ("daily/workflow.xml", &workflow(&pig("a", "<param>I=${in}</param>", "end"))),
        (
            "sets.xml",
            "<datasets><dataset name='logs'><uri-template>${base}/${YEAR}</uri-template></dataset></datasets>",
        ),
    ]);
    assert_eq!(launches(&project), ["a.pig I=/data/${YEAR}"]);
}

#[test]
fn a_shell_action_is_followed() {
    let shell = "<shell><exec>go.sh</exec><argument>${day}</argument><env-var>B=/b</env-var></shell>";
    let project =
        project(&[("workflow.xml", &workflow(&action("a", shell, "end"))), ("go.sh", "pig -p O=$B/$1 a.pig")]);
    assert_eq!(launches(&project), ["a.pig O=/b/${day}"]);
}

#[test]
fn shipped_files_jars_and_properties_reach_the_script() {
    let global = format!("<global>{}</global>", section("configuration", &[("udf.import.list", "com.shop")]));
    let body = "<file>/apps/v2.pig#macros.pig</file><archive>${libs}/geo.jar#geo</archive>";
    let project = project(&[
        ("app/workflow.xml", &workflow(&(global + &pig("a", body, "end")))),
        ("app/lib/udfs.jar", ""),
        ("jars/geo.jar", ""),
        ("shared/v2.pig", ""),
    ]);
    let context = project.context("a.pig");
    assert_eq!(context.class_path, [project.path("app/lib/udfs.jar"), project.path("jars/geo.jar")]);
    assert_eq!(context.locate("macros.pig", None).unwrap(), [project.path("shared/v2.pig")]);
    assert_eq!(context.settings.properties["udf.import.list"], "com.shop");
}

#[test]
fn a_deployed_path_leads_to_the_file_whose_folders_are_most_like_it() {
    let script = |path: &str| format!("<pig><script>{path}</script></pig>");
    let actions = action("a", &script("${root}/billing/e.pig"), "b") + &action("b", &script("f.pig"), "end");
    let project = project(&[
        ("app/workflow.xml", &workflow(&actions)),
        ("app/e.pig", "-- 1"),
        ("billing/src/e.pig", "-- 2"),
        ("pig/f.pig", "-- 3"),
        ("pig/attic/f.pig", "-- 4"),
    ]);
    assert_eq!(launches(&project), ["billing/src/e.pig", "pig/f.pig"]);
}

#[test]
fn what_cannot_be_followed_is_reported_and_not_guessed() {
    let actions = pig("e", "", "b") + &action("b", "<pig><script>${script}</script></pig>", "end");
    let project = project(&[
        ("app/workflow.xml", &workflow(&actions)),
        ("broken/workflow.xml", "<workflow-app>\n<action></workflow-app>"),
        ("x/e.pig", "-- one"),
        ("y/e.pig", "-- another"),
    ]);
    let found = launches(&project);
    assert_eq!(found[0], "! the script `e.pig` may be `x/e.pig` or `y/e.pig`");
    assert_eq!(found[1], "! the script `${script}` has a name that is known only when the job runs");
    assert!(found[2].starts_with("! this launcher is not well-formed XML"), "{found:?}");
}
