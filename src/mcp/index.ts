/** `editset/mcp`: the MCP server, over whichever Layers provide editset's services. */
import "../node/unbundled.ts"

export { layer, serveStdio } from "./connection.ts"
export type { McpOptions } from "./server.ts"
