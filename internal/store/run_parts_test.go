package store

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"glovebox/internal/dev/must"
	"glovebox/internal/store/storetest"
)

func TestPartsOfAnySizeAreReadInOrder(t *testing.T) {
	storetest.OnBoth(t, func(t *testing.T, url string) {
		db := open(t, t.TempDir(), url)
		noise := rand.NewChaCha8([32]byte{})
		parts := make([]Part, 2*partsPerBatch+1)
		for i := range parts {
			parts[i] = Part{Kind: RowsPart, N: 2 * i, Data: make([]byte, []int{0, 10, 2 * maxSmallPart}[i%3])}
			must.Get(noise.Read(parts[i].Data))
		}
		must.Succeed(t, db.Write(t.Context(), func(tx *Tx) error { return tx.AddParts(1, parts) }))
		for _, from := range []int{0, 1, 2, len(parts)} {
			var got []Part
			for part, err := range db.PartsFrom(t.Context(), 1, RowsPart, 2*from) {
				must.Succeed(t, err)
				got = append(got, part)
			}
			if !slices.EqualFunc(got, parts[from:], func(a, b Part) bool { return a.N == b.N && bytes.Equal(a.Data, b.Data) }) {
				t.Errorf("from piece %d: the %d pieces are not those that were stored", from, len(got))
			}
		}
	})
}
