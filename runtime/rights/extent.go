package rights

import "slices"

// These answer for whole patterns what the other methods answer for one thing.
// Typed paths do not count. Where patterns are too intricate to compare, they
// take a thing to be allowed.

// Commands returns a Command for each way in which the rules of the grant, the
// request and the ceilings can meet. Whatever [Rights.Exec] allows has the
// rights of one of them.
func (r *Rights) Commands() []*Command {
	layers := [][]ExecRule{r.Grant.Exec}
	if r.Request != nil {
		layers = append(layers, r.Request.Exec)
	}
	for _, c := range r.Ceilings {
		if c.forbids(Exec) {
			return nil
		} else if c.restricts(Exec) {
			layers = append(layers, c.Grant.Exec)
		}
	}
	sets := make([][]patternSet, len(layers))
	for i, layer := range layers {
		sets[i] = execSets(layer)
	}
	steps := newBudget()
	var commands []*Command
	var choose func(chosen []*ExecRule, none patternSet, all []patternSet)
	choose = func(chosen []*ExecRule, none patternSet, all []patternSet) {
		n := len(chosen)
		if n == len(layers) {
			commands = append(commands, r.command(chosen[0].Pattern, r.asExecRules(chosen)))
			return
		}
		steps.firstMatches(sets[n], none, all, func(i int, none patternSet, all []patternSet) {
			choose(append(slices.Clip(chosen), &layers[n][i]), none, all)
		})
	}
	choose(nil, nil, []patternSet{everyCommand()})
	return commands
}

// asExecRules takes one rule from each layer, in the order of [Rights.Commands].
func (r *Rights) asExecRules(chosen []*ExecRule) execRules {
	rules, rest := execRules{granted: chosen[0], ceilings: make([]*ExecRule, len(r.Ceilings))}, chosen[1:]
	if r.Request != nil {
		rules.requested, rest = rest[0], rest[1:]
	}
	for i, c := range r.Ceilings {
		if c.restricts(Exec) {
			rules.ceilings[i], rest = rest[0], rest[1:]
		}
	}
	return rules
}

// extent is one rule beside the rights that bound it.
type extent struct {
	// rule holds the things that the rule names, among those of every.
	rule, every patternSet
	// bounds are the grant, the request and the ceilings.
	bounds []patternSet
	// unreal holds texts that name nothing, and denied those that a deny covers.
	unreal, denied patternSet
	// liftable holds what is denied unless it is in lifted.
	liftable, lifted patternSet
}

// some reports whether the rights allow a thing of the rule's that is not in besides.
func (e extent) some(besides patternSet) bool {
	all := append([]patternSet{e.every, e.rule}, e.bounds...)
	none := slices.Concat(e.unreal, e.denied, besides)
	return exists(nil, all...) && (exists(slices.Concat(none, e.liftable), all...) || exists(none, append(all, e.lifted)...))
}

// whole reports whether the rights allow all of the rule, denies aside.
func (e extent) whole() bool {
	return !slices.ContainsFunc(e.bounds, func(bound patternSet) bool { return exists(slices.Concat(e.unreal, bound), e.every, e.rule) })
}

// pathExtents returns a function, so that the rights are compiled once for many rules.
func (r *Rights) pathExtents(kind Kind) func(PathRule) extent {
	rules := r.paths()
	a := rules.access(kind)
	e := extent{every: everyPath(), bounds: []patternSet{rules.set(a.granted)}, unreal: rules.misnamed(), lifted: rules.set(a.literal)}
	if a.request != nil {
		e.bounds = append(e.bounds, rules.set(a.request.patterns))
	}
	for _, ceiling := range a.ceilings {
		e.bounds = append(e.bounds, rules.set(ceiling.patterns))
	}
	if kind == Write {
		e.denied = rules.set(rules.protected)
	}
	for i, pp := range rules.deny {
		if set := rules.set(rules.deny[i : i+1]); pp.Liftable {
			e.liftable = append(e.liftable, set...)
		} else {
			e.denied = append(e.denied, set...)
		}
	}
	return func(rule PathRule) extent {
		e.rule = rules.set(compileAllows(rules.workspace, []PathRule{rule}))
		return e
	}
}

func (r *Rights) httpExtent(rule HTTPRule) extent {
	e := extent{rule: httpSet(rule), every: everyRequest()}
	address, private := rule.privateAddress()
	within := func(rules []HTTPRule) {
		e.bounds = append(e.bounds, httpSet(rules...))
		if private {
			e.bounds = append(e.bounds, namingSet(rules, address))
		}
	}
	within(r.Grant.HTTP)
	if r.Request != nil {
		e.bounds = append(e.bounds, httpSet(r.Request.HTTP...))
	}
	for _, c := range r.Ceilings {
		if c.forbids(HTTP) {
			within(nil)
		} else if c.restricts(HTTP) {
			within(c.Grant.HTTP)
		}
	}
	return e
}

func (r *Rights) envExtent(pattern string) extent {
	e := extent{rule: envSet(pattern), every: everyVariable(), bounds: []patternSet{envSet(r.Grant.Env...)}}
	if r.Request != nil {
		e.bounds = append(e.bounds, envSet(r.Request.Env...))
	}
	for _, c := range r.Ceilings {
		if c.forbids(Env) {
			e.bounds = append(e.bounds, nil)
		} else if c.restricts(Env) {
			e.bounds = append(e.bounds, envSet(c.Grant.Env...))
		}
	}
	for _, name := range r.HiddenEnv {
		e.denied = append(e.denied, literals(name).setAnyCase()...)
	}
	return e
}

// Refused returns the rules of g of which the rights allow nothing at all. Of
// an exec rule only the pattern counts.
func (r *Rights) Refused(g Grant) Grant {
	refusedPaths := func(kind Kind, rules []PathRule) []PathRule {
		if len(rules) == 0 {
			return nil
		}
		extentOf := r.pathExtents(kind)
		return keep(rules, func(rule PathRule) bool { return !extentOf(rule).some(nil) })
	}
	return Grant{
		Read:  refusedPaths(Read, g.Read),
		Write: refusedPaths(Write, g.Write),
		Env:   keep(g.Env, func(pattern string) bool { return !r.envExtent(pattern).some(nil) }),
		HTTP:  keep(g.HTTP, func(rule HTTPRule) bool { return !r.httpExtent(rule).some(nil) }),
		Exec:  keep(g.Exec, func(rule ExecRule) bool { return !r.runsSome(rule) }),
	}
}

func (r *Rights) runsSome(rule ExecRule) bool {
	union := func(rules []ExecRule) patternSet { return slices.Concat(execSets(rules)...) }
	all := []patternSet{everyCommand(), execSet(rule), union(r.Grant.Exec)}
	if r.Request != nil {
		all = append(all, union(r.Request.Exec))
	}
	for _, c := range r.Ceilings {
		if c.forbids(Exec) {
			return false
		} else if c.restricts(Exec) {
			all = append(all, union(c.Grant.Exec))
		}
	}
	return exists(nil, all...)
}

func keep[T any](items []T, wanted func(T) bool) (kept []T) {
	for _, item := range items {
		if wanted(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
