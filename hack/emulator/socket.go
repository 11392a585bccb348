package emulator

// Socketed is an Emulator whose events come over a long connection, and which has history.
type Socketed interface {
	Emulator

	// Disconnect drops a bot's connections without a goodbye.
	Disconnect(bot Bot)
	// Forget discards the events and sessions that wait for a bot, as after an outage longer than the
	// platform tolerates. Only history has those messages afterwards.
	Forget(bot Bot)
	// Under returns the thread that hangs from a message in a group, whether or not anyone has replied.
	Under(group Chat, message string) Chat
}
