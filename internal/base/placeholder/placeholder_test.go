package placeholder

import "testing"

func TestCountingAndNames(t *testing.T) {
	claude := Options{MayCountFromZero: true, Names: []string{"from", "to-dir"}}
	for _, c := range []struct {
		options    Options
		text, want string
	}{
		{claude, "Move $0 from $1 to $2", "Move A from B to C"},
		{Options{}, "Move $0 from $1 to $2", "Move $0 from A to B"},
		{claude, "$1 and $2, at $0.50", "A and B, at $0.50"},
		{claude, "$ARGUMENTS[2] $1 $ARGUMENTS[7]|$ARGUMENTS[x]", "C B |A B C[x]"},
		{Options{}, "$ARGUMENTS[0]", "A B C[0]"},
		{claude, "$1\n```\necho $0\n```", "A\n```\necho $0\n```"},
		{claude, "$$0 $1", "$0 A"},
		{claude, "$from/$to-dir $fromage $3", "A/B $fromage C"},
	} {
		if got := Compile(c.text, c.options).Expand("A B C"); got != c.want {
			t.Errorf("%q: got %q, want %q", c.text, got, c.want)
		}
	}
}
