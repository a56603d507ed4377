package process

import (
	"os"
	"os/exec"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// With no console, the worker does not get its Ctrl-C.
func command() (*exec.Cmd, error) {
	program, err := os.Executable()
	return &exec.Cmd{Path: program, SysProcAttr: &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS}}, err
}

// start puts the worker in a job, which Windows kills when its last handle closes.
func start(cmd *exec.Cmd) (release func(), err error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	release = func() { _ = windows.CloseHandle(job) }
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		release()
		return nil, err
	}
	var assignErr error
	err = cmd.Process.WithHandle(func(handle uintptr) { assignErr = windows.AssignProcessToJobObject(job, windows.Handle(handle)) })
	if err == nil {
		err = assignErr
	}
	if err != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		release()
	}
	return release, err
}

func blockingPipe() (r, w *os.File, err error) { return os.Pipe() }
