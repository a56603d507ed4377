package hcledit

import (
	"flag"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"
	"pgregory.net/rapid"

	"cordon/config"
	"cordon/runtime/rights"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line may still choose another
	os.Exit(m.Run())
}

type fataler interface {
	Helper()
	Fatal(...any)
}

func must(t fataler, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func options(t *testing.T) config.Options {
	root, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	must(t, os.Mkdir(root+"/project", 0o755))
	return config.Options{Dir: root + "/project", Home: root + "/home", UserDir: root + "/user", StateDir: root + "/state", SystemPolicy: root + "/policy.hcl"}
}

func load(t fataler, opts config.Options) *config.Config {
	t.Helper()
	c, err := config.Load(opts)
	must(t, err)
	return c
}

func loadText(t fataler, opts config.Options, text string) *config.Config {
	t.Helper()
	opts.File = opts.Dir + "/agent.hcl"
	must(t, os.WriteFile(opts.File, []byte(text), 0o644))
	return load(t, opts)
}

func paths(patterns ...string) (rules []rights.PathRule) {
	for _, pattern := range patterns {
		rules = append(rules, rights.PathRule{Pattern: pattern})
	}
	return rules
}

// hostile draws texts from the pieces that mean something to HCL or to a pattern.
func hostile() *rapid.Generator[string] {
	pieces := rapid.SampledFrom([]string{
		"$", "%", "{", "}", "${", "%{", `"`, "'", `\`, "\n", "\r", "\t", " ", "#", "/*", "*", "?", "[", "]", ",", "~", "!",
		"a", "u0041", "é", "找", "\x1b", "\u202e", "\ufeff", "😀", "<<E", "${secret.k}", "\"]\n}\nskill \"x\" {",
	})
	return rapid.Custom(func(t *rapid.T) string { return strings.Join(rapid.SliceOfN(pieces, 1, 8).Draw(t, "pieces"), "") })
}

func TestSetSkill(t *testing.T) {
	grant := rights.Grant{
		Read: paths("src/**"), Env: []string{"LANG"},
		HTTP: []rights.HTTPRule{{Pattern: "https://example.com/**", Methods: []string{"POST"}}},
		Exec: []rights.ExecRule{{Pattern: "make", Write: paths("out/**"), Network: true}},
	}
	for _, c := range []struct {
		name, text string
		grant      rights.Grant
		want       string
	}{
		{"a new block", "# mine\ndeny = [\"a\"] # why", grant, `# mine
deny = ["a"] # why

skill "s" {
  source = "./s"

  grant {
    read = ["src/**"]
    env  = ["LANG"]
    http "https://example.com/**" {
      methods = ["POST"]
    }
    exec "make" {
      write   = ["out/**"]
      network = true
    }
  }
}
`},
		{"no rights", "", rights.Grant{}, "skill \"s\" {\n  source = \"./s\"\n}\n"},
		{"an empty block", "skill s {} # mine\n", rights.Grant{}, "skill s {\n  source = \"./s\"\n} # mine\n"},
		{"one line", "\ufeffskill \"s\" { enabled = false }\r\n", rights.Grant{}, "skill \"s\" {\n  enabled = false\n  source  = \"./s\"\n}\n"},
		{"a block with more in it", `# above
skill "s" {
  source = "./old" # beside
  limits { time = "1s" }

  # of the grant
  grant {
    write = ["**"] # inside
    ask   = ["http"]
  }
}
`, rights.Grant{Read: paths("a")}, `# above
skill "s" {
  source = "./s" # beside
  limits { time = "1s" }

  # of the grant
  # inside
  grant {
    read = ["a"]
    ask  = ["http"]
  }
}
`},
	} {
		got, err := SetSkill([]byte(c.text), "s", "./s", c.grant, "")
		if err != nil || string(got) != c.want {
			t.Errorf("%s: %v\n%s", c.name, err, got)
		}
		if again, err := SetSkill(got, "s", "./s", c.grant, ""); err != nil || string(again) != string(got) {
			t.Errorf("%s, a second time: %v\n%s", c.name, err, again)
		}
		loadText(t, options(t), string(got))
	}
}

func TestSetSourceLeavesTheGrant(t *testing.T) {
	const text = "skill \"s\" {\n  source = \"old\"\n  grant { read = [\"a\"] } # mine\n}\n"
	if got, err := SetSource([]byte(text), "s", "new"); err != nil || string(got) != strings.Replace(text, "old", "new", 1) {
		t.Errorf("%v\n%s", err, got)
	}
}

func TestRemoveSkill(t *testing.T) {
	const before, after = "# top\n\nagent \"a\" {\n  instructions = <<E\none\n\n\ntwo\nE\n}\n\n", "skill \"t\" {} # stays\n"
	got, err := RemoveSkill([]byte(before+"# of s\nskill \"s\" {}\n\n"+after+"\napproval \"s\" {}\n\napproval \"s\" {}\n"), "s")
	if err != nil || string(got) != before+after {
		t.Errorf("%v\n%s", err, got)
	}
	if _, err := RemoveSkill(got, "s"); err == nil {
		t.Error("a skill that is not there was removed")
	}
}

func TestABrokenFileIsNotEdited(t *testing.T) {
	for _, text := range []string{"skill {", "a = " + strings.Repeat("[", 100_000)} {
		file := t.TempDir() + "/agent.hcl"
		must(t, os.WriteFile(file, []byte(text), 0o644))
		_, set := SetSkill([]byte(text), "s", "./s", rights.Grant{}, "")
		_, removed := RemoveSkill([]byte(text), "s")
		added := addApproval(file, config.Approval{Skill: "s"})
		if now, _ := os.ReadFile(file); set == nil || removed == nil || added == nil || string(now) != text {
			t.Errorf("%.10s: %v, %v, %v", text, set, removed, added)
		}
	}
}

func TestHostileTextStaysText(t *testing.T) {
	opts := options(t)
	defaults := load(t, opts)
	rapid.Check(t, func(t *rapid.T) {
		argv := rapid.SliceOfN(hostile(), 1, 3).Draw(t, "argv")
		name := "dir/" + hostile().Draw(t, "name")
		header := []rights.HeaderPart{{Text: "a" + rapid.SampledFrom([]string{"$", "%", "${b}", `\`, `"`}).Draw(t, "header")}, {Secret: "k"}}
		source := "oci://example.com/" + argv[0]
		text, err := SetSkill([]byte(`secret "k" { env = "K" }`), "s", source, rights.Grant{
			Read: paths(rights.Literal(name)), Exec: []rights.ExecRule{{Pattern: rights.CommandLine(argv)}},
			HTTP: []rights.HTTPRule{{Pattern: "https://example.com", Headers: map[string][]rights.HeaderPart{"A": header}}},
		}, "read")
		must(t, err)
		loadText(t, opts, string(text))
		named := opts
		named.File = opts.Dir + "/agent.hcl"
		must(t, addApproval(named.File, config.Approval{Skill: "s", Exec: [][]string{argv}}))

		c := load(t, named)
		s := c.Skill("s")
		ran, _ := c.Rights("s", nil).Exec(argv)
		if len(c.Skills) != len(defaults.Skills)+1 || s.Source != source || s.TypedPaths != "read" || !c.ApprovedExec("s", argv) ||
			!ran.Allowed || !c.Rights("s", nil).Read(name).Allowed || !reflect.DeepEqual(s.Grant.HTTP[0].Headers["A"], header) {
			t.Fatalf("it was read back as something else:\n%s", text)
		}
	})
}

func TestTextThatHCLWouldChangeIsRefused(t *testing.T) {
	for _, name := range []string{"a\xff", norm.NFD.String("é")} {
		file := t.TempDir() + "/agent.hcl"
		err := addApproval(file, config.Approval{Skill: "s", Write: []string{name}})
		if _, absent := os.Stat(file); err == nil || absent == nil {
			t.Errorf("%q was saved", name)
		}
	}
}

func TestSaveApproval(t *testing.T) {
	a := config.Approval{Skill: "s", Write: []string{"~/a"}, HTTP: []string{"GET https://example.com"}}
	holds := func(c *config.Config) bool {
		return c.ApprovedWrite("s", "~/a") && c.ApprovedHTTP("s", "GET", "https://example.com/b")
	}
	opts := options(t)
	elsewhere := opts
	elsewhere.Dir = t.TempDir()
	trusted := func(text string) *config.Config {
		loadText(t, opts, text)
		must(t, load(t, opts).Untrusted.Trust())
		return load(t, opts)
	}
	allowed := func(c *config.Config) bool { return c.Rights("s", nil).Read("b").Allowed }
	const project = "skill \"s\" { source = \"oci://example.com/s\" }\n"
	c := trusted(project)
	must(t, SaveApproval(c, a))
	must(t, SaveAllowance(c, "s", rights.Grant{Read: []rights.PathRule{{Pattern: "b"}}}))
	if text, _ := os.ReadFile(opts.Dir + "/agent.hcl"); string(text) != project || !holds(load(t, opts)) || !allowed(load(t, opts)) {
		t.Errorf("they do not hold, or the project's file is now %s", text)
	}
	for name, c := range map[string]*config.Config{
		"another workspace": load(t, elsewhere),
		"other code":        trusted(strings.Replace(project, "com/s", "com/other", 1)),
		"no source":         trusted("# nothing\n"),
	} {
		if holds(c) || allowed(c) {
			t.Errorf("they hold for %s", name)
		}
	}
}

func TestRewriteKeepsTheLinkModeAndLineEnds(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(dir+"/real.hcl", []byte("# mine\r\n"), 0o600))
	must(t, os.Symlink("real.hcl", dir+"/agent.hcl"))
	must(t, addApproval(dir+"/agent.hcl", config.Approval{Skill: "s", Write: []string{"a"}}))
	text, _ := os.ReadFile(dir + "/real.hcl")
	info, _ := os.Stat(dir + "/real.hcl")
	if string(text) != "# mine\r\n\r\napproval \"s\" {\r\n  write = [\"a\"]\r\n}\r\n" || info.Mode().Perm() != 0o600 {
		t.Errorf("got %q with the mode %v", text, info.Mode())
	}
}

func TestTheShippedFilesAreFormatted(t *testing.T) {
	files, _ := filepath.Glob("../../../examples/*/*.hcl")
	for _, file := range append(files, "../../../agent.hcl") {
		text, err := os.ReadFile(file)
		must(t, err)
		if string(Format(text)) != string(text) {
			t.Errorf("run cordon fmt %s", file)
		}
	}
}
