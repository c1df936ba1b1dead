//! Holds the server to its spec, and runs each example against its handler.

use libtest_mimic::{Arguments, Completion, Trial};
use mcpgen_runtime::codegen::spec_test::{Verdict, checks};

#[rustfmt::skip]
fn main() -> std::process::ExitCode {
    let checks = checks(env!("CARGO_MANIFEST_DIR"), {{ library }}::server, {{ library }}::State::start);
    let trials = checks.into_iter().map(|(name, check)| {
        Trial::ignorable_test(name, || match check()? {
            Verdict::Passed => Ok(Completion::Completed),
            Verdict::Ignored(reason) => Ok(Completion::ignored_with(reason)),
        })
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}
