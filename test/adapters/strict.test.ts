// OpenAI's strict mode, against a stand-in for its API that enforces the documented rules on schemas.
import { ToolMessage } from "@langchain/core/messages"
import { DynamicStructuredTool } from "@langchain/core/tools"
import { ChatOpenAI } from "@langchain/openai"
import { effectToolkit, langChainTools } from "editset/adapters"
import * as Tool from "effect/ai/Tool"
import * as Effect from "effect/Effect"
import { expect, test } from "vitest"
import { workspaceOf } from "../support/workspace.ts"

for (const name of Object.keys(process.env)) if (/^LANG(SMITH|CHAIN)_/.test(name)) delete process.env[name]

function isStrict({ type, items, properties = {}, required = [] as Array<string>, additionalProperties }) {
  const types = [type].flat()
  if (types.includes(undefined)) return false
  if (types.includes("array")) return isStrict(items)
  if (!types.includes("object")) return true
  const entries = Object.entries<any>(properties)
  return additionalProperties === false && entries.every(([key, inner]) => required.includes(key) && isStrict(inner))
}

/** `value` as a model must send it in strict mode, with null for every key that it does not use. */
function filled(schema, value) {
  if (value === undefined) {
    expect(schema.type).toContain("null")
    return null
  }
  if (schema.items) return value.map((item) => filled(schema.items, item))
  if (!schema.properties) return value
  return Object.fromEntries(Object.entries(schema.properties).map(([key, inner]) => [key, filled(inner, value[key])]))
}

/** Asks a model with a response format, which answers with a call of batch_edit. */
function ask(tools, args) {
  const fetch = async (_, { body }: any) => {
    const functions = JSON.parse(body).tools.map((tool) => tool.function)
    const invalid = functions.find(({ strict, parameters }) => strict && !isStrict(parameters))
    if (invalid) return Response.json({ error: { message: `Invalid schema for ${invalid.name}` } }, { status: 400 })
    const { name, parameters } = functions.find((tool) => tool.name === "batch_edit")
    const call = { id: "1", type: "function", function: { name, arguments: JSON.stringify(filled(parameters, args)) } }
    return Response.json({ choices: [{ message: { role: "assistant", content: null, tool_calls: [call] } }] })
  }
  const schema = { type: "object", properties: {}, required: [], additionalProperties: false }
  return new ChatOpenAI({ model: "gpt-4.1", apiKey: "none", maxRetries: 0, configuration: { fetch } })
    .bindTools(tools, { response_format: { type: "json_schema", json_schema: { name: "answer", schema } } })
    .invoke("Edit.")
}

test("LangChain's tools work under a response format when they are made with strict", async () => {
  const workspace = await workspaceOf({ a: "1\n", b: "2\n" }, { runCommand: true })
  const operations = [
    { op: "replace", file: "a", edits: [{ old: "1", new: "one" }] },
    { op: "move", file: "b", to: "c" }
  ]
  const toolsWith = (strict) => langChainTools(workspace, { DynamicStructuredTool, ToolMessage, strict })
  await expect(ask(toolsWith(false), { operations })).rejects.toThrow("Invalid schema")

  const tools = toolsWith(true)
  const { tool_calls } = await ask(tools, { operations })
  await tools.find(({ name }) => name === "batch_edit")!.invoke(tool_calls![0])
  expect(workspace.files()).toEqual({ a: "one\n", c: "2\n" })
})

test("Effect's tools turn strict mode off", async () => {
  const { tools } = await Effect.runPromise(effectToolkit(await workspaceOf()))
  expect(new Set(Object.values(tools).map(Tool.getStrictMode))).toEqual(new Set([false]))
})
