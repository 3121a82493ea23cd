package relocating

import "testing"

func TestAWindowExtendsTheLineThroughItsLatestSamples(t *testing.T) {
	w := Window{Length: 3}
	for _, step := range []struct{ sample, next float64 }{{90, 90}, {3, -84}, {6, -51}, {9, 12}} {
		if w.Add(step.sample); w.Next() != step.next {
			t.Errorf("after %g the next is %g, want %g", step.sample, w.Next(), step.next)
		}
	}
}
