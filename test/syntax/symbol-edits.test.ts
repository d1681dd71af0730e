import fs from "node:fs"
import os from "node:os"
import path from "node:path"
import { openWorkspace } from "editset/promise"
import { afterAll, expect, test } from "vitest"
import { readFiles, writeFiles } from "../support/disk.ts"
import { codesOf, project } from "../support/memory.ts"
import { SAMPLES } from "./samples.ts"

// The tests share one workspace, since each new one starts a parser process.
const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "editset-test-")))
const root = path.join(home, "project")
fs.mkdirSync(root)
const workspace = await openWorkspace({ root, stateDir: path.join(home, "state") })
afterAll(async () => {
  await workspace.close()
  fs.rmSync(home, { recursive: true })
})

const run = async (files, file, edits): Promise<any> => {
  for (const name of fs.readdirSync(root)) fs.rmSync(path.join(root, name))
  writeFiles(root, files)
  const reply = await workspace.batchEdit({ operations: [{ op: "replace", file, edits }], lint: false })
  return { ...reply, files: readFiles(root) }
}

/** The file after the edits, or the reply's text if they are refused. */
const edited = async (file, text, ...edits) => {
  const reply = await run({ [file]: text }, file, edits)
  return reply.success ? reply.files[file] : reply.text
}

const CART =
  "class Cart:\n    # Slow.\n    @cache\n    def total(self):\n        return 0\n\n    def size(self):\n        return 0\n"

test.each(Object.entries(SAMPLES))(
  "in %s, a method is replaced, emptied of its body's text and removed",
  async (file, text) => {
    const { data }: any = await project({ [file]: text }).call("read_file", { file, symbol: "total" })
    const lines = data.content.split("\n").map((line) => line.replace(/^\d+\|/, ""))
    const indent = /^\s*/.exec(lines[0])?.[0] ?? ""
    const flush = lines.map((line) => line.slice(indent.length)).join("\n")
    const changed = text.replace(/\bsum\b/, "other")
    const bare = flush.replace(/^.*The total.*\n(?:(?:@|#?\[)(?:.*\(\n[^]*?\n\)|.*)\n)?/, "")
    const crlf = (source) => `\ufeff${source.replaceAll("\n", "\r\n")}`

    expect(await edited(file, text, { symbol: "total", new: lines.join("\n") })).toBe(text)
    expect(await edited(file, crlf(text), { symbol: "total", new: flush.replace(/\bsum\b/, "other") })).toBe(
      crlf(changed)
    )
    expect(await edited(file, text, { symbol: "total", new: bare.replace(/\bsum\b/, "other") })).toBe(changed)
    const statement = lines.find((line) => /\bsum\b/.test(line))
    const body = await edited(file, text, { symbol: "total", body: true, insert_after: statement.trim() })
    expect(body).toBe(text.replace(statement, `${statement}\n${statement}`))
    const removed = await edited(file, text, { symbol: "total", new: "" })
    expect(removed.replace(/\n+/g, "\n")).toBe(text.replace(`${lines.join("\n")}\n`, "").replace(/\n+/g, "\n"))
    expect(removed).not.toMatch(/\n\n\n\n|\{\n\n\}|\n\n$/)
  }
)

test.each([
  ["neither", "def total(self):\n    return 1", "    # Slow.\n    @cache\n", "Cart.total: kept @cache"],
  ["a comment", "# Fast.\ndef total(self):\n    return 1", "    # Fast.\n    @cache\n", "kept @cache"],
  ["a decorator", "@property\ndef total(self):\n    return 1", "    # Slow.\n    @property\n", "removed @cache"],
  ["no first indent", "def total(self):\n        return 1", "    # Slow.\n    @cache\n", "kept @cache"],
  ["tabs", "def total(self):\n\treturn 1", "    # Slow.\n    @cache\n", "kept @cache"],
  [
    "a helper above",
    "def help(self): ...\n\ndef total(self):\n    return 1",
    "    def help(self): ...\n\n    # Slow.\n    @cache\n",
    "kept"
  ]
])("a replacement that brings %s", async (_, typed, lead, said) => {
  const { files, text } = await run({ "a.py": CART }, "a.py", [{ symbol: "total", new: typed }])
  expect(files["a.py"]).toBe(
    `class Cart:\n${lead}    def total(self):\n        return 1\n\n    def size(self):\n        return 0\n`
  )
  expect(text).toContain(said)
})

test.each([
  [
    "the whole statement",
    "a.go",
    "package a\n\nvar a = []int{\n\t1,\n}\n",
    { symbol: "a", new: "var a = 2" },
    "package a\n\nvar a = 2\n"
  ],
  [
    "spaces become tabs",
    "a.go",
    "package a\n\nfunc f() {\n\ta()\n}\n",
    { symbol: "f", new: "func f() {\n    if a {\n        b()\n    }\n}" },
    "package a\n\nfunc f() {\n\tif a {\n\t\tb()\n\t}\n}\n"
  ],
  ["no final newline", "a.ts", "const a = 1", { symbol: "a", new: "const a = 2\n" }, "const a = 2"],
  [
    "a decorator on its line",
    "a.ts",
    "class A {\n  @In() a = 1\n}\n",
    { symbol: "a", new: "a = 2" },
    "class A {\n  @In() a = 2\n}\n"
  ],
  [
    "a comma",
    "a.js",
    "const o = {\n  f() {},\n  g() {},\n}\n",
    { symbol: "f", new: "f(a) {}" },
    "const o = {\n  f(a) {},\n  g() {},\n}\n"
  ],
  [
    "overloads",
    "a.py",
    "@overload\ndef f(a: int): ...\n@cache\ndef f(a): ...\n",
    { symbol: "f", new: "def f(): ..." },
    "@cache\ndef f(): ...\n"
  ],
  [
    "a string's inside",
    "a.py",
    "class A:\n    def f(): ...\n",
    { symbol: "f", new: 'def f():\n    return """\nx\n"""' },
    'class A:\n    def f():\n        return """\nx\n"""\n'
  ],
  [
    "an import in its place",
    "a.py",
    "def f():\n    pass\n",
    { symbol: "f", new: "from b import f" },
    "from b import f\n"
  ],
  ["an anchor inside", "a.py", CART, { symbol: "size", old: "return 0", new: "return 9" }, CART.replace(/0\n$/, "9\n")],
  [
    "after a long constant",
    "a.py",
    "A = [\n    1,\n]\nB = 2\n",
    { symbol: "A", insert_after: "C = 3" },
    "A = [\n    1,\n]\nC = 3\nB = 2\n"
  ],
  [
    "a function among constants",
    "a.py",
    "A = 1\nB = 2\n",
    { symbol: "A", insert_after: "def f():\n    pass" },
    "A = 1\n\n\ndef f():\n    pass\n\n\nB = 2\n"
  ],
  [
    "before, above the comment",
    "a.py",
    CART,
    { symbol: "total", insert_before: "def a(self): ..." },
    CART.replace("    # Slow", "    def a(self): ...\n\n    # Slow")
  ],
  [
    "a decorator before",
    "a.py",
    CART,
    { symbol: "size", insert_before: "@property" },
    CART.replace("    def size", "    @property\n    def size")
  ],
  [
    "tight neighbours",
    "a.rs",
    "fn a() {}\nfn b() {}\n",
    { symbol: "a", insert_after: "fn c() {}" },
    "fn a() {}\nfn c() {}\nfn b() {}\n"
  ],
  [
    "a last member",
    "a.ts",
    "enum E {\n  A,\n  B\n}\n",
    { symbol: "E", body: true, insert_after: "C" },
    "enum E {\n  A,\n  B,\n  C\n}\n"
  ],
  [
    "an empty class",
    "a.ts",
    "class A {}\n",
    { symbol: "A", body: true, insert_after: "f() {}" },
    "class A {\n  f() {}\n}\n"
  ],
  [
    "a body below its docstring",
    "a.py",
    'def f():\n    """Doc."""\n    a()\n',
    { symbol: "f", body: true, new: "b()" },
    'def f():\n    """Doc."""\n    b()\n'
  ],
  [
    "a wrapped body",
    "a.js",
    "function f() {\n  a(`\nx`)\n}\n",
    { symbol: "f", body: true, indent: 1, insert_before: "try {", insert_after: "} finally {\n  b()\n}" },
    "function f() {\n  try {\n    a(`\nx`)\n  } finally {\n    b()\n  }\n}\n"
  ],
  ["a section", "a.md", "# A\n\n## B\n\nb\n\n### C\n\n## D\n", { symbol: "B", new: "" }, "# A\n\n## D\n"],
  ["a section's text", "a.md", "# A\n\na\n\n# B\n", { symbol: "A", body: true, new: "  x" }, "# A\n\n  x\n\n# B\n"],
  [
    "a list goes on",
    "a.md",
    "# A\n\n- a\n\n# B\n",
    { symbol: "A", body: true, insert_after: "- b" },
    "# A\n\n- a\n- b\n\n# B\n"
  ],
  [
    "a new section",
    "a.md",
    "# A\n\na\n\n# B\n",
    { symbol: "A", insert_after: "# N\n\nn" },
    "# A\n\na\n\n# N\n\nn\n\n# B\n"
  ]
])("an edit by symbol: %s", async (_, file, text, edit, expected) => {
  expect(await edited(file, text, edit)).toBe(expected)
})

const THREE = "import a\n\n\ndef f(): ...\n\n\ndef g(): ...\n\n\ndef h(): ...\n"

test.each([
  [["f"], "import a\n\n\ndef g(): ...\n\n\ndef h(): ...\n"],
  [["h", "g"], "import a\n\n\ndef f(): ...\n"],
  [["f", "h"], "import a\n\n\ndef g(): ...\n"],
  [["f", "g", "h"], "import a\n"]
])("removing %j leaves no blank lines over, and the reply names them", async (names, expected) => {
  const { files, text } = await run(
    { "a.py": THREE },
    "a.py",
    names.map((symbol) => ({ symbol, new: "" }))
  )
  expect(files["a.py"]).toBe(expected)
  expect(text).toContain(`removed ${names.toSorted().join(", ")}`)
})

test.each([
  ["an anchor", { old: "    def size(self):\n        return 0", new: "" }],
  ["a class without it", { symbol: "Cart", new: "class Cart:\n    def total(self): ..." }],
  ["another name", { symbol: "size", new: "def count(self): ..." }]
])("a symbol that goes through %s is named too", async (_, edit) => {
  expect((await run({ "a.py": CART }, "a.py", [edit])).text).toMatch(/removed Cart\.size$/m)
})

test("an ambiguous anchor's candidates are named by their symbols", async () => {
  expect(await edited("a.py", CART, { old: "        return 0", new: "" })).toContain(
    "lines 5 (Cart.total), 8 (Cart.size)"
  )
})

test.each([
  ["a body sent as the symbol", { symbol: "size", new: "return 1" }, "SUSPECT_CONTENT", "body: true"],
  ["a second declaration", { symbol: "total", insert_after: "def size(self): ..." }, "SUSPECT_CONTENT", "twice"],
  [
    "a sibling typed deeper",
    { symbol: "Cart", insert_after: "    def a(self): ..." },
    "INVALID_ARGUMENT",
    "body: true"
  ],
  ["indent without body", { symbol: "size", indent: 1 }, "INVALID_ARGUMENT", "body: true"],
  ["body without a symbol", { old: "class Cart:", body: true, new: "" }, "INVALID_ARGUMENT", "symbol"],
  ["no action", { symbol: "size" }, "INVALID_ARGUMENT", "new"],
  ["an anchor outside it", { symbol: "size", old: "    @cache", new: "" }, "ANCHOR_NOT_FOUND", "Cart.total"],
  [
    "a move into a function",
    { symbol: "size", move_to: { file: "a.py", after: "    def total(self):" } },
    "INVALID_ARGUMENT",
    '"Cart.total"'
  ],
  ["a move after nothing", { symbol: "size", move_to: { file: "a.py", after: "nope" } }, "ANCHOR_NOT_FOUND", "a.py"]
])("%s is refused", async (_, edit, code, remedy) => {
  const reply = await run({ "a.py": CART }, "a.py", [edit])
  expect([reply.files, codesOf(reply)]).toEqual([{ "a.py": CART }, [code]])
  expect(reply.text).toContain(remedy)
})

test("a method sent for a Rust type is not put among its fields", async () => {
  const text = await edited("a.rs", SAMPLES["a.rs"], { symbol: "Cart", body: true, insert_after: "fn a() {}" })
  expect(text).toContain('{"symbol": "Cart", "line": 10}')
})

test("symbols move to a new file in its source's line endings, and are not called removed", async () => {
  const crlf = (text) => text.replaceAll("\n", "\r\n")
  const edits = ["f", "h"].map((symbol) => ({ symbol, move_to: { file: "b.py" } }))
  const { files, text } = await run({ "a.py": crlf(THREE) }, "a.py", edits)
  expect(files).toEqual({
    "a.py": crlf("import a\n\n\ndef g(): ...\n"),
    "b.py": crlf("def f(): ...\n\n\ndef h(): ...\n")
  })
  expect(text).not.toContain("removed")
})

test.each(["Box.a", "        pass"])("a method moves to another class, after %j", async (after) => {
  const box = "class Box:\n    def a(self):\n        pass\n"
  const { files } = await run({ "a.py": CART, "b.py": box }, "a.py", [
    { symbol: "total", move_to: { file: "b.py", after } }
  ])
  expect(files).toEqual({
    "a.py": "class Cart:\n    def size(self):\n        return 0\n",
    "b.py": `${box}\n    # Slow.\n    @cache\n    def total(self):\n        return 0\n`
  })
})

test("a symbol moves within its file", async () => {
  const moved = await edited("a.py", THREE, { symbol: "h", move_to: { file: "a.py", after: "import a" } })
  expect(moved).toBe("import a\n\n\ndef h(): ...\n\n\ndef f(): ...\n\n\ndef g(): ...\n")
})

test("an edit finds its symbol in the text as it is now, also in a file that the batch makes", async () => {
  const { call, edit, files } = project({ "a.py": THREE })
  await call("read_file", { file: "a.py", outline: true })
  await call("write_file", { file: "a.py", content: "def h(): ...\ndef f(): ...\n" })
  const removal = (file) => ({ op: "replace", file, edits: [{ symbol: "f", new: "" }] })
  await edit(removal("a.py"), { op: "create", file: "b.py", content: "f = 1\ng = 2\n" }, removal("b.py"))
  expect(files()).toEqual({ "a.py": "def h(): ...\n", "b.py": "g = 2\n" })
})

test.each([
  ["A.java", "class A {\n  void f() {}\n}\n"],
  ["a.go", "package a\n\nconst (\n\tf = 1\n)\n"]
])("in %s, a member does not move to the top level", async (file, text) => {
  expect(await edited(file, text, { symbol: "f", move_to: { file } })).toContain("cannot stand at the top level")
})

test("a Go directive stays as a decorator does", async () => {
  const text = "package a\n\n// Old.\n//go:embed a.txt\nvar a string\n"
  expect(await edited("a.go", text, { symbol: "a", new: "// New.\nvar a []byte" })).toBe(
    "package a\n\n// New.\n//go:embed a.txt\nvar a []byte\n"
  )
})

test("a value alone does not replace a variable", async () => {
  expect(await edited("a.ts", "const a = 1\n", { symbol: "a", new: "2" })).toContain("SUSPECT_CONTENT")
  expect(await edited("a.ts", "const a = 1\n", { symbol: "a", new: "const { a } = b" })).toBe("const { a } = b\n")
})

test("a method typed flush left may end in a closing bracket", async () => {
  const typed = "def size(self):\n    return f(\n        1,\n    )"
  expect(await edited("a.py", CART, { symbol: "size", new: typed })).toMatch(/ {8}return f\(\n {12}1,\n {8}\)\n$/)
})

const ENUM = "enum A {\n  X,\n  Y;\n\n  void f() {}\n}\n"

test.each([
  ["a constant after the last", ENUM, { symbol: "Y", insert_after: "Z," }, ENUM.replace("Y;", "Y,\n  Z;")],
  ["a constant before the last", ENUM, { symbol: "Y", insert_before: "Z" }, ENUM.replace("Y;", "Z,\n  Y;")],
  ["the last constant replaced", ENUM, { symbol: "Y", new: "Y(1) // One." }, ENUM.replace("Y;", "Y(1); // One.")],
  ["the last constant removed", ENUM, { symbol: "Y", new: "" }, ENUM.replace(",\n  Y;", ";")],
  [
    "the only constant removed",
    ENUM.replace("  X,\n", ""),
    { symbol: "Y", new: "" },
    "enum A {\n  ;\n  void f() {}\n}\n"
  ],
  [
    "a method after a method",
    ENUM,
    { symbol: "A", body: true, insert_after: "void g() {}" },
    ENUM.replace("{}\n", "{}\n\n  void g() {}\n")
  ],
  ["a first method", "enum A {\n  X,\n  Y\n}\n", { symbol: "A", body: true, insert_after: "void f() {}" }, ENUM]
])("a Java enum keeps its separators: %s", async (_, text, edit, expected) => {
  expect(await edited("A.java", text, edit)).toBe(expected)
})

test.each([
  ["const a = [\n  1 // One.\n]\n", { insert_after: "2" }, "const a = [\n  1, // One.\n  2\n]\n"],
  ["const a = {\n  b: 1,\n}\n", { insert_after: 'c: "//"' }, 'const a = {\n  b: 1,\n  c: "//",\n}\n'],
  ["const a = {\n  b: 1\n}\n", { insert_before: "c: 2" }, "const a = {\n  c: 2,\n  b: 1\n}\n"],
  ["enum a {\n  B\n}\n", { insert_after: "C" }, "enum a {\n  B,\n  C\n}\n"],
  ["const a = memo(() => {\n  b()\n})\n", { insert_after: "c()" }, "const a = memo(() => {\n  b()\n  c()\n})\n"]
])("what is added inside %j gets a comma only in a list", async (text, edit, expected) => {
  expect(await edited("a.ts", text, { symbol: "a", body: true, ...edit })).toBe(expected)
})

test("a semicolon that starts the next line stays there", async () => {
  const text = "const a = 1\n;[1].map(f)\n"
  expect(await edited("a.js", text, { symbol: "a", new: "const a = 2" })).toBe(text.replace("1", "2"))
})

test("a body that brings a docstring replaces the old one", async () => {
  const edit = { symbol: "f", body: true, new: '"""New."""\nb()' }
  expect(await edited("a.py", 'def f():\n    """Old."""\n    a()\n', edit)).toBe('def f():\n    """New."""\n    b()\n')
})

test("an underlined heading is set off from the paragraph above it", async () => {
  const edit = { symbol: "A", insert_after: "N\n===" }
  expect(await edited("a.md", "# A\na\n# B\n", edit)).toBe("# A\na\n\nN\n===\n\n# B\n")
})

test.each([
  ["a.py", "def f():\n    a()\n", "def f(x):\n    b()"],
  ["a.js", "class A {\n  f() {\n    a()\n  }\n}\n", "f() {\n  b()\n}"],
  ["a.ts", "const f = () => {\n  a()\n}\n", "const f = () => {\n  b()\n}"],
  ["a.md", "# f\n\na\n", "# f\n\nb"]
])(
  "in %s, a whole declaration sent as its body is refused, and a use of its name is not",
  async (file, text, typed) => {
    expect(await edited(file, text, { symbol: "f", body: true, new: typed })).toMatch(
      /SUSPECT_CONTENT[^]*leave out body/
    )
    expect(await edited(file, text, { symbol: "f", body: true, new: "f()" })).toBe(
      text.replace(/\ba(?:\(\))?\n/, "f()\n")
    )
  }
)

test.each([
  ["A.java", "class A {\n  public @Nullable A f() {}\n}\n", "public A f() {}", "removed @Nullable"],
  ["a.rb", "private def f\nend\n", "def f\nend", "removed private"],
  ["a.cpp", "template <class T>\nvoid f(T t) {}\n", "void f(int t) {}", "removed template"],
  ["a.py", "@overload\ndef f(a: int): ...\ndef f(a): ...\n", "def f(): ...", "removed its overload signatures"]
])("in %s, the reply names what a replacement dropped", async (file, text, typed, said) => {
  expect((await run({ [file]: text }, file, [{ symbol: "f", new: typed }])).text).toContain(said)
})

test.each([
  ["a.js", "class C {\n  m() {}\n}\n", "C.#m"],
  ["a.js", "function $el() {}\n", "el"],
  ["a.cpp", "struct A {\n  int operator()() {}\n};\n", "A::operator*"]
])("in %s, a name that differs by a sign is another name", async (file, text, symbol) => {
  expect(await edited(file, text, { symbol, new: "" })).toContain("SYMBOL_NOT_FOUND")
})

test.each([
  ["go", "//go:build linux\n\npackage a\n\n", "func f() {}\n"],
  ["php", "<?php\n\ndeclare(strict_types=1);\n\nnamespace A\\B;\n\n", "function f() {}\n"],
  ["java", "package a.b;\n\n", "class f {}\n"],
  ["kt", "package a.b\n\n", "fun f() {}\n"],
  ["cs", "namespace A.B;\n\n", "class f {}\n"]
])("a new .%s file starts as its source does, but not in another folder", async (extension, preamble, code) => {
  const file = `a.${extension}`
  const moveTo = (to) => run({ [file]: preamble + code }, file, [{ symbol: "f", move_to: { file: to } }])
  expect((await moveTo(`b.${extension}`)).files[`b.${extension}`]).toBe(preamble + code)
  expect((await moveTo(`sub/b.${extension}`)).text).toContain("Add a create")
})

test.each([
  ["php", "<?php\n\n", "function f() {}\n", "?>\n"],
  ["rb", "", "def f\nend\n", "__END__\ndata\n"]
])(
  "a symbol that moves to the end of a .%s file stays above the end of its code",
  async (extension, top, code, end) => {
    const sources = { [`a.${extension}`]: top + code, [`b.${extension}`]: `${top}g();\n\n${end}` }
    const { files } = await run(sources, `a.${extension}`, [{ symbol: "f", move_to: { file: `b.${extension}` } }])
    expect(files[`b.${extension}`]).toBe(`${top}g();\n\n${code}\n${end}`)
  }
)

test("an accent may be typed in either of its forms", async () => {
  expect(await edited("a.md", "# Cafe\u0301\n\n# B\n", { symbol: "Caf\u00e9", new: "" })).toBe("# B\n")
})

test.each([
  ["a.go", "package a\n\nconst (\n\tf = 1\n)\n", { new: "const f = 2" }, "Leave out const"],
  ["a.go", "package a\n\ntype f struct{}\n", { body: true, insert_after: "func (f) G() {}" }, "Leave out body"],
  ["a.rs", "struct f {}\n", { body: true, insert_after: "pub fn g() {}" }, "an impl that holds it"],
  ["a.c", "#if A\nint g(int a) {\n#else\nint f(void) {\n#endif\n  return 0;\n}\n", { new: "" }, "no certain extent"],
  ["a.rs", "impl S {\n    fn f(&mut self) {}\n}\n", { move_to: { file: "b.rs" } }, "top level"],
  ["a.py", "class f:\n    def g(self): ...\n", { move_to: { file: "a.py", after: "f.g" } }, "outside it"]
])("in %s, a symbol is not put where it cannot stand", async (file, text, edit, remedy) => {
  expect(await edited(file, text, { symbol: "f", ...edit })).toContain(remedy)
})

test.each([
  "/* (c) 2020 Acme */",
  "// This program is free software; you may\n// pass it on.",
  "// Use is governed by the terms\n// in the LICENSE file."
])("the header %j outlives the first symbol", async (header) => {
  expect(await edited("a.js", `${header}\nfunction f() {}\n`, { symbol: "f", new: "" })).toBe(`${header}\n`)
})

test("a comma is not added to a Python value, or to a comment", async () => {
  expect(await edited("a.py", "a = 1,\n", { symbol: "a", new: "a = 2" })).toBe("a = 2\n")
  const field = "    a: &'a str, // It's borrowed.\n"
  const text = `struct S<'a> {\n${field}}\n`
  expect(await edited("a.rs", text, { symbol: "a", new: field })).toBe(text)
})

test.each([
  ["a.ts", "class A {\n…\n}\n", "  f(\n    a: string\n  ) {}"],
  ["a.ts", "class A {\n…\n}\n", "  f() { return 1 }"],
  ["a.ts", "class A {\n…\n}\n", "  f = (a) => {}"],
  ["a.c", "…\n", "int\nf(void)\n{\n}"],
  ["a.go", "package a\n…\n", "var f int"],
  ["a.md", "…\n# B\n", "f\n==="]
])("in %s, an anchor that removes a symbol names it: %j %j", async (file, frame, old) => {
  expect((await run({ [file]: frame.replace("…", old) }, file, [{ old, new: "" }])).text).toMatch(/removed (?:A\.)?f$/m)
})

test("a Ruby method goes with its Sorbet signature", async () => {
  const text = "class A\n  sig { returns(Integer) }\n  def a\n    1\n  end\n\n  def b\n    2\n  end\nend\n"
  expect(await edited("a.rb", text, { symbol: "a", new: "" })).toBe("class A\n  def b\n    2\n  end\nend\n")
})

test("two inserts after a last item give it one comma", async () => {
  const inserts = ["B", "C"].map((name) => ({ symbol: "A", insert_after: name }))
  expect(await edited("e.ts", "enum E {\n  A\n}\n", ...inserts)).toBe("enum E {\n  A,\n  B,\n  C\n}\n")
})

const DOCUMENTED =
  'class A:\n    x: int = 1  # Small.\n    """The x.\n\n    More.\n    """\n\n    y = 2\n\n    """Not of y."""\n'
const X = '    x: int = 1  # Small.\n    """The x.\n\n    More.\n    """\n'

test.each([
  ["goes with it", { new: "" }, DOCUMENTED.replace(`${X}\n`, "")],
  ["stays when it is replaced", { new: "x = 3" }, DOCUMENTED.replace(": int = 1  # Small.", " = 3")],
  [
    "stays below a new string",
    { new: 'x = """\n"a"\n"""' },
    DOCUMENTED.replace(": int = 1  # Small.", ' = """\n"a"\n"""')
  ],
  ["gives way to a new one", { new: 'x = 3\n"New."' }, DOCUMENTED.replace(X, '    x = 3\n    "New."\n')],
  ["is not parted from it", { insert_after: "z = 0" }, DOCUMENTED.replace(X, `${X}\n    z = 0\n`)],
  ["is no string after a blank line", { symbol: "A.y", new: "" }, DOCUMENTED.replace("    y = 2\n\n", "")]
])("a Python attribute's docstring %s", async (_, edit, after) => {
  expect(await edited("a.py", DOCUMENTED, { symbol: "A.x", ...edit })).toBe(after)
})

test.each(["X = 1", "type X = int"])("the docstring of %s moves with it", async (code) => {
  const { files } = await run({ "a.py": `${code}\n"""Doc."""\nY = 2\n` }, "a.py", [
    { symbol: "X", move_to: { file: "b.py" } }
  ])
  expect(files).toEqual({ "a.py": "Y = 2\n", "b.py": `${code}\n"""Doc."""\n` })
})

test("an attribute's docstring goes with it across a comment", async () => {
  expect(await edited("a.py", 'X = 1\n# Why.\n"""Doc."""\nY = 2\n', { symbol: "X", new: "" })).toBe("Y = 2\n")
})

test.each([
  ["a.py", DOCUMENTED, "A.y", "L10"],
  ["A.java", "class A {\n  /** The a. */\n\n  int a;\n  int b;\n}\n", "A.a", "L2"]
])("in %s, documentation beyond a blank line is named as left behind", async (file, text, symbol, line) => {
  const reply = await run({ [file]: text }, file, [{ symbol, new: "" }])
  expect(reply.text).toContain(`left what may be its documentation, which was at ${line}`)
})

test.each([
  ["const a = g\nfunction f() {}\n(h)()\n", [{ symbol: "f", new: "" }], "const a = g\n;(h)()\n"],
  [
    "const a = {\n}\nconst f = 1;\n// Why.\n[1].map(h)\n",
    [{ symbol: "f", new: "" }],
    "const a = {\n}\n// Why.\n;[1].map(h)\n"
  ],
  ["function f() {}\n(h)()\n", [{ symbol: "f", new: "const f = g" }], "const f = g\n;(h)()\n"],
  [
    "g()\nfunction e() {}\nfunction f() {}\n(h)()\n",
    ["e", "f"].map((symbol) => ({ symbol, new: "" })),
    "g()\n;(h)()\n"
  ],
  ["function e() {}\nfunction f() {}\n(h)()\n", [{ symbol: "f", new: "" }], "function e() {}\n(h)()\n"],
  ["g();\nfunction f() {}\n(h)()\n", [{ symbol: "f", new: "" }], "g();\n(h)()\n"],
  [
    "function f() {\n  [a] = b\n}\n",
    [{ symbol: "f", body: true, insert_before: "g()" }],
    "function f() {\n  g()\n  ;[a] = b\n}\n"
  ],
  ["const a = [\n  [1]\n]\n", [{ symbol: "a", body: true, insert_before: "[0]" }], "const a = [\n  [0],\n  [1]\n]\n"]
])("a line that starts with a bracket stays a statement of its own in %j", async (text, edits, after) => {
  expect(await edited("a.js", text, ...edits)).toBe(after)
})

test.each([
  ["a.js", 'function f() {\n  "use server"\n…  b()\n}\n', "a()", "  a()\n"],
  ["a.js", 'function f() {\n  "use strict";\n…}\n', "a()", "  a()\n"],
  ["a.rs", "fn f() {\n    #![allow(unused)]\n\n…    b();\n}\n", "a();", "    a();\n"]
])("in %s, first lines go below what must stay first in %j", async (file, frame, typed, added) => {
  const edit = { symbol: "f", body: true, insert_before: typed }
  expect(await edited(file, frame.replace("…", ""), edit)).toBe(frame.replace("…", added))
})

test("a line that starts with a bracket gets no semicolon where it is meant to follow on", async () => {
  const edit = { symbol: "f", body: true, indent: 1, insert_before: "if (a)" }
  expect(await edited("a.js", "function f() {\n  (g)\n    (1)\n}\n", edit)).toBe(
    "function f() {\n  if (a)\n    (g)\n      (1)\n}\n"
  )
})

test("a docstring in single quotes replaces the old one", async () => {
  const edit = { symbol: "f", body: true, new: '"New."\nreturn 2' }
  expect(await edited("a.py", 'def f():\n    "Old."\n    return 1\n', edit)).toBe(
    'def f():\n    "New."\n    return 2\n'
  )
})

test.each([
  ["\tA = iota\n\tB\n\tC // Last.\n", { new: "" }, true],
  ["\tA = 1\n\tB = 2\n\tC\n", { new: "" }, true],
  ["\tB = iota\n\tC = iota\n", { insert_after: "X" }, true],
  ["\tA = iota\n\tB\n", { new: "" }, false],
  ["\tB = 2\n\t// No iota here.\n\tC = 3\n", { new: "" }, false]
])("in Go's group %j, %j names the constants that may change: %s", async (group, edit, isNamed) => {
  const reply = await run({ "a.go": `package a\n\nconst (\n${group})\n` }, "a.go", [{ symbol: "B", ...edit }])
  expect([reply.success, reply.text.includes("constants below it may have new values")]).toEqual([true, isNamed])
})

test("a macro above a C++ constructor is not taken with it", async () => {
  const text = "class A {\n  Q_DISABLE_COPY(A)\n  A(int x) {\n    f();\n  }\n};\n"
  expect(codesOf(await run({ "a.cpp": text }, "a.cpp", [{ symbol: "A.A", new: "" }]))).toEqual(["SYMBOL_AMBIGUOUS"])
  expect(await edited("a.cpp", text, { symbol: "A.A", body: true, new: "g();" })).toBe(text.replace("f()", "g()"))
})

test("a constructor is replaced", async () => {
  const text = "class A {\n  A() {}\n}\n"
  expect(await edited("A.java", text, { symbol: "A.A", new: "A(int a) {}" })).toBe(text.replace("()", "(int a)"))
})

test("old typed flush left draws a warning only outside a symbol, or if more than its indent differs", async () => {
  const text = 'class Cart:\n    def total(self):\n        return "none"\n'
  const edit = { old: 'return "none"', new: "return 1" }
  const inSymbol = await run({ "a.py": text }, "a.py", [{ ...edit, symbol: "total" }])
  expect(inSymbol.files["a.py"]).toBe(text.replace('"none"', "1"))
  expect(inSymbol.text).not.toContain("ANCHOR_NORMALIZED")
  const loose = [
    edit,
    { old: '  return "none"', new: "  return 1", symbol: "total" },
    { ...edit, old: "return “none”", symbol: "total" }
  ]
  for (const one of loose) expect((await run({ "a.py": text }, "a.py", [one])).text).toContain("ANCHOR_NORMALIZED")
})

test.each([
  [{ symbol: "f", insert_before: "\n\n" }, "x = 1\n\n\ndef f():\n    a()\ny = 2\n"],
  [{ symbol: "f", insert_after: "\n" }, "x = 1\ndef f():\n    a()\n\ny = 2\n"],
  [{ symbol: "f", insert_before: "\n# Part two.\n\n" }, "x = 1\n\n# Part two.\n\ndef f():\n    a()\ny = 2\n"],
  [{ symbol: "y", insert_after: "\nz = 3" }, "x = 1\ndef f():\n    a()\ny = 2\n\nz = 3\n"],
  [{ symbol: "f", body: true, insert_before: "\n" }, "x = 1\ndef f():\n\n    a()\ny = 2\n"],
  [
    { symbol: "f", body: true, insert_before: "b()\n\n", insert_after: "\nc()" },
    "x = 1\ndef f():\n    b()\n\n    a()\n\n    c()\ny = 2\n"
  ],
  [{ symbol: "f", old: "a()", insert_after: "\n" }, "x = 1\ndef f():\n    a()\n\ny = 2\n"],
  [{ old: "y = 2", insert_before: "\n\n" }, "x = 1\ndef f():\n    a()\n\n\ny = 2\n"]
])("the blank lines of %j are written", async (edit, after) => {
  expect(await edited("a.py", "x = 1\ndef f():\n    a()\ny = 2\n", edit)).toBe(after)
})
