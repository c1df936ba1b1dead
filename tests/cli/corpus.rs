//! Other people's servers, from the folder that MCPGEN_CORPUS names. These run with `--ignored`.

use std::path::{Path, PathBuf};

use mcpgen::model::types::{self, Body, Type};
use serde_json::Value;

use crate::support::StdioServer;
use crate::{MCPGEN, Run, Sandbox, model};

fn corpus() -> PathBuf {
    std::env::var_os("MCPGEN_CORPUS").expect("MCPGEN_CORPUS names the corpus").into()
}

fn specs(folder: &str) -> Vec<PathBuf> {
    let files = std::fs::read_dir(corpus().join(folder)).unwrap().map(|entry| entry.unwrap().path());
    let specs: Vec<_> = files.filter(|file| file.extension().is_some_and(|extension| extension == "json")).collect();
    assert!(!specs.is_empty());
    specs
}

#[test]
#[ignore = "needs the corpus"]
fn each_invalid_server_gets_a_placed_error() {
    for spec in specs("invalid") {
        let findings = Run::of(Sandbox::new().command(MCPGEN, "check --format json").arg(&spec)).fails().json();
        assert!(findings[0]["severity"] == "error" && findings[0]["line"].as_u64() > Some(1), "{findings}");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn mock_then_import_then_mock_publishes_the_same() {
    let sandbox = Sandbox::new();
    let listed = |spec: &Path| {
        let mut server = StdioServer::start(sandbox.command(MCPGEN, "mock").arg(spec));
        mcpgen_runtime::catalog::Kind::ALL
            .map(|kind| server.request(kind.list_method(), serde_json::json!({}))["result"][kind.list_key()].take())
    };
    for spec in specs("surfaces") {
        sandbox.write(
            "imported.yaml",
            Run::of(sandbox.command(MCPGEN, "import -- mcpgen mock").arg(&spec)).passes().stdout,
        );
        let (original, again) = (listed(&spec), listed("imported.yaml".as_ref()));
        assert!(
            original == again && original[0].as_array().is_some_and(|tools: &Vec<Value>| !tools.is_empty()),
            "{}",
            spec.display()
        );
    }
}

#[test]
#[ignore = "needs the corpus"]
fn few_of_githubs_fields_fall_back_to_value() {
    fn is_untyped(found: &Type) -> bool {
        match found {
            Type::List(inner) | Type::Map(inner) | Type::Optional(inner) | Type::Boxed(inner) => is_untyped(inner),
            other => *other == Type::Value,
        }
    }
    let types =
        types::map(&model(&std::fs::read_to_string(corpus().join("surfaces/github-toolsnaps.json")).unwrap()).unwrap());
    let structs = types.items.iter().flatten().flat_map(|definition| match &definition.body {
        Body::Struct(fields) => vec![fields],
        Body::Tagged { variants, .. } => variants.iter().map(|variant| &variant.content).collect(),
        _ => Vec::new(),
    });
    let untyped: Vec<bool> = structs.flat_map(|fields| &fields.named).map(|field| is_untyped(&field.value)).collect();
    let count = untyped.iter().filter(|untyped| **untyped).count();
    println!("{count} of {} fields hold a Value", untyped.len());
    assert!(count * 50 <= untyped.len());
}
