//go:build unix

package storetest

import (
	"os"
	"os/exec"
	"syscall"
)

const (
	immediateShutdown = syscall.SIGQUIT
	nobody            = 65534
)

// dropRoot gives a command and its folder to nobody, since PostgreSQL refuses to run as root.
func dropRoot(command *exec.Cmd) error {
	if os.Geteuid() != 0 {
		return nil
	}
	command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	return os.Chown(command.Dir, nobody, nobody)
}
