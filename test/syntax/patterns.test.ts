import { describe, expect, test } from "vitest"
import { codesOf, project } from "../support/memory.ts"
import { workspaceOf } from "../support/workspace.ts"

const rewrite = (file, old, typed, more = {}) => ({
  op: "substitute",
  file,
  old,
  new: typed,
  is_pattern: true,
  expected_count: -1,
  ...more
})

async function expectRewrite(file, old, typed, before, after) {
  const { edit, files } = project({ [file]: before })
  const { success, text } = await edit(rewrite(file, old, typed))
  expect(success, text).toBe(true)
  expect(files()[file]).toBe(after)
}

describe("every language keeps precedence, and leaves comments and strings", () => {
  test.each([
    ["a.js", "…;"],
    ["a.jsx", "…;"],
    ["a.ts", "…;"],
    ["a.tsx", "…;"],
    ["a.py", "…"],
    ["a.go", "package a\nfunc f() {\n\t…\n}"],
    ["a.rs", "fn f() { …; }"],
    ["A.java", "class A { void f() { …; } }"],
    ["a.c", "void f() { …; }"],
    ["a.cpp", "void f() { …; }"],
    ["a.cs", "class A { void F() { …; } }"],
    ["a.kt", "fun f() { … }"],
    ["a.swift", "func f() { … }"],
    ["a.rb", "…"],
    ["a.php", "<?php …;"]
  ])("%s", async (file, frame) => {
    const comment = /py|rb/.test(file) ? "#" : "//"
    const source = (...values) => `${frame.replace("…", `g("é twice(a)", ${values.join(", ")})`)} ${comment} twice(a)\n`
    const before = source("twice(a + b)", "twice(a * b)", "c / twice(a)", "c + twice(a)", "twice(twice(a - 1) + 1)")
    const after = source("(a + b) * 2", "a * b * 2", "c / (a * 2)", "c + a * 2", "((a - 1) * 2 + 1) * 2")
    await expectRewrite(file, "twice($A)", "$A * 2", before, after)
    const { call } = project({ [file]: before })
    expect((await call("search_files", { pattern: "twice($A)", is_pattern: true })).data.total).toBe(6)
  })
})

test.each([
  // Parentheses
  [
    "a.js",
    "len($A)",
    "$A.length",
    "n = len(a + b) + len(c.d()) + len(1)\n",
    "n = (a + b).length + c.d().length + (1).length\n"
  ],
  ["a.js", "id($A)", "$A", "f = () => id({ a: 1 })\nx = -id(-y)\n", "f = () => ({ a: 1 })\nx = -(-y)\n"],
  [
    "a.js",
    "none($A)",
    "$A == null",
    "if (!none(a) && none(b)) f(none(c))\n",
    "if (!(a == null) && b == null) f(c == null)\n"
  ],
  ["a.js", "get($A)", "await $A", "x = get(a).b\n", "x = (await a).b\n"],
  ["a.js", "len($A)", "$A.length", "s = `${len(a || b)} len(c)`\n", "s = `${(a || b).length} len(c)`\n"],
  ["a.ts", "Array<$T>", "$T[]", "let a: Array<x | y>, b: Array<Array<z>>\n", "let a: (x | y)[], b: z[][]\n"],
  ["a.py", "bad($A)", "not $A", "x = bad(a or b) and bad(c == d) == e\n", "x = not (a or b) and (not (c == d)) == e\n"],
  ["a.py", "id($A)", "$A", "x = id(a +\n  b)\n", "x = (a +\n  b)\n"],
  ["a.py", "return $A", "return f($A)", "def g():\n  return a, b\n", "def g():\n  return f((a, b))\n"],
  [
    "a.rs",
    "len($A)",
    "$A.len()",
    "fn f() { len(&a); len(b?); len(*c); }\n",
    "fn f() { (&a).len(); b?.len(); (*c).len(); }\n"
  ],
  [
    "A.java",
    "len($A)",
    "$A.size()",
    "class A { int n = len((List) a); }\n",
    "class A { int n = ((List) a).size(); }\n"
  ],
  ["a.ts", "!$A", "$A ? p : q", "x = !def || b\n", "x = (def ? p : q) || b\n"],
  ["a.kt", "f($A)", "a shl $A", "val x = f(b or c)\n", "val x = a shl (b or c)\n"],
  [
    "a.swift",
    "f($A)",
    "g($A)",
    "let x = !f(1) && a * f(2) + f(f(3)).b > 0\n",
    "let x = !g(1) && a * g(2) + g(g(3)).b > 0\n"
  ],
  [
    "a.js",
    "if ($C) { $$$B }",
    "if (!$C) { $$$B }",
    "if (a || b) { c() }\nif (d) {}\n",
    "if (!(a || b)) { c() }\nif (!d) {}\n"
  ],
  ["a.ts", "$A === $B", "eq($A, $B)", "x = a !== b && c[k]!.d === e!\n", "x = a !== b && eq(c[k]!.d, e!)\n"],
  ["a.ts", "f($A)", "$A + 1", "x = f(a)!.b\n", "x = (a + 1)!.b\n"],
  // Patterns that need a context
  [
    "a.go",
    "fmt.Println($A)",
    "log.Print($A)",
    "package a\nfunc f() { fmt.Println(1) }\n",
    "package a\nfunc f() { log.Print(1) }\n"
  ],
  ["a.go", "interface{}", "any", "package a\nvar a map[string]interface{}\n", "package a\nvar a map[string]any\n"],
  ["a.c", "free($A);", "drop(&$A);", "void f() { free(p); }\n", "void f() { drop(&p); }\n"],
  ["a.php", "$_GET[$K]", "query($K)", "<?php f($_GET['a'], $_POST['b']);\n", "<?php f(query('a'), $_POST['b']);\n"],
  ["a.py", "verify=$A", "check=$A", "f(a, verify=True)\n", "f(a, check=True)\n"],
  // Lists
  ["a.js", "f($A, $$$R)", "g($$$R, $A)", "f(1); f(1, 2, 3); f(1, 2,)\n", "g(1); g(2, 3, 1); g(2, 1)\n"],
  ["a.js", "f($$$R, $A)", "g($A, $$$R)", "f(1); f(1, 2, 3)\n", "g(1); g(3, 1, 2)\n"],
  ["a.py", "f($$$A, k=$V, $$$B)", "f($$$A, $$$B)", "f(k=1)\nf(a, k=1)\nf(k=1, b=2)\n", "f()\nf(a)\nf(b=2)\n"],
  ["a.js", "f($$$A)", "g($$$A)", "f(\n  a, // one\n  b // two\n)\n", "g(\n  a, // one\n  b // two\n)\n"],
  ["a.py", "f($$$A)", "g(x, $$$A)", "if a:\n  f(\n    a,\n    b,\n  )\n", "if a:\n  g(\n    x,\n    a,\n    b,\n  )\n"],
  ["a.js", "f($$$A)", "g($$$A, z)", "f(\n  a, // one\n)\n", "g(\n  a, // one\n  z,\n)\n"],
  [
    "a.ts",
    "f($$$A)",
    'f($$$A, h(")"))',
    "\tf(\r\n\t\ta,\r\n\t\tb\r\n\t)\r\n",
    '\tf(\r\n\t\ta,\r\n\t\tb,\r\n\t\th(")")\r\n\t)\r\n'
  ],
  ["a.py", "f($$$A)", "f($$$A, k=1)", "f(\n    a,\n    b,\n)\n", "f(\n    a,\n    b,\n    k=1,\n)\n"],
  ["a.py", "f($$$A)", "f($$$A, k=1)", "f(\n    a, b\n)\n", "f(\n    a, b, k=1\n)\n"],
  ["a.js", "f($$$A)", "g($$$A, z)", "f(a // one\n)\nf(/* none */)\n", "g(a, // one\nz\n)\ng(/* none */ z)\n"],
  ["a.js", "f($_, $A)", "g($A)", "f(1, 2)\n", "g(2)\n"],
  ["a.js", "$A && $A.b", "$A?.b", "x = a.c && a.c.b; y = a && c.b\n", "x = a.c?.b; y = a && c.b\n"],
  // Layout
  [
    "a.py",
    "if $C:\n    $$$B",
    "if $C:\n    with lock:\n        $$$B",
    'def f():\r\n\tif a:\r\n\t\tx = """\r\n\t\t"""\r\n\r\n\t\t# why\r\n\t\ty()\r\n',
    'def f():\r\n\tif a:\r\n\t\twith lock:\r\n\t\t\tx = """\r\n\t\t"""\r\n\r\n\t\t\t# why\r\n\t\t\ty()\r\n'
  ],
  [
    "a.py",
    "with lock:\n  $$$B",
    "$$$B",
    "def f():\n    with lock:\n        a()\n        if b:\n            c()\n",
    "def f():\n    a()\n    if b:\n        c()\n"
  ],
  ["a.py", "f($A)", 'g($A, """\n a\n""")', "if x:\n    f(1)\n", 'if x:\n    g(1, """\n a\n""")\n'],
  ["a.js", "f($A)", "g($A)", "\ufefff(\n  {\n    a: `\n  b`\n  }\n)", "\ufeffg(\n  {\n    a: `\n  b`\n  }\n)"],
  [
    "a.rs",
    "$A.unwrap()",
    '$A.expect("no")',
    "fn f() {\n    a.b()\n        // why\n        .unwrap();\n}\n",
    'fn f() {\n    a.b()\n        // why\n        .expect("no");\n}\n'
  ],
  ["a.js", "var $A = $B", "let $A = $B", "var a = 1;\nvar b = 2\n", "let a = 1;\nlet b = 2\n"],
  ["a.js", "log($$$A)", "", "function f() {\n  log(1);\n  g()\n  log(2)\n}\n", "function f() {\n  g()\n}\n"],
  ["a.js", "f($A)", "open();\nf($A)", "if (a) {\n  f(1);\n}\n", "if (a) {\n  open();\n  f(1);\n}\n"],
  ["a.js", 'f("$A")', 'g("$A: $$")', 'f("a + b")\n', 'g("a + b: $$")\n'],
  ["a.js", "f(f($A))", "g($A)", "f(f(f(f(f(1)))))\n", "g(g(f(1)))\n"]
])("%s: %j to %j", expectRewrite)

test("a pattern rewritten to itself changes no byte", async () => {
  const before = "f( a,/* c */\n\n   f(b,c), )\n"
  const { edit, files } = project({ "a.js": before })
  const result = await edit(rewrite("a.js", "f($A, $B)", "f($A, $B)\n", { expected_count: 2 }))
  expect([result.success, codesOf(result), files()]).toEqual([true, ["NO_CHANGE"], { "a.js": before }])
})

test.each([
  ["a.js", "f($A)", "g($A, $B)", "f(1)", "$B, which old does not bind"],
  ["a.js", "f($$$A)", "g($A)", "f(1)", "Use only $$$A"],
  ["a.js", "f($$$)", "g($$$)", "f(1)", "bind nothing"],
  ["a.js", "f($A", "g($A)", "f(1)", "does not parse"],
  ["a.js", "f($A) +", "g($A)", "f(1)", "does not parse"],
  ["a.js", "f($A $B)", "g($A)", "f(1)", "does not parse"],
  ["a.js", "f($A); g()", "g($A)", "f(1); g()", "does not parse as one piece"],
  ["a.js", "// f", "", "// f", "does not parse"],
  ["a.js", "$A", "g($A)", "f(1)", "no code but variables"],
  ["a.js", "f($A)", "g($A", "f(1)", "brackets of new"],
  ["a.js", "f($A, $B)", "g($B)", "\nf(1, // why\n 2)", "line 2, the rewrite would drop a comment: // why"],
  ["a.py", "f($A, $B)", "g($A)", "f(1, [2, # why\n 3])", "drop a comment"],
  ["a.js", "f($A)", "a(); b($A)", "if (x)\n  f(1);", "cannot become several"],
  ["a.py", "f($A)", "a()\nb($A)", "if x: f(1)\n", "cannot become several"],
  ["a.js", "f($A)", "", "x = [f(1)]", "cannot be removed"],
  ["a.js", "len($A)", "$A.length", "x = [len(...a)]", "✗"],
  ["a.js", "f($A)", "g($A)", "// f(1)\nf(1, 2)", "Comments and strings never match"],
  ["a.js", "f($A)", "g($A, $A)", `${"f(".repeat(40)}1${")".repeat(40)}`, "nested 40 deep"],
  ["a.js", "each($A)", "$A.map(f)", "x = y\neach([1])", "would not stay one node"],
  ["a.js", 'f("$A")', "g(`$A`)", 'f("${a}")', "would read as its own"],
  ["a.js", 'f("$A")', "g('$A')", `f("a' + b + 'c")`, "would read as its own"],
  ["a.py", "str($A)", 'f"{$A}"', 'x = str(d["k"])\n', "would read as its own"],
  ["a.py", "f($A)", "if $A: k()", "f(x); g()\n", "not a statement of a block"],
  ["a.js", "$A.f($B)", "f($A, $B)", "a?.b.f(1)", "skips the rest of the match"],
  ["a.ts", "$A.length", "size($A)", "x = a?.b\n  .length", "skips the rest of the match"],
  ["a.txt", "f($A)", "g($A)", "f(1)", "Patterns work only in"]
])("%s: %j to %j is refused", async (file, old, typed, before, reason) => {
  const { success, text } = await project({ [file]: before }).edit(rewrite(file, old, typed))
  expect(text).toContain(reason)
  expect(success).toBe(false)
})

test.each([
  ["a.js", "function $F() { $$$B }", "async function f() { a }", "a.js:1 (async)"],
  ["a.js", "if ($A) $B", "if (a) b()\nelse c()", "a.js:2 (else)"],
  ["a.js", "var $A = $B", "var a = 1, b = 2", "a.js:1 (,)"],
  ["a.py", "if $A:\n  $$$B", "if a:\n  b\nelse:\n  c\n", "a.py:3 (else)"],
  ["a.py", "x[$A]", "x[1,]", "a.py:1 (,])"],
  ["a.rs", "dbg!($A)", "fn f() {\n dbg!(a + b); }", "in a macro or in code that does not parse: a.rs:2"],
  ["a.rb", "f($A)", "f(1) { x }", "a.rb:1 ({)"],
  ["a.rs", "$A.unwrap()", "fn f() {\n assert!(a.unwrap()); }", "in a macro or in code that does not parse: a.rs:2"]
])("%s: what %j would lose or cannot see is named, not matched", async (file, pattern, before, named) => {
  const { data, text } = await project({ [file]: before }).call("search_files", { pattern, is_pattern: true })
  expect(data.total).toBe(0)
  expect(text).toContain(named)
})

test("a search and a substitute agree across languages, and name the files that they cannot read", async () => {
  const tree = { "a.py": "old(old(1))\n", "b/b.ts": "x\nold(2) // old(3)\n", "c.md": "old(4)\n", "d.md": "older\n" }
  const { call, batchEdit, files } = await workspaceOf(tree)
  const found = await call("search_files", { pattern: "old($A)", is_pattern: true })
  expect(found.data.total).toBe(3)
  expect(found.data.matches.map(({ file, line }) => `${file}:${line}`)).toEqual(["a.py:1", "b/b.ts:2"])
  const send = (count) =>
    batchEdit({
      lint: false,
      operations: [rewrite(undefined, "old($A)", "fresh($A)", { include: ["*"], expected_count: count })]
    })
  expect((await send(2)).text).toContain("Found 3 matches, expected 2")
  for (const { text } of [found, await send(3)]) expect(text).toContain("no language that has patterns: c.md.")
  expect(files()).toEqual({ ...tree, "a.py": "fresh(fresh(1))\n", "b/b.ts": "x\nfresh(2) // old(3)\n" })
})

describe("parentheses are added where the grammar is more lenient than the language", () => {
  test.each([
    ["a.c", "void f() { x = …; }", "$A->n", ["(T)a", "((T)a)->n"], ["(a)", "(a)->n"]],
    ["a.cs", "class A { int x = …; }", "$A.N", ["(T)a", "((T)a).N"]],
    ["a.rs", "fn f() { x = …; }", "$A.n()", ["a as u8", "(a as u8).n()"]],
    ["a.rs", "fn f() { x = …; }", "$A < z", ["a as u8", "(a as u8) < z"], ["a == b", "(a == b) < z"]],
    ["a.rs", "fn f() { x = …; }", "$A(1)", ["a.b", "(a.b)(1)"], ["a::b", "a::b(1)"]],
    ["a.rs", "fn f() { x = …; }", "$A?", ["a as T<U>", "(a as T<U>)?"], ["a..", "(a..)?"]],
    ["a.rs", "fn f() { x = …; }", "$A - z", ["return", "(return) - z"], ["a..", "(a..) - z"], ["a", "a - z"]],
    ["a.rs", "fn f() { x = …; }", "$A.n()", ["1.", "(1.).n()"], ["1.5", "1.5.n()"]],
    ["a.rs", "fn f() { if let P = … {} }", "$A", ["a && b", "(a && b)"], ["S { a }", "(S { a })"], ["a", "a"]],
    ["a.rs", "fn f() { let P = … else { return }; }", "$A", ["unsafe { a }", "(unsafe { a })"]],
    ["A.java", "class A { int x = …; }", "z + $A", ["a = b", "z + (a = b)"], ["a += b", "z + (a += b)"]],
    ["A.java", "class A { int x = …; }", "(int) $A", ["a = b", "(int) (a = b)"]],
    ["A.java", "class A { U x = …; }", "(U) $A", ["++a", "(U) (++a)"]],
    ["a.rs", "fn f() { …; }", "$A - z", ["m! {}", "(m! {}) - z"]],
    ["a.go", "package a\nvar x = …", "z<$A", ["-a", "z<(-a)"]],
    ["A.java", "class A { int x = …; }", "z ? 1 : $A", ["a = b", "z ? 1 : (a = b)"]],
    ["a.c", "void f() { x = …; }", "z/$A", ["*p", "z/(*p)"]],
    ["a.py", "x = …", "0 < $A > z", ["a or b", "0 < (a or b) > z"]],
    ["a.py", "async def f(): x = …", "await $A", ["a ** b", "await (a ** b)"]],
    ["a.py", "x = …", 'f"{$A}"', ["{a}", 'f"{({a})}"'], ["a := b", 'f"{(a := b)}"'], ["a + b", 'f"{a + b}"']],
    ["a.ts", "x = …;", "z * $A", ["a += b", "z * (a += b)"], ["() => a", "z * (() => a)"]],
    ["a.ts", "x = …;", "$A ** 2", ["-a", "(-a) ** 2"], ["--a", "--a ** 2"]],
    ["a.ts", "x = …;", "$A ?? z", ["a || b", "(a || b) ?? z"]],
    ["a.ts", "x = …;", "$A as T", ["a || b", "(a || b) as T"]],
    ["a.ts", "x = …;", "z && $A", ["a = b", "z && (a = b)"], ["() => a", "z && (() => a)"]],
    ["a.py", "x = …", "$A", ["y := 1", "(y := 1)"]],
    ["a.py", "x = …", "z or $A", ["lambda: 1", "z or (lambda: 1)"], ["not a", "z or not a"]],
    ["a.php", "<?php $x = …;", "$A", ["$a and $b", "($a and $b)"]],
    ["a.php", "<?php $x = …;", "$A->n()", ["new A()", "(new A())->n()"]],
    ["a.go", "package a\nvar x = …", "-$A", ["-a", "-(-a)"]],
    ["a.swift", "let x = …", "!$A", ["a && b", "!(a && b)"]]
  ])("%s: %s with %s", async (file, frame, typed, ...pairs) => {
    const source = (expressions) => expressions.map((code) => `${frame.replace("…", () => code)}\n`).join("")
    const before = source(pairs.map(([code]) => `w(${code})`))
    await expectRewrite(file, "w($A)", typed, before, source(pairs.map(([, code]) => code)))
  })

  test("a method that was called stays a method", async () => {
    await expectRewrite("a.rs", "$F(1)", "$F(2)", "fn f() { a.b(1); }\n", "fn f() { a.b(2); }\n")
  })

  test.each([
    ["a.js", "if (a) f(x); else g()", "if (b) f($A)"],
    ["A.java", "if (a) f(x); else g();", "if (b) f($A)"],
    ["A.java", "if (a) f(x); else g();", "for (T t : $A) if (t) f(t)"],
    ["A.java", "if (a) if (c) h(); else f(x); else g();", "if (b) f($A)"]
  ])("in %s, an if that would take the else of %j is refused", async (file, code, typed) => {
    const { edit } = project({ [file]: file === "a.js" ? code : `class A { void m() { ${code} } }` })
    expect(codesOf(await edit(rewrite(file, "f($A)", typed)))).toEqual(["INVALID_ARGUMENT"])
  })
})

describe("the tokens of a Rust macro", () => {
  const inFunction = (code) => `fn f() { ${code}; }\n`

  test.each([
    ["assert!($$$A)", "assert!(!$$$A)", "assert!(a || b); assert!(a.b())", "assert!(!(a || b)); assert!(!a.b())"],
    ["assert!($$$A)", "assert!(!$$$A)", 'assert!(a.b(), "why")', 'assert!(!a.b(), "why")'],
    ["ok!($$$A)", "$$$A?", "ok!(&a + b)", "(&a + b)?"],
    ["assert!($$$A == 0)", "assert_eq!($$$A, 0)", "assert!(a + 1 == 0)", "assert_eq!(a + 1, 0)"]
  ])("stay one operand from %s to %s", (old, typed, before, after) =>
    expectRewrite("a.rs", old, typed, inFunction(before), inFunction(after))
  )

  test.each([
    ["assert!($$$A)", "assert!(!$$$A)", 'assert!(a || b, "why")'],
    ["assert!($$$A == 0)", "assert_eq!($$$A, 0)", "assert!(x || a == 0)"],
    ["assert!(!$$$A)", "refute!($$$A)", "assert!(!a && b)"]
  ])("are not torn from %s to %s in %s", async (old, typed, before) => {
    const { text } = await project({ "a.rs": inFunction(before) }).edit(rewrite("a.rs", old, typed))
    expect(text).toContain("takes only a part of an item")
  })
})

test("a capture goes into a string whose quotes it does not have", async () => {
  await expectRewrite("a.py", "str($A)", "f'{$A}'", 'x = str(d["k"])\n', `x = f'{d["k"]}'\n`)
  await expectRewrite("a.js", 'f("$A")', "g(`$A`)", `f("it's {a}")\n`, "g(`it's {a}`)\n")
  await expectRewrite("a.js", "f($A)", "`${$A}`", "x = f(`a`)\n", "x = `${`a`}`\n")
})

test("an optional chain is rewritten where it goes on guarding what follows", async () => {
  await expectRewrite("a.js", "$A.f($B)", "$A.g($B)", "a?.b.f(1)\n", "a?.b.g(1)\n")
  await expectRewrite("a.js", "$A.f($B)", "f($A, $B)", "g(a?.b).f(c?.d)\n", "f(g(a?.b), c?.d)\n")
})

test("a comma or a semicolon that means something stays", async () => {
  await expectRewrite("a.py", "x[$$$A]", "y[$$$A]", "x[1,]\nx[1, 2,]\n", "y[1,]\ny[1, 2]\n")
  await expectRewrite(
    "a.c",
    "int $A = 0;",
    "long $A = 0;",
    "void f() { for (int i = 0;;) {} }\n",
    "void f() { for (long i = 0;;) {} }\n"
  )
})

test.each([
  ["x = f(a) + 1\n", "g($$$A) // Why."],
  ["function k() {\n  return f(\n    // Why.\n    a\n  )\n}\n", "$$$A"]
])("a comment may not cut off the rest of a line in %j", async (text, typed) => {
  const reply = await project({ "a.js": text }).edit(rewrite("a.js", "f($$$A)", typed))
  expect(reply.text).toContain("a comment would cut off")
})

test("a comment at the end of a line may come with a rewrite, or outlive a removal", async () => {
  await expectRewrite("a.py", "f($A)", "g($A)  # Why.", "x = f(a)\n", "x = g(a)  # Why.\n")
  await expectRewrite("a.js", "f($A)", "", "f(a) // Why.\n", "// Why.\n")
})

// rustc and javac reject each of these without its parentheses, although the grammars do not.
test.each([
  ["a.rs", "$A * 2", "fn g() { f(if c { 1 } else { 2 }) }", "fn g() { (if c { 1 } else { 2 }) * 2 }"],
  ["a.rs", "$A * 2", "fn g() { match a { _ => f({ 1 }) } }", "fn g() { match a { _ => ({ 1 }) * 2 } }"],
  ["a.rs", "$A", "fn g() { f(unsafe { h() } - 1) }", "fn g() { (unsafe { h() } - 1) }"],
  ["a.rs", "$A * 2", "fn g() { let b = f(match c { _ => 1 }); }", "fn g() { let b = match c { _ => 1 } * 2; }"],
  [
    "A.java",
    "$A.b()",
    "class A { B b = f(switch (a) { default -> c; }); }",
    "class A { B b = (switch (a) { default -> c; }).b(); }"
  ]
])("in %s, a block that becomes the operand in %s stays one: %s", (file, typed, before, after) =>
  expectRewrite(file, "f($A)", typed, `${before}\n`, `${after}\n`)
)

test.each([
  [
    "a.py",
    "f($A, $B, $$$R)",
    "f($B, $A, $$$R)",
    "if x:\n  f(\n    a,  # one\n    # Two.\n    b,\n    c=1,\n  )\n",
    "if x:\n  f(\n    # Two.\n    b,\n    a,  # one\n    c=1,\n  )\n"
  ],
  [
    "a.py",
    "f($A, $$$R)",
    "g($$$R, $A)",
    "f(\n    a,\n)\nf(a,\n  b, c)\nf( a,b )\n",
    "g(\n    a,\n)\ng(b, c,\n  a)\ng( b,a )\n"
  ],
  ["a.js", "f($A, $B)", "g($A, $B)", "f(1, // why\n 2)\n", "g(1, // why\n 2)\n"],
  [
    "a.js",
    "f($A, $B)",
    "f($A, $B, z)",
    "f(\r\n\ta,\r\n\tb // two\r\n)\r\n",
    "f(\r\n\ta,\r\n\tb, // two\r\n\tz\r\n)\r\n"
  ],
  ["a.js", "f($A, $B)", "f($B)", "f(\n  a,\n  { b:\n    1 },\n)\n", "f(\n  { b:\n    1 },\n)\n"],
  [
    "a.js",
    "f($A, $B)",
    "f({ a: $A, b: $B })",
    "f(\n  1,\n  2,\n)\nf(1, 2)\n",
    "f({\n  a: 1,\n  b: 2,\n})\nf({ a: 1, b: 2 })\n"
  ],
  ["a.js", "f($A, $B)", "log(f($A, $B))", "f(\n  1,\n  2\n)\n", "log(f(\n  1,\n  2\n))\n"],
  [
    "a.js",
    "f($A, $B)",
    "g($A, $B)",
    "f(\n  f(\n    1,\n    2\n  ),\n  3\n)\n",
    "g(\n  g(\n    1,\n    2\n  ),\n  3\n)\n"
  ],
  ["a.js", "f($A, $B)", "f(\n    $A, $B)", "f(\n  1,\n  2\n)\n", "f(\n  1, 2)\n"],
  ["a.js", "$A.f($B)", "f($A, $B)", "x\n  .f(\n    b\n  )\n", "f(\n  x,\n  b\n)\n"],
  ["a.js", "$A.a().b()", "$A.c().d()", "x\n  .a()\n  .b()\n", "x\n  .c()\n  .d()\n"],
  ["a.js", "$A || $B", "$A ?? $B", "x =\n  a ||\n  b\n", "x =\n  a ??\n  b\n"],
  ["a.js", "if ($C) { f($A) }", "if ($C) { g($A) }", "if (a) {\n  f(b);\n}\n", "if (a) {\n  g(b);\n}\n"],
  [
    "a.js",
    "if ($C) { $$$B }",
    "if ($C) { a(); $$$B }",
    "if (x) {\n  b()\n  c()\n}\n",
    "if (x) {\n  a();\n  b()\n  c()\n}\n"
  ],
  ["a.py", "def f():\n  $$$B", "def g():\n  $$$B", "def f():\n\n    a()\n", "def g():\n\n    a()\n"],
  ["a.py", "f($A)", "g($A)", "f(\n  [a[0]],\n)\n", "g(\n  [a[0]],\n)\n"],
  [
    "a.rs",
    "S { a: $A }",
    "S { a: $A, ..b }",
    "const X: S = S {\n  a: 1,\n};\n",
    "const X: S = S {\n  a: 1,\n  ..b\n};\n"
  ],
  ["a.tsx", "<T $$$P />", "<T $$$P z />", "x = <T<A> b />\n", "x = <T<A> b z />\n"],
  ["a.js", "[, $A] = f()", "[, $A] = g()", "[, a] = f()\n", "[, a] = g()\n"],
  ["a.py", "x[$A, $B]", "y[$B, $A]", "x[\n  a,\n  b,\n]\n", "y[\n  b,\n  a,\n]\n"],
  ["a.py", "f($A + $B)", "$A + $B", "x = f(a +\n  b)\n", "x = a + b\n"],
  ["a.py", "f($A)", "x[$A]", "f(\n  a,\n)\n", "x[a]\n"],
  ["a.go", "f($A)", "f(ctx, $A)", "package a\nvar x = f(\n\ta,\n)\n", "package a\nvar x = f(\n\tctx,\n\ta,\n)\n"],
  [
    "a.tsx",
    "<T $$$P />",
    "<T $$$P wide />",
    'x = [<T a="b" />, <T {...c} d />, <T />]\n',
    'x = [<T a="b" wide />, <T {...c} d wide />, <T wide />]\n'
  ],
  ["a.jsx", "<T $$$P />", "<U id={1} $$$P />", "x = <T\n  a\n  b={c}\n/>\n", "x = <U\n  id={1}\n  a\n  b={c}\n/>\n"],
  [
    "a.jsx",
    "<T $$$P>$$$C</T>",
    "<T $$$P z>$$$C</T>",
    "x = <T a>\n  <b />\n</T>\ny = <T>Hi,</T>\n",
    "x = <T a z>\n  <b />\n</T>\ny = <T z>Hi,</T>\n"
  ]
])("%s: %j to %j keeps the layout", expectRewrite)

test.each([
  ["f($A)", "g($A)", "f(f(x for x in a) for a in b if a)\n", "g(g(x for x in a) for a in b if a)\n"],
  ["f($A)", "g($A, 0)", "f(x for x in a)\nf((x for x in a))\n", "g((x for x in a), 0)\ng((x for x in a), 0)\n"],
  ["f($$$A)", "g($$$A, k=1)", "f(\n    x\n    for x in é\n)\n", "g(\n    (x\n    for x in é),\n    k=1\n)\n"],
  ["f($A)", "[$A]", "f(x for x in a)\n", "[(x for x in a)]\n"],
  ["f($E for $V in $I)", "[$E for $V in $I]", "f(x for x in a)\n", "[x for x in a]\n"]
])("%j to %j takes a bare generator", (...row) => expectRewrite("a.py", ...row))

test.each([
  ["a.ts", "h.get($U)", "h.get<Map<A, () => B>>(u)", "(<Map<A, () => B>>)"],
  ["a.ts", "h.get($U)", "h?.get(u)", "(?."],
  ["a.ts", "h.get($U)", "h.get?.(u)", "(?."],
  ["a.ts", "h.get($U)", "h!.get(u)", "(!."],
  ["a.ts", "$A.get($U)", "h()?.get<T>(u)", "(?."],
  ["a.ts", "new Set($$$A)", "new Set<T>()", "(<T>"],
  ["a.ts", "const $A = f()", "const a: T = f()", "(: T)"],
  ["a.tsx", "<T $$$P />", "x = <T a>b</T>", ""],
  ["a.py", "def f($$$A):\n  $$$B", "def f(a) -> int:\n  pass\n", "(-> int)"],
  ["a.rs", "$A.parse()", "fn f() { a.parse::<u8>(); }", "(::<u8>)"],
  ["A.java", "h.get($U)", "class A { int x = h.<T>get(u); }", "(<T>)"],
  ["a.cs", "h.Get($U)", "class A { int x = h?.Get<T>(u); }", "(?."],
  ["a.kt", "h.get($U)", "val x = h!!.get(u)", "(!!."],
  ["a.rb", "h.get($U)", "h&.get(u)", "(&."],
  ["a.ts", "$F($A)", "g<T>(1)", "(<T>"],
  ["a.ts", "$F($A)", "g?.(1)", "(?."],
  ["a.ts", "$O.$M(1)", "a?.b(1)", "(?."]
])("%s: %j names %j as a near match", async (file, pattern, before, extra) => {
  const { data, text } = await project({ [file]: before }).call("search_files", { pattern, is_pattern: true })
  expect(data.total).toBe(0)
  expect(text).toContain(`${file}:1 ${extra}`.trim())
})

test.each([
  ["a.rs", "fn f() { if … { g() } }", "return", "(return)"],
  ["a.rs", "fn f() { while a && … {} }", "break", "(break)"],
  ["a.rs", "fn f() { if x == … {} }", "S { a }", "(S { a })"],
  ["a.go", "package a\nfunc f() {\n\tif x == … {\n\t}\n}\n", "T{1}", "(T{1})"]
])("%s: in %j, %j does not take the block", (file, frame, code, after) =>
  expectRewrite(file, "w($A)", "$A", frame.replace("…", `w(${code})`), frame.replace("…", after))
)
