// A model on loopback that makes scripted tool calls, in the streaming formats of four APIs.
import { once } from "node:events"
import http from "node:http"
import { text } from "node:stream/consumers"
import { onTestFinished } from "vitest"

const anthropic = (call, id) => {
  const usage = { input_tokens: 0, output_tokens: 0 }
  const block = call ? { type: "tool_use", id, name: call.name, input: {} } : { type: "text", text: "" }
  const delta = call
    ? { type: "input_json_delta", partial_json: JSON.stringify(call.input) }
    : { type: "text_delta", text: "Finished." }
  return [
    { type: "message_start", message: { id, type: "message", role: "assistant", model: "mock", content: [], usage } },
    { type: "content_block_start", index: 0, content_block: block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" }
  ]
}

/** Codex's models reach MCP tools from a script. */
const responses = (call, id) => {
  const script = call && `text(await tools.${call.name}(${JSON.stringify(call.input)}))`
  const item = script
    ? { type: "custom_tool_call", call_id: id, namespace: "functions", name: "exec", input: script }
    : { type: "message", id, role: "assistant", content: [{ type: "output_text", text: "Finished." }] }
  return [
    { type: "response.output_item.done", item },
    { type: "response.completed", response: { id } }
  ]
}

const chat = (call, id) => {
  const invoked = call && { name: call.name, arguments: JSON.stringify(call.input) }
  const delta = call
    ? { tool_calls: [{ index: 0, id, type: "function", function: invoked }] }
    : { content: "Finished." }
  return [{ id, choices: [{ index: 0, delta, finish_reason: call ? "tool_calls" : "stop" }] }]
}

const gemini = (call) => {
  const part = call ? { functionCall: { name: call.name, args: call.input } } : { text: "Finished." }
  return [{ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] }]
}

const FORMATS = { messages: anthropic, responses, completions: chat, streamGenerateContent: gemini }

/** Each turn is a call, or a function from the request's text to one. `requests` holds the text of each turn's request. */
export async function scriptedModel(turns) {
  const requests: Array<string> = []
  const server = http.createServer(async (request, response) => {
    const body = await text(request)
    const format = FORMATS[new URL(request.url!, "http://localhost").pathname.split(/[/:]/).at(-1)!]
    if (!format || body === "") return void response.writeHead(404).end()
    // Hosts also ask for titles and the like, and offer no tools then.
    const turn = body.includes('"tools":[{') ? turns[requests.push(body) - 1] : undefined
    response.setHeader("content-type", "text/event-stream")
    for (const event of format(typeof turn === "function" ? turn(body) : turn, `turn_${requests.length}`)) {
      if (event.type) response.write(`event: ${event.type}\n`)
      response.write(`data: ${JSON.stringify(event)}\n\n`)
    }
    response.end()
  })
  await once(server.listen(0, "127.0.0.1"), "listening")
  onTestFinished(() => void server.close())
  return { url: `http://127.0.0.1:${(server.address() as any).port}`, requests }
}
