package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"glovebox/internal/dev/must"
)

// asNewUser keeps init away from the real clients of whoever runs the tests.
func (h *home) asNewUser() *home {
	for _, name := range []string{"HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "XDG_CONFIG_HOME"} {
		h.Env = append(h.Env, name+"="+h.Dir)
	}
	h.Env = append(h.Env, "CLAUDE_CONFIG_DIR=", "CODEX_HOME=")
	return h
}

func (h *home) read(name string) string {
	h.t.Helper()
	text, err := os.ReadFile(filepath.Join(h.Dir, name))
	must.Succeed(h.t, err)
	return string(text)
}

func TestInitRegistersAServerThatStarts(t *testing.T) {
	h := newHome(t).asNewUser()
	h.run("init").fails(1, "not_found", "cursor")
	const before = `{"mcpServers": {"other": {"command": "x"}}}`
	h.write(".cursor/mcp.json", before)
	h.write(".codex/config.toml", "# mine\n")
	h.write("mine.yaml", "profiles: {shop: {extends: local}}")
	line := []string{"init", "--config", "mine.yaml", "--profile", "shop", "--read-only", "--tools", "code"}

	wantIn(t, h.run(append(line, "--dry-run")...).ok(), "Cursor: would update", "Codex: would create", filepath.Join(h.Dir, "mine.yaml"))
	if h.read(".cursor/mcp.json") != before {
		t.Fatal("the dry run wrote")
	}
	wantNotIn(t, h.run(line...).ok(), "Windsurf")
	wantNotIn(t, h.run(line...).ok(), "updated", "created")
	wantIn(t, h.read(".codex/config.toml"), "# mine\n", "[mcp_servers.glovebox.env]")
	wantIn(t, h.read(".cursor/skills/glovebox/SKILL.md"), "name: glovebox")
	backups, _ := filepath.Glob(filepath.Join(h.Dir, ".cursor", "*.bak"))
	if len(backups) != 1 || h.read(filepath.Join(".cursor", filepath.Base(backups[0]))) != before {
		t.Errorf("got the backups %v", backups)
	}

	servers := decode[struct {
		MCPServers map[string]struct{ Args []string }
	}](t, h.read(".cursor/mcp.json")).MCPServers
	elsewhere := newHome(t).mcp(servers["glovebox"].Args[1:]...)
	wantIn(t, elsewhere.ok("status", nil), `"profile":"shop"`, `"permission":"readonly"`)
	if names, _ := elsewhere.tools(); len(names) != 2 || len(servers) != 2 {
		t.Errorf("got the tools %v and the servers %v", names, servers)
	}
}

func TestInitKnowsSixClientsAndGoesOnPastABrokenFile(t *testing.T) {
	h := newHome(t).asNewUser()
	h.write(".claude.json", "{")
	h.Env = append(h.Env, "GLOVEBOX_PERMISSION=readonly")
	got := h.run("init", "claude-code", "claude-desktop", "cursor", "windsurf", "vscode", "codex")
	got.fails(2, "invalid", ".claude.json")
	wantIn(t, got.Stdout, "claude_desktop_config.json", "mcp_config.json", filepath.Join("Code", "User", "mcp.json"), "config.toml", "Cursor: created")
	if got := h.entryIn(".cursor/mcp.json").Env["GLOVEBOX_PERMISSION"]; got != "readonly" {
		t.Errorf("the entry has the permission %q", got)
	}
	h.run("init", "emacs").fails(2, "invalid", "emacs")
}

func TestDoctor(t *testing.T) {
	h := newHome(t)
	wantIn(t, h.run("doctor").ok(), "ok    Config", "ok    Home", "ok    Sandbox", "ok    Browser")
	h.Env = append(h.Env, "GLOVEBOX_CHROME="+h.Dir+"/no-chrome")
	h.write("config.yaml", "profiles: [")
	got := h.run("doctor")
	wantIn(t, got.Stdout, "FAIL  Config", "ok    Sandbox", "FAIL  Browser", "GLOVEBOX_CHROME", "next: ")
	if got.Status != 1 {
		t.Errorf("exit status: got %d, want 1", got.Status)
	}
}

func TestDemo(t *testing.T) {
	wantIn(t, newHome(t).profile(`{network: {resolve: ["glovebox-demo.bank=127.0.0.1"]}}`).run("demo").ok(), "Conical flask", "Butyl gloves", "Distillation kit", "1299", "Fuel ", "memory ",
		"--\n             0\n", "Withheld: POST ", "email = me@example.com", "Stopped. denied: ", "glovebox-demo.bank", "Stopped. out_of_fuel: ")
}
