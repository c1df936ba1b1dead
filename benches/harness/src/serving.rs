//! What a running server costs.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::Result;
use serde_json::{Value, json};

use crate::process::{Load, Server, Style};
use crate::{Arguments, heading, mcpgen, medians, release, repeat, repository, run, surface};

struct Contender {
    name: &'static str,
    program: PathBuf,
    script: Option<PathBuf>,
}

impl Contender {
    fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.script);
        command
    }
}

/// The hand-written server comes first, because ratios are taken against it.
fn contenders(arguments: &Arguments, generated: PathBuf) -> Result<Vec<Contender>> {
    let benches = repository().join("benches");
    let mut all = vec![
        Contender { name: "rmcp by hand", program: release(&benches.join("baseline"), "baseline")?, script: None },
        Contender { name: "mcpgen", program: generated, script: None },
        Contender {
            name: "TypeScript SDK",
            program: "node".into(),
            script: Some(benches.join("typescript/server.js")),
        },
    ];
    all.truncate(if arguments.no_typescript { 2 } else { 3 });
    Ok(all)
}

/// The contenders take turns, so that a noisy moment hurts them alike.
fn side_by_side<const N: usize>(
    arguments: &Arguments,
    all: &[Contender],
    measure: impl Fn(&Contender) -> Result<[f64; N]>,
) -> Result<Vec<[f64; N]>> {
    let mut runs = vec![Vec::new(); all.len()];
    for _ in 0..arguments.runs {
        for (contender, runs) in all.iter().zip(&mut runs) {
            runs.push(measure(contender)?);
        }
    }
    Ok(runs.iter().map(|runs| medians(runs)).collect())
}

const CALLS: [(&str, &str, Style); 7] = [
    ("stdio", "plain", Style::Plain),
    ("stdio", "progress token", Style::ProgressToken),
    ("stdio", "2025-11-25", Style::Handshake),
    ("HTTP", "plain", Style::Plain),
    ("HTTP", "progress token", Style::ProgressToken),
    ("HTTP", "origin", Style::Origin),
    ("HTTP", "2025-11-25", Style::Handshake),
];

pub fn calls(arguments: &Arguments) -> Result<()> {
    let mut all = contenders(arguments, release(&repository().join("benches/guarded"), "guarded")?)?;
    all.extend(arguments.against.clone().map(|program| Contender { name: "the other build", program, script: None }));
    heading(&["Call", "Incidents", "Server", "CPU a call (µs)", "mcpgen ÷ this", "Calls a second", "p99 (µs)"]);
    for (transport, variant, style) in CALLS {
        let name = format!("{transport}, {variant}");
        for size in arguments.sizes.iter().filter(|_| name.contains(&arguments.only)) {
            let params = json!({ "name": "search_incidents", "arguments": { "query": "database", "limit": size } });
            let expected = &format!("\"id\":\"INC-{:05}\"", size - 1);
            let load = Load { method: "tools/call", params, expected, token: "", style };
            let figures = side_by_side(arguments, &all, |contender| {
                Server::start(&mut contender.command(), transport == "HTTP")?.measure(&load)
            })?;
            for (contender, [cpu, rate, p99]) in all.iter().zip(&figures) {
                let ratio = figures[1][0] / cpu;
                println!("| {name} | {size} | {} | {cpu:.1} | {ratio:.2} | {rate:.0} | {p99:.0} |", contender.name);
            }
        }
    }
    Ok(())
}

pub fn start(arguments: &Arguments, spec: &Value, scratch: &Path) -> Result<()> {
    let file = scratch.join("listing.json");
    std::fs::write(&file, spec.to_string())?;
    run(Command::new(mcpgen()?).args(["new", "listing", "--spec", "listing.json"]).current_dir(scratch))?;
    let all = contenders(arguments, release(&scratch.join("listing"), "listing")?)?;
    let list =
        Load { method: "tools/list", params: json!({}), expected: "inputSchema", token: "", style: Style::Plain };
    let figures = side_by_side(arguments, &all, |contender| {
        let started = Instant::now();
        let resident = Server::start(contender.command().env("TOOLS", &file), false)?.first_answer(&list)?;
        let first = started.elapsed().as_secs_f64() * 1e3;
        Ok([first, resident, Server::start(contender.command().env("TOOLS", &file), false)?.measure(&list)?[0]])
    })?;
    heading(&[
        &format!("{} tools", surface::tools(spec).len()),
        "Start to first `tools/list` (ms)",
        "Resident (MiB)",
        "CPU a `tools/list` (µs)",
    ]);
    for (contender, [first, resident, cpu]) in all.iter().zip(figures) {
        println!("| {} | {first:.1} | {resident:.1} | {cpu:.0} |", contender.name);
    }
    Ok(())
}

/// The other kinds of request, on `mcpgen mock`, which runs the same runtime.
pub fn requests(arguments: &Arguments, scratch: &Path) -> Result<()> {
    const TOKEN: &str = "0123456789abcdef";
    let spec = |count: usize| {
        let mut spec = surface::made_up(count);
        let template = |number| json!({ "name": format!("t{number}"), "uriTemplate": format!("data://{{tenant}}/table{number}/{{id}}") });
        let prompt = |number| json!({ "name": format!("p{number}"), "arguments": [{ "name": "id" }], "messages": [{ "text": "Look at {{ id }}." }] });
        spec["tools"][0]["examples"] = json!([{ "arguments": { "field_0": 1 }, "result": "found" }]);
        spec["policy"] = json!({ "rateLimit": "10000000/second" });
        spec["resources"] = json!([{ "name": "r", "uri": "data://guide", "text": "A guide." }]);
        (spec["resourceTemplates"], spec["prompts"]) =
            ((0..count).map(template).collect(), (0..count).map(prompt).collect());
        spec
    };
    let call = |value: i64| json!({ "name": "search_records_0", "arguments": { "field_0": value } });
    let (mcpgen, file) = (mcpgen()?, scratch.join("requests.json"));
    heading(&["CPU a request over HTTP (µs)", "10 of each declaration", "1,000 of each"]);
    for (name, method, params, expected, token) in [
        ("call", "tools/call", call(1), "found", ""),
        ("call with a token", "tools/call", call(1), "found", TOKEN),
        ("refused call", "tools/call", call(0), "Invalid arguments", ""),
        ("fixed resource", "resources/read", json!({ "uri": "data://guide" }), "A guide", ""),
        ("the last template", "resources/read", json!({ "uri": "data://acme/tableLAST/7" }), "mock", ""),
        ("prompt", "prompts/get", json!({ "name": "p0", "arguments": { "id": "7" } }), "Look at 7", ""),
        ("one page of `tools/list`", "tools/list", json!({}), "inputSchema", ""),
    ] {
        let measure = |count: usize| {
            std::fs::write(&file, spec(count).to_string())?;
            let params = serde_json::from_str(&params.to_string().replace("LAST", &(count - 1).to_string()))?;
            let mut command = Command::new(&mcpgen);
            command
                .arg("mock")
                .arg(&file)
                .envs((!token.is_empty()).then(|| ("MCP_TOKENS", format!("harness {token}"))));
            let (mut server, load) =
                (Server::start(&mut command, true)?, Load { method, params, expected, token, style: Style::Plain });
            anyhow::Ok(repeat(arguments.runs, || server.measure(&load))?[0])
        };
        println!("| {name} | {:.0} | {:.0} |", measure(10)?, measure(1000)?);
    }
    Ok(())
}
