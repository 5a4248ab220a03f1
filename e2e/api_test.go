package e2e

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"glovebox/internal/dev/must"
	"glovebox/internal/store/storetest"
)

// askServer sends a GET, or a POST if there is a body.
func askServer(t *testing.T, url, token, body string) (status int, text string) {
	t.Helper()
	method := http.MethodGet
	if body != "" {
		method = http.MethodPost
	}
	request := must.Get(http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body)))
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	must.Succeed(t, err)
	defer response.Body.Close()
	return response.StatusCode, string(must.Get(io.ReadAll(response.Body)))
}

func TestAClientGeneratedFromTheDescriptionUsesTheAPI(t *testing.T) {
	t.Parallel()
	var list strings.Builder
	for i := range 3000 { // more than an agent's reply holds
		fmt.Fprintf(&list, "<li>Item %d</li>", i)
	}
	s := serve(t, pages{"/": "<title>Stock</title><label>Name <input></label><ul>" + list.String() + "</ul>"})
	h := newHome(t).profile(`{network: {allow_private: ["` + s.Host + `"]}}`)
	h.Env = append(h.Env, "GLOVEBOX_TOKEN=a-token")
	server, origin := h.mcpHTTP()
	status, refusal := askServer(t, origin+"/api/status", "wrong", "{}")
	wantIn(t, fmt.Sprint(status, refusal), `401{"error":{"code":"denied"`)

	_, description := askServer(t, origin+"/openapi.json", "", "")
	h.write("openapi.json", description)
	h.write("tour.ts", string(must.Get(os.ReadFile("testdata/api_client.ts"))))
	tools := must.Get(filepath.Abs(npmPackages + "/.bin"))
	var output string
	for _, words := range [][]string{
		{tools + "/swagger-typescript-api", "generate", "--path", "openapi.json", "--name", "client.ts", "--output", "."},
		{tools + "/tsc", "--strict", "--target", "es2022", "--module", "commonjs", "tour.ts"},
		{"node", "-e", `require("./tour").tour(...process.argv.slice(1)).then((seen) => console.log(JSON.stringify(seen)))`, origin, "a-token", s.URL},
	} {
		command := exec.CommandContext(t.Context(), words[0], words[1:]...)
		command.Dir = h.Dir
		output = runToEnd(t, command).ok()
	}
	wantJSON(t, output, `{"title": "Stock", "items": 3000, "wholeText": true, "picture": "image/png", "file": "PNG", "typed": ["completed", "Lamp"],
		"started": [202, true], "rows": "n\n1\n2\n", "refusal": [403, "denied"]}`)
	must.Succeed(t, server.Stop()) // which completes the audit log
	h.audited("browser_fill", "read_artifact", "denied")
}

func TestReadinessAndMetricsFollowTheDatabase(t *testing.T) {
	t.Parallel()
	database, err := storetest.Start()
	must.Succeed(t, err)
	t.Cleanup(database.Close)
	h := newHome(t)
	h.Env = append(h.Env, "GLOVEBOX_TOKEN=operator,other", "GLOVEBOX_DATABASE_URL="+database.NewDatabase(t))
	_, origin := h.mcpHTTP()
	metricsMatch := func(patterns ...string) func() bool {
		return func() bool {
			_, text := askServer(t, origin+"/metrics", "operator", "")
			for _, pattern := range patterns {
				if !regexp.MustCompile("(?m)^glovebox_" + pattern + "$").MatchString(text) {
					return false
				}
			}
			return true
		}
	}
	probeGives := func(path string, want int) func() bool {
		return func() bool {
			status, _ := askServer(t, origin+path, "", "")
			return status == want
		}
	}

	h.save("good", "return 1")
	h.save("bad", "throw new Error()")
	h.run("schedules", "create", "good", "@every 1s").ok()
	h.run("schedules", "create", "bad", "@every 1s").ok()
	h.run("scripts", "start", "good").ok()
	eventually(t, "a queue with no worker", metricsMatch(`queue_depth{profile="default"} 1`, `queue_oldest_seconds{profile="default"} \d+\.\d+`))
	worker := h.worker()
	eventually(t, "both schedules' runs", metricsMatch(`database_up 1`,
		`schedule_last_success_timestamp_seconds{profile="default",schedule="good"} \d{10}`, `schedule_health{profile="default",schedule="good",health="ok"} 1`,
		`schedule_last_success_timestamp_seconds{profile="default",schedule="bad"} 0`, `schedule_health{profile="default",schedule="bad",health="failed"} 1`))
	must.Succeed(t, worker.Stop())
	askServer(t, origin+"/api/status", "operator", "{}")
	_, all := askServer(t, origin+"/metrics", "operator", "")
	if helped := regexp.MustCompile(`(?m)^# HELP \w+ \w`).FindAllString(all, -1); len(helped) != strings.Count(all, "# TYPE") {
		t.Errorf("a metric has no help:\n%s", all)
	}
	_, ofOther := askServer(t, origin+"/metrics", "other", "")
	wantNotIn(t, ofOther, "schedule=")

	eventually(t, "readiness", probeGives("/ready", http.StatusOK))
	database.Crash()
	eventually(t, "the loss of readiness", probeGives("/ready", http.StatusServiceUnavailable))
	eventually(t, "health", probeGives("/health", http.StatusOK))
	eventually(t, "the gauge", metricsMatch(`database_up 0`))
	must.Succeed(t, database.Up())
	eventually(t, "readiness again", probeGives("/ready", http.StatusOK))
}
