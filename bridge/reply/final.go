package reply

import (
	"strings"
	"time"

	"github.com/parley-operator/parley/bridge/excerpt"
	"github.com/parley-operator/parley/bridge/markdown"
	"github.com/parley-operator/parley/bridge/redact"
	"github.com/parley-operator/parley/bridge/wire"
)

const causeCharacters = 1000

// Cause makes an error's text fit to show and to store: short, and without secrets.
func Cause(text string) string {
	return excerpt.Of(strings.TrimSpace(redact.Text(excerpt.Prefix(text, 8*causeCharacters))), causeCharacters)
}

// Ending says why a run ended without an answer, and what to do next. An answered run has none.
func Ending(completed *wire.Completed, stoppedBy string, timeout time.Duration) string {
	const next = " Send a message to continue."
	switch completed.GetOutcome() {
	case wire.Completed_OUTCOME_ANSWERED:
		return ""
	case wire.Completed_OUTCOME_STOPPED:
		if stoppedBy == "" {
			return "Stopped." + next
		}
		return "Stopped by " + stoppedBy + "." + next
	case wire.Completed_OUTCOME_TIMED_OUT:
		return "Stopped at the limit of " + Duration(timeout) + " for one turn." + next
	case wire.Completed_OUTCOME_INTERRUPTED:
		return "The agent's pod was shut down before the turn finished. It was not run again." + next
	default:
		return "The turn failed: " + Cause(completed.GetError()) + "\nSend a message to try again; the session is kept."
	}
}

// Final is the last message of a completed run: what the agent wrote, its Ending and the resume line.
// It depends on nothing else, so that another manager splits it into the same parts.
func Final(started *wire.Started, completed *wire.Completed, ending string) markdown.Document {
	var doc markdown.Document
	if started.GetSessionLost() {
		doc = append(doc, markdown.Paragraph(markdown.Italic("The earlier session could not be found, so this is a new one.")))
	}
	answer := markdown.Parse(completed.GetAnswer())
	doc = append(doc, answer...)
	if ending != "" {
		doc = append(doc, markdown.Paragraph(markdown.Text(ending)))
	} else if len(answer) == 0 {
		doc = append(doc, markdown.Paragraph(markdown.Italic("The agent finished without a word.")))
	}
	if line := started.GetResumeLine(); line != "" {
		doc = append(doc, markdown.Paragraph(markdown.Code(label(line))))
	}
	return doc
}

// Plain is a message of Parley's own that needs no formatting.
func Plain(text string) markdown.Document {
	return markdown.Document{markdown.Paragraph(markdown.Text(text))}
}
