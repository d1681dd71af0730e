// Lint answers for the batch, not for the file's past.
import { spawnSync } from "node:child_process"
import fs from "node:fs"
import { expect, test } from "vitest"
import { readFiles, scratch } from "../support/disk.ts"
import { describeWith, pathOf } from "../support/programs.ts"
import { commandIn, REPOSITORY, serve } from "../support/server.ts"
import { replace, workspaceOf } from "../support/workspace.ts"

const RUFF = { "ruff.toml": '[lint]\nselect = ["F", "UP"]\n' }

/** Rewrites a file from `before` to `after` with one batch, and gives the result with the text that lint left. */
async function change(before, after, files: object = RUFF, file = "a.py") {
  const project = await workspaceOf({ ...files, ...(before !== undefined && { [file]: before }) })
  const result = await project.edit({ op: "create", file, content: after, overwrite: true })
  expect(result.success, result.text).toBe(true)
  return { ...result, linted: project.files()[file] }
}

describeWith("ruff", "what Ruff may fix", () => {
  test("keeps an orphan that another file reaches, and drops the one beside it", async () => {
    const files = { ...RUFF, "main.py": "from a import sep\n" }
    const { linted } = await change(
      "from os import name, sep\n\nA = name, sep\n",
      "from os import name, sep\n\nA = 1\n",
      files
    )
    expect(linted).toBe("from os import sep\n\nA = 1\n")
  })

  test.each([
    ["an import that was unused already", "import os\n\nN = 1\n", "import os\n\nN = 2\n"],
    ["an older problem on the edited line", 'N = (f"a", 1)\n', 'N = (f"a", 2)\n'],
    ["an older problem that moved", 'A = f"a"\nB = 1\nC = 2\n', 'B = 1\nC = 2\nA = f"a"\n'],
    [
      "imports that were not sorted",
      "import sys\nimport os\n\nos, sys\n",
      "import re\nimport sys\nimport os\n\nos, sys, re\n"
    ],
    [
      "a fixture that a test still asks for",
      "from m import db\n\nA = db\n\n\ndef test(db):\n    pass\n",
      "from m import db\n\nA = 1\n\n\ndef test(db):\n    pass\n"
    ],
    [
      "an older problem whose name was respelled",
      "try:\n    pass\nexcept OSError as e:\n    pass\n",
      "try:\n    pass\nexcept OSError as err:\n    pass\n"
    ],
    ["an import that lost its noqa", "import os  # noqa: F401\n", "import os\n"],
    ["an added import that another rule would remove", "N = 1\n", "from __future__ import print_function\n\nN = 1\n"],
    [
      "what a syntax error was hiding",
      'import sys\nimport os\n\nA = f"a"\nB = (\n',
      'import sys\nimport os\n\nA = f"a"\nB = ()\n'
    ]
  ])("leaves %s", async (_, before, after) => {
    expect((await change(before, after)).linted).toBe(after)
  })

  test.each([
    [
      "a new problem beside its older twin",
      'A = 1\nB = f"a"\n',
      'B = f"a"\nA = 1\nB = f"a"\n',
      'B = "a"\nA = 1\nB = f"a"\n'
    ],
    [
      "a new problem that pushed an older one along its line",
      'A = (f"a", 1)\n',
      'A = (f"b", f"a", 1)\n',
      'A = ("b", f"a", 1)\n'
    ],
    ["a problem after an emoji", "A = 1\n", 'A = ("😀é", f"a")\n', 'A = ("😀é", "a")\n'],
    [
      "one orphan among older and added names",
      "from m import b1, b2\n\nb1()\n",
      "from m import a, b1, b2\n",
      "from m import a, b2\n"
    ],
    [
      "orphans that were all of a block",
      "if __debug__:\n    import os\n\n    import re\nprint(os, re)\n",
      "if __debug__:\n    import os\n\n    import re\nprint()\n",
      "if __debug__:\n    pass\nprint()\n"
    ],
    [
      "a new file, with the import that its fix orphans",
      undefined,
      "import sys\nimport os\nfrom typing import List\nA:List[int]=[]\n",
      "import sys\nimport os\n\nA: list[int] = []\n"
    ]
  ])("fixes %s", async (_, before, after, linted) => {
    expect((await change(before, after)).linted).toBe(linted)
  })

  test.each(["p/__init__.py", "conftest.py"])("removes no import from %s", async (file) => {
    expect((await change("import os\n\nA = os.sep\n", "import os\n\nA = 1\n", RUFF, file)).linted).toContain(
      "import os"
    )
  })

  test("judges an edited copy against its source", async () => {
    const project = await workspaceOf({ ...RUFF, "a.py": "import os\nA=1\n" })
    const patch =
      "diff --git a/a.py b/b.py\ncopy from a.py\ncopy to b.py\n--- a/a.py\n+++ b/b.py\n@@ -2 +2 @@\n-A=1\n+A=2\n"
    await project.call("apply_patch", { patch })
    expect(project.files()["b.py"]).toBe("import os\nA=2\n")
  })

  test("lists new problems and counts older ones, and data keeps both", async () => {
    const { text, data } = await change("A = old\n", "B = fresh\nA = old\n")
    expect(text).toContain("lint: 0 fixed, 1 remaining, and 1 older problem\na.py:1:5: F821")
    expect(text).not.toContain("`old`")
    expect(data).toMatchObject({ lint: { remaining: 2 }, older_lint_errors: [data.lint_errors[1]] })
  })

  const MESSY = "import sys\nimport os\nA=(os,sys,f'a')\n"
  const SORTED = "import os\nimport sys\n\n"
  test.each([
    ["no configuration", {}, `${SORTED}A = (os, sys, "a")\n`],
    ["Black", { "pyproject.toml": "[tool.black]\n" }, MESSY],
    ["flake8, in a CRLF file", { "setup.cfg": "[flake8]\r\nmax-line-length = 100\r\n" }, MESSY],
    ["isort", { ".isort.cfg": "" }, MESSY],
    ["a yapf hook", { ".pre-commit-config.yaml": "repos:\n  - hooks:\n      - id: yapf\n" }, MESSY],
    ["Black nearer than Ruff", { ...RUFF, "p/pyproject.toml": "[tool.black]\n" }, MESSY],
    ["Ruff nearer than Black", { "p/ruff.toml": "", ".flake8": "" }, `${SORTED}A = (os, sys, "a")\n`],
    ["Ruff beside Black", { ...RUFF, "pyproject.toml": "[tool.black]\n" }, "import sys\nimport os\nA=(os,sys,'a')\n"],
    ["rules without sorting", RUFF, 'import sys\nimport os\n\nA = (os, sys, "a")\n'],
    [
      "rules with sorting",
      { "ruff.toml": 'lint.select = ["F"]\nlint.extend-select = ["I"]' },
      `${SORTED}A = (os, sys, "a")\n`
    ],
    [
      "sorting ignored in an extended configuration",
      { "ruff.toml": 'extend = "base.toml"', "base.toml": 'lint.ignore = ["I001"]' },
      'import sys\nimport os\n\nA = (os, sys, "a")\n'
    ],
    ["an outer exclusion", { "ruff.toml": 'extend-exclude = ["p"]', "p/ruff.toml": "" }, MESSY],
    ["a .gitignore", { ".git/HEAD": "", ".gitignore": "p/\n" }, MESSY]
  ])("in a project with %s", async (_, files, linted) => {
    expect((await change(undefined, MESSY, files, "p/a.py")).linted).toBe(linted)
  })

  test("a name that is undefined under a new spelling is a new problem", async () => {
    expect((await change("A = old\n", "A = fresh\n")).text).toContain("a.py:1:5: F821")
  })

  const WITH = `with open("${"a".repeat(40)}") as source, open("${"b".repeat(40)}") as target:\n    pass\n`
  test.each([
    [{ "setup.py": 'setup(python_requires=">=3.7, !=3.8.*, <4")' }, false],
    [{ ...RUFF, "setup.cfg": "[options]\r\npython_requires = >=3.8\r\n" }, false],
    [{ ...RUFF, "pyproject.toml": '[tool.poetry.dependencies]\nrich = "*"\npython = "^3.8"\n' }, false],
    [{ "setup.py": '["Programming Language :: Python :: 3.12", "Programming Language :: Python :: 3.8"]' }, false],
    [{ ".python-version": "3.8.18\n" }, false],
    [{ "pyproject.toml": '[project]\nrequires-python = ">=3.11"\n', ".python-version": "3.8\n" }, true],
    [{ "ruff.toml": 'target-version = "py311"', "setup.py": 'setup(python_requires=">=3.7")' }, true]
  ])("formats for the oldest Python of %j", async (files, hasParentheses) => {
    const { linted } = await change(undefined, WITH, files, "p/a.py")
    expect([linted === WITH, linted.includes("with (")]).toEqual([false, hasParentheses])
  })

  test("a new file gets the line ending that the project asks for, and the reply says so", async () => {
    const { linted, text } = await change(undefined, "A = 1\n", { "ruff.toml": 'format.line-ending = "cr-lf"' })
    expect([linted, text]).toEqual(["A = 1\r\n", expect.stringContaining("Lines now end in CRLF.")])
  })

  test.each([
    ['"""Reads {{ name }}."""\n\nA = "{%"  # <% too\nB = missing\n', "F821"],
    ["A = {{ name }}\n", "it is a template"]
  ])("in a folder of templates, %j gives %s", async (source, words) => {
    expect((await change(undefined, source, RUFF, "templates/a.py")).text).toContain(words)
  })

  test("the project is listed once, until a file is new to the list or may have been excluded", async () => {
    const log = `${scratch()}/log`
    const ruff = { text: `#!/bin/sh\necho "$2" >> "${log}"\nexec "${pathOf("ruff")}" "$@"\n`, mode: 0o755 }
    const project = await workspaceOf({ ".git/HEAD": "", ".venv/bin/ruff": ruff, "p/a.py": "", "p/b.py": "" })
    const append = async (file) => [
      (await project.edit({ op: "append", file, content: "A = 1\n" })).data.warnings?.length ?? 0,
      fs.readFileSync(log, "utf8").match(/--show-files/g)?.length
    ]
    expect([await append("p/a.py"), await append("p/b.py")]).toEqual([
      [0, 1],
      [0, 1]
    ])
    project.write({ "p/c.py": "" })
    expect(await append("p/c.py")).toEqual([0, 2])
    project.write({ ".gitignore": "p/\n" })
    expect(await append("p/a.py")).toEqual([1, 3])
  })

  test("without a configuration, new code is not modernised", async () => {
    const source = "from typing import Optional\n\nA: Optional[int] = None\n"
    const { linted, data } = await change(undefined, source, {})
    expect([linted, data.lint.remaining]).toEqual([source, 0])
  })

  test("where another tool is configured, new problems are still reported", async () => {
    expect((await change("A = 1\n", "A = b\n", { ".flake8": "" })).text).toContain("F821")
  })

  test("the scope 'file' fixes all of a file, in the library, the server and the command line", async () => {
    const files = { "a.py": "import os\nA=1\n" }
    const operation = replace("a.py", "A=1", "A=2")
    const library = await workspaceOf(files, { lintScope: "file" })
    await library.edit(operation)
    const served = scratch(files)
    await (await serve(served, { flags: ["--lint-scope", "file"] })).edit(operation)
    const commanded = scratch(files)
    commandIn(commanded)(["apply", "-", "--lint-scope", "file"], JSON.stringify([operation]))
    expect([library.files(), readFiles(served), readFiles(commanded)]).toEqual(Array(3).fill({ "a.py": "A = 2\n" }))
  })
})

test("an unknown scope is refused", async () => {
  await expect(workspaceOf({}, { lintScope: "all" })).rejects.toThrow('lintScope must be "batch" or "file"')
})

/** Changes one letter of a comment in each file, and expects that nothing else changes. */
async function expectOnlyCommentsChange(folder, extension, comment, count, config) {
  const sources = fs
    .readdirSync(folder)
    .filter((name) => name.endsWith(extension))
    .map((name) => [name, fs.readFileSync(`${folder}/${name}`, "utf8")])
    .filter(([, text]) => text.length < 20_000)
    .slice(0, count)
  const withComment = (letter) =>
    Object.fromEntries(sources.map(([name, text]) => [name, `${text}${comment} ${letter}\n`]))
  const project = await workspaceOf({ ...config, ...withComment("a") })
  const { data } = await project.edit(...sources.map(([name]) => replace(name, `${comment} a`, `${comment} b`)))
  expect([sources.length, data.warnings, data.lint.auto_fixed]).toEqual([count, undefined, 0])
  expect(project.files()).toMatchObject(withComment("b"))
  return data
}

describeWith("ruff", "real Python", () => {
  test("a one-letter edit changes nothing else in the standard library, under every rule", async () => {
    const folder = spawnSync("python3", ["-c", "import email; print(email.__path__[0])"], {
      encoding: "utf8"
    }).stdout.trim()
    const data = await expectOnlyCommentsChange(folder, ".py", "# Mark", 12, { "ruff.toml": 'lint.select = ["ALL"]' })
    expect(data.older_lint_errors.length).toBeGreaterThan(100)
    expect(data.older_lint_errors).toEqual(data.lint_errors)
  })
})

test("a one-letter edit changes nothing else in real TypeScript that Biome would rewrite", async () => {
  const config = { "biome.json": "{}", node_modules: { symlink: `${REPOSITORY}/node_modules` } }
  await expectOnlyCommentsChange(`${REPOSITORY}/src/tools`, ".ts", "// Mark", 3, config)
})
