/** `editset/mcp`: the MCP server, over whichever Layers provide editset's services. */
export { layer, type McpOptions, serveStdio } from "./server.ts"
