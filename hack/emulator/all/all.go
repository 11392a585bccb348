// Package all lists the emulators of every platform.
package all

import (
	"github.com/parley-operator/parley/hack/emulator"
	"github.com/parley-operator/parley/hack/emulator/telegram"
)

// Emulators builds each platform's emulator, by the platform's type.
var Emulators = map[string]func() emulator.Emulator{
	"telegram": func() emulator.Emulator { return telegram.New() },
}
