//! Builds: cold, and after editing one handler. The rival is the same tools on rmcp's macros.

use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::{Arguments, heading, mcpgen, repeat, repository, run, surface};

const MANIFEST: &str = r#"[package]
name = "macros"
version = "0.1.0"
edition = "2024"

[dependencies]
rmcp = { version = "3.17", features = ["transport-io"] }
schemars = "1"
serde = { version = "1", features = ["derive"] }
serde_json = "1"
tokio = { version = "1", features = ["macros", "rt-multi-thread"] }
"#;

/// Each server has one tool, and both can serve stdio and HTTP.
pub fn cold_builds(scratch: &Path) -> Result<()> {
    heading(&["Cold build", "Server", "Time (s)", "CPU (s)"]);
    for profile in ["dev", "release"] {
        for name in ["baseline", "guarded"] {
            let (folder, target) = (repository().join("benches").join(name), scratch.join(format!("{name}-{profile}")));
            run(Command::new("cargo").arg("fetch").current_dir(&folder))?;
            let mut build = Command::new("cargo");
            build.args(["build", "--quiet", "--profile", profile, "--target-dir"]).arg(target).current_dir(&folder);
            let before = children_cpu_seconds()?;
            let seconds = run(&mut build)?;
            println!("| {profile} | {name} | {seconds:.0} | {:.0} |", children_cpu_seconds()? - before);
        }
    }
    Ok(())
}

/// The user and system time of the child processes that have ended, which Linux counts in hundredths.
fn children_cpu_seconds() -> Result<f64> {
    let stat = std::fs::read_to_string("/proc/self/stat")?;
    let ticks = stat.rsplit(") ").next().unwrap_or_default().split(' ').skip(13).take(2);
    Ok(ticks.map(str::parse::<f64>).sum::<Result<f64, _>>()? / 100.0)
}

pub fn rebuild(arguments: &Arguments, spec: &Value, scratch: &Path) -> Result<()> {
    let (macros, generated) = (scratch.join("macros"), scratch.join("authored"));
    let build = |folder: &Path| {
        let target = repository().join("target/bench-rebuild");
        run(Command::new("cargo").args(["build", "--quiet", "--target-dir"]).arg(target).current_dir(folder))
    };
    let mcpgen = |line: &str| run(Command::new(mcpgen()?).args(line.split(' ')).current_dir(scratch));
    let tools = surface::tools(spec);

    std::fs::create_dir_all(macros.join("src"))?;
    std::fs::write(macros.join("Cargo.toml"), MANIFEST)?;
    mcpgen("new authored")?;
    std::fs::write(macros.join("src/main.rs"), on_macros(tools)?)?;
    std::fs::write(generated.join("mcpgen.yaml"), spec.to_string())?;
    std::fs::remove_dir_all(generated.join("src/handlers"))?;
    mcpgen("generate authored")?;
    let handler =
        std::fs::read_dir(generated.join("src/handlers/tools"))?.next().context("the spec has no tools")??.path();
    let rebuild = |folder: &Path, file: &Path, body: &str, edited: fn(usize) -> String| {
        let (source, mut edits) = (std::fs::read_to_string(file)?, 0);
        build(folder)?;
        repeat(arguments.runs, || {
            edits += 1;
            std::fs::write(file, source.replacen(body, &edited(edits), 1))?;
            Ok([build(folder)?])
        })
    };
    let [by_hand] =
        rebuild(&macros, &macros.join("src/main.rs"), "String::new()", |edit| format!("\"edit {edit}\".into()"))?;
    let [ours] = rebuild(&generated, &handler, "not_implemented()", |edit| format!("message(\"edit {edit}\")"))?;

    heading(&["Debug build", "rmcp's macros (s)", "mcpgen (s)", "Ratio"]);
    println!("| after editing one of {} handlers | {by_hand:.2} | {ours:.2} | {:.2} |", tools.len(), ours / by_hand);
    Ok(())
}

/// One struct and one `#[tool]` for each tool. Nested schemas become `Value`, which favours this side.
fn on_macros(tools: &[Value]) -> Result<String> {
    let (mut structs, mut methods) = (String::new(), String::new());
    for (number, tool) in tools.iter().enumerate() {
        writeln!(structs, "#[derive(serde::Deserialize, schemars::JsonSchema)]\nstruct Args{number} {{")?;
        for (index, (key, schema)) in tool["inputSchema"]["properties"].as_object().into_iter().flatten().enumerate() {
            let rust = match schema["type"].as_str() {
                Some("string") => "String",
                Some("integer" | "number") => "f64",
                Some("boolean") => "bool",
                _ => "serde_json::Value",
            };
            let doc = schema["description"].as_str().unwrap_or_default();
            writeln!(structs, "#[doc = {doc:?}] #[serde(rename = {key:?})] field{index}: Option<{rust}>,")?;
        }
        structs += "}\n";
        let description = tool["description"].as_str().unwrap_or_default();
        writeln!(
            methods,
            "#[tool(description = {description:?})]\nasync fn tool{number}(&self, _: Parameters<Args{number}>) -> String {{ String::new() }}"
        )?;
    }
    Ok(format!(
        "#![allow(dead_code)]\nuse rmcp::{{ServiceExt, handler::server::wrapper::Parameters, tool, tool_handler, tool_router}};\n\
         {structs}struct Tools;\n#[tool_router]\nimpl Tools {{\n{methods}}}\n#[tool_handler]\nimpl rmcp::ServerHandler for Tools {{}}\n\
         #[tokio::main]\nasync fn main() {{ Tools.serve(rmcp::transport::stdio()).await.unwrap().waiting().await.unwrap(); }}\n"
    ))
}
