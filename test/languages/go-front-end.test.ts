import fs from "node:fs"
import path from "node:path"
import { expect, test } from "vitest"
import { describeWith } from "../support/programs.ts"
import { frontEndOf } from "./support.ts"

const go = frontEndOf("go")
const MODULE = { "go.mod": "module example.com/m\n\ngo 1.21\n" }

describeWith("gopls", "Go's front end", () => {
  test("checks overlays that add and delete files, each file under its own tags", async () => {
    go.reset({
      ...MODULE,
      "a.go": "package m\n\nfunc Add(a int) int { return a }\n",
      "b.go": "package m\n\nvar N = Add(1)\n",
      "tools.go": '//go:build tools\n\npackage m\n\nvar T = Add("")\n',
      "never.go": "//go:build linux && !linux\n\npackage m\n"
    })
    expect(await go.errors(["b.go", "never.go", "tools.go"])).toEqual(["never.go gap", "tools.go:5 IncompatibleAssign"])
    expect(await go.errors(["b.go"], { "a.go": null })).toEqual(["b.go:3 UndeclaredName"])
    expect(await go.errors(["b.go"], { "a.go": null, "c.go": "package m\n\nfunc Add() int { return 0 }\n" })).toEqual([
      "b.go:3 WrongArgCount"
    ])
    const user = 'package m\n\nimport "example.com/m/sub"\n\nvar N int = sub.S\n'
    expect(await go.errors(["b.go"], { "b.go": user, "sub/s.go": 'package sub\n\nvar S = ""\n' })).toEqual([
      "b.go:5 IncompatibleAssign"
    ])
    expect(await go.errors(["b.go"])).toEqual([])
  })

  test("misses an embedded file", async () => {
    go.reset({ ...MODULE, "a.go": 'package m\n\nimport _ "embed"\n\n//go:embed q.sql\nvar Q string\n', "q.sql": "" })
    expect(await go.errors(["a.go"])).toEqual([])
    fs.rmSync(path.join(go.root, "q.sql"))
    go.write({ "b.go": "package m\n" })
    expect(await go.errors(["a.go"])).toEqual(["a.go:5 embed"])
    expect(await go.errors(["a.go"], { "q.sql": "" })).toEqual([])
  })

  test("finds uses under other tags and platforms, and doubts a method that only fits", async () => {
    const { found, expected } = await go.uses({
      ...MODULE,
      "a.go": "package m\n\ntype Doer interface{ «▸Do»() }\n\ntype Other struct{ Do int }\n\nvar D Doer\n",
      "a_test.go": '//go:build slow\n\npackage m\n\nvar _, _ = D.«Do», "Do"\n',
      "a_windows.go": "package m\n\nvar _ = D.«Do»\n",
      "task/task.go": "package task\n\ntype T struct{}\n\nfunc (T) ‹Do›() {}\n"
    })
    expect(found).toEqual(expected)
  })

  test("has gopls's conflicts", async () => {
    const { problems } = await go.uses({ ...MODULE, "a.go": "package m\n\nvar ▸One, Two int\n" }, "Two")
    expect(problems).toMatchObject([{ code: "NAME_CONFLICT" }])
  })
})
