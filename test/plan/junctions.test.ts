// Making a link without Windows' privilege for it. On other systems Node makes a junction as an ordinary link.
import fs from "node:fs"
import path from "node:path"
import { Effect, FileSystem, Layer } from "effect"
import { expect, test } from "vitest"
import { layerJunctions } from "../../src/node/junctions.ts"
import { platformError } from "../../src/node/system-errors.ts"
import { scratch } from "../support/disk.ts"

const unprivileged = FileSystem.layerNoop({
  symlink: () => Effect.fail(platformError("symlink", { code: "EPERM" })),
  stat: (target): any =>
    target.endsWith("later")
      ? Effect.fail(platformError("stat", { code: "ENOENT" }))
      : Effect.succeed({ type: target.endsWith(".txt") ? "File" : "Directory" })
})

test.each([
  ["C:\\packages\\a", true],
  ["C:\\packages\\made later", true],
  ["C:\\packages\\a.txt", false],
  ["..\\a", false]
])("a link to %s becomes a junction: %s", async (target, isMade) => {
  const link = path.join(scratch(), "link")
  const making = FileSystem.FileSystem.use((files) => Effect.isSuccess(files.symlink(target, link)))
  const succeeded = await Effect.runPromise(Effect.provide(making, Layer.provide(layerJunctions, unprivileged)))
  const made = fs.lstatSync(link, { throwIfNoEntry: false }) && fs.readlinkSync(link)
  expect([succeeded, made]).toEqual([isMade, isMade ? target : undefined])
})
