import fs from "node:fs"
import { layer } from "editset/node"
import * as Layer from "effect/Layer"
import { afterEach, expect, test, vi } from "vitest"
import { scratch, snapshot } from "../support/disk.ts"
import { describeWith, pathOf } from "../support/programs.ts"
import { replace, workspaceOf } from "../support/workspace.ts"

const BEFORE = "import os\nimport sys\n\nprint(os.sep, sys.argv)\n"
const dropOs = replace("a.py", "print(os.sep, sys.argv)", "print( sys.argv )")
const LINTED = "import sys\n\nprint(sys.argv)\n"
const script = (body) => ({ text: `#!/bin/sh\n${body}\n`, mode: 0o755 })

async function lint(files, operations = [dropOs], args = {}, options = {}) {
  const project = await workspaceOf({ "a.py": BEFORE, ...files }, options)
  const before = snapshot(project.root)
  const result = await project.call("batch_edit", { operations, ...args })
  expect(result.success, result.text).toBe(true)
  return { ...project, ...result, before, after: project.files()["a.py"] }
}

afterEach(() => void vi.unstubAllEnvs())

describeWith("ruff", "the project's Ruff", () => {
  test("fixes, formats and reports, and one checkpoint undoes it all", async () => {
    const { after, data, text, call, root, before } = await lint({})
    expect(after).toBe(LINTED)
    expect(data).toMatchObject({
      lint: { auto_fixed: 1, remaining: 0 },
      import_removals: { "a.py": ["os"] },
      lint_diffs: [
        { file: "a.py", rules: ["F401"], diff: "@L1\n-import os\n@L4\n-print( sys.argv )\n+print(sys.argv)" }
      ]
    })
    expect(text).toContain("a.py: removed unused imports os")
    expect((await call("list_checkpoints", {})).data.checkpoints).toHaveLength(1)
    await call("batch_rollback", { checkpoint: data.checkpoint })
    expect(snapshot(root)).toEqual(before)
  })

  test("keeps an import that the batch added, and says what remains", async () => {
    const { after, data } = await lint({}, [replace("a.py", "import os", "import os\nimport json")])
    expect(after).toBe(`import json\n${BEFORE}`)
    expect(data.lint_errors).toEqual([expect.stringMatching(/^a\.py:1:8: F401 /)])
  })

  test.each([
    ["CRLF and a BOM stay", `\ufeff${BEFORE.replaceAll("\n", "\r\n")}`, `\ufeff${LINTED.replaceAll("\n", "\r\n")}`],
    ["a file that was not formatted is only fixed", `${BEFORE}x  = 1\n`, "import sys\n\nprint( sys.argv )\nx  = 1\n"],
    ["mixed endings are only checked", BEFORE.replace("\n", "\r\n"), "import os\r\nimport sys\n\nprint( sys.argv )\n"]
  ])("%s", async (_, before, after) => {
    expect((await lint({ "a.py": before })).after).toBe(after)
  })

  test.each([
    ["under another name", "import os", "import os\nimport os as system"],
    ["in a second scope", "print(os.sep, sys.argv)", "print(os.sep, sys.argv)\n\n\ndef f():\n    import os"],
    ["with its name changed", "import os", "import os as system"]
  ])("keeps an import that was added %s", async (_, old, fresh) => {
    expect((await lint({}, [replace("a.py", old, fresh)])).after).toContain(fresh)
  })

  test("removes an orphaned import that is the last line left", async () => {
    expect((await lint({ "a.py": "import os\n\nprint(os)\n" }, [replace("a.py", "\nprint(os)", "")])).after).toBe("")
  })

  test("a legacy encoding stays", async () => {
    const { root } = await lint({ "a.py": Buffer.from(`${BEFORE}# é\n`, "latin1") }, [
      { ...dropOs, encoding: "windows-1252" } as any
    ])
    expect(fs.readFileSync(`${root}/a.py`, "latin1")).toBe(`${LINTED}# é\n`)
  })

  test.each([
    ['exclude = ["a.py"]', "import os\nimport sys\n\nprint( sys.argv )\n"],
    ['fix = true\n[lint]\nignore = ["F401"]', `import os\n${LINTED}`]
  ])("obeys %j", async (config, after) => {
    expect((await lint({ "ruff.toml": config })).after).toBe(after)
  })

  test("lint and its diff can be turned off", async () => {
    expect((await lint({}, [dropOs], { lint: false })).after).toContain("import os")
    expect((await lint({}, [dropOs], { lint_diff: false })).data.lint_diffs).toBeUndefined()
  })

  test("a broken configuration is a warning", async () => {
    expect((await lint({ "ruff.toml": "nonsense = 1" })).data.warnings).toEqual([
      expect.stringContaining("Ruff did not lint a.py")
    ])
  })

  test("an edit made while Ruff runs is not lost to its output", async () => {
    const interfering = script(
      `[ "$1" = format ] && [ ! -e done ] && echo "# theirs" >> a.py && : > done\nexec "${pathOf("ruff")}" "$@"`
    )
    const { after, data } = await lint({ ".venv/bin/ruff": interfering })
    expect(after).toBe("import os\nimport sys\n\nprint( sys.argv )\n# theirs\n")
    expect(data.warnings).toEqual([expect.stringContaining("were not written")])
  })

  test("a file that is fixed and formatted costs three checks and two formats", async () => {
    const log = `${scratch()}/log`
    const { after } = await lint({
      ".venv/bin/ruff": script(`echo "$1 $2" >> "${log}"\nexec "${pathOf("ruff")}" "$@"`)
    })
    const runs = fs.readFileSync(log, "utf8")
    expect([after, runs.match(/check --no-fix/g)?.length, runs.match(/format/g)?.length]).toEqual([LINTED, 3, 2])
  })

  test("of many files, only those that need something get runs of their own", async () => {
    const log = `${scratch()}/log`
    const ruff = script(`echo "$*" >> "${log}"\nexec "${pathOf("ruff")}" "$@"`)
    const created = {
      "p/clean.py": "A = 1\n",
      "q/tidy.py": "B = 1\n",
      "q/spaced.py": "A  = 1\n",
      "wrong.py": "A = b\n"
    }
    const operations = Object.entries(created).map(([file, content]) => ({ op: "create", file, content }))
    const { data, files } = await lint({ ".venv/bin/ruff": ruff }, operations as any)
    expect([files()["q/spaced.py"], data.lint_errors]).toEqual([
      "A = 1\n",
      [expect.stringContaining("wrong.py:1:5: F821")]
    ])
    expect(new Set(fs.readFileSync(log, "utf8").match(/\w+(?=\.py -$)/gm))).toEqual(new Set(["spaced", "wrong"]))
  })

  test("parallel batches on one file all last", async () => {
    const names = Array.from({ length: 8 }, (_, n) => `v${n}`)
    const { edit, files } = await workspaceOf({ "a.py": names.map((name) => `${name} = 0\n`).join("") })
    await Promise.all(names.map((name) => edit(replace("a.py", `${name} = 0`, `${name}  =  1`))))
    expect(files()["a.py"].replaceAll(" ", "")).toBe(names.map((name) => `${name}=1\n`).join(""))
  })

  test("the active virtualenv's comes before PATH's", async () => {
    vi.stubEnv("VIRTUAL_ENV", scratch({ "bin/ruff": script("echo from the virtualenv >&2; exit 2") }))
    expect((await lint({})).text).toContain("from the virtualenv")
  })

  test("a declared runtime runs every step, with its PYTHONPATH", async () => {
    const launcher = `import os, sys\nos.execv(${JSON.stringify(pathOf("ruff"))}, ["ruff", *sys.argv[1:]])\n`
    const options = { python: "python3", pythonpath: scratch({ "ruff/__main__.py": launcher, "ruff/__init__.py": "" }) }
    expect((await lint({ ".venv/bin/ruff": script("exit 2") }, [dropOs], {}, options)).after).toBe(LINTED)
  })
})

test("a declared runtime without Ruff is named, and nothing else is tried", async () => {
  const python = `${scratch({ python: script("echo No module named ruff >&2; exit 1") })}/python`
  const { after, data } = await lint({}, [dropOs], {}, { python })
  expect(after).toContain("import os")
  expect(data.warnings).toEqual([expect.stringMatching(/declared runtime .*python .*No module named ruff/)])
})

test.each([
  ["crashes", "kill -9 $$", "it was killed"],
  ["prints nonsense", "echo hello", "not Ruff's JSON"],
  ["hangs", "sleep 100", "30 s limit"]
])("a Ruff that %s is a warning", async (_, body, words) => {
  const { after, data } = await lint({ ".venv/bin/ruff": script(body) })
  expect([after.includes("print( sys.argv )"), data.warnings]).toEqual([true, [expect.stringContaining(words)]])
})

test.each([
  ["there is no Ruff", {}, {}, "Ruff was not found"],
  ["commands are off", { ".venv/bin/ruff": script("touch ran") }, { commands: false }, "Commands are turned off"],
  [
    "commands are off around a given Layer",
    { ".venv/bin/ruff": script("touch ran") },
    { commands: false, layer: Layer.suspend(() => layer({ stateDir: scratch() })) },
    "Commands are turned off"
  ]
])("when %s, the embedded one reports what is new and changes nothing", async (_, files, options, words) => {
  vi.stubEnv("PATH", "/nowhere").stubEnv("VIRTUAL_ENV", "")
  const result = await lint({ "a.py": `import re\n${BEFORE}`, ...files }, [dropOs], {}, options)
  expect(result.after).toBe("import re\nimport os\nimport sys\n\nprint( sys.argv )\n")
  expect(result.data).toMatchObject({
    lint_errors: [expect.stringContaining("a.py:1:8: F401"), expect.stringContaining("a.py:2:8: F401")],
    older_lint_errors: [expect.stringContaining("a.py:1:8: F401")],
    warnings: [expect.stringContaining(words)]
  })
  expect(result.files().ran).toBeUndefined()
})
