//! `add` and `rename`.

use crate::support::assert_has;
use crate::{INCIDENTS, SERVER, Sandbox, replaced};

#[test]
fn add_only_inserts_whatever_the_layout() {
    let layouts = [
        INCIDENTS.to_owned(),
        SERVER.trim_end().to_owned(),
        format!(
            "{SERVER}tools:\n- name: a  # first\n  description: |\n    - not an entry\n\n  # about a\n# about prompts\nprompts:\n    -   name: p\n"
        ),
        format!("---\n{SERVER}tools: [{{ name: a }},] # flow\n...\n"),
        format!("{SERVER}tools:\n  - # one - two\n    name: a\n"),
        "{ server: { name: s, version: '1' }, tools: [ ] }".to_owned(),
        format!("{SERVER}tools:\n  - &a {{ name: a }}\n  - <<: *a\n    name: b\n    title:\n"),
    ];
    for layout in layouts {
        let sandbox = Sandbox::with_crate(&layout);
        for (kind, folder) in
            [("tool", "tools"), ("resource", "resources"), ("template", "resources"), ("prompt", "prompts")]
        {
            let before = sandbox.read("mcpgen.yaml");
            sandbox.mcpgen(&format!("add {kind} new-{kind}")).passes();
            let after = sandbox.read("mcpgen.yaml");
            let kept = before.bytes().zip(after.bytes()).take_while(|(old, new)| old == new).count();
            assert!(after.ends_with(&before[kept..]), "{after}");
            assert!(sandbox.has(&format!("src/handlers/{folder}/new_{kind}.rs")));
        }
        sandbox.mcpgen("generate --check").passes();
    }
}

#[test]
fn add_fills_an_empty_list_and_keeps_line_endings() {
    let sandbox = Sandbox::with_crate(SERVER);
    sandbox.write("mcpgen.yaml", format!("{SERVER}tools: [] # none yet\nprompts:\n").replace('\n', "\r\n"));
    sandbox.mcpgen("add tool null").passes();
    sandbox.mcpgen("add prompt b").passes();
    assert_has(&sandbox.read("mcpgen.yaml"), "tools: # none yet\r\n  - name: \"null\"\r\n");
    sandbox.mcpgen("add tool null").fails().says("already declares");
}

#[test]
fn rename_changes_one_word_and_carries_the_handler() {
    let sandbox = Sandbox::with_crate(INCIDENTS);
    let (spec, handler) = (
        sandbox.read("mcpgen.yaml"),
        sandbox.read("src/handlers/tools/close_incident.rs") + "// tools::close_incident\n",
    );
    sandbox.write("src/handlers/tools/close_incident.rs", &handler);
    sandbox.write("src/handlers/tools/close_incident/part.rs", "// part");
    sandbox.mcpgen("rename close_incident resolve_incident").passes();
    assert_eq!(sandbox.read("mcpgen.yaml"), replaced(&spec, "name: close_incident", "name: resolve_incident"));
    assert_eq!(
        sandbox.read("src/handlers/tools/resolve_incident.rs"),
        replaced(&handler, "close_incident", "resolve_incident")
    );
    assert!(
        sandbox.has("src/handlers/tools/resolve_incident/part.rs")
            && !sandbox.has("src/handlers/tools/close_incident.rs")
    );
    sandbox.mcpgen("generate --check").passes();
}

#[test]
fn neither_overwrites_code() {
    let sandbox = Sandbox::with_crate(INCIDENTS);
    sandbox.write("src/handlers/tools/kept.rs", "// from an earlier tool");
    let before = sandbox.files();
    sandbox.mcpgen("rename close_incident kept").fails().says("would be overwritten");
    sandbox.mcpgen("rename close_incident create_incident").fails().says("already declares");
    sandbox.mcpgen("rename close_incident createIncident").fails().says("would share the handler");
    sandbox.mcpgen("rename close_incidents x").fails().says("did you mean `close_incident`");
    assert!(sandbox.files() == before);
    sandbox.mcpgen("add tool kept").passes();
    assert_eq!(sandbox.read("src/handlers/tools/kept.rs"), "// from an earlier tool");
}

#[test]
fn rename_changes_paths_to_the_module_and_no_others() {
    let sandbox = Sandbox::with_crate(&format!("{SERVER}tools: [{{ name: search }}]"));
    let kept = "fn search() { other::tools::search::run(); call(\"search\") }\nmod tests { use super::search; }\n";
    sandbox
        .write("src/handlers/tools/search.rs", format!("use crate::generated::tools::search::{{Args, self}};\n{kept}"));
    sandbox.mcpgen("rename search find").passes().says("src/handlers/tools/find.rs:2 still says `search`");
    assert_eq!(
        sandbox.read("src/handlers/tools/find.rs"),
        format!("use crate::generated::tools::find::{{Args, self as search}};\n{kept}")
    );
}
