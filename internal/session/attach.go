package session

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"cordon/internal/agent"
	"cordon/internal/agent/tools"
	"cordon/internal/audit"
	"cordon/internal/base/hostpath"
	"cordon/internal/cli/exit"
	"cordon/internal/gate"
	"cordon/internal/skill/registry"
)

const maxAttachments = 50

var mention = regexp.MustCompile(`(?:^|[\s(])@(?:"([^"\n]+)"|(\S+))`)

// attachments reads what the person named as @path. It calls the file skills, so their grants,
// the flow rules and the audit log apply as they do to ~read.
func (in *input) attachments(ctx context.Context, typed string) ([]agent.Data, error) {
	var paths []string
	var data []agent.Data
	for _, match := range mention.FindAllStringSubmatch(typed, -1) {
		path, info := in.mentioned(match[1] + match[2])
		if info == nil || slices.Contains(paths, path) { // such as @someone or @decorator
			continue
		}
		paths = append(paths, path)
		if len(paths) > maxAttachments {
			return nil, exit.Errorf(exit.Usage, "a line can attach %d files at most; name their folder instead", maxAttachments)
		}
		reader := "file.read"
		if info.IsDir() {
			reader = "file.list"
		}
		text, err := in.readWith(ctx, reader, path)
		if err != nil {
			return nil, fmt.Errorf("nothing was sent, as @%s cannot be attached: %w", path, err)
		}
		data = append(data, agent.Data{Source: reader, Title: "@" + path, Text: text})
	}
	return data, nil
}

// mentioned returns the file that word names, less any punctuation of the sentence around it.
func (in *input) mentioned(word string) (string, os.FileInfo) {
	for _, path := range []string{word, strings.TrimRight(word, `.,;:!?)'"，。？`)} {
		info, err := in.stat(in.Catalog.Place.Name(path))
		if path != "" && err == nil {
			return path, info
		}
	}
	if strings.Contains(word, "/") && strings.Contains(word, ".") {
		in.Terminal.Note(fmt.Sprintf("@%s is not attached: there is no such file.", word))
	}
	return "", nil
}

// stat sees what the file skills will, which is the draft over the host's files.
func (in *input) stat(name string) (os.FileInfo, error) {
	info, drafted, err := in.Gate.Draft().Lstat(name)
	if !drafted {
		return os.Stat(hostpath.Absolute(in.config().Workspace, name))
	} else if info == nil {
		return nil, os.ErrNotExist
	}
	return info, err
}

func (in *input) readWith(ctx context.Context, name, path string) (string, error) {
	skill, err := in.Catalog.Find(name)
	if err != nil {
		return "", err
	}
	arguments, err := skill.Bind([]registry.Word{{Text: path, Quoted: true}}, in.Catalog.Place)
	if err != nil {
		return "", err
	}
	var stdout, stderr bytes.Buffer
	stop := in.Terminal.Spinner(name)
	report := in.Gate.Call(ctx, gate.Request{Caller: in.caller(audit.Person), Skill: skill, Arguments: arguments, Stdout: &stdout, Stderr: &stderr})
	stop()
	if errors.As(report.Err, new(*gate.StatusError)) {
		return "", fmt.Errorf("%s%w", stderr.String(), report.Err)
	} else if report.Err != nil {
		return "", report.Err
	}
	in.Terminal.Activity("attached", path)
	return tools.Result(stdout.String(), stderr.String(), report), nil
}
