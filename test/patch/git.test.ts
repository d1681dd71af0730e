// Git makes the patches here, and `git apply` judges them.
import { execFileSync, spawnSync } from "node:child_process"
import { expect, test } from "vitest"
import { parsePatch } from "../../src/patch/parse.ts"
import { readFiles, scratch } from "../support/disk.ts"
import { project } from "../support/memory.ts"

const env = { ...process.env, GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" }
const numbered = (name) => Array.from({ length: 12 }, (_, n) => `${name} ${n}\n`).join("")

/** A repository with a commit for each tree. */
function history(...trees) {
  const repository = scratch()
  const git = (cwd, ...args) =>
    execFileSync(
      "git",
      [`--git-dir=${repository}`, "--work-tree=.", "-c", "user.name=a", "-c", "user.email=a@b", ...args],
      { cwd, env, encoding: "utf8", stdio: "pipe" }
    )
  git(scratch(), "init", "--template=")
  for (const tree of trees) {
    const folder = scratch(tree)
    git(folder, "add", "-A")
    git(folder, "commit", "-m", "Change things\n\n- a list\n+ and more\nOnly in prose: this")
  }
  return (...args) => git(repository, ...args)
}

const BEFORE = { a: numbered("a"), c: "gone\n", d: numbered("d"), f: numbered("f"), g: "g\r\n" }
const AFTER = {
  a: numbered("a").replace("a 1\n", "  one \n").replace("a 11\n", "last"),
  b: "new\n\nfile\n",
  "e é": numbered("d").replace("d 0\n", ""),
  f2: numbered("f"),
  g: "g\r\n\th\r\n"
}

async function applied(tree, patch) {
  const { call, files } = project(tree)
  const { success, text } = await call("apply_patch", { patch })
  return { success, text, files: files() }
}

test("a diff cut after any line is refused where git refuses it, and otherwise gives what git gives", async () => {
  const lines = history(BEFORE, AFTER)("diff", "-M", "HEAD~", "HEAD").split(/(?<=\n)/)
  let accepted = 0
  for (let count = 1; count <= lines.length; count++) {
    const patch = lines.slice(0, count).join("")
    const { success, files } = await applied(BEFORE, patch)
    if (!success) continue
    const cwd = scratch(BEFORE)
    const { status } = spawnSync("git", ["apply"], { cwd, env, input: patch })
    expect({ status, files: readFiles(cwd) }, patch).toEqual({ status: 0, files })
    accepted++
  }
  // One cut after each hunk and each bare rename, and one before the note on the missing newline.
  expect(accepted).toBe(8)
})

test("a diff cut inside an added line, a name or a mode is refused", async () => {
  const patch = history(BEFORE, AFTER)("diff", "-M", "HEAD~", "HEAD")
  for (const end of ["+la", "+fi", "+\th", "rename to f", "new file mode 100", "+file\ndiff --g", " a 4\n@", "@@ -9"]) {
    const cut = patch.slice(0, patch.indexOf(end) + end.length)
    expect(await applied(BEFORE, cut), cut).toMatchObject({
      success: false,
      text: expect.stringContaining("INVALID_PATCH")
    })
  }
})

test("a whole diff that lost its final newline is known by git's id of the result", async () => {
  for (const after of [{ a: "1\n2\n" }, { a: "1\n", b: "2\n" }]) {
    const patch = history({ a: "1\n" }, after)("diff", "HEAD~", "HEAD").trimEnd()
    expect((await applied({ a: "1\n" }, patch)).files).toEqual(after)
  }
})

test("a coloured diff is read as the plain one, unless the text has escape codes of its own", () => {
  const git = history(BEFORE, AFTER, { a: "\u001B[31mred\u001B[m\n" })
  expect(parsePatch(git("show", "--color", "HEAD~"))).toEqual(parsePatch(git("show", "HEAD~")))
  expect(parsePatch(git("show", "--color")).sections).toMatchObject([{ hint: "Make the diff with --no-color." }])
})

test("the commits of git format-patch apply one after another", async () => {
  const third = { a: `top\n${AFTER.a}`, b2: AFTER.b, c: "back\n", f: numbered("f").replace("f 3", "three") }
  const git = history(BEFORE, AFTER, third, { ...third, b2: `${AFTER.b}more\n` })
  for (const flags of [[], ["-U0", "--no-signature"], ["-C", "-C", "--signature=Regards"]]) {
    const { text, files } = await applied(BEFORE, git("format-patch", "--stdout", ...flags, "HEAD~3"))
    expect(files, text).toEqual({ ...third, b2: `${AFTER.b}more\n` })
    expect(text).not.toContain("FILE_SKIPPED")
  }
})

test("a copy in a later commit is of the file as the earlier commits left it", async () => {
  const a = numbered("a").replace("a 1\n", "one\n")
  const git = history({ a: numbered("a") }, { a }, { a, copy: a })
  const patch = git("format-patch", "--stdout", "-C", "-C", "HEAD~2")
  expect((await applied({ a: numbered("a") }, patch)).files).toEqual({ a, copy: a })
})

test("a file that a series deletes and adds again keeps nothing of the old one", async () => {
  const before = { crlf: "a\r\n", bom: "\ufeffa\n", other: "" }
  const after = { crlf: "b\n", bom: "c\n", other: "" }
  const patch = history(before, { other: "" }, after)("format-patch", "--stdout", "HEAD~2")
  expect((await applied(before, patch)).files).toEqual(after)
})

test("a diff that lost the end of a file in its middle is refused", async () => {
  const patch = history(BEFORE, AFTER)("diff", "HEAD~", "HEAD")
  expect(await applied(BEFORE, patch.replace("+file\n", ""))).toMatchObject({ success: false, files: BEFORE })
})
