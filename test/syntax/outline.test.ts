import { expect, test } from "vitest"
import { codesOf, project } from "../support/memory.ts"
import { SAMPLES } from "./samples.ts"

const read = (file, text, args): Promise<any> => project({ [file]: text }).call("read_file", { file, ...args })
const listing = ({ data }) => data.symbols.map(({ name, line, end_line }) => `${name} ${line}-${end_line}`).join(", ")
const extent = async (file, text, symbol, line?) => {
  const reply = await read(file, text, { symbol, line })
  return reply.success ? `${reply.data.showing.start}-${reply.data.showing.end}` : codesOf(reply)[0]
}

const OUTLINES = {
  "a.py":
    "RATE 3-3, low 4-4, high 4-4, Cart 7-32, Cart.items 11-11, Cart.total 13-19, Cart.get 21-28, Cart.get.inner 26-27, Cart.Line 30-32, Cart.Line.price 31-32, Id 36-36",
  "a.js":
    "Cart 2-14, Cart.#items 3-3, Cart.total 5-9, Cart.size 11-13, handlers 16-19, handlers.open 17-17, handlers.close 18-18, Cart.clear 21-21, default 23-23",
  "a.ts":
    "Cart 1-14, Cart.name 5-5, Cart.total 7-11, Cart.size 13-13, parse 16-21, Line 23-25, Line.price 24-24, Shop.Front 27-29, Shop.Front.open 28-28, Kind 31-34, Kind.A 32-32, Kind.B 33-33, Id 36-36",
  "a.tsx": "Cart 1-6, Cart.total 2-5, View 8-10",
  "a.go": "Cart 3-6, Cart.items 5-5, A 9-10, B 11-11, rate 14-16, Cart.total 18-21, Sizer 23-25, Sizer.Size 24-24",
  "a.rs":
    "Cart 2-8, Cart.items 7-7, Cart 10-16, Cart.total 11-15, Cart 18-20, Cart.fmt 19-19, tests 22-28, tests.N 23-23, tests.m 25-27",
  "A.java":
    "Cart 4-19, Cart.size 5-5, Cart.Cart 7-7, Cart.total 9-13, Cart.Kind 15-18, Cart.Kind.A 16-16, Cart.Kind.B 17-17",
  "a.c": "RATE 1-1, cart_t 3-5, cart_t.size 4-4, hook 7-7, total 9-15",
  "a.cpp":
    "shop 1-23, shop.Cart 3-18, shop.Cart.~Cart 6-6, shop.Cart.total 8-12, shop.Cart.operator== 14-14, shop.Cart.size 17-17, shop.Cart.~Cart 20-21",
  "A.cs": "Shop 1-16, Shop.Cart 3-15, Shop.Cart.size 5-5, Shop.Cart.Size 7-7, Shop.Cart.total 9-14",
  "a.kt": "Cart 1-15, Cart.size 2-3, Cart.total 5-10, Cart.companion 12-14, Cart.companion.empty 13-13, shout 17-17",
  "a.swift": "Cart 1-7, Cart.size 2-4, Cart.init 6-6, Cart 9-16, Cart.total 10-15, Kind 18-20, Kind.a 19-19",
  "a.rb":
    "Shop 2-18, Shop.Cart 3-17, Shop.Cart.HELP 4-6, Shop.Cart.total 8-11, Shop.Cart.empty 13-13, Shop.Cart.empty? 15-16",
  "a.php": "Cart 4-15, Cart.RATE 6-6, Cart.$items 7-7, Cart.total 9-14, make 17-17"
}

test.each(Object.entries(SAMPLES))("the outline of %s, also with CRLF and a BOM", async (file, text) => {
  const reply = await read(file, text, { outline: true })
  expect(listing(reply)).toBe(OUTLINES[file])
  expect(reply.text).not.toMatch(/\bsum|local|could not read/)
  expect(listing(await read(file, `\ufeff${text.replaceAll("\n", "\r\n")}`, { outline: true }))).toBe(OUTLINES[file])
})

test("an outline is nested signatures, and one symbol's can be asked for", async () => {
  const { data } = await read("a.py", SAMPLES["a.py"], { outline: true, symbol: "Cart" })
  expect(data.content.split("\n")).toEqual([
    "7-32 class Cart",
    "  11 items: list",
    "  13-19 async def total(self)",
    "  21-28 def get(self, a) (+2 overloads)",
    "    26-27 def inner()",
    "  30-32 class Line",
    "    31-32 def price(self)"
  ])
})

test("a long outline says where to go on", async () => {
  const text = Array.from({ length: 9 }, (_, at) => `def f${at}(): pass\n`).join("")
  const first = await read("a.py", text, { outline: true, max_chars: 40 })
  expect(first.text).toContain("go on with start_line 4")
  expect((await read("a.py", text, { outline: true, start_line: 4 })).data.content).toMatch(/^4 def f3\(\)/)
})

test("each of several files takes its own outline or symbol", async () => {
  const files = [
    { file: "a.go", symbol: "total" },
    { file: "a.rs", outline: true },
    { file: "a.py", symbol: "nope" }
  ]
  const { data }: any = await project(SAMPLES).call("read_file", { files })
  expect(data.files[0].content).toMatch(/^18\|\/\/ The total/)
  expect(data.files[1].symbols[0]).toEqual({ name: "Cart", kind: "struct", line: 2, end_line: 8 })
  expect(data.files[2].diagnostics[0].code).toBe("SYMBOL_NOT_FOUND")
})

test.each([
  ["a.rs", "Cart", "2-8"],
  ["a.rs", "Cart::total", "11-15"],
  ["a.rs", "impl Cart", "SYMBOL_AMBIGUOUS"],
  ["a.rs", "impl<T> fmt::Display for &Cart<T>", "18-20"],
  ["a.go", "(*Cart).total", "18-21"],
  ["a.rb", "Cart#total", "8-11"],
  ["a.php", "Cart::items", "7-7"],
  ["a.kt", "Cart.empty", "13-13"],
  ["a.c", "cart", "3-5"],
  ["A.java", "Cart", "4-19"],
  ["a.js", "total.local", "7-7"],
  ["a.py", "Line.price", "31-32"],
  ["a.py", "low", "INVALID_ARGUMENT"],
  ["a.py", "otal", "SYMBOL_NOT_FOUND"]
])("in %s, %s is %s", async (file, symbol, expected) => {
  expect(await extent(file, SAMPLES[file], symbol)).toBe(expected)
})

test("the selectors of an ambiguous name work as printed", async () => {
  const text = "class A {\n  void f(int a) {}\n  void f(long a) {}\n}\nclass B {\n  void f() {}\n}\n"
  const reply = await read("A.java", text, { symbol: "f" })
  const selectors = reply.text.match(/\{"symbol".*?\}/g).map((printed) => JSON.parse(printed))
  expect(selectors).toEqual([{ symbol: "A.f", line: 2 }, { symbol: "A.f", line: 3 }, { symbol: "B.f" }])
  const extents = await Promise.all(selectors.map(({ symbol, line }) => extent("A.java", text, symbol, line)))
  expect(extents).toEqual(["2-2", "3-3", "6-6"])
})

test("a missing symbol gets the nearest names, and a file of another kind the reason", async () => {
  expect((await read("a.py", SAMPLES["a.py"], { symbol: "Box.totl" })).text).toContain('"Cart.total"')
  expect((await read("a.txt", "a\n", { outline: true })).text).toContain("have symbols")
})

test.each([
  ["a.py", "# Copyright 2020 Someone\n# Use it freely.\ndef f(): pass\n", "3-3"],
  ["a.py", "#!/bin/python\n# About f.\ndef f(): pass\n", "2-3"],
  ["a.py", "def e():\n    pass\n    # The end of e.\ndef f(): pass\n", "4-4"],
  ["a.py", "x = 1  # About x.\ndef f(): pass\n# About what follows.\n", "2-2"],
  ["a.ts", "// SPDX-License-Identifier: MIT\n/** About f. */\nfunction f() {}\n", "2-3"],
  ["a.ts", "// Checks the licence key.\nfunction f() {} // Done.\n", "1-2"],
  ["a.ts", "// Apart.\n\nfunction f() {}\n", "3-3"],
  ["a.rs", "/// Still about f.\n\n#[test]\n\nfn f() {}\n", "1-5"],
  ["a.ts", "const f = 1,\n  g = 2\n", "INVALID_ARGUMENT"],
  ["a.ts", "g(); function f() {}\n", "INVALID_ARGUMENT"]
])("in %s %j, f is %s", async (file, text, expected) => {
  expect(await extent(file, text, "f")).toBe(expected)
})

test.each([
  ["a missing brace", "a.ts", "function e() {\n}\nfunction f() {\n  if (a) {\n}\nfunction g() {\n}\n"],
  ["an extra brace", "a.rs", "fn e() {\n}\nfn f() {\n    a();\n    }\n    b();\n}\n"],
  ["a missing brace", "a.go", "package a\nfunc e() {\n}\nfunc f() {\n\tif a {\n}\nfunc g() {\n}\n"],
  [
    "a missing brace",
    "A.java",
    "class A {\n  void e() {\n  }\n  void f() {\n    if (a) {\n  }\n  void g() {\n  }\n}\n"
  ],
  ["an open bracket", "a.py", "def e():\n    pass\ndef f():\n    a = (1,\ndef g():\n    b = 2)\n"]
])("%s in %s leaves that symbol in doubt, but not the one above", async (_, file, text) => {
  expect(await extent(file, text, "f")).toMatch(/^SYMBOL_/)
  expect(await extent(file, text, "e")).toMatch(/^\d-\d$/)
})

test("an error wholly inside a declaration is no doubt", async () => {
  const text = "interface A<in T, out U> {\n  a: T\n}\nfunction f() {\n  a = = 1\n}\n"
  expect([await extent("a.ts", text, "A"), await extent("a.ts", text, "f")]).toEqual(["1-3", "4-6"])
})

test("Markdown headings are symbols, but not those in code, comments or front matter", async () => {
  const text =
    "---\ntitle: a\n---\n# Guide\n\n## v1.2 ##\n\n````sh\n# no\n```\n````\n<!--\n# no\n-->\n\n### Deep\n\n- a\n---\n\nUse\n---\ntext\n\n"
  expect(listing(await read("a.md", text, { outline: true }))).toBe("Guide 4-23, v1.2 6-19, Deep 16-19, Use 21-23")
  const names = ["v1.2", "## Use", "Guide.Use", "2"]
  expect(await Promise.all(names.map((name) => extent("a.md", text, name)))).toEqual([
    "6-19",
    "21-23",
    "21-23",
    "SYMBOL_NOT_FOUND"
  ])
})

test.each([
  ["plain functions", "", "", 1500],
  ["functions in a string", "const s = `\n", "`\n", 1],
  ["functions in a comment", "/*\n", "*/\n", 0],
  ["functions in a namespace without indents", "namespace N {\n", "}\n", 1501]
])("a long file of %s is read as a whole", async (_, above, below, count) => {
  const functions = Array.from({ length: 1500 }, (_, at) => `function f${at}() {\n  return "é"\n}\n`).join("\n")
  const { data } = await read("a.ts", above + functions + below, { outline: true })
  expect(data.symbols).toHaveLength(count)
  if (count >= 1500)
    expect(data.symbols.at(-1)).toMatchObject({ name: above ? "N.f1499" : "f1499", line: above ? 5998 : 5997 })
})

test.each([
  ["a longer body", "    a()\n    function inner() {}\n"],
  ["a method that is cut in two", "  }\n  extra() {\n"],
  ["a class that is cut in two", "  }\n}\nclass B {\n  extra() {\n"],
  ["an open comment", "    /*\n"],
  ["an open block", "    if (a) {\n"]
])("after %s in a long class, the outline is that of a fresh parse", async (_, added) => {
  const methods = Array.from({ length: 700 }, (_, at) => `  /** Doc. */\n  m${at}() {\n    return ${at}\n  }\n`)
  const text = `export class A {\n${methods.join("\n")}}\n`
  const changed = text.replace("    return 350\n", `${added}    return 350\n`)
  const outline = async (content) => (await read("a.ts", content, { outline: true })).data.symbols
  await outline(text)
  const symbols = await outline(changed)
  // A change outside every function allows no shortcut.
  expect(symbols).toEqual(await outline(`${changed}\n`))
  expect(symbols).not.toEqual(await outline(text))
})

test("a bracket left open in a function without braces is not judged from that function alone", async () => {
  const methods = Array.from({ length: 1500 }, (_, at) => `  def m${at}() = ${at}\n`)
  const text = `class A\n${methods.join("")}end\n`
  const changed = text.replace("= 700\n", "= 7{00\n")
  const outline = async (content) => (await read("a.rb", content, { outline: true })).data.symbols
  await outline(text)
  const symbols = await outline(changed)
  expect(symbols).toEqual(await outline(changed.replace("class A", "class  A")))
})

test("a long file is not cut inside a comment", async () => {
  const code = Array.from({ length: 1800 }, (_, at) => `fn f${at}() {\n    g()\n}\n\n`).join("")
  expect(listing(await read("a.rs", `fn a() {}\n/*\n${code}// */\n`, { outline: true }))).toBe("a 1-1")
})
