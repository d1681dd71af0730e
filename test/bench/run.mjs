// `npm run bench [SCENARIO...]` prints a table of medians and ratios. docs/performance.md gives the method.
import os from "node:os"
import { SCENARIOS } from "./scenarios.mjs"

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SCENARIOS)
if (!names.every((name) => Object.hasOwn(SCENARIOS, name))) {
  console.error(`The scenarios are ${Object.keys(SCENARIOS).join(", ")}.`)
  process.exit(2)
}

const shown = (figure) => Number(figure.toPrecision(figure < 1000 ? 3 : 4)).toLocaleString("en")

console.log(`Node ${process.version}, ${os.type()}, ${os.availableParallelism()} cores of ${os.cpus()[0].model}\n`)
console.log("| Work | editset | Against | Ratio | Target |\n|---|---|---|---|---|")
for (const name of names) {
  const servers = []
  const open = async (starting) => servers[servers.push(await starting) - 1]
  for await (const { work, against, ours, theirs, target, unit } of SCENARIOS[name](open)) {
    const verdict = ours / theirs <= target ? target : `${target}, missed`
    console.log(
      `| ${work} | ${shown(ours)} ${unit} | ${against}: ${shown(theirs)} ${unit} | ${shown(ours / theirs)} | ${verdict} |`
    )
  }
  await Promise.all(servers.map((server) => server.close()))
}
