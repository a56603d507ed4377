package worker

import (
	"context"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"cordon/runtime/internal/wasmfile"
	"cordon/runtime/internal/wire"
)

// EntryFormat names the layout of a cache entry and the rewriting of its module.
// Change it with either.
const EntryFormat = "v2"

// An entry is a folder that holds one compiled module: a checksum and the
// module's outline in one file, and wazero's machine code in a folder of its own.
//
// Even when it finds machine code, wazero decodes and validates every function
// body, which is most of the cost of loading. So the real module's machine code
// is filed under the name of its outline, which has no bodies.
type entry struct {
	module, codeDir string
	cache           wazero.CompilationCache
}

var errDamaged = errors.New("the compiled module is damaged, or was made for another processor")

// openEntry reads nothing of the module, and needs rights that the wall takes away.
func openEntry(dir string) (*entry, error) {
	cache, err := wazero.NewCompilationCacheWithDir(dir)
	if err != nil {
		return nil, err
	}
	paths, err := list(dir)
	paths = slices.DeleteFunc(paths, func(path string) bool { return !strings.HasPrefix(filepath.Base(path), "wazero-") })
	if err != nil || len(paths) != 1 {
		return nil, errDamaged
	}
	return &entry{module: filepath.Join(dir, "module"), codeDir: paths[0], cache: cache}, nil
}

func (e *entry) newRuntime(ctx context.Context, config wazero.RuntimeConfig) wazero.Runtime {
	return wazero.NewRuntimeWithConfig(ctx, config.WithCoreFeatures(api.CoreFeaturesV2).WithDebugInfoEnabled(false).WithCompilationCache(e.cache))
}

// write compiles module into the entry, which must be empty.
func (e *entry) write(ctx context.Context, module wasmfile.Prepared) error {
	engine := e.newRuntime(ctx, wazero.NewRuntimeConfig())
	compile := func(binary []byte) ([]string, error) {
		if _, err := engine.CompileModule(ctx, binary); err != nil {
			if _, disk := errors.AsType[*os.PathError](err); disk {
				return nil, err
			}
			return nil, &ending{wire.Refused, "it is not valid WebAssembly: " + err.Error()}
		}
		return list(e.codeDir)
	}
	code, err := compile(module.Code)
	if err != nil {
		return err
	}
	kept := module.Code // where wazero only interprets, there is no machine code
	if len(code) > 0 {
		kept = module.Outline
		both, err := compile(kept)
		if err != nil {
			return err
		}
		for _, path := range both {
			if path != code[0] {
				if err := os.Rename(code[0], path); err != nil {
					return err
				}
			}
		}
	}
	sum, _, err := e.checksum(kept)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(e.module, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(append(binary.LittleEndian.AppendUint32(nil, sum), kept...))
	return errors.Join(err, file.Close())
}

// read loads the module that write compiled.
func (e *entry) read(ctx context.Context) (wazero.Runtime, wazero.CompiledModule, error) {
	stored, err := os.ReadFile(e.module)
	if err != nil {
		return nil, nil, err
	} else if len(stored) < crc32.Size {
		return nil, nil, errDamaged
	}
	kept := stored[crc32.Size:]
	sum, code, err := e.checksum(kept)
	if err != nil || sum != binary.LittleEndian.Uint32(stored) {
		return nil, nil, errDamaged
	}
	config := wazero.NewRuntimeConfigInterpreter()
	if len(code) > 0 {
		config = wazero.NewRuntimeConfigCompiler()
	}
	engine := e.newRuntime(ctx, config)
	compiled, err := engine.CompileModule(ctx, kept)
	if err != nil {
		return nil, nil, err
	}
	// A new file means that wazero did not find the code, and compiled the outline.
	if after, err := list(e.codeDir); err != nil || len(after) != len(code) {
		return nil, nil, errDamaged
	}
	return engine, compiled, nil
}

// checksum covers the table of functions, which wazero's own leaves out. The table comes
// first in the file, at eight bytes a function, of which the outline has five or more.
func (e *entry) checksum(kept []byte) (sum uint32, code []string, err error) {
	hash := crc32.NewIEEE()
	hash.Write(kept)
	if code, err = list(e.codeDir); err != nil {
		return 0, nil, err
	}
	for _, path := range code {
		file, err := os.Open(path)
		if err != nil {
			return 0, nil, err
		}
		_, err = io.Copy(hash, io.LimitReader(file, 2*int64(len(kept))))
		if err = errors.Join(err, file.Close()); err != nil {
			return 0, nil, err
		}
	}
	return hash.Sum32(), code, nil
}

// list returns the paths in dir without a call to stat, which the wall forbids.
func list(dir string) ([]string, error) {
	folder, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	names, err := folder.Readdirnames(-1)
	for i, name := range names {
		names[i] = filepath.Join(dir, name)
	}
	return names, err
}
