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
fn the_lints_page_comes_from_the_rules() {
    assert_eq!(Sandbox::new().mcpgen("explain --markdown").passes().stdout, read("docs/lints.md"));
}
