package install

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"cordon/config"
	"cordon/internal/base/javascript"
	"cordon/internal/base/textfile"
	"cordon/internal/skill/bundle"
	"cordon/internal/skill/skilldoc"
	"cordon/runtime"
)

// version is one version of a skill: its files, and what they say.
// The zero value is no skill at all, which asks for nothing.
type version struct {
	files    bundle.Files
	doc      skilldoc.Doc
	manifest config.Manifest // without a skill.hcl, only the request that is proposed for its scripts
	command  bool
	bare     bool
}

func (v version) runsCode() bool {
	return v.bare || v.manifest.Module != "" || v.manifest.Command != nil
}

// readVersion checks that files are a skill. One that does not name itself is called name.
func readVersion(name string, files bundle.Files) (version, error) {
	v := version{files: files, bare: len(files) == 1 && files[bundle.BareFile] != nil}
	if v.bare {
		v.doc = skilldoc.Doc{Name: skilldoc.NormalName(name), ModelInvocable: true}
		return v, checkModule(bundle.BareFile, files)
	}
	text, present := files[files.Doc()]
	if !present {
		return version{}, errNoSkill
	}
	if len(text) > skilldoc.MaxFileBytes {
		return version{}, fmt.Errorf("its %s is larger than %d MiB", bundle.DocFile, skilldoc.MaxFileBytes>>20)
	}
	var err error
	if v.doc, err = skilldoc.Parse(name, textfile.Decode(text)); err != nil {
		return version{}, err
	}
	for file := range files {
		// On macOS and Windows this would load as a manifest that nobody was shown.
		if file != bundle.ManifestFile && strings.EqualFold(file, bundle.ManifestFile) {
			return version{}, fmt.Errorf("%q must be spelled %s", file, bundle.ManifestFile)
		}
	}
	text, present = files[bundle.ManifestFile]
	if !present {
		if len(v.scripts()) > 0 {
			v.manifest.Request = scriptGrant()
		}
		return v, nil
	}
	manifest, err := config.ParseManifest(bundle.ManifestFile, text)
	if err != nil {
		return version{}, err
	}
	v.manifest = *manifest
	if v.request().size() > maxRules {
		return version{}, fmt.Errorf("its request has more than %d rules, which is too many to review", maxRules)
	}
	if manifest.Command != nil {
		return v, nil
	}
	return v, checkModule(manifest.Module, files)
}

func checkModule(name string, files bundle.Files) error {
	module, present := files[name]
	switch {
	case !present:
		return fmt.Errorf("its module %q is missing; nothing is built while installing, so its author must run `cordon skill build` and publish the result", name)
	case bytes.HasPrefix(module, []byte("version https://git-lfs")):
		return fmt.Errorf("its module %q is a Git LFS pointer; its author must commit the file itself, or publish an archive", name)
	case javascript.IsScript(name):
		return nil
	case !bytes.HasPrefix(module, []byte(wasmMagic)):
		return fmt.Errorf("%q is not a WebAssembly module", name)
	}
	if err := runtime.CheckModule(module); err != nil {
		return fmt.Errorf("its module %q is refused: %w", name, err)
	}
	return nil
}

var errNoSkill = errors.New("it has no " + bundle.DocFile + ", so it is not a skill")
