//! Sign-offs, and claims against code.

use crate::{INCIDENTS, Sandbox};

const SEARCH: &str = "src/handlers/tools/search_incidents.rs";
const CLOSE: &str = "src/handlers/tools/close_incident.rs";
const STUB: &str = "Err(ToolError::not_implemented())";

fn signed_crate() -> Sandbox {
    let sandbox = Sandbox::with_crate(INCIDENTS);
    sandbox.init_git();
    sandbox.mcpgen("review approve --all").passes();
    sandbox.commit();
    sandbox
}

#[test]
fn a_teams_cycle() {
    let sandbox = Sandbox::with_crate(INCIDENTS);
    sandbox.init_git();
    sandbox.mcpgen("review --check").fails().says("unreviewed tool:close_incident (stub)").says("0 of 9");
    sandbox.edit(CLOSE, STUB, "Ok(format!(\"closed {} {:?}\", _args.id, _args.resolution).into())");
    sandbox.mcpgen("review approve --all").passes().says("tester <tester@example.com>");
    sandbox.commit();
    sandbox.mcpgen("review --check").passes().says("9 of 9");

    sandbox.edit("mcpgen.yaml", "maxLength: 2000", "maxLength: 9000");
    sandbox.edit(CLOSE, "closed", "shut");
    sandbox.mcpgen("review approve close_incident").fails().says("mcpgen generate");
    sandbox.mcpgen("generate").passes();
    let gate = sandbox.mcpgen("review --check").fails().says("tool:close_incident: declaration, handler since tester");
    gate.says("maxLength: 2000").says("maxLength: 9000").says("+    Ok(format!(\"shut").says("8 of 9");
    sandbox.mcpgen("review approve close_incident").passes();
    sandbox.mcpgen("review --check").passes();
}

#[test]
fn whatever_takes_effect_voids_a_sign_off() {
    for (file, old, new, verdict) in [
        ("mcpgen.yaml", "a full outage", "an outage", "tool:create_incident: declaration since"),
        ("mcpgen.yaml", "timeout: 30s", "timeout: 60s", "0 of 9"),
        ("mcpgen.yaml", "cannot work", "can work", "resource:severity_guide: declaration since"),
        ("src/state.rs", "Ok(Self {})", "Ok(State {})", "+        Ok(State {})"),
        ("Cargo.toml", "tracing =", "log = \"0.4\"\ntracing =", "shared code since"),
    ] {
        let sandbox = signed_crate();
        sandbox.edit(file, old, new);
        sandbox.mcpgen("generate").passes();
        sandbox.mcpgen("review --check").fails().says(verdict);
    }
    let sandbox = signed_crate();
    sandbox.edit("runtime/src/api/caller.rs", "scopes.iter().all", "scopes.iter().any");
    sandbox.mcpgen("review --check").fails().says("generated code is not what the spec says");
}

#[test]
fn editing_a_helper_cannot_slip_past_wherever_it_lives() {
    for (call, helper, voided) in [
        ("mod part;", "src/handlers/tools/search_incidents/part.rs", "search_incidents: handler"),
        ("use super::close_incident::helper;", CLOSE, "search_incidents: handler"),
        ("const Q: &str = include_str!(\"../../../query.sql\");", "query.sql", "search_incidents: shared code"),
        ("use crate::aliased::close_incident as other;", CLOSE, "search_incidents: handler"),
        ("const Q: Query = sqlx::query_file!(\"queries/a.sql\");", "queries/a.sql", "search_incidents: shared code"),
        ("", "runtime/build.rs", "search_incidents: shared code"),
        ("", "build.rs", "search_incidents: shared code"),
    ] {
        let sandbox = Sandbox::with_crate(INCIDENTS);
        sandbox.edit(SEARCH, "pub async fn", &format!("{call}\npub async fn"));
        sandbox.write(helper, "pub fn helper() -> u8 { 1 }");
        sandbox.mcpgen("review approve --all --reviewer tester").passes();
        sandbox.edit(helper, "1", "2");
        sandbox.mcpgen("review --check").fails().says(voided);
    }
    let sandbox = Sandbox::with_crate(INCIDENTS);
    sandbox.edit(CLOSE, "pub async fn", "impl crate::State { pub fn limit(&self) -> u8 { 1 } }\npub async fn");
    sandbox.mcpgen("review approve --all --reviewer tester").passes();
    sandbox.edit(CLOSE, "{ 1 }", "{ 2 }");
    sandbox.mcpgen("review --check").fails().says("search_incidents: shared code");
}

#[test]
fn line_endings_comments_and_a_lock_file_void_nothing() {
    let sandbox = signed_crate();
    sandbox.edit("mcpgen.yaml", "tools:", "# Ours.\ntools:");
    sandbox.write("src/handlers/tools/removed.rs", "// no longer compiled");
    sandbox.write("Cargo.lock", "version = 4");
    for file in ["mcpgen.yaml", "reviews.toml", "src/state.rs", SEARCH] {
        sandbox.write(file, sandbox.read(file).replace('\n', "\r\n"));
    }
    sandbox.mcpgen("review --check").passes();
}

#[test]
fn sign_offs_from_two_branches_merge() {
    let sandbox = Sandbox::with_crate(INCIDENTS);
    sandbox.init_git();
    sandbox.mcpgen("review approve triage").passes();
    sandbox.commit();
    for name in ["close_incident", "create_incident"] {
        sandbox.git(&format!("checkout -q -b {name} main"));
        sandbox.mcpgen(&format!("review approve {name}")).passes();
        sandbox.commit();
    }
    sandbox.git("merge -q --no-edit close_incident");
    sandbox.mcpgen("review").passes().says("3 of 9");
}

#[test]
fn a_newer_or_damaged_ledger_is_named_and_left_alone() {
    let sandbox = signed_crate();
    for (ledger, cause) in [
        ("format = 2\n", "format 2"),
        ("format = 1\n<<<<<<< HEAD\n", "merge conflict"),
        ("[\"tool:a\"]\nreviewer = 1\n", "tool:a"),
    ] {
        sandbox.write("reviews.toml", ledger);
        sandbox.mcpgen("review approve --all").fails().says(cause);
        assert_eq!(sandbox.read("reviews.toml"), ledger);
    }
}

#[test]
fn what_a_handler_visibly_does_is_held_against_its_claims() {
    let sandbox = Sandbox::with_crate(INCIDENTS);
    sandbox.write(
        "src/helper.rs",
        "pub fn get() { ureq::get(url); } pub fn tidy_up() { inner() }\nfn inner() { std::fs::remove_file(\"x\"); }",
    );
    let seen = |body: &str| {
        sandbox.write(SEARCH, format!("use std::fs::{{self, File as F}};\nuse tokio::process::*;\npub async fn call(cx: Context, args: Valid<Args>) {{ {body} }}"));
        let report = sandbox.mcpgen("review").passes().stdout;
        report
            .lines()
            .filter(|line| line.contains(SEARCH))
            .map(|line| line.replace(SEARCH, "") + "\n")
            .collect::<String>()
    };
    for (body, expected) in [
        ("fs::write(a, b);", "! :3 writes files, but the tool claims readOnlyHint: true"),
        ("F::create(a);", "writes files"),
        ("OpenOptions::new().append(true);", "writes files"),
        ("crate::helper::tidy_up();", "deletes files (through `tidy_up`, at src/helper.rs:2)"),
        ("Command::new(\"ls\");", "- :3 starts a process"),
        (
            "Command::new(\"sh\").arg(\"-c\").arg(format!(\"ls {}\", args.query));",
            "! :3 puts a value into a shell command",
        ),
        ("json!({ \"a\": reqwest::get(url).await });", "uses the network, but the tool claims openWorldHint: false"),
        (
            "let mut sql = String::from(\"SELECT a FROM t WHERE b = \"); sql.push_str(&args.query);",
            "formats a value into SQL",
        ),
        ("command.arg(\"-c\"); command.arg(script);", "puts a value into a shell command"),
        ("cx.state.get(url);", "uses the network (through `get`"),
        ("ureq::delete(url);", "changes things, but the tool claims readOnlyHint: true"),
        ("std::env::var(\"A\");", "reads the environment"),
        ("unsafe { f() }", "uses `unsafe`"),
        ("format!(\"SELECT * FROM t WHERE a = '{}'\", args.query);", "! :3 formats a value into SQL"),
        ("db.execute(\"DELETE FROM t\");", "holds SQL that writes, but"),
        ("let Args { query, severity, since, tags, .. } = args.into_inner();", "ignores the argument `limit`"),
        ("let = ;", "not valid Rust"),
    ] {
        crate::support::assert_has(&seen(body), expected);
    }
    let harmless = "let all = args.into_inner(); search(&all); map.get(a); fs::read(a); db.query(\"SELECT a FROM t WHERE b = ?\"); // fs::write\n";
    assert_eq!(seen(harmless), "");
}

#[test]
fn local_packages_are_shared_code_at_any_remove() {
    let sandbox = Sandbox::with_crate(INCIDENTS);
    sandbox.write("../Cargo.toml", "[workspace]\n[workspace.dependencies]\nnear = { path = 'near' }");
    sandbox.edit("Cargo.toml", "tracing =", "near.workspace = true\ntracing =");
    sandbox.write("../near/Cargo.toml", "[target.'cfg(unix)'.dependencies]\nfar = { path = '../far' }");
    sandbox.write("../far/Cargo.toml", "");
    sandbox.mcpgen("review approve --all --reviewer tester").passes();
    sandbox.write("../far/tests/a.rs", "");
    sandbox.mcpgen("review --check").passes();
    sandbox.write("../far/src/a.c", "");
    sandbox.mcpgen("review --check").fails().says("shared code");
}

/// These are the fingerprints that 0.1.0 wrote. If one changes, users lose their sign-offs.
#[test]
fn every_key_of_format_1_keeps_its_fingerprint() {
    let sandbox = Sandbox::new();
    sandbox.write("../blob.bin", "bytes");
    sandbox.write("../spec.yaml", include_str!("../fixtures/every-key.yaml"));
    sandbox.mcpgen("new . --spec ../spec.yaml").passes();
    sandbox.init_git();
    sandbox.mcpgen("review approve --all").passes();
    let ledger: toml_edit::DocumentMut = sandbox.read("reviews.toml").parse().unwrap();
    for (id, fingerprint) in [
        ("prompt:ask", "814c8242af0d9f96d81ca2d9dee18e129a1bcbc2afdf48792fd8211d37f45eb8"),
        ("prompt:none", "912d93c456feb27476200e11f21cd8169d23e5e1891eb91d7220cfc995eb54eb"),
        ("resource:blob", "e049562a44f9742861061476292cada207e1484e1df381374f90a194df1f4922"),
        ("resource:text", "512d0cc0d366f3eebad1aeb794d0ae63526598c42da353b2b914e783fd803bf5"),
        ("template:item", "b72e7125aaf20fa6db12efcf39e42b2983d8e66f7fc02dc7a5b0405947445ec3"),
        ("tool:full", "f25a513f495b811d56ed5440e37e94afe41dfe7cbb505197ddef4fd440e18424"),
        ("tool:plain", "525252cb383b6c98e0c18f212bca501e14d08b49f1ae0231c446b57a74ca9996"),
    ] {
        assert_eq!(ledger[id]["declaration"].as_str(), Some(fingerprint), "{id}");
    }
}
