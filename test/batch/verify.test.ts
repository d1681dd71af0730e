import { expect, test } from "vitest"
import { node, replace, workspaceOf } from "../support/workspace.ts"

const verify = {
  good: node(
    "const a = fs.readFileSync('a.txt', 'utf8'); console.log('x'.repeat(1e6), 'saw', a); process.exitCode = +!/good/.test(a)"
  ),
  appends: node("fs.appendFileSync('a.txt', 'theirs\\n'); process.exit(3)"),
  collides: node("fs.writeFileSync('a.txt', 'theirs\\n'); process.exit(3)")
}
const TEXT = "old\nsecond\nthird\n"

async function attempt(name, fresh, options = {}) {
  const project = await workspaceOf({ "a.txt": TEXT }, { verify, ...options })
  const result = await project.call("batch_edit", { operations: [replace("a.txt", "old", fresh)], verify: name })
  return { ...project, ...result }
}

test("a batch that passes stands", async () => {
  const { text, data, files } = await attempt("good", "good")
  expect(text).toContain("verify passed")
  expect(data.verify).toMatchObject({ exit_code: 0, timed_out: false, rolled_back: false })
  expect(files()["a.txt"]).toBe("good\nsecond\nthird\n")
})

test("a batch that fails is undone, with the output's tail and a draft that is verified again", async () => {
  const { success, text, data, files, call } = await attempt("good", "bad")
  expect([success, files()["a.txt"], data.checkpoint]).toEqual([false, TEXT, undefined])
  expect(data.verify).toMatchObject({ exit_code: 1, rolled_back: true })
  expect(text).toContain("saw bad")
  expect(text.length).toBeLessThan(10_000)
  const retry = await call("batch_edit", {
    draft: data.draft,
    operations: [{ ...replace("a.txt", "old", "good"), replaces: 1 }]
  })
  expect(retry.text).toContain("verify passed")
})

test("the undo keeps what was written meanwhile", async () => {
  expect((await attempt("appends", "new")).files()["a.txt"]).toBe(`${TEXT}theirs\n`)
})

test("if that collides with the batch, the reply says so and keeps no draft", async () => {
  const { data, files } = await attempt("collides", "new")
  expect(data).toMatchObject({ rollback_failed: true, checkpoint: expect.any(String), verify: { rolled_back: false } })
  expect([data.draft, files()["a.txt"]]).toEqual([undefined, "theirs\n"])
})

test.each([
  ["a command", "echo hello", {}, "Use one of: good, appends, collides"],
  ["an inherited key", "constructor", {}, "Use one of"],
  ["any check when commands are off", "good", { commands: false }, "declared none"]
])("naming %s is refused before anything is written", async (_, name, options, words) => {
  const { text, files } = await attempt(name, "good", options)
  expect(text).toContain(words)
  expect(files()["a.txt"]).toBe(TEXT)
})
