package gclog

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/gcsim-project/gcsim/internal/lazy"
)

var colour = lazy.Regexp(`\x1b\[[\d;]*[mK]`)

// unwrapped takes off what a terminal, a container's runtime or an export put around a line. A prefix may stay, as no pattern minds one.
func unwrapped(line string) string {
	if strings.HasPrefix(line, `{"`) {
		var record struct{ Log, Message, TextPayload string }
		if json.Unmarshal([]byte(line), &record) == nil {
			line = cmp.Or(record.Log, record.Message, record.TextPayload)
		}
	}
	if strings.Contains(line, "\x1b") {
		line = colour().ReplaceAllString(line, "")
	}
	line = strings.ReplaceAll(line, "\u00a0", " ") // as pasted from a page
	return strings.TrimSpace(strings.TrimSuffix(line, `"`))
}
