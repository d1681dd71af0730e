import { expect, test } from "vitest"
import { perform, TASKS } from "./refactor-tasks.mjs"
import { project } from "../support/memory.ts"

test.each(TASKS)("$name is done within its budget of characters", async (task) => {
  const { call, files } = project(task.before)
  const { sent, budget } = await perform(task, async (name, args) => (await call(name, args)).text)
  expect(files()).toEqual(task.after)
  expect(sent).toBeLessThanOrEqual(budget)
})
