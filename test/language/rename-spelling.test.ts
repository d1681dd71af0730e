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
