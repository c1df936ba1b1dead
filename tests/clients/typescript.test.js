// The official TypeScript client against the examples.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { binary, serve } from "./support.js";

const token = "0123456789abcdef";

async function connect(t, name, over, mode) {
  const options = { versionNegotiation: { mode }, capabilities: { elicitation: {} } };
  const client = new Client({ name: "test", version: "1" }, options);
  t.after(() => client.close());
  if (over === "stdio") {
    await client.connect(new StdioClientTransport({ command: binary(name), stderr: "ignore" }));
  } else {
    const url = await serve(t, binary(name), [], { MCP_TOKENS: `test ${token} incidents:write` });
    const requestInit = { headers: { authorization: `Bearer ${token}` } };
    await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }));
  }
  return client;
}

for (const over of ["stdio", "http"]) {
  for (const mode of ["legacy", { pin: "2026-07-28" }]) {
    const where = `over ${over} at ${mode.pin ?? "the last handshake revision"}`;

    test(`incidents ${where}`, async (t) => {
      const client = await connect(t, "incidents", over, mode);
      assert.equal((await client.listTools()).tools.length, 4);
      const created = await client.callTool({ name: "create_incident", arguments: { title: "Disk full", severity: "sev1" } });
      assert.equal(created.structuredContent.id, "INC-00043");
      const refused = await client.callTool({ name: "search_incidents", arguments: { query: "disk", limit: 26 } });
      assert.match(refused.content[0].text, /^Invalid arguments/);
      const page = await client.readResource({ uri: "runbook://database/ops/failover?rev=1" });
      assert.match(page.contents[0].text, /Promote the replica/);
      const prompt = await client.getPrompt({ name: "triage", arguments: { id: "INC-00043" } });
      assert.equal(prompt.messages[0].content.text, "Triage INC-00043. Be brief.");
    });

    test(`database ${where}`, async (t) => {
      const client = await connect(t, "database", over, mode);
      assert.equal((await client.listResourceTemplates()).resourceTemplates[0].name, "table_sample");
      const counted = await client.callTool({ name: "query", arguments: { sql: "SELECT count(*) FROM planets" } });
      assert.deepEqual(counted.structuredContent.rows, [[4]]);
      assert.match((await client.readResource({ uri: "database://schema" })).contents[0].text, /CREATE TABLE planets/);
      const prompt = await client.getPrompt({ name: "explore_table", arguments: { table: "planets" } });
      assert.match(prompt.messages[1].content.resource.text, /Mercury/);
      const ref = { type: "ref/resource", uri: "database://tables/{table}/sample{?rows}" };
      const { completion } = await client.complete({ ref, argument: { name: "table", value: "pl" } });
      assert.deepEqual(completion.values, ["planets"]);
    });

    test(`a confirmation ${where}`, async (t) => {
      const client = await connect(t, "probe", over, mode);
      client.setRequestHandler("elicitation/create", () => ({ action: "accept", content: {} }));
      const erased = await client.callTool({ name: "erase", arguments: { text: "all" } });
      assert.equal(erased.content[0].text, "erased all");
    });
  }
}
