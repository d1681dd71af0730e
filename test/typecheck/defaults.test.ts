// When a check runs, how long it is waited for, and what is said when it gives no answer.
import fs from "node:fs"
import path from "node:path"
import { expect, test } from "vitest"
import { readFiles, scratch } from "../support/disk.ts"
import { commandIn, serve } from "../support/server.ts"
import { BREAK, placesOf, projectOf, SHOP, swap } from "./support.ts"

const SCRIPTED = `"${process.execPath}" "${path.join(import.meta.dirname, "scripted-server.mjs")}"`
const append = (file, content) => ({ op: "append", file, content })
const POLL = { timeout: 30_000, interval: 200 }

/** A server whose gopls and rust-analyzer are the scripted one. */
async function serveGo(files, flags: Array<string> = []) {
  const program = { text: `#!/bin/sh\ncase "$1" in --version | --print) exit ;; esac\nexec ${SCRIPTED}\n`, mode: 0o755 }
  const env = {
    PATH: `${scratch({ gopls: program, go: program, "rust-analyzer": program, cargo: program, rustc: program })}${path.delimiter}${process.env["PATH"]}`
  }
  const root = scratch({ "go.mod": "module shop\n", "a.go": "package shop\n\n// Shop.\n", ...files })
  return { root, ...(await serve(root, { env, flags })) }
}

test("the library checks nothing unless it is asked", async () => {
  const { edit } = await projectOf(SHOP)
  expect((await edit(BREAK)).data).not.toHaveProperty("typecheck")
})

test("the command line checks when it is asked, and a preview keeps the option without running it", () => {
  const root = scratch(SHOP)
  const editset = commandIn(root)
  const batch = JSON.stringify([BREAK])
  const { draft } = JSON.parse(editset(["apply", "--check", "--json", "--typecheck", "require"], batch).stdout).data
  const refused = editset(["apply", "--draft", draft])
  expect([refused.status, refused.stdout + refused.stderr]).toEqual([
    1,
    expect.stringContaining("src/u.ts:2:3: TS2345")
  ])
  expect(readFiles(root)).toEqual(SHOP)
  expect(editset(["apply"], batch).status).toBe(0)
})

test("the server reports unasked only where a checker is configured, and not with lint off", async () => {
  const { root, edit, call } = await serveGo({ "a.py": "", "a.md": "" })
  // Asking by name waits for the server to start.
  await call("batch_edit", { operations: [append("a.go", "// HINT\n")], typecheck: "report" })
  expect(placesOf(await edit(append("a.go", "// BAD\n")))).toEqual(["a.go:5 E1"])
  const unchecked = [
    await call("batch_edit", { operations: [append("a.go", "// BAD\n")], lint: false }),
    await call("batch_edit", { operations: [append("a.go", "// BAD\n")], typecheck: "off" }),
    await edit(append("a.py", "missing\n"), append("a.md", "text\n"))
  ]
  for (const { success, data } of unchecked) expect([success, data.typecheck]).toEqual([true, undefined])
  expect((await edit(append("a.md", "more\n"))).data.typecheck).toBe("clean")
  fs.writeFileSync(`${root}/pyproject.toml`, "[tool.mypy]\n")
  expect((await edit(append("a.py", "# more\n"))).data.typecheck).toBeDefined()
})

test("what a slow check finds is told once, in a later reply, and batches meanwhile do not wait for each other", async () => {
  const { root, edit, call } = await serveGo({ loading: "", "b.go": "package shop\n" })
  const first = await edit(append("a.go", "// BAD\n"))
  expect(first).toMatchObject({
    success: true,
    data: { typecheck: "no_verdict", type_errors: [], checks_pending: true }
  })
  expect(first.text).toContain("The type check has only begun; a later reply tells")
  const second = await edit(append("b.go", "// BAD\n"))
  fs.rmSync(`${root}/loading`)
  const notices: Array<string> = []
  const look = async () => notices.push(...((await call("list_dir", {})).data.notices ?? []))
  await expect.poll(look, POLL).toBeGreaterThan(0)
  await look()
  expect(notices).toEqual([expect.stringMatching(/found 2 new problems.*\na\.go:4.*\nb\.go:3/)])
  for (const { data } of [first, second]) expect(notices[0]).toContain(data.checkpoint)
})

test("late notices name a file that cannot be checked only once", async () => {
  const tsconfig = JSON.stringify({ compilerOptions: { allowJs: true, types: [] } })
  const { root, edit, call } = await serveGo({ "tsconfig.json": tsconfig, "b.js": "export {}\n" })
  const noticesAfter = async (name) => {
    fs.writeFileSync(`${root}/loading`, "")
    await edit(append("a.go", "// BAD\n"), append("b.js", `export const ${name} = 1\n`))
    fs.rmSync(`${root}/loading`)
    let notices
    await expect.poll(async () => (notices = (await call("list_dir", {})).data.notices), POLL).toBeDefined()
    return notices
  }
  expect(await noticesAfter("one")).toEqual([
    expect.stringContaining("a.go:4"),
    expect.stringContaining("b.js went unchecked")
  ])
  expect(await noticesAfter("two")).toEqual([expect.stringContaining("a.go:")])
})

test("an error that someone mends before it is told is not told", async () => {
  const { root, edit, call } = await serveGo({ loading: "", "b.go": "package shop\n" })
  await edit(append("a.go", "// BAD\n"), append("b.go", "// BAD\n"))
  fs.rmSync(`${root}/loading`)
  fs.writeFileSync(`${root}/a.go`, "package shop\n")
  let notices
  await expect.poll(async () => (notices = (await call("list_dir", {})).data.notices), POLL).toBeDefined()
  expect(notices).toEqual([expect.stringContaining("b.go:3")])
})

test.each([
  [{ op: "move", file: "a.go", to: "c.go" }, /c\.go:4.*Cart is bad/],
  [{ op: "substitute", file: "a.go", old: "Cart", new: "Basket" }, /a\.go:4.*Basket is bad/]
])("an error that is not told yet is told as it stands after %j", async (operation, told) => {
  const { root, edit, call } = await serveGo({ loading: "" })
  await edit(append("a.go", "// BAD `Cart`\n"))
  await call("batch_edit", { operations: [operation], lint: false })
  fs.rmSync(`${root}/loading`)
  let notices
  await expect.poll(async () => (notices = (await call("list_dir", {})).data.notices), POLL).toBeDefined()
  expect(notices).toEqual([expect.stringMatching(told)])
})

test("Rust is never clean", async () => {
  const { call } = await serveGo({ "a.rs": "" })
  const verdictOn = async (content) =>
    (await call("batch_edit", { operations: [append("a.rs", content)], typecheck: "report", lint: false })).data
  expect(await verdictOn("// fine\n")).toMatchObject({
    typecheck: "no_verdict",
    typecheck_note: expect.stringContaining("cargo check")
  })
  expect((await verdictOn("// BAD\n")).typecheck).toBe("errors")
})

test("--typecheck sets another default", async () => {
  const strict = await serveGo({}, ["--typecheck", "require"])
  expect(await strict.edit(append("a.go", "// BAD\n"))).toMatchObject({ success: false, data: { typecheck: "errors" } })
  const off = await serveGo({}, ["--typecheck", "off"])
  expect((await off.edit(append("a.go", "// BAD\n"))).data).not.toHaveProperty("typecheck")
})

test("a check that was asked for shows progress, holds no lock, and undoes its batch when cancelled", async () => {
  const { root, call } = await serveGo({})
  const cancel = new AbortController()
  const progress: Array<string> = []
  const options = { signal: cancel.signal, onprogress: ({ message }) => progress.push(message) }
  const hanging = call("batch_edit", { operations: [append("a.go", "// HANG\n")], typecheck: "report" }, options)
  await expect.poll(() => progress, POLL).toContain("Checking types (2 s)")
  await expect.poll(() => readFiles(root)["a.go"], POLL).toContain("HANG")
  expect((await call("write_file", { file: "b.txt", content: "b\n" })).success).toBe(true)
  cancel.abort()
  await expect(hanging).rejects.toThrow(/abort/i)
  await expect.poll(() => readFiles(root)["a.go"], POLL).toBe("package shop\n\n// Shop.\n")
})

test.each([
  ["CRASH", "stopped (exit 3)", {}],
  ["HANG", "gave no answer", { deadlineMs: 5000 }]
])("a server's %s is no verdict, and the next check has a new server", async (word, note, languageServerLimits) => {
  const options = { languageServers: { x: SCRIPTED }, languageServerLimits }
  const { require, errors, files } = await projectOf({ "a.x": "good\n" }, options)
  const { success, data } = await require(swap("a.x", "good", word))
  expect([success, data.typecheck, files()]).toEqual([false, "no_verdict", { "a.x": "good\n" }])
  expect(data.typecheck_note).toContain(note)
  expect(await errors(swap("a.x", "good", "BAD"))).toEqual(["a.x:1 E1"])
})
