// Renames by the servers that are used from PATH.
import { spawnSync } from "node:child_process"
import { describe, expect, test } from "vitest"
import { describeWith } from "../support/programs.ts"
import { doubtsMarked, marked, projectOf, renamesMarked } from "./project.ts"

describeWith("gopls", "the type check of Go", () => {
  test("does not call a change of go.mod clean if errors follow it", { timeout: 180_000 }, async () => {
    const project = await projectOf({
      "go.mod": "module shop\n\ngo 1.21\n",
      "a.go": "package shop\n\nvar _ = min(1, 2)\n"
    })
    const lower = (old, now) => {
      const operations = [{ op: "substitute", file: "go.mod", old, new: now }]
      return project.call("batch_edit", { operations, lint: false, typecheck: "report" })
    }
    const { data, text } = await lower("1.21", "1.19")
    expect(data.typecheck).toBe("no_verdict")
    expect(text).toContain("a.go:3: built-in min requires go1.21")
    expect((await lower("1.19", "1.21")).data.typecheck).toBe("clean")
  })
})

describeWith("gopls", "rename in Go", () => {
  test("takes other packages, tests and platforms, and refuses conflicts", { timeout: 180_000 }, async () => {
    const { before, after } = marked(
      {
        "go.mod": "module example.com/shop\n\ngo 1.21\n",
        "cart/cart.go":
          "package cart\n\ntype Cart struct{}\n\n// «Total» adds up.\nfunc (Cart) «Total»() int { return 0 }\n\nfunc (Cart) Count() int { return 0 }\n\ntype Other struct{ Total int }\n",
        "cart/cart_test.go": "package cart\n\nvar _ = Cart{}.«Total»()\n",
        "cart/cart_windows.go": "package cart\n\nvar _ = Cart{}.«Total»()\n",
        "main.go":
          'package main\n\nimport "example.com/shop/cart"\n\nfunc main() { _, _ = "é Total", cart.Cart{}.«Total»() }\n'
      },
      "Sum"
    )
    const project = await projectOf(before)
    const keys = { file: "cart/cart.go", symbol: "Cart.Total" }
    await project.refuses({ ...keys, new: "Count" }, "NAME_CONFLICT")
    await project.refuses({ ...keys, new: "func" }, "NAME_CONFLICT")
    expect(await project.renames({ ...keys, new: "Sum" }, after)).toEqual(["main.go:5"])
    await project.renames({ file: "main.go", old: "Sum", line: 5, new: "Total" }, before)
  })

  test("takes an embedded type's field on another platform", { timeout: 180_000 }, async () => {
    const files = {
      "go.mod": "module shop\n\ngo 1.21\n",
      "a.go": "package shop\n\ntype «Base» struct{}\n\ntype Order struct{ «Base» }\n",
      "a_windows.go": "package shop\n\nvar _ = Order{}.«Base»\n"
    }
    await renamesMarked(files, { file: "a.go", symbol: "Base", new: "Core" })
  })

  test("goes from a method to its interface and the other implementations", { timeout: 180_000 }, async () => {
    const { before, after } = marked(
      {
        "go.mod": "module shop\n\ngo 1.21\n",
        "api/api.go": "package api\n\ntype Store interface{ «Add»() }\n",
        "main.go":
          'package main\n\nimport "shop/api"\n\ntype A struct{}\ntype B struct{}\n\nfunc (A) «Add»() {}\nfunc (B) «Add»() {}\nfunc main() { []api.Store{A{}, B{}}[0].«Add»() }\n'
      },
      "Put"
    )
    const project = await projectOf(before)
    expect(await project.renames({ file: "main.go", symbol: "A.Add", new: "Put" }, after)).toEqual([])
  })

  test(
    "takes the types that are assigned or asserted, and doubts one that only fits",
    { timeout: 180_000 },
    async () => {
      const files = {
        "go.mod": "module shop\n\ngo 1.21\n",
        "api.go": "package shop\n\ntype Job interface{ «Run»() }\n\nfunc Start(j Job) { j.«Run»() }\n",
        "mail/mail.go": "package mail\n\ntype Send struct{}\n\nfunc (Send) «Run»() {}\n",
        "idle/idle.go": "package idle\n\ntype Nap struct{}\n\nfunc (Nap) ‹Run›() {}\n\nfunc Try() { Nap{}.‹Run›() }\n",
        "app/app.go": 'package app\n\nimport (\n\t"shop"\n\t"shop/mail"\n)\n\nfunc F() { shop.Start(mail.Send{}) }\n'
      }
      await doubtsMarked(files, { file: "api.go", symbol: "Job.Run", new: "Work" })
      const asserted = {
        ...files,
        "idle/idle.go": files["idle/idle.go"].replaceAll("‹Run›", "«Run»"),
        "any.go":
          "package shop\n\nfunc Is(v any) bool {\n\tswitch v.(type) {\n\tcase Job:\n\t\treturn true\n\t}\n\treturn false\n}\n"
      }
      await renamesMarked(asserted, { file: "idle/idle.go", symbol: "Nap.Run", new: "Work" })
    }
  )

  test("is not thrown by a link in a comment", { timeout: 180_000 }, async () => {
    const project = await projectOf({
      "go.mod": "module shop\n\ngo 1.21\n",
      "a.go": "package shop\n\ntype A struct{}\n\nfunc (A) Run() {}\n\nfunc F() {\n\t// See [A.Run].\n\tA{}.Run()\n}\n"
    })
    expect((await project.rename({ file: "a.go", symbol: "A.Run", new: "Work" })).text).toContain("✓")
    expect(project.files()["a.go"]).toContain("A{}.Work()")
  })

  test("looks for a parameter only in its function", { timeout: 180_000 }, async () => {
    const files = {
      "go.mod": "module shop\n\ngo 1.21\n",
      "a.go": 'package shop\n\n// F doubles size.\nfunc F(«size» int) int { return 2 * «size» }\n\nvar s = "size"\n',
      "README.md": "size\n"
    }
    expect(await renamesMarked(files, { file: "a.go", old: "size", line: 4, new: "count" })).toEqual(["a.go:3"])
  })
})

// rustup puts a program of this name on PATH even where the server is not installed.
const hasRustAnalyzer = spawnSync("rust-analyzer", ["--version"]).status === 0
if (!hasRustAnalyzer) process.stderr.write('Skipped "rename in Rust": rust-analyzer is not installed.\n')

describe.skipIf(!hasRustAnalyzer)("rename in Rust", () => {
  test("takes macros' arguments, refuses capture, and neither builds nor writes", { timeout: 300_000 }, async () => {
    const { before, after } = marked(
      {
        "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
        "build.rs": 'fn main() {\n    std::fs::write("ran", "").unwrap();\n}\n',
        "src/cart.rs": "pub fn «total»() -> u8 {\n    0\n}\n",
        "src/main.rs":
          'mod cart;\nuse cart::«total»;\n\nfn main() {\n    let inner = || 1;\n    println!("é {} {}", «total»(), inner());\n}\n'
      },
      "sum"
    )
    const project = await projectOf(before)
    const keys = { file: "src/cart.rs", symbol: "total", new: "sum" }
    expect(await project.refuses(keys, "LANGUAGE_SERVER_FAILED")).toContain("cargo fetch")
    project.write({ "Cargo.lock": 'version = 3\n\n[[package]]\nname = "shop"\nversion = "0.1.0"\n' })
    expect(await project.refuses(keys, "LANGUAGE_SERVER_FAILED")).toContain("would rewrite Cargo.lock")
    spawnSync("cargo", ["fetch", "--offline"], { cwd: project.root })
    await project.refuses({ file: "src/cart.rs", symbol: "total", new: "inner" }, "NAME_CONFLICT")
    expect(await project.renames({ file: "src/cart.rs", symbol: "total", new: "sum" }, after)).toEqual([])

    expect((await project.rename({ file: "src/main.rs", symbol: "cart", new: "bag" })).text).toContain("✓")
    expect(project.files()).not.toHaveProperty(["src/cart.rs"])
    expect(project.files()["src/bag.rs"]).toBe(after["src/cart.rs"])
    expect(project.files()["src/main.rs"]).toContain("mod bag;\nuse bag::sum;")
  })

  test(
    "an error that may come of a change to Cargo.toml is not taken for an old one",
    { timeout: 300_000 },
    async () => {
      const project = await projectOf({
        "Cargo.toml": '[package]\nname = "m"\nversion = "0.1.0"\n[features]\ndefault = ["x"]\nx = []\n',
        "src/main.rs":
          '#[cfg(feature = "x")]\nfn f(_: i32) {}\n#[cfg(not(feature = "x"))]\nfn f() {}\nfn main() { f(1) }\n'
      })
      spawnSync("cargo", ["fetch", "--offline"], { cwd: project.root })
      const operations = [{ op: "substitute", file: "Cargo.toml", old: '["x"]', new: "[]" }]
      const { text } = await project.call("batch_edit", { operations, typecheck: "report", lint: false })
      expect(text).toContain("may come of its change: src/main.rs:5")
    }
  )
})
