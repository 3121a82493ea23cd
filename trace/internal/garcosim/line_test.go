package garcosim

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func TestFieldsEqualThoseOfSplittingAtBlanks(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(usual string, others ...string) string {
		if random.IntN(8) > 0 {
			return usual
		}
		return others[random.IntN(len(others))]
	}
	for range 20_000 {
		text := pick("", " ", "\t") + pick("w", "W", "a", "+", "-", "s", "r")
		for _, tag := range []string{pick("T", "t"), pick("O", "o"), "P", "#"}[random.IntN(2):][:1+random.IntN(3)] {
			digits := fmt.Sprintf("%019d", random.Int64())
			text += pick(" ", "\t", "  ") + tag + digits[19-min(1+random.IntN(2)*random.IntN(30), 19):]
		}
		text += pick("", " ", "\r", " % T9")
		var l line
		// A second line, or none: the parser may look ahead, but not past the end.
		next, err := l.parse([]byte(text+"\n"+pick("1234567890123\n", "")), 0)
		if err != nil || int(next) != len(text)+1 {
			t.Fatalf("%q: the next line is at %d: %v", text, next, err)
		}
		want, _, _ := strings.Cut(text, "%")
		fields := strings.Fields(want)
		if string(l.op) != strings.ToLower(fields[0]) {
			t.Fatalf("%q: the operation is %c", text, l.op)
		}
		values := map[byte]uint64{}
		for _, field := range fields[1:] {
			values[strings.ToUpper(field)[0]], _ = strconv.ParseUint(field[1:], 10, 64)
		}
		for _, tag := range []byte(needed[l.op] + "#") {
			if value, given := values[tag]; l.has(tag) != given || l.get(tag) != value {
				t.Fatalf("%q: the field %c is %d", text, tag, l.get(tag))
			}
		}
	}
}
