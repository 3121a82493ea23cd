package instrument

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/internal/testenv"
	"github.com/gcsim-project/gcsim/record/internal/classfile"
)

// Operands that name the constants of assemble's class.
const (
	classA      = "\x00\x02"
	fieldNext   = "\x00\x07"
	constructor = "\x00\x0b"
)

// assemble makes a class A, with a field next, and a constructor that has this code.
func assemble(code string) []byte {
	u2 := func(n int) string { return string(binary.BigEndian.AppendUint16(nil, uint16(n))) }
	u4 := func(n int) string { return u2(n>>16) + u2(n) }
	text := func(s string) string { return "\x01" + u2(len(s)) + s }
	pool := text("A") + "\x07" + u2(1) + text("Code") + text("next") + text("LA;") + "\x0c" + u2(4) + u2(5) + "\x09" + classA + u2(6) +
		text("<init>") + text("()V") + "\x0c" + u2(8) + u2(9) + "\x0a" + classA + u2(10)
	body := u2(4) + u2(2) + u4(len(code)) + code + u2(0) + u2(0)
	return []byte("\xca\xfe\xba\xbe" + u4(49) + u2(12) + pool + u2(0) + classA + u2(0) + u2(0) +
		u2(1) + u2(0) + u2(4) + u2(5) + u2(0) +
		u2(1) + u2(0) + u2(8) + u2(9) + u2(1) + u2(3) + u4(len(body)) + body + u2(0))
}

const (
	this, null, pop, dup, done = "\x2a", "\x01", "\x57", "\x59", "\xb1"
	super                      = this + "\xb7" + constructor
	store                      = this + null + "\xb5" + fieldNext
	load                       = this + "\xb4" + fieldNext + pop
	fresh                      = "\xbb" + classA
)

// hooksIn lists the hooks that a class calls, and fails if a method no longer decodes.
func hooksIn(t *testing.T, data []byte) (hooks []string) {
	t.Helper()
	if data == nil {
		return nil
	}
	c, err := classfile.Parse(data)
	if err != nil {
		t.Fatal(err)
	}
	for i := range c.Methods {
		code, err := c.Code(&c.Methods[i])
		if err != nil {
			t.Fatal(err)
		}
		for j := 0; code != nil && j < len(code.Instructions); j++ {
			if in := &code.Instructions[j]; in.Op == classfile.InvokeStatic && strings.HasPrefix(c.Ref(in.Constant()).Owner, AgentPrefix) {
				hooks = append(hooks, c.Ref(in.Constant()).Name)
			}
		}
	}
	return hooks
}

var methods = []struct {
	name, code, hooks string
	skipped           bool
}{
	{"no hook sees this before super()", store + super + store + done, "storeField", false},
	{"an object is reported once it is constructed", super + fresh + dup + "\xb7" + constructor + pop + done, "allocated", false},
	{"one that is not left on the stack is not", super + fresh + "\xb7" + constructor + done, "", false},
	{"nor one whose copy went into a local", super + null + fresh + dup + "\x4c\xb7" + constructor + pop + done, "", false},
	{"a jump among the arguments loses nothing", super + fresh + dup + "\xa7\x00\x04" + done + "\xb7" + constructor + pop + done, "allocated", false},
	{"a block's loads are counted at once", super + load + load + "\xa7\x00\x03" + load + done, "loaded loaded", false},
	{"a switch is padded anew", super + store + "\x03\xaa\x00" + "\x00\x00\x00\x12" + strings.Repeat("\x00", 8) + "\x00\x00\x00\x12" + done, "storeField", false},
	{"a long method does without counts", super + store + strings.Repeat(load+"\xa7\x00\x03", 7000) + done, "storeField", false},
	{"a jump that would overflow leaves it alone", super + "\xa7\x4e\x23" + strings.Repeat(store, 4000) + done, "", true},
}

func TestHooks(t *testing.T) {
	for _, m := range methods {
		var r Rewriter
		if got := strings.Join(hooksIn(t, r.Rewrite(0, assemble(m.code))), " "); got != m.hooks || (r.Skipped != nil) != m.skipped {
			t.Errorf("%s: the hooks are %q, and it skips %q", m.name, got, r.Skipped)
		}
	}
}

func TestEveryClassOfARealLibraryIsRewritten(t *testing.T) {
	jar, err := zip.OpenReader("/usr/share/java/xalan2.jar")
	if err != nil {
		testenv.Missing(t, "Debian's libxalan2-java")
	}
	defer jar.Close()
	r, hooks := Rewriter{}, 0
	for _, f := range jar.File {
		if data, _ := fs.ReadFile(jar, f.Name); strings.HasSuffix(f.Name, ".class") {
			hooks += len(hooksIn(t, r.Rewrite(0, data)))
		}
	}
	if r.Skipped != nil || hooks < 10_000 {
		t.Errorf("there are %d hooks, and it skips %q", hooks, r.Skipped)
	}
}

func FuzzRewrite(f *testing.F) {
	for _, m := range methods[:7] {
		f.Add(assemble(m.code), false)
	}
	if jar, err := zip.OpenReader("/usr/share/java/h2.jar"); err == nil {
		for i, file := range jar.File {
			if data, _ := fs.ReadFile(jar, file.Name); i%20 == 0 && len(data) < 4000 {
				f.Add(data, i%40 == 0)
			}
		}
		jar.Close()
	}
	f.Fuzz(func(t *testing.T, data []byte, loads bool) {
		r, given := Rewriter{Loads: loads}, slices.Clone(data)
		if out := r.Rewrite(0, data); r.Skipped == nil {
			hooksIn(t, out)
		}
		if !bytes.Equal(data, given) {
			t.Error("the input has changed")
		}
	})
}
