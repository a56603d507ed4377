package hclfile

import (
	"runtime/debug"
	"strings"
	"testing"
)

// fill repeats piece 100,000 times, or as often as the size limit allows.
func fill(head, piece, tail string) string {
	return head + strings.Repeat(piece, min(100_000, (MaxSize-len(head)-len(tail))/len(piece))) + tail
}

func TestHostileFilesAreRefused(t *testing.T) {
	// With so small a stack, recursion that escapes the limits ends the test.
	defer debug.SetMaxStack(debug.SetMaxStack(16 << 20))
	const deep, notPlain, crowded = "Nested too deeply", "Expected a plain value", "The block is too large"
	for _, c := range []struct{ name, text, want string }{
		{"blocks", fill("", "a {\n", ""), deep},
		{"lists", fill("a = ", "[", ""), deep},
		{"closed lists", "a = " + strings.Repeat("[", 100_000) + strings.Repeat("]", 100_000), deep},
		{"maps", fill("a = ", "{a=", ""), deep},
		{"maps as keys", fill("a = ", "{", ""), deep},
		{"interpolations", fill("a = ", `"${`, ""), deep},
		{"heredocs", fill("a = ", "<<E\n${", ""), deep},
		{"for", fill("a = ", "[for x in ", ""), notPlain},
		{"wrong closers", fill("a = ", "[}", ""), notPlain},
		{"parentheses", fill("a = ", "(", ""), notPlain},
		{"calls", fill("a = ", "f(", ""), notPlain},
		{"namespaces", fill("a = ", "f::", "f()"), notPlain},
		{"negations", fill("a = ", "-", "1"), notPlain},
		{"nots", fill("a = ", "!", "true"), notPlain},
		{"sums", fill("a = ", "1+", "1"), notPlain},
		{"differences", fill("a = ", "1 - ", "1"), notPlain},
		{"conditionals", fill("a = ", "a?b:", "c"), notPlain},
		{"indexes", fill("a = b", "[0]", ""), notPlain},
		{"splats", fill("a = b", "[*]", ""), notPlain},
		{"attributes", fill("a = b", ".c", ""), notPlain},
		{"attributes in text", fill(`a = "${b`, ".c", `}"`), notPlain},
		{"template ifs", fill(`a = "`, "%{if a}", `"`), notPlain},
		{"template loops", fill(`a = "`, "%{for a in b}", `"`), notPlain},
		{"a long number", fill("a = ", "9", ""), notPlain},
		{"dollars", fill(`a = "`, "$", `"`), "The text is too long"},
		{"lines of text", fill("a = <<E\n", "x\n", "E\n"), "The text is too long"},
		{"lines of text between insertions", fill("a = <<E\n", strings.Repeat("x\n", 4000)+`${""}`, "\nE\n"), "The text is too long"},
		{"open comments", fill("", "/* ", ""), "The comment is not closed"},
		// The parser skips these closers as it recovers, so each line goes a level deeper.
		{"skipped closers", fill("", "a {\nx }\n", ""), "Argument or block definition required"},
		{"skipped closers in a block", fill("b {\n", "a {\nx = 1 }\n", "}\n"), crowded},
		{"too large", strings.Repeat("\n", MaxSize+1), "The file is too large"},
	} {
		t.Run(c.name, func(t *testing.T) {
			body, diags := Parse("f.hcl", []byte(c.text))
			if body != nil || len(diags) == 0 {
				t.Fatal("it was accepted")
			}
			found := false
			for _, d := range diags {
				found = found || d.Summary == c.want
			}
			if !found {
				t.Errorf("got %q, want %q", diags[0].Summary, c.want)
			}
		})
	}
}

func TestWhatIsWithinTheLimitsParses(t *testing.T) {
	for name, text := range map[string]string{
		"empty":             "",
		"deepest":           "a = " + strings.Repeat("[", maxDepth) + strings.Repeat("]", maxDepth),
		"many blocks":       strings.Repeat("a \"b\" {\n  c = [\"d\"]\n}\n", 10_000),
		"brackets in text":  `a = "` + strings.Repeat("[{(", 1000) + `"`,
		"brackets in notes": "# " + strings.Repeat("[{(", 1000) + "\n/* [[[ */",
		"globs":             `a = ["src/**", "docs/*"]`,
		"a comment last":    "a = 1 # the end",
		"a secret":          `a = { "B" : "Bearer ${secret.c}", d = -1 }`,
		"a huge exponent":   "a = 1e99999999",
		"a heredoc":         "a = <<-E\n  costs $5, or 5%\n  $${kept}\n  E\n",
	} {
		if body, diags := Parse("f.hcl", []byte(text)); body == nil || len(diags) > 0 {
			t.Errorf("%s: %v", name, diags)
		}
	}
}

func TestALateErrorInALargeFileHasItsOwnLine(t *testing.T) {
	_, diags := Parse("f.hcl", []byte(strings.Repeat("a {}\n", 5000)+"b = = 1\n"))
	if len(diags) != 1 || diags[0].Subject.Start.Line != 5001 || diags[0].Subject.Start.Byte != 25004 {
		t.Errorf("got %v", diags)
	}
}
