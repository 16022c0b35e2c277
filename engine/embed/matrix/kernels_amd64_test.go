package matrix

import (
	"testing"

	"golang.org/x/sys/cpu"
)

// A processor with AVX-512 would never run this kernel otherwise.
func TestTheAVX2KernelMultiplies(t *testing.T) {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		t.Skip("the processor lacks AVX2")
	}
	checkProducts(t, addTileAVX2)
}
