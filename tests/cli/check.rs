//! Reading and validating a spec.

use serde_json::json;

use crate::support::assert_has;
use crate::{INCIDENTS, SERVER, Sandbox, model};

fn with_schema(schemas: &str, input: &str) -> String {
    format!("{SERVER}schemas:\n{schemas}\ntools: [{{ name: t, inputSchema: {input} }}]")
}

#[test]
fn every_error_is_reported_in_one_run() {
    let sandbox = Sandbox::new();
    sandbox.write("broken.yaml", include_str!("../fixtures/broken.yaml"));
    let run = sandbox.mcpgen("check broken.yaml").fails();
    insta::with_settings!({ omit_expression => true }, { insta::assert_snapshot!(run.text.replace("The system cannot find the file specified.", "No such file or directory")) });
    let first = &sandbox.mcpgen("check broken.yaml --format json").fails().json()[0];
    assert_eq!(
        (&first["file"], &first["line"], &first["column"], &first["severity"]),
        (&json!("broken.yaml"), &json!(1), &json!(1), &json!("error"))
    );
    let sarif = sandbox.mcpgen("check broken.yaml --format sarif").fails().json();
    assert_eq!(
        sarif["runs"][0]["results"][1]["locations"][0]["physicalLocation"]["region"],
        json!({ "startLine": 3, "startColumn": 3 })
    );
}

#[test]
fn a_spec_gives_the_same_crate_however_it_was_saved() {
    let clean = Sandbox::with_crate(INCIDENTS).files();
    let crlf = INCIDENTS.replace('\n', "\r\n");
    let utf16 = |order: fn(u16) -> [u8; 2]| format!("\u{feff}{crlf}").encode_utf16().flat_map(order).collect();
    for bytes in [
        format!("\u{feff}{INCIDENTS}").into_bytes(),
        crlf.clone().into_bytes(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("../other name.yml", bytes);
        crate::Run::of(sandbox.command(crate::MCPGEN, "new . --spec").arg("../other name.yml")).passes();
        assert!(sandbox.files() == clean);
    }
}

#[test]
fn another_encoding_is_named_with_its_line() {
    let sandbox = Sandbox::new();
    sandbox.write("spec.yaml", b"server:\n  name: caf\xe9\n");
    sandbox.mcpgen("check spec.yaml").fails().says("line 2 is not UTF-8");
}

#[test]
fn scalars_mean_what_was_typed() {
    let spec = "server: { name: no, version: 1.10, title: 2.50 }\ntools: [{ name: t, inputSchema: { type: object, properties: { on: { enum: [yes, no, 007, 1e3, '5', \"\\ud83d\\ude00\"] } } } }]";
    let model = model(spec).unwrap();
    assert_eq!(json!(model.identity.server_info), json!({ "name": "no", "version": "1.10", "title": "2.50" }));
    assert_eq!(model.items[0].input.schema["properties"]["on"]["enum"], json!(["yes", "no", "007", 1000.0, "5", "😀"]));
}

#[test]
fn references_are_inlined_and_only_recursion_needs_defs() {
    let schemas = "  Id: { type: string, description: An id., maxLength: 9 }\n  Tree: { type: object, properties: { kids: { items: { $ref: '#/schemas/Tree' } } } }";
    let input = "{ type: object, properties: { a: { $ref: '#/schemas/Id', description: Mine. }, b: { $ref: '#/schemas/Id', maxLength: 20 }, c: { $ref: '#/schemas/Tree' } } }";
    let published = json!(model(&with_schema(schemas, input)).unwrap().items[0].declaration.listing.input_schema);
    let id = json!({ "type": "string", "description": "An id.", "maxLength": 9 });
    let tree = json!({ "type": "object", "properties": { "kids": { "items": { "$ref": "#/$defs/Tree" } } } });
    assert_eq!(
        published["properties"],
        json!({ "a": { "type": "string", "description": "Mine.", "maxLength": 9 }, "b": { "maxLength": 20, "allOf": [id] }, "c": tree })
    );
    assert_eq!(published["$defs"], json!({ "Tree": tree }));
}

#[test]
fn files_that_a_spec_names_are_read_beside_it_and_copied_with_it() {
    let sandbox = Sandbox::new();
    sandbox.write("../types/user.json", r##"{ "type": "object", "properties": { "id": { "$ref": "#/$defs/id" }, "tag": { "$ref": "tag.yaml" } }, "$defs": { "id": { "type": "integer" } } }"##);
    sandbox.write("../types/tag.yaml", "type: string\nmaxLenght: 3");
    sandbox.write("../spec.yaml", with_schema("", "{ $ref: types/user.json }"));
    sandbox.mcpgen("new . --spec ../spec.yaml").fails().says("tag.yaml:2:1");
    sandbox.write("../types/tag.yaml", "type: string");
    sandbox.mcpgen("new . --spec ../spec.yaml").passes();
    sandbox.mcpgen("generate --check").passes();
    assert_has(&sandbox.read("src/generated/types/schemas.rs"), "pub struct User {");
}

#[test]
fn a_spec_cannot_reach_outside_its_folder_unless_allowed() {
    let sandbox = Sandbox::new();
    sandbox.write("../secret.json", "{}");
    let mut paths = vec!["../secret.json".to_owned(), "a/../../secret.json".into()];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("../secret.json", sandbox.path.join("link.json")).unwrap();
        paths.extend(["link.json".into(), sandbox.path.with_file_name("secret.json").display().to_string()]);
    }
    for path in paths {
        for entry in [
            format!("resources: [{{ name: r, uri: 'x://r', file: '{path}' }}]"),
            format!("schemas: {{ S: {{ $ref: '{path}' }} }}"),
        ] {
            sandbox.write("spec.yaml", format!("{SERVER}{entry}"));
            sandbox.mcpgen("check spec.yaml").fails().says("outside the spec's folder");
            sandbox.mcpgen("check spec.yaml --allow-path ..").passes();
        }
    }
}

#[test]
fn past_each_limit_the_answer_is_a_refusal_under_a_memory_cap() {
    let levels = |count, line: &dyn Fn(usize) -> String| (1..count).map(line).collect::<String>();
    let aliases = levels(40, &|n| format!("a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1));
    let doubling = levels(40, &|n| {
        format!("  S{n}: {{ allOf: [{{ $ref: '#/schemas/S{0}' }}, {{ $ref: '#/schemas/S{0}' }}] }}\n", n - 1)
    });
    let chain = levels(3000, &|n| format!("  S{n}: {{ $ref: '#/schemas/S{}' }}\n", n - 1));
    let local = levels(3000, &|n| format!("d{n}: {{ $ref: '#/$defs/d{}' }}, ", n - 1));
    let sandbox = Sandbox::new();
    for (spec, cause) in [
        (format!("{SERVER}#{}", "x".repeat(17 << 20)), "limit of 16 MiB"),
        (format!("{SERVER}x: {}{}", "[".repeat(150), "]".repeat(150)), "limit of 100 levels"),
        (format!("{SERVER}x: {}", "[".repeat(1 << 20)), "limit"),
        (format!("a0: &a0 [x]\n{aliases}"), "aliases expand"),
        (
            with_schema(&format!("  S0: {{}}\n{doubling}"), "{ type: object, $ref: '#/schemas/S39' }"),
            "references expand",
        ),
        (
            with_schema(&format!("  S0: {{}}\n{chain}"), "{ type: object, $ref: '#/schemas/S2999' }"),
            "references nest deeper",
        ),
        (
            with_schema("", &format!("{{ type: object, $ref: '#/$defs/d2999', $defs: {{ {local} d0: {{}} }} }}")),
            "chain of more than",
        ),
    ] {
        sandbox.write("spec.yaml", spec);
        let mut command = sandbox.command(crate::MCPGEN, "check spec.yaml");
        if cfg!(target_os = "linux") {
            command = sandbox.command("sh", "-c");
            command.arg("ulimit -d 3000000 && ulimit -t 30 && exec mcpgen check spec.yaml");
        }
        crate::Run::of(&mut command).fails().says(cause);
    }
}

#[test]
fn a_newer_format_is_refused_by_name() {
    assert_has(&model("mcpgen: 2\nnovelty: true").err().unwrap(), "format 2, and this mcpgen reads formats up to 1");
}

#[test]
fn the_printed_schema_accepts_real_specs_and_refuses_typos() {
    let validator = jsonschema::validator_for(&Sandbox::new().mcpgen("schema").passes().json()).unwrap();
    let mut spec = model(INCIDENTS).unwrap().root.value().clone();
    assert!(validator.is_valid(&spec));
    spec["tools"][0]["policy"] = json!({ "scope": [] });
    assert!(!validator.is_valid(&spec));
}

#[test]
fn wrong_usage_exits_with_2_and_every_command_has_an_example() {
    let sandbox = Sandbox::new();
    ["", "new", "diff one", "review approve", "check --format xml"]
        .into_iter()
        .for_each(|wrong| drop(sandbox.mcpgen(wrong).exits(2)));
    for command in "new generate check review diff import mock add rename explain schema completions".split(' ') {
        sandbox.mcpgen(&format!("{command} --help")).passes().says("Example").says(&format!("mcpgen {command}"));
    }
    sandbox.mcpgen("completions zsh").passes().says("#compdef mcpgen");
    sandbox.mcpgen("generate").fails().says("no mcpgen.yaml here or above");
}

#[test]
fn a_bound_beside_one_reference_leaves_the_shared_type_alone() {
    let input = "{ type: object, properties: { a: { $ref: '#/schemas/N', minimum: 0, description: Mine. }, b: { $ref: '#/schemas/N' } } }";
    let sandbox = Sandbox::with_crate(&with_schema("  N: { type: integer, description: Ours. }", input));
    assert_has(&sandbox.read("src/generated/types/schemas.rs"), "/// Ours.\npub type N = i64;");
    assert_has(&sandbox.read("src/generated/types/tools/t.rs"), "pub a: Option<u64>");
}

#[test]
fn a_reference_below_an_id_starts_from_there() {
    let inner = "{ $id: inner.json, $defs: { y: { type: integer } }, properties: { v: { $ref: '#/$defs/y' } } }";
    let schemas = format!("  S: {{ type: object, $defs: {{ y: {{ type: string }} }}, properties: {{ x: {inner} }} }}");
    let model = model(&with_schema(&schemas, "{ $ref: '#/schemas/S' }")).unwrap();
    assert_eq!(model.items[0].input.schema["properties"]["x"]["properties"]["v"]["type"], "integer");
}

#[test]
fn a_template_that_could_never_be_reached_is_an_error() {
    let spec = format!(
        "{SERVER}resourceTemplates: [{{ name: a, uriTemplate: 'x://{{id}}' }}, {{ name: b, uriTemplate: 'x://{{n}}' }}]"
    );
    assert_has(&model(&spec).err().unwrap(), "declared twice");
}
