use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: mcpgen_runtime::Allocator = mcpgen_runtime::Allocator;

/// Schemas are walked by recursion, and Windows gives the main thread only 1 MiB.
const STACK_BYTES: usize = 64 << 20;

fn main() -> std::io::Result<ExitCode> {
    let command = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(mcpgen::cli::run)?;
    Ok(command.join().unwrap_or(ExitCode::from(101)))
}
