use guarded as app;

#[global_allocator]
static ALLOCATOR: mcpgen_runtime::Allocator = mcpgen_runtime::Allocator;

fn main() -> std::process::ExitCode {
    app::server().main(app::State::start)
}
