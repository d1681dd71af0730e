import { expect, test } from "vitest"
import { replace, workspaceOf } from "../support/workspace.ts"

const hide = [".env", "secrets/**"]

const FILES = {
  ".env": "TOKEN=hunter2\n",
  "app/.env": "TOKEN=hunter2\n",
  "app/notes.txt": "TOKEN\n",
  soft: { symlink: ".env" },
  "tsconfig.json": "{}",
  "lib.ts": "export const sign = (key: string) => key\nexport const salt = 1\n",
  "secrets/keys.ts": 'import { sign } from "../lib"\nexport const key = sign("hunter2")\n',
  "secrets/notes.yaml": "salt: hunter2\n"
}

test("no tool shows the text of a hidden path, or tells whether it holds a text", async () => {
  const editset = await workspaceOf(FILES, { hide })
  const preview = (...operations) => ["batch_edit_check", { operations }]
  const refused: Array<any> = [
    ...[".env", "soft", "app/../.ENV", `${editset.root}/app/.env`].map((file) => ["read_file", { file }]),
    ["read_file", { path: "secrets", file: "keys.ts", outline: true }],
    ["file_bytes", { file: ".env", expected: "" }],
    ["search_files", { path: ".env", pattern: "TOKEN" }],
    ["search_files", { pattern: "key", defined_in: "secrets/keys.ts" }],
    ["apply_patch", { patch: "--- a/.env\n+++ b/.env\n@@ -1 +1 @@\n-TOKEN=hunter\n+x\n" }],
    preview(replace(".env", "TOKEN=hunter", "x")),
    preview({ op: "copy", file: "app", to: "copy" }),
    preview({ op: "delete", file: "app", recursive: true }),
    preview({ op: "move", file: ".env", to: "open" }),
    preview({ op: "move", file: "secrets", to: "open" }, { op: "delete_symbols", file: "lib.ts", symbols: ["sign"] }),
    preview({ op: "rename", file: "lib.ts", symbol: "sign", new: "seal" })
  ]
  for (const [tool, args] of refused) {
    const result = await editset.call(tool, args)
    expect(result.text, JSON.stringify(args)).toMatch(/PATH_REFUSED.*hidden by the host/)
    expect(JSON.stringify(result)).not.toContain("hunter2")
  }

  const passedOver: Array<any> = [
    ["search_files", { pattern: "TOKEN", no_ignore: true }, "1 match in 1 file"],
    ["search_files", { path: "secrets", pattern: "sign($A)", is_pattern: true }, "0 matches"],
    ["search_files", { pattern: "sign", defined_in: "lib.ts" }, "secrets/keys.ts"],
    ["list_dir", { path: "app" }, "1 entry"],
    [...preview({ op: "substitute", include: ["**"], old: "TOKEN=h", new: "x" }), "Found 0"],
    [...preview({ op: "delete_symbols", file: "lib.ts", symbols: ["sign"] }), "secrets/keys.ts:2: ***"],
    ["batch_edit", { operations: [{ op: "rename", file: "lib.ts", symbol: "salt", new: "pepper" }] }, "notes.yaml:1"]
  ]
  for (const [tool, args, said] of passedOver) {
    const result = await editset.call(tool, args)
    expect(result.text).toContain(said)
    expect(JSON.stringify(result)).not.toMatch(/hunter2|\.env/)
  }
})

test("a checkpoint from before the rule only names a hidden file, and is not undone", async () => {
  const earlier = await workspaceOf(FILES)
  const { checkpoint } = (
    await earlier.edit(replace(".env", "TOKEN=hunter2", "x"), replace("app/notes.txt", "TOKEN", "y"))
  ).data
  const editset = await workspaceOf({}, { hide, root: earlier.root, stateDir: earlier.stateDir })
  const shown = await editset.call("show_changes", { checkpoint })
  expect(shown.text).toMatch(/hidden by the host: \.env[^]*\+y/)
  const undone = await editset.call("batch_rollback", { checkpoint })
  expect(undone.success).toBe(false)
  expect(JSON.stringify([shown, undone])).not.toContain("hunter2")
})
