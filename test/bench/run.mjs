// `npm run bench [SCENARIO or REPOSITORY...]` prints the tables of docs/performance.md, which gives the method.
import os from "node:os"
import { characters } from "./characters.mjs"
import { COMPARISON, tableHead, tableLine } from "./harness.mjs"
import { memory } from "./memory.mjs"
import { long, many, small, start } from "./plain-edits.mjs"
import { measureJobs } from "./real-jobs.mjs"
import { REPOSITORIES } from "./repositories.mjs"

const SCENARIOS = { small, many, long, start, characters, memory }

const known = [...Object.keys(REPOSITORIES), ...Object.keys(SCENARIOS)]
const names = process.argv.length > 2 ? process.argv.slice(2) : known
if (!names.every((name) => known.includes(name))) {
  console.error(`Name any of ${known.join(", ")}.`)
  process.exit(2)
}

/** Runs `work`, and closes the servers that it has passed to `open`. */
async function withServers(work) {
  const servers = []
  try {
    return await work(async (starting) => servers[servers.push(await starting) - 1])
  } finally {
    await Promise.all(servers.map((server) => server.close()))
  }
}

console.log(`Node ${process.version}, ${os.type()}, ${os.availableParallelism()} cores of ${os.cpus()[0].model}`)

const repositories = names.flatMap((name) => REPOSITORIES[name] ?? [])
if (repositories.length > 0) {
  const columns = []
  for (const repository of repositories) columns.push(await withServers((open) => measureJobs(repository, open)))
  console.log(`\n${tableHead(["Job", ...repositories.map(({ title }) => title)])}`)
  for (const job of columns[0].keys()) console.log(tableLine([job, ...columns.map((cells) => cells.get(job))]))
}

const scenarios = names.flatMap((name) => SCENARIOS[name] ?? [])
if (scenarios.length > 0) console.log(`\n${COMPARISON}`)
for (const scenario of scenarios) {
  await withServers(async (open) => {
    for await (const line of scenario(open)) console.log(line)
  })
}
