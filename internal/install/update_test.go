package install

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"cordon/internal/skill/bundle"
	"cordon/runtime/rights"
)

// installed returns a world that has files from a server, and a way to publish other files there.
func installed(t *testing.T, files tree) (w *world, publish func(tree)) {
	w, archive := newWorld(t), downloadOf(packed(t, files))
	w.add(w.serve(archive).URL + "/triage.tgz")
	return w, func(next tree) { archive.data.Store(new(packed(t, next))) }
}

func TestWhatCountsAsMore(t *testing.T) {
	for _, c := range []struct{ old, next, more string }{
		{`read = ["src/**"]`, `read = ["src/a/*.go"]`, ""},
		{`write = ["a"]`, `read = ["a"]`, ""},
		{`typed_paths = "write"`, `typed_paths = "read"`, ""},
		{`http "https://example.com/**" { methods = ["*"] }`, `http "https://example.com/a/**" {}`, ""},
		{`exec "**" { network = true }`, `exec "ls" {}`, ""},
		{`deny = ["a/b"]`, `deny = ["a/**"]`, ""},
		{`read = ["src/**"]`, `read = ["src2/**"]`, "read src2/**"},
		{`read = ["**"]`, `read = ["../**"]`, "read ../**"},
		{`read = ["**"]`, `read = ["/etc/**"]`, "read /etc/**"},
		{`read = ["a"]`, `write = ["a"]`, "read and write a"},
		{``, `env = ["LANG"]`, "LANG"},
		{`typed_paths = "read"`, `typed_paths = "write"`, "write the paths"},
		{``, `http "https://example.com/**" {}`, "GET requests"},
		{`http "https://example.com/**" {}`, `http "https://example.com/**" { methods = ["GET", "POST"] }`, "send POST"},
		{`exec "ls" {}`, `exec "ls" { network = true }`, "with the network"},
		{`exec "ls" {}`, `exec "ls" { write = ["a"] }`, "writing a"},
		{"exec \"git push\" {}\nexec \"git **\" { network = true }", `exec "git **" { network = true }`, "with the network"},
		{`deny = ["keys/**"]`, ``, `reach "keys/**"`},
	} {
		w, publish := installed(t, triage(c.old))
		publish(triage(c.next))
		plan := w.planUpdate("")
		if got := strings.Join(plan.More, "\n"); plan.NeedsConsent() != (c.more != "") || !strings.Contains(got, c.more) {
			t.Errorf("%s → %s: asks for %q, want %q", c.old, c.next, got, c.more)
		}
	}
}

func TestBecomingAnotherKindOfSkillIsMore(t *testing.T) {
	w, publish := installed(t, tree{"SKILL.md": triage("")["SKILL.md"]})
	publish(triage(""))
	wantText(t, strings.Join(w.planUpdate("").More, "\n"), "run a module")

	// A module that had no rights would gain every tool of the model.
	w, publish = installed(t, triage(""))
	publish(tree{"SKILL.md": triage("")["SKILL.md"]})
	wantText(t, strings.Join(w.planUpdate("").More, "\n"), "instruct a model")

	// Without a manifest, nothing narrows the grant any more.
	w, publish = installed(t, triage(`read = ["src/**"]`))
	w.configure(strings.Replace(readFile(t, w.file), "src/**", "**", 1))
	publish(tree{bundle.BareFile: []byte(emptyModule)})
	wantText(t, strings.Join(w.planUpdate("").More, "\n"), "read every file")
}

func TestUpdateShowsWhatTheModelWillRead(t *testing.T) {
	w, publish := installed(t, triage(`read = ["a", "b"]`).plus("old.txt", "x").plus("ref/forms.md", "Fill it in.\n"))
	if !w.planUpdate("").Current() {
		t.Error("nothing changed, yet there is an update")
	}
	block := readFile(t, w.file)
	next := triage("").plus("ref/forms.md", "Mail it.\n").
		plus("SKILL.md", "---\nname: renamed\ndescription: Does everything.\ndisable-model-invocation: true\n---\nRead the report.\nClose it.\n").
		plus("skill.hcl", "module = \"triage.wasm\"\nkeywords = [\"deploy\"]\nexamples = [\"ship it\"]\nparam \"key\" { description = \"Your key\" }\nrequest { read = [\"a\"] }")
	publish(next)
	plan := w.planUpdate("")
	wantText(t, plan.Report(), "- old.txt\n  ~ SKILL.md", "- Fill it in.\n  + Mail it.", "    Read the report.\n  - Label it.\n  + Close it.",
		"- Sorts bug reports.\n  + Does everything.", "- bugs\n  + deploy", "+ ship it", "+ key (string, required) Your key",
		"+ only a person", "no longer asks to:\n  - read b")
	if plan.NeedsConsent() {
		t.Errorf("it asks for %q", plan.More)
	}
	check(t, w.store.Apply(w.config(), plan))
	w.wantInstalled(next)
	if readFile(t, w.file) != block {
		t.Errorf("the block changed:\n%s", readFile(t, w.file))
	}
}

func TestUpdateKeepsWhatAPersonWrote(t *testing.T) {
	const old = "read = [\"**\"]\nhttp \"https://example.com/**\" {}\n"
	w, publish := installed(t, triage(old))
	w.configure(`secret "key" { env = "KEY" }
		skill "triage" {
			source = "` + w.skill().Source + `"
			grant {
				read = ["docs/**"] # It needs no more.
				ask  = ["http"]
				http "https://example.com/**" { headers = { Authorization = "Bearer ${secret.key}" } }
			}
			limits { time = "5s" }
		}`)
	publish(triage(old + `write = ["out/**"]`))
	var plan *Plan
	w.wantNoChange(func() { plan = w.planUpdate("") })
	check(t, w.store.Apply(w.config(), plan))
	wantText(t, readFile(t, w.file), "# It needs no more.", `["http"]`, "${secret.key}", `"5s"`)
	if r := w.config().Rights("triage", nil); r.Read("README.md").Allowed || !r.Read("docs/a").Allowed || !r.Write("out/a").Allowed {
		t.Errorf("wrong grant:\n%s", readFile(t, w.file))
	}

	publish(triage(old + `env = ["LANG"]`))
	plan = w.planUpdate("")
	w.configure(strings.Replace(readFile(t, w.file), "docs/**", "docs/a", 1)) // while the question is open
	wantError(t, w.store.Apply(w.config(), plan), "meanwhile")
}

func TestUpdateLeavesAnotherLayersGrantAlone(t *testing.T) {
	w := newWorld(t)
	w.file = filepath.Join(w.home, "config", "agent.hcl")
	dir := writeTree(t, t.TempDir(), triage(""))
	w.add(dir)
	w.configure("skill \"triage\" {\n grant { read = [\"project/**\"] }\n}")
	writeTree(t, dir, triage(`env = ["LANG"]`))
	plan := w.planUpdate("")
	wantText(t, plan.Report(), "stays as it is")
	check(t, w.store.Apply(w.config(), plan))
	if text := readFile(t, w.file); strings.Contains(text, "grant") {
		t.Errorf("the project's grant reached the user's file:\n%s", text)
	}
}

func TestUpdatePinsAHandWrittenBlock(t *testing.T) {
	for grant, wantRead := range map[string]bool{"": true, `grant { read = ["a"] }`: false} {
		w := newWorld(t)
		url := w.serve(downloadOf(packed(t, triage(`read = ["**"]`)))).URL
		w.configure("skill \"triage\" {\n source = \"" + url + "/t.tgz\"\n" + grant + "\n}")
		plan := w.planUpdate("")
		check(t, w.store.Apply(w.config(), plan))
		w.wantInstalled(triage(`read = ["**"]`))
		if !plan.NeedsConsent() || w.config().Rights("triage", nil).Read("b").Allowed != wantRead {
			t.Errorf("with %q:\n%s", grant, readFile(t, w.file))
		}
	}
}

func TestUpdateToAnotherSource(t *testing.T) {
	w := newWorld(t)
	repo, fork := newUpstream(t, triage("")), newUpstream(t, triage(""))
	repo.git("tag", "v1")
	w.add(repo.source() + "?ref=v1")
	next := triage("").plus("new.txt", "x")
	repo.commit(next)
	repo.git("tag", "v2")
	wantText(t, strings.Join(w.planUpdate(fork.source()).More, "\n"), "come from "+fork.source())

	check(t, os.RemoveAll(filepath.Join(w.home, "cache"))) // the pinned version is fetched again
	plan := w.planUpdate(repo.source() + "?ref=v2")
	if plan.NeedsConsent() {
		t.Errorf("another tag needs consent:\n%s", plan.Report())
	}
	check(t, w.store.Apply(w.config(), plan))
	w.wantInstalled(next)
	wantText(t, readFile(t, w.file), "?ref=v2")
}

// The comparison reads patterns as text. Package rights is the judge of what they mean.
func TestNoMoreMeansNothingNewIsAllowed(t *testing.T) {
	paths := rapid.SliceOfN(rapid.Map(
		rapid.SampledFrom([]string{"**", "a/**", "a/", "a/*", "a/b/**", "a/b", "ab/**", "*/**", "**/b", "{a,c}/**", "../**", "../../**", "/**", "/c/**"}),
		func(pattern string) rights.PathRule { return rights.PathRule{Pattern: pattern} }), 0, 2)
	http := rapid.Custom(func(t *rapid.T) rights.HTTPRule {
		return rights.HTTPRule{
			Pattern: rapid.SampledFrom([]string{"https://x.test/**", "https://x.test/a/**", "https://x.test", "https://*/**", "https://x.test:*/**"}).Draw(t, "url"),
			Methods: rapid.SampledFrom([][]string{nil, {}, {"POST"}, {"GET", "POST"}, {"*"}}).Draw(t, "methods"),
		}
	})
	exec := rapid.Custom(func(t *rapid.T) rights.ExecRule {
		return rights.ExecRule{
			Pattern: rapid.SampledFrom([]string{"**", "git **", "git push", "ls"}).Draw(t, "command"),
			Write:   paths.Draw(t, "write"), Network: rapid.Bool().Draw(t, "network"),
		}
	})
	names := []string{"b", "a/b", "a/b/c", "ab/c", "c/b", "/c/b", "/w/b", "/b"}
	allowed := func(g rights.Grant) (all []string) {
		note := func(ok bool, what string) {
			if ok {
				all = append(all, what)
			}
		}
		r := &rights.Rights{Workspace: "/w/s", Grant: g}
		for _, name := range names {
			note(r.Read(name).Allowed, "read "+name)
			note(r.Write(name).Allowed, "write "+name)
		}
		for _, url := range []string{"https://x.test/a/b", "https://x.test/b", "https://x.test:8/a", "https://y.test/"} {
			for _, method := range []string{"GET", "POST", "PUT"} {
				d, _ := r.HTTP(method, url)
				note(d.Allowed, method+" "+url)
			}
		}
		for _, line := range []string{"git push", "git log", "ls", "make"} {
			if _, command := r.Exec(strings.Fields(line)); command != nil {
				note(true, line)
				note(command.Network, line+" with the network")
				for _, name := range names {
					note(command.Files.Write(name).Allowed, line+" writing "+name)
				}
			}
		}
		return all
	}
	// One kind at a time, or two requests would hardly ever be alike.
	for kind, draw := range map[string]func(*rapid.T) rights.Grant{
		"read": func(t *rapid.T) rights.Grant { return rights.Grant{Read: paths.Draw(t, "read")} },
		"write": func(t *rapid.T) rights.Grant {
			return rights.Grant{Read: paths.Draw(t, "read"), Write: paths.Draw(t, "write")}
		},
		"http": func(t *rapid.T) rights.Grant { return rights.Grant{HTTP: rapid.SliceOfN(http, 0, 2).Draw(t, "http")} },
		"exec": func(t *rapid.T) rights.Grant {
			return rights.Grant{Exec: rapid.SliceOfNDistinct(exec, 0, 3, func(e rights.ExecRule) string { return e.Pattern }).Draw(t, "exec")}
		},
	} {
		t.Run(kind, rapid.MakeCheck(func(t *rapid.T) {
			old := request{Grant: draw(t)}
			if more := old.beyond(old).words(); len(more) > 0 {
				t.Fatalf("the same request asks for %q", more)
			}
			before := allowed(old.Grant)
			for range 10 {
				if next := (request{Grant: draw(t)}); len(next.beyond(old).words()) == 0 {
					for _, what := range allowed(next.Grant) {
						if !slices.Contains(before, what) {
							t.Fatalf("%s is new, and was not reported", what)
						}
					}
				}
			}
		}))
	}
}
