package record

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/internal/testenv"
)

// A program is a real one, with an input that it takes a second or two over.
type program struct {
	name string
	// prepare writes its input into a folder, and returns java's arguments.
	prepare func(t testing.TB, dir string) []string
}

var programs = []program{
	{"javac", func(t testing.TB, dir string) []string {
		return append([]string{"-m", javacMain, "-proc:none", "-d", filepath.Join(dir, "classes")}, javaSources(t, dir, 80)...)
	}},
	{"h2", func(t testing.TB, _ string) []string {
		return []string{"-cp", compile(t, "java", "testdata/programs/Bank.java") + ":" + debianJar(t, "h2"), "Bank"}
	}},
	{"rhino", func(t testing.TB, _ string) []string {
		return []string{"-jar", debianJar(t, "js"), "testdata/programs/words.js"}
	}},
	{"xalan", func(t testing.TB, dir string) []string {
		return []string{
			"-cp", debianJar(t, "xalan2") + ":" + debianJar(t, "serializer"), "org.apache.xalan.xslt.Process",
			"-IN", orders(t, dir), "-XSL", "testdata/programs/report.xsl", "-OUT", os.DevNull,
		}
	}},
}

func debianJar(t testing.TB, name string) string {
	path := "/usr/share/java/" + name + ".jar"
	if _, err := os.Stat(path); err != nil {
		testenv.Missing(t, path+", from Debian's libh2-java, librhino-java or libxalan2-java,")
	}
	return path
}

func writeFile(t testing.TB, path, text string) string {
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

// javaSources writes classes that use generics and lambdas, and each other.
func javaSources(t testing.TB, dir string, classes int) (paths []string) {
	const method = `
    Map<String, List<Integer>> group%[1]d(List<? extends T> items, C%[2]d<String> other) {
        Map<String, List<Integer>> groups = new TreeMap<>();
        for (T item : items) {
            switch (item.hashCode() %% 3) {
                case 0 -> groups.computeIfAbsent("k" + item, k -> new ArrayList<>()).add(%[1]d);
                case 1 -> groups.putAll(other.group0(List.of(item.toString()), null));
                default -> items.stream().map(Object::toString).filter(s -> s.length() > %[1]d).forEach(groups::remove);
            }
        }
        return groups;
    }
`
	for n := range classes {
		text := fmt.Sprintf("import java.util.*;\nclass C%d<T> {", n)
		for m := range 4 {
			text += fmt.Sprintf(method, m, (7*n+m)%classes)
		}
		paths = append(paths, writeFile(t, filepath.Join(dir, fmt.Sprintf("C%d.java", n)), text+"}\n"))
	}
	return paths
}

func orders(t testing.TB, dir string) string {
	random := rand.New(rand.NewPCG(1, 2))
	var text strings.Builder
	for range 30_000 {
		fmt.Fprintf(&text, "<order town=\"t%d\"><item>%x</item><price>%.2f</price></order>\n", random.IntN(200), random.Uint64(), 100*random.Float64())
	}
	return writeFile(t, filepath.Join(dir, "orders.xml"), "<orders>\n"+text.String()+"</orders>\n")
}
