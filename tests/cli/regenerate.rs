//! `new` and `generate` never lose code.

use crate::{INCIDENTS, MCPGEN, Sandbox, replaced};

const CLOSE: &str = "src/handlers/tools/close_incident.rs";
const ON_CALL: &str = "src/handlers/tools/list_on_call.rs";
const ROUTES: &str = "src/generated/mod.rs";

fn without_last_two_tools() -> String {
    let (start, end) = (INCIDENTS.find("  - name: close_incident").unwrap(), INCIDENTS.find("resources:").unwrap());
    format!("{}  - name: added\n\n{}", &INCIDENTS[..start], &INCIDENTS[end..])
}

#[test]
fn with_nothing_changed_no_file_is_touched() {
    let sandbox = Sandbox::with_crate(INCIDENTS);
    let times = || {
        sandbox
            .files()
            .keys()
            .map(|file| sandbox.path.join(file).metadata().unwrap().modified().unwrap())
            .collect::<Vec<_>>()
    };
    sandbox.edit("mcpgen.yaml", "policy:", "# a comment\npolicy:");
    let before = times();
    sandbox.mcpgen("generate").passes().says("up to date");
    assert_eq!(times(), before);
}

#[test]
fn a_crlf_checkout_is_not_drift() {
    let sandbox = Sandbox::with_crate(INCIDENTS);
    for (file, bytes) in sandbox.files() {
        sandbox.write(file.to_str().unwrap(), String::from_utf8(bytes).unwrap().replace('\n', "\r\n"));
    }
    sandbox.mcpgen("generate --check").passes();
    sandbox.write("mcpgen.yaml", without_last_two_tools());
    sandbox.mcpgen("generate").passes();
    assert!(!sandbox.has(ON_CALL));
}

#[test]
fn a_removed_declaration_takes_only_an_untouched_stub_with_it() {
    let sandbox = Sandbox::with_crate(INCIDENTS);
    let edited = sandbox.read(CLOSE) + "// mine\n";
    sandbox.write(CLOSE, &edited);
    sandbox.write("src/generated/notes.txt", "mine too");
    sandbox.write("mcpgen.yaml", without_last_two_tools());
    let before = sandbox.files();
    sandbox.mcpgen("generate --check").fails().says("would create src/handlers/tools/added.rs");
    sandbox.mcpgen("generate --dry-run").passes().says(&format!("would delete {ON_CALL}"));
    assert!(sandbox.files() == before);
    sandbox.mcpgen("generate").passes().says(&format!("kept {CLOSE}"));
    assert_eq!(sandbox.read(CLOSE), edited);
    assert!(
        !sandbox.has(ON_CALL)
            && !sandbox.has("src/generated/types/tools/close_incident.rs")
            && sandbox.has("src/generated/notes.txt")
    );
    assert!(!sandbox.read(ROUTES).contains("close_incident"));
    sandbox.mcpgen("generate --check").passes();
}

#[test]
fn a_hand_edit_stops_the_run_and_force_saves_it() {
    for file in [ROUTES, "REVIEW.md", "runtime/src/pipeline/slots.rs", "src/generated/types/tools/close_incident.rs"] {
        let sandbox = Sandbox::with_crate(INCIDENTS);
        let edited = sandbox.read(file) + "// mine\n";
        sandbox.write(file, &edited);
        sandbox.write("mcpgen.yaml", without_last_two_tools());
        let before = sandbox.files();
        sandbox.mcpgen("generate").fails().says(file).says("--force");
        assert!(sandbox.files() == before);
        sandbox.mcpgen("generate --force").passes().says("mcpgen-backup/1");
        assert_eq!(sandbox.read(&format!("mcpgen-backup/1/{file}")), edited);
        sandbox.mcpgen("generate --check").passes();
    }
}

#[test]
fn a_broken_spec_changes_nothing() {
    let sandbox = Sandbox::with_crate(INCIDENTS);
    sandbox.write("mcpgen.yaml", replaced(INCIDENTS, "tools:", "tools: ["));
    let before = sandbox.files();
    sandbox.mcpgen("generate").fails().says("mcpgen.yaml:");
    assert!(sandbox.files() == before);
}

#[test]
fn whichever_write_fails_the_next_run_finishes() {
    let changed = || {
        let sandbox = Sandbox::with_crate(INCIDENTS);
        sandbox.write("mcpgen.yaml", without_last_two_tools());
        sandbox
    };
    let finished = changed();
    let report = finished.mcpgen("generate").passes().stdout;
    let written: Vec<&str> =
        report.lines().filter_map(|line| line.strip_prefix("create ").or(line.strip_prefix("update "))).collect();
    assert!(written.len() >= 6, "{report}");
    for file in written {
        let sandbox = changed();
        let path = sandbox.path.join(file);
        // A folder where the temporary file belongs makes this one write fail.
        let obstacle = path.with_file_name(format!(".{}.mcpgen-tmp", path.file_name().unwrap().display()));
        std::fs::create_dir_all(&obstacle).unwrap();
        sandbox.mcpgen("generate").fails().says("cannot write");
        std::fs::remove_dir(&obstacle).unwrap();
        std::fs::write(obstacle, "half of a file, as a kill leaves it").unwrap();
        sandbox.mcpgen("generate").passes();
        assert!(sandbox.files() == finished.files(), "after failing on {file}");
    }
}

#[cfg(unix)]
#[test]
fn a_disk_that_fills_up_loses_nothing_and_new_resumes() {
    let sandbox = Sandbox::new();
    sandbox.write("../spec.yaml", INCIDENTS);
    let on_small_disk = |arguments: &str| {
        crate::Run::of(sandbox.command("sh", "-c").arg(format!("trap '' XFSZ; ulimit -f 8; exec mcpgen {arguments}")))
    };
    on_small_disk("new . --spec ../spec.yaml").fails().says("cannot write");
    sandbox.mcpgen("new . --spec ../spec.yaml").passes();
    let whole = sandbox.files();
    assert!(whole == Sandbox::with_crate(INCIDENTS).files());
    on_small_disk("add tool reopen").fails().says("cannot write");
    assert!(sandbox.files() == whole);
}

#[test]
fn new_refuses_a_folder_that_holds_files() {
    let sandbox = Sandbox::new();
    sandbox.write("notes.txt", "mine");
    sandbox.mcpgen("new .").fails().says("already holds files");
    sandbox.mcpgen("new notes.txt").fails().says("is a file");
    assert_eq!(sandbox.files().len(), 1);
}

#[cfg(unix)]
#[test]
fn nothing_is_written_through_a_link() {
    for link in ["src/generated/types/tools", "REVIEW.md"] {
        let sandbox = Sandbox::with_crate(INCIDENTS);
        let elsewhere = sandbox.path.with_file_name("elsewhere");
        std::fs::rename(sandbox.path.join(link), &elsewhere).unwrap();
        std::os::unix::fs::symlink(&elsewhere, sandbox.path.join(link)).unwrap();
        sandbox.write("mcpgen.yaml", without_last_two_tools());
        let before = sandbox.files();
        sandbox.mcpgen("generate --force").fails().says("symbolic link");
        assert!(sandbox.files() == before && !elsewhere.join("added.rs").exists());
    }
}

#[test]
fn runs_at_the_same_time_take_turns() {
    let sandbox = Sandbox::with_crate(INCIDENTS);
    let runs: Vec<_> = (0..6)
        .map(|n| {
            sandbox.command(MCPGEN, &format!("add tool extra_{n}")).stdout(std::process::Stdio::null()).spawn().unwrap()
        })
        .collect();
    runs.into_iter().for_each(|mut run| assert!(run.wait().unwrap().success()));
    assert_eq!(sandbox.read("mcpgen.yaml").matches("name: extra_").count(), 6);
    sandbox.mcpgen("generate --check").passes();
}

#[test]
fn spec_text_stays_text_in_review_md() {
    let hostile = r#""```\n# Heading <img src=x> [link](x) | \u202e""#;
    let spec = format!(
        "{}tools: [{{ name: 'a|b', description: {hostile}, inputSchema: {{ type: object, properties: {{ p: {{ description: {hostile} }} }} }} }}]",
        crate::SERVER
    );
    let review = Sandbox::with_crate(&spec).read("REVIEW.md");
    crate::support::assert_has(&review, "````text\n```\n# Heading <img src=x> [link](x) | \\u{202e}\n````");
    crate::support::assert_has(
        &review,
        r"| p | any |  |  | \`\`\`<br>\# Heading &lt;img src=x&gt; \[link\](x) \| \\u{202e} |",
    );
    crate::support::assert_has(&review, r"| a\|b | tool |");
}
