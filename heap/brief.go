package heap

// BriefPauses counts the calls of StopBriefly.
var BriefPauses = register("brief_pauses", "fixed", "times that the program was stopped only to change a concurrent cycle's phase, with no roots or tables to prepare")

// StopBriefly is Stop for a pause that only changes what the barriers do, and leaves even the roots to concurrent work.
// It costs one of BriefPauses in place of one of Pauses, unless the event also stops the program for more.
func (h *Heap) StopBriefly(kind Kind) {
	brief := h.Log.pause == "" || h.Log.brief
	prepareTrace(h, kind)
	h.Log.brief = brief
	h.Machine.CountSerial(BriefPauses, 1)
}
