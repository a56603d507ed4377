package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Some clients keep only the first 2,048 characters of a tool's description.
func TestMCPClientCanFindEveryInstructionSkill(t *testing.T) {
	p := newMCPProject(t, "")
	for i := range 18 {
		text := fmt.Sprintf("---\ndescription: %s Use when asked for topic%02d.\n---\nBody %02d.\n", strings.Repeat("Does a thing. ", 40), i, i)
		p.write(fmt.Sprintf("skills/helper-%02d/SKILL.md", i), text)
	}
	p.write("skills.hcl", `skill_dirs = ["skills"]`)
	c := &mcpClient{t: t, cmd: p.command("--config", "skills.hcl", "mcp")}
	c.connect(mcp.SupportedProtocolVersions()[0], nil)
	defer c.leave()
	description := ""
	for tool, err := range c.Tools(t.Context(), nil) {
		if err != nil {
			t.Fatal(err)
		} else if tool.Name == "skill" {
			description = tool.Description
		}
	}
	listed := resultText(c.send(toolCall("skill", `{"name":"*"}`)))
	for i := range 18 {
		name, topic := fmt.Sprintf("helper-%02d", i), fmt.Sprintf("topic%02d", i)
		found := resultText(c.send(toolCall("skill", fmt.Sprintf(`{"name":%q}`, topic))))
		if len(description) > 2048 || !strings.Contains(description, name) || !strings.Contains(listed, topic) || !strings.Contains(found, name) {
			t.Fatalf("%s cannot be found.\nDescription: %s\nSearch: %s\nList: %s", name, description, found, listed)
		}
	}
}
