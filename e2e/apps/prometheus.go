//go:build unix

package apps

// Prometheus scrapes itself each second, and files/shop.txt, which a test may rewrite. Its pages are under /classic, and
// their requests hold the time. Questions are shell commands, in which `query EXPRESSION` prints each series and its value.
var Prometheus = declare(App{
	Name: "prometheus",
	Needs: []string{
		"deb:prometheus", "apt:fonts-glyphicons-halflings", "apt:libjs-bootstrap4", "apt:libjs-eonasdan-bootstrap-datetimepicker", "apt:libjs-jquery",
		"apt:libjs-jquery-hotkeys", "apt:libjs-moment", "apt:libjs-moment-timezone", "apt:libjs-mustache", "apt:libjs-popper.js", "apt:libjs-rickshaw",
	},
	Seed: `"$APP/usr/bin/promtool" check metrics <files/shop.txt`,
	Serve: `sed -i "s/PORT/$PORT/" prometheus.yml && "$APP/usr/bin/prometheus" --config.file prometheus.yml --storage.tsdb.path series \
		--web.listen-address "127.0.0.1:$PORT" --web.local-assets "$APP/usr/share/prometheus/web" --web.user-assets files --log.level error`,
	// The first scrape comes some seconds after the start. Until then the count is no number, and this query is refused.
	Ready: "/api/v1/query?query=topk(scalar(count(shop_stock)),up)",
	Ask: `query() { "$APP/usr/bin/promtool" query instant "$URL" "$1" | sed 's/ @.*//'; }
		eval "$1"`,
})
