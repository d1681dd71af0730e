import { expect, test } from "vitest"
import { linesInsideStrings } from "../../src/text/multiline-strings.ts"

// A line that starts with ">" is inside a string. The marker is taken off before the text is read.
test.each([
  ["a.py", `# it's """`, `a = f"""x`, `>  \\"""`, `>"""`, `b = '"""'`, `c = 'x\\`, `>y'`, "d"],
  ["a.ts", "/* ` */ a = /[`/]/", "b = `${f(`", ">x`, '}')}", ">`", "c = d / 2 + '`' / 3", "e"],
  ["a.tsx", "<p>it's {`a", ">b`}</p>", "<br />"],
  ["a.go", "a := '`' // `", "b := `\\", ">\\`", "c"],
  ["a.rs", `fn f<'a>(x: &'a str) { '"';`, `r#"a"`, `>"#; "b`, `>\\""`, "}"],
  ["A.java", `a = '"' + """`, ">  x", `>  """;`, "b"],
  ["a.kt", `a = """\\`, `>\\"""`, "b"],
  ["a.swift", `a = #"""`, `>"""`, `>"""#`, "b"],
  ["a.cpp", `a = 1'000; R"x(`, `>)"`, `>)x";`, "b"],
  ["a.cs", `a = @"" + @"""x\\`, `>""y\\";`, `b = """`, `>"`, `>""";`, "c"],
  ["a.rb", "a <<b", "f(<<~A, <<'B') # it's", ">  x'", ">  A", ">y", ">B", `"#{h["k"]}`, `>"`, "c"],
  ["a.php", "<p>it's", "<?php $a = <<<EOT", ">  x'", ">  EOT;", "$b = 'x", ">y'; ?>", "it's", "c"],
  ["a.sh", "echo $# it\\'s $((1<<2)) <<<x", "cat <<-'E O' # it's", ">\tx'", ">\tE O", `a="$(b "c")`, `>"`, "d"],
  ["script", "#!/usr/bin/env python3", "'''", ">'''", "a"],
  ["a.toml", "a = 'x\\'", "b = '''", ">'''", "c = 1"],
  ["a.lua", "--[[ it's", "]] a = [=[", ">]]", ">]=]", "b"],
  ["a.md", "```", "code", "```"]
])("%s", (file, ...marked) => {
  const expected = marked.flatMap((line, index) => (line.startsWith(">") ? index : []))
  for (const ending of ["\n", "\r\n"]) {
    const text = marked.map((line) => line.replace(/^>/, "") + ending).join("")
    expect([...linesInsideStrings(text, file)]).toEqual(expected)
  }
})

test("deep nesting does not overflow the stack", () => {
  expect(linesInsideStrings(`${"`${".repeat(100_001)}\nx`, "a.js").has(1)).toBe(true)
})
