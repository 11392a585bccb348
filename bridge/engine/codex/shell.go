package codex

import (
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// maxReadBytes bounds the scripts that are examined, and with that their nesting.
const maxReadBytes = 4096

// misread are characters that the parser drops, though a shell does not.
const misread = "\r\x00"

var (
	// systemShell is one that Codex picks by itself.
	systemShell = regexp.MustCompile(`^(/usr)?/bin/(ba|z)?sh$`)
	lineRange   = regexp.MustCompile(`^\d+(,(\d+|\$))?p$`)
	// acting matches the options with which find and rg write, or run another program.
	acting = regexp.MustCompile(`^(-(exec|ok|delete|fprint|fls)|--(pre|hostname-bin))`)
)

// unwrap returns the script of a command such as `/bin/bash -c 'ls -l'`, and any other command as it is.
func unwrap(command string) string {
	if strings.ContainsAny(command, misread) {
		return command
	}
	var words []string
	for word, err := range syntax.NewParser().WordsSeq(strings.NewReader(command)) {
		if err != nil {
			return command
		}
		text, ok := literal(word)
		if !ok {
			return command
		}
		words = append(words, text)
	}
	if len(words) == 3 && systemShell.MatchString(words[0]) && words[1] == "-c" {
		return words[2]
	}
	return command
}

// literal returns a word without its quotes, if nothing in it is substituted.
func literal(word *syntax.Word) (string, bool) {
	plain := true
	syntax.Walk(word, func(node syntax.Node) bool {
		switch node := node.(type) {
		case nil, *syntax.Word, *syntax.Lit:
		case *syntax.SglQuoted:
			plain = plain && !node.Dollar
		case *syntax.DblQuoted:
			plain = plain && !node.Dollar
		default:
			plain = false
		}
		return plain
	})
	if !plain || syntax.SplitBraces(new(*word)) {
		return "", false
	}
	fields, err := expand.Fields(&expand.Config{}, word)
	return strings.Join(fields, ""), err == nil && len(fields) == 1
}

// onlyReads reports whether a script is sure to change nothing: it only chains programs that read.
func onlyReads(script string) bool {
	// The parser also lets a backslash continue a comment, which would hide the next line.
	if len(script) > maxReadBytes || strings.ContainsAny(script, misread) || strings.Contains(script, "\\\n") {
		return false
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	return err == nil && len(file.Stmts) > 0 && statementsRead(file.Stmts...)
}

func statementsRead(statements ...*syntax.Stmt) bool {
	return !slices.ContainsFunc(statements, func(statement *syntax.Stmt) bool {
		if statement.Background || slices.ContainsFunc(statement.Redirs, mayWrite) {
			return true
		}
		switch command := statement.Cmd.(type) {
		case *syntax.BinaryCmd:
			return !statementsRead(command.X, command.Y)
		case *syntax.CallExpr:
			return len(command.Assigns) > 0 || !callReads(command.Args)
		}
		return true
	})
}

func mayWrite(redirect *syntax.Redirect) bool {
	harmless := []string{">/dev/null", ">&1"}
	return !slices.Contains(harmless, redirect.Op.String()+redirect.Word.Lit()) || redirect.N != nil && redirect.N.Value != "2"
}

func callReads(words []*syntax.Word) bool {
	args := make([]string, len(words))
	for i, word := range words {
		var ok bool
		if args[i], ok = literal(word); !ok {
			return false
		}
	}
	// A pattern could match a file that is named like an option.
	globs := slices.ContainsFunc(words, func(word *syntax.Word) bool {
		return slices.ContainsFunc(word.Parts, func(part syntax.WordPart) bool {
			unquoted, ok := part.(*syntax.Lit)
			return ok && strings.ContainsAny(unquoted.Value, "*?[")
		})
	})
	switch args[0] {
	case "cat", "cd", "echo", "grep", "head", "ls", "nl", "pwd", "stat", "tail", "wc":
		return true
	case "find", "rg":
		return !globs && !slices.ContainsFunc(args, acting.MatchString)
	case "sed":
		return !globs && len(args) > 2 && args[1] == "-n" && lineRange.MatchString(args[2]) &&
			!slices.ContainsFunc(args[3:], func(arg string) bool { return strings.HasPrefix(arg, "-") })
	}
	return false
}
