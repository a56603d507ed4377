package packages

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"cordon/internal/base/pkgname"
	"cordon/internal/lockfile"
)

// hasUV is a variable so that tests can try both installers on one machine.
var hasUV = func() bool {
	_, err := exec.LookPath("uv")
	return err == nil
}

// pip runs a subcommand of uv's pip, or else of Python's own, against the person's indexes.
func (b *sandbox) pip(ctx context.Context, args ...string) ([]byte, error) {
	from, err := pythonAccess()
	if err != nil {
		return nil, err
	}
	args = append(args, "--quiet", "--cache-dir", b.path("cache"), "--index-url", from.indexes[0])
	for _, index := range from.indexes[1:] {
		args = append(args, "--extra-index-url", index)
	}
	if hasUV() {
		return b.run(ctx, from, slices.Concat([]string{"uv", "pip"}, args, []string{"--python", "python3"})...)
	}
	for _, index := range from.indexes {
		if rest, plain := strings.CutPrefix(index, "http://"); plain { // the person chose it
			args = append(args, "--trusted-host", strings.Split(rest, "/")[0])
		}
	}
	// After "-m pip" as two words, pyenv would rewrite its shims, and fail as they are read-only.
	out, err := b.run(ctx, from, slices.Concat([]string{"python3", "-mpip"}, args, []string{"--prefer-binary", "--ignore-installed"})...)
	if err != nil && strings.Contains(err.Error(), "No module named pip") {
		err = errors.New("neither uv nor pip is installed; install one, then run `cordon skill sync`")
	}
	return out, err
}

func (b *sandbox) pythonVersion(ctx context.Context, pinned []lockfile.PythonPackage) (string, error) {
	if len(pinned) == 0 {
		return "", nil
	}
	out, err := b.run(ctx, access{}, "python3", "-c", "import sysconfig; print(sysconfig.get_config_var('SOABI'))")
	return string(out), err
}

func (b *sandbox) resolvePython(ctx context.Context, earlier []lockfile.PythonPackage) ([]lockfile.PythonPackage, error) {
	var wanted, kept strings.Builder
	for _, p := range b.need.wanted(pkgname.PyPI) {
		fmt.Fprintln(&wanted, p.Name+p.Versions)
	}
	if wanted.Len() == 0 {
		return nil, nil
	}
	for _, p := range earlier {
		fmt.Fprintln(&kept, p.Requirement)
	}
	if err := errors.Join(b.write("wanted.in", []byte(wanted.String())), b.write("earlier.txt", []byte(kept.String()))); err != nil {
		return nil, err
	}
	resolve := b.resolveWithPip
	if hasUV() {
		resolve = b.resolveWithUV
	}
	pinned, err := resolve(ctx)
	if err != nil && len(earlier) > 0 && ctx.Err() == nil { // the new list may need other versions
		return b.resolvePython(ctx, nil)
	}
	slices.SortFunc(pinned, func(a, b lockfile.PythonPackage) int { return strings.Compare(a.Requirement, b.Requirement) })
	return pinned, err
}

// resolveWithUV pins for every system at once.
func (b *sandbox) resolveWithUV(ctx context.Context) ([]lockfile.PythonPackage, error) {
	out, err := b.pip(ctx, "compile", b.path("wanted.in"), "--constraint", b.path("earlier.txt"),
		"--universal", "--generate-hashes", "--no-header", "--no-annotate")
	var pinned []lockfile.PythonPackage
	for line := range strings.Lines(strings.ReplaceAll(string(out), "\\\n", "")) {
		parts := strings.Split(line, "--hash=")
		for i := range parts {
			parts[i] = strings.TrimSpace(parts[i])
		}
		if parts[0] != "" {
			pinned = append(pinned, lockfile.PythonPackage{Requirement: parts[0], Hashes: parts[1:]})
		}
	}
	return pinned, err
}

// printPages prints those of the pages in its arguments that exist.
const printPages = `import contextlib, sys, urllib.error, urllib.request
for page in sys.argv[1:]:
    with contextlib.suppress(urllib.error.HTTPError):
        sys.stdout.buffer.write(urllib.request.urlopen(page).read())`

// resolveWithPip pins what this system needs. pip tells the hash of one file for
// each version, so the others, which another Python would take, come from the index's pages.
func (b *sandbox) resolveWithPip(ctx context.Context) ([]lockfile.PythonPackage, error) {
	out, err := b.pip(ctx, "install", "--dry-run", "--report", "-", "--target", b.path("unused"),
		"--requirement", b.path("wanted.in"), "--constraint", b.path("earlier.txt"))
	if err != nil {
		return nil, err
	}
	var report struct {
		Install []struct {
			Metadata struct{ Name, Version string }
			Download struct {
				Archive struct{ Hash string } `json:"archive_info"`
			} `json:"download_info"`
		}
	}
	if err := json.Unmarshal(out, &report); err != nil {
		return nil, fmt.Errorf("pip's report cannot be read: %w", err)
	}
	from, _ := pythonAccess() // pip has just used it
	args := []string{"python3", "-c", printPages}
	for _, p := range report.Install {
		for _, index := range from.indexes {
			args = append(args, index+"/"+normalName(p.Metadata.Name)+"/")
		}
	}
	pages, err := b.run(ctx, from, args...)
	if err != nil {
		return nil, err
	}
	hashes := hashesByVersion(string(pages))
	var pinned []lockfile.PythonPackage
	for _, p := range report.Install {
		requirement := normalName(p.Metadata.Name) + "==" + p.Metadata.Version
		all := hashes[requirement]
		if sum, ok := strings.CutPrefix(p.Download.Archive.Hash, "sha256="); ok {
			all = append(all, "sha256:"+sum)
		}
		pinned = append(pinned, lockfile.PythonPackage{Requirement: requirement, Hashes: slices.Compact(slices.Sorted(slices.Values(all)))})
	}
	return pinned, nil
}

func normalName(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(c rune) bool { return strings.ContainsRune("-_.", c) }), "-")
}

// hashesByVersion reads the links to wheels in an index's pages. Its keys are NAME==VERSION.
func hashesByVersion(pages string) map[string][]string {
	hashes := map[string][]string{}
	for _, link := range regexp.MustCompile(`["/]([\w.]+)-([^-"/]+)-[^"/#]+\.whl#sha256=([0-9a-f]{64})`).FindAllStringSubmatch(pages, -1) {
		key := normalName(link[1]) + "==" + link[2]
		hashes[key] = append(hashes[key], "sha256:"+link[3])
	}
	return hashes
}

func (b *sandbox) installPython(ctx context.Context, pinned []lockfile.PythonPackage) error {
	if len(pinned) == 0 {
		return nil
	}
	var list strings.Builder
	for _, p := range pinned {
		fmt.Fprintln(&list, p.Requirement, "--hash="+strings.Join(p.Hashes, " --hash="))
	}
	if err := b.write("pinned.txt", []byte(list.String())); err != nil {
		return err
	}
	_, err := b.pip(ctx, "install", "--require-hashes", "--no-deps", "--compile", "-r", b.path("pinned.txt"),
		"--target", b.path(resultFolder+"/"+lockfile.PythonFolder))
	return err
}
