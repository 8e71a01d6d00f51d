package words

import (
	"regexp"
	"strings"
)

var plainWord = regexp.MustCompile(`^[\w@%+:,./-][\w@%+=:,./-]*$`)

// Command joins a program's name and arguments into a line for a POSIX shell, which will read each
// of them as it is.
func Command(args ...string) string {
	quoted := make([]string, len(args))
	for k, arg := range args {
		if quoted[k] = arg; !plainWord.MatchString(arg) {
			quoted[k] = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

// Operand writes a path so that a command does not take it for a flag.
func Operand(path string) string {
	if strings.HasPrefix(path, "-") {
		return "./" + path
	}
	return path
}
