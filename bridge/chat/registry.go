package chat

import "github.com/go-logr/logr"

// Registry holds the platforms that a manager knows, by type.
type Registry map[string]Platform

// Platform describes a type of chat platform.
type Platform struct {
	// SecretKeys are the keys that its Secret must have.
	SecretKeys []string
	// Hosts are the platform's own API hosts, which an apiURL may always name.
	Hosts []string
	// New builds an adapter without contacting the platform. A malformed credential is Unauthorized.
	New func(Config) (Adapter, error)
}

// Config is what an adapter is built from.
type Config struct {
	// APIURL replaces the platform's own address if it is set.
	APIURL string
	// Secrets holds a value for each of SecretKeys, without surrounding white space.
	Secrets map[string]string
	// Commands are offered in the platform's menu, where it has one.
	Commands Commands
	Log      logr.Logger
}
