// Package workspace lays out a conversation's volume, and keeps the engines' session ids on it.
package workspace

import (
	"fmt"
	"os"
	"path/filepath"
)

// The volume's directories. Its root is never used or changed: that may belong to root and hold lost+found.
const (
	workDir  = "work"
	homeDir  = "home"
	stateDir = "parley"
)

// Volume is the path where a conversation's volume is mounted.
type Volume string

// Work is the agent's working directory.
func (v Volume) Work() string { return filepath.Join(string(v), workDir) }

// Home is the agent's home directory.
func (v Volume) Home() string { return filepath.Join(string(v), homeDir) }

// Create makes the directories that are missing, since the volume is new or the agent removed them.
func (v Volume) Create() error {
	for _, dir := range []string{v.Work(), v.Home()} {
		if err := os.MkdirAll(dir, 0o770); err != nil {
			return unwritable(err)
		}
	}
	return nil
}

func unwritable(err error) error {
	return fmt.Errorf("the conversation's volume cannot be written: %w", err)
}
