package command

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// killedStatus is the status that a killed command has on the other systems.
const killedStatus = 137

// group is a job object. Windows kills its processes when its handle is closed,
// as it is if Cordon is killed.
type group struct {
	mu  sync.Mutex
	job windows.Handle
}

// startGroup starts cmd away from Cordon's console, and puts it in a job.
func startGroup(cmd *exec.Cmd, _ []string) (*group, error) {
	var err error
	if cmd.Path, err = exec.LookPath(cmd.Path); err != nil {
		return nil, err
	}
	// cmd.exe looks a batch file up again, and its programs too, first in the current folder.
	cmd.Args = append([]string{cmd.Path}, cmd.Args[1:]...)
	cmd.Env = append(cmd.Env, "NoDefaultCurrentDirectoryInExePath=1")
	// Windows hands a batch file's arguments to cmd.exe, for which no quoting is safe.
	extension := strings.ToLower(filepath.Ext(cmd.Path))
	if extension != ".exe" && extension != ".com" && strings.ContainsAny(strings.Join(cmd.Args[1:], ""), "\"%!^&|<>()\r\n") {
		return nil, errors.New(`it is a batch file, whose arguments cannot hold any of "%!^&|<>()`)
	}
	g := new(group)
	if g.job, err = windows.CreateJobObject(nil, nil); err != nil {
		return nil, err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(g.job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
		err = cmd.Start()
	}
	if err == nil {
		var refused error
		err = cmd.Process.WithHandle(func(process uintptr) { refused = windows.AssignProcessToJobObject(g.job, windows.Handle(process)) })
		if err = errors.Join(err, refused); err != nil {
			_ = cmd.Process.Kill()
			_ = cmd.Wait()
		}
	}
	if err != nil {
		g.close()
		return nil, err
	}
	return g, nil
}

func (g *group) kill() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.job != 0 {
		_ = windows.TerminateJobObject(g.job, killedStatus)
	}
}

// close kills what is left of the group after its leader has ended.
func (g *group) close() {
	g.mu.Lock()
	defer g.mu.Unlock()
	_ = windows.CloseHandle(g.job)
	g.job = 0
}

func exitStatus(state *os.ProcessState) int { return state.ExitCode() }
