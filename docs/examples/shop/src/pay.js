import { total } from "./cart.js"

export function charge(card, items) {
  const amount = total(items)
  return { card, amount }
}
