import { describe, expect, test } from "vitest"
import { changes, refuses } from "./support.ts"

const f = (params, more = {}) => ({ symbol: "f", params, ...more })
const inModule = (text) => ({ "a.go": `package a\n\n${text}`, "go.mod": "module example.test/a\n\ngo 1.21\n" })

test("an asserted interface without a name changes with the method", () =>
  changes(
    inModule(`type T struct{}

func (T) M(«a, b→b, a» int) {}

func g(x any) {
	if m, ok := x.(interface{ M(«a, b→b, a» int) }); ok {
		m.M(«1, 2→2, 1»)
	}
	if m, ok := x.(interface{ M(s string) }); ok {
		m.M("")
	}
}
`),
    { symbol: "T.M", params: ["b", "a"] }
  ))

test("a variable that only a dropped argument uses must go in the same batch", async () => {
  const source = (line, list, args) => `func f(${list} int) {}\n\nfunc g() {\n${line}\tf(${args})\n}\n`
  await refuses(inModule(source("\tn := 2◂\n", "a, b", "1, n")), f(["a"]), "INVALID_ARGUMENT")
  await changes(inModule(source("«\tn := 2\n→»", "«a, b→a»", "«1, n→1»")), [
    f(["a"]),
    { op: "replace", edits: [{ old: "\tn := 2", new: "" }] }
  ])
})

test("parameters that share a type go on sharing it while they stand together", () =>
  changes(
    inModule(`// f does nothing.
//   - a: kept
«//   - c: gone,
//     and more
→»func f[T any](«a, b, c int, t T, more ...int→b, a int, n string, t T, more ...int») {}

func g() {
	f(«1, 2, 3→2, 1, ""», true)
	defer f[bool](«1, 2, 3→2, 1, ""», true, []int{4}...)
}
`),
    f(["b", "a", "n string", "t", "more"], { args: ['n=""'] })
  ))

test("a method changes with its interface, and a method expression keeps its receiver first", () =>
  changes(
    inModule(`type I interface{ F(«int→string, int64», ...int) }

type T struct{}

func (*T) F(«a int→n string, a int64», more ...int) {}

func g(t *T) {
	var i I = t
	i.F(«→"", »1, 2)
	I.F(t, «→"", »1)
	(*T).F(t, «→"", »1, 2)
}
`),
    { symbol: "T.F", params: ["n string", "a int64", "..."], args: ['n=""'] }
  ))

test("a method changes with an interface that it is assigned to only in another package", () =>
  changes(
    {
      ...inModule(
        "type I interface{ F(«a, b int→b, a int») }\n\ntype T struct{}\n\nfunc (T) F(«a, b int→b, a int») {}\n"
      ),
      "b/b.go":
        'package b\n\nimport "example.test/a"\n\nfunc g() {\n\ta.I(a.T{}).F(«1, 2→2, 1»)\n\ta.T{}.F(«1, 2→2, 1»)\n}\n'
    },
    { symbol: "T.F", params: ["b", "a"] }
  ))

test("a new type is named as each package names it", () =>
  changes(
    {
      ...inModule("type Option int\n\ntype I interface{ F(«→o []Option») }\n"),
      "b/b.go":
        'package b\n\nimport "example.test/a"\n\ntype T struct{}\n\nfunc (T) F(«→o []a.Option») {}\n\nvar _ a.I = T{}\n'
    },
    { symbol: "I.F", params: ["o []Option"], args: ["o=nil"] }
  ))

test("an import goes with the last parameter and argument that used it", () =>
  changes(
    inModule('«import "context"\n\n→»func f(«ctx context.Context→») {}\n\nfunc g() { f(«context.TODO()→») }\n'),
    f([])
  ))

test("a value, and a call that gives several arguments, are unsure", () =>
  refuses(
    inModule("func f(a, b int) {}\n\nfunc two() (int, int) { return 1, 2 }\n\nvar v = f◂\n\nfunc g() { f(two()) }◂\n"),
    f(["b", "a"]),
    "UNSURE_USES"
  ))

test("a value is unsure even for a new variadic parameter", () =>
  refuses(inModule("func f() {}\n\nvar v func() = f◂\n"), f(["more ...int"]), "UNSURE_USES"))

test("a removed parameter may not be used, and a new one may not capture a name", async () => {
  const files = inModule(
    "var n = 1\n\nfunc f(a int) int {\n\tfor a := range []int{} {\n\t\t_ = a\n\t}\n\treturn a + n◂\n}\n"
  )
  await refuses(files, f([]), "STILL_USED")
  await refuses(files, f(["a", "n int"], { args: ["n=0"] }), "NAME_CONFLICT")
})

test("a method that a library's interface needs is refused", async () => {
  const files = inModule(
    'import "io"\n\ntype T struct{}\n\nfunc (T) Write(p []byte) (int, error) { return 0, nil }\n\nvar _ io.Writer = T{}\n'
  )
  expect(await refuses(files, { symbol: "T.Write", params: [] }, "INVALID_ARGUMENT")).toContain("library")
})

describe("a method whose body reads its new parameter in the same batch", () => {
  const add = (symbol) => [
    { symbol, params: ["...", "n int"], args: ["n=1"] },
    { op: "replace", edits: [{ old: "\treturn 0", new: "\treturn n" }] }
  ]

  test("changes with its calls and its interface, although the package does not compile in between", () =>
    changes(
      inModule(`type I interface{ F(«→n int») int }

type T struct{}

func (T) F(«→n int») int {
\treturn «0→n»
}

var _, _ = I(T{}).F(«→1»), T{}.F(«→1»)
`),
      add("T.F")
    ))

  test("is still refused if a library's interface needs it", async () => {
    const files = inModule(
      'import "sort"\n\ntype T struct{ sort.IntSlice }\n\nfunc (T) Len() int {\n\treturn 0\n}\n\nvar _ sort.Interface = T{}\n'
    )
    expect(await refuses(files, add("T.Len"), "INVALID_ARGUMENT")).toContain("library")
  })

  test("is changed with a warning if the package had errors before", async () => {
    const source =
      "type T struct{}\n\nfunc (T) F(«→n int») int {\n\treturn «0→n»\n}\n\nvar _, _ = T{}.F(«→1»), missing\n"
    expect(await changes(inModule(source), add("T.F"))).toContain("NOT_CHECKED")
  })
})

test("a function's twins under other tags and platforms change with it, and so do their calls", () => {
  const twin = (constraint) =>
    `//go:build ${constraint}\n\npackage a\n\nfunc f(«a, b→b, a» int) {}\n\nfunc g() { f(«1, 2→2, 1») }\n`
  return changes(
    {
      "plain.go": twin("!pure && !windows"),
      "pure.go": twin("pure && !windows"),
      "win.go": twin("windows"),
      ...inModule("func h() { f(«1, 2→2, 1») }\n")
    },
    f(["b", "a"])
  )
})

test("a call that an edit gives the new argument is left, and not taken for a method expression", async () => {
  const text = await changes(
    inModule(`type T struct{}

type Alias = T

func (T) F(«a, b int→a int, n int, b int») {}

var shared T

func g(t T) {
	t.F(7«→, 5», 2)
	shared.F(7«→, 5», 2)
	Alias.F(t, 1«→, 0», 2)
}
`),
    [
      { symbol: "T.F", params: ["a", "n int", "b"], args: ["n=0"] },
      { op: "substitute", old: "(7,", new: "(7, 5,", expected_count: 2 }
    ]
  )
  expect(text).not.toContain("LEFTOVERS")
})
