//! `src/generated` and `src/handlers.rs`: each declaration's types, and the list that joins them to handlers.
//!
//! The types are a crate of their own, so that editing a handler does not compile them again.

use anyhow::Result;
use mcpgen_runtime::catalog::{Backing, Kind};
use proc_macro2::TokenStream;
use quote::quote;

use super::layout::{Files, GENERATED_FOLDER, Layout, TYPES_FOLDER};
use super::rust_source::{file, json, name};
use super::rust_types::definitions;
use super::{manifests, templates};
use crate::model::types::{self, Definition};
use crate::model::{HANDLER_GROUPS, Item, Model};

const ROUTES_SUMMARY: &str = "\
The spec's types, and the server that joins each declaration to its handler.

A compiler error in the list below is about the handler that it names. End that handler's file with
`mcpgen_runtime::check_signature!(call);` to have the error reported there.";
const TYPES_SUMMARY: &str = "\
The types of each declaration's arguments and output.

Names and doc comments come from the spec, which was not written with the lints below in mind.";

pub fn files(model: &Model, layout: &Layout) -> Result<Files> {
    let types = types::map(model);
    let mut files = Files::from([
        ("src/handlers.rs".into(), handler_list(model)?),
        (format!("{GENERATED_FOLDER}/mod.rs"), routes(model)?),
        (format!("{GENERATED_FOLDER}/spec_test.rs"), templates::render("spec_test.rs", layout)?),
        (format!("{TYPES_FOLDER}/Cargo.toml"), manifests::types(model, layout)?),
        (format!("{TYPES_FOLDER}/lib.rs"), type_list(model)?),
        (format!("{TYPES_FOLDER}/schemas.rs"), file("The spec's shared schemas.", definitions(&types.shared, true))?),
    ]);
    for (item, own) in model.items.iter().zip(&types.items) {
        files.insert(format!("{TYPES_FOLDER}/{}/{}.rs", item.group(), item.module), declaration_module(item, own)?);
    }
    Ok(files)
}

fn module_group<'a>(group: &str, items: impl Iterator<Item = &'a Item>) -> TokenStream {
    let (group, modules) = (name(group), items.map(|item| name(&item.module)));
    quote! { pub mod #group { #(pub mod #modules;)* } }
}

fn handler_list(model: &Model) -> Result<String> {
    let groups = HANDLER_GROUPS.into_iter().filter_map(|group| {
        let mut items = model.items.iter().filter(|item| item.handler_groups().any(|own| own == group)).peekable();
        items.peek().is_some().then(|| module_group(group, items))
    });
    let source = file("One module for each declaration that needs a handler.", groups.collect())?;
    // Blank lines keep rustfmt from sorting the list, in whichever order its edition prefers.
    Ok(source.replace(";\n    pub mod", ";\n\n    pub mod"))
}

fn type_list(model: &Model) -> Result<String> {
    let groups = ["tools", "resources", "prompts"]
        .map(|group| module_group(group, model.items.iter().filter(|item| item.group() == group)));
    let items = quote! {
        #![allow(clippy::all, rustdoc::all, unused_imports)]

        #[rustfmt::skip]
        pub mod schemas;

        #(#[rustfmt::skip] #groups)*
    };
    file(TYPES_SUMMARY, items)
}

fn routes(model: &Model) -> Result<String> {
    let identity = json(&serde_json::to_string_pretty(&model.identity)?);
    let routes = model.items.iter().map(route);
    let items = quote! {
        use mcpgen_runtime::codegen;
        pub use mcpgen_types::{prompts, resources, schemas, tools};

        const IDENTITY: &str = #identity;

        pub fn server() -> mcpgen_runtime::Server<crate::State> {
            codegen::server(IDENTITY, Vec::from([#(#routes,)*]))
        }
    };
    file(ROUTES_SUMMARY, items)
}

fn route(item: &Item) -> TokenStream {
    let (group, module) = (name(item.group()), name(&item.module));
    let route = match item.backing {
        Backing::Handler(()) => quote!(#group::#module::route(codegen::handler!(#group::#module, call))),
        Backing::Fixed(_) => quote!(codegen::Route::fixed(#group::#module::DECLARATION, #group::#module::CONTENT)),
    };
    let completer = quote!(.completed_by(codegen::handler!(completions::#module, complete)));
    if item.completes { quote!(#route #completer) } else { route }
}

fn declaration_module(item: &Item, types: &[Definition]) -> Result<String> {
    let (output, encode) = match item.kind() {
        Kind::Tool if item.output.is_some() => (None, quote!(structured)),
        Kind::Tool => (Some(quote!(mcpgen_runtime::Reply)), quote!(reply)),
        Kind::Resource | Kind::Template => (Some(quote!(mcpgen_runtime::Contents)), quote!(contents)),
        Kind::Prompt => (Some(quote!(Vec<mcpgen_runtime::Message>)), quote!(messages)),
    };
    let (types, output) = (definitions(types, false), output.into_iter());
    let declaration = json(&serde_json::to_string_pretty(&item.declaration)?);
    let content = item.fixed().map(serde_json::to_string_pretty).transpose()?;
    let content = content.iter().map(|content| json(content));
    let items = quote! {
        #types

        #(pub type Output = #output;)*

        #[doc(hidden)]
        pub const DECLARATION: &str = #declaration;

        #(#[doc(hidden)] pub const CONTENT: &str = #content;)*

        mcpgen_runtime::declaration!(#encode);
    };
    file(&format!("The {} `{}`.\n\n{}", item.kind().name(), item.name(), item.description()), items)
}
