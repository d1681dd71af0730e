/** The parser process. Deep nesting can kill a parser and its process with it, so none runs in the caller's. */
import type { Answer, Question } from "./parser-client.ts"
import { lintPython, parse } from "./parsers.ts"

const answer = async ({ task, sources }: Question): Promise<Array<Answer>> => {
  const answers: Array<Answer> = []
  for (const source of sources) {
    answers.push(task === "parse" ? { verdict: await parse(source) } : { problems: await lintPython(source) })
  }
  return answers
}

// A parser that has thrown may be left in any state, so the process ends and the client starts another.
process.on("message", (question: Question) => {
  answer(question).then(
    (answers) => process.send?.(answers),
    () => process.exit(1)
  )
})
