package main

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const (
	noticesFile = "THIRD-PARTY-NOTICES.txt"
	// guestPackages are built into the modules that the program embeds.
	guestPackages = "./wasm-skills/internal/cmd/..."
	// embeddedLicences are those of what the program embeds, and Go did not build.
	embeddedLicences = "internal/base/javascript/built/*.LICENSE"
)

var licenceName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice|patents)([-.][a-z0-9.-]*)?$`)

// notices gathers the licence of all that is in t's program and is not Cordon's.
func (r release) notices(t target) (file, error) {
	titles := map[string]string{} // by the licence's path
	if err := r.findLicences(t, "./cmd/cordon", titles); err != nil {
		return file{}, err
	}
	if err := r.findLicences(target{"wasip1", "wasm"}, guestPackages, titles); err != nil {
		return file{}, err
	}
	embedded, _ := filepath.Glob(filepath.Join(r.root, embeddedLicences))
	for _, path := range embedded {
		titles[path] = filepath.Base(path)
	}
	text := bytes.NewBufferString("Cordon holds the following work of others, under these terms.\n")
	byTitle := func(a, b string) int { return cmp.Compare(titles[a], titles[b]) }
	for _, path := range slices.SortedFunc(maps.Keys(titles), byTitle) {
		licence, err := os.ReadFile(path)
		if err != nil {
			return file{}, err
		}
		fmt.Fprintf(text, "\n==== %s ====\n\n%s\n", titles[path], bytes.TrimSpace(licence))
	}
	return file{noticesFile, 0o644, text.Bytes()}, nil
}

// findLicences adds those between each package that pattern needs and its module's root.
func (r release) findLicences(t target, pattern string, titles map[string]string) error {
	const format = `{{if .Standard}}{{.Dir}}|{{.Root}}|Go{{else if not .Module.Main}}{{.Dir}}|{{.Module.Dir}}|{{.Module.Path}} {{.Module.Version}}{{end}}`
	listing, err := r.goTool(t, "list", "-deps", "-f", format, pattern)
	if err != nil {
		return err
	}
	for line := range strings.Lines(listing) {
		fields := strings.Split(strings.TrimSpace(line), "|")
		if len(fields) != 3 {
			continue
		}
		dir, root, module := fields[0], fields[1], fields[2]
		found := licencesAbove(dir, root)
		if len(found) == 0 {
			return fmt.Errorf("%s has no licence file in %s; find its terms before it is shipped", module, root)
		}
		for _, path := range found {
			titles[path] = module + ": " + filepath.ToSlash(path[len(root)+1:])
		}
	}
	return nil
}

func licencesAbove(dir, root string) (paths []string) {
	for ; len(dir) >= len(root); dir = filepath.Dir(dir) {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if !entry.IsDir() && licenceName.MatchString(entry.Name()) && filepath.Ext(entry.Name()) != ".go" {
				paths = append(paths, filepath.Join(dir, entry.Name()))
			}
		}
	}
	return paths
}
