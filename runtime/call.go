package runtime

import (
	"io"

	"cordon/runtime/internal/call"
	"cordon/runtime/rights"
)

// Module names a WebAssembly binary, or a script.
type Module struct {
	// Name is for messages. Scripts of different names never share a worker.
	Name string
	// Script, if set, says that Load gives an ECMAScript module, and is the name of
	// its file in stack traces. It runs in an engine that is itself WebAssembly.
	Script string
	// Digest is "sha256:" and the binary's hash in lower-case hexadecimal.
	Digest string
	// Load is called only when the module has to be compiled, or a script needs
	// a worker. What it returns is checked against Digest.
	Load func() ([]byte, error)
	// OnCompile, if set, is called in place of that of the Options.
	OnCompile func() (done func())
}

// Call is one run of a module. Rights and Supervisor are required.
type Call struct {
	Module Module
	// Args are the guest's arguments, starting with its name.
	Args []string
	// Stdin may be nil. It is read only when the guest asks; a Read that is
	// blocked when the call ends is left to finish, and its bytes are dropped.
	Stdin io.Reader
	// Stdout and Stderr may be nil. They are not written after Run returns,
	// so Run cannot return while a Write is blocked.
	Stdout, Stderr io.Writer
	// SkillDir is the folder that the guest sees at /.cordon/skill, or "".
	SkillDir string
	Rights   *rights.Rights
	// Limits that are zero take their defaults: 256 MiB of memory and of disk,
	// 4 MiB of output and 30 seconds.
	Limits Limits
	// Env is the host's environment. The guest sees what Rights allows of it.
	Env []string
	// Secrets are the values, by name, that HTTP rules may put into headers.
	Secrets map[string]string
	// CommandReads are further host folders that native commands may read.
	CommandReads []string
	// CommandTools are folders of the host's own, such as installed packages, that
	// commands may read whole. CommandData are those that they write, unstaged.
	CommandTools, CommandData []string
	// CommandHome, if set, is one more folder of CommandData, and their HOME.
	CommandHome string
	// CommandEnv holds NAME=value for commands. Its PATH goes before the host's.
	CommandEnv []string
	// CommandOutput, if set, gets what the module's commands print as they run.
	CommandOutput io.Writer
	// Loopback, if set, names a private network that confined commands share with
	// those of other calls. Calls of different Compartments share no such network,
	// build cache or job.
	Loopback, Compartment string
	Supervisor            Supervisor
	// Author is what History says of the call's changes.
	Author Author
	// Draft, if set, is seen over the workspace, and may take the call's changes.
	Draft *Draft
}

type (
	// Limits bound one call. Memory, Output and Disk are in bytes. Time does
	// not count compiling, or waiting in a Supervisor's Ask.
	Limits = call.Limits
	// A Supervisor is asked before a call does anything that outlasts it, and
	// is told of each Event. Its methods may be called concurrently.
	Supervisor = call.Supervisor
	// A Question is a request, a command or a set of changes about to be made.
	Question = call.Question
	// A Change is one staged change to a file or folder.
	Change = call.Change
	// An Item is a Change, or many, as a person is shown them.
	Item = call.Item
	// An Action is what a Change does.
	Action = call.Action
	// An Event is a thing that happened in a call, or was stopped.
	Event = call.Event
	// A DeniedError reports a thing that the rights, or a person, did not allow.
	DeniedError = call.DeniedError
	// A LimitError reports that a call hit a limit.
	LimitError = call.LimitError
)

// The actions of a Change.
const (
	Create = call.Create
	Modify = call.Modify
	Delete = call.Delete
)

// ModuleError reports a module that was refused before it ran. Its text may quote
// the module: escape it before it reaches a terminal.
type ModuleError struct {
	name, reason string
}

// Error names the module and says why it is refused.
func (e *ModuleError) Error() string { return "the module " + e.name + " is refused: " + e.reason }

// A Wall is one means of confinement that the system may offer.
type Wall struct {
	// Name is "landlock", "seccomp" or "rlimits" for workers, or "bwrap",
	// "overlay" or "limits" for native commands.
	Name string
	// Missing says why it does not stand here, or is empty.
	Missing string
}
