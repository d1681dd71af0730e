import { expect, test } from "vitest"
import { move, run } from "./support.ts"

test("a module may not move to the name of a package, but may become that package", async () => {
  const files = { "a.py": "X = 1\n", "b/__init__.py": "", "main.py": "import a\n" }
  expect(await run(files, move("a.py", "b.py"))).toMatchObject({ success: false, changed: {} })
  expect((await run(files, move("a.py", "b.py"))).codes).toContain("NAME_CONFLICT")
  expect(await run(files, move("a.py", "a/__init__.py"))).toMatchObject({ success: true, codes: [] })
})

test("an import of a library that would find the moved module is named", async () => {
  const files = { "a.py": "X = 1\n", "main.py": "import a\n", "dice.py": "from random import choice\n" }
  const { success, text } = await run(files, move("a.py", "random.py"))
  expect(success).toBe(true)
  expect(text).toMatch(/dice\.py.* NAME_CONFLICT: .*now finds random\.py/)
})

test.each([
  ["a.js", "a.d.ts"],
  ["a.d.mts", "a.mjs"],
  ["a.py", "a.pyi"]
])("%s does not leave %s behind unsaid", async (file, twin) => {
  const files = { [file]: "", [twin]: "" }
  expect((await run(files, move(file, `lib/${file}`))).text).toContain(`${twin} stays behind`)
  expect((await run(files, move(file, `lib/${file}`), move(twin, `lib/${twin}`))).codes).toEqual([])
})

test("a file that becomes .mts is imported under its extension", async () => {
  const { changed } = await run({ "a.ts": "export {}\n", "u.ts": 'import "./a"\n' }, move("a.ts", "a.mts"))
  expect(changed["u.ts"]).toBe('import "./a.mjs"\n')
})
