//! Type definitions as Rust tokens.

use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote};
use serde_json::Value;

use super::rust_source::{doc, json, name, string};
use crate::model::names::{self, Scope};
use crate::model::types::{Body, Definition, Field, Fields, Presence, Type, Variant};

/// One module's definitions with their imports. `is_shared` says whether it is the module of shared schemas.
pub fn definitions(definitions: &[Definition], is_shared: bool) -> TokenStream {
    let mut module = Module { is_shared, ..Module::default() };
    let (roots, others): (Vec<_>, Vec<_>) =
        definitions.iter().partition(|each| ["Args", "Output"].contains(&&*each.name));
    let items: TokenStream = roots.into_iter().chain(others).map(|definition| module.define(definition)).collect();
    let uses_serde = definitions.iter().any(|definition| !matches!(definition.body, Body::Alias(_)));
    let map = module.uses_map.then(|| quote! { use std::collections::BTreeMap; });
    let serde = uses_serde.then(|| quote! { use serde::{Deserialize, Serialize}; });
    let schemas = module.uses_shared.then(|| quote! { use crate::schemas; });
    let defaults = module.default_functions;
    quote!(#map #serde #schemas #items #defaults)
}

#[derive(Default)]
struct Module {
    is_shared: bool,
    uses_map: bool,
    uses_shared: bool,
    default_functions: TokenStream,
    function_names: Scope,
}

impl Module {
    fn define(&mut self, definition: &Definition) -> TokenStream {
        let (description, type_name) = (doc(&definition.description), name(&definition.name));
        let derives = quote!(Clone, Debug, PartialEq, Serialize, Deserialize);
        let item = match &definition.body {
            Body::Alias(target) => {
                let target = self.rust_type(target);
                quote! { pub type #type_name = #target; }
            }
            Body::Wrapper(inner) => {
                let inner = self.rust_type(inner);
                quote! {
                    #[derive(#derives)]
                    #[serde(transparent)]
                    pub struct #type_name(pub #inner);

                    impl std::ops::Deref for #type_name {
                        type Target = #inner;

                        fn deref(&self) -> &Self::Target {
                            &self.0
                        }
                    }
                }
            }
            Body::Struct(fields) => {
                let default = fields.named.iter().all(is_optional).then(|| quote!(Default,));
                let fields = self.fields(fields, &quote!(pub));
                quote! { #[derive(#default #derives)] pub struct #type_name { #fields } }
            }
            Body::Choices(choices) => choice_enum(&definition.name, choices),
            Body::Tagged { tag, variants } => {
                let tag = string(tag);
                let variants = variants.iter().map(|variant| {
                    let (variant_name, wire) = (name(&variant.name), string(&variant.wire));
                    let fields = self.fields(&variant.content, &quote!());
                    quote! { #[serde(rename = #wire)] #variant_name { #fields } }
                });
                quote! { #[derive(#derives)] #[serde(tag = #tag)] pub enum #type_name { #(#variants,)* } }
            }
            Body::Untagged(variants) => {
                let names = variants.iter().map(|variant| name(&variant.name));
                let types = variants.iter().map(|variant| self.rust_type(&variant.content));
                quote! { #[derive(#derives)] #[serde(untagged)] pub enum #type_name { #(#names(#types),)* } }
            }
        };
        quote!(#description #item)
    }

    fn rust_type(&mut self, mapped: &Type) -> TokenStream {
        let (outer, inner) = match mapped {
            Type::Plain("()") => return quote!(()),
            Type::Plain(plain) => return name(plain).into_token_stream(),
            Type::Value => return quote!(serde_json::Value),
            Type::Named { name: named, shared } => {
                let is_elsewhere = *shared && !self.is_shared;
                self.uses_shared |= is_elsewhere;
                let (module, named) = (is_elsewhere.then(|| quote!(schemas::)), name(named));
                return quote!(#module #named);
            }
            Type::Map(value) if **value == Type::Value => return quote!(serde_json::Map<String, serde_json::Value>),
            Type::Map(value) => {
                self.uses_map = true;
                let value = self.rust_type(value);
                return quote!(BTreeMap<String, #value>);
            }
            Type::List(item) => (quote!(Vec), item),
            Type::Optional(inner) => (quote!(Option), inner),
            Type::Boxed(inner) => (quote!(Box), inner),
        };
        let inner = self.rust_type(inner);
        quote!(#outer<#inner>)
    }

    fn fields(&mut self, fields: &Fields, visibility: &TokenStream) -> TokenStream {
        let mut tokens: TokenStream = fields.named.iter().map(|field| self.field(field, visibility)).collect();
        if let Some((rest, value)) = &fields.rest {
            let (description, rest) = (doc("Every other key."), name(rest));
            let map = self.rust_type(&Type::Map(value.clone().into()));
            tokens.extend(quote! { #description #[serde(flatten)] #visibility #rest: #map, });
        }
        tokens
    }

    fn field(&mut self, field: &Field, visibility: &TokenStream) -> TokenStream {
        let value = self.rust_type(&field.value);
        let mut description = field.description.clone();
        let mut options = Vec::new();
        if field.name.trim_start_matches("r#") != field.key {
            let key = string(&field.key);
            options.push(quote!(rename = #key));
        }
        let skip_if_absent = quote!(skip_serializing_if = "Option::is_none");
        match &field.presence {
            Presence::Required => {}
            Presence::Defaulted(default) => {
                let function = self.define_default(field, &value, default);
                options.push(quote!(default = #function));
            }
            Presence::Optional => options.push(skip_if_absent),
            Presence::OptionalOrNull => {
                description += "\n\n`None` means absent, which is not the same as null.";
                options.push(quote!(default, deserialize_with = "mcpgen_runtime::codegen::present", #skip_if_absent));
            }
        }
        let attribute = (!options.is_empty()).then(|| quote!(#[serde(#(#options),*)]));
        let value = if is_optional(field) { quote!(Option<#value>) } else { value };
        let (description, field_name) = (doc(&description), name(&field.name));
        quote! { #description #attribute #visibility #field_name: #value, }
    }

    /// Defines the function that gives a field's default, and returns its name.
    fn define_default(&mut self, field: &Field, rust_type: &TokenStream, default: &Value) -> String {
        let function = self.function_names.claim(&[format!("default_{}", names::snake(&field.key))], "_");
        let expression = match (&field.value, default) {
            (Type::Plain("bool"), Value::Bool(flag)) => quote!(#flag),
            (Type::Plain("u64" | "i64"), Value::Number(number)) if !number.is_f64() => {
                Literal::i128_unsuffixed(number.as_i128().unwrap_or_default()).into_token_stream()
            }
            (Type::Plain("f64"), Value::Number(number)) => {
                // This form has an exponent where a number would otherwise run to hundreds of digits.
                format!("{:?}", number.as_f64().unwrap_or_default()).parse().expect("a finite float is a literal")
            }
            (Type::Plain("String"), Value::String(text)) => {
                let text = string(text);
                quote!(#text.to_owned())
            }
            (Type::Optional(_), Value::Null) => quote!(None),
            (Type::List(_), Value::Array(items)) if items.is_empty() => quote!(Vec::new()),
            _ => {
                let default = json(&default.to_string());
                quote!(mcpgen_runtime::codegen::default(#default))
            }
        };
        let function_name = name(&function);
        self.default_functions.extend(quote! { fn #function_name() -> #rust_type { #expression } });
        function
    }
}

fn is_optional(field: &Field) -> bool {
    matches!(field.presence, Presence::Optional | Presence::OptionalOrNull)
}

fn choice_enum(type_name: &str, choices: &[Variant<()>]) -> TokenStream {
    let (type_name, as_str_doc) = (name(type_name), doc("The value as it stands in JSON."));
    let variants: Vec<_> = choices.iter().map(|choice| name(&choice.name)).collect();
    let values: Vec<_> = choices.iter().map(|choice| string(&choice.wire)).collect();
    quote! {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub enum #type_name {
            #(#[serde(rename = #values)] #variants,)*
        }

        impl #type_name {
            #as_str_doc
            pub const fn as_str(self) -> &'static str {
                match self {
                    #(Self::#variants => #values,)*
                }
            }
        }

        impl std::fmt::Display for #type_name {
            fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                out.pad(self.as_str())
            }
        }
    }
}
