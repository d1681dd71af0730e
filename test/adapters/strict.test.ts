// OpenAI's strict mode, against a stand-in for its API that enforces the documented rules on schemas.
import { once } from "node:events"
import { createServer } from "node:http"
import { json } from "node:stream/consumers"
import { ToolMessage } from "@langchain/core/messages"
import { DynamicStructuredTool } from "@langchain/core/tools"
import { ChatOpenAI } from "@langchain/openai"
import { effectToolkit, langChainTools } from "editset/adapters"
import * as Tool from "effect/ai/Tool"
import * as Effect from "effect/Effect"
import { expect, onTestFinished, test } from "vitest"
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

/** A model on loopback, which answers with a call of batch_edit. `sent` fills with the functions that it is shown. */
async function modelCalling(args, fields = {}) {
  const sent: Array<any> = []
  const server = createServer(async (request, response) => {
    const { tools }: any = await json(request)
    sent.push(...tools.map((tool) => tool.function ?? tool))
    const reply = (status, body) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body))
    const invalid = sent.find(({ strict, parameters }) => strict && !isStrict(parameters))
    if (invalid) return reply(400, { error: { message: `Invalid schema for ${invalid.name}` } })
    const { name, parameters } = sent.find((tool) => tool.name === "batch_edit")
    const call = { name, arguments: JSON.stringify(isStrict(parameters) ? filled(parameters, args) : args) }
    const message = { role: "assistant", content: null, tool_calls: [{ id: "1", type: "function", function: call }] }
    return reply(200, { choices: [{ message }], output: [{ type: "function_call", call_id: "1", ...call }] })
  }).listen(0, "127.0.0.1")
  await once(server, "listening")
  onTestFinished(() => void server.close())
  const configuration = { baseURL: `http://127.0.0.1:${(server.address() as any).port}` }
  return { sent, model: new ChatOpenAI({ model: "gpt-4.1", apiKey: "none", maxRetries: 0, configuration, ...fields }) }
}

const schema = { type: "object", properties: {}, required: [], additionalProperties: false }
const format = { response_format: { type: "json_schema", json_schema: { name: "answer", schema } } }
const responses = { useResponsesApi: true }

test.each<any>([
  { name: "a plain request", expected: false },
  { name: "a response format", bound: format, expected: true },
  { name: "strict tool calling", bound: { strict: true }, expected: true },
  { name: "a plain request of the Responses API", fields: responses, expected: false },
  { name: "a strict request of the Responses API", fields: responses, bound: { strict: true }, expected: true },
  { name: "a response format, when always strict", strict: true, bound: format, expected: true },
  { name: "a plain request, when always strict", strict: true, expected: true }
])("LangChain's tools have the schemas that suit $name", async ({ fields, bound, strict, expected }) => {
  const workspace = await workspaceOf({ a: "1\n", b: "2\n" }, { runCommand: true })
  const operations = [
    { op: "replace", file: "a", edits: [{ old: "1", new: "one" }] },
    { op: "move", file: "b", to: "c" }
  ]
  const tools = langChainTools(workspace, { DynamicStructuredTool, ToolMessage, strict })
  const { model, sent } = await modelCalling({ operations }, fields)
  const { tool_calls } = await model.bindTools(tools, bound).invoke("Edit.")
  await tools.find(({ name }) => name === "batch_edit")!.invoke(tool_calls![0])

  expect(workspace.files()).toEqual({ a: "one\n", c: "2\n" })
  expect(sent.map(({ type: _type, strict: _strict, ...rest }) => rest)).toEqual(
    workspace.tools.map(({ name, description, jsonSchema }) => ({
      name,
      description,
      parameters: expected ? expect.toSatisfy(isStrict) : jsonSchema
    }))
  )
})

test("Effect's tools turn strict mode off", async () => {
  const { tools } = await Effect.runPromise(effectToolkit(await workspaceOf()))
  expect(new Set(Object.values(tools).map(Tool.getStrictMode))).toEqual(new Set([false]))
})
