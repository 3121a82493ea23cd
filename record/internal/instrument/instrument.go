// Package instrument makes a class call the recorder's hooks, which are in record/agent.
package instrument

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gcsim-project/gcsim/record/internal/classfile"
)

// AgentPrefix starts the names of the recorder's own classes.
const AgentPrefix = "java/lang/Gcsim"

// hookStack is the most words that a hook adds to the operand stack.
const hookStack = 4

// A Loader identifies a class loader. The boot loader is 0.
type Loader uint32

// A Field is a field as an instruction names it. The class may have inherited it.
type Field struct {
	Loader      Loader // of the class that has the instruction
	Class, Name string
}

type classKey struct {
	loader Loader
	name   string
}

// A Rewriter rewrites the classes of one run, and remembers what the numbers that it gave the hooks stand for.
type Rewriter struct {
	// Loads logs each load of a reference. Otherwise they are only counted.
	Loads bool

	// Sites has the name of each place that allocates, such as java.util.HashMap.resize:702.
	Sites  []string
	Fields []Field
	// Skipped names the classes and methods that could not be rewritten.
	Skipped []string

	fieldNumbers map[Field]int
	declared     map[classKey][]classfile.Member
}

// References returns the fields that a class declares to hold references, if it was seen.
func (r *Rewriter) References(loader Loader, class string) (fields []classfile.Member, seen bool) {
	fields, seen = r.declared[classKey{loader, class}]
	return fields, seen
}

// Rewrite returns the class file with hooks, or nil if it is to stay as it is.
func (r *Rewriter) Rewrite(loader Loader, data []byte) []byte {
	if r.declared == nil {
		r.declared, r.fieldNumbers = map[classKey][]classfile.Member{}, map[Field]int{}
	}
	c, err := classfile.Parse(data)
	if err != nil {
		r.Skipped = append(r.Skipped, fmt.Sprintf("a class (%v)", err))
		return nil
	}
	c.Fields = slices.DeleteFunc(c.Fields, func(f classfile.Member) bool { return !classfile.IsReference(f.Descriptor) })
	r.declared[classKey{loader, c.Name}] = c.Fields
	if exempt(c.Name) {
		return nil
	}
	class := &class{Class: c, rewriter: r, loader: loader, dotted: strings.ReplaceAll(c.Name, "/", "."), calls: map[hook][]byte{}}
	for i := range c.Methods {
		if err := class.rewrite(&c.Methods[i]); err != nil {
			r.Skipped = append(r.Skipped, fmt.Sprintf("%s.%s (%v)", class.dotted, c.Methods[i].Name, err))
		}
	}
	out, err := c.Bytes()
	if err != nil {
		r.Skipped = append(r.Skipped, fmt.Sprintf("%s (%v)", class.dotted, err))
	}
	return out
}

// exempt names the classes that the hooks rest on, and those that run while a virtual thread is half mounted.
func exempt(class string) bool {
	return class == "java/lang/Object" || class == unsafe || class == "java/lang/VirtualThread" ||
		strings.HasPrefix(class, "jdk/internal/vm/Continuation") || strings.HasPrefix(class, AgentPrefix) ||
		strings.HasPrefix(class, "sun/instrument/")
}

type class struct {
	*classfile.Class
	rewriter *Rewriter
	loader   Loader
	dotted   string
	calls    map[hook][]byte
}

func (c *class) rewrite(member *classfile.Member) error {
	code, err := c.Code(member)
	if code == nil {
		return err
	}
	// A method that outgrows the format can still do without the hooks that matter least.
	for _, withLoads := range []bool{true, false} {
		m := method{class: c, member: member, code: code, Constructions: code.Constructions(), edits: make([]classfile.Edit, len(code.Instructions))}
		if m.hookAll(withLoads); !m.hooked {
			return nil
		}
		if err = code.Rewrite(m.edits, hookStack); !errors.Is(err, classfile.ErrTooLarge) {
			break
		}
	}
	return err
}

type method struct {
	*class
	classfile.Constructions
	member *classfile.Member
	code   *classfile.Code
	edits  []classfile.Edit
	hooked bool
}

func (m *method) call(h hook) []byte {
	if m.hooked = true; m.calls[h] == nil {
		m.calls[h] = m.Call(classfile.Ref{Owner: AgentPrefix + "Hooks", Name: h.name, Descriptor: h.descriptor})
	}
	return m.calls[h]
}

func (m *method) hookAll(withLoads bool) {
	for i := range m.code.Instructions {
		switch in, edit := &m.code.Instructions[i], &m.edits[i]; in.Op {
		case classfile.NewArray, classfile.ANewArray, classfile.MultiANewArray:
			edit.After = m.allocation(i)
		case classfile.AAStore:
			edit.Instead = m.call(storeElement)
		case classfile.PutField, classfile.PutStatic:
			edit.Before = m.store(i)
		case classfile.InvokeVirtual, classfile.InvokeSpecial, classfile.InvokeStatic, classfile.InvokeDynamic:
			*edit = m.invocation(i)
		}
	}
	if withLoads && m.rewriter.Loads {
		m.logLoads()
	} else if withLoads {
		m.countLoads()
	}
	if m.Name == "java/lang/Thread" && m.member.Name == "exit" {
		m.edits[0].Before = slices.Concat(m.call(threadEnds), m.edits[0].Before)
	}
}

// allocation reports the object on top of the stack, which instruction i made.
func (m *method) allocation(i int) []byte {
	name := m.dotted + "." + m.member.Name
	if line := m.code.Instructions[i].Line; line != 0 {
		name = fmt.Sprintf("%s:%d", name, line)
	}
	r := m.rewriter
	r.Sites = append(r.Sites, name)
	return slices.Concat([]byte{classfile.Dup}, m.Push(len(r.Sites)-1), m.call(allocated))
}

// field pushes the number of a field.
func (m *method) field(ref classfile.Ref) []byte {
	r, f := m.rewriter, Field{m.loader, ref.Owner, ref.Name}
	n, ok := r.fieldNumbers[f]
	if !ok {
		n = len(r.Fields)
		r.fieldNumbers[f], r.Fields = n, append(r.Fields, f)
	}
	return m.Push(n)
}

// store reports the old and the new value. A slot's first value is found in the
// heap afterwards, so a final field needs no hook, nor one that is set before super().
func (m *method) store(i int) []byte {
	in := &m.code.Instructions[i]
	ref := m.Ref(in.Constant())
	isFinal := func(f classfile.Member) bool { return f.Name == ref.Name && f.Access&classfile.Final != 0 }
	switch {
	case !classfile.IsReference(ref.Descriptor), ref.Owner == m.Name && slices.ContainsFunc(m.Fields, isFinal):
		return nil
	case in.Op == classfile.PutStatic:
		return slices.Concat([]byte{classfile.Dup}, classfile.WithConstant(classfile.GetStatic, in.Constant()), m.field(ref), m.call(storeStatic))
	case ref.Owner == m.Name && i < m.ThisReady:
		return nil
	}
	return slices.Concat([]byte{classfile.Dup2, classfile.Swap, classfile.Dup},
		classfile.WithConstant(classfile.GetField, in.Constant()), m.field(ref), m.call(storeField))
}

// isLoad leaves out static fields: most are constants, which compiled code does not load.
func (m *method) isLoad(in *classfile.Instruction) bool {
	return in.Op == classfile.AALoad || in.Op == classfile.GetField && classfile.IsReference(m.Ref(in.Constant()).Descriptor)
}

func (m *method) logLoads() {
	for i := range m.code.Instructions {
		switch in := &m.code.Instructions[i]; {
		case in.Op == classfile.AALoad:
			m.edits[i].Before = slices.Concat([]byte{classfile.Dup2}, m.call(loadElement))
		case m.isLoad(in):
			m.edits[i].Before = slices.Concat([]byte{classfile.Dup}, m.field(m.Ref(in.Constant())), m.call(loadField))
		}
	}
}

// countLoads makes one call for each basic block. It goes before the block's first load, and
// so under the same handlers: HotSpot compiles no method in which an exception could skip an unlock.
func (m *method) countLoads() {
	first, loads := 0, 0
	for i := range slices.Backward(m.code.Instructions) {
		in := &m.code.Instructions[i]
		if m.isLoad(in) {
			first, loads = i, loads+1
		}
		if loads > 0 && (i == 0 || in.StartsBlock) {
			m.edits[first].Before, loads = slices.Concat(m.Push(loads), m.call(loaded)), 0
		}
	}
}
