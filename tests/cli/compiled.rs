//! Generated crates, built outside the repository and run.

use std::sync::{Mutex, MutexGuard};

use mcpgen_runtime::schema::{Schema, UnknownArguments};
use serde_json::{Value, json};

use crate::random::Random;
use crate::support::{StdioServer, assert_has, text};
use crate::{INCIDENTS, Run, Sandbox, build_folder, repository};

/// The crates share one build folder, in which their binaries would replace each other.
fn one_at_a_time() -> MutexGuard<'static, ()> {
    static BUILDING: Mutex<()> = Mutex::new(());
    BUILDING.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

fn passes_every_check(sandbox: &Sandbox) -> Run {
    sandbox.cargo("fmt --all --check").passes();
    sandbox.cargo("clippy --all-targets -- -D warnings").passes();
    let tests = sandbox.cargo("test").passes();
    assert!(!tests.text.contains("warning"), "{}", tests.text);
    tests
}

fn serve(sandbox: &Sandbox) -> StdioServer {
    StdioServer::start(&mut sandbox.command(build_folder().join("debug/desk"), ""))
}

/// Runs the tutorial's `sh` blocks, and writes each block that follows a line ending in a file's name and a colon.
#[cfg(unix)]
#[test]
fn the_tutorial_works_as_written() {
    let (_turn, mut sandbox) = (one_at_a_time(), Sandbox::new());
    let tutorial = std::fs::read_to_string(repository().join("docs/tutorial.md")).unwrap();
    let (parts, mut printed, mut steps) = (tutorial.split("```").collect::<Vec<_>>(), String::new(), 0);
    for pair in parts.chunks_exact(2) {
        let (language, block) = pair[1].split_once('\n').unwrap();
        match language {
            "sh" => {
                let mut shell = sandbox.command("sh", "-ec");
                shell
                    .arg(format!("{}\npwd", block.replace("  # fails", " && exit 1")))
                    .env("MCPGEN_REVIEWER", "tester");
                for role in ["AUTHOR", "COMMITTER"] {
                    shell
                        .env(format!("GIT_{role}_NAME"), "tester")
                        .env(format!("GIT_{role}_EMAIL"), "tester@example.com");
                }
                let run = Run::of(&mut shell).passes();
                (sandbox.path, printed) = (run.stdout.lines().last().unwrap().into(), run.text);
            }
            "text" => block.lines().for_each(|line| assert_has(&printed, line.trim())),
            _ => sandbox.write(pair[0].trim_end().strip_suffix("`:").unwrap().rsplit('`').next().unwrap(), block),
        }
        steps += 1;
    }
    assert!(steps > 10);
}

#[test]
fn the_starter_works_and_survives_a_rename() {
    let (_turn, sandbox) = (one_at_a_time(), Sandbox::new());
    sandbox.mcpgen("new .").passes().says("cargo run -- call greet");
    sandbox.mcpgen("check --deny-warnings").passes();
    passes_every_check(&sandbox).says("example::greet::1").says("3 passed");
    let mut server = serve(&sandbox);
    assert_eq!(
        text(&server.call("greet", json!({ "name": "Ada", "language": "fr" }))),
        r#"{"greeting":"Bonjour, Ada!"}"#
    );
    assert_eq!(
        server.request("resources/read", json!({ "uri": "greetings://count" }))["result"]["contents"][0]["text"],
        "1"
    );
    assert_has(
        &server.request("prompts/get", json!({ "name": "welcome", "arguments": { "name": "Ada" } })).to_string(),
        "Greet Ada, then",
    );
    sandbox.cargo("run -q -- --redis redis://127.0.0.1 list").fails().says("--features redis");
    let lock = sandbox.cargo("tree --prefix none").passes().stdout;
    assert!(!lock.contains("redis") && !lock.contains("aws-lc"), "features that are off compile nothing");

    sandbox.write("tests/uses.rs", "use desk::generated::{resources, tools::{greet}};\nuse desk::handlers::tools::greet::{self as handler};\n#[test]\nfn names() { let _ = (handler::call, greet::Language::En, resources::greeted::Args {}); }");
    sandbox.mcpgen("rename greet say_hello").passes();
    sandbox.edit("src/handlers/tools/say_hello.rs", "\"greet\"", "\"say_hello\"");
    sandbox.edit("src/handlers/tools/say_hello.rs", "\"Hello\"", "\"Hi\"");
    sandbox.edit("mcpgen.yaml", "maxLength: 80", "maxLength: 70");
    sandbox
        .cargo("test --no-fail-fast")
        .exits(101)
        .says("test names ... ok")
        .says("Hi, Ada!")
        .says("out of step")
        .says("1 passed; 2 failed");
}

#[test]
fn stubs_and_awkward_text_compile_inside_a_workspace() {
    let _turn = one_at_a_time();
    let awkward = "\"q\" `b` */ {{ x }} \"## \\ \r \u{202e}\u{0}\n```\nnot rust\n```\n\n    indented\n[link] <b>";
    let mut spec = crate::model(INCIDENTS).unwrap().root.value().clone();
    spec["server"]["instructions"] = awkward.into();
    spec["schemas"]["Option"] =
        json!({ "type": ["object", "null"], "properties": { "next": { "$ref": "#/schemas/Option", "default": {} } } });
    spec["schemas"]["Nest"] = json!({ "type": "array", "items": { "$ref": "#/schemas/Nest" } });
    spec["schemas"]["Same"] = json!({ "$ref": "#/schemas/Incident" });
    let properties = json!({ awkward: { "enum": [awkward, "Self", "<="], "default": awkward, "description": awkward }, "o": { "$ref": "#/schemas/Option" }, "n": { "$ref": "#/schemas/Nest" } });
    for name in ["type", "tools", "con", "名前", &"long_".repeat(20)] {
        let tool = json!({ "name": name, "description": awkward, "inputSchema": { "type": "object", "properties": properties }, "outputSchema": { "$ref": "#/schemas/Option" } });
        spec["tools"].as_array_mut().unwrap().push(tool);
    }
    spec["resourceTemplates"][0]["complete"] = true.into();
    let sandbox = Sandbox::new();
    sandbox.write(
        "../Cargo.toml",
        "[workspace]\nresolver = \"3\"\n# ours\nmembers = []\n\n[profile.dev.package.\"*\"]\ndebug = false\n",
    );
    sandbox.write("../spec.json", spec.to_string());
    sandbox.mcpgen("new . --spec ../spec.json").passes().says("workspace");
    assert_has(&sandbox.read("../Cargo.toml"), "# ours\nmembers = [\"desk\"]");
    passes_every_check(&sandbox).says("ignored (the handler is not implemented)");
    sandbox.mcpgen("new ../second").passes();
    sandbox.cargo("metadata --format-version 1").passes();

    let mut server = serve(&sandbox);
    assert_eq!(server.request("tools/list", json!({}))["result"]["tools"][4]["description"], awkward);
    assert_has(text(&server.call("type", json!({ "o": { "next": null }, "n": [[[]]] }))), "not implemented");
    assert_eq!(
        server.request("prompts/get", json!({ "name": "postmortem", "arguments": { "id": "x" } }))["error"]["code"],
        -32603
    );
}

/// Whether all of `sent` is in `received`, which may also hold defaults.
fn nothing_lost(sent: &Value, received: &Value) -> bool {
    match (sent, received) {
        (Value::Object(sent), Value::Object(received)) => {
            sent.iter().all(|(key, value)| received.get(key).is_some_and(|kept| nothing_lost(value, kept)))
        }
        (Value::Array(sent), Value::Array(received)) => {
            sent.len() == received.len() && sent.iter().zip(received).all(|(value, kept)| nothing_lost(value, kept))
        }
        _ => jsonschema::json::cmp::equal(sent, received),
    }
}

#[test]
fn valid_values_reach_the_handlers_of_random_schemas_whole() {
    let (_turn, mut random) = (one_at_a_time(), Random::new(10));
    let schemas: Vec<Value> = (0..120).map(|_| random.root()).collect();
    let tools: Vec<Value> = schemas
        .iter()
        .enumerate()
        .map(|(at, schema)| json!({ "name": format!("t{at}"), "inputSchema": schema }))
        .collect();
    let sandbox = Sandbox::with_crate(
        &json!({ "server": { "name": "random", "version": "1" }, "policy": { "coerce": false }, "tools": tools })
            .to_string(),
    );
    for at in 0..schemas.len() {
        sandbox.edit(
            &format!("src/handlers/tools/t{at}.rs"),
            "Err(ToolError::not_implemented())",
            "Ok(serde_json::to_string(&*_args)?.into())",
        );
    }
    assert_eq!(sandbox.cargo("build --quiet").passes().text, "");
    let (mut server, mut reached) = (serve(&sandbox), 0);
    for (at, schema) in schemas.iter().enumerate() {
        let compiled = Schema::compile(schema.clone()).unwrap();
        for value in (0..60).map(|_| random.value(schema, schema, 5)) {
            let reply = server.call(&format!("t{at}"), value.clone());
            if compiled.validate(&value).is_err() {
                assert_has(text(&reply), "Invalid arguments");
            } else if compiled.admit(value.clone(), false, UnknownArguments::Refuse).is_err() {
                assert_has(text(&reply), "is not a known argument");
            } else {
                let received = serde_json::from_str(text(&reply)).unwrap_or(Value::Null);
                assert!(nothing_lost(&value, &received), "schema {schema}\nsent {value}\ngot {}", text(&reply));
                reached += 1;
            }
        }
    }
    assert!(reached > 1500, "{reached}");
}

/// Each folder in tests/fixtures/releases is a crate as that release left it, less the runtime's sources.
/// Its files end in `.frozen`, so that no tool takes them for part of this project.
#[test]
fn crates_from_every_release_regenerate_build_and_keep_their_sign_offs() {
    let _turn = one_at_a_time();
    let releases: Vec<_> = std::fs::read_dir(repository().join("tests/fixtures/releases")).unwrap().flatten().collect();
    assert!(!releases.is_empty());
    for release in releases {
        let sandbox = Sandbox::new();
        for file in
            walkdir::WalkDir::new(release.path()).into_iter().flatten().filter(|entry| entry.file_type().is_file())
        {
            let name = file.path().strip_prefix(release.path()).unwrap().to_str().unwrap();
            sandbox.write(name.trim_end_matches(".frozen"), std::fs::read(file.path()).unwrap());
        }
        sandbox.mcpgen("generate").passes();
        sandbox.mcpgen("review --check").passes();
        sandbox.cargo("test").passes().says("example::search_incidents::1").says("0 ignored");
    }
}

#[test]
fn a_wrong_signature_is_one_error_in_the_handlers_own_file() {
    const HANDLER: &str = "src/handlers/tools/close_incident.rs";
    let (_turn, sandbox) = (one_at_a_time(), Sandbox::with_crate(INCIDENTS));
    let stub = sandbox.read(HANDLER);
    let errors = || {
        let run = sandbox.cargo("check --message-format short").exits(101);
        run.text.lines().filter(|line| line.contains(": error")).map(str::to_owned).collect::<Vec<_>>()
    };
    for (right, wrong) in [
        ("_args: Valid<Args>", "_args: Args"),
        ("_cx: Context, ", ""),
        ("_cx: Context", "_cx: &Context"),
        ("Result<Output, ToolError>", "Result<String, ToolError>"),
        ("pub async fn", "pub fn"),
        ("    Err(", "    let _held = std::rc::Rc::new(1);\n    async {}.await;\n    Err("),
    ] {
        sandbox.write(HANDLER, crate::replaced(&stub, right, wrong));
        let errors = errors();
        assert!(errors.len() == 1 && errors[0].starts_with(HANDLER), "{wrong}: {errors:#?}");
    }
    // Without the last line of the stub, the error is in generated code, and names the handler and the type.
    sandbox.write(HANDLER, stub.replace("_args: Valid<Args>", "_args: Args").replace("mcpgen_runtime::check", "//"));
    sandbox.cargo("check").exits(101).says("tools::close_incident").says("expected `Valid<Args>`");
}

#[test]
fn international_formats_are_compiled_only_for_a_spec_that_uses_them() {
    let tool = "tools: [{ name: t, inputSchema: { type: object, properties: { to: { format: hostname } } } }]";
    let (_turn, sandbox) = (one_at_a_time(), Sandbox::with_crate(&format!("{}{tool}", crate::SERVER)));
    let has_idna = || sandbox.cargo("tree --prefix none").passes().stdout.contains("idna");
    assert!(!has_idna());
    sandbox.edit("mcpgen.yaml", "hostname", "idn-hostname");
    sandbox.mcpgen("generate").passes();
    assert!(has_idna());
    sandbox.cargo("build").passes();
    let mut server = serve(&sandbox);
    assert_has(text(&server.call("t", json!({ "to": "bücher.example" }))), "not implemented");
    assert_has(text(&server.call("t", json!({ "to": "-bücher-.example" }))), "Invalid arguments");
}
