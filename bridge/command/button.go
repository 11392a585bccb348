package command

import (
	"fmt"
	"strconv"
	"strings"
)

// Press is what a button asks for. It names its target, so that a late press cannot hit the next one.
type Press struct {
	Choice Choice
	// Turn is the UID of the Turn.
	Turn string
	// Approval is the request's number, or zero for StopTurn.
	Approval int32
}

// Data encodes the press for a chat.Button.
func (p Press) Data() string { return fmt.Sprintf("%s:%s:%d", p.Choice, p.Turn, p.Approval) }

// ParsePress decodes a button's data, which the presser's client can forge.
func ParsePress(data string) (Press, bool) {
	fields := strings.SplitN(data, ":", 3)
	if len(fields) != 3 {
		return Press{}, false
	}
	number, err := strconv.ParseInt(fields[2], 10, 32)
	press := Press{Choice: Choice(fields[0]), Turn: fields[1], Approval: int32(number)}
	switch press.Choice {
	case Allow, AllowForSession, Deny:
		return press, err == nil && number > 0
	case StopTurn:
		return press, err == nil && number == 0
	default:
		return Press{}, false
	}
}
