//go:build unix

package main

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"cordon/internal/dev/modeltest"
	"cordon/internal/dev/ptytest"
)

func TestTerminalShowsControlsEscaped(t *testing.T) {
	const (
		hostile = "<\x1b]0;title\a\u202e>"
		shown   = `<\x1b]0;title\x07\u202e>`
		name    = "in\u202e\x1b]txt"
	)
	d := newDesk(t, "")
	d.write(name, hostile+"\n")
	d.write(".cordon/commands/odd.md", "---\ndescription: \"<\\e]0;title\\a\\u202e>\"\n---\nbody")
	arguments, err := json.Marshal(map[string]string{"path": name, "old": "title", "new": "\rforged"})
	d.check(err)
	d.model.Add(
		modeltest.Reply{Text: "I say " + hostile, Calls: []modeltest.Call{{Name: "file_edit", Arguments: string(arguments)}}},
		modeltest.Reply{Status: 400, Text: "refused " + hostile},
	)
	s := d.open()
	s.Send("/" + ptytest.Tab)
	s.Expect(shown)
	s.Send(ctrlU)
	s.enter("~search title")
	s.Expect(`in\u202e\x1b]txt`)
	s.done(shown)
	s.enter("edit it")
	s.answer(sayApply, "I say "+shown, `* file.edit changed in\u202e\x1b]txt`, `| modify in\u202e\x1b]txt`, "| -"+shown, `| +<\x1b]0;\rforged`, "did not finish")
	s.Expect(`Applied in\u202e\x1b]txt`)
	s.done("refused <")
	s.leave()
	s.neverShowed("\x1b]", "\a", "\u202e", "\rforged")

	s = d.open("--continue")
	s.ExpectScreen("I say " + shown)
	s.leave()
}

const markdownEditScript = "text # Plan\ntext - **swap** `old` 你好世界你好世界你好\n" + editScript

func TestTerminalColours(t *testing.T) {
	colour := regexp.MustCompile(`\x1b\[(\d+;)*([349]\d|10\d)[;m]`)
	for variable, want := range map[string]bool{"NO_COLOR=": true, "NO_COLOR=1": false} {
		t.Run(variable, func(t *testing.T) {
			d := newDesk(t, markdownEditScript)
			d.env = append(d.env, variable)
			d.write("a.txt", "old\n")
			s := d.open()
			s.enter("renew it")
			s.answer(sayApply, "• swap", "| +new")
			s.done("Applied a.txt.")
			s.leave()
			if colour.MatchString(s.Raw()) != want {
				t.Errorf("got %q", s.Raw())
			}
		})
	}
}

func TestTerminalDumb(t *testing.T) {
	d := newDesk(t, markdownEditScript+"text Let me think\nhang")
	d.env = append(d.env, "TERM=dumb")
	d.write("a.txt", "old\n")
	s := d.open()
	s.Send("renew it\r2\r") // the 2 is typed too early
	for _, text := range []string{"- **swap** `old`", "| +new", "2. Apply all", "Choose 1-3 [1]: "} {
		s.Expect(text)
	}
	d.wantFile("a.txt", "old\n")
	s.enter("2")
	s.done("Applied a.txt.")
	d.wantFile("a.txt", "new\n")
	s.enter("more")
	s.Expect("Let me think")
	s.Send(ptytest.CtrlC)
	s.done("Cancelled.")
	s.Send(ptytest.CtrlC)
	s.Expect("> ")
	s.leave()
	s.neverShowed("\x1b")
}

func TestTerminalNarrow(t *testing.T) {
	d := newDesk(t, markdownEditScript)
	d.size = ptytest.Size{Cols: 20, Rows: 12}
	d.write("a.txt", "old, on a line that is long\n")
	s := d.open()
	s.enter("请把这个文件里的旧词换成新词")
	s.answer(ptytest.Enter, "Read the diffs")
	s.Expect("1-")
	s.ExpectScreen("\n| +new, on a line th\n: at is long\n")
	s.Send("q")
	s.answer(sayApply, "Apply all")
	s.done("Applied a.txt.")
	s.leave()
	for _, want := range []string{
		"\n> 请把这个文件里的旧\n词换成新词\nPlan\n• swap old 你好世界\n  你好世界你好\n",
		"\n* file.edit changed…\nThat is all.\n",
	} {
		if !strings.Contains(s.Screen(), want) {
			t.Errorf("no %q in\n%s", want, s.Screen())
		}
	}
}
