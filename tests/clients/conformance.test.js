// The official conformance suite, with no expected failures.
import { execFile } from "node:child_process";
import { test } from "node:test";
import { promisify } from "node:util";
import { binary, repository, scratch, serve } from "./support.js";

const pending = ["json-schema-2020-12", "http-header-validation", "http-custom-header-server-validation"];
const runs = [
  ["--requirements", "2026-07-28"],
  ["--requirements", "2025-11-25"],
  ...pending.map((scenario) => ["--scenario", scenario, "--spec-version", "2026-07-28"]),
];

for (const run of runs) {
  test(`conformance ${run.join(" ")}`, async (t) => {
    const args = ["server", "--url", await serve(t, binary("conformance")), ...run];
    const suite = promisify(execFile)(`${repository}/node_modules/.bin/conformance`, args, { cwd: scratch(t) });
    await suite.catch((failure) => Promise.reject(new Error(failure.stdout + failure.stderr)));
  });
}
