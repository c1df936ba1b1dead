import { execFileSync, spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";

export const repository = resolve(import.meta.dirname, "../..");
const target = resolve(repository, process.env.CARGO_TARGET_DIR ?? "target");

/** A binary that `cargo build --workspace` has made. */
export const binary = (name) => join(target, "debug", name);

/** Generated crates share their compiled dependencies here. */
export const buildFolder = join(target, "generated");

export function scratch(test) {
  const folder = mkdtempSync(join(tmpdir(), "mcpgen-"));
  test.after(() => rmSync(folder, { recursive: true }));
  return folder;
}

export const mcpgen = (cwd, ...args) => execFileSync(binary("mcpgen"), args, { cwd, encoding: "utf8", stdio: "pipe" });

/** Starts a server on a free loopback port for the length of `test`, and returns its URL. */
export function serve(test, command, args = [], env = {}) {
  const server = spawn(command, [...args, "--http", "127.0.0.1:0"], { env: { ...process.env, ...env } });
  test.after(() => server.kill());
  return new Promise((resolve, reject) => {
    server.on("exit", () => reject(new Error(`${command} ended`)));
    createInterface(server.stderr).on("line", (line) => {
      if (line.includes("listening on")) resolve(line.split(" ").at(-1));
    });
  });
}
