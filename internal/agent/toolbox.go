package agent

import (
	"encoding/json"
	"slices"
	"strings"

	"cordon/internal/model"
	"cordon/internal/skill/toolname"
)

const (
	maxOffered    = 30 // with more tools than this, the model has to find most of them
	maxCandidates = 5

	findSchema  = `{"type":"object","properties":{"query":{"type":"string","description":"A tool's name, or what you want to do"}},"required":["query"]}`
	emptySchema = `{"type":"object","properties":{}}`
)

// A toolbox decides which of a turn's tools the model is shown. All names in it are tool names.
type toolbox struct {
	byName     map[string]Tool
	all        []model.Tool
	pinned     []string
	candidates []string
	wanted     []string // suggested, found or used, the latest first
	fixed      bool     // what is offered does not follow what is wanted
}

func newToolbox(tools []Tool, candidates []string, history []model.Message) (*toolbox, error) {
	b := &toolbox{byName: make(map[string]Tool, len(tools))}
	var skills []string
	for _, tool := range tools {
		name, schema := toolname.Of(tool.Name), tool.Schema
		if len(schema) == 0 {
			schema = json.RawMessage(emptySchema)
		}
		skills = append(skills, tool.Name)
		b.byName[name] = tool
		b.all = append(b.all, model.Tool{Name: name, Description: tool.Description, Schema: schema})
		if tool.Pinned {
			b.pinned = append(b.pinned, name)
		}
	}
	for i := range slices.Backward(history) {
		for _, call := range slices.Backward(history[i].Calls) {
			if _, known := b.byName[call.Name]; known && !slices.Contains(b.wanted, call.Name) {
				b.wanted = append(b.wanted, call.Name)
			}
		}
	}
	b.candidates = b.known(candidates)
	b.want(b.candidates...)
	return b, toolname.Check(skills)
}

// known returns the tool names of the first few skills that this turn has.
func (b *toolbox) known(skills []string) []string {
	var names []string
	for _, skill := range skills {
		name := toolname.Of(skill)
		if _, ok := b.byName[name]; ok && len(names) < maxCandidates && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func (b *toolbox) want(names ...string) {
	names = b.known(names)
	b.wanted = slices.Concat(names, slices.DeleteFunc(b.wanted, func(name string) bool { return slices.Contains(names, name) }))
}

func (b *toolbox) readOnly(name string) bool { return b.byName[name].ReadOnly }

func (b *toolbox) allFit(budget int) bool {
	return len(b.all) <= maxOffered && toolBytes(b.all...) <= budget
}

// offer returns every tool if they are few and fit in budget bytes. Otherwise it returns the most
// wanted ones that fit, and the tool that finds more. The order is fixed, for the server's cache.
func (b *toolbox) offer(budget int) []model.Tool {
	if b.allFit(budget) {
		return b.all
	}
	if b.fixed {
		return b.offerFixed(budget)
	}
	finder := b.finder(budget / 8)
	budget -= toolBytes(finder)
	chosen := map[string]bool{}
	// The latest wanted tool is offered whatever its size, or a large one could never be used.
	latest := b.wanted[:min(1, len(b.wanted))]
	for _, name := range slices.Concat(latest, b.pinned, b.wanted) {
		if chosen[name] || len(chosen) == maxOffered {
			continue
		}
		tool := b.byName[name]
		size := toolBytes(model.Tool{Name: name, Description: tool.Description, Schema: tool.Schema})
		if size <= budget || slices.Contains(latest, name) {
			chosen[name] = true
			budget -= size
		}
	}
	offered := slices.DeleteFunc(slices.Clone(b.all), func(tool model.Tool) bool { return !chosen[tool.Name] })
	return append(offered, finder)
}

// finder names all the tools if that takes no more than budget bytes.
func (b *toolbox) finder(budget int) model.Tool {
	description := "Find more tools and make them available."
	if list := joinNames(b.all); len(list) <= budget {
		description += " There are: " + list
	}
	return model.Tool{Name: toolname.Find, Description: description, Schema: json.RawMessage(findSchema)}
}

// find runs the finder. What rank returns counts only if it is one of the turn's tools.
func (b *toolbox) find(arguments string, rank func(string) []string, budget int) (text string, failed bool) {
	var args struct{ Query string }
	if json.Unmarshal([]byte(arguments), &args) != nil || strings.TrimSpace(args.Query) == "" {
		return `Error: "query" must be a string that says what you want to do.`, true
	}
	skills := strings.FieldsFunc(args.Query, func(r rune) bool { return r == ' ' || r == ',' })
	if rank != nil {
		skills = append(skills, rank(args.Query)...)
	}
	found := b.known(skills)
	if len(found) == 0 {
		return "No tool matches. Try other words, or answer without one.", false
	}
	if b.fixed {
		return b.define(found), false
	}
	b.want(found...)
	offered := b.offer(budget)
	var ready, waiting []string
	for _, name := range found {
		if slices.ContainsFunc(offered, func(tool model.Tool) bool { return tool.Name == name }) {
			ready = append(ready, name)
		} else {
			waiting = append(waiting, name)
		}
	}
	text = "You can now call: " + strings.Join(ready, ", ")
	if len(waiting) > 0 {
		text += ". To use one of these, find it by name first: " + strings.Join(waiting, ", ")
	}
	return text, false
}

// advice follows the news that a tool does not exist.
func (b *toolbox) advice(budget int) string {
	if len(b.all) == 0 {
		return "Answer without tools."
	}
	return "Call one of: " + joinNames(b.offer(budget)) + "."
}

func joinNames(tools []model.Tool) string {
	names := make([]string, len(tools))
	for i, tool := range tools {
		names[i] = tool.Name
	}
	return strings.Join(names, ", ")
}
