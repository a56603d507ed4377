package packages

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"

	"cordon/internal/base/pkgname"
	"cordon/internal/lockfile"
)

// nodeHook looks among the environment's packages for what a module cannot import from beside itself.
const nodeHook = `import { register } from "node:module";
const hook = (parentURL) => (name, context, next) => next(name, context).catch((error) =>
  next(name, { ...context, parentURL }).catch(() => Promise.reject(error)));
register("data:text/javascript," + encodeURIComponent("export const resolve = (" + hook + ")(" + JSON.stringify(import.meta.url) + ")"));
`

type nodeLock struct {
	LockfileVersion int                             `json:"lockfileVersion"`
	Packages        map[string]lockfile.NodePackage `json:"packages"`
}

// npm runs in the folder dir, which it first gives the owner's list and these
// pins. No package's scripts are run: most only download from elsewhere.
func (b *sandbox) npm(ctx context.Context, dir string, pinned map[string]lockfile.NodePackage, args ...string) error {
	project := lockfile.NodePackage{Dependencies: map[string]string{}}
	for _, p := range b.need.wanted(pkgname.NPM) {
		project.Dependencies[p.Name] = cmp.Or(p.Versions, "*")
	}
	lock := nodeLock{3, map[string]lockfile.NodePackage{"": project}}
	maps.Copy(lock.Packages, pinned)
	projectText, _ := json.Marshal(project) // strings cannot fail
	lockText, _ := json.Marshal(lock)
	from, err := nodeAccess()
	if err := errors.Join(err, b.write(dir+"/package.json", projectText), b.write(dir+"/package-lock.json", lockText)); err != nil {
		return err
	}
	_, err = b.run(ctx, from, append([]string{"npm", "--prefix", b.path(dir), "--cache", b.path("npm-cache"),
		"--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier", "--loglevel=error"}, args...)...)
	return err
}

func (b *sandbox) resolveNode(ctx context.Context, earlier map[string]lockfile.NodePackage) (map[string]lockfile.NodePackage, error) {
	if len(b.need.wanted(pkgname.NPM)) == 0 {
		return nil, nil
	}
	if err := b.npm(ctx, "resolve", earlier, "install", "--package-lock-only"); err != nil {
		return nil, err
	}
	var lock nodeLock
	data, err := b.scratch.ReadFile("resolve/package-lock.json")
	if err == nil {
		err = json.Unmarshal(data, &lock)
	}
	if err != nil || len(lock.Packages) == 0 {
		return nil, errors.Join(errors.New("npm's lock cannot be read; npm 7 or later is needed"), err)
	}
	delete(lock.Packages, "")
	return lock.Packages, nil
}

func (b *sandbox) installNode(ctx context.Context, pinned map[string]lockfile.NodePackage) error {
	if len(pinned) == 0 {
		return nil
	}
	if err := b.npm(ctx, resultFolder, pinned, "ci"); err != nil {
		return err
	}
	return b.write(resultFolder+"/"+lockfile.NodeHook, []byte(nodeHook))
}
