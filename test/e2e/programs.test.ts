import * as Effect from "effect/Effect"
import { MixedScheduler } from "effect/Scheduler"
import { expect, test } from "vitest"
import { runProgram } from "../../src/node/process.ts"

/** It yields once, at the given step, and for long enough that a quick program ends meanwhile. */
function pausingAt(step) {
  const base = new MixedScheduler()
  const scheduler = {
    steps: 0,
    executionMode: base.executionMode,
    shouldYield: () => ++scheduler.steps === step,
    makeDispatcher: () => {
      const dispatcher = base.makeDispatcher()
      const scheduleTask = (task, priority) => void setTimeout(() => dispatcher.scheduleTask(task, priority), 15)
      return { scheduleTask, flush: () => dispatcher.flush() }
    }
  }
  return scheduler
}

test.runIf(process.platform !== "win32").each([undefined, "input"])(
  "a quick program's output arrives, wherever the scheduler yields (stdin: %s)",
  { timeout: 120_000 },
  async (stdin) => {
    for (let step = 1; ; step++) {
      const scheduler = pausingAt(step)
      const output = await Effect.runPromise(runProgram({ command: "echo", args: ["hi"], cwd: "/", stdin }), {
        scheduler
      })
      expect(output, `step ${step}`).toEqual({ code: 0, stdout: "hi\n", stderr: "" })
      if (scheduler.steps < step) return
    }
  }
)
