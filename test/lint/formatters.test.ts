import { computeLintDiffs, extractRulesByFile } from "editset"
import { afterEach, describe, expect, test, vi } from "vitest"
import { scratch } from "../support/disk.ts"
import { describeWith } from "../support/programs.ts"
import { REPOSITORY } from "../support/server.ts"
import { workspaceOf } from "../support/workspace.ts"

const installed = { node_modules: { symlink: `${REPOSITORY}/node_modules` } }
const EXCLUDED = expect.stringContaining("the project excludes it")

/** Appends `content` to a file, and gives the file's text and the warnings. */
async function append(files, file, content) {
  const project = await workspaceOf(files)
  const { data } = await project.edit({ op: "append", file, content })
  return [project.files()[file], ...(data.warnings ?? [])]
}

afterEach(() => void vi.unstubAllEnvs())

describe("Prettier", () => {
  const files = { ...installed, "src/-a b.ts": "const a = 1\r\n" }

  test.each([
    ["its own file", { ".prettierrc": '{"semi":false}' }],
    ["package.json", { "package.json": '{"prettier":{"semi":false}}' }]
  ])("formats as configured in %s, and keeps CRLF", async (_, config) => {
    expect(await append({ ...files, ...config }, "src/-a b.ts", "const  b=2;")).toEqual([
      "const a = 1\r\nconst b = 2\r\n"
    ])
  })

  test.each([
    ["it is not configured", {}],
    ["the file was not formatted", { ".prettierrc": "{}" }]
  ])("changes nothing where %s", async (_, config) => {
    expect(await append({ ...files, ...config }, "src/-a b.ts", "const  b=2;")).toEqual([
      "const a = 1\r\nconst  b=2;\r\n"
    ])
  })

  test.each([
    [
      "the root ignores it and its package has an ignore file too",
      { ".prettierignore": "src/\n", "src/.prettierignore": "x\n" }
    ],
    ["Prettier's own ignore file names it", { ".prettierignore": "src\n" }],
    ["git ignores it", { ".gitignore": "/src\r\n", "src/.prettierrc": "{}" }],
    ["its package has another formatter", { "src/dprint.json": "{}" }]
  ])("skips a file where %s", async (_, config) => {
    expect(await append({ ...installed, ".prettierrc": "{}", "src/a.ts": "", ...config }, "src/a.ts", "a( )")).toEqual([
      "a( )\n",
      ...("src/dprint.json" in config ? [] : [EXCLUDED])
    ])
  })

  test.each([
    ["chart/templates/a.yaml", "name:   {{ .Values.name }}\n"],
    ["chart/templates/b.yaml", 'name:   "{{ .Values.name }}"\n'],
    ["deploy.yml", "name:   {{ name }}\n"],
    ["page.html", "<p  >{% if a %}b{% endif %}</p>\n"],
    ["{{cookiecutter.name}}/a.js", "a( '{{ cookiecutter.name }}' )\n"]
  ])("never formats the template %s", async (file, content) => {
    expect(await append({ ...installed, ".prettierrc": "{}", [file]: "" }, file, content)).toEqual([
      content,
      `Prettier did not lint ${file}: it is a template.`
    ])
  })

  test("formats a source file without tags, whatever its folder is called", async () => {
    const file = "{{cookiecutter.name}}/a.js"
    expect(await append({ ...installed, ".prettierrc": "{}", [file]: "" }, file, "a( )\n")).toEqual(["a();\n"])
  })

  test.each([
    [{ ".prettierrc": '{"endOfLine":"crlf"}' }, "a()\n", "a();\r\n"],
    [{ ".prettierrc": "{}", ".editorconfig": "[*]\nend_of_line = crlf\n" }, "a();\n", "a();\r\n"],
    [{ ".prettierrc": '{"endOfLine":"auto"}' }, "a()\r\n", "a();\r\n"],
    [{ "biome.json": '{"formatter":{"lineEnding":"crlf"}}' }, "a();\n", "a();\r\n"]
  ])("a new file gets the line ending of %j", async (config, content, text) => {
    const { edit, files } = await workspaceOf({ ...installed, ...config })
    await edit({ op: "create", file: "a.js", content })
    expect(files()["a.js"]).toBe(text)
  })

  test("is found behind a shim on PATH", async () => {
    const text = `#!/bin/sh\nexec "${process.execPath}" "${REPOSITORY}/node_modules/prettier/bin/prettier.cjs" "$@"\n`
    vi.stubEnv("PATH", scratch({ prettier: { text, mode: 0o755 } }))
    expect(await append({ ".prettierrc": "{}", "a.js": "" }, "a.js", "a( )")).toEqual(["a();\n"])
  })

  test("formats a workflow, whose expressions are no template", async () => {
    expect(await append({ ...installed, ".prettierrc": "{}", "ci.yml": "" }, "ci.yml", "a:   ${{ b }}")).toEqual([
      "a: ${{ b }}\n"
    ])
  })

  test.each([
    [{ "biome.json": "{}", "p/.prettierrc": '{"semi":false}' }, "a()\n"],
    [{ "p/biome.json": "{}", ".prettierrc": '{"semi":false}' }, "a();\n"]
  ])("the nearest of %j picks the tool", async (config, text) => {
    expect(await append({ ...installed, ...config, "p/a.ts": "" }, "p/a.ts", "a( )")).toEqual([text])
  })

  test("that it is missing is in the first reply's text, and in every reply's data", async () => {
    vi.stubEnv("PATH", "/nowhere")
    const { edit } = await workspaceOf({ ".prettierrc": "{}" })
    const first = await edit({ op: "create", file: "a.ts", content: "a\n" })
    const second = await edit({ op: "create", file: "b.ts", content: "b\n" })
    expect(first.text).toContain("not installed")
    expect(second.text).not.toContain("not installed")
    expect(second.data.warnings).toEqual([expect.stringContaining("not installed")])
  })

  test("is a warning where it is configured but missing", async () => {
    vi.stubEnv("PATH", "/nowhere")
    expect(await append({ ".prettierrc": "{}", "a.ts": "" }, "a.ts", "a")).toEqual([
      "a\n",
      expect.stringContaining("not installed")
    ])
  })
})

describe("Biome", () => {
  const project = (config = {}) => ({
    ...installed,
    "biome.json": JSON.stringify(config),
    "a.ts": "export const é = 1;\n"
  })

  test("fixes and formats, and keeps an import that was just added", async () => {
    const config = { linter: { rules: { correctness: { noUnusedImports: { level: "error", fix: "safe" } } } } }
    const [text, ...warnings] = await append(
      project(config),
      "a.ts",
      "import {x /* (why) */} from 'x'\nlet b='✔ ⚠'\nexport {b}"
    )
    expect([text, warnings]).toEqual([expect.stringContaining('const b = "✔ ⚠";\n'), []])
    expect(text).toContain('import { x /* (why) */ } from "x";\n')
  })

  test("neither fixes nor sorts a file that needed it before, and still formats it", async () => {
    const before = 'import { b, a } from "x";\n\nlet c = a(b);\n\nexport { c };\n'
    expect(await append({ ...project(), "a.ts": before }, "a.ts", "a( )")).toEqual([`${before}a();\n`])
  })

  const OLDER = "export function f(a: any, b: number) {\n\treturn a == b;\n}\n"
  test.each([
    [
      "as it was written",
      OLDER.replace("\treturn", "\tdebugger;\n\treturn"),
      "0 fixed, 1 remaining, and 2 older problems\na.ts:2:2: lint/suspicious/noDebugger"
    ],
    [
      "where its fixes leave it",
      OLDER.replace("\treturn", "let c = b; debugger;\n\treturn c ||"),
      "1 fixed, 1 remaining, and 2 older problems\na.ts:3:2: lint/suspicious/noDebugger"
    ],
    [
      "beside its older twin",
      OLDER.replace("number", "any"),
      "0 fixed, 1 remaining, and 2 older problems\na.ts:1:30: lint/suspicious/noExplicitAny"
    ]
  ])("lists a new problem %s, and counts older ones", async (_, content, words) => {
    const { edit } = await workspaceOf({ ...project(), "a.ts": OLDER })
    expect((await edit({ op: "create", file: "a.ts", content, overwrite: true })).text).toContain(words)
  })

  test("lists each file's own problems, whatever its name", async () => {
    const { edit } = await workspaceOf(project())
    const { data } = await edit(
      { op: "create", file: "-b,%é.ts", content: "debugger;\n" },
      { op: "create", file: "c.css", content: "a {\n\tcolr: red;\n}\n" },
      { op: "create", file: "d.ts", content: "export {};\n" }
    )
    expect(data.lint_errors).toEqual([
      expect.stringContaining("-b,%é.ts:1:1: lint/suspicious/noDebugger"),
      expect.stringContaining("c.css:2:2: lint/correctness/noUnknownProperty")
    ])
  })

  test("is kept from text that its version damages, and gets the flags of its version", async () => {
    const script = `const args = process.argv.slice(2)
      if (args.includes("--assist-enabled=false")) process.exit(1)
      if (args.includes("--reporter=github")) console.log("::error title=format,file=a.ts,line=1,endLine=1,col=2,endColumn=2::")
      const text = args[0] === "--version" ? "Version: 1.9.4" : require("fs").readFileSync(0, "utf8")
      process.stdout.write(text.replace("✔", "√").replace("( ", "("))`
    const files = {
      "biome.json": "{}",
      "node_modules/@biomejs/biome/package.json": '{"bin":{"biome":"biome.cjs"}}',
      "node_modules/@biomejs/biome/biome.cjs": script,
      "a.ts": ""
    }
    expect(await append(files, "a.ts", 'a( "é")')).toEqual(['a("é")\n'])
    expect(await append(files, "a.ts", 'a( "✔")')).toEqual([
      'a( "✔")\n',
      expect.stringContaining("version 1.9.4 damages")
    ])
  })

  test("skips a package that an outer configuration excludes", async () => {
    const files = {
      ...project({ files: { includes: ["**", "!vendor"] } }),
      "vendor/p/biome.json": "{}",
      "vendor/p/a.ts": ""
    }
    expect(await append(files, "vendor/p/a.ts", "a( )")).toEqual(["a( )\n", EXCLUDED])
  })

  test.each([{ files: { includes: ["**", "!a.ts"] } }, { formatter: { enabled: false } }])(
    "obeys %j",
    async (config) => {
      expect(await append(project(config), "a.ts", "export const  b=2")).toEqual([
        "export const é = 1;\nexport const  b=2\n",
        ...("files" in config ? [EXCLUDED] : [])
      ])
    }
  )
})

describeWith("gofmt", "gofmt", () => {
  test("formats in a module, and only there", async () => {
    const [files, added] = [{ "cmd/a.go": "package a\n\n" + "var v = 1\n" }, "\nfunc f( ) {\nreturn\n}"]
    expect(await append({ ...files, "go.mod": "module a\n" }, "cmd/a.go", added)).toEqual([
      `${files["cmd/a.go"]}\nfunc f() {\n\treturn\n}\n`
    ])
    expect(await append(files, "cmd/a.go", added)).toEqual([`${files["cmd/a.go"]}${added}\n`])
  })

  test.each(["vendor/v/a.go", "p/testdata/a.go"])("skips %s, as go fmt does", async (file) => {
    expect(await append({ "go.mod": "", [file]: "package a\n" }, file, "var  v=1")).toEqual([
      "package a\nvar  v=1\n",
      EXCLUDED
    ])
  })

  test("reports code that it cannot parse", async () => {
    expect(await append({ "go.mod": "", "a.go": "package a\n" }, "a.go", "func func")).toEqual([
      "package a\nfunc func\n",
      expect.stringContaining("gofmt did not lint a.go")
    ])
  })
})

describeWith("rustfmt", "rustfmt", () => {
  test.each([
    [
      "src/table.rs",
      { "src/lib.rs": "#[rustfmt::skip] // Aligned.\n#[cfg(unix)]\npub(crate) mod table;\n" },
      "fn f( ){}\n"
    ],
    ["src/gen/u.rs", { "rustfmt.toml": 'ignore = [\n  "src/gen",\n]\n' }, "fn f( ){}\n"],
    ["src/a/b/c.rs", { "src/a.rs": "#[cfg_attr(rustfmt, rustfmt::skip)]\nmod b;\n" }, "fn f( ){}\n"],
    ["src/gen/t.rs", { "src/main.rs": '#[rustfmt::skip]\n#[path = "gen/t.rs"]\nmod table;\n' }, "fn f( ){}\n"],
    ["src/other.rs", { "src/lib.rs": "#[rustfmt::skip]\nmod table;\n// #[rustfmt::skip]\nmod other;\n" }, "fn f() {}\n"]
  ])("obeys what a parent or the configuration says of %s", async (file, parents, text) => {
    expect(await append({ "Cargo.toml": "", ...parents, [file]: "" }, file, "fn f( ){}")).toEqual(
      text === "fn f( ){}\n" ? [text, EXCLUDED] : [text]
    )
  })

  test("formats with Cargo's edition and the project's settings, and leaves other modules alone", async () => {
    const files = {
      "Cargo.toml": '[package]\nedition = "2021"\n',
      "rustfmt.toml": "tab_spaces = 2\n",
      "src/lib.rs": "mod other;\n"
    }
    expect(await append(files, "src/lib.rs", "async fn f(){g().await;}")).toEqual([
      "mod other;\nasync fn f() {\n  g().await;\n}\n"
    ])
  })
})

test("lint diffs cover formatting, and a large one gives way to advice", () => {
  const rules = extractRulesByFile([
    "a.py:1:8: F401 unused",
    "noise",
    { file: "a.py", code: "E711" },
    "a.py:2:8: F401 unused"
  ])
  expect(rules).toEqual({ "a.py": ["E711", "F401"] })
  const before = { "a.py": "a\nb\n", "b.py": "b\n".repeat(100), "c.py": "same\n" }
  expect(computeLintDiffs(before, { ...before, "a.py": "a\nB\n", "b.py": "B\n".repeat(100) }, rules)).toEqual([
    { file: "a.py", rules: ["E711", "F401"], diff: "@L2\n-b\n+B" },
    { file: "b.py", rules: [], diff_skipped: "file_reread_recommended" }
  ])
})
