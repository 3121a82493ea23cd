package instrument

import (
	"slices"
	"strings"

	"github.com/gcsim-project/gcsim/record/internal/classfile"
)

// A hook is a method of GcsimHooks.
type hook struct{ name, descriptor string }

const (
	object = "Ljava/lang/Object;"
	unsafe = "jdk/internal/misc/Unsafe"
)

var (
	allocated    = hook{"allocated", "(" + object + "I)V"}
	storeField   = hook{"storeField", "(" + object + object + object + "I)V"}
	storeStatic  = hook{"storeStatic", "(" + object + object + "I)V"}
	storeElement = hook{"storeElement", "([" + object + "I" + object + ")V"}
	loadField    = hook{"loadField", "(" + object + "I)V"}
	loadElement  = hook{"loadElement", "(" + object + "I)V"}
	loaded       = hook{"loaded", "(I)V"}
	getReferent  = hook{"getReferent", "(" + object + ")V"}
	clearsRef    = hook{"clearReferent", "(" + object + ")V"}
	blocks       = hook{"blocks", "()V"}
	wakes        = hook{"wakes", "()V"}
	threadEnds   = hook{"threadEnds", "()V"}
	collects     = hook{"collects", "()V"}
	launchFails  = hook{"launchFails", "()V"}
	programEnds  = hook{"programEnds", "()V"}
)

// Native methods cannot be rewritten, so their callers are.
var (
	allocators = []string{
		"java/lang/reflect/Array.newArray", "java/lang/reflect/Array.multiNewArray", unsafe + ".allocateInstance",
		unsafe + ".allocateUninitializedArray", "jdk/internal/reflect/NativeConstructorAccessorImpl.newInstance0",
	}
	blockers = []string{
		unsafe + ".park", "java/lang/Thread.sleep0", "java/lang/Thread.sleepNanos0", "java/io/FileInputStream.readBytes",
		"sun/nio/ch/Net.poll", "sun/nio/ch/Net.accept", "sun/nio/ch/Net.connect0", "sun/nio/ch/SocketDispatcher.read0",
		"sun/nio/ch/EPoll.wait", "sun/nio/ch/KQueue.poll",
	}
	// unsafeStores start the names of Unsafe's methods. Each has a hook of that name, with the strongest ordering.
	unsafeStores = []string{"putReference", "compareAndSetReference", "weakCompareAndSetReference", "compareAndExchangeReference", "getAndSetReference"}
	heapSizes    = []string{"java/lang/Runtime.maxMemory", "java/lang/Runtime.totalMemory", "java/lang/Runtime.freeMemory"}
)

func (m *method) invocation(i int) (edit classfile.Edit) {
	in := &m.code.Instructions[i]
	ref := m.Ref(in.Constant())
	// A call may name any subclass as the owner, so inherited methods are known by name and type.
	qualified, typed, static := ref.Owner+"."+ref.Name, ref.Name+ref.Descriptor, in.Op == classfile.InvokeStatic
	_, result := classfile.Signature(ref.Descriptor)
	madeAt, constructs := m.Made[i]
	switch {
	case constructs:
		edit.After = m.allocation(madeAt)
	case in.Op == classfile.InvokeDynamic || typed == "clone()"+object || slices.Contains(allocators, qualified):
		if classfile.IsReference(result) {
			edit.After = m.allocation(i)
		}
	case qualified == "java/lang/System.arraycopy":
		// What copyOf puts into its new array are first values.
		if m.Name != "java/util/Arrays" || !strings.HasPrefix(m.member.Name, "copyOf") {
			edit.Instead = m.call(hook{ref.Name, ref.Descriptor})
		}
	case typed == "get()"+object && !static:
		edit.Before = slices.Concat([]byte{classfile.Dup}, m.call(getReferent))
	case typed == "clear0()V" && strings.HasPrefix(ref.Owner, "java/lang/ref/"):
		edit.Before = slices.Concat([]byte{classfile.Dup}, m.call(clearsRef))
	case slices.Contains(blockers, qualified), static && typed == "sleep(J)V", typed == "wait()V", typed == "wait(J)V", typed == "wait(JI)V":
		edit.Before, edit.After = m.call(blocks), m.call(wakes)
	case qualified == "java/lang/Runtime.gc":
		edit.Before = m.call(collects)
	case slices.Contains(heapSizes, qualified):
		edit.After = m.call(hook{ref.Name, "(J)J"})
	case qualified == "java/lang/Shutdown.runHooks":
		edit.After = m.call(programEnds)
	case qualified == "java/lang/Shutdown.halt0":
		edit.Before = m.call(programEnds)
	case qualified == "sun/launcher/LauncherHelper.abort":
		edit.Before = m.call(launchFails)
	case ref.Owner == unsafe:
		for _, name := range unsafeStores {
			if strings.HasPrefix(ref.Name, name) {
				edit.Instead = m.call(hook{name, "(L" + unsafe + ";" + strings.TrimPrefix(ref.Descriptor, "(")})
			}
		}
	}
	return edit
}
