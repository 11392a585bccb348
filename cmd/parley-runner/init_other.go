//go:build !linux

package main

// Only Linux has subreapers. Elsewhere the system's init reaps orphans, and the engine ends its own processes.

func adoptOrphans() error { return nil }

func killDescendants() {}
