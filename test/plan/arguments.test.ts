import { expect, test } from "vitest"
import { codesOf, project } from "../support/memory.ts"

const edit = { old: "a", new: "b" }
const replace = (extra = {}, edits: unknown = [edit]) => ({ op: "replace", file: "f.txt", edits, ...extra })

test.each([
  ["operations as a JSON string", { operations: JSON.stringify([replace()]) }],
  ["all arguments as a JSON string", JSON.stringify({ operations: [replace()] })],
  ["an operation and its edits as strings", { operations: [JSON.stringify(replace({}, JSON.stringify([edit])))] }],
  ["numbers and booleans as strings", { operations: [replace({}, [{ ...edit, line: "1" }])], lint: "False" }],
  [
    "null for absent",
    { path: null, draft: null, operations: [replace({ checksum: null }, [{ ...edit, line: null }])] }
  ],
  [
    "every unused key filled in",
    {
      path: "",
      draft: "",
      verify: "",
      allow: [],
      operations: [
        replace(
          {
            content: "",
            old: "",
            new: "",
            include: [],
            word: false,
            expected_count: 0,
            to: "",
            checksum: "",
            replaces: 0
          },
          [{ ...edit, line: 0, end_line: 0, end_old: "", move_to: { file: "", after: "" } }]
        )
      ]
    }
  ]
])("accepts %s", async (_, args) => {
  const { call, files } = project({ "f.txt": "a\n" })
  expect(await call("batch_edit", args)).toMatchObject({ success: true })
  expect(files()).toEqual({ "f.txt": "b\n" })
})

test.each([
  ["another tool's key", { operations: [replace({}, [{ old_string: "a", new: "b" }])] }, 'Use "old"'],
  ["an option that does not exist", { operations: [replace()], dry_run: true }, "batch_edit_check"],
  ["an unknown operation", { operations: [{ op: "delet", file: "f.txt" }] }, 'Did you mean "delete"'],
  ["no operations", { operations: [] }, "no operations"],
  ["missing content", { operations: [{ op: "create", file: "f.txt", overwrite: true }] }, "content is missing"],
  ["an object as content", { operations: [{ op: "create", file: "g.json", content: { a: 1 } }] }, "content"],
  ["half an emoji", { operations: [replace({}, [{ old: "a", new: "\ud83d" }])] }, "surrogate"],
  ["a rewrite without a checksum", { operations: [{ op: "rewrite", file: "f.txt", content: "" }] }, "read_file"],
  ["a checksum that is too short", { operations: [replace({ checksum: "87428f" })] }, "12 to 64"]
])("refuses %s", async (_, args, words) => {
  const { call, files } = project({ "f.txt": "a\n" })
  const { success, text } = await call("batch_edit", args)
  expect([success, files()]).toEqual([false, { "f.txt": "a\n" }])
  expect(text).toContain(words)
})

test("never parses a text field, and takes an empty one as a value", async () => {
  const { edit: send, files } = project()
  await send({ op: "create", file: "a.txt", content: '{ "a": 1 }' }, { op: "create", file: "12", content: "" })
  expect(files()).toEqual({ "a.txt": '{ "a": 1 }', "12": "" })
})

test("one refusal lists every problem, in the order of the operations", async () => {
  const { edit: send } = project({ "f.txt": "a\n", "g.txt": "" })
  const result = await send(
    { op: "delete", file: "ff.txt" },
    replace({}, [edit, { old: "zzz", new: "" }]),
    { op: "create", file: "g.txt", content: "" },
    { op: "move", file: "g.txt" }
  )
  expect(codesOf(result)).toEqual(["FILE_NOT_FOUND", "ANCHOR_NOT_FOUND", "CREATE_ON_EXISTING", "INVALID_ARGUMENT"])
  expect(result.data.preflight.errors[1]).toMatchObject({ op_index: 1, edit_index: 1, anchor_excerpt: "zzz" })
  expect(result.text).toContain("Did you mean f.txt?")
})

test("a bad edit does not hide the problems of the others", async () => {
  const result = await project({ f: "a\n" }).edit({
    op: "replace",
    file: "f",
    edits: [
      { old: "zz", new: "" },
      { old: "a", nw: "b" }
    ]
  })
  expect(codesOf(result)).toEqual(["ANCHOR_NOT_FOUND", "UNKNOWN_EDIT_KEY"])
})

test("a list that a host filled with an empty item is absent, where an operation takes that key too", async () => {
  const { edit: apply, files } = project({ f: "a\n" })
  await apply({ op: "append", file: "f", content: "b", include: [""], edits: [{ old: "", new: "" }] })
  expect(files()).toEqual({ f: "a\nb\n" })
})
