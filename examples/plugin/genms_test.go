package main

import (
	"strings"
	"testing"

	"github.com/gcsim-project/gcsim/cli"
	"github.com/gcsim-project/gcsim/collectors/collectortest"
)

func TestConformance(t *testing.T) { collectortest.Run(t, definition) }

func TestItRunsBesideTheStockCollectors(t *testing.T) {
	var out strings.Builder
	args := []string{"run", "cycles", "-c", "genms:share=0.1,copying", "--no-report"}
	if status := cli.Run(t.Context(), args, nil, &out, &out, definition); status != 0 || !strings.Contains(out.String(), "genms:share=0.1") {
		t.Errorf("exit status %d:\n%s", status, &out)
	}
}
