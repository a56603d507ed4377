// Typecheck checks the module and its tests as other systems would see them. It reads
// source only, which takes seconds where compiling every dependency again takes minutes.
//
//	go run ./internal/dev/typecheck darwin/arm64 windows/amd64
package main

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/tools/go/packages"
)

func main() {
	if len(os.Args) < 2 {
		fmt.Fprintln(os.Stderr, "usage: typecheck SYSTEM/ARCHITECTURE…")
		os.Exit(2)
	}
	for _, target := range os.Args[1:] {
		if err := check(target); err != nil {
			fmt.Fprintf(os.Stderr, "typecheck: %s: %v\n", target, err)
			os.Exit(1)
		}
	}
}

func check(target string) error {
	system, architecture, _ := strings.Cut(target, "/")
	loaded, err := packages.Load(&packages.Config{
		Mode:  packages.LoadAllSyntax,
		Tests: true,
		Env:   append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+architecture),
	}, "./...")
	if err != nil {
		return err
	}
	if count := packages.PrintErrors(loaded); count > 0 {
		return fmt.Errorf("%d errors", count)
	}
	return nil
}
