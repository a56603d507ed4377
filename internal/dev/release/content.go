package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra/doc"

	"cordon/internal/cli"
)

// sharedFiles returns what every archive holds besides the program.
func (r release) sharedFiles(scratch string) ([]file, error) {
	written, err := readTrees(r.root, "README.md", "docs")
	if err != nil {
		return nil, fmt.Errorf("%w; run this in the repository's root", err)
	}
	if err := r.generate(scratch); err != nil {
		return nil, err
	}
	generated, err := readTrees(scratch, "completions", "man")
	return append(written, generated...), err
}

func (r release) generate(dir string) error {
	completions, man := filepath.Join(dir, "completions"), filepath.Join(dir, "man", "man1")
	if err := errors.Join(os.MkdirAll(completions, 0o755), os.MkdirAll(man, 0o755)); err != nil {
		return err
	}
	root := cli.Commands()
	root.DisableAutoGenTag = true
	// Cobra adds these two only when it runs.
	root.InitDefaultCompletionCmd()
	root.InitDefaultVersionFlag()
	return errors.Join(
		root.GenBashCompletionFileV2(filepath.Join(completions, "cordon.bash"), true),
		root.GenZshCompletionFile(filepath.Join(completions, "_cordon")),
		root.GenFishCompletionFile(filepath.Join(completions, "cordon.fish"), true),
		root.GenPowerShellCompletionFileWithDesc(filepath.Join(completions, "cordon.ps1")),
		doc.GenManTree(root, &doc.GenManHeader{Date: &r.date, Source: "Cordon " + r.version, Manual: "Cordon Manual"}, man),
	)
}

// readTrees reads files and folders of dir in lexical order, less hidden files.
func readTrees(dir string, names ...string) (files []file, err error) {
	tree := os.DirFS(dir)
	for _, name := range names {
		err := fs.WalkDir(tree, name, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || strings.HasPrefix(entry.Name(), ".") {
				return err
			}
			data, err := fs.ReadFile(tree, name)
			files = append(files, file{name, 0o644, data})
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}
