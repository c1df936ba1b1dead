// The benchmark's tool on the official TypeScript SDK.
// With TOOLS naming a JSON spec, it lists that spec's tools instead.
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { McpServer, createMcpHandler, fromJsonSchema } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

const severity = z.enum(["sev1", "sev2", "sev3"]);
const inputSchema = z.object({
  query: z.string().min(1).max(200),
  severity: severity.optional(),
  limit: z.number().int().min(1).max(1000).default(5),
});
const outputSchema = z.object({ incidents: z.array(z.object({ id: z.string(), title: z.string(), severity })) });

/** @returns {McpServer} */
function desk() {
  const server = new McpServer({ name: "bench", version: "1.0.0" });
  server.registerTool("search_incidents", { inputSchema, outputSchema }, (args) => {
    const incidents = Array.from({ length: args.limit }, (_, number) => ({
      id: `INC-${String(number).padStart(5, "0")}`,
      title: args.query,
      severity: args.severity ?? "sev3",
    }));
    return { content: [{ type: "text", text: JSON.stringify({ incidents }) }], structuredContent: { incidents } };
  });
  return server;
}

/**
 * @param {string} spec
 * @returns {McpServer}
 */
function listing(spec) {
  const server = new McpServer({ name: "listing", version: "1.0.0" });
  for (const tool of JSON.parse(readFileSync(spec, "utf8")).tools) {
    const config = { description: tool.description, inputSchema: fromJsonSchema(tool.inputSchema) };
    server.registerTool(tool.name, config, () => ({ content: [] }));
  }
  return server;
}

const [address, spec] = [process.argv[3], process.env.TOOLS];
if (address) {
  const [host, port] = address.split(":");
  createServer(toNodeHandler(createMcpHandler(desk))).listen(Number(port), host);
} else {
  serveStdio(() => (spec ? listing(spec) : desk()));
}
