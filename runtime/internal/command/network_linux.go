package command

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"

	"cordon/runtime/internal/command/sandbox"
	"cordon/runtime/internal/web"
)

// noRetries spare a command that has no way out the minutes for which these would keep trying.
var noRetries = []string{"npm_config_fetch_retries=0", "PIP_RETRIES=0", "UV_HTTP_RETRIES=0", "CARGO_NET_RETRY=0"}

// connect gives spec the command's way to the broker, unless it has the whole
// network. The error says why it has none, and the command can run without.
func (l *launch) connect(spec *sandbox.Spec) (err error) {
	if l.Network {
		return nil
	}
	options := web.Options{
		Supervisor: l.Supervisor, Secrets: l.Secrets, Env: l.Options.Env,
		Sender: web.Sender{Argv: l.question.Argv, Dir: l.question.Dir, Reads: l.question.Reads, Job: l.question.Job},
	}
	err = errors.New("there is no state folder")
	if l.Stage != nil {
		spec.Wire, err = l.Stage.Connect(l.loopback(), options, l.Command)
	}
	if err != nil {
		spec.Env = slices.Concat(spec.Env, noRetries)
		return err
	}
	spec.Env = slices.Concat(l.standInTokens(), spec.Env, spec.Wire.Env())
	l.ports = spec.Wire
	files := spec.Wire.Files(l.javaFolders())
	maps.Copy(files, spec.Given)
	spec.Given = files
	return nil
}

// standInTokens sets the variable of each secret that is added to the command's
// requests: a program such as gh sends none unless it believes that it has a token.
func (l *launch) standInTokens() (env []string) {
	if l.Web == nil {
		return nil
	}
	for _, secret := range web.SecretsOf(l.Web.Grant) {
		for _, name := range l.Rights.HiddenEnv {
			if value := l.getenv(name); value != "" && value == l.Secrets[secret] {
				env = append(env, name+"=supplied-by-cordon")
			}
		}
	}
	return env
}

// javaFolders leaves out those that a command could have filled with links.
func (l *launch) javaFolders() []string {
	folders := l.searchPath()
	if home := l.getenv("JAVA_HOME"); filepath.IsAbs(home) {
		folders = append(folders, filepath.Join(home, "bin"))
	}
	return slices.DeleteFunc(folders, func(folder string) bool { return l.Files.Write(l.rightsName(folder)).Allowed })
}

// loopback names the private network of the command, or is "" if it shares none.
func (o Options) loopback() string {
	if o.Loopback == "" {
		return ""
	}
	return o.Loopback + "\x00" + o.Compartment
}

func (p *process) publishListed() {
	if p.ports == nil {
		return
	}
	for _, port := range p.Listen() {
		p.publish(port)
	}
}

// whyOffline is for a command that has missed the network.
func (l *launch) whyOffline() string {
	return "the command had no network. http and listen cannot be served here: " + l.offline.Error() +
		". Mend that (see `cordon doctor`), or put network = true in the exec block."
}
