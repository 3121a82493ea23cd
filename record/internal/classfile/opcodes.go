package classfile

import "strings"

// The opcodes that rewriting has to tell apart.
const (
	sipush          = 0x11
	ldcWide         = 0x13
	AALoad          = 0x32
	AAStore         = 0x53
	Dup             = 0x59
	Dup2            = 0x5c
	Swap            = 0x5f
	iinc            = 0x84
	ifEqual         = 0x99
	jump            = 0xa7
	jsr             = 0xa8
	ret             = 0xa9
	tableSwitch     = 0xaa
	lookupSwitch    = 0xab
	returnVoid      = 0xb1
	GetStatic       = 0xb2
	PutStatic       = 0xb3
	GetField        = 0xb4
	PutField        = 0xb5
	InvokeVirtual   = 0xb6
	InvokeSpecial   = 0xb7
	InvokeStatic    = 0xb8
	InvokeInterface = 0xb9
	InvokeDynamic   = 0xba
	newObject       = 0xbb
	NewArray        = 0xbc
	ANewArray       = 0xbd
	throw           = 0xbf
	wide            = 0xc4
	MultiANewArray  = 0xc5
	ifNull          = 0xc6
	ifNonNull       = 0xc7
	jumpWide        = 0xc8
	jsrWide         = 0xc9
)

// These have a digit for each opcode, in rows of 16: its length in bytes, and the words of the
// operand stack that it takes and gives. Where the operands decide, the digit is 0.
const (
	lengths = "1111111111111111" + "2323322222111111" + "1111111111111111" + "1111112222211111" +
		"1111111111111111" + "1111111111111111" + "1111111111111111" + "1111111111111111" +
		"1111311111111111" + "1111111113333333" + "3333333332001111" + "1133333335532311" + "3311043355"
	takes = "0000000000000000" + "0000000000000000" + "0000000000000022" + "2222221212111112" +
		"2221111222211113" + "4343333121232342" + "2424242424242424" + "2424121223232324" +
		"2424011122211122" + "2111422441111112" + "2222222000111212" + "1000000000001111" + "1111001100"
	gives = "0111111112211122" + "1111212121111122" + "2211112222111112" + "1211110000000000" +
		"0000000000000000" + "0000000002344562" + "1212121212121212" + "1212121212121212" +
		"1212021211212212" + "1111111110000000" + "0000000010000000" + "0000000000011110" + "1100010001"
)

func digit(table string, op byte) int { return int(table[op] - '0') }

func isShortBranch(op byte) bool {
	return op >= ifEqual && op <= jsr || op == ifNull || op == ifNonNull
}

// fallsThrough reports whether the next instruction can follow this one.
func fallsThrough(op byte) bool {
	return op != jump && op != jumpWide && op != throw && (op < ret || op > returnVoid)
}

// IsReference reports whether a field's descriptor is that of an object or an array.
func IsReference(descriptor string) bool {
	return strings.HasPrefix(descriptor, "L") || strings.HasPrefix(descriptor, "[")
}

// words returns the words of the operand stack that a run of types takes.
func words(types string) (n int) {
	for types != "" {
		element := strings.TrimLeft(types, "[")
		switch {
		case types[0] == 'J' || types[0] == 'D':
			n += 2
		case types[0] != 'V':
			n++
		}
		if strings.HasPrefix(element, "L") {
			_, types, _ = strings.Cut(element, ";")
		} else {
			types = element[min(1, len(element)):]
		}
	}
	return n
}

// Signature splits a method's descriptor.
func Signature(descriptor string) (parameters, result string) {
	parameters, result, _ = strings.Cut(strings.TrimPrefix(descriptor, "("), ")")
	return parameters, result
}

// effect returns the words of the operand stack that an instruction takes and gives.
func (p *Pool) effect(in *Instruction) (taken, given int) {
	op := in.Op
	switch op {
	case wide:
		if op = in.bytes[1]; int(op) >= len(takes) {
			return 0, 0
		}
	case MultiANewArray:
		return int(in.bytes[3]), 1
	case GetStatic, GetField:
		return int(op-GetStatic) / 2, words(p.Ref(in.Constant()).Descriptor)
	case PutStatic, PutField:
		return int(op-PutStatic)/2 + words(p.Ref(in.Constant()).Descriptor), 0
	case InvokeVirtual, InvokeSpecial, InvokeInterface:
		taken = 1
		fallthrough
	case InvokeStatic, InvokeDynamic:
		parameters, result := Signature(p.Ref(in.Constant()).Descriptor)
		return taken + words(parameters), words(result)
	}
	return digit(takes, op), digit(gives, op)
}
