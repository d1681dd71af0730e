import { test } from "vitest"
import { marked, projectOf } from "./project.ts"

test("a component keeps its capital, and a type or a namespace need not", { timeout: 60_000 }, async () => {
  const { before, after } = marked(
    {
      "a.tsx":
        "const Card = () => null\nconst Box = () => null\ntype «Id» = 1\nconst Ui = { Card }\n" +
        "export const all = [<Card />, <Box>a</Box>, <Ui.Card />, new Set<«Id»>()]\n"
    },
    "low"
  )
  const project = await projectOf(before)
  await project.refuses({ file: "a.tsx", symbol: "Card", new: "card" }, "NAME_CONFLICT")
  await project.refuses({ file: "a.tsx", symbol: "Box", new: "box" }, "NAME_CONFLICT")
  await project.renames({ file: "a.tsx", symbol: "Id", new: "low" }, after)
  await project.renames({ file: "a.tsx", symbol: "Ui", new: "ui" }, { "a.tsx": after["a.tsx"].replaceAll("Ui", "ui") })
})

test("a Python name becomes private only if one class holds all of its uses", { timeout: 120_000 }, async () => {
  const { before, after } = marked(
    { "a.py": "def f(): ...\nclass A:\n    def m(self): self.«n»()\n    def «n»(self): f()\nA().m()\n" },
    "__x"
  )
  const project = await projectOf(before)
  await project.refuses({ file: "a.py", symbol: "A.m", new: "__x" }, "NAME_CONFLICT")
  await project.refuses({ file: "a.py", symbol: "f", new: "__x" }, "NAME_CONFLICT")
  await project.renames({ file: "a.py", symbol: "A.n", new: "__x" }, after)
})
