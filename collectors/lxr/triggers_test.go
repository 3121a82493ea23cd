package lxr

import "testing"

func TestSurvivalIsQuickToRiseAndSlowToFall(t *testing.T) {
	p := triggers{survival: 0.5}
	if p.observeSurvival(100, 100); p.survival != 0.875 {
		t.Errorf("after all survived, the prediction is %v", p.survival)
	}
	p.survival = 0.5
	if p.observeSurvival(0, 100); p.survival != 0.375 {
		t.Errorf("after none survived, the prediction is %v", p.survival)
	}
}

func TestATraceIsDueWhenUseOutgrowsWhatTracesLeave(t *testing.T) {
	p := triggers{live: 2000}
	p.traced()
	p.observeMature(1000, 100) // the prediction falls to 1250
	if p.observeMature(1349, 100); p.traceDue {
		t.Error("a trace is due at a wastage of 99")
	}
	if p.observeMature(1350, 100); !p.traceDue {
		t.Error("no trace is due at a wastage of 100")
	}
}
