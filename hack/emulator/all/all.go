// Package all lists the emulators of every platform.
package all

import (
	"github.com/parley-operator/parley/hack/emulator"
	"github.com/parley-operator/parley/hack/emulator/discord"
	"github.com/parley-operator/parley/hack/emulator/feishu"
	"github.com/parley-operator/parley/hack/emulator/slack"
	"github.com/parley-operator/parley/hack/emulator/telegram"
)

// Emulators builds each platform's emulator, by the platform's type.
var Emulators = map[string]func() emulator.Emulator{
	"discord":  func() emulator.Emulator { return discord.New() },
	"feishu":   func() emulator.Emulator { return feishu.New() },
	"slack":    func() emulator.Emulator { return slack.New() },
	"telegram": func() emulator.Emulator { return telegram.New() },
}
