// Holds a session with the given MCP server through the TypeScript SDK, and prints what it saw as JSON.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ListRootsRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const [root, command, ...args] = process.argv.slice(2);
const client = new Client({ name: "test", version: "1" }, { capabilities: { roots: {} } });
client.setRequestHandler(ListRootsRequestSchema, () => ({ roots: [{ uri: root }] }));
await client.connect(new StdioClientTransport({ command, args, env: { ...process.env } }));

/**
 * @param {string} action
 * @param {Record<string, unknown>} params
 */
async function journal(action, params) {
  return (await client.callTool({ name: "ck3_journal", arguments: { action, params }, _meta: { _trace_id: "from-node" } })).structuredContent;
}

const { tools } = await client.listTools();
const prompt = await client.getPrompt({ name: "distil_queue" });
const replies = [await journal("search", { query: "quokkas" }), await journal("read", { session_id: "shop" }), await journal("dance", {})];
console.log(JSON.stringify({ tools: tools.length, messages: prompt.messages.length, replies }));
await client.close();
