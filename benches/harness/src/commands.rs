//! How long each command takes, on a spec and on ten times that spec.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use serde_json::Value;

use crate::{Arguments, heading, mcpgen, repeat, run, surface};

const COMMANDS: [(&str, &str); 9] = [
    ("check", "check spec.json"),
    ("new", "new fresh --spec spec.json"),
    ("generate, nothing changed", "generate large"),
    ("review", "review large"),
    ("review --html", "review large --html review.html"),
    ("diff, every tool changed", "diff spec.json wider.json"),
    ("import, from a file", "import spec.json"),
    ("import, from a live mock", "import -- MCPGEN mock spec.json"),
    ("mock, start and stop", "mock spec.json"),
];

pub fn measure(arguments: &Arguments, spec: &Value, scratch: &Path) -> Result<()> {
    let mcpgen = mcpgen()?;
    let mut columns = Vec::new();
    for times in [1, 10] {
        let folder = scratch.join(format!("commands-{times}"));
        let mut spec = surface::multiplied(spec, times);
        std::fs::create_dir(&folder)?;
        std::fs::write(folder.join("spec.json"), format!("{spec:#}"))?;
        for tool in spec["tools"].as_array_mut().into_iter().flatten() {
            // An object that names no property takes any, so naming one would be a breaking change.
            let properties = tool["inputSchema"].get_mut("properties").and_then(Value::as_object_mut);
            if let Some(named) = properties.filter(|named| !named.is_empty()) {
                named.insert("added".into(), serde_json::json!({ "type": "string" }));
            }
        }
        std::fs::write(folder.join("wider.json"), format!("{spec:#}"))?;
        let time = |line: &str| {
            let _ = std::fs::remove_dir_all(folder.join("fresh"));
            // GNU time reports the peak memory.
            let words = line.split(' ').map(|word| if word == "MCPGEN" { mcpgen.as_os_str() } else { word.as_ref() });
            let mut command = Command::new("time");
            command.args(["-f", "%M", "-o", "peak"]).arg(&mcpgen).args(words).current_dir(&folder);
            let seconds = run(&mut command)?;
            anyhow::Ok([seconds * 1e3, std::fs::read_to_string(folder.join("peak"))?.trim().parse::<f64>()? / 1024.0])
        };
        time("new large --spec spec.json")?;
        columns
            .push(COMMANDS.iter().map(|(_, line)| repeat(arguments.runs, || time(line))).collect::<Result<Vec<_>>>()?);
    }
    let count = surface::tools(spec).len();
    heading(&["Command", &format!("{count} tools (ms)"), "MiB", &format!("{} tools (ms)", count * 10), "MiB"]);
    for (((name, _), small), large) in COMMANDS.iter().zip(&columns[0]).zip(&columns[1]) {
        println!("| {name} | {:.0} | {:.0} | {:.0} | {:.0} |", small[0], small[1], large[0], large[1]);
    }
    Ok(())
}
