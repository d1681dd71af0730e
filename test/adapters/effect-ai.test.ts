import { effectToolkit } from "editset/adapters"
import { Effect, Fiber, Option, Stream, Tracer } from "effect"
import { expect, test } from "vitest"
import { node, workspaceOf } from "../support/workspace.ts"

const callOn = (workspace, name, args) =>
  effectToolkit(workspace).pipe(
    Effect.flatMap((toolkit) => toolkit.handle(name, args)),
    Effect.flatMap(Stream.runCollect)
  )

test("a tool's span is inside its caller's", async () => {
  const spans: Array<any> = []
  const span = (options) => spans[spans.push(new Tracer.NativeSpan(options)) - 1]
  const call = callOn(await workspaceOf({ a: "1\n" }), "read_file", { file: "a" })
  await Effect.runPromise(call.pipe(Effect.withSpan("agent"), Effect.withTracer(Tracer.make({ span }))))
  const ancestry = (inner) => (inner ? [inner.name, ...ancestry(Option.getOrUndefined(inner.parent))] : [])
  expect(ancestry(spans.find(({ name }) => name === "read_file"))).toContain("agent")
})

test("closing waits for a call, and interrupting undoes it", async () => {
  const workspace = await workspaceOf({}, { verify: { wait: node("setTimeout(() => {}, 20000)") } })
  const args = { operations: [{ op: "create", file: "a", content: "1\n" }], verify: "wait" }
  const fiber = Effect.runFork(callOn(workspace, "batch_edit", args))
  await expect.poll(workspace.files, { timeout: 15_000 }).toEqual({ a: "1\n" })
  const filesWhenClosed = workspace.close().then(workspace.files)
  await Effect.runPromise(Fiber.interrupt(fiber))
  expect(await filesWhenClosed).toEqual({})
})
