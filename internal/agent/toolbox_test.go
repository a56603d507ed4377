package agent_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"cordon/config"
	"cordon/internal/agent"
	"cordon/internal/agent/conversation"
	"cordon/internal/base/dirs"
	"cordon/internal/model"
	"cordon/internal/skill/registry"
	"cordon/internal/skill/toolname"
)

func TestToolNames(t *testing.T) {
	if got := toolname.Of("file.read"); got != "file_read" {
		t.Errorf("file.read is %s", got)
	}
	valid := regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)
	rapid.Check(t, func(t *rapid.T) {
		name := toolname.Of(rapid.OneOf(rapid.String(), rapid.StringMatching(`[a-z.]{60,70}`)).Draw(t, "skill"))
		if !valid.MatchString(name) || toolname.Of(name) != name {
			t.Fatalf("%q is invalid, or changes when a model sends it back", name)
		}
	})
}

func TestNameCollisions(t *testing.T) {
	long := strings.Repeat("a", 70)
	if err := toolname.Check([]string{"file.read", "file-read", "读取", "写入", long + "1", long + "2"}); err != nil {
		t.Error(err)
	}
	err := toolname.Check([]string{"file.read", "file_read", "find.tools"})
	if err == nil {
		t.Fatal("no error")
	}
	wantIn(t, err.Error(), `"file.read" and "file_read"`, `"find.tools"`)
	turn := agent.Turn{Conversation: conversation.Unsaved(), Tools: []agent.Tool{{Name: "a.b"}, {Name: "a_b"}}}
	if _, err := turn.Run(t.Context(), "go"); err == nil {
		t.Error("a turn ran with two tools of one name")
	}
}

func TestThirtyToolsAreAllOffered(t *testing.T) {
	onBoth(t, func(t *testing.T, f *fixture) {
		f.Tools, f.Candidates = numbered(30), []string{"skill.9"}
		f.play("go")
		wantNotIn(t, f.lastRequest(), "may fit")
		if got := f.offered(0); len(got) != 30 || slices.Contains(got, "find_tools") {
			t.Errorf("offered %v", got)
		}
	})
}

func TestMoreToolsHaveToBeFound(t *testing.T) {
	onBoth(t, func(t *testing.T, f *fixture) {
		f.Tools, f.Candidates = numbered(31), []string{"skill.9", "skill.4"}
		f.Tools[0].Pinned = true
		f.Find = func(query string) []string { return map[string][]string{"make tea": {"skill.20"}}[query] }
		f.play("go", calling(`find_tools {"query":"make tea"}`, `find_tools {"query":"fly"}`, `find_tools {"query":1}`), calling("skill_20"))
		wantList(t, f.offered(0), "skill_0", "skill_4", "skill_9", "find_tools")
		wantList(t, f.offered(1), "skill_0", "skill_4", "skill_9", "skill_20", "find_tools")
		wantIn(t, f.lastRequest(), "Tools that may fit: skill_9, skill_4", "You can now call: skill_20", "No tool matches", "must be a string", "ran 20")

		f.Candidates = nil
		f.play("and again")
		wantList(t, f.offered(3), "skill_0", "skill_20", "find_tools")
	})
}

// The model has used the tool in this conversation, the router suggests it, and a search ranks it first.
func TestOnlyTheTurnsToolsCanBeCalled(t *testing.T) {
	onBoth(t, func(t *testing.T, f *fixture) {
		f.Tools = []agent.Tool{printing("file.write", "written")}
		f.play("as the default agent", calling("file_write"))

		f.Candidates = []string{"file.write"}
		f.Find = func(string) []string { return f.Candidates }
		for _, count := range []int{0, 2, 40} {
			f.Tools = numbered(count)
			f.play("as the reviewer", calling(`find_tools {"query":"file.write"}`), calling("file_write", "file.write"))
			results := f.results()
			for i, want := range []string{"No tool matches", "there is no tool", "there is no tool"} {
				wantIn(t, results[len(results)-3+i].Text, want)
			}
			if got := f.offered(len(f.server.Requests()) - 1); slices.Contains(got, "file_write") {
				t.Errorf("offered %v", got)
			}
		}
	})
}

// builtins returns the real built-in skills, as a model is told of them.
func builtins(t *testing.T, output string) (tools []agent.Tool) {
	empty := t.TempDir()
	skills, err := registry.Load(&config.Config{}, dirs.Dirs{Home: empty, Data: empty, Cache: empty})
	if err != nil {
		t.Fatal(err)
	}
	for _, skill := range skills.All {
		if len(skill.Params()) == 0 {
			t.Fatalf("%s has no parameters", skill.Name)
		}
		tool := printing(skill.Name, output)
		tool.Description, tool.Schema = skill.Description, skill.Schema()
		tools = append(tools, tool)
	}
	if len(tools) < 14 {
		t.Fatalf("%d built-ins", len(tools))
	}
	return tools
}

// A model finds and calls each built-in in turn, and each prints far too much. At three bytes to a
// token, every request must leave a quarter of the window for the reply.
func TestBuiltinsFitASmallModel(t *testing.T) {
	const window = 4096
	tools := builtins(t, strings.Repeat("a line of output\n", 5000))
	next, summaries, largest := 0, 0, 0
	turn := agent.Turn{
		Conversation: conversation.Unsaved(), ContextTokens: window, Tools: tools,
		Instructions: strings.Repeat("A rule of the project. ", 40),
		Candidates:   []string{"file.search", "file.read", "file.edit", "data.query", "file.list"},
	}
	var found string
	turn.Provider = providerFunc(func(request model.Request) (model.Reply, error) {
		largest = max(largest, size(request))
		if isSummary(request) {
			summaries++
			return saying("notes")
		}
		offered := func(name string) bool {
			return slices.ContainsFunc(request.Tools, func(tool model.Tool) bool { return tool.Name == name })
		}
		last := request.Messages[len(request.Messages)-1].Text
		if ready, ok := strings.CutPrefix(last, "You can now call: "); ok {
			ready, _, _ = strings.Cut(ready, ".")
			for name := range strings.SplitSeq(ready, ", ") {
				if !offered(name) {
					t.Errorf("%s was announced and not offered", name)
				}
			}
		}
		if next == 0 && found == "" && (!offered("file_search") || !offered("file_read")) {
			t.Error("the two best candidates are not offered")
		}
		if next == len(tools) {
			return saying("done")
		}
		name := toolname.Of(tools[next].Name)
		if offered(name) {
			next++
			return saying("", model.Call{Name: name, Arguments: "{}"})
		}
		if found == name {
			t.Fatalf("%s is not offered after it was found", name)
		}
		found = name
		wantIn(t, request.Tools[len(request.Tools)-1].Description, name)
		return saying("", model.Call{Name: "find_tools", Arguments: `{"query":"` + name + `"}`})
	})
	turn.Find = func(string) []string { return turn.Candidates }
	if _, err := turn.Run(t.Context(), "Use every tool."); err != nil {
		t.Fatal(err)
	}
	t.Logf("the largest request had %d bytes; %d summaries", largest, summaries)
	if largest > window*3*3/4 || summaries == 0 {
		t.Errorf("the largest request had %d bytes, after %d summaries", largest, summaries)
	}
}

func TestBasePromptIsSmall(t *testing.T) {
	turn := agent.Turn{Conversation: conversation.Unsaved(), Provider: providerFunc(func(request model.Request) (model.Reply, error) {
		return saying(request.System)
	})}
	if system, err := turn.Run(t.Context(), "hi"); err != nil || system == "" || len(system) > 600 {
		t.Errorf("%d bytes, %v", len(system), err)
	}
}
