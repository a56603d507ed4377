package servers

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"cordon/config"
	"cordon/internal/base/pkgname"
	"cordon/internal/catalog/hcledit"
	"cordon/internal/skill/registry"
	"cordon/runtime/rights"
)

// standIn is what a server finds in place of a secret.
const standIn = "supplied-by-cordon"

// Entry is a server as other programs describe it. It may hold secrets.
type Entry struct {
	Name, URL string
	Command   []string
	// Variables and Headers may refer to the person's variables, as ${NAME}.
	Variables, Headers map[string]string

	// unread names its other settings.
	unread []string
}

// Proposal is the block for an Entry. It holds none of its secrets, and neither do the notes.
type Proposal struct {
	hcledit.Server
	Notes []string

	cfg *config.Config
}

// Propose words e for the agent.hcl at file. Its relative paths start at dir.
func Propose(cfg *config.Config, skills *registry.Registry, e Entry, dir, file string) (*Proposal, error) {
	p := &Proposal{cfg: cfg, Server: hcledit.Server{Name: e.Name, Variables: map[string]string{}, Secrets: map[string]string{}}}
	if taken, ok := cfg.Skills[e.Name]; ok {
		return nil, fmt.Errorf("the block at %s has that name already", taken.Origin)
	}
	if taken := skills.Get(e.Name); taken != nil {
		return nil, fmt.Errorf("the skill at %s has that name already", taken.Path)
	}
	if len(e.unread) > 0 {
		p.note("these settings are not taken over, so check that the block does what you mean: %.200s", strings.Join(e.unread, ", "))
	}
	if e.URL != "" {
		return p, p.remote(e)
	}
	packages, command, err := pkgname.Launched(e.Command)
	if err != nil {
		return nil, err
	} else if len(command) == 0 || command[0] == "" {
		return nil, errors.New("it has neither a command nor a url")
	} else if strings.Contains(command[0], "=") {
		return nil, errors.New("its command begins with a variable, which may be a secret; move that to env")
	} else if program := filepath.Base(command[0]); program == "docker" || program == "podman" {
		return nil, errors.New(program + " cannot run in the sandbox; use the server's package, program or url")
	}
	p.Packages = packages
	p.arguments(command)
	if packages == nil && filepath.Dir(file) != dir {
		p.anchorScript(dir)
	}
	for _, name := range slices.Sorted(maps.Keys(e.Variables)) {
		p.variable(name, e.Variables[name])
	}
	return p, nil
}

func (p *Proposal) note(format string, args ...any) {
	p.Notes = append(p.Notes, fmt.Sprintf(format, args...))
}

// anchorScript keeps a script the same file for an agent.hcl in another folder.
func (p *Proposal) anchorScript(dir string) {
	for i, word := range p.Command {
		info, err := os.Stat(filepath.Join(dir, word))
		if err == nil && info.Mode().IsRegular() && !filepath.IsAbs(word) && (i > 0 || strings.ContainsAny(word, `/\`)) {
			p.Command[i] = filepath.Join(dir, word)
		}
		if i > 0 && !strings.HasPrefix(word, "-") {
			return
		}
	}
}

// reference matches ${NAME}, ${NAME:-default}, ${env:NAME} and ${input:NAME}.
var reference = regexp.MustCompile(`\$\{(?:env:|input:)?([\w-]+)(?::-([^}]*))?\}`)

// withoutReferences puts in the folders and the defaults. It reports whether that leaves none.
func withoutReferences(text string) (_ string, ok bool) {
	ok = true
	text = reference.ReplaceAllStringFunc(text, func(whole string) string {
		switch parts := reference.FindStringSubmatch(whole); {
		case slices.Contains([]string{"workspace", "workspaceFolder", "CLAUDE_PROJECT_DIR", "PWD"}, parts[1]):
			return "${workspace}"
		case parts[1] == "data":
			return whole
		case strings.Contains(whole, ":-"):
			return parts[2]
		}
		ok = false
		return whole
	})
	return text, ok
}

func (p *Proposal) arguments(command []string) {
	for i, word := range command {
		text, resolved := withoutReferences(word)
		flag, value, joined := strings.Cut(text, "=")
		followsSecretFlag := i > 0 && isFlag(command[i-1]) && !strings.Contains(command[i-1], "=") && namesSecret(command[i-1]) && !isFlag(word)
		switch {
		case i == 0:
		case joined && isPlainName(flag) && !followsSecretFlag && (!resolved || namesSecret(flag) || !isHarmless(value)):
			text = flag + "=" + standIn
			p.note("the value of %s may be a secret, and is left out; if it is none, write it in the command", flag)
		case joined && isPlainName(flag) && !followsSecretFlag:
		case !resolved || followsSecretFlag || !isHarmless(text):
			text = standIn
			p.note("word %d of the command may be a secret, and is left out; if it is none, write it there", i+1)
		}
		p.Command = append(p.Command, text)
	}
}

func (p *Proposal) variable(name, value string) {
	text, resolved := withoutReferences(value)
	switch {
	case namesSecret(name) && value != "" || resolved && !isHarmless(text):
		p.Variables[name] = standIn
		secret, variable := p.secret(name, value)
		p.note("%s may be a secret, and is not copied. If it is none, write it in variables. Otherwise set %s where you start Cordon, and have Cordon send it, as in this for the grant: "+
			`http "https://HOST/**" { headers = { Authorization = "Bearer ${secret.%s}" } }`, name, variable, secret)
	case !resolved:
		p.note(`%s refers to a variable of yours, and is left out; write it in variables, or pass yours on with env = ["%[1]s"] in the grant`, name)
	default:
		p.Variables[name] = text
	}
}

var notInName = regexp.MustCompile(`^[^a-z]|[^a-z0-9]`)

// secret declares one for a value: from the variable that it refers to, or else from one called fallback.
func (p *Proposal) secret(fallback, value string) (name, variable string) {
	variable = fallback
	if parts := reference.FindStringSubmatch(value); parts != nil {
		variable = parts[1]
	}
	variable = strings.ReplaceAll(variable, "-", "_")
	for _, declared := range slices.Sorted(maps.Keys(p.cfg.Secrets)) {
		if p.cfg.Secrets[declared].Env == variable {
			return declared, variable
		}
	}
	name = notInName.ReplaceAllString(strings.ToLower(variable), "_") // it is written unquoted
	for p.cfg.Secrets[name].Env != "" {
		name += "_"
	}
	p.Secrets[name] = variable
	return name, variable
}

func (p *Proposal) remote(e Entry) error {
	address, resolved := withoutReferences(e.URL)
	if u, err := url.Parse(address); err != nil || u.Host == "" || !resolved {
		return errors.New("its url is no address, or refers to a variable")
	} else if !isHarmless(address) {
		return errors.New("its url may hold a secret; leave that out and use a header, or write the mcp block yourself")
	}
	p.URL, p.Headers = address, map[string][]rights.HeaderPart{}
	for _, header := range slices.Sorted(maps.Keys(e.Headers)) {
		value := e.Headers[header]
		if !namesSecret(header) && isHarmless(value) && !strings.Contains(value, "${") {
			p.Headers[header] = []rights.HeaderPart{{Text: value}}
			continue
		}
		scheme, _, _ := strings.Cut(value, " ")
		if slices.Contains([]string{"bearer", "basic", "token"}, strings.ToLower(scheme)) {
			p.Headers[header] = []rights.HeaderPart{{Text: scheme + " "}}
		}
		purpose := cmp.Or(strings.TrimPrefix(strings.TrimPrefix(strings.ToUpper(header), "AUTHORIZATION"), "X-"), "TOKEN")
		secret, variable := p.secret("MCP_"+strings.ToUpper(p.Name)+"_"+purpose, value)
		p.Headers[header] = append(p.Headers[header], rights.HeaderPart{Secret: secret})
		p.note("Cordon sends the value of your variable %s to this server, in the header %s; set it where you start Cordon", variable, header)
	}
	return nil
}
