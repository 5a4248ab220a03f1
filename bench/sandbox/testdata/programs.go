// Five unlike programs that keep the processor busy. The input names one.
package main

import (
	"bytes"
	"compress/flate"
	"encoding/json"
	"fmt"
	"math"
	"math/rand"
	"os"
	"regexp"
	"sort"
	"strings"
)

func text(words int) string {
	random := rand.New(rand.NewSource(1))
	var out strings.Builder
	for range words {
		fmt.Fprintf(&out, "w%x@%d.example ", random.Intn(4000), random.Intn(90))
	}
	return out.String()
}

var programs = map[string]func() any{
	"sort": func() any {
		numbers := rand.New(rand.NewSource(1)).Perm(150_000)
		sort.Slice(numbers, func(i, j int) bool { return numbers[i] < numbers[j] })
		return numbers[777]
	},
	"json": func() any {
		type row struct {
			Name  string
			Price float64
			Tags  []string
		}
		var rows []row
		for i, word := range strings.Fields(text(8000)) {
			rows = append(rows, row{word, float64(i) / 7, []string{"a", word}})
		}
		encoded, _ := json.Marshal(rows)
		json.Unmarshal(encoded, &rows)
		return len(encoded) + len(rows)
	},
	"regexp": func() any { return len(regexp.MustCompile(`w[a-f]\w*@\d+\.\w+`).FindAllString(text(25_000), -1)) },
	"deflate": func() any {
		var packed bytes.Buffer
		writer, _ := flate.NewWriter(&packed, 6)
		writer.Write([]byte(text(25_000)))
		writer.Close()
		return packed.Len()
	},
	"floats": func() any {
		sum := 0.0
		for i := range 2500 {
			for j := range 2500 {
				sum += 1 / math.Sqrt(float64(i*i+j*j+1))
			}
		}
		return sum
	},
}

func main() {
	var name string
	json.NewDecoder(os.Stdin).Decode(&name)
	json.NewEncoder(os.Stdout).Encode(programs[name]())
}
