// Release builds Cordon's archives and their checksums. From the repository's root:
//
//	go run ./internal/dev/release [-version V] [-out dist] [-targets linux/amd64,…]
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// versionPattern keeps a version safe in a file's name and in the linker's flags.
var versionPattern = regexp.MustCompile(`^[0-9A-Za-z][0-9A-Za-z.+_-]*$`)

func main() {
	version := flag.String("version", "", "the release's `name` (default: git describe)")
	out := flag.String("out", "dist", "the `folder` to write to")
	targets := flag.String("targets", strings.Join(allTargets, ","), "the `systems` to build for")
	flag.Parse()
	if flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	r, err := newRelease(*version, *targets)
	if err == nil {
		err = r.write(*out, os.Stdout)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func newRelease(version, targets string) (r release, err error) {
	r = release{root: ".", version: version}
	if r.targets, err = parseTargets(targets); err != nil {
		return r, err
	}
	if version == "" {
		if r.version, err = git("describe", "--tags", "--always", "--dirty"); err != nil {
			return r, fmt.Errorf("git cannot name this checkout (%w); pass -version", err)
		}
	}
	if !versionPattern.MatchString(r.version) {
		return r, fmt.Errorf("the version %q may hold only letters, digits and . + _ -; pass one like v1.2.0 with -version", r.version)
	}
	r.date, err = sourceDate()
	return r, err
}

// sourceDate stands in for the clock, which would make each build differ.
func sourceDate() (time.Time, error) {
	epoch := os.Getenv("SOURCE_DATE_EPOCH")
	if epoch == "" {
		epoch, _ = git("log", "-1", "--format=%ct")
	}
	seconds, err := strconv.ParseInt(epoch, 10, 64)
	if err != nil {
		return time.Time{}, errors.New("the release has no date; set SOURCE_DATE_EPOCH to seconds since 1970, or unset it and build in a git checkout")
	}
	return time.Unix(seconds, 0).UTC(), nil
}

func git(args ...string) (string, error) {
	out, err := exec.Command("git", args...).Output()
	return strings.TrimSpace(string(out)), err
}
