package cli

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"cordon/internal/base/printable"
	"cordon/internal/catalog"
	"cordon/internal/inspect"
	"cordon/internal/inspect/describe"
	"cordon/internal/skill/registry"
	"cordon/runtime/rights"
)

// shownSkill is the JSON of `cordon skill show`.
type shownSkill struct {
	listedSkill
	Digest    string          `json:"digest"`
	Schema    json.RawMessage `json:"schema"`
	Requested []string        `json:"requested"`
	Granted   []string        `json:"granted"`
	Effective []string        `json:"effective"`
	Asks      []rights.Kind   `json:"asks"`
}

func (a *app) skillShowCommand() *cobra.Command {
	return &cobra.Command{
		Use: "show NAME", Short: "Show a skill's parameters, digest and rights",
		Args: argCount(1, 1), ValidArgsFunction: a.completeSkill,
		RunE: func(_ *cobra.Command, args []string) error {
			c, err := a.inspect()
			if err != nil {
				return err
			}
			skill, err := c.Find(args[0])
			if err != nil {
				return err
			}
			shown, err := showSkill(c, skill)
			if err != nil {
				return err
			} else if a.json {
				return printJSON(a, shown)
			}
			return a.printf("%s\n%s", skill.Help(c.ShortName(skill.Name)), shown.facts(c))
		},
	}
}

func showSkill(c *catalog.Catalog, skill *registry.Skill) (shownSkill, error) {
	shown := shownSkill{listedSkill: listSkill(skill), Requested: []string{}, Granted: []string{}, Effective: []string{}, Asks: []rights.Kind{}}
	if settings := c.Config.Skill(skill.Name); c.Grants.Bounded(skill) {
		shown.Granted, shown.Asks = append(shown.Granted, describe.Grant(settings.Grant, "")...), append(shown.Asks, settings.Ask...)
		return shown, nil
	} else if skill.IsInstructions() {
		return shown, nil
	}
	digest, err := skill.Digest()
	if err != nil {
		return shown, err
	}
	settings := c.Config.Skill(skill.Grantee())
	shown.Digest, shown.Schema, shown.Asks = digest, skill.Schema(), append(shown.Asks, settings.Ask...)
	if manifest, _ := skill.Manifest(); manifest != nil {
		shown.Requested = append(shown.Requested, describe.Grant(manifest.Request, manifest.TypedPaths)...)
	}
	shown.Granted = append(shown.Granted, describe.Grant(settings.Grant, settings.TypedPaths)...)
	if settings.Server != nil {
		shown.Granted = append(shown.Granted, describe.Process(settings.Server.Process)...)
	}
	shown.Effective = append(shown.Effective, inspect.New(c).InEffect(skill)...)
	return shown, nil
}

func (s shownSkill) facts(c *catalog.Catalog) string {
	var out strings.Builder
	section := func(title string, lines ...string) {
		if len(lines) == 0 {
			lines = []string{"nothing"}
		}
		for _, line := range lines {
			fmt.Fprintf(&out, "%-10s %s\n", title, printable.Line(line))
			title = ""
		}
	}
	section("From", s.Path)
	skill, _ := c.Find(s.Name) // it was just found
	if c.Grants.Bounded(skill) {
		section("Granted", s.Granted...)
		section("Asks for", strings.Fields(strings.Trim(fmt.Sprint(s.Asks), "[]"))...)
		out.WriteString("It is bounded: each call needs the tool's grant too. `cordon why` decides any one thing exactly.\n")
		return out.String()
	} else if s.Digest == "" {
		section("Rights", "no grant of its own: its words steer a model that has your other tools")
		return out.String()
	}
	section("Digest", s.Digest)
	command := c.Skills.Get(s.Name).Command()
	if command != nil {
		section("Runs", rights.CommandLine(command), "as a confined program, which needs Linux")
	}
	if manifest, _ := skill.Manifest(); manifest == nil || skill.Served != nil {
		section("Requested", "it has no skill.hcl, so the grant alone decides")
	} else {
		section("Requested", s.Requested...)
	}
	section("Granted", s.Granted...)
	section("In effect", s.Effective...)
	section("Asks for", strings.Fields(strings.Trim(fmt.Sprint(s.Asks), "[]"))...)
	l := c.Config.Limits(skill.Grantee())
	size := func(n int64) string { return humanize.IBytes(uint64(n)) }
	section("Limits", fmt.Sprintf("memory %s, time %s, output %s, disk %s", size(l.Memory), l.Time, size(l.Output), size(l.Disk)))
	if len(c.Config.Skill(s.Name).Grant.Exec) > 0 || command != nil {
		section("", fmt.Sprintf("command_memory %s, command_disk %s, processes %d", size(l.CommandMemory), size(l.CommandDisk), l.Processes))
	}
	out.WriteString("Denies hold besides. `cordon why` decides any one thing exactly.\n")
	return out.String()
}
