import { total } from "./cart.js"

export function receipt(items) {
  return [...items.map((item) => item.name), `Sum: ${total(items)}`].join("\n")
}
