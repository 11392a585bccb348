package emulator

import "encoding/json"

// Encode returns a response or an event as JSON.
func Encode(value any) json.RawMessage {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return encoded
}
