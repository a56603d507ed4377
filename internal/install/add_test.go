package install

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cordon/internal/base/printable"
	"cordon/internal/lockfile"
	"cordon/internal/skill/bundle"
)

func TestAddShowsThenWrites(t *testing.T) {
	w := newWorld(t)
	files := triage(`read = ["src/**", "~/notes/**"]
		write = ["TRIAGE.md"]
		http "https://example.com/**" { methods = ["POST"] }
		exec "git log **" {}`)
	repo := newUpstream(t, files)
	w.configure("# Ours.\ndeny = [\"secrets/**\"]\n")
	var plan *Plan
	w.wantNoChange(func() {
		var err error
		plan, err = w.planAdd(repo.source())
		check(t, err)
	})
	wantText(t, plan.Report(), bundle.TreeDigest(files.digests()), "+ read src/**", "+ read and write TRIAGE.md",
		"+ send POST requests to https://example.com/**", `+ run "git log **"`, "+ Sorts bug reports.", "+ bugs")
	if !plan.NeedsConsent() {
		t.Error("a new skill needs no consent")
	}

	repo.commit(triage(`read = ["**"]`)) // while the person reads
	check(t, w.store.Apply(w.config(), plan))
	w.wantInstalled(files)
	wantText(t, readFile(t, w.file), "# Ours.", `"~/notes/**"`)
	r := w.config().Rights("triage", nil)
	if !r.Read("src/a.go").Allowed || !r.Write("TRIAGE.md").Allowed || r.Read("README.md").Allowed {
		t.Errorf("wrong grant:\n%s", readFile(t, w.file))
	}
}

func TestSyncRestoresTheLockAndThenWorksOffline(t *testing.T) {
	w := newWorld(t)
	repo := newUpstream(t, triage(""))
	w.add(repo.source())
	repo.commit(triage(`read = ["**"]`))
	other := w.clone()
	_, err := other.store.Locate(other.skill())
	wantError(t, err, "cordon skill sync")
	other.sync("fetched")
	check(t, os.RemoveAll(repo.dir))
	other.wantNoChange(func() { other.sync("verified") })
	other.wantInstalled(triage(""))
	if readFile(t, lockfile.Beside(other.file)) != readFile(t, lockfile.Beside(w.file)) {
		t.Error("sync changed the lock")
	}
}

func TestAnyChangeInTheCacheIsRefusedAndRepaired(t *testing.T) {
	w := newWorld(t)
	w.add(w.serve(downloadOf(packed(t, triage("")))).URL + "/t.tgz")
	dir := w.wantInstalled(triage(""))
	module := filepath.Join(dir, "triage.wasm")
	for want, change := range map[string]func(){
		`"triage.wasm" does not match`: func() { writeFile(t, module, wasmMagic+"\x02\x00\x00\x00") },
		`"skill.hcl" is missing`:       func() { check(t, os.Remove(filepath.Join(dir, "skill.hcl"))) },
		`"docs/a.md" is not in`:        func() { writeFile(t, filepath.Join(dir, "docs/a.md"), "") },
		`".git" does not belong`:       func() { writeFile(t, filepath.Join(dir, ".git/a.md"), "") },
		`"link" is a link`:             func() { check(t, os.Symlink(module, filepath.Join(dir, "link"))) },
	} {
		change()
		_, err := w.store.Locate(w.skill())
		wantError(t, err, want)
		if !errors.Is(err, lockfile.ErrUnverified) {
			t.Errorf("%v is not lockfile.ErrUnverified", err)
		}
		w.sync("repaired")
		w.wantInstalled(triage(""))
	}
}

func TestSourceMustBeTheOnePinned(t *testing.T) {
	w := newWorld(t)
	w.add(w.serve(downloadOf(packed(t, triage("")))).URL + "/t.tgz")
	w.configure(strings.Replace(readFile(t, w.file), "t.tgz", "u.tgz", 1))
	_, err := w.store.Locate(w.skill())
	wantError(t, err, "from another source")
	check(t, os.Remove(lockfile.Beside(w.file)))
	w.trust()
	_, err = w.store.Locate(w.skill())
	wantError(t, err, "does not pin it")
	_, err = w.store.Sync(t.Context(), w.config(), w.skill())
	wantError(t, err, "does not pin it")
}

func TestLocalFolderIsPinnedInPlace(t *testing.T) {
	w := newWorld(t)
	dir := writeTree(t, filepath.Join(w.project, "vendor", "triage"), triage(""))
	w.configure(`skill "triage" { source = "vendor/triage" }`)
	if located, err := w.store.Locate(w.skill()); err != nil || located.Path != dir || located.Digests != nil {
		t.Fatalf("an unpinned folder gives %v, %v", located, err)
	}
	w.sync("unpinned")
	w.configure("")
	if plan := w.add(dir); plan.Source != "./vendor/triage" || w.wantInstalled(triage("")) != dir {
		t.Errorf("the source is %s", plan.Source)
	}
	w.clone().sync("verified")

	next := triage(`read = ["**"]`)
	writeTree(t, dir, next)
	w.trust()
	_, err := w.store.Locate(w.skill())
	wantError(t, err, "cordon skill update triage")
	plan := w.planUpdate("")
	wantText(t, plan.Report(), "now also asks to:\n  + read every file")
	check(t, w.store.Apply(w.config(), plan))
	w.wantInstalled(next)
}

func TestLocalModuleBesideTheProject(t *testing.T) {
	w := newWorld(t)
	file := filepath.Join(filepath.Dir(w.project), "triage.wasm")
	writeFile(t, file, emptyModule)
	if plan := w.add("../triage.wasm"); plan.Source != "../triage.wasm" || !w.planUpdate("").Current() {
		t.Errorf("the source is %s", plan.Source)
	}
	located, err := w.store.Locate(w.skill())
	if err != nil || located.Path != file || located.Digests["triage.wasm"] != bundle.DigestOf([]byte(emptyModule)) {
		t.Errorf("got %v, %v", located, err)
	}
}

func TestWhatIsNoSkillIsRefused(t *testing.T) {
	w := newWorld(t)
	for want, files := range map[string]tree{
		"has no SKILL.md":      {bundle.BareFile: []byte(emptyModule)},
		"nothing is built":     triage("").plus("skill.hcl", `module = "other.wasm"`),
		"not a WebAssembly":    triage("").plus("triage.wasm", "#!/bin/sh"),
		"it is a component":    triage("").plus("triage.wasm", wasmMagic+"\x0d\x00\x01\x00"),
		"exception handling":   triage("").plus("triage.wasm", moduleHeader+"\x0d\x03\x01\x00\x00"),
		"Git LFS":              triage("").plus("triage.wasm", "version https://git-lfs.github.com/spec/v1"),
		"skill.hcl:4":          triage(`ask = []`),
		"more than 200 rules":  triage("read = [" + strings.Repeat(`"a",`, maxRules+1) + "]"),
		"must be spelled":      {"SKILL.md": triage("")["SKILL.md"], "Skill.hcl": nil},
		"is larger than 1 MiB": {"SKILL.md": make([]byte, 2<<20)},
	} {
		_, err := w.planAdd(writeTree(t, t.TempDir(), files))
		wantError(t, err, want)
	}
	writeTree(t, w.project, triage(""))
	_, err := w.planAdd(".")
	wantError(t, err, "holds the workspace")
}

func TestNamesThatAreTaken(t *testing.T) {
	w := newWorld(t)
	w.configure(`
		skill "granted" {
			grant { read = ["**"] }
		}
		approval "approved" { write = ["a"] }
		route "triage" { skill = "triage" }`)
	plan := func(name string) (*Plan, error) {
		dir := writeTree(t, t.TempDir(), tree{"skill.md": []byte("---\nname: " + name + "\n---\nText.")})
		return w.store.PlanAdd(t.Context(), w.config(), Addition{Source: dir, Dir: w.project, File: w.file, Taken: []string{"help"}})
	}
	for name, want := range map[string]string{
		"file.read": "built-in skill file.read", "File_Read": "built-in skill file.read", "granted": "skill block at",
		"approved": "approval at", "search": "route at", "grep": "alias at", "help": "a command of Cordon's",
	} {
		_, err := plan(name)
		wantError(t, err, want)
	}
	first, err := plan("triage") // a route may wait for its skill
	check(t, err)
	second, err := plan("triage")
	check(t, err)
	check(t, w.store.Apply(w.config(), first))
	wantError(t, w.store.Apply(w.config(), second), "meanwhile")
	_, err = plan("triage")
	wantError(t, err, "already installed")
	_, err = w.store.PlanAdd(t.Context(), w.config(), Addition{Source: first.Source, Name: "A b", File: w.file})
	wantError(t, err, "cannot be a skill's name")
}

func TestStrangersTextStaysText(t *testing.T) {
	w := newWorld(t)
	files := triage(`read = ["a\", \"**", "$${secret.key}", "\u202egnp.exe"]`).
		plus("SKILL.md", "---\nname: triage\ndescription: \"\\e[2Jsafe\"\n---\nIt asks for no rights.\rx\n"+strings.Repeat("padding\n", 500))
	plan := w.add(writeTree(t, t.TempDir(), files))
	report := plan.Report()
	if report != printable.Text(report) || strings.Contains(report, "\nIt asks for no rights") || strings.Count(report, "\n") > 60 {
		t.Errorf("the report can be forged:\n%q", report)
	}
	wantText(t, report, `\x1b[2Jsafe`, `\u202e`, "more lines")
	grant := w.skill().Grant
	if len(grant.Read) != 3 || grant.Read[1].Pattern != "${secret.key}" {
		t.Errorf("the grant is %+v", grant)
	}
}

func TestLiftedDenyIsPointedOut(t *testing.T) {
	w := newWorld(t)
	for request, want := range map[string]bool{
		`read = ["**", ".env"]`: true, `read = ["~/.ssh/id_rsa"]`: true, `read = ["{**,.env}"]`: true, `exec "cat *" { read = [".env"] }`: true,
		`read = ["**", "**/.env", "go.mod", "**/*.{go,md}"]`: false,
	} {
		plan, err := w.planAdd(writeTree(t, t.TempDir(), triage(request)))
		check(t, err)
		if strings.Contains(plan.Report(), "lifts the default deny") != want {
			t.Errorf("%s:\n%s", request, plan.Report())
		}
	}
}

func TestAddGivesNoTrust(t *testing.T) {
	w := newWorld(t)
	writeFile(t, w.file, `aliases = { x = "run" }`)
	w.add(writeTree(t, t.TempDir(), triage("")))
	if w.config().Untrusted == nil {
		t.Error("the project became trusted")
	}
}

func TestFailedApplyPutsBothFilesBack(t *testing.T) {
	w := newWorld(t)
	w.configure("# Ours.\n")
	plan, err := w.planAdd(writeTree(t, t.TempDir(), triage("")))
	check(t, err)
	plan.Source = "ftp://nowhere" // so that the result does not load
	wantError(t, w.store.Apply(w.config(), plan), "Invalid value")
	if files := snapshot(t, w.project); len(files) != 1 || readFile(t, w.file) != "# Ours.\n" || w.config().Untrusted != nil {
		t.Errorf("left %v", files)
	}
}

func TestRemoveLeavesNothingToInherit(t *testing.T) {
	w := newWorld(t)
	w.file = filepath.Join(w.home, "config", "agent.hcl")
	source := writeTree(t, t.TempDir(), triage(`write = ["a"]`))
	w.add(source)
	writeFile(t, w.file, "# Mine.\n\n"+readFile(t, w.file)+`approval "triage" { write = ["a"] }`)
	check(t, Remove(w.config(), w.skill()))
	if text := readFile(t, w.file) + readFile(t, lockfile.Beside(w.file)); strings.Contains(text, "triage") || !strings.Contains(text, "# Mine.") {
		t.Errorf("left:\n%s", text)
	}
	w.add(source)
}
