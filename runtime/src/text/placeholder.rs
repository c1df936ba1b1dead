//! The `{{ argument }}` placeholders of a prompt's fixed messages.

pub enum Piece<'a> {
    Text(&'a str),
    Argument(&'a str),
}

/// Splits `template` at its placeholders. Braces around anything but a name are text, and `\{{` is `{{`.
pub fn pieces(template: &str) -> Vec<Piece<'_>> {
    let is_name = |name: &&str| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c));
    let mut pieces = Vec::new();
    let mut rest = template;
    while let Some(open) = rest.find("{{") {
        let (before, inside) = (&rest[..open], &rest[open + 2..]);
        let end = inside.find(['{', '}']).filter(|end| inside[*end..].starts_with("}}"));
        match (before.strip_suffix('\\'), end.filter(|end| is_name(&inside[..*end].trim()))) {
            (Some(before), _) => {
                pieces.extend([Piece::Text(before), Piece::Text("{{")]);
                rest = inside;
            }
            (None, Some(end)) => {
                pieces.extend([Piece::Text(before), Piece::Argument(inside[..end].trim())]);
                rest = &inside[end + 2..];
            }
            (None, None) => {
                pieces.push(Piece::Text(&rest[..=open]));
                rest = &rest[open + 1..];
            }
        }
    }
    pieces.push(Piece::Text(rest));
    pieces
}

/// Fills in each placeholder once; what is filled in is never read as a template.
pub fn render(template: &str, value_of: impl Fn(&str) -> String) -> String {
    let mut text = String::new();
    for piece in pieces(template) {
        match piece {
            Piece::Text(literal) => text += literal,
            Piece::Argument(name) => text += &value_of(name),
        }
    }
    text
}
