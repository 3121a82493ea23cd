package report

import (
	"fmt"
	"strings"
)

func capital(title string) string { return strings.ToUpper(title[:1]) + title[1:] }

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// list joins words as a sentence does, and counts those past the first few.
func list(words []string, conjunction string) string {
	const most = 6
	if len(words) > most {
		words = append(words[:most-1:most-1], fmt.Sprint(len(words)-most+1, " more"))
	}
	if last := len(words) - 1; last > 0 {
		return strings.Join(words[:last], ", ") + " " + conjunction + " " + words[last]
	}
	return strings.Join(words, "")
}

// remarks gather the names of which the same is said, so that it is said once.
type remarks struct {
	order []string
	names map[string][]string
}

func (r *remarks) add(name, remark string) {
	if r.names == nil {
		r.names = map[string][]string{}
	}
	if r.names[remark] == nil {
		r.order = append(r.order, remark)
	}
	r.names[remark] = append(r.names[remark], name)
}

// phrases gives each remark after its names.
func (r *remarks) phrases() []string {
	var phrases []string
	for _, remark := range r.order {
		phrases = append(phrases, list(r.names[remark], "and")+remark)
	}
	return phrases
}

// clause joins the first few phrases.
func (r *remarks) clause() string {
	const most = 6
	phrases := r.phrases()
	if len(phrases) > most {
		phrases = append(phrases[:most], "and more")
	}
	return strings.Join(phrases, "; ")
}
