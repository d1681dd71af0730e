import fs from "node:fs"
import path from "node:path"
import { expect, test } from "vitest"
import { REPOSITORY } from "../support/server.ts"
import { PAGES, read, withoutBlocks } from "./pages.ts"

const anchorsOf = (page) =>
  withoutBlocks(read(page))
    .match(/(?<=^#+ ).*/gm)
    .map((title) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-")
    )

function isBroken({ file, anchor }) {
  if (!fs.existsSync(path.join(REPOSITORY, file))) return true
  return anchor !== "" && !anchorsOf(file).includes(anchor)
}

const linksOf = (page) =>
  [...withoutBlocks(read(page)).matchAll(/\]\((?!https:)([^)#]*)#?([^)]*)\)/g)].map(([, target, anchor]) => ({
    file: target ? path.posix.join(path.posix.dirname(page), target) : page,
    anchor
  }))

test.each(PAGES)("every link of %s leads to a file and a heading", (page) => {
  expect(linksOf(page).filter(isBroken)).toEqual([])
})

test("the README links every page", () => {
  expect(linksOf("README.md").map(({ file }) => file)).toEqual(expect.arrayContaining(PAGES.slice(1)))
})

test("every page that the source names exists", () => {
  const mentions = fs
    .readdirSync(`${REPOSITORY}/src`, { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith(".ts"))
    .flatMap((file) => [...read("src", file).matchAll(/(docs\/[\w-]+\.md)#?([\w-]*)/g)])
    .map(([, file, anchor]) => ({ file, anchor }))
  expect(mentions.length).toBeGreaterThan(0)
  expect(mentions.filter(isBroken)).toEqual([])
})
