// When a check runs, how long it is waited for, and what is said when it gives no answer.
import fs from "node:fs"
import path from "node:path"
import { expect, test } from "vitest"
import { sha256 } from "../../src/workspace/checksum.ts"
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
  fs.writeFileSync(`${root}/pyproject.toml`, "[tool.mypy]\n")
  expect((await edit(append("a.py", "# more\n"))).data.typecheck).toBeDefined()
})

test("after a miss, edits do not wait until a check has finished in time", async () => {
  const { root, edit } = await serveGo({ loading: "" })
  const missed = await edit(append("a.go", "// BAD\n"))
  expect(missed).toMatchObject({ success: true, data: { typecheck: "no_verdict", type_errors: [] } })
  expect(missed.text).toContain("! Types were not checked. The checker needed more than 3 s.")
  expect((await edit(append("a.go", "// BAD\n"))).text).toContain("Too slow;")
  fs.rmSync(`${root}/loading`)
  await expect.poll(async () => (await edit(append("a.go", "// BAD\n"))).data.type_errors.length, POLL).toBe(1)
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

test("too many dependants is no verdict", async () => {
  const others = Object.fromEntries(Array.from({ length: 2001 }, (_, at) => [`${at}.x`, ""]))
  const { report } = await projectOf({ "a.x": "good\n", ...others }, { languageServers: { x: SCRIPTED } })
  const { data } = await report(swap("a.x", "good", "fine"))
  expect(data).toMatchObject({ typecheck: "no_verdict", typecheck_note: expect.stringContaining("2000 of 2001") })
})

test.each([
  ["another program edits its file", ({ write }) => write({ "a.x": "good\nnew\n" }), { "a.x": "fine\nnew\n" }],
  [
    "another batch adds a file that it selects",
    ({ edit }) => edit({ op: "create", file: "b.x", content: "good\n" }),
    { "a.x": "fine\n", "b.x": "fine\n" }
  ]
])("a batch is planned again if, during its baseline, %s", async (_, meanwhile, expected) => {
  const project = await projectOf({ "a.x": "good\n", loading: "" }, { languageServers: { x: SCRIPTED } })
  const progress: Array<string> = []
  const operations = [{ op: "substitute", include: ["*.x"], old: "good", new: "fine", expected_count: -1 }]
  const options = { onProgress: (message) => progress.push(message) }
  const checking = project.call("batch_edit", { operations, typecheck: "report", lint: false }, options)
  await expect.poll(() => progress, POLL).toContain("Checking types")
  await meanwhile(project)
  fs.rmSync(path.join(project.root, "loading"))
  await checking
  expect(project.files()).toEqual(expected)
})

const relink = (root: string, link: string, target: string) => {
  fs.rmSync(path.join(root, link))
  fs.symlinkSync(target, path.join(root, link))
}

test.each([
  [
    "adds a file that its glob selects",
    [{ op: "substitute", include: ["*.x"], old: "good", new: "fine", expected_count: -1 }],
    ({ write }) => write({ "c.x": "good\n" }),
    { "a.x": "fine\n", "c.x": "fine\n" }
  ],
  [
    "edits the source of its copy",
    [{ op: "copy", file: "b.x", to: "c.x" }],
    ({ write }) => write({ "b.x": "newer\n" }),
    { "c.x": "newer\n" }
  ],
  [
    "edits a file whose checksum it gives",
    [append("a.x", "more\n"), { op: "rewrite", file: "b.x", content: "other\n", checksum: sha256("other\n") }],
    ({ write }) => write({ "b.x": "newer\n" }),
    { "a.x": "good\n", "b.x": "newer\n" }
  ],
  [
    "points its link elsewhere",
    [append("link.x", "more\n")],
    ({ root }) => relink(root, "link.x", "b.x"),
    { "a.x": "good\n", "b.x": "other\nmore\n" }
  ],
  [
    "points the link elsewhere that it moves lines to",
    [
      {
        op: "replace",
        file: "b.x",
        checksum: sha256("other\n"),
        edits: [{ old: "other", line: 1, end_line: 1, end_old: "other", move_to: { file: "link.x" } }]
      }
    ],
    ({ root, write }) => [write({ "c.x": "third\n" }), relink(root, "link.x", "c.x")],
    { "a.x": "good\n", "c.x": "third\nother\n" }
  ]
])("a batch is planned again if, during its baseline, a person %s", async (_, operations, meanwhile, expected) => {
  const files = { "a.x": "good\n", "b.x": "other\n", loading: "" }
  const project = await projectOf(files, { languageServers: { x: SCRIPTED } })
  fs.symlinkSync("a.x", path.join(project.root, "link.x"))
  const progress: Array<string> = []
  const options = { onProgress: (message) => progress.push(message) }
  const checking = project.call("batch_edit", { operations, typecheck: "report", lint: false }, options)
  await expect.poll(() => progress, { ...POLL, interval: 20 }).toContain("Checking types")
  meanwhile(project)
  fs.rmSync(path.join(project.root, "loading"))
  await checking
  expect(project.files()).toMatchObject(expected)
})
