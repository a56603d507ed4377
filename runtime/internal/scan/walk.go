package scan

import (
	"context"
	"errors"
	"io/fs"

	"cordon/runtime/internal/call"
	"cordon/runtime/internal/vfs"
)

type walkRequest struct {
	selection
	Depth int `json:"depth"`
}

type entry struct {
	Path string `json:"path"`
	Dir  bool   `json:"dir"`
	Size int64  `json:"size"`
}

// Walk returns the service that lists what lies under a path.
func Walk(files *vfs.FS, around Surroundings) call.Service {
	return func(ctx context.Context, header, _ []byte) ([]byte, []byte, error) {
		request, err := decode[walkRequest](header)
		if err == nil {
			err = request.check(around)
		}
		if err != nil {
			return nil, nil, err
		}
		if request.Depth < 0 {
			return nil, nil, errors.New("depth cannot be negative")
		}
		results := page[entry]{skip: request.Offset, limit: request.Limit}
		w := walker{files: files, selection: request.selection, depth: request.Depth}
		w.visit = func(f found) error {
			shown, err := results.take()
			if shown {
				results.add(describe(files, f))
			}
			return err
		}
		return results.reply("entries", w.run(ctx))
	}
}

func describe(files *vfs.FS, f found) entry {
	e := entry{Path: f.path, Dir: f.entry.Type().IsDir()}
	if f.tree == nil || f.entry.Type() == fs.ModeSymlink {
		stat, _ := files.Stat(f.path) // a link that leads nowhere is listed as empty
		e.Dir = stat.Mode.IsDir()
		if !e.Dir {
			e.Size = stat.Size
		}
	} else if !e.Dir {
		e.Size = f.tree.Size(f.entry)
	}
	return e
}
