import { expect, it } from "@effect/vitest"
import { fromChoices } from "../../src/testing/choices.ts"
import { Excerpt } from "../../src/text/display/excerpt.ts"
import { LineCollector } from "../../src/text/display/line-collector.ts"
import { Lines } from "../../src/text/lines.ts"
import { AnomalyScanner } from "../../src/text/encoding/anomalies.ts"
import { runs } from "../support/property.ts"

// Large files are read in pieces, and where a piece ends must not matter.
const pieces = fromChoices(({ below, oneOf }) =>
  Array.from({ length: below(40) }, () => oneOf(["a", "\n", "\r", "é", "🙂", "\\", "u00", "e9", "x41", "plain text"]))
)

it.prop(
  "lines collected from pieces are the text's lines",
  [pieces],
  ([parts]) => {
    const collector = new LineCollector(() => 1000)
    for (const part of parts) collector.add(part)
    expect(collector.finish().kept.map(({ text }) => text)).toEqual(new Lines(parts.join("")).slice())
  },
  runs(300)
)

it.prop(
  "anomalies found in pieces are those of the whole text",
  [pieces],
  ([parts]) => {
    const [one, other] = [new AnomalyScanner(), new AnomalyScanner()]
    for (const part of [...parts, undefined]) one.add(part)
    for (const part of [parts.join(""), undefined]) other.add(part)
    expect(one).toEqual(other)
  },
  runs(300)
)

it.prop(
  "an excerpt fits, keeps the end, and cuts no character",
  [pieces],
  ([parts]) => {
    const excerpt = new Excerpt(60)
    for (const part of [...parts, "end"]) excerpt.add(part)
    const text = excerpt.within(60)
    expect([text.length <= 60, text.endsWith("end"), text.isWellFormed()]).toEqual([true, true, true])
  },
  runs(300)
)
