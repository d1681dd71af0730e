// Finding a linter on Windows' PATH. The shims are the lines that each package manager writes.
import { Effect } from "effect"
import { expect, test } from "vitest"
import { makeToolLocator } from "../../src/lint/locator.ts"
import { Programs } from "../../src/lint/programs.ts"
import { windowsProject } from "../support/windows.ts"

const NODE = "C:\\node\\node.exe"
const SCRIPT = { command: NODE, args: ["C:\\project\\pkg\\a b.cjs"] }
const NPM = 'IF EXIST "%dp0%\\node.exe" (\r\n)\r\nendLocal & "%_prog%"  "%dp0%\\..\\pkg\\a b.cjs" %*\r\n'
const PNPM = '@IF EXIST "%~dp0\\node.exe" (\r\n  "%~dp0\\node.exe"  "%~dp0\\..\\pkg\\a b.cjs" %*\r\n)\r\n'
const PYENV = "@echo off\r\ncall pyenv exec %~n0 %*\r\n"

function find(tree) {
  const programs: any = { searchPath: ["C:\\project\\first", "C:\\project\\second"], node: NODE }
  const finding = Effect.flatMap(makeToolLocator("C:\\project"), (locator) => locator.onPath("tool", "C:\\project"))
  return windowsProject(tree).run(Effect.provideService(finding, Programs, programs))
}

test.each([
  ["npm's shim", { "first/tool.cmd": NPM, "second/tool.exe": "" }, SCRIPT],
  ["pnpm's shim", { "second/tool.cmd": PNPM }, SCRIPT],
  ["a shim for another drive", { "first/tool.cmd": PNPM.replace("%~dp0\\..", "C:\\project") }, SCRIPT],
  ["Yarn's two shims", { "first/tool.cmd": '@"%~dp0\\..\\bin\\tool.cmd"   %*\r\n', "bin/tool.cmd": PNPM }, SCRIPT],
  ["a shim of a binary", { "first/tool.cmd": '"%dp0%\\x.exe"   %*' }, { command: "C:\\project\\first\\x.exe" }],
  ["a batch file", { "first/tool.bat": PYENV, "second/tool.exe": "" }, { command: "C:\\project\\second\\tool.exe" }]
])("the program behind %s is run without cmd.exe", async (_, tree, program) => {
  expect(await find(tree)).toEqual({ args: [], cwd: "C:\\project", ...program })
})

test.each([PYENV, '@"%~dp0\\tool.bat" %*'])("another batch file is named, and not run: %j", async (text) => {
  await expect(find({ "first/tool.bat": text })).rejects.toThrow("C:\\project\\first\\tool.bat is a batch file")
})

test("with none, the program is not installed", async () => {
  await expect(find({ "first/tool": "#!/bin/sh\n" })).rejects.toThrow("not installed")
})
