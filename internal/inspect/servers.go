package inspect

import (
	"cordon/config"
	"cordon/internal/skill/listing"
	"cordon/internal/skill/registry"
	"cordon/runtime/rights"
)

// decideForServer answers for an MCP server's process, or for Cordon's requests to a remote one.
func decideForServer(r *rights.Rights, server *registry.Server, kind rights.Kind, target string) rights.Decision {
	if server.Settings.Server.URL != "" {
		d, _ := decideForModule(r, kind, target)
		if kind != rights.HTTP {
			d = rights.Decision{Skill: r.Skill, Kind: kind, Target: target, Cause: "it runs on another machine"}
		}
		return d
	}
	launch, _ := server.Launch() // without its packages, the command is as it was written
	r = r.AsServer(launch.Command, server.Settings.Server.Process)
	if kind != rights.Exec {
		return decideForProgram(r, launch.Command, kind, target)
	}
	d, _ := r.Exec(launch.Command) // it can start anything, if it can run itself
	d.Target, d.Rule = target, ""
	return d
}

func (k *checker) checkServers() {
	for _, server := range k.Skills.Servers {
		settings := server.Settings
		if _, err := server.Own.Digest(); err != nil {
			k.add("error", settings.Origin, "%v", err)
		} else if _, err := server.Launch(); err != nil {
			k.add("error", settings.Origin, "%v", err)
		}
		if len(settings.Grant.Read)+len(settings.Grant.Write) > 0 && settings.Server.Process.Network {
			k.add("warning", settings.Origin, "%s can both read files and reach any host; give it http rules instead", settings.Name)
		}
		k.checkRights(server.Own, nil)
		k.checkTools(server)
	}
	for _, settings := range sortedValues(k.Config.Skills) {
		if skill := k.Skills.Get(settings.Name); skill != nil && skill.Served != nil && hasOwnTerms(settings) {
			k.add("warning", settings.Origin, "a server's tool has the grant and limits of its mcp block, so only enabled counts here")
		}
	}
}

func hasOwnTerms(settings config.Skill) bool {
	return settings.Server == nil && settings.Grant.Origin+settings.LimitsOrigin != ""
}

func (k *checker) checkTools(server *registry.Server) {
	for _, tool := range server.Settings.Server.Tools {
		if server.Listed && listing.Find(server.Known.Tools, tool).Name == "" {
			k.add("warning", server.Settings.Origin, "%s has no tool %q; `cordon mcp list %[1]s` shows them", server.Settings.Name, tool)
		}
	}
}
