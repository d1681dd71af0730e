import { execFileSync } from "node:child_process"
import fs from "node:fs"
import { afterEach, describe, expect, test, vi } from "vitest"
import { scratch, snapshot } from "../support/disk.ts"
import { codesOf, project } from "../support/memory.ts"
import { gitIn } from "../support/repository.ts"
import { replace, workspaceOf } from "../support/workspace.ts"

const code = (one, two) => `def one():\n    return ${one}\n\n\ndef two():\n    return ${two}\n`
const notebook = (...sources) => {
  const cells = sources.map((text, at) => ({ cell_type: "markdown", id: `c${at}`, metadata: {}, source: [text] }))
  return JSON.stringify({ cells, metadata: {}, nbformat: 4, nbformat_minor: 5 }, null, 1)
}
const FILES = {
  "a.txt": "a\n",
  "b.txt": "b\n",
  "d/old.txt": "old\n",
  "m.py": code(1, 2),
  "c.json": '{\n  "a": 10,\n  "b": 2\n}\n',
  "n.ipynb": notebook("first", "second")
}
const symbol = (edit) => ({ op: "replace", file: "m.py", edits: [{ symbol: "one", ...edit }] })
const cell = { op: "replace", file: "n.ipynb", edits: [{ symbol: "c0", new: "changed" }] }
const remove = (file) => ({ op: "delete", file, recursive: true })
const overwrite = (file) => ({ op: "create", file, content: "new\n", overwrite: true })
const set = { op: "set", file: "c.json", key: ["a"], json: "20" }
const patchOf = (body) => ({ patch: `*** Begin Patch\n${body}\n*** End Patch`, allow: ["CREATE_ON_EXISTING"] })

async function previewed(input) {
  const { call, files, write } = await workspaceOf(FILES)
  const { draft } = (await call("batch_edit_check", input.patch ? input : { operations: [input].flat() })).data
  const apply = (more = {}) => call("batch_edit", { draft, lint: false, ...more })
  return { call, files, write, draft, apply }
}

afterEach(() => void vi.useRealTimers())

describe("a preview's draft", () => {
  test.each([
    ["a deleted file", remove("a.txt"), { "a.txt": "mine\n" }],
    ["a file in a deleted folder", remove("d"), { "d/old.txt": "mine\n" }],
    ["a new file in a deleted folder", remove("d"), { "d/sub/new.txt": "old\n" }],
    ["a new link in a deleted folder", remove("d"), { "d/link": { symlink: "old.txt" } }],
    ["a file that the preview did not find", remove("x.txt"), { "x.txt": "mine\n" }],
    ["an overwritten file", overwrite("a.txt"), { "a.txt": "mine\n" }],
    ["a file that was to be new", overwrite("x.txt"), { "x.txt": "mine\n" }],
    ["a patch's deletion", patchOf("*** Delete File: a.txt"), { "a.txt": "mine\n" }],
    ["a patch's new file", patchOf("*** Add File: x.txt\n+x"), { "x.txt": "mine\n" }],
    ["a patch's move", patchOf("*** Update File: a.txt\n*** Move to: b.txt\n@@\n-a\n+A"), { "b.txt": "mine\n" }],
    ["a replaced symbol", symbol({ new: "def one():\n    return 0" }), { "m.py": code(7, 2) }],
    ["a replaced body", symbol({ body: true, new: "return 0" }), { "m.py": code(7, 2) }],
    ["a removed symbol", symbol({ new: "" }), { "m.py": code(7, 2) }],
    ["a replaced cell", cell, { "n.ipynb": notebook("mine", "second") }],
    ["a key's value", set, { "c.json": '{\n  "a": 21,\n  "b": 2\n}\n' }],
    [
      "a regex's match",
      { op: "substitute", file: "a.txt", old: "a.*", new: "x", is_regex: true },
      { "a.txt": "a, mine\n" }
    ]
  ])("is refused after a write to %s, until it is previewed again", async (_, input, written) => {
    const { call, files, write, draft, apply } = await previewed(input)
    write(written)
    const before = files()
    const refused = await apply()
    expect([codesOf(refused).includes("CHECKSUM_STALE"), files()], refused.text).toEqual([true, before])
    expect(codesOf(await apply({ draft: refused.data.draft }))).toContain("CHECKSUM_STALE")
    const again = await call("batch_edit_check", { draft })
    expect((await apply({ draft: again.data.draft })).success).toBe(true)
  })

  test.each([
    ["an anchor", replace("a.txt", "a", "A"), "a.txt", "mine\na\n", "mine\nA\n"],
    [
      "an anchor in a symbol",
      symbol({ old: "def one():", new: "def one(): # 1" }),
      "m.py",
      code(7, 2),
      code(7, 2).replace(":", ": # 1")
    ],
    ["a symbol that stayed", symbol({ body: true, new: "return 0" }), "m.py", code(1, 7), code(0, 7)],
    ["a cell that stayed", cell, "n.ipynb", notebook("first", "mine"), notebook("changed", "mine")],
    ["a key that stayed", set, "c.json", '{\n  "a": 10,\n  "b": 7\n}\n', '{\n  "a": 20,\n  "b": 7\n}\n'],
    ["a hunk", patchOf("*** Update File: a.txt\n@@\n-a\n+A"), "a.txt", "mine\na\n", "mine\nA\n"]
  ])("is planned afresh for %s", async (_, input, file, written, wanted) => {
    const { files, write, apply } = await previewed(input)
    write({ [file]: written })
    const { text } = await apply()
    expect(files()[file], text).toBe(wanted)
  })

  test("still guards its own operations through amendments, and not those that are sent later", async () => {
    const { files, write, apply } = await previewed([remove("b.txt"), remove("c.json"), remove("a.txt")])
    write({ "a.txt": "mine\n", "d/old.txt": "changed\n" })
    const first = await apply({ operations: [{ op: "drop", replaces: 1 }, remove("d")] })
    const second = await apply({ draft: first.data.draft, operations: [{ op: "drop", replaces: 1 }] })
    const refused = [first, second].map(({ data }) =>
      data.preflight.errors.map(({ op_index, file }) => [op_index, file])
    )
    expect(refused).toEqual([[[1, "a.txt"]], [[0, "a.txt"]]])
    const resent = await apply({
      draft: second.data.draft,
      operations: [{ replaces: 1, recursive: true, file: "a.txt", op: "delete" }]
    })
    expect(codesOf(resent)).toEqual(["CHECKSUM_STALE"])
    await apply({ draft: second.data.draft, operations: [{ op: "drop", replaces: 1 }] })
    expect(Object.keys(files())).toEqual(["a.txt", "b.txt", "c.json", "m.py", "n.ipynb"])
  })

  test("that would have been refused applies once it is mended or allowed", async () => {
    const mended = await previewed([symbol({ body: true, new: "return 0" }), replace("m.py", "typo", "x")])
    await mended.apply({ operations: [{ op: "drop", replaces: 2 }] })
    expect(mended.files()["m.py"]).toBe(code(0, 2))
    const allowed = await previewed({ ...patchOf("*** Add File: a.txt\n+x"), allow: [] })
    await allowed.apply({ allow: ["CREATE_ON_EXISTING"] })
    expect(allowed.files()["a.txt"]).toBe("x\n")
  })

  // What a release wrote is never regenerated.
  test.each(fs.readdirSync(`${import.meta.dirname}/samples`))("of an earlier release, %s, is applied", async (name) => {
    const stored = fs.readFileSync(`${import.meta.dirname}/samples/${name}`, "utf8")
    const draft = name.replace(".draft", "")
    vi.useFakeTimers({ toFake: ["Date"], now: JSON.parse(stored).time })
    const { call, disk, files } = project({ "a.txt": "a\n", "b.txt": "b\n" })
    disk.write({ [`../state/drafts/${draft}.json`]: stored.replace("/tmp/project", "/project") })
    const { text } = await call("batch_edit", { draft })
    expect(files(), text).toEqual({ "c.txt": "a\n" })
  })
})

describe("git applies the diff of a preview, and of show_changes", () => {
  const NAMES = ["sp ace", " lead", "trail ", "tab\there", 'quo"te', "café", "new\nline", "-dash", "a b/c b"]
  const TREE = {
    "d/plain": "1\n2\n",
    "d/run": { text: "run\n", mode: 0o755 },
    "d/empty": "",
    "d/link": { symlink: "plain" },
    "d/blob": new Uint8Array([0, 1, 255]),
    latin: new Uint8Array([99, 233, 10]),
    "d/crlf": "1\r\n2\r\n",
    "d/bom": "\ufeff1\n2\n",
    "d/unended": "1\n2",
    ...Object.fromEntries(
      NAMES.flatMap((name) => [
        [`d/${name}`, "1\n2\n"],
        [`d/empties/${name}`, ""]
      ])
    )
  }
  const edited = ["plain", "crlf", "bom", "unended", ...NAMES].map((name) => replace(`d/${name}`, "1", "one"))
  const made = NAMES.flatMap((name) =>
    ["", "x"].map((content) => ({ op: "create", file: `e/f/new${content}/${name}`, content }))
  )
  const chmods = ["blob", "empty", "sp ace"].map((name) => ({ op: "chmod", file: `d/${name}`, executable: true }))
  const move = { op: "move", file: "d", to: "e/f" }
  /** Git keeps no directories, and of a mode only whether it is executable. */
  const tracked = (root) =>
    Object.entries(snapshot(root)).filter(([name, entry]) => !name.startsWith(".git") && !entry.startsWith("directory"))

  test.each([
    ["a moved folder", [move]],
    ["edits, new files and modes", [...edited, ...made, ...chmods, { op: "chmod", file: "latin", executable: true }]],
    ["all those in a moved folder", [move, ...edited, ...made, ...chmods]],
    ["a copied folder", [{ op: "copy", file: "d", to: "e" }]],
    ["a deleted folder", [remove("d")]],
    ["moved links and empty files", ["link", "empty"].map((name) => ({ op: "move", file: `d/${name}`, to: name }))],
    [
      "files that are emptied or filled",
      [{ ...overwrite("d/bom"), content: "" }, overwrite("d/empty"), overwrite("d/unended")]
    ]
  ])("%s", async (_, operations) => {
    const { root, call } = await workspaceOf(TREE)
    const preview = await call("batch_edit_check", { operations })
    const { success, text } = await call("batch_edit", { draft: preview.data.draft, lint: false })
    expect(success, text).toBe(true)
    for (const { data } of [preview, await call("show_changes")]) {
      const copy = scratch(TREE)
      for (const command of [
        ["init", "-q"],
        ["add", "-A"]
      ])
        gitIn(copy)(...command)
      execFileSync("git", ["apply"], { cwd: copy, input: data.diff, stdio: "pipe" })
      expect(tracked(copy)).toEqual(tracked(root))
    }
  })

  test("a preview copies and deletes binary files that git has never seen", async () => {
    const { root, call } = await workspaceOf(TREE)
    const operations = [{ op: "copy", file: "d/blob", to: "blob" }, remove("latin")]
    execFileSync("git", ["apply"], { cwd: root, input: (await call("batch_edit_check", { operations })).data.diff })
    expect([[...fs.readFileSync(`${root}/blob`)], fs.existsSync(`${root}/latin`)]).toEqual([[0, 1, 255], false])
  })

  test("or the preview says that it will not", async () => {
    const { call } = project(TREE)
    const operations = [{ op: "append", file: "latin", content: "é\n", encoding: "latin1" }]
    expect((await call("batch_edit_check", { operations })).text).toContain("will not apply to: latin")
  })
})
