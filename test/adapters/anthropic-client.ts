// The real Anthropic client, answered by a script in place of the network.
import Anthropic from "@anthropic-ai/sdk"

/** The model makes `calls` in one turn, and then says "done". */
export function scriptedClient(calls: Array<{ name: string; args: unknown }>) {
  const requests: Array<any> = []
  const uses = calls.map(({ name, args }, at) => ({ type: "tool_use", id: `toolu_${at}`, name, input: args }))
  const fetch = async (_url, init) => {
    const isFirst = requests.push(JSON.parse(init.body)) === 1
    return Response.json({
      id: `msg_${requests.length}`,
      type: "message",
      role: "assistant",
      model: "scripted",
      content: isFirst ? uses : [{ type: "text", text: "done" }],
      stop_reason: isFirst ? "tool_use" : "end_turn",
      usage: { input_tokens: 1, output_tokens: 1 }
    })
  }
  return { client: new Anthropic({ apiKey: "unused", fetch, maxRetries: 0 }), requests }
}
