// The probe of kits.txtar.
package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"skill/sdk"
)

type params struct {
	Action, Target string
	Words          []string
	Number         int
	Loud           bool
}

var calls int

func run(c *sdk.Call, p params) error {
	say := func(format string, args ...any) { fmt.Fprintf(c.Stdout, format, args...) }
	switch p.Action {
	case "params":
		say("%s|%s|%d|%t\n", p.Target, strings.Join(p.Words, ","), p.Number, p.Loud)
	case "count":
		calls++
		say("%d\n", calls)
	case "stdin":
		_, err := io.Copy(c.Stdout, c.Stdin)
		return err
	case "env":
		say("%s\n", os.Getenv(p.Target))
	case "read":
		text, err := os.ReadFile(p.Target)
		if !errors.Is(err, fs.ErrPermission) {
			say("%s", text)
			return err
		}
		say("refused\n")
	case "write":
		if err := os.WriteFile(p.Target, []byte("new"), 0o666); err != nil || !p.Loud {
			return err
		}
		return errors.New("gave up")
	case "post":
		r, err := c.HTTP(sdk.HTTPRequest{Method: "POST", URL: p.Target, Headers: map[string][]string{"Accept": {"text/plain"}}, Body: []byte("body")})
		if err != nil {
			return err
		}
		say("%d %s %s", r.Status, r.Header("content-type"), r.Body)
	case "walk":
		entries, more, err := c.Walk(sdk.WalkRequest{Path: p.Target, Globs: p.Words, Limit: p.Number})
		for _, entry := range entries {
			say("%s %d\n", entry.Path, entry.Size)
		}
		say("more: %t\n", more)
		return err
	case "search":
		lines, _, err := c.Search(sdk.SearchRequest{Path: ".", Pattern: p.Target, IgnoreCase: true, Context: 1})
		for _, line := range lines {
			say("%s:%d:%t:%s\n", line.Path, line.Number, line.Match, line.Text)
		}
		return err
	case "exec":
		result, err := c.Exec(sdk.Command{Argv: p.Words}, []byte(p.Target))
		if !errors.Is(err, fs.ErrPermission) {
			say("%d %s\n", result.Exit, result.Output)
			return err
		}
		say("refused\n")
	default:
		return sdk.Usagef("no such action")
	}
	return nil
}

func init() { sdk.Serve(sdk.Typed(run)) }

func main() {}
