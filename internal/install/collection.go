package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"cordon/config"
	"cordon/internal/base/fault"
	"cordon/internal/base/textfile"
	"cordon/internal/lockfile"
	"cordon/internal/skill/bundle"
	"cordon/internal/skill/skilldoc"
)

// The limits of a collection.
const (
	maxMembers        = 2_000
	maxSearchedDepth  = 8
	maxSearched       = 50_000 // folders
	maxCollectionSize = 1 << 30
)

// A Collection is a source that holds skills, and is not one itself.
type Collection struct {
	Source string
	// Members are in order of name.
	Members []Member
	// Notes tell of what it holds that is not installed.
	Notes []string
}

// A Member is a skill or a command in a collection. Its texts are a stranger's.
type Member struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Source      string `json:"source"`
}

// Survey fetches a source and lists the skills in it. It returns nil for a
// source that is itself a skill.
func (s *Store) Survey(ctx context.Context, cfg *config.Config, a Addition) (*Collection, error) {
	source, err := a.source()
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(source.Path(a.Dir)); source.Local() && (err != nil || !info.IsDir()) {
		return nil, nil
	}
	f, err := s.open(ctx, cfg, source, a.Dir, "")
	if err != nil {
		return nil, err
	}
	defer f.close()
	v := &survey{root: f.root, source: source, seen: map[string]bool{}}
	top := cmp.Or(source.Subfolder, ".")
	if entries := v.list(top); v.err != nil || len(entries) == 0 || docIn(entries) != "" || len(entries) == 1 && entries[bundle.BareFile] != nil {
		return nil, nil // fetching it as one skill tells what is wrong
	}
	if !v.readPlugins(top) {
		v.search(top, 0)
	}
	if v.err == nil && len(v.members) == 0 {
		v.err = errors.New(strings.Join(append([]string{errNoSkill.Error()}, v.notes...), "\n"))
	}
	if v.err != nil {
		return nil, fmt.Errorf("cannot use %s: %w", source, v.err)
	}
	slices.SortStableFunc(v.members, func(a, b Member) int { return strings.Compare(a.Name, b.Name) })
	return &Collection{Source: source.String(), Members: v.members, Notes: v.notes}, nil
}

// survey looks through a tree. After its first error it finds nothing more.
type survey struct {
	root     *bundle.Node
	source   lockfile.Source
	seen     map[string]bool
	searched int
	members  []Member
	notes    []string
	err      error
}

// list returns nothing for what is not a folder.
func (v *survey) list(dir string) map[string]*bundle.Node {
	v.searched++
	if v.searched > maxSearched || len(v.members) > maxMembers {
		v.err = fmt.Errorf("it has more than %d folders or %d skills; name one of its folders", maxSearched, maxMembers)
	}
	if v.err != nil {
		return nil
	}
	node, err := v.root.Find(dir)
	if err != nil || !node.Mode.IsDir() {
		return nil
	}
	var entries map[string]*bundle.Node
	entries, v.err = node.List()
	return entries
}

func (v *survey) readText(name string) (string, error) {
	node, err := v.root.Find(name)
	if err != nil {
		return "", err
	} else if !node.Mode.IsRegular() {
		return "", fs.ErrNotExist
	}
	data, err := node.Read(skilldoc.MaxFileBytes)
	if errors.Is(err, bundle.ErrTooLarge) {
		err = fmt.Errorf("it is larger than %d MiB", skilldoc.MaxFileBytes>>20)
	}
	return textfile.Decode(data), err
}

func (v *survey) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(v.notes, note) {
		v.notes = append(v.notes, note)
	}
}

func docIn(entries map[string]*bundle.Node) string {
	for name := range entries {
		if strings.EqualFold(name, bundle.DocFile) {
			return name
		}
	}
	return ""
}

// search finds the skill in dir, or else those below it.
func (v *survey) search(dir string, depth int) {
	entries := v.list(dir)
	if doc := docIn(entries); doc != "" {
		v.offer(dir, path.Join(dir, doc))
		return
	}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		hidden := strings.HasPrefix(name, ".") && !slices.Contains([]string{".claude", ".agents", ".curated", ".experimental"}, name)
		if !entries[name].Mode.IsRegular() && !hidden && name != "node_modules" && depth < maxSearchedDepth {
			v.search(path.Join(dir, name), depth+1)
		}
	}
}

// offer adds the folder or command at name, whose text is in doc.
func (v *survey) offer(name, doc string) {
	if v.seen[name] {
		return
	}
	v.seen[name] = true
	source := v.source.At(name)
	text, err := v.readText(doc)
	var parsed skilldoc.Doc
	if err == nil {
		parsed, err = skilldoc.Parse(source.BaseName(), text)
	}
	if err != nil {
		v.note("%s is left out: %v.", name, err)
		return
	}
	// A repository often links its skills into several agents' folders.
	content := parsed.Name + " " + bundle.DigestOf([]byte(text))
	if !v.seen[content] {
		v.seen[content] = true
		v.members = append(v.members, Member{parsed.Name, parsed.Description, source.String()})
	}
}

// Named returns the members with these names.
func (c *Collection) Named(names []string) ([]Member, error) {
	var chosen []Member
	for _, name := range names {
		i := slices.IndexFunc(c.Members, func(m Member) bool { return m.Name == skilldoc.NormalName(name) })
		if i < 0 {
			return nil, fault.Errorf(fault.Invalid, "%s has no skill %q; run this without --skill to see those that it has", c.Source, name)
		}
		if !slices.Contains(chosen, c.Members[i]) {
			chosen = append(chosen, c.Members[i])
		}
	}
	return chosen, nil
}

// PlanEach is PlanAdd for members of a collection. One that cannot be added does
// not keep the others out: it has an error in skipped instead of a plan.
func (s *Store) PlanEach(ctx context.Context, cfg *config.Config, a Addition, members []Member) (plans []*Plan, skipped []error, err error) {
	size := 0
	for _, member := range members {
		a.Source = member.Source
		plan, err := s.PlanAdd(ctx, cfg, a)
		if ctx.Err() != nil {
			return nil, nil, context.Cause(ctx)
		} else if err != nil {
			skipped = append(skipped, fmt.Errorf("%s: %w", member.Name, err))
			continue
		}
		for _, data := range plan.version.files {
			size += len(data)
		}
		if size > maxCollectionSize {
			return nil, nil, fmt.Errorf("these skills hold more than %d MiB; choose fewer at a time", maxCollectionSize>>20)
		}
		plans = append(plans, plan)
		a.Taken = append(slices.Clip(a.Taken), plan.Name)
	}
	return plans, skipped, nil
}
