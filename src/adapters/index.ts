/** `editset/adapters`: a workspace's tools in the shapes that agent frameworks take. No framework is imported. */
export { anthropicTextEditor } from "./anthropic-text-editor.ts"
export { anthropicTools } from "./anthropic.ts"
export { effectToolkit } from "./effect-ai.ts"
export { langChainTools } from "./langchain.ts"
export { mastraTools } from "./mastra.ts"
export { type NeutralTool, toolsOf } from "./neutral.ts"
export { openAiAgentsEditor } from "./openai-agents-editor.ts"
export { openAiAgentsTools } from "./openai-agents.ts"
