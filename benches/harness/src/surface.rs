//! Large specs.

use serde_json::{Value, json};

/// A spec with `count` tools of about a kilobyte each, no two alike.
pub fn made_up(count: usize) -> Value {
    let tool = |number: usize| {
        let property = |index: usize| {
            let mut schema = match (number + index) % 5 {
                0 => json!({ "type": "integer", "minimum": 1, "maximum": 100 + number, "default": 10 }),
                1 => json!({ "type": "string", "enum": ["open", "closed", format!("state{number}")] }),
                2 => json!({ "type": "array", "items": { "type": "string" }, "maxItems": 20 }),
                _ => json!({ "type": "string", "maxLength": 200 }),
            };
            schema["description"] =
                format!("Narrows the search by the record's field number {index}, as the report {number} shows it.")
                    .into();
            (format!("field_{index}"), schema)
        };
        let properties: Value = (0..3 + number % 6).map(property).collect();
        json!({
            "name": format!("search_records_{number}"),
            "description": format!("Search the records of report {number}, newest first. Does not change any record."),
            "annotations": { "readOnlyHint": true },
            "inputSchema": { "type": "object", "properties": properties, "required": ["field_0"] },
        })
    };
    json!({ "server": { "name": "large", "version": "1.0.0" }, "tools": (0..count).map(tool).collect::<Value>() })
}

/// `spec` with each tool `times` over.
pub fn multiplied(spec: &Value, times: usize) -> Value {
    let copy = |(round, tool): (usize, &Value)| {
        let mut tool = tool.clone();
        tool["name"] = format!("{}_{round}", tool["name"].as_str().unwrap_or_default()).into();
        tool
    };
    let all: Value = (0..times).flat_map(|round| tools(spec).iter().map(move |tool| (round, tool))).map(copy).collect();
    json!({ "server": spec["server"], "tools": all })
}

pub fn tools(spec: &Value) -> &[Value] {
    spec["tools"].as_array().map_or(&[], Vec::as_slice)
}
