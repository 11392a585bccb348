package broker

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"google.golang.org/grpc/metadata"

	"github.com/parley-operator/parley/bridge/wire"
)

// loyalty is how long after its last contact with a leader a pod ignores older ones. Terms come from the
// managers' clocks, so a true successor may seem older, and must not be shut out for good.
const loyalty = 30 * time.Second

// leader is the manager that the pod last listened to.
type leader struct {
	term        int64
	lastContact time.Time
}

// accept follows the manager that sent the header, unless it has been deposed.
func (l *leader) accept(header metadata.MD, now time.Time) error {
	term, err := strconv.ParseInt(strings.Join(header.Get(wire.TermHeader), ","), 10, 64)
	if err != nil {
		return fmt.Errorf("the manager's %s header: %w", wire.TermHeader, err)
	}
	if term < l.term && now.Sub(l.lastContact) < loyalty {
		return fmt.Errorf("the manager's term %d is older than %d", term, l.term)
	}
	*l = leader{term: term, lastContact: now}
	return nil
}
