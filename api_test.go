package cordon_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const releasedAPI = "testdata/released-api.txt"

var recordAPI = flag.String("record-api", "", "write "+releasedAPI+" from the checkout of a release in this `folder`")

func TestExportedAPIOnlyGrows(t *testing.T) {
	if *recordAPI != "" {
		if err := os.WriteFile(releasedAPI, []byte(strings.Join(exportedAPI(t, *recordAPI), "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	released, err := os.ReadFile(releasedAPI)
	if err != nil {
		t.Fatal(err)
	}
	today := exportedAPI(t, ".")
	for line := range strings.Lines(string(released)) {
		line = strings.TrimSpace(line)
		if !slices.Contains(today, line) {
			t.Errorf("released, and now gone or changed: %s", line)
		}
	}
}

// exportedAPI lists what another module can rely on, one fact a line, sorted.
func exportedAPI(t *testing.T, dir string) []string {
	t.Helper()
	host := listAPI(importable(t, dir, nil, "./..."))
	guest := listAPI(importable(t, dir, []string{"GOOS=wasip1", "GOARCH=wasm"}, "./wasm-skills/sdk/..."))
	for _, line := range guest {
		host = append(host, "wasip1: "+line)
	}
	return host
}

// importable loads the packages that match pattern, but for programs and internal ones.
func importable(t *testing.T, dir string, env []string, pattern string) []*types.Package {
	t.Helper()
	list := func(args ...string) *json.Decoder {
		command := exec.Command("go", append([]string{"list", "-json=ImportPath,Name,GoFiles,Export"}, args...)...)
		command.Dir, command.Env, command.Stderr = dir, append(os.Environ(), env...), os.Stderr
		out, err := command.Output()
		if err != nil {
			t.Fatal(err)
		}
		return json.NewDecoder(bytes.NewReader(out))
	}
	type listed struct {
		ImportPath, Name, Export string
		GoFiles                  []string
	}
	each := func(decoder *json.Decoder, use func(listed)) {
		for decoder.More() {
			var p listed
			if err := decoder.Decode(&p); err != nil {
				t.Fatal(err)
			}
			use(p)
		}
	}
	var paths []string
	each(list(pattern), func(p listed) {
		if p.Name != "main" && len(p.GoFiles) > 0 && !isInternal(p.ImportPath) {
			paths = append(paths, p.ImportPath)
		}
	})
	exports := map[string]string{}
	each(list(append([]string{"-export", "-deps"}, paths...)...), func(p listed) { exports[p.ImportPath] = p.Export })
	loader := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
	var packages []*types.Package
	for _, path := range paths {
		loaded, err := loader.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		packages = append(packages, loaded)
	}
	return packages
}

func isInternal(path string) bool { return strings.Contains(path+"/", "/internal/") }

// apiListing writes types without what a caller cannot see: the names of parameters, and
// the package in which an internal type happens to lie.
type apiListing struct {
	lines []string
	// names holds the name by which callers know each of the module's types.
	names map[*types.TypeName]string
}

func listAPI(packages []*types.Package) []string {
	l := &apiListing{names: map[*types.TypeName]string{}}
	var objects []types.Object
	for _, p := range packages {
		for _, name := range p.Scope().Names() {
			if object := p.Scope().Lookup(name); object.Exported() {
				objects = append(objects, object)
			}
		}
	}
	fullName := func(object types.Object) string { return object.Pkg().Path() + "." + object.Name() }
	for _, object := range objects {
		named, isNamed := types.Unalias(object.Type()).(*types.Named)
		if _, isType := object.(*types.TypeName); isType && isNamed && l.names[named.Obj()] == "" {
			if named.Obj() == object || isInternal(named.Obj().Pkg().Path()) {
				l.names[named.Obj()] = fullName(object)
			}
		}
	}
	for _, object := range objects {
		switch object := object.(type) {
		case *types.Const:
			l.add("const %s %s = %s", fullName(object), l.spell(object.Type()), object.Val().ExactString())
		case *types.Var:
			l.add("var %s %s", fullName(object), l.spell(object.Type()))
		case *types.Func:
			l.add("func %s %s", fullName(object), l.spell(object.Type()))
		case *types.TypeName:
			l.addType(fullName(object), types.Unalias(object.Type()))
		}
	}
	slices.Sort(l.lines)
	return slices.Compact(l.lines)
}

func (l *apiListing) add(format string, args ...any) {
	l.lines = append(l.lines, fmt.Sprintf(format, args...))
}

func (l *apiListing) addType(name string, t types.Type) {
	if fields, isStruct := t.Underlying().(*types.Struct); isStruct {
		l.add("type %s struct", name)
		l.addFields(name, fields)
	} else {
		l.add("type %s %s", name, l.spell(t.Underlying())) // one line, as a new method breaks an interface
	}
	if types.Comparable(t) {
		l.add("type %s is comparable", name)
	}
	for receiver, of := range map[string]types.Type{name: t, "*" + name: types.NewPointer(t)} {
		for method := range types.NewMethodSet(of).Methods() {
			if method.Obj().Exported() {
				l.add("method (%s).%s %s", receiver, method.Obj().Name(), l.spell(method.Type()))
			}
		}
	}
}

func (l *apiListing) addFields(owner string, fields *types.Struct) {
	for field := range fields.Fields() {
		if field.Exported() {
			l.add("field %s.%s %s", owner, field.Name(), l.spell(field.Type()))
		}
		if promoted, isStruct := field.Type().Underlying().(*types.Struct); isStruct && field.Embedded() {
			l.addFields(owner, promoted)
		}
	}
}

func (l *apiListing) spell(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		return l.spellNamed(t)
	case *types.Pointer:
		return "*" + l.spell(t.Elem())
	case *types.Slice:
		return "[]" + l.spell(t.Elem())
	case *types.Map:
		return "map[" + l.spell(t.Key()) + "]" + l.spell(t.Elem())
	case *types.Signature:
		variadic := ""
		if t.Variadic() {
			variadic = "..."
		}
		return strings.TrimSuffix(fmt.Sprintf("func(%s%s) (%s)", l.spellAll(t.Params()), variadic, l.spellAll(t.Results())), " ()")
	case *types.Interface:
		var methods []string
		for method := range t.Methods() {
			methods = append(methods, method.Name()+" "+l.spell(method.Type()))
		}
		return "interface{" + strings.Join(methods, "; ") + "}"
	default:
		return t.String()
	}
}

// spellNamed also lists a type that callers can get hold of, though they cannot name it.
func (l *apiListing) spellNamed(t *types.Named) string {
	object := t.Obj()
	if name, known := l.names[object]; known {
		return name
	}
	if object.Pkg() == nil || object.Exported() && !isInternal(object.Pkg().Path()) {
		return t.String()
	}
	l.names[object] = "unnamed." + object.Name()
	l.addType(l.names[object], t)
	return l.names[object]
}

func (l *apiListing) spellAll(tuple *types.Tuple) string {
	var all []string
	for variable := range tuple.Variables() {
		all = append(all, l.spell(variable.Type()))
	}
	return strings.Join(all, ", ")
}
