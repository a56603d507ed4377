package lockfile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"unicode"

	"cordon/internal/base/fault"
	"cordon/internal/base/hostpath"
	"cordon/internal/skill/bundle"
)

type SourceKind int

const (
	FromDisk SourceKind = iota
	FromGit
	FromHTTPS
	FromOCI
)

// Source says where a skill comes from.
type Source struct {
	Kind      SourceKind
	Location  string // a path, a URL, or a registry reference
	Subfolder string // of a repository or an archive: a skill's folder, or a command's file
	Ref       string // git only
}

const sourceForms = "use a folder, a .wasm file, OWNER/REPO, git+URL[//subfolder][?ref=REF], an https:// archive or .wasm, or oci://REGISTRY/NAME[:TAG]"

// ParseSource reads a source as it is written on the command line or in agent.hcl.
func ParseSource(text string) (Source, error) {
	source, err := readSource(text)
	if err != nil {
		// The text is not repeated: it may hold a password.
		return Source{}, fault.Errorf(fault.Invalid, "invalid source: %w", err)
	}
	return source, nil
}

func readSource(text string) (Source, error) {
	switch {
	case text == "":
		return Source{}, errors.New("it is empty; " + sourceForms)
	case text[0] == '-':
		return Source{}, errors.New("it starts with \"-\"; if it is a folder, put ./ before it")
	case strings.ContainsFunc(text, unicode.IsControl):
		return Source{}, errors.New("it holds a control character")
	case strings.HasPrefix(text, "git+"):
		return parseGit(text[len("git+"):])
	case strings.Contains(text, "#") && (strings.HasPrefix(text, "oci://") || strings.HasPrefix(text, "https://")):
		archive, subfolder, _ := strings.Cut(text, "#")
		source, err := readSource(archive)
		source.Subfolder = strings.TrimSuffix(subfolder, "/")
		return source, cmp.Or(err, checkSubfolder(source.Subfolder))
	case strings.HasPrefix(text, "oci://"):
		return parseOCI(text[len("oci://"):])
	case strings.HasPrefix(text, "https://"):
		u, err := parseURL(text)
		if err != nil {
			return Source{}, err
		}
		if strings.HasSuffix(u.Path, ".git") {
			return Source{}, errors.New("for a git repository, put git+ before the URL")
		}
		return Source{Kind: FromHTTPS, Location: u.String()}, nil
	case strings.Contains(text, "://"), strings.HasPrefix(text, "git@"):
		return Source{}, errors.New(sourceForms)
	}
	return DiskSource(text), nil
}

func DiskSource(name string) Source {
	name = filepath.Clean(name)
	if filepath.IsLocal(name) && name != "." { // so that it cannot be read as an option, a URL or ~
		return Source{Location: "./" + filepath.ToSlash(name)}
	}
	return Source{Location: filepath.ToSlash(name)}
}

// ociReference splits REGISTRY/NAME, :TAG and @DIGEST. The registry's client checks each part further.
const ociReference = `^([\w.:\[\]][\w.:\[\]-]*/[a-z0-9][a-z0-9._/-]*)(:\w[\w.-]*)?(@[a-z0-9]+:[0-9a-f]+)?$`

func parseOCI(text string) (Source, error) {
	parts := regexp.MustCompile(ociReference).FindStringSubmatch(text)
	if parts == nil {
		return Source{}, errors.New("write it as oci://REGISTRY/NAME[:TAG|@DIGEST], with NAME in lower case")
	}
	repository, tag, digest := parts[1], parts[2], parts[3]
	return Source{Kind: FromOCI, Location: repository + cmp.Or(digest, tag)}, nil
}

func ociRepository(reference string) string {
	return regexp.MustCompile(ociReference).ReplaceAllString(reference, "$1")
}

func parseGit(text string) (Source, error) {
	scheme, _, _ := strings.Cut(text, "://")
	if scheme != "https" && scheme != "ssh" && scheme != "file" {
		return Source{}, errors.New("a git source starts with git+https://, git+ssh:// or git+file://")
	}
	u, err := parseURL(text)
	if err != nil {
		return Source{}, err
	}
	query, err := url.ParseQuery(strings.ReplaceAll(u.RawQuery, "+", "%2B")) // v1.0+build is a tag
	ref := query.Get("ref")
	delete(query, "ref")
	if err != nil || len(query) > 0 {
		return Source{}, errors.New("a git source takes only ?ref=BRANCH, TAG or COMMIT")
	}
	if !validRef(ref) {
		return Source{}, fmt.Errorf("%q is not the name of a branch, tag or commit", ref)
	}
	repository, subfolder, _ := strings.Cut(u.Path, "//")
	subfolder = strings.TrimSuffix(subfolder, "/")
	if err := checkSubfolder(subfolder); err != nil {
		return Source{}, err
	}
	if repository == "" || scheme == "file" && u.Host != "" {
		return Source{}, errors.New("the repository's path is missing; a local one is written git+file:///absolute/path")
	}
	u.Path, u.RawPath, u.RawQuery, u.ForceQuery = repository, "", "", false
	return Source{Kind: FromGit, Location: u.String(), Subfolder: subfolder, Ref: ref}, nil
}

func checkSubfolder(name string) error {
	if name != "" && (!fs.ValidPath(name) || name == ".") {
		return fmt.Errorf("the subfolder %q must be a plain path inside the repository", name)
	}
	return nil
}

// validRef refuses what git would read as an option, a refspec or an expression.
func validRef(ref string) bool {
	return !strings.HasPrefix(ref, "-") && !strings.HasPrefix(ref, "+") && !strings.Contains(ref, "..") &&
		!strings.ContainsAny(ref, " :~^?*[\\{&#%;") && !strings.ContainsFunc(ref, unicode.IsControl)
}

// parseURL refuses a URL that would put a password into agent.hcl, that a
// program could take for an option, or whose path hides from a ceiling's pattern.
func parseURL(text string) (*url.URL, error) {
	u, err := url.Parse(text)
	if err != nil {
		return nil, errors.New("it is not a valid URL")
	}
	_, hasPassword := u.User.Password()
	switch {
	case hasPassword || u.User != nil && u.Scheme != "ssh":
		return nil, errors.New("it holds credentials, which would be written to agent.hcl; use a git credential helper or ssh")
	case u.Host == "" && u.Scheme != "file":
		return nil, errors.New("it names no host")
	case strings.HasPrefix(u.Host, "-") || strings.HasPrefix(u.User.Username(), "-"):
		return nil, errors.New("its host or user starts with \"-\"")
	case strings.Contains(u.Path+"/", "/../") || strings.ContainsFunc(u.Path, unicode.IsControl):
		return nil, errors.New("its path holds \"..\" or a control character")
	case u.Fragment != "":
		return nil, errors.New("it has a #fragment; a git revision is written ?ref=REF")
	}
	u.Host = strings.ToLower(u.Host)
	return u, nil
}

// String returns the canonical text, which ParseSource reads back as the same Source.
func (s Source) String() string {
	text := s.Location
	switch s.Kind {
	case FromGit:
		text = "git+" + text
		if s.Subfolder != "" {
			text += (&url.URL{Path: "/x//" + s.Subfolder}).EscapedPath()[len("/x"):]
		}
		if s.Ref != "" {
			text += "?ref=" + s.Ref
		}
		return text
	case FromOCI:
		text = "oci://" + text
	}
	if s.Subfolder != "" {
		text += "#" + s.Subfolder
	}
	return text
}

// At returns the source of what lies at name, from the top of the repository,
// archive or folder.
func (s Source) At(name string) Source {
	if s.Local() {
		return DiskSource(path.Join(s.Location, name))
	}
	s.Subfolder = name
	if name == "." {
		s.Subfolder = ""
	}
	return s
}

// IsCommand reports whether the source names a markdown command.
func (s Source) IsCommand() bool {
	return bundle.IsCommand(s.Subfolder) || s.Local() && bundle.IsCommand(s.Location)
}

// Local reports whether the source is a folder or file on this machine.
func (s Source) Local() bool { return s.Kind == FromDisk }

// Rebase turns a path that was typed in the absolute folder from into one for
// an agent.hcl in the folder to. It is relative if it lies in that project or
// was typed so from within it. Other sources are returned as they are.
func (s Source) Rebase(from, to string) Source {
	if !s.Local() {
		return s
	}
	name := s.Path(from)
	_, inProject := hostpath.Within(to, name)
	_, typedThere := hostpath.Within(to, from)
	if inProject || typedThere && !filepath.IsAbs(filepath.FromSlash(s.Location)) {
		name, _ = filepath.Rel(to, name)
	}
	return DiskSource(name)
}

func (s Source) Path(base string) string { return hostpath.Absolute(base, s.Location) }

// Publisher is the source without its version, where the two can be told apart.
func (s Source) Publisher() Source {
	s.Ref = ""
	if s.Kind == FromOCI {
		s.Location = ociRepository(s.Location)
	}
	return s
}

// BaseName is what a skill is called when it does not name itself.
func (s Source) BaseName() string {
	name, _, _ := strings.Cut(s.Location, "?")
	name = path.Base(name)
	switch {
	case s.Subfolder != "":
		return strings.TrimSuffix(path.Base(s.Subfolder), ".md")
	case s.Kind == FromOCI:
		return path.Base(ociRepository(s.Location))
	}
	for _, suffix := range []string{".wasm", ".md", ".git", ".zip", ".tgz", ".tar.gz"} {
		name = strings.TrimSuffix(name, suffix)
	}
	return name
}
