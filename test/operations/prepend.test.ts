import { expect, test } from "vitest"
import { project } from "../support/memory.ts"

const IMPORT = 'import a from "a"\n'

/** `§` marks where the content lands. */
test.each([
  ["a.tsx", "'use client'\n§b()\n", IMPORT],
  ["a.tsx", '// Licence.\n"use client"; // Why.\n"use strict"\n\n§/** About b. */\nb()\n', IMPORT],
  ["a.tsx", '#!/usr/bin/env node\n/** @jsxImportSource p */\n/// <reference types="n" />\n§b()\n', IMPORT],
  ["a.ts", "// @ts-nocheck\n§// eslint-disable-next-line\nb()\n", IMPORT],
  ["a.ts", "/**\n * @jsxRuntime classic\n */\n/* eslint-disable */\n§// @ts-expect-error\nb()\n", IMPORT],
  ["a.ts", "§/** @format email */\ntype B = string\n", IMPORT],
  ["a.js", "§'a b'\n  .split(' ')\n", IMPORT],
  ["a.js", "§'use client'\nb()\n", "/* Licence. */\n// More.\n"],
  ["a.js", "// @flow\n§b()\n", "'use client'\n"],
  ["tool", "#!/usr/bin/env node\n'use strict'\n§b()\n", IMPORT],
  [
    "a.py",
    '# Licence.\nr"""Doc.\n\nimport os\n"""\n\nfrom __future__ import (  # (why)\n    annotations,\n)\n\n§b()\n',
    "import os\n"
  ],
  ["a.py", "'Doc.'  # Why.\n§b()\n", "from __future__ import annotations\n"],
  ["a.py", "# mypy: ignore-errors\n§from __future__ import annotations\n", '"""Doc."""\n'],
  ["a.py", '# /// script\n# dependencies = []\n# ///\n§"a".join(b)\n', "import os\n"],
  ["a.py", '§"""Doc."""\n', "# Licence.\n"],
  ["a.go", '//go:build linux\n\n// Package a is.\npackage a\n\n§import "b"\n', 'import "os"\n'],
  ["a.go", 'package a\n\nimport (\n\t"b" // (c)\n)\n\n§var d = 1\n', "const e = 1\n"],
  ["a.rs", '//! Doc.\n#![cfg_attr(\n    a,\n    doc = "]"\n)]\n§/// About b.\n#[test]\nfn b() {}\n', "use c::d;\n"],
  ["a.rb", "# frozen_string_literal: true\n\n§# About b.\nb\n", 'require "c"\n'],
  ["a.php", "<?php\n\ndeclare(strict_types=1);\n\nnamespace A\\B;\n\n§c();\n", "use D;\n"],
  ["A.java", "/* Licence. */\npackage a.b;\n§class A {}\n", "import c.D;\n"],
  ["a.kt", '@file:JvmName("A")\npackage a\nimport b.c\n§fun d() {}\n', "val e = 1\n"],
  ["a.css", '@charset "utf-8";\n@import url("a;b");\n§p {}\n', "q {}\n"],
  ["a.yml", "# Plays.\n---\n§- b\n", "- a\n"],
  ["a.yaml", "%YAML 1.2\n--- # Why.\n§b: 1\n", "a: 1\n"],
  ["a.yaml", "#cloud-config\n§b: 1\n", "a: 1\n"],
  ["a.yaml", "§---\nb: 1\n", "---\nb: 2\n"],
  ["a.yaml", "§---\nb: 1\n", "# Licence.\n"],
  ["Dockerfile.dev", "# syntax=docker/dockerfile:1\n§FROM a\n", "# Licence.\n"],
  ["a.md", "---\ntitle: A\n---\n§# A\n", "<!-- Licence. -->\n"],
  ["a.md", "§---\nProse.\n---\n", "Note.\n"]
])("in %s, %j takes %j once", async (file, marked, content) => {
  for (const saved of [(text) => text, (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`]) {
    const { edit, files } = project({ [file]: saved(marked.replace("§", "")) })
    for (let sent = 0; sent < 2; sent++) {
      const reply = await edit({ op: "prepend", file, content })
      expect(files()[file], reply.text).toBe(saved(marked.replace("§", content)))
    }
  }
})

test.each([
  ["a.js", "'use strict'; b()\n", IMPORT, `'use strict'; \n${IMPORT}b()\n`],
  ["a.js", "'use strict'\nb()\n", "(() => {})();", "'use strict';\n(() => {})();\nb()\n"],
  ["a.py", '"""Doc."""', "import os", '"""Doc."""\nimport os\n'],
  ["a.py", '"""Doc."""\n\nimport os\n', "import os", '"""Doc."""\n\nimport os\n'],
  ["a.ts", "'use client'\nb()\n", `// @ts-nocheck\n${IMPORT}`, `// @ts-nocheck\n'use client'\n${IMPORT}b()\n`],
  ["a.ts", "'use client'\nb()\n", `'use client'\n${IMPORT}`, `'use client'\n${IMPORT}b()\n`],
  [
    "a.py",
    "from __future__ import annotations\nb()\n",
    '"""Doc."""\nimport os\n',
    '"""Doc."""\nfrom __future__ import annotations\nimport os\nb()\n'
  ]
])("in %s, %j and %j each keep their preamble in effect", async (file, before, content, after) => {
  const { edit, files } = project({ [file]: before })
  for (let sent = 0; sent < 2; sent++) {
    await edit({ op: "prepend", file, content })
    expect(files()[file]).toBe(after)
  }
})

test("a second docstring is said to displace the first", async () => {
  const { text } = await project({ "a.py": '"""Old."""\n' }).edit({
    op: "prepend",
    file: "a.py",
    content: '"""New."""'
  })
  expect(text).toContain("no longer the first code")
})
