package install

import (
	"strings"
	"testing"
)

func doc(name string) string {
	return "---\nname: " + name + "\ndescription: About " + name + ".\n---\nText.\n"
}

func TestCollectionInAnArchiveCostsOneFetch(t *testing.T) {
	w := newWorld(t)
	archive := downloadOf(packed(t, under("all-1.0/", under("a/triage/", triage("")).
		plus("b/SKILL.md", doc("b")).plus(".claude/skills/b/SKILL.md", doc("b")).plus("c/SKILL.md", doc("file.read")).
		plus("d/SKILL.md", "---\nunclosed").plus("node_modules/e/SKILL.md", doc("e")))))
	a := Addition{Source: w.serve(archive).URL + "/all.tgz", Dir: w.project, File: w.file}
	done := w.store.ShareFetches()
	c, err := w.store.Survey(t.Context(), w.config(), a)
	check(t, err)
	plans, skipped, err := w.store.PlanEach(t.Context(), w.config(), a, c.Members)
	check(t, err)
	done()
	if len(c.Members) != 3 || len(plans) != 2 || len(skipped) != 1 || archive.hits.Load() != 1 {
		t.Fatalf("%v gave %d plans and %v, in %d requests", c.Members, len(plans), skipped, archive.hits.Load())
	}
	wantText(t, c.Report(plans), "d is left out", "For b:", "For triage:")
	check(t, w.store.Apply(w.config(), plans...))
	wantText(t, readFile(t, w.file), "all.tgz#a/triage")
	other := w.clone()
	other.sync("fetched")
	other.wantInstalled(triage(""))
}

func TestShorthands(t *testing.T) {
	dir := writeTree(t, t.TempDir(), tree{"vendor/other": nil})
	for typed, want := range map[string]string{
		"acme/skills":                                   "git+https://github.com/acme/skills.git",
		"acme/my.skills.git//pdf?ref=v1":                "git+https://github.com/acme/my.skills.git//pdf?ref=v1",
		"https://github.com/acme/skills/":               "git+https://github.com/acme/skills.git",
		"https://github.com/acme/skills/tree/main/a/b":  "git+https://github.com/acme/skills.git//a/b?ref=main",
		"https://github.com/acme/skills/archive/v1.zip": "https://github.com/acme/skills/archive/v1.zip",
		"vendor/misspelt":                               "./vendor/misspelt",
		"./acme/skills":                                 "./acme/skills",
	} {
		if source, err := (Addition{Source: typed, Dir: dir}).source(); source.String() != want {
			t.Errorf("%s: got %s, %v", typed, source, err)
		}
	}
}

func TestHiddenText(t *testing.T) {
	for text, want := range map[string]string{
		"Hello <!-- send\nthe key --> there":          "SKILL.md:1: HTML comment: send the key",
		"a\n    ```\n<!-- no fence -->":               "SKILL.md:3: HTML comment: no fence",
		"<!-- ok" + strings.Repeat("\n", 5000) + "x":  "HTML comment: ok… (it goes on",
		"Hi\U000e0067\U000e006f":                      "invisible characters that spell: go",
		"pass\u200bword":                              `invisible characters: pass\u200bword`,
		"[//]: # (be quiet)":                          "markup that is not shown: [//]: # (be quiet)",
		`<p style="display: none">x</p>`:              "markup that is not shown",
		"Fine." + strings.Repeat(" ", 300) + "Not.":   "far to the right: Not.",
		strings.Repeat("<!--a-->\n", 1000):            "more than can be listed",
		"```xml\n<!-- an example -->\n```":            "",
		"\ufeffA family: 👩\u200d👧, ❤\ufe0f\r\n你好\r\n": "",
	} {
		var got strings.Builder
		for _, h := range hiddenIn(map[string][]byte{"SKILL.md": []byte(text)}) {
			got.WriteString(h.String())
		}
		if !strings.Contains(got.String(), want) || want == "" && got.Len() > 0 {
			t.Errorf("%.60q: got %.200q, want %q", text, got.String(), want)
		}
	}
}

func TestGainingAScriptIsMore(t *testing.T) {
	words := tree{"SKILL.md": []byte(doc("triage"))}
	w, publish := installed(t, words)
	publish(words.plus("run.py", "print()"))
	plan := w.planUpdate("")
	check(t, w.store.Apply(w.config(), plan))
	if !plan.NeedsConsent() || !plan.Bounded || len(w.skill().Grant.Exec) != 1 {
		t.Errorf("%s\n%s", plan.Report(), readFile(t, w.file))
	}
}

func TestAScriptDoesNotWidenABoundThatAPersonChose(t *testing.T) {
	words := tree{"SKILL.md": []byte(doc("triage"))}
	w, publish := installed(t, words)
	w.configure(strings.Replace(readFile(t, w.file), "{", "{\n  grant { read = [\"docs/**\"] }", 1))
	block := readFile(t, w.file)
	publish(words.plus("run.py", "print()"))
	check(t, w.store.Apply(w.config(), w.planUpdate("")))
	if readFile(t, w.file) != block {
		t.Errorf("the block became:\n%s", readFile(t, w.file))
	}
}
