//! Debug builds: cold, and after editing one handler. The rival is the same tools on rmcp's macros.

use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::{Arguments, heading, mcpgen, repeat, run, surface};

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

pub fn measure(arguments: &Arguments, spec: &Value, scratch: &Path) -> Result<()> {
    let (macros, generated) = (scratch.join("macros"), scratch.join("authored"));
    let build = |folder: &Path| {
        run(Command::new("cargo").args(["build", "--quiet", "--target-dir", "target"]).current_dir(folder))
    };
    let cold = |folder: &Path| run(Command::new("cargo").arg("fetch").current_dir(folder)).and_then(|_| build(folder));
    let mcpgen = |line: &str| run(Command::new(mcpgen()?).args(line.split(' ')).current_dir(scratch));
    let tools = surface::tools(spec);

    std::fs::create_dir_all(macros.join("src"))?;
    std::fs::write(macros.join("Cargo.toml"), MANIFEST)?;
    std::fs::write(macros.join("src/main.rs"), on_macros(&tools[..1])?)?;
    mcpgen("new authored")?;
    let cold = [cold(&macros)?, cold(&generated)?];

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
    println!("| cold, one tool | {:.1} | {:.1} | {:.2} |", cold[0], cold[1], cold[1] / cold[0]);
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
