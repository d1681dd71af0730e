// Scratch trees on the real disk, removed when the test ends.
import fs from "node:fs"
import os from "node:os"
import path from "node:path"
import { onTestFinished } from "vitest"

/** A new folder holding `files`: text, bytes, `{ text, mode }`, `{ symlink }`, `{ hardlink }` or `{ directory }`. */
export function scratch(files = {}) {
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "editset-test-")))
  onTestFinished(() => fs.rmSync(root, { recursive: true, force: true }))
  writeFiles(root, files)
  return root
}

export function writeFiles(root, files) {
  for (const [name, entry] of Object.entries<any>(files)) {
    const file = path.join(root, name)
    fs.mkdirSync(entry.directory ? file : path.dirname(file), { recursive: true })
    if (entry.symlink) fs.symlinkSync(entry.symlink, file)
    else if (entry.hardlink) fs.linkSync(path.join(root, entry.hardlink), file)
    else if (!entry.directory) fs.writeFileSync(file, entry.text ?? entry)
    if (entry.mode) fs.chmodSync(file, entry.mode)
  }
}

/** The UTF-8 text of every regular file below `root`, by path. */
export function readFiles(root) {
  const files = Object.entries(snapshot(root)).filter(([, entry]) => entry.startsWith("file"))
  return Object.fromEntries(files.map(([name]) => [name, fs.readFileSync(path.join(root, name), "utf8")]))
}

/** Everything below `root` in comparable form: bytes, modes, links and directories. */
export function snapshot(root, folder = "", found: Record<string, string> = {}) {
  for (const item of fs.readdirSync(path.join(root, folder), { withFileTypes: true })) {
    const name = path.posix.join(folder, item.name)
    const file = path.join(root, name)
    const mode = (fs.lstatSync(file).mode & 0o7777).toString(8)
    if (item.isDirectory()) snapshot(root, name, Object.assign(found, { [name]: `directory ${mode}` }))
    else if (item.isSymbolicLink()) found[name] = `link ${fs.readlinkSync(file)}`
    else found[name] = item.isFile() ? `file ${mode} ${fs.readFileSync(file, "latin1")}` : "special"
  }
  return found
}
