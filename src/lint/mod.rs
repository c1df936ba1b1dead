pub fn run(_: &crate::model::Model, _: bool) -> crate::diagnostic::Diagnostics {
    Default::default()
}
