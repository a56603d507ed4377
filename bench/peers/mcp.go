package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"cordon/bench/internal/procs"
	"cordon/bench/internal/scratch"
	"cordon/bench/internal/timing"
)

// The server may write, so each of its calls ends with a look for changes.
const serverSettings = `mcp "server" {
  command = [%q]
  grant { write = ["**"] }
}
`

// A connection is the official SDK's client, and the process that it talks to.
type connection struct {
	*mcp.ClientSession
	process procs.Process
}

func connect(home *scratch.Home, argv ...string) (connection, error) {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stderr = home.Workspace, home.Env(), os.Stderr
	// The version that Cordon speaks to a server on stdio.
	options := &mcp.ClientSessionOptions{ProtocolVersion: "2025-11-25"}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "peers"}, nil).Connect(context.Background(), &mcp.CommandTransport{Command: cmd}, options)
	if err != nil {
		return connection{}, err
	}
	return connection{session, procs.Process(cmd.Process.Pid)}, nil
}

// read returns a check that the tool gives the small file, whose name it takes as argument.
func (c connection) read(tool, argument string) func() error {
	return scratch.Expect(smallText, func() (string, error) {
		result, err := c.CallTool(context.Background(), &mcp.CallToolParams{Name: tool, Arguments: map[string]string{argument: smallFile}})
		if err != nil {
			return "", err
		}
		var text string
		for _, content := range result.Content {
			if part, ok := content.(*mcp.TextContent); ok {
				text += part.Text
			}
		}
		return text, nil
	})
}

// serverCall has an MCP server read a small file, in Cordon's sandbox and with none.
func (b *bench) serverCall() (_ []row, err error) {
	if runtime.GOOS != "linux" {
		return nil, nil
	}
	server := b.program("server")
	if _, err := output(exec.Command("go", "build", "-o", server, "cordon/bench/internal/server")); err != nil {
		return nil, err
	}
	home, err := scratch.NewHome(filepath.Join(b.dir, "served"), fmt.Sprintf(serverSettings, server))
	if err != nil {
		return nil, err
	}
	if err := errors.Join(fill(home.Workspace, 50), scratch.Write(filepath.Join(home.Workspace, smallFile), smallText)); err != nil {
		return nil, err
	}
	bare, err := connect(home, server)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, bare.Close()) }()
	front, err := connect(home, b.program("cordon"), "--policy", home.Policy, "mcp")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, front.Close()) }()

	direct := &timing.Contender{Name: "calling the server directly", Batch: 100, Call: bare.read("read", "text")}
	servedOn := &timing.Contender{Name: "Cordon", Batch: 100, Call: front.read("server_read", "text")}
	atPrompt := &timing.Contender{Name: "Cordon", Batch: 100}
	err = home.InSession(func(s scratch.Session) error {
		atPrompt.Call = scratch.Expect(smallText, func() (string, error) { return s.Output("~server.read "+smallFile, nil) })
		return b.race(atPrompt, servedOn, direct)
	})
	return []row{
		{work: "Warm call of a confined MCP server, which reads 1 KiB", cordon: atPrompt, peer: direct, more: 2 * time.Millisecond},
		{work: "The same from a client, through `cordon mcp`", cordon: servedOn, peer: direct, more: 2 * time.Millisecond},
	}, err
}

// burst reports the worst of the rounds. Each has a `cordon mcp` that has made no call yet.
func (b *bench) burst() ([]row, error) {
	const calls, targetMB = 50, 300
	if runtime.GOOS != "linux" {
		return nil, nil
	}
	if err := scratch.Expect(smallText, b.cordon(b.home, "run", "file.read", smallFile))(); err != nil { // which compiles the module
		return nil, err
	}
	var megabytes, processes int
	for range b.rounds {
		c, err := connect(b.home, b.program("cordon"), "--policy", b.home.Policy, "mcp")
		if err != nil {
			return nil, err
		}
		failures := make([]error, calls)
		var calling sync.WaitGroup
		for i := range calls {
			calling.Go(func() { failures[i] = c.read("file_read", "path")() })
		}
		calling.Wait()
		// Workers outlast their calls, and the kernel keeps the peak of each.
		workers, err := c.process.Descendants()
		kibibytes := 0
		for _, p := range append(workers, c.process) {
			kibibytes += p.Number("status", "VmHWM")
		}
		if err := errors.Join(append(failures, err, c.Close())...); err != nil {
			return nil, err
		}
		megabytes, processes = max(megabytes, kibibytes*1024/1e6), max(processes, len(workers)+1)
	}
	b.notes = append(b.notes, "Memory is that of the worst round: the sum of each process's resident peak, so shared pages count in each.")
	return []row{{work: fmt.Sprintf("%d calls at once of `file_read` through `cordon mcp`", calls), figure: &figure{
		got: fmt.Sprintf("%d MB in %d processes", megabytes, processes), target: fmt.Sprintf("at most %d MB", targetMB), met: megabytes <= targetMB,
	}}}, nil
}
