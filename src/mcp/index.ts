/** `editset/mcp`: the MCP server, over whichever Layers provide editset's services. */
export { layer, serveStdio } from "./connection.ts"
export type { McpOptions } from "./server.ts"
