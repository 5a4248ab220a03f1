// Package demo is a small shop on loopback, and a tour of Glovebox that uses it.
package demo

import (
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"strconv"
	"sync/atomic"
)

//go:embed shop
var shopFiles embed.FS

const productsPerPage = 4

type product struct {
	Name   string `json:"name"`
	Detail string `json:"detail"`
	Cents  int    `json:"cents"`
	Stock  int    `json:"stock"`
	Shape  string `json:"shape"` // a drawing in shop/index.html
}

var products = []product{
	{"Conical flask", "Borosilicate, 250 ml", 1250, 42, "flask"},
	{"Low beaker", "Graduated, 400 ml", 690, 118, "beaker"},
	{"Test tubes", "Rack of twelve", 1875, 36, "tubes"},
	{"Round flask", "Ground joint, 500 ml", 2400, 0, "round"},
	{"Butyl gloves", "Shoulder length, for 8-inch ports", 18900, 7, "glove"},
	{"Filter funnel", "Short stem, 75 mm", 540, 64, "funnel"},
	{"Tall beaker", "Graduated, 1 litre", 1420, 23, "beaker"},
	{"Vacuum flask", "Heavy wall, with side arm", 3860, 11, "flask"},
	{"Culture tubes", "Screw cap, box of 50", 4495, 19, "tubes"},
	{"Neoprene gloves", "Ambidextrous, 0.8 mm", 14250, 0, "glove"},
	{"Powder funnel", "Wide stem, 100 mm", 815, 51, "funnel"},
	{"Distillation kit", "Nine pieces, in a case", 129900, 2, "round"},
}

// Shop serves a catalogue that its page renders from an API, as real shops do,
// so that reading it takes a browser.
func Shop() http.Handler {
	files, err := fs.Sub(shopFiles, "shop")
	if err != nil {
		panic(err)
	}
	routes := http.NewServeMux()
	routes.Handle("GET /", http.FileServerFS(files))
	routes.HandleFunc("GET /api/products", func(w http.ResponseWriter, r *http.Request) {
		pages := (len(products) + productsPerPage - 1) / productsPerPage
		page, _ := strconv.Atoi(r.FormValue("page"))
		page = min(max(page, 1), pages)
		shown := products[(page-1)*productsPerPage : min(page*productsPerPage, len(products))]
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(map[string]any{"page": page, "pages": pages, "products": shown})
	})
	var subscribers atomic.Int64
	routes.HandleFunc("POST /subscribe", func(w http.ResponseWriter, r *http.Request) {
		subscribers.Add(1)
		http.Redirect(w, r, "/", http.StatusSeeOther)
	})
	routes.HandleFunc("GET /api/subscribers", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, subscribers.Load()) })
	return routes
}
