//! `diff`.

use mcpgen::diff::{self, Class};
use mcpgen_runtime::schema::{Schema, UnknownArguments};
use serde_json::{Value, json};

use crate::random::Random;
use crate::{INCIDENTS, Sandbox, model, replaced};

#[test]
fn each_change_gets_its_class_and_its_reason() {
    use Class::{Breaking, Compatible, Privilege, Routing};
    // Without the example, which some of the changes would break.
    let spec = &(INCIDENTS[..INCIDENTS.find("    examples:").unwrap()].to_owned()
        + &INCIDENTS[INCIDENTS.find("  - name: create").unwrap()..]);
    let old = model(spec).unwrap();
    for (before, after, class, message) in [
        ("maximum: 25", "maximum: 20", Breaking, "input/limit: maximum changes from 25 to 20"),
        ("maximum: 25", "maximum: 50", Compatible, "input/limit: maximum changes from 25 to 50"),
        ("maxLength: 40", "maxLength: 30", Breaking, "input/tags/*: maxLength changes from 40 to 30"),
        ("required: [query]", "required: [query, since]", Breaking, "input/since is now required"),
        ("required: [title, severity]", "required: [title]", Compatible, "input/severity is no longer required"),
        ("        since:", "        until: { type: string }\n        since:", Compatible, "input/until is added"),
        ("        since:", "        after:", Breaking, "input/since is removed"),
        ("[string, \"null\"]", "string", Breaking, "input/resolution: type changes"),
        ("{5}$", "{5,6}$", Breaking, "cannot be decided"),
        ("[sev1, sev2, sev3]", "[sev1, sev2]", Breaking, "input/severity can no longer be \"sev3\""),
        ("[sev1, sev2, sev3]", "[sev1, sev2, sev3, sev4]", Breaking, "output/incidents/*/severity can now be \"sev4\""),
        ("[id, title, severity, open]", "[id, title, severity]", Breaking, "output/open is no longer required"),
        (
            "title: { type: string }",
            "title: { type: string, maxLength: 99 }",
            Compatible,
            "output/title: maxLength is now 99",
        ),
        ("      open: {", "      owner: { type: string }\n      open: {", Compatible, "output/owner is added"),
        ("name: close_incident", "name: resolve_incident", Breaking, "is renamed to `resolve_incident`"),
        ("{?lang,rev}", "{?language,rev}", Breaking, "uriTemplate changes"),
        ("uri: incidents://open", "uri: incidents://current", Breaking, "uri changes"),
        ("minimum: 1 }\n\nprompts", "minimum: 2 }\n\nprompts", Breaking, "input/rev: minimum changes from 1 to 2"),
        ("How much to say.,", "How much to say., required: true,", Breaking, "input/tone is now required"),
        (
            "resourceTemplates:",
            "resourceTemplates:\n  - { name: n, uriTemplate: 'runbook://{+all}' }",
            Breaking,
            "may take its URIs",
        ),
        ("subscribe: true", "subscribe: false", Breaking, "subscribe changes"),
        ("[\"incidents:write\"] }", "[\"incidents:write\", admin] }", Breaking, "now needs the scope `admin`"),
        ("[\"incidents:write\"] }", "[] }", Privilege, "no longer needs the scope"),
        ("readOnlyHint: true", "readOnlyHint: false", Breaking, "stops being read-only"),
        ("destructiveHint: false", "destructiveHint: true", Privilege, "destructiveHint changes"),
        ("600/minute", "60/minute", Privilege, "policy.rateLimit changes from 600/minute to 60/minute"),
        ("timeout: 30s", "timeout: 30s\n  sanitize: false", Privilege, "policy.sanitize"),
        ("Words to look for.", "Any words.", Routing, "input/query: description changes"),
        ("default: 10", "default: 5", Routing, "input/limit: default changes from 10 to 5"),
        ("Search before", "Always search before", Routing, "instructions changes"),
        ("Be {{ tone }}", "Stay {{ tone }}", Routing, "the fixed content changes"),
    ] {
        let changes = diff::compare(&old, &model(&replaced(spec, before, after)).unwrap());
        assert_eq!(changes.first().map(|change| change.class), Some(class), "{after}: {changes:#?}");
        assert!(
            changes.iter().any(|change| change.class == class && change.message.contains(message)),
            "{after}: {changes:#?}"
        );
    }
}

#[test]
fn what_is_only_spelt_differently_is_no_change() {
    let inlined = replaced(
        INCIDENTS,
        "id: { $ref: \"#/schemas/IncidentId\" }",
        "id: { description: \"An incident's id, such as INC-00042.\", pattern: '^INC-[0-9]{5}$', type: string }",
    );
    let respelt = replaced(&inlined, "timeout: 30s", "timeout: 30000ms # the same");
    assert_eq!(diff::compare(&model(INCIDENTS).unwrap(), &model(&respelt).unwrap()), []);
}

/// Whatever is called compatible is held to the validator, in both directions and under both policies.
#[test]
fn a_compatible_change_refuses_no_value_that_was_accepted() {
    let (mut random, mut compatible, mut checked) = (Random::new(11), 0, 0);
    for _ in 0..600 {
        let first = random.root();
        let second = random.mutated(&first);
        let (old, new) = if random.one_in(2) { (first, second) } else { (second, first) };
        let (key, unknown) = random.pick(&[
            ("inputSchema", UnknownArguments::Refuse),
            ("inputSchema", UnknownArguments::Ignore),
            ("outputSchema", UnknownArguments::Refuse),
        ]);
        let spec = |schema: &Value| {
            model(&json!({ "server": { "name": "s", "version": "1" }, "policy": { "unknownArguments": unknown }, "tools": [{ "name": "t", key: schema }] }).to_string())
        };
        let (Ok(before), Ok(after)) = (spec(&old), spec(&new)) else { continue };
        if diff::compare(&before, &after).iter().any(|change| change.class == Class::Breaking) {
            continue;
        }
        compatible += 1;
        let (inner, outer) = if key == "inputSchema" { (&old, &new) } else { (&new, &old) };
        let [source, target] = [inner, outer].map(|schema| Schema::compile(schema.clone()).unwrap());
        for value in (0..100)
            .map(|_| random.value(inner, inner, 5))
            .filter(|value| source.admit(value.clone(), false, unknown).is_ok())
        {
            let accepted = if key == "inputSchema" {
                target.admit(value.clone(), false, unknown).is_ok()
            } else {
                target.validate(&value).is_ok()
            };
            assert!(accepted, "{key} {unknown:?}\nold {old}\nnew {new}\nvalue {value}");
            checked += 1;
        }
    }
    assert!(compatible > 150 && checked > 4000, "{compatible} {checked}");
}

#[test]
fn a_git_revision_is_read_with_the_files_that_it_referred_to() {
    let sandbox = Sandbox::new();
    sandbox
        .write("mcpgen.yaml", format!("{}tools: [{{ name: a|b, inputSchema: {{ $ref: in.yaml }} }}]", crate::SERVER));
    sandbox.write("in.yaml", "{ type: object, properties: { n: { maximum: 5 } } }");
    sandbox.init_git();
    sandbox.mcpgen("diff --against HEAD").passes().says("Nothing has changed");
    sandbox.edit("in.yaml", "5", "4");
    sandbox.mcpgen("diff --against main --format markdown").fails().says("### Breaking (1)").says(r"**tool:a\|b**");
    let report = sandbox.mcpgen("diff --against HEAD --format json").fails().json();
    assert_eq!([&report["bump"], &report["version"], &report["changes"][0]["class"]], ["major", "2.0.0", "breaking"]);
    sandbox.mcpgen("diff --against nowhere").fails().says("nowhere");
}

#[test]
fn a_new_variant_of_a_large_tagged_union_is_compatible() {
    let spec = |count: usize| {
        let variant = |n| json!({ "type": "object", "required": ["k"], "properties": { "k": { "const": format!("v{n}") }, format!("f{n}"): { "type": "string" } } });
        let schema =
            json!({ "type": "object", "properties": { "v": { "oneOf": (0..count).map(variant).collect::<Value>() } } });
        model(
            &json!({ "server": { "name": "s", "version": "1" }, "tools": [{ "name": "t", "inputSchema": schema }] })
                .to_string(),
        )
        .unwrap()
    };
    assert_eq!(diff::compare(&spec(100), &spec(101))[0].class, Class::Compatible);
}
