//! What this repository holds twice must agree.

use crate::{MCPGEN, Run, Sandbox, repository};

fn read(file: &str) -> String {
    std::fs::read_to_string(repository().join(file)).unwrap().replace("\r\n", "\n")
}

#[test]
fn every_generated_crate_is_in_step_with_its_spec() {
    let sandbox = Sandbox::new();
    for (folder, spec) in [
        ("examples/incidents", "incidents"),
        ("examples/database", "database"),
        ("examples/conformance", "conformance"),
        ("benches/guarded", "bench"),
        ("tests/probe", ""),
    ] {
        for command in
            ["generate --check", "check --deny-warnings"].into_iter().take(if spec == "bench" { 1 } else { 2 })
        {
            Run::of(sandbox.command(MCPGEN, command).arg(repository().join(folder))).passes();
        }
        assert!(
            spec.is_empty() || read(&format!("{folder}/mcpgen.yaml")).ends_with(&read(&format!("specs/{spec}.yaml"))),
            "{folder}"
        );
    }
}

#[test]
fn the_benchmark_is_built_as_every_new_crate_is() {
    let sandbox = Sandbox::new();
    sandbox.mcpgen("new guarded").passes();
    let own_lines = |text: String| {
        text.lines().filter(|line| !line.starts_with("mcpgen-runtime =")).map(str::to_owned).collect::<Vec<_>>()
    };
    for file in ["guarded/Cargo.toml", "guarded/src/main.rs", "guarded/src/lib.rs"] {
        assert_eq!(own_lines(read(&format!("benches/{file}"))), own_lines(sandbox.read(file)));
    }
}

#[test]
fn the_runtime_has_the_same_dependencies_wherever_it_is_built() {
    let (template, own) = (read("templates/runtime.toml"), read("Cargo.toml"));
    let (_, tail) = template.split_once("[features]").unwrap();
    assert!(read("examples/runtime/Cargo.toml").ends_with(tail));
    for line in tail.split_once("[dependencies]").unwrap().1.lines() {
        assert!(own.replace("\"process\", ", "").contains(line.trim_end_matches(", optional = true }")), "{line}");
    }
}

#[test]
fn the_lints_page_comes_from_the_rules() {
    assert_eq!(Sandbox::new().mcpgen("explain --markdown").passes().stdout, read("docs/lints.md"));
}

#[test]
fn each_module_uses_only_those_before_it() {
    let order = [
        "runtime",
        "diagnostic",
        "spec",
        "model",
        "lint",
        "diff",
        "emit",
        "project",
        "review",
        "import",
        "mock",
        "cli",
    ];
    for file in walkdir::WalkDir::new(repository().join("src"))
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file())
    {
        let module = file.path().strip_prefix(repository().join("src")).unwrap().with_extension("");
        let Some(rank) = order.iter().position(|name| module.starts_with(name)) else { continue };
        let source = std::fs::read_to_string(file.path()).unwrap();
        assert!(
            !order[rank + 1..].iter().any(|later| source.contains(&format!("crate::{later}::"))),
            "{}",
            file.path().display()
        );
    }
}
