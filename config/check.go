package config

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
)

// check finds the problems that show only once every file is read.
func (l *loader) check() {
	c := l.cfg
	for _, u := range l.secretUses {
		if _, ok := c.Secrets[u.name]; !ok {
			l.undeclared("secret", u, maps.Keys(c.Secrets))
		}
	}
	for name, a := range c.Agents {
		if _, ok := c.Models[a.Model]; !ok && a.Model != "" {
			l.undeclared("model", use{a.Model, l.ranges[key{"agent", name}]}, maps.Keys(c.Models))
		}
	}
	l.checkAliases()
	l.checkCeilings()
}

func (l *loader) undeclared(kind string, u use, names iter.Seq[string]) {
	if l.Full() {
		return
	}
	detail := fmt.Sprintf("Declare it with %s %q { … }.", kind, u.name)
	if declared := slices.Collect(names); len(declared) > 0 {
		detail = suggest(u.name, declared)
	}
	l.Fail(u.at, fmt.Sprintf("There is no %s %q", kind, u.name), detail)
}

// checkAliases follows each alias once. A route ends the chain, since it wins
// over an alias of its name. An alias of its own name may stand for a skill,
// which only the router can tell.
func (l *loader) checkAliases() {
	c := l.cfg
	visited := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(c.Aliases)) {
		var chain []string
		for {
			alias, isAlias := c.Aliases[name]
			_, isRoute := c.Routes[name]
			if !isAlias || isRoute {
				break
			}
			if visited[name] {
				if i := slices.Index(chain, name); i >= 0 && i < len(chain)-1 {
					l.Fail(l.ranges[key{"alias", name}], "Alias cycle: "+strings.Join(append(chain[i:], name), " → "),
						"Point one of these at a route, a skill or a command.")
				}
				break
			}
			visited[name], chain = true, append(chain, name)
			name = typedName(strings.Fields(alias.Target)[0])
		}
	}
}

func (l *loader) checkCeilings() {
	c := l.cfg
	report := func(k key, err error) {
		if err != nil {
			l.Fail(l.ranges[k], "A policy forbids this", sentence(err))
		}
	}
	for name, m := range c.Models {
		err := c.checkModel(m.ID, m.BaseURL)
		if err != nil && l.turnOffModel(name, err) {
			continue
		}
		report(key{"model", name}, err)
	}
	if e := c.Embedding; e != nil {
		report(key{"embedding", ""}, c.checkModel(e.ID, e.place()))
	}
	for name, s := range c.Skills {
		c.Skills[name] = c.offIfForbidden(c.withinCeilings(s))
	}
}
