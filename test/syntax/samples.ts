// One source file for each language. In each, `Cart.total` has a comment, and a body that holds the word "sum".
export const SAMPLES = {
  "a.py": `#!/usr/bin/env python
# -*- coding: utf-8 -*-
RATE = 2
low, high = 1, 2


@dataclass
class Cart:
    """A cart."""

    items: list

    # The total.
    @cache(
        size=1,
    )
    async def total(self):
        local = 1
        return sum

    @overload
    def get(self, a: int): ...
    @overload
    def get(self, a: str): ...
    def get(self, a):
        def inner():
            pass
        # The end of get.

    class Line:
        def price(self):
            pass


if DEBUG:
    type Id = int
`,
  "a.js": `// Copyright 2020 Someone
export class Cart {
  #items = []

  /** The total. */
  total() {
    const local = () => 1
    return sum
  }

  get size() {
    return 0
  }
}

export const handlers = {
  open() {},
  close: () => {},
}

Cart.prototype.clear = function () {}

export default function () {}
`,
  "a.ts": `@Component({
  a: 1,
})
export abstract class Cart {
  @Input() name: string

  // The total.
  @Cached()
  total(): number {
    return sum
  }

  abstract size(): number
}

export function parse(a: string): string
/** For numbers. */
export function parse(a: number): number
export function parse(a) {
  return a
}

export interface Line {
  price: number
}

declare namespace Shop.Front {
  export const open: boolean
}

enum Kind {
  A,
  B = 2,
}

export type Id = string
`,
  "a.tsx": `export class Cart {
  // The total.
  total() {
    return <p>it's {sum}</p>
  }
}

export const View = memo(() => {
  return <Cart />
})
`,
  "a.go": `package a

// Cart holds items.
type Cart[T any] struct {
	items []T
}

const (
	// A is first.
	A = iota
	B
)

var rate = map[string]int{
	"a": 1,
}

// The total.
func (c *Cart[T]) total() int {
	return sum
}

type Sizer interface {
	Size() int
}
`,
  "a.rs": `//! The crate.
#[derive(
    Debug,
)]
/** A cart. */
pub struct Cart<T> {
    items: Vec<T>,
}

impl<T> Cart<T> {
    /// The total.
    #[inline]
    pub(crate) fn total(&self) -> u32 {
        sum
    }
}

impl<T> fmt::Display for &Cart<T> {
    fn fmt(&self) {}
}

mod tests {
    const N: u8 = 1;

    macro_rules! m {
        () => {};
    }
}
`,
  "A.java": `/*
 * Licensed under the Apache License.
 */
public class Cart {
    private int size = 0;

    Cart() {}

    /** The total. */
    @Override
    public int total() {
        return sum;
    }

    enum Kind {
        A,
        B
    }
}
`,
  "a.c": `#define RATE 2

typedef struct cart {
    int size;
} cart_t;

static int (*hook)(int) = fallback;

/* The total. */
static int *
total(cart_t *cart)
{
    int local = RATE;
    return sum;
}
`,
  "a.cpp": `namespace shop {

template <class T>
class Cart {
public:
    ~Cart();

    // The total.
    [[nodiscard]]
    int total() const {
        return sum;
    }

    bool operator==(const Cart &other) const;

private:
    int size = limit;
};

template <class T>
Cart<T>::~Cart() {}

}
`,
  "A.cs": `namespace Shop
{
    public class Cart
    {
        private int size;

        public int Size { get; set; }

        /// <summary>The total.</summary>
        [Pure]
        public int total()
        {
            return sum;
        }
    }
}
`,
  "a.kt": `class Cart(val id: Int) {
    val size: Int
        get() = 0

    /** The total. */
    @Throws(E::class)
    fun total(): Int {
        val local = 1
        return sum
    }

    companion object {
        fun empty() = Cart(0)
    }
}

fun String.shout() = uppercase()
`,
  "a.swift": `struct Cart {
    var size: Int {
        return 0
    }

    init() {}
}

extension Cart: Priced {
    /// The total.
    @discardableResult
    func total() -> Int {
        let local = 1
        return sum
    }
}

enum Kind {
    case a(label: Int)
}
`,
  "a.rb": `# frozen_string_literal: true
module Shop
  class Cart < Base
    HELP = <<~TEXT
      def not_a_method
    TEXT

    # The total.
    def total
      sum
    end

    def self.empty = new

    private def empty?
    end
  end
end
`,
  "a.php": `<?php
namespace Shop;

final class Cart
{
    const RATE = 2;
    private array $items = [];

    /** The total. */
    #[Pure]
    public function total(): int
    {
        return sum;
    }
}

function make() {}
`
}
