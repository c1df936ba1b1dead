//! Seeded property tests of the parts that read untrusted text.

use mcpgen_runtime::schema::traversal;
use mcpgen_runtime::schema::uri_template::UriTemplate;
use mcpgen_runtime::schema::{Schema, UnknownArguments};
use mcpgen_runtime::text::{placeholder, sanitize};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::random::Random;
use crate::{INCIDENTS, model};

const AWKWARD: [&str; 34] = [
    "a", "é", "😀", " ", "\n", "\t", "\r", "\"", "'", "\\", "#", ": ", "- ", ",", "{", "}", "[", "]", "&", "*", "|",
    ">", "%", "!", "null", "1.10", "007", "yes", "<<", "\u{202e}", "\u{85}", "\u{feff}", "\n  - ", "---",
];

#[test]
fn a_damaged_spec_never_causes_a_panic() {
    let mut random = Random::new(1);
    let pieces =
        [&AWKWARD[..], &["$ref: '#'", "$ref: '#/schemas/Incident'", "&x ", "*x", "~", "true", "[]", "{}", "\0"]]
            .concat();
    let mut accepted = 0;
    for _ in 0..400 {
        let mut spec = INCIDENTS.to_owned();
        for _ in 0..=random.below(2) {
            let start = spec.floor_char_boundary(random.below(spec.len()));
            let end = spec.floor_char_boundary(start + random.pick(&[0, 1, 8, 60]));
            spec.replace_range(start..end, &random.text(&pieces, 2));
        }
        match model(&spec) {
            Ok(model) => {
                mcpgen::lint::run(&model, true);
                let layout = mcpgen::emit::Layout { runtime_package: None, ..mcpgen::emit::scaffold::layout("test") };
                for (path, text) in
                    mcpgen::emit::owned(&model, &layout).unwrap().iter().filter(|(path, _)| path.ends_with(".rs"))
                {
                    assert!(syn::parse_file(text).is_ok(), "{path}:\n{text}");
                }
                accepted += 1;
            }
            Err(findings) => assert!(findings.contains("spec.yaml:"), "{findings}"),
        }
    }
    assert!(accepted > 20);
}

#[test]
fn a_value_of_the_wrong_kind_anywhere_gives_a_placed_error_or_a_model() {
    fn pointers(value: &Value, at: String, all: &mut Vec<String>) {
        value.as_object().into_iter().flatten().for_each(|(key, inner)| pointers(inner, format!("{at}/{key}"), all));
        value
            .as_array()
            .into_iter()
            .flatten()
            .enumerate()
            .for_each(|(key, inner)| pointers(inner, format!("{at}/{key}"), all));
        all.push(at);
    }
    let (mut random, spec, mut all) = (Random::new(2), model(INCIDENTS).unwrap().root.value().clone(), Vec::new());
    pointers(&spec, String::new(), &mut all);
    for pointer in all.iter().chain(&all) {
        let mut damaged = spec.clone();
        *damaged.pointer_mut(pointer).unwrap() = random.any(1);
        match model(&damaged.to_string()) {
            Ok(model) => assert!(mcpgen::mock::server(model).is_ok()),
            Err(findings) => {
                assert!(findings.contains("spec.yaml:1:") && !findings.contains("\\u{0}"), "{pointer}: {findings}")
            }
        }
    }
}

#[test]
fn printed_yaml_reads_back_as_it_was() {
    let mut random = Random::new(3);
    for _ in 0..1500 {
        let mut text = || random.text(&AWKWARD, 4);
        let long = format!("{}{}{}", text(), "word ".repeat(30), text());
        let meta = json!({ text(): text(), "list": [text(), text()], "nested": [{ text(): [[text()]] }, long], "numbers": [1e300, -0.0, u64::MAX, 1e-7] });
        let spec = json!({ "server": { "name": "s", "version": "1.10" }, "tools": [{ "name": "t", "description": text(), "_meta": meta }] });
        let yaml = mcpgen::spec::print::yaml(&spec).unwrap();
        let read = model(&mcpgen::spec::folder::decode(yaml.as_bytes()).unwrap())
            .unwrap_or_else(|error| panic!("{error}\n{yaml}"));
        assert_eq!(*read.root.value(), spec, "{yaml}");
    }
}

#[test]
fn an_expanded_template_gives_its_variables_back() {
    let mut random = Random::new(4);
    let forms = [
        ("x://{a}/{b}", "x://A/B"),
        ("x://h/{a,b}", "x://h/A,B"),
        ("x://h{/a,b}", "x://h/A/B"),
        ("x://h/{+a}/end{#b}", "x://h/A/end#B"),
        ("x://h/{a}{.b}", "x://h/A.B"),
        ("x://h{;a,b}", "x://h;a=A;b=B"),
        ("x://h{;ab,a,b}", "x://h;a=A;b=B"),
        ("x://h{?a,b}", "x://h?b=B&a=A"),
        ("x://h?a={a}{&b}", "x://h?a=A&b=B"),
        ("x://é/{a}{?b}", "x://%C3%A9/A?b=B"),
    ];
    for (template, expansion) in forms {
        let template = UriTemplate::parse(template).unwrap();
        for _ in 0..200 {
            let [a, b] = [(); 2]
                .map(|()| random.text(&["a", "é", "/", "?", "&", "=", "#", "%", ",", ".", ";", " ", "+"], 4) + "z");
            let encoded = |text| utf8_percent_encode(text, NON_ALPHANUMERIC).to_string();
            let uri: String = expansion
                .split("%A9")
                .map(|part| {
                    part.chars()
                        .map(|c| match c {
                            'A' => encoded(&a),
                            'B' => encoded(&b),
                            _ => c.into(),
                        })
                        .collect::<String>()
                })
                .collect::<Vec<_>>()
                .join("%A9");
            assert_eq!(
                template.matches(&uri).map(|found| found.map(Value::Object)),
                Some(Ok(json!({ "a": a, "b": b }))),
                "{uri}"
            );
        }
    }
}

#[test]
fn any_template_is_refused_or_matches_only_its_own_variables() {
    let mut random = Random::new(5);
    for _ in 0..3000 {
        let text = random.text(
            &[
                "{a}", "{+b}", "{/c*}", "{?d,e*}", "{&f}", "{#g}", "{.h}", "{;i}", "{j:3}", "{", "}", "/", "?", "é",
                "{é}", "{}",
            ],
            4,
        );
        let Ok(template) = UriTemplate::parse(&text) else { continue };
        for _ in 0..4 {
            let found =
                template.matches(&random.text(&["a", "/", "?", "d=", "&", "#", ".", ";i=", "%", "%ff", "é"], 5));
            let Some(Ok(found)) = found else { continue };
            assert!(found.keys().all(|name| template.variables.iter().any(|variable| variable.name == *name)));
            assert!(
                template.variables.iter().all(|variable| !variable.required || found.contains_key(&variable.name)),
                "{text}"
            );
        }
    }
}

#[test]
fn an_accepted_path_stays_inside_its_folder_however_often_it_is_decoded() {
    let mut random = Random::new(6);
    for _ in 0..20_000 {
        let mut path = random.text(&[".", "..", "/", "\\", "a", "%2e", "%2F", "%25", "2e", "%5c", "%"], 6);
        if traversal::escapes(&path, false) {
            continue;
        }
        for _ in 0..6 {
            assert!(!path.starts_with(['/', '\\']) && path.split(['/', '\\']).all(|part| part != ".."), "{path}");
            path = percent_encoding::percent_decode_str(&path).decode_utf8_lossy().into_owned();
        }
    }
}

#[test]
fn a_prompt_template_keeps_all_text_but_its_placeholders() {
    let mut random = Random::new(7);
    for _ in 0..5000 {
        let template = random.text(&["{", "}", "{{", "}}", "a", "é", "\"", "{{a}}"], 8);
        assert_eq!(placeholder::render(&template, |name| format!("{{{{{name}}}}}")), template);
    }
}

#[test]
fn sanitized_text_hides_nothing_and_is_stable() {
    let mut random = Random::new(8);
    let hidden = ["\u{1b}", "\0", "\u{7f}", "\u{9b}", "\u{202e}", "\u{2066}", "\u{e0041}", "\u{e007f}"];
    let ordinary = ["a", "\n", "é", "\u{a0}", "€", "\u{200d}", "❤\u{fe0f}", "\u{1f3f4}", "，", "\\u{1b}"];
    for _ in 0..5000 {
        let clean = random.text(&ordinary, 6);
        assert_eq!(sanitize::escape_hidden(&clean), clean);
        let text = random.text(&[&hidden[..], &ordinary].concat(), 6);
        let shown = sanitize::escape_hidden(&text);
        assert!(
            !hidden.iter().any(|character| shown.contains(character)) && sanitize::escape_hidden(&shown) == shown,
            "{text:?}"
        );
    }
}

#[test]
fn coercion_admits_only_valid_values_and_leaves_valid_ones_alone() {
    let (mut random, mut mended) = (Random::new(9), 0);
    for _ in 0..400 {
        let source = random.root();
        let schema = Schema::compile(source.clone()).unwrap();
        for _ in 0..20 {
            let mut value = random.value(&source, &source, 4);
            for entry in value.as_object_mut().unwrap().values_mut().filter(|_| random.one_in(3)) {
                *entry = entry.to_string().into();
            }
            let [strict, coerced] =
                [false, true].map(|coerce| schema.admit(value.clone(), coerce, UnknownArguments::Refuse).ok());
            assert!(coerced.as_ref().is_none_or(|value| schema.validate(value).is_ok()), "{source}\n{value}");
            assert!(strict.is_none() || strict == coerced);
            assert_eq!(
                schema.admit(value.clone(), false, UnknownArguments::Ignore).is_ok(),
                schema.validate(&value).is_ok(),
                "{source}\n{value}"
            );
            mended += usize::from(strict != coerced);
        }
    }
    assert!(mended > 100, "{mended}");
}
