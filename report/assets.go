package report

import (
	"embed"
	"html/template"
	"io/fs"
	"strings"
	"sync"

	"github.com/gcsim-project/gcsim/internal/lazy"
	"github.com/gcsim-project/gcsim/internal/texttable"
)

//go:embed page/*.html page/*.js page/script page/style
var pageFiles embed.FS

var pageTemplate = sync.OnceValue(func() *template.Template {
	functions := template.FuncMap{"clean": texttable.Clean, "inline": inline, "flipNote": func() string { return flipNote }}
	return template.Must(template.New("page.html").Funcs(functions).ParseFS(pageFiles, "page/*.html"))
})

// The scripts are modules, so that a linter can check their names. One file
// cannot hold modules that import each other, so they are joined into one scope.
var moduleSyntax = lazy.Regexp(`(?m)^import [^;]*;\n|^export `)

// inline returns an element that holds files of the page's own, which need no escaping.
func inline(tag string, patterns ...string) (template.HTML, error) {
	text := "<" + tag + ">\n"
	for _, pattern := range patterns {
		names, err := fs.Glob(pageFiles, "page/"+pattern)
		if err != nil {
			return "", err
		}
		for _, name := range names {
			file, err := pageFiles.ReadFile(name)
			if err != nil {
				return "", err
			}
			text += moduleSyntax().ReplaceAllString(string(file), "")
		}
	}
	name, _, _ := strings.Cut(tag, " ")
	return template.HTML(text + "</" + name + ">"), nil
}
