package worker

import (
	"cordon/internal/base/javascript"
	"cordon/runtime/internal/script"
	"cordon/runtime/internal/wasmfile"
)

// EngineEntry names the cache entry of the JavaScript engine. No module's digest gives this name.
func EngineEntry() string { return EntryFormat + "-engine-" + javascript.EngineHash() }

// useScript makes s the system of the JavaScript engine, which has imports of its own.
func (s *system) useScript(name, source string) {
	s.script = script.New(name, source, func(from, name string) (script.Function, bool) {
		f, provided := s.function(from, name)
		return script.Function{Params: f.params, Results: f.results, Run: f.run}, provided
	})
}

// imported returns a function that the loaded module imports.
func (s *system) imported(from, name string) (function, bool) {
	if s.script == nil {
		return s.function(from, name)
	}
	f, provided := s.script.Import(from, name)
	return function{f.Params, f.Results, f.Run}, provided
}

func (s *system) provides(from, name string) bool {
	_, provided := s.imported(from, name)
	return provided
}

func (s *system) prepareEngine() (wasmfile.Prepared, error) {
	s.useScript("", "")
	return wasmfile.PrepareLibrary([]byte(javascript.Engine), s.provides)
}
