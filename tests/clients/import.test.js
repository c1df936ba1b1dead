// Real servers from their makers are imported, generated and built, and then list what the originals list.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { buildFolder, mcpgen, repository, scratch } from "./support.js";

async function listed(command, args) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StdioClientTransport({ command, args, stderr: "ignore" }));
  const offers = client.getServerCapabilities();
  const lists = {
    // MCP 2026-07-28 no longer defines `execution`.
    tools: (await client.listTools()).tools.map((tool) => ({ ...tool, execution: undefined })),
    resources: offers.resources ? (await client.listResources()).resources : [],
    templates: offers.resources ? (await client.listResourceTemplates()).resourceTemplates : [],
    prompts: offers.prompts ? (await client.listPrompts()).prompts : [],
  };
  await client.close();
  return lists;
}

for (const [command, ...args] of [
  [join(repository, "node_modules/.bin/mcp-server-everything")],
  [join(repository, "node_modules/.bin/mcp-server-filesystem"), import.meta.dirname],
  ["mcp-server-time"],
]) {
  test(`import ${command.split("/").at(-1)}`, async (t) => {
    const folder = scratch(t);
    writeFileSync(join(folder, "spec.yaml"), mcpgen(folder, "import", "--", command, ...args));
    mcpgen(folder, "new", "ported", "--spec", "spec.yaml");
    execFileSync("cargo", ["build", "--quiet", "--target-dir", buildFolder], { cwd: join(folder, "ported") });
    assert.deepEqual(await listed(join(buildFolder, "debug/ported"), []), await listed(command, args));
  });
}
