package meaning

import (
	"math/rand/v2"
	"testing"
)

func BenchmarkCompareWithTenYears(b *testing.B) {
	const turns, width = 44_335, 384
	random := rand.NewChaCha8([32]byte{})
	vectors := func(count int) []byte {
		values := make([]byte, count*width)
		_, _ = random.Read(values) // it never fails
		return values
	}
	var t table
	for row := range int64(turns) {
		t.entries = append(t.entries, entry{row: row, vectors: vectors(firstPassage + turnPassages)})
	}
	query := vectors(1)
	for b.Loop() {
		t.compare(query, 5)
	}
}
