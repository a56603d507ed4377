package config_test

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"cordon/config"
	"cordon/runtime/rights"
)

// frames gives, for each place in a file, a text in which @ marks that place.
// A place that begins with "policy" is in a policy file.
var frames = map[string]string{
	"":                         "@",
	"model":                    "model \"m\" {\n@\n}",
	"embedding":                "embedding {\n@\n}",
	"agent":                    "model \"m\" { id = \"i\" }\nagent \"a\" {\n@\n}",
	"secret":                   "skill \"s\" {\ngrant { env = [\"*\"] }\n}\nsecret \"k\" {\n@\n}",
	"skill":                    "skill \"file.read\" {\n@\n}",
	"skill.grant":              "skill \"s\" {\ngrant {\n@\n}\n}",
	"skill.grant.http":         "secret \"k\" { env = \"K\" }\nskill \"s\" {\ngrant {\nhttp \"https://example.com\" {\n@\n}\n}\n}",
	"skill.grant.exec":         "skill \"s\" {\ngrant {\nexec \"make\" {\n@\n}\n}\n}",
	"skill.grant.exec.http":    "secret \"k\" { env = \"K\" }\nskill \"s\" {\ngrant {\nexec \"make\" {\nhttp \"https://example.com\" {\n@\n}\n}\n}\n}",
	"policy.ceiling.exec.http": "ceiling {\nexec \"make\" {\nhttp \"https://example.com\" {\n@\n}\n}\n}",
	"skill.limits":             "skill \"s\" {\nlimits {\n@\n}\n}",
	"mcp":                      "secret \"k\" { env = \"K\" }\nmcp \"t\" {\n@\n}",
	"mcp.grant":                "mcp \"t\" {\ncommand = [\"server\"]\ngrant {\n@\n}\n}",
	"approval":                 "approval \"s\" {\n@\n}",
	"route":                    "route \"r\" {\n@\n}",
	"flow":                     "flow \"f\" {\n@\n}",
	"test":                     "test \"t\" {\n@\n}",
	"policy":                   "@",
	"policy.audit":             "audit {\n@\n}",
	"policy.ceiling":           "ceiling {\n@\n}",
	"policy.ceiling.http":      "ceiling {\nhttp \"https://example.com\" {\n@\n}\n}",
	"policy.ceiling.exec":      "ceiling {\nexec \"make\" {\n@\n}\n}",
	"policy.ceiling.limits":    "ceiling {\nlimits {\n@\n}\n}",
}

// everything is the user's file under a policy, so that only the policy says no.
const everything = `
skill "s" {
  grant {
    write       = ["**", "/data/**"]
    env         = ["*"]
    typed_paths = "write"
    ask         = []
    http "https://*/**" { methods = ["*"] }
    exec "**" {
      write   = ["**"]
      network = true
      git     = true
      listen  = [3000]
      http "https://*/**" { methods = ["*"] }
    }
  }
}`

func (m *machine) place(where, body string) *machine {
	text := strings.Replace(frames[where], "@", body, 1)
	if strings.HasPrefix(where, "policy") {
		return m.write(userFile, everything).write(systemPolicy, text)
	}
	return m.named(text)
}

type cfg = *config.Config

func makeCommand(c cfg) *rights.Command {
	_, command := c.Rights("s", nil).Exec([]string{"make"})
	return command
}

func makeSends(c cfg, method string) *rights.Request {
	_, request := makeCommand(c).HTTP(method, "https://example.com/")
	return request
}

// serverProcess returns the rights of the process of the MCP server t.
func serverProcess(c cfg) *rights.Command {
	server := c.Skill("t").Server
	_, command := c.Rights("t", nil).AsServer(server.Command, server.Process).Exec(server.Command)
	return command
}

const aServer, aRemoteServer = `command = ["server"]`, `url = "https://example.com/mcp"`

func lastFlow(c cfg) config.Flow { return c.Flows[len(c.Flows)-1] }

func tests(kind rights.Kind, target string) func(cfg) bool {
	return func(c cfg) bool { return c.Tests[0].Kind == kind && c.Tests[0].Target == target }
}

// Each line must make its claim true, which must be false without it.
var attributes = []struct {
	place, line, beside string
	claim               func(cfg) bool
}{
	{"", `skill_dirs = ["skills"]`, "", func(c cfg) bool {
		return slices.Equal(c.SkillDirs, []string{filepath.Join(c.Workspace, "skills")}) && !writes(c, "file.write", "skills/a")
	}},
	{"", `command_dirs = ["./p"]`, "", func(c cfg) bool {
		return slices.Equal(c.CommandDirs, []string{filepath.Join(c.Workspace, "p")}) && !writes(c, "file.write", "p/a.md")
	}},
	{"", `keep_conversations = 0`, "", func(c cfg) bool { return c.KeepConversations == 0 }},
	{"", `save_conversations = false`, "", func(c cfg) bool { return !c.SaveConversations }},
	{"", `deny = ["src/**"]`, "", func(c cfg) bool { return !reads(c, "file.read", "src/a") }},
	{"", `aliases = { T = "~search TODO" }`, "", func(c cfg) bool { return c.Aliases["t"].Target == "search TODO" }},

	{"model", `id = "i"`, "", func(c cfg) bool { return c.Models["m"].ID == "i" }},
	{"model", `provider = "Anthropic"`, `id = "i"`, func(c cfg) bool {
		m := c.Models["m"]
		return m.Provider == "anthropic" && m.BaseURL == "https://api.anthropic.com" && m.APIKeyEnv == "ANTHROPIC_API_KEY"
	}},
	{"model", `base_url = "http://127.0.0.1:1/v1"`, `id = "i"`, func(c cfg) bool {
		return c.Models["m"].BaseURL == "http://127.0.0.1:1/v1" && c.Models["m"].APIKeyEnv == ""
	}},
	{"model", `api_key_env = "K"`, `id = "i"`, func(c cfg) bool {
		return c.Models["m"].APIKeyEnv == "K" && c.Rights("s", nil).Env("K").Cause == rights.Secret
	}},
	{"model", `max_tokens = 7`, `id = "i"`, func(c cfg) bool { return c.Models["m"].MaxTokens == 7 }},
	{"model", `api = "responses"`, `id = "i"`, func(c cfg) bool { return c.Models["m"].API == "responses" }},
	{"model", `pictures = false`, `id = "i"`, func(c cfg) bool { return c.Models["m"].NoPictures }},
	{"model", `context_tokens = 7`, `id = "i"`, func(c cfg) bool { return c.Models["m"].ContextTokens == 7 }},
	{"embedding", `id = "i"`, "", func(c cfg) bool { return c.Embedding.ID == "i" }},
	{"embedding", `base_url = "http://127.0.0.1:1"`, `id = "i"`, func(c cfg) bool { return c.Embedding.BaseURL == "http://127.0.0.1:1" }},
	{"embedding", `hub = "https://hub.example.com"`, `id = "a/b"`, func(c cfg) bool { return c.Embedding.Hub != "" && c.Embedding.BaseURL == "" }},
	{"embedding", `revision = "v1"`, "id = \"a/b\"\nhub = \"https://hub.example.com\"", func(c cfg) bool { return c.Embedding.Revision == "v1" }},
	{"embedding", `folder = "models/tiny"`, "", func(c cfg) bool { return filepath.IsAbs(c.Embedding.Folder) && c.Embedding.ID == "tiny" }},
	{"embedding", `digest = "sha256:` + strings.Repeat("A", 64) + `"`, `folder = "m"`, func(c cfg) bool { return strings.HasSuffix(c.Embedding.Digest, "aa") }},
	{"embedding", `api_key_env = "K"`, `id = "i"`, func(c cfg) bool {
		return c.Embedding.APIKeyEnv == "K" && c.Rights("s", nil).Env("K").Cause == rights.Secret
	}},
	{"agent", `model = "m"`, "", func(c cfg) bool { return c.Agents["a"].Model == "m" }},
	{"agent", "instructions = <<-E\n  Be brief.\n  E", "", func(c cfg) bool { return c.Agents["a"].Instructions == "Be brief.\n" }},
	{"agent", `skills = []`, "", func(c cfg) bool { return c.Agents["a"].Skills != nil }},
	{"agent", `max_steps = 7`, "", func(c cfg) bool { return c.Agents["a"].MaxSteps == 7 }},
	{"agent", `max_tokens = 7`, "", func(c cfg) bool { return c.Agents["a"].MaxTokens == 7 }},
	{"secret", `env = "K"`, "", func(c cfg) bool { return c.Secrets["k"].Env == "K" && !c.Rights("s", nil).Env("K").Allowed }},

	{"skill", `source = "./v"`, "", func(c cfg) bool {
		return c.Skill("file.read").Source == filepath.Join(c.Workspace, "v") && !writes(c, "file.write", "v/skill.wasm")
	}},
	{"skill", `packages = ["pypi:a>=1", "npm:@b/c@1.2"]`, "", func(c cfg) bool { return len(c.Skill("file.read").Packages) == 2 }},
	{"skill", `signers = ["ssh-ed25519 AAAA"]`, "", func(c cfg) bool { return len(c.Signers(c.Skill("file.read"))) == 1 }},
	{"policy.ceiling", `signers = []`, "", func(c cfg) bool { return len(c.Signers(c.Skill("s"))) == 1 }},
	{"skill", `enabled = false`, "", func(c cfg) bool { return !c.Skill("file.read").Enabled && !reads(c, "file.read", "a") }},
	{"skill.grant", `read = ["src/**"]`, "", func(c cfg) bool { return reads(c, "s", "src/a") && !writes(c, "s", "src/a") && !reads(c, "s", "a") }},
	{"skill.grant", `write = ["a"]`, "", func(c cfg) bool { return reads(c, "s", "a") && writes(c, "s", "a") }},
	{"skill.grant", `deny = ["a"]`, `read = ["**"]`, func(c cfg) bool { return !reads(c, "s", "a") && reads(c, "file.read", "a") }},
	{"skill.grant", `env = ["LC_*"]`, "", func(c cfg) bool { return c.Rights("s", nil).Env("LC_ALL").Allowed }},
	{"skill.grant", `typed_paths = "read"`, "", func(c cfg) bool { return c.Skill("s").TypedPaths == "read" }},
	{"skill.grant", `ask = ["http"]`, "", func(c cfg) bool { return slices.Equal(c.Skill("s").Ask, []rights.Kind{rights.HTTP}) }},
	{"skill.grant", `http "https://example.com/a/**" {}`, "", func(c cfg) bool {
		return sends(c, "s", "GET", "https://example.com/a/b") && !sends(c, "s", "POST", "https://example.com/a/b")
	}},
	{"skill.grant", `exec "git log **" {}`, "", func(c cfg) bool { return runs(c, "s", "git log -1") && !runs(c, "s", "git push") }},
	{"skill.grant.http", `methods = ["post"]`, "", func(c cfg) bool { return sends(c, "s", "POST", "https://example.com/") }},
	{"skill.grant.http", `headers = { authorization = "Bearer ${secret.k}" }`, "", func(c cfg) bool {
		_, request := c.Rights("s", nil).HTTP("GET", "https://example.com/")
		return reflect.DeepEqual(request.Headers["Authorization"], []rights.HeaderPart{{Text: "Bearer "}, {Secret: "k"}})
	}},
	{"skill.grant.exec", `read = ["a"]`, "", func(c cfg) bool { return makeCommand(c).Files.Read("a").Allowed && !reads(c, "s", "a") }},
	{"skill.grant.exec", `write = ["a"]`, "", func(c cfg) bool { return makeCommand(c).Files.Write("a").Allowed }},
	{"skill.grant.exec", `network = true`, "", func(c cfg) bool { return makeCommand(c).Network }},
	{"skill.grant.http", `trusted = true`, "", func(c cfg) bool {
		_, request := c.Rights("s", nil).HTTP("GET", "https://example.com/")
		return request.Trusted
	}},
	{"skill.grant.exec", `git = true`, "", func(c cfg) bool { return makeCommand(c).Git }},
	{"skill.grant.exec", `listen = [80, 65535]`, "", func(c cfg) bool { return slices.Equal(makeCommand(c).Listen(), []int{80, 65535}) }},
	{"skill.grant.exec", `http "https://example.com" {}`, "", func(c cfg) bool {
		return makeSends(c, "GET") != nil && !sends(c, "s", "GET", "https://example.com")
	}},
	{"skill.grant.exec.http", `methods = ["POST"]`, "", func(c cfg) bool { return makeSends(c, "POST") != nil }},
	{"skill.grant.exec.http", `trusted = true`, "", func(c cfg) bool { return makeSends(c, "GET").Trusted }},
	{"skill.grant.exec.http", `headers = { X = "${secret.k}" }`, "", func(c cfg) bool { return len(makeSends(c, "GET").Headers) == 1 }},
	{"skill.limits", `command_memory = "32GiB"`, "", func(c cfg) bool { return c.Limits("s").CommandMemory == 32<<30 }},
	{"skill.limits", `command_disk = "1GiB"`, "", func(c cfg) bool { return c.Limits("s").CommandDisk == 1<<30 }},
	{"skill.limits", `processes = 7`, "", func(c cfg) bool { return c.Limits("s").Processes == 7 }},
	{"skill.limits", `memory = "1GiB"`, "", func(c cfg) bool { return c.Limits("s").Memory == 1<<30 }},
	{"skill.limits", `time = "2 m"`, "", func(c cfg) bool { return c.Limits("s").Time == 2*time.Minute }},
	{"skill.limits", `output = "1.5 kib"`, "", func(c cfg) bool { return c.Limits("s").Output == 1536 }},
	{"skill.limits", `disk = "1MB"`, "", func(c cfg) bool { return c.Limits("s").Disk == 1e6 }},

	{"approval", `write = ["./a"]`, "", func(c cfg) bool { return c.ApprovedWrite("s", "a") && !c.ApprovedWrite("t", "a") }},
	{"approval", `http = ["get https://Example.com:443"]`, "", func(c cfg) bool {
		return c.ApprovedHTTP("s", "GET", "https://example.com/a?b") && !c.ApprovedHTTP("s", "POST", "https://example.com/")
	}},
	{"approval", `exec = [["a", "b c"]]`, "", func(c cfg) bool {
		return c.ApprovedExec("s", []string{"a", "b c"}) && !c.ApprovedExec("s", []string{"a", "b", "c"})
	}},
	{"approval", `source = "oci://example.com/other"`, `write = ["a"]`, func(c cfg) bool { return !c.ApprovedWrite("s", "a") }},
	{"approval", `workspace = "../other"`, `write = ["a"]`, func(c cfg) bool { return !c.ApprovedWrite("s", "a") }},
	{"route", `skill = "s"`, "", func(c cfg) bool { return c.Routes["r"].Skill == "s" }},
	{"route", `keywords = ["分诊"]`, `skill = "s"`, func(c cfg) bool { return slices.Equal(c.Routes["r"].Keywords, []string{"分诊"}) }},
	{"route", `examples = ["a b"]`, `skill = "s"`, func(c cfg) bool { return slices.Equal(c.Routes["r"].Examples, []string{"a b"}) }},
	{"route", `priority = -3`, `skill = "s"`, func(c cfg) bool { return c.Routes["r"].Priority == -3 }},
	{"flow", `after_reading = ["a"]`, `network = "ask"`, func(c cfg) bool { return lastFlow(c).AfterReading[0].Pattern == "a" }},
	{"flow", `network = "deny"`, `after_reading = ["a"]`, func(c cfg) bool { return lastFlow(c).Network == "deny" }},
	{"test", `input = "a"`, `routes_to = "b"`, func(c cfg) bool { return c.Tests[0].Input == "a" }},
	{"test", `routes_to = "b"`, `input = "a"`, func(c cfg) bool { return c.Tests[0].RoutesTo == "b" }},
	{"test", `skill = "s"`, "read = \"a\"\nexpect = \"deny\"", func(c cfg) bool { return c.Tests[0].Skill == "s" }},
	{"test", `expect = "deny"`, "read = \"a\"\nskill = \"s\"", func(c cfg) bool { return c.Tests[0].Expect == "deny" }},
	{"test", `read = "a"`, "skill = \"s\"\nexpect = \"deny\"", tests(rights.Read, "a")},
	{"test", `write = "a"`, "skill = \"s\"\nexpect = \"deny\"", tests(rights.Write, "a")},
	{"test", `http = "https://example.com"`, "skill = \"s\"\nexpect = \"deny\"", tests(rights.HTTP, "https://example.com")},
	{"test", `exec = "a b"`, "skill = \"s\"\nexpect = \"deny\"", tests(rights.Exec, "a b")},
	{"test", `listen = 3000`, "skill = \"s\"\nexpect = \"deny\"", tests(rights.Listen, "3000")},
	{"test", `git = true`, "skill = \"s\"\nexpect = \"deny\"", tests(rights.Git, "")},

	{"mcp", `command = ["npx", "-y", "a@1.0.0", "${data}"]`, "", func(c cfg) bool {
		return slices.Equal(c.Skill("t").Server.Command, []string{"a", "${data}"}) && slices.Equal(c.Skill("t").Packages, []string{"npm:a@1.0.0"})
	}},
	{"mcp", aRemoteServer, "", func(c cfg) bool {
		return sends(c, "t", "POST", "https://example.com/mcp") && !sends(c, "t", "POST", "https://example.com/other")
	}},
	{"mcp", `headers = { X = "${secret.k}" }`, aRemoteServer, func(c cfg) bool {
		_, request := c.Rights("t", nil).HTTP("POST", "https://example.com/mcp")
		return len(request.Headers) == 1
	}},
	{"mcp", `packages = ["pypi:a"]`, aServer, func(c cfg) bool { return len(c.Skill("t").Packages) == 1 }},
	{"mcp", `variables = { A = "${workspace}/a" }`, aServer, func(c cfg) bool { return slices.Equal(c.Skill("t").Server.Variables, []string{"A=${workspace}/a"}) }},
	{"mcp", `tools = []`, aServer, func(c cfg) bool { return c.Skill("t").Server.Tools != nil }},
	{"mcp", `enabled = false`, aServer, func(c cfg) bool { return !c.Skill("t").Enabled }},
	{"mcp", `limits { time = "7s" }`, aServer, func(c cfg) bool { return c.Limits("t").Time == 7*time.Second }},
	{"mcp.grant", `read = ["a"]`, "", func(c cfg) bool {
		return serverProcess(c).Files.Read("a").Allowed && !serverProcess(c).Files.Write("a").Allowed
	}},
	{"mcp.grant", `write = ["a"]`, "", func(c cfg) bool { return serverProcess(c).Files.Write("a").Allowed }},
	{"mcp.grant", `deny = ["a"]`, `read = ["**"]`, func(c cfg) bool { return !serverProcess(c).Files.Read("a").Allowed }},
	{"mcp.grant", `env = ["LC_*"]`, "", func(c cfg) bool { return c.Rights("t", nil).Env("LC_ALL").Allowed }},
	{"mcp.grant", `ask = []`, "", func(c cfg) bool { return len(c.Skill("t").Ask) == 0 }},
	{"mcp.grant", `git = true`, "", func(c cfg) bool { return serverProcess(c).Git }},
	{"mcp.grant", `network = true`, "", func(c cfg) bool { return serverProcess(c).Network }},
	{"mcp.grant", `listen = [3000]`, "", func(c cfg) bool { return slices.Equal(serverProcess(c).Listen(), []int{3000}) }},
	{"mcp.grant", `http "https://example.com" {}`, "", func(c cfg) bool {
		decision, _ := serverProcess(c).HTTP("GET", "https://example.com/")
		return decision.Allowed
	}},
	{"policy.ceiling", `servers = ["other **"]`, "", func(c cfg) bool {
		with, err := c.With(c.UserFile, `mcp "t" { `+aServer+` }`)
		return err == nil && with.Skills["t"].Forbidden != ""
	}},

	{"policy", `deny = ["a"]`, "", func(c cfg) bool { return !reads(c, "s", "a") }},
	{"policy", `aliases = { h = "skills" }`, "", func(c cfg) bool { return c.Aliases["h"].Locked }},
	{"policy", `save_conversations = false`, "", func(c cfg) bool { return !c.SaveConversations && c.SavingForbidden }},
	{"policy", `model "ours" { id = "i" }`, "", func(c cfg) bool { return c.Models["ours"].ID == "i" }},
	{"policy.audit", `file = "/logs/copy"`, `syslog = "/logs/socket"`, func(c cfg) bool { return c.AuditCopies[0].File != "" }},
	{"policy.audit", `syslog = "tcp://example.com:514/"`, `file = "copy"`, func(c cfg) bool { return c.AuditCopies[0].Syslog == "tcp://example.com:514" }},
	{"policy.audit", `required = true`, `file = "copy"`, func(c cfg) bool { return c.AuditCopies[0].Required }},
	{"policy.ceiling", `read = ["src/**"]`, "", func(c cfg) bool {
		return !reads(c, "s", "a") && !writes(c, "s", "a") && !makeCommand(c).Files.Read("a").Allowed && writes(c, "s", "src/a")
	}},
	{"policy.ceiling", `write = []`, "", func(c cfg) bool {
		return !writes(c, "s", "a") && !makeCommand(c).Files.Write("a").Allowed && reads(c, "s", "a")
	}},
	{"policy.ceiling", `deny = ["a"]`, "", func(c cfg) bool { return !reads(c, "s", "a") && reads(c, "s", "b") }},
	{"policy.ceiling", `env = ["LANG"]`, "", func(c cfg) bool {
		return !c.Rights("s", nil).Env("HOME").Allowed && c.Rights("s", nil).Env("LANG").Allowed
	}},
	{"policy.ceiling", `http "https://example.com" {}`, "", func(c cfg) bool {
		return !sends(c, "s", "GET", "https://example.org") && sends(c, "s", "GET", "https://example.com") && !makeCommand(c).Network
	}},
	{"policy.ceiling", `exec "make" {}`, "", func(c cfg) bool { return !runs(c, "s", "sh") && runs(c, "s", "make") }},
	{"policy.ceiling", `forbid = ["write", "http", "exec"]`, "", func(c cfg) bool {
		return !writes(c, "s", "a") && !sends(c, "s", "GET", "https://example.com") && !runs(c, "s", "make") && reads(c, "s", "a")
	}},
	{"policy.ceiling", `ask = ["exec"]`, "", func(c cfg) bool { return slices.Equal(c.Skill("s").Ask, []rights.Kind{rights.Exec}) }},
	{"policy.ceiling", `typed_paths = "none"`, "", func(c cfg) bool { return c.Skill("s").TypedPaths == "" }},
	{"policy.ceiling", `typed_paths = "read"`, "", func(c cfg) bool { return c.Skill("s").TypedPaths == "read" }},
	{"policy.ceiling", `unconfined_commands = false`, "", func(c cfg) bool { return !makeCommand(c).Unconfined.Allowed }},
	{"policy.ceiling", `require_bounded_skills = true`, "", func(c cfg) bool { return c.Ceilings[0].RequireBoundedSkills }},
	{"policy.ceiling", `require_wall = true`, "", cfg.RequireWall},
	{"policy.ceiling", `models = []`, "", func(c cfg) bool { return c.CheckModel("i", "https://example.com") != nil }},
	{"policy.ceiling", `sources = []`, "", func(c cfg) bool { return c.CheckSource("oci://example.com/s") != nil }},
	{"policy.ceiling.http", `methods = ["POST"]`, "", func(c cfg) bool { return sends(c, "s", "POST", "https://example.com") }},
	{"policy.ceiling.exec", `read = ["a"]`, "", func(c cfg) bool { return !makeCommand(c).Files.Read("b").Allowed && reads(c, "s", "b") }},
	{"policy.ceiling.exec", `write = []`, "", func(c cfg) bool { return !makeCommand(c).Files.Write("a").Allowed }},
	{"policy.ceiling.exec", `network = true`, "", func(c cfg) bool { return makeCommand(c).Network }},
	{"policy.ceiling.exec", `git = true`, "", func(c cfg) bool { return makeCommand(c).Git }},
	{"policy.ceiling.exec", `listen = [3000, 4000]`, "", func(c cfg) bool { return slices.Equal(makeCommand(c).Listen(), []int{3000}) }},
	{"policy.ceiling.exec", `http "https://example.com" {}`, "", func(c cfg) bool { return makeSends(c, "GET") != nil && !makeCommand(c).Network }},
	{"policy.ceiling.exec.http", `methods = ["POST"]`, "", func(c cfg) bool { return makeSends(c, "POST") != nil }},
	{"policy.ceiling.limits", `command_memory = "1GiB"`, "", func(c cfg) bool { return c.Limits("s").CommandMemory == 1<<30 }},
	{"policy.ceiling.limits", `command_disk = "1GiB"`, "", func(c cfg) bool { return c.Limits("s").CommandDisk == 1<<30 }},
	{"policy.ceiling.limits", `processes = 7`, "", func(c cfg) bool { return c.Limits("s").Processes == 7 }},
	{"policy.ceiling.limits", `memory = "1MiB"`, "", func(c cfg) bool { return c.Limits("s").Memory == 1<<20 }},
	{"policy.ceiling.limits", `time = "1s"`, "", func(c cfg) bool { return c.Limits("s").Time == time.Second }},
	{"policy.ceiling.limits", `output = "1MiB"`, "", func(c cfg) bool { return c.Limits("s").Output == 1<<20 }},
	{"policy.ceiling.limits", `disk = "1MiB"`, "", func(c cfg) bool { return c.Limits("s").Disk == 1<<20 }},
}

func TestEachAttributeHasItsEffect(t *testing.T) {
	for _, a := range attributes {
		t.Run(a.place+"/"+a.line, func(t *testing.T) {
			m := newMachine(t)
			if !a.claim(m.place(a.place, a.line+"\n"+a.beside).load()) {
				t.Error("it has no effect")
			}
			if c, err := config.Load(m.place(a.place, a.beside).opts); err == nil && a.claim(c) {
				t.Error("the claim holds without it")
			}
		})
	}
}

// The loader itself says which names it takes in each place.
func TestEveryAttributeIsTestedAndDocumented(t *testing.T) {
	tested := map[string]bool{"policy.route": true, "policy.flow": true, "policy.test": true} // the blocks of a layer
	tested["allow"] = true                                                                    // only in the user's file: see personal_test.go
	for _, a := range attributes {
		tested[strings.TrimPrefix(a.place+"."+strings.Fields(a.line)[0], ".")] = true
	}
	for place := range frames {
		page := "../docs/configuration.md"
		if strings.HasPrefix(place, "policy") {
			page = "../docs/policy.md"
		}
		manual, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		var names []string
		for _, problem := range newMachine(t).place(place, "zzzzzzzzzz = 1").problems() {
			if list, ok := strings.CutPrefix(problem.Detail, "Choose from: "); ok {
				names = strings.Split(strings.TrimSuffix(list, "."), ", ")
			}
		}
		if len(names) == 0 {
			t.Errorf("%q: an unknown argument gave no list of names", place)
		}
		for _, name := range names {
			full := strings.TrimPrefix(place+"."+name, ".")
			if !tested[full] && frames[full] == "" {
				t.Errorf("%s has no test", full)
			}
			if !strings.Contains(string(manual), "`"+name+"`") && !strings.Contains(string(manual), "`"+name+` "`) {
				t.Errorf("%s is not in %s", full, page)
			}
		}
	}
}
