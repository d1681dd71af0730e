import { expect, test } from "vitest"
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
