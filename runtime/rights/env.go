package rights

import (
	"slices"
	"strings"
)

// Env decides whether the variable called name is passed on.
func (r *Rights) Env(name string) Decision {
	d := Decision{Skill: r.Skill, Kind: Env, Target: name}
	names := func(g Grant) bool {
		return slices.ContainsFunc(g.Env, func(pattern string) bool { return matchStars(pattern, name) })
	}
	if slices.ContainsFunc(r.HiddenEnv, func(hidden string) bool { return strings.EqualFold(hidden, name) }) {
		return d.refuse(Secret, "", "")
	}
	for _, c := range r.Ceilings {
		if c.forbids(Env) || c.restricts(Env) && !names(c.Grant) {
			return d.refuse(AboveCeiling, "", c.Origin)
		}
	}
	if !names(r.Grant) {
		return d.refuse(NotGranted, "", r.Grant.Origin)
	}
	if r.Request != nil && !names(*r.Request) {
		return d.refuse(NotRequested, "", r.Request.Origin)
	}
	return d.allow(name, r.Grant.Origin)
}

// ordinaryEnv are the variables that a command gets without a grant: the
// locale, and where its tools are.
var ordinaryEnv = []string{
	"LANG", "LC_ALL", "LC_CTYPE", "TZ", "USER", "LOGNAME",
	"GOROOT", "GOPATH", "GOMODCACHE", "GOTOOLCHAIN", "JAVA_HOME", "CARGO_HOME", "RUSTUP_HOME", "VIRTUAL_ENV", "PYENV_VERSION",
}

// unconfinedEnv are added where there is no sandbox to supply a home and a
// temporary folder. Few Windows programs start without the later ones.
var unconfinedEnv = []string{
	"HOME", "TMPDIR",
	"SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "TEMP", "TMP",
	"USERPROFILE", "APPDATA", "LOCALAPPDATA", "PROGRAMDATA", "PROGRAMFILES", "PROGRAMFILES(X86)",
}

// registryEnv say where packages come from. A grant under which commands can
// fetch them passes these on.
var registryEnv = []string{
	"GOPROXY", "GOSUMDB", "GOPRIVATE", "GONOPROXY", "GONOSUMDB", "PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL",
	"UV_INDEX", "UV_DEFAULT_INDEX", "UV_INDEX_URL", "UV_EXTRA_INDEX_URL", "NPM_CONFIG_REGISTRY", "npm_config_registry",
}

// CommandEnv decides whether a command gets the variable called name. Besides
// those of [Rights.Env] it gets, under any ceiling, a few that programs need to
// run at all, unless they hold a secret.
func (r *Rights) CommandEnv(name string, confined bool) Decision {
	d := r.Env(name)
	needed := slices.Contains(ordinaryEnv, name) || !confined && slices.Contains(unconfinedEnv, name)
	if needed && !d.Allowed && d.Cause != Secret {
		return d.allow("", "")
	}
	fetches := func(rule ExecRule) bool { return len(rule.HTTP) > 0 }
	if (d.Cause == NotGranted || d.Cause == NotRequested) && slices.Contains(registryEnv, name) && slices.ContainsFunc(r.Grant.Exec, fetches) {
		return d.allow("", "")
	}
	return d
}

// Env decides whether the command, confined, gets the variable called name.
func (c *Command) Env(name string) Decision { return c.skill.CommandEnv(name, true) }
