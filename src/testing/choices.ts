/** Generators written as plain functions that make choices. Shrinking moves each choice towards its first option. */
import * as Arbitrary from "effect/Arbitrary"
import type { NonEmptyReadonlyArray } from "effect/Array"
import * as Schema from "effect/Schema"

export interface Choose {
  /** A whole number from 0 up to but not including `count`. */
  readonly below: (count: number) => number
  readonly oneOf: <A>(options: NonEmptyReadonlyArray<A>) => A
}

const CHOICES = 128

export const fromChoices = <A>(build: (choose: Choose) => A): Arbitrary.Arbitrary<A> => {
  const number = Arbitrary.schema(Schema.Int.check(Schema.isBetween({ minimum: 0, maximum: 2 ** 20 })))
  return Arbitrary.map(Arbitrary.array(number, { minLength: CHOICES, maxLength: CHOICES }), (numbers) => {
    let made = 0
    // Generated numbers crowd at the ends of their range, and each is used more than once, so they are scrambled.
    const below = (count: number): number =>
      (Math.imul(numbers[made % CHOICES] ?? 0, 0x9e3779b1 + 2 * made++ * 0x85eb) >>> 12) % count
    return build({ below, oneOf: (options) => options[below(options.length)] ?? options[0] })
  })
}
