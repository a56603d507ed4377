package inspect

import (
	"fmt"
	"slices"
	"strings"

	"cordon/config"
	"cordon/internal/base/hclfile"
	"cordon/internal/base/hostpath"
	"cordon/internal/catalog/grants"
	"cordon/internal/inspect/describe"
	"cordon/internal/skill/registry"
	"cordon/runtime/rights"
)

// checkRights warns of rules that do less, or more, than they seem to.
func (k *checker) checkRights(skill *registry.Skill, manifest *config.Manifest) {
	r, settings := k.Grants.Rights(skill, nil), k.Config.Skill(skill.Name)
	if k.Grants.Bounded(skill) {
		r = k.Grants.Base(skill.Name, nil)
	}
	if hclfile.IsBuiltIn(settings.Grant.Origin) {
		return
	}
	if manifest != nil && skill.Source != registry.BuiltIn {
		for _, wish := range ungranted(r, manifest.Request) {
			k.add("warning", settings.Origin, "%s requests %s, which is not granted; grant it, or expect those calls to be denied", skill.Name, wish)
		}
	}
	commands := r.Commands()
	typed := grants.TypedLevel(settings.TypedPaths, manifest) != ""
	if canSend(r, commands) && (typed || canRead(r, commands)) {
		k.add("warning", settings.Origin, "%s can both read files and reach the network; narrow its grant, or keep a flow rule over what it reads", skill.Name)
	}
	g := settings.Grant
	k.checkRules(r, g.Read, g.Write, g.HTTP)
	for _, rule := range g.Exec {
		k.checkRules(&rights.Rights{Skill: r.Skill, Workspace: r.Workspace, Grant: commandFiles(r.Grant, rule.Pattern)}, rule.Read, rule.Write, rule.HTTP)
	}
}

func commandFiles(g rights.Grant, pattern string) rights.Grant {
	for _, rule := range g.Exec {
		if rule.Pattern == pattern {
			return rights.Grant{Read: slices.Concat(g.Read, g.Write, rule.Read), Write: rule.Write}
		}
	}
	return rights.Grant{}
}

// checkRules takes rules as they were written, and the rights that they are part of.
func (k *checker) checkRules(r *rights.Rights, read, write []rights.PathRule, http []rights.HTTPRule) {
	for _, rule := range write {
		if describe.Unwritable(rule) {
			k.add("warning", rule.Origin, "%s cannot write %q: no pattern reaches .git, .cordon, agent.hcl or agent.lock; "+
				"git = true in an exec block lets a command change a repository's data", r.Skill, rule.Pattern)
		}
	}
	for _, rule := range slices.Concat(read, write) {
		alone := &rights.Rights{Workspace: r.Workspace, Grant: rights.Grant{Read: []rights.PathRule{rule}}}
		for _, root := range alone.Roots(rights.Read) {
			target := hostpath.Name(r.Workspace, hostpath.Resolved(hostpath.Absolute(r.Workspace, root)))
			if target != root && r.List(target).Cause == rights.NotGranted {
				k.add("warning", rule.Origin, "%q goes through a link that a stranger could have made, so it gives %s nothing there; if it should, grant %s too",
					rule.Pattern, r.Skill, target)
			}
		}
	}
	for _, rule := range http {
		if rule.Trusted && describe.AnyHost(rule) {
			k.add("warning", rule.Origin, "%s trusts every host, so what it has read can go anywhere without the default flow rule's question; name the hosts", r.Skill)
		}
	}
}

// ungranted lists the wishes of which nothing is allowed. A grant that is only
// narrower is what people are meant to write.
func ungranted(r *rights.Rights, request rights.Grant) []string {
	var wishes []string
	note := func(kind rights.Kind, pattern string) { wishes = append(wishes, fmt.Sprintf("%s %q", kind, pattern)) }
	refused := r.Refused(request)
	for _, rule := range refused.Read {
		note(rights.Read, rule.Pattern)
	}
	for _, rule := range refused.Write {
		note(rights.Write, rule.Pattern)
	}
	for _, rule := range refused.HTTP {
		note(rights.HTTP, rule.Pattern)
	}
	for _, rule := range refused.Exec {
		note(rights.Exec, rule.Pattern)
	}
	for _, name := range refused.Env {
		note(rights.Env, name)
	}
	commands := r.Commands()
	for _, rule := range request.Exec {
		if missing := ungrantedToCommands(rule, commands); missing != nil {
			wishes = append(wishes, fmt.Sprintf("%s for exec %q", strings.Join(missing, ", "), rule.Pattern))
		}
	}
	return wishes
}

// ungrantedToCommands lists what a requested rule asks for and none of its commands has.
func ungrantedToCommands(rule rights.ExecRule, commands []*rights.Command) (missing []string) {
	commands = slices.DeleteFunc(slices.Clone(commands), func(c *rights.Command) bool { return c.Requested() != rule.Pattern })
	want := func(wish string, has func(*rights.Command) bool) {
		if len(commands) > 0 && !slices.ContainsFunc(commands, has) {
			missing = append(missing, wish)
		}
	}
	if rule.Git {
		want("git", func(c *rights.Command) bool { return c.Git })
	}
	for _, http := range rule.HTTP {
		want(fmt.Sprintf("http %q", http.Pattern), func(c *rights.Command) bool { return c.Network || sendsSome(c.Web, http) })
	}
	for _, port := range rule.Listen {
		want(fmt.Sprint("listen ", port), func(c *rights.Command) bool { return c.Network || c.DecideListen(port).Allowed })
	}
	return missing
}

func sendsSome(r *rights.Rights, rules ...rights.HTTPRule) bool {
	return r != nil && len(r.Refused(rights.Grant{HTTP: rules}).HTTP) < len(rules)
}

func canSend(r *rights.Rights, commands []*rights.Command) bool {
	return sendsSome(r, r.Grant.HTTP...) || slices.ContainsFunc(commands, func(c *rights.Command) bool {
		return c.Network || c.Web != nil && sendsSome(c.Web, c.Web.Grant.HTTP...)
	})
}

func canRead(r *rights.Rights, commands []*rights.Command) bool {
	rules := slices.Concat(r.Grant.Read, r.Grant.Write)
	return len(r.Refused(rights.Grant{Read: rules}).Read) < len(rules) ||
		slices.ContainsFunc(commands, func(c *rights.Command) bool { return canRead(c.Files, nil) })
}
