package servers

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"cordon/config"
	"cordon/internal/skill/registry"
)

// imported returns the blocks for a file's servers, and all else that a person would be shown.
func imported(text string) (blocks []string, shown string) {
	entries, skipped, err := parse(text)
	shown = fmt.Sprint(skipped, err)
	for _, entry := range entries {
		p, err := Propose(&config.Config{}, &registry.Registry{}, entry, ".", "agent.hcl")
		if err != nil {
			shown += err.Error()
			continue
		}
		shown += fmt.Sprint(p.Notes)
		if block, err := p.Text(); err == nil {
			blocks = append(blocks, block)
		}
	}
	return blocks, shown
}

func fileOf(server string) string { return `{"mcpServers": {"s": ` + server + `}}` }

// Each holds a secret that has "hunter" in it.
var withSecrets = []string{
	`{"command": "server", "env": {"API_KEY": "hunter"}}`,
	`{"command": "server", "env": {"X": "hunter22hunter22"}}`,
	`{"command": "server", "env": {"X": "${X:-hunter22hunter22}"}}`,
	`{"command": "server", "args": ["--password=hunter"]}`,
	`{"command": "server", "args": ["postgres://me:hunter@db/x"]}`,
	`{"command": "server", "args": ["--config", "{\"key\": \"hunter\"}"]}`,
	`{"command": "server --token hunter"}`,
	`{"command": "/opt/bin/server --token hunter"}`,
	`{"command": "/opt/bin/server hunter22hunter22"}`,
	`{"command": "API_TOKEN=hunter server"}`,
	`{"command": "sh", "args": ["-c", "server --password hunter"]}`,
	`{"command": "sh", "args": ["-c", "/opt/bin/server hunter22hunter22"]}`,
	`{"command": "sh", "args": ["-c", "DEBUG=1 PASSWORD=hunter server"]}`,
	`{"command": "env", "args": ["TOKEN=hunter", "server"]}`,
	`{"command": "npx", "args": ["mcp-remote", "https://example.com/mcp", "--header", "X-Key: hunter"]}`,
	`{"url": "https://example.com/s/hunter22hunter22/mcp"}`,
	`{"url": "https://example.com/mcp", "headers": {"X-Api-Key": "hunter"}}`,
}

func TestImportCopiesNoSecret(t *testing.T) {
	for _, server := range withSecrets {
		blocks, shown := imported(fileOf(server))
		if all := fmt.Sprint(blocks, shown); strings.Contains(all, "hunter") || !strings.Contains(shown, "secret") && !strings.Contains(shown, "your variable") {
			t.Errorf("%s gave %s", server, all)
		}
	}
}

func TestImportKeepsWhatIsHarmless(t *testing.T) {
	for server, want := range map[string]string{
		`{"command": "npx -y @example/server@1.0.0 docs"}`:        `command  = ["@example/server", "docs"]`,
		`{"command": "/opt/My Tools/server", "args": ["a b", 8]}`: `command = ["/opt/My Tools/server", "a b", "8"]`,
		`{"command": "cmd", "args": ["/c", "uvx", "server@2.0"]}`: `packages = ["pypi:server==2.0"]`,
		`{"command": "cordon", "args": ["mcp", "--dir", "."]}`:    "it is Cordon itself",
	} {
		if blocks, shown := imported(fileOf(server)); !strings.Contains(fmt.Sprint(blocks, shown), want) {
			t.Errorf("%s gave %s %s, want %s", server, blocks, shown, want)
		}
	}
}

func TestImportNamesTheSettingsThatItDrops(t *testing.T) {
	_, shown := imported(fileOf(`{"Command": "node", "args": ["index.js"], "cwd": "/srv/hunter", "disabledTools": ["drop"]}`))
	if !strings.Contains(shown, ": cwd, disabledTools]") || strings.Contains(shown, "hunter") {
		t.Errorf("it showed %s", shown)
	}
}

func TestImportRefusesTooManyServers(t *testing.T) {
	var servers []string
	for i := range maxServers + 1 {
		servers = append(servers, fmt.Sprintf(`"s%d": {"command": "server"}`, i))
	}
	if _, _, err := parse(`{"servers": {` + strings.Join(servers, ",") + `}}`); err == nil {
		t.Error("it was read")
	}
}

// No text of the file's becomes HCL of its own: a server gets one block, with no grant.
func FuzzImport(f *testing.F) {
	for _, server := range withSecrets {
		f.Add(fileOf(server))
	}
	f.Add(fileOf(`{"command": "a\"]\ngrant {", "args": ["$${data}", "%{if}", "${secret.x}"], "env": {"${A}": "${workspace}"}}`))
	f.Add(fileOf(`{"url": "https://example.com", "headers": {"é} Key": ""}}`))
	f.Add(fileOf(`{"command": "a", "env": {"1.TOKEN": "x"}}`))
	f.Fuzz(func(t *testing.T, text string) {
		blocks, _ := imported(text)
		for _, block := range blocks {
			file, problems := hclsyntax.ParseConfig([]byte(block), "agent.hcl", hcl.InitialPos)
			if problems.HasErrors() {
				t.Fatalf("%v in\n%s", problems, block)
			}
			body := file.Body.(*hclsyntax.Body)
			others := slices.DeleteFunc(body.Blocks, func(b *hclsyntax.Block) bool { return b.Type == "secret" })
			if len(body.Attributes) > 0 || len(others) != 1 || others[0].Type != "mcp" || len(others[0].Body.Blocks) > 0 {
				t.Fatalf("it gave\n%s", block)
			}
		}
	})
}
