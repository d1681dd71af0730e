import { describe, expect, test } from "vitest"
import { codesOf, project } from "../support/memory.ts"

async function patched(tree, patch, allow?) {
  const { call, files, disk } = project(tree)
  const result = await call("apply_patch", { patch, allow })
  return { ...result, files: files(), disk }
}

const diff = (body, file = "f") => `--- a/${file}\n+++ b/${file}\n${body}`
const begin = (body) => `*** Begin Patch\n${body}\n*** End Patch\n`
const update = (body) => begin(`*** Update File: f\n${body}`)

test.each([
  ["before", "new\nnew\nnew\na\nx\ny\nb\nx\ny\n", "@@ -1 +1 @@\n-a\n+A\n@@ -5,2 +5,2 @@\n x\n-y\n+Y\n"],
  ["after", "x\ny\nnew\nx\ny\na\n", "@@ -1,2 +1,2 @@\n x\n-y\n+Y\n@@ -3 +3 @@\n-a\n+A\n"]
])("a hunk that finds a twin at its number is refused if the one %s it shows that lines moved", async (_, f, hunks) => {
  const result = await patched({ f }, diff(hunks))
  expect([codesOf(result), result.files]).toEqual([["ANCHOR_AMBIGUOUS"], { f }])
})

test("a hunk that ends the file is refused where it finds a twin further up", async () => {
  const hunk = "@@ -1 +1,2 @@\n x\n+y\n\\ No newline at end of file\n"
  expect(codesOf(await patched({ f: "x\nnew\nx\n" }, diff(hunk)))).toEqual(["ANCHOR_AMBIGUOUS"])
})

describe("a unified diff", () => {
  test.each([
    ["with wrong numbers and counts", "a\nb\nc\n", diff("@@ -40,9 +40,1 @@\n a\n-b\n+x\n c\n"), "a\nx\nc\n"],
    [
      "with counts too high, in a fence",
      "a\nb\n",
      `\`\`\`\n${diff("@@ -1,7 +1,9 @@\n-a\n+x\n b\n")}\`\`\`\nDone.\n`,
      "x\nb\n"
    ],
    [
      "whose last context is wrong about the newline",
      "a\nb\n",
      diff("@@\n-a\n+x\n b\n\\ No newline at end of file\n"),
      "x\nb\n"
    ],
    ["against a backup with prefixes", "a\n", "--- a/f.orig\n+++ b/f\n@@ -1 +1 @@\n-a\n+x\n", "x\n"],
    [
      "that makes a file, from diff -N",
      "",
      "--- old/g\t1970-01-01 00:00:00\n+++ new/g\t2020-01-02 03:04:05\n@@ -0,0 +1 @@\n+x\n",
      "",
      { g: "x\n" }
    ],
    [
      "whose counted lines look like a header",
      "x\n-- n\ny\n",
      diff("@@ -1,2 +1,2 @@\n x\n--- n\n+++ n\n@@ -3 +3 @@\n-y\n+z\n"),
      "x\n++ n\nz\n"
    ],
    [
      "whose counts reach into the next header",
      "a\nb\n",
      `${diff("@@ -1,3 +1,3 @@\n-a\n+x\n b\n")}--- /dev/null\n+++ b/g\n@@ -0,0 +1 @@\n+y\n`,
      "x\nb\n",
      { g: "y\n" }
    ],
    [
      "whose insertion is as far off as the hunk before",
      "0\n0\na\nb\nc\n",
      diff("@@ -1 +1 @@\n-a\n+x\n@@ -2,0 +3 @@\n+y\n"),
      "0\n0\nx\nb\ny\nc\n"
    ],
    [
      "from git, inserting LF lines in a CRLF checkout",
      "a\r\n",
      `diff --git a/f b/f\nindex 7898192..422c2b7 100644\n${diff("@@ -1,0 +2 @@\n+b\n")}`,
      "a\r\nb\r\n"
    ],
    ["inserting CRLF lines in an LF file", "a\n", diff("@@ -1,0 +2 @@\n+b\r\n"), "a\nb\n"],
    [
      "from svn",
      "",
      "Index: g\n=====\n--- g\t(nonexistent)\n+++ g\t(working copy)\n@@ -0,0 +1 @@\n+x\n",
      "",
      { g: "x\n" }
    ],
    ["with no numbers", "a\nb\n", diff("@@ ... @@\n-b\n+x\n"), "a\nx\n"],
    ["in a fence, among prose", "a\n", `Here:\n\`\`\`diff\n${diff("@@ -1 +1 @@\n-a\n+x\n")}\`\`\`\n- done\n`, "x\n"],
    ["in a heredoc", "a\n", `git apply <<'EOF'\n${diff("@@ -1 +1 @@\n-a\n+x\n")}EOF\n`, "x\n"],
    ["from format-patch", "a\n", `Subject: x\n---\n f | 2 +-\n\n${diff("@@ -1 +1 @@\n-a\n+x\n")}-- \n2.39.5\n`, "x\n"],
    ["whose blank context lost its space", "a\n\nb\n", diff("@@ -1,3 +1,3 @@\n a\n\n-b\n+x\n"), "a\n\nx\n"],
    ["with LF, on a CRLF file", "a\r\nb\r\n", diff("@@ -1,2 +1,3 @@\n a\n+x\n b\n"), "a\r\nx\r\nb\r\n"],
    [
      "saved with CRLF, on an LF file",
      "a\nb\n",
      diff("@@ -1,2 +1,2 @@\n a\n-b\n+x\n").replaceAll("\n", "\r\n"),
      "a\nx\n"
    ],
    [
      "that does not mention a BOM or a missing newline",
      "\ufeffa\nb",
      diff("@@ -1,2 +1,2 @@\n-a\n+x\n b\n"),
      "\ufeffx\nb"
    ],
    [
      "whose hunks share context",
      "a\nb\nc\n",
      diff("@@ -1,2 +1,2 @@\n-a\n+x\n b\n@@ -2,2 +2,2 @@\n b\n-c\n+y\n"),
      "x\nb\ny\n"
    ],
    [
      "against a backup",
      "a\n",
      "--- f.orig\t2020-01-02 03:04:05\n+++ f\t2020-01-02 03:04:06\n@@ -1 +1 @@\n-a\n+x\n",
      "x\n"
    ]
  ])("applies %s", async (_, f, patch, expected, others: any = {}) => {
    expect(await patched({ f }, patch)).toMatchObject({ success: true, files: { f: expected, ...others } })
  })

  test.each([
    [
      "a binary",
      "diff --git a/f b/f\nindex 1..2 100644\nBinary files a/f and b/f differ\n",
      "Patch line 1: A patch cannot change a binary"
    ],
    ["a symlink", "diff --git a/l b/l\nnew file mode 120000\n--- /dev/null\n+++ b/l\n@@ -0,0 +1 @@\n+f\n", "a symlink"],
    ["a submodule", `diff --git a/s b/s\nindex 1..2 160000\n${diff("@@ -1 +1 @@\n-x\n+y\n", "s")}`, "a submodule"],
    [
      "a file that becomes a directory",
      "--- a/f\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n--- /dev/null\n+++ b/f/g\n@@ -0,0 +1 @@\n+a\n",
      "into a directory"
    ],
    ["a line without its mark", diff("@@ -1,3 +1,3 @@\n-a\n+x\nb\n-c\n+y\n"), 'Patch line 6: "b" interrupts'],
    [
      "a new file whose last lines lost their marks",
      "--- /dev/null\n+++ b/n\n@@ -0,0 +1,3 @@\n+1\n\n3\n",
      '"3" interrupts'
    ],
    ["a lost mark before context", diff("@@\n-a\n+x\ny\n c\n"), '"y" interrupts'],
    ["a fence that nothing opened", diff("@@\n-a\n+x\n```\n-b\n+y\n"), '"```" interrupts'],
    ["a fence inside a fenced hunk", `\`\`\`\n${diff("@@ -1 +1,3 @@\n-a\n+x\n```\n+y\n")}\`\`\`\n`, '"```" interrupts'],
    [
      "a deletion that takes the file for empty",
      "diff --git a/f b/f\ndeleted file mode 100644\nindex e69de29..0000000\n",
      "does not hold"
    ],
    ["a short last hunk that ends on a change", diff("@@ -1,2 +1,2 @@\n-a\n"), "cut short"],
    ["a stale hunk", diff("@@ -1 +1 @@\n-q\n+x\n"), "Patch line 3: old is not in the file"],
    ["a stale deletion", "--- a/f\n+++ /dev/null\n@@ -1 +0,0 @@\n-q\n", "does not hold the lines"],
    ["a path outside the root", diff("@@ -1 +1 @@\n-a\n+x\n", "../f"), "PATH_REFUSED"],
    ["plain text", "hello", "names no file"]
  ])("refuses %s", async (_, patch, words) => {
    const result = await patched({ f: "a\n" }, patch)
    expect(result).toMatchObject({ success: false, files: { f: "a\n" } })
    expect(result.text).toContain(words)
  })

  test("names the files that diff -r did not carry", async () => {
    const { text, files } = await patched(
      { f: "a\n" },
      `Only in new: g\n${diff("@@ -1 +1 @@\n-a\n+x\n")}Only in old: h\n`
    )
    expect(files).toEqual({ f: "x\n" })
    expect(text).toMatch(/FILE_SKIPPED.*Only in new: g\n.*FILE_SKIPPED.*Only in old: h/)
  })

  test("changes the mode of a binary file", async () => {
    const result = await patched({ f: "\0" }, "diff --git a/f b/f\nold mode 100644\nnew mode 100755\n")
    expect(result.text).toContain("now executable")
  })
})

describe("a Begin Patch", () => {
  const two = "class A:\n  def run():\n    go\nclass B:\n  def run():\n    go\n"
  const first = two.replace("go", "stop")

  test.each([
    ["the first match after a scope", two, "@@ class A:\n-    go\n+    stop", first],
    ["stacked scopes", two, "@@ class B:\n@@ def run():\n-    go\n+    stop", two.replace(/go\n$/, "stop\n")],
    ["a chunk that repeats its scope", two, "@@ class A:\n class A:\n   def run():\n-    go\n+    stop", first],
    [
      "chunks that their order places",
      two,
      "@@\n-    go\n+    stop\n@@\n-    go\n+    wait",
      first.replace("go", "wait")
    ],
    [
      "a loose match in its scope over an exact one past it",
      two.replace("go", "go "),
      "@@ class A:\n-    go\n+    stop",
      first
    ],
    [
      "a loose match after its scope, with an exact one before",
      `${two.trimEnd()} \n`,
      "@@ class B:\n-    go\n+    stop",
      two.replace(/go\n$/, "stop\n")
    ],
    [
      "an exact match in its scope over an earlier loose one",
      "f {\n    end\n  end\n}\n",
      "@@ f {\n-  end\n+  done",
      "f {\n    end\n  done\n}\n"
    ],
    ["context that changes its place", "“a”  \nb\nc\n", '@@\n+b\n+c\n "a"\n-b\n-c', "b\nc\n“a”  \n"],
    [
      "the start of a line as a scope",
      "class Bar {\n  n\n}\nclass B {\n  n\n}\n",
      "@@ class B\n-  n\n+  m",
      "class Bar {\n  n\n}\nclass B {\n  m\n}\n"
    ],
    [
      "a scope that stops in a parameter",
      "def f(count):\n  k\ndef g():\n  k\n",
      "@@ def f(cou\n-  k\n+  j",
      "def f(count):\n  j\ndef g():\n  k\n"
    ],
    ["a scope with no block as a place to start", "k\na\nb\nk\n", "@@ a\n-k\n+j", "k\na\nb\nj\n"],
    [
      "a scope that is named again",
      two,
      "@@ class A:\n-  def run():\n+  def go():\n@@ class A:\n-    go\n+    stop",
      first.replace("run", "go")
    ],
    [
      "context just after the block",
      "def a():\n  x\ndef b():\n",
      "@@ def a():\n+  y\n def b():",
      "def a():\n  x\n  y\ndef b():\n"
    ],
    ["the end of the file", "x\ny\nx\n", "@@\n-x\n+z\n*** End of File", "x\ny\nz\n"],
    ["added lines after a scope", "a\r\nb\r\n", "@@ a\n+x", "a\r\nx\r\nb\r\n"],
    ["added lines with no scope", "a", "@@\n+x", "a\nx\n"],
    ["a first chunk without @@", "a\nb\n", " a\n-b\n+x\n", "a\nx\n"],
    ["markers as context", "*** End Patch\nb\n", "@@\n *** End Patch\n-b\n+x", "*** End Patch\nx\n"]
  ])("takes %s", async (_, f, body, expected) => {
    expect(await patched({ f }, update(body))).toMatchObject({ success: true, files: { f: expected } })
  })

  test.each([
    ["a chunk that fits twice", update("@@\n-    go\n+    stop"), "ANCHOR_AMBIGUOUS"],
    ["a scope that fits twice", update("@@ def run():\n-    go\n+    stop"), "ANCHOR_AMBIGUOUS"],
    ["a chunk that is only in a later block", update("@@ class A:\n-class B:\n+class C:"), "ANCHOR_NOT_FOUND"],
    ["a scope outside the one before it", update("@@ class A:\n@@ class B:\n-    go\n+    stop"), "ANCHOR_NOT_FOUND"],
    ["a start that two lines have", update("@@ class\n-    go\n+    stop"), "ANCHOR_AMBIGUOUS"],
    ["an unknown scope", update("@@ class C:\n-    go\n+    stop"), "ANCHOR_NOT_FOUND"],
    ["chunks out of order", update("@@\n-class B:\n+class D:\n@@\n-class A:\n+class C:"), "ANCHOR_NOT_FOUND"],
    ["a patch that was cut short", "*** Begin Patch\n*** Add File: g\n+half", "INVALID_PATCH"],
    ["an update with no chunk", update(""), "INVALID_PATCH"],
    ["an unknown header", begin("*** Rename File: f"), "INVALID_PATCH"],
    ["adding over a file", begin("*** Add File: f\n+x"), "CREATE_ON_EXISTING"]
  ])("refuses %s", async (_, patch, code) => {
    const result = await patched({ f: two }, patch)
    expect([codesOf(result), result.files]).toEqual([[code], { f: two }])
  })

  test.each([
    ["a long signature", "def f(\n  a,\n):\n  k\n"],
    ["a string and a comment at the margin", 'def f():\n  """\ntext\n"""\n# note\n  k\n'],
    ["a brace on its own line", "void f()\n{\n#if A\n  k\n}\n"],
    ["a where clause", "fn f<T>()\nwhere\n  T: A,\n{\n  k\n}\n"],
    ["labels", "class F {\npublic:\n  a\nprivate:\n  k\n};\n"],
    ["typed parameters", "function f({\n  a\n}: A) {\n  k\n}\n"],
    ["a key", "f:\n  k\n"]
  ])("keeps a chunk in a block with %s", async (_, block) => {
    const rest = "\ng:\n  k\n  other\n"
    const change = (line) => patched({ f: block + rest }, update(`@@ ${block.split("\n")[0]}\n-  ${line}\n+  j`))
    expect((await change("k")).files.f).toBe(block.replace("  k", "  j") + rest)
    expect((await change("other")).text).toContain("not inside its scope")
  })

  test.each([
    ["a table", "[a]", "[a]\nx\n[a.b]\nk\n\n[c]\nother\n", ""],
    ["a list at its key's indent", "a:", "a:\n- x: 1\n  y: 2\n- k\nc:\n- other\n", "- "]
  ])("keeps a chunk in %s", async (_, scope, f, lead) => {
    const change = (line) => patched({ f }, update(`@@ ${scope}\n-${lead}${line}\n+${lead}j`))
    expect((await change("k")).files.f).toBe(f.replace("k", "j"))
    expect((await change("other")).text).toContain("not inside its scope")
  })

  test("adds, deletes and moves, inside a heredoc and with CRLF", async () => {
    const body = "*** Add File: d/n\n+1\n+\n*** Delete File: g\n*** Update File: f\n*** Move to: h\n@@\n-a\n+b"
    const patch = `apply_patch <<'EOF'\n${begin(body)}EOF\n`.replaceAll("\n", "\r\n")
    expect((await patched({ f: "a\n", g: "" }, patch)).files).toEqual({ "d/n": "1\n\n", h: "b\n" })
  })

  test("may fill a path that it empties", async () => {
    const body = "*** Delete File: g\n*** Add File: g\n+new\n*** Update File: f\n*** Move to: h\n*** Add File: f\n+shim"
    expect((await patched({ f: "a\n", g: "old\n" }, begin(body))).files).toEqual({ f: "shim\n", g: "new\n", h: "a\n" })
  })

  test("does not write through a link that it removes", async () => {
    const result = await patched({ f: "a\n", l: { symlink: "f" } }, begin("*** Delete File: l\n*** Add File: l\n+new"))
    expect([codesOf(result), result.files]).toEqual([["CONFLICTING_OPERATIONS"], { f: "a\n" }])
  })

  test("refuses a chunk whose loose and exact matches both follow a scope with no block", async () => {
    expect(codesOf(await patched({ f: "a\nk \nb\nk\n" }, update("@@ a\n-k\n+j")))).toEqual(["ANCHOR_AMBIGUOUS"])
  })

  test("places thousands of like chunks by their scopes", async () => {
    const each = (text) => Array.from({ length: 3000 }, (_, n) => text(n)).join("\n")
    const result = await patched({ f: each((n) => `[${n}]\nk`) }, update(each((n) => `@@ [${n}]\n-k\n+j${n}`)))
    expect(result.files.f).toBe(`${each((n) => `[${n}]\nj${n}`)}\n`)
  })

  test("overwrites only when allowed, and that can be undone", async () => {
    const tree = { f: "a\n", g: "g\n", h: "h\n" }
    const { call, files } = project(tree)
    const patch = begin("*** Update File: f\n*** Move to: g\n@@\n-a\n+b\n*** Add File: h\n+new")
    const refused = await call("apply_patch", { patch })
    expect(codesOf(refused)).toEqual(["CREATE_ON_EXISTING", "CREATE_ON_EXISTING"])
    const { data } = await call("batch_edit", { draft: refused.data.draft, allow: ["CREATE_ON_EXISTING"] })
    expect([files(), data.preflight.warnings.length]).toEqual([{ g: "b\n", h: "new\n" }, 2])
    await call("batch_rollback", { checkpoint: data.checkpoint })
    expect(files()).toEqual(tree)
  })
})

test("an empty file that svn only names is reported", async () => {
  const result = await patched({ f: "a\n" }, `Index: empty\n=====\nIndex: f\n=====\n${diff("@@ -1 +1 @@\n-a\n+b\n")}`)
  expect([codesOf(result), result.files]).toEqual([["FILE_SKIPPED"], { f: "b\n" }])
  expect(result.text).toContain("Index: empty")
})

test.each([
  ["@@ -2,0 +3,1 @@\n+x", "a\nb\nx\nc\n"],
  ["@@ -0,0 +1 @@\n+x", "x\na\nb\nc\n"],
  ["@@ -1,0 +2,2 @@\n+x\n+y\n@@ -2,0 +5 @@\n+z\n@@ -3 +6 @@\n-c\n+C", "a\nx\ny\nb\nz\nC\n"],
  ["@@ -3,0 +4 @@\n+x\n*** End of File", "a\nb\nc\nx\n"],
  ["@@ -9,0 +10 @@\n+x", undefined],
  ["@@ -2,0 +2 @@\n+x", undefined],
  ["@@ -2,1 +2,2 @@\n+x", undefined],
  ["@@ -2 @@\n+x", undefined],
  ["@@ -1,0 +2 @@\n+x\n@@ -2 +3 @@\n-c\n+C", undefined]
])("a numbered chunk of only added lines lands at its line, or is refused: %j", async (chunks, after) => {
  const result = await patched({ f: "a\nb\nc\n" }, update(chunks))
  expect([codesOf(result), result.files.f]).toEqual(after ? [[], after] : [["ANCHOR_NOT_FOUND"], "a\nb\nc\n"])
})
