//go:build release

package e2e

import (
	"archive/zip"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"glovebox/internal/dev/binarytest"
	"glovebox/internal/dev/must"
)

// processPrng stands in for bcryptprimitives.dll, which Wine 8 lacks and without which no Go program starts.
const processPrng = `#include <windows.h>
#include <ntsecapi.h>
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE data, SIZE_T size) { return RtlGenRandom(data, size); }
`

// wine is a new Windows installation, with a glovebox.
type wine struct {
	*home
	program string
}

func newWine(t *testing.T, archive string) wine {
	dir := t.TempDir()
	files, err := zip.OpenReader(archive)
	must.Succeed(t, err)
	defer files.Close()
	must.Succeed(t, os.CopyFS(dir, files))
	w := wine{&home{t: t, Dir: dir}, filepath.Join(dir, strings.TrimSuffix(filepath.Base(archive), ".zip"), "glovebox.exe")}
	// The overrides keep Wine from offering to download Mono and Gecko. With no home set, Windows' own folders are used.
	w.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "WINEPREFIX=" + dir + "/prefix", "WINEDEBUG=-all", "WINEDLLOVERRIDES=mscoree,mshtml="}
	inPrefix := append([]string{"env", "--ignore-environment"}, w.Env...)
	// A server that stays spares each command the start of Windows' services. They would hold its pipes open, too.
	execute(t, dir, append(inPrefix, "sh", "-ec", "exec >wine.log 2>&1; mkdir prefix; wineserver --persistent; wine wineboot --init")...)
	t.Cleanup(func() {
		must.Succeed(t, exec.Command(inPrefix[0], append(inPrefix[1:], "sh", "-ec", "wineserver --kill; wineserver --wait")...).Run())
	})
	library := filepath.Join(dir, "prefix/drive_c/windows/system32/bcryptprimitives.dll")
	if _, err := os.Stat(library); err != nil {
		execute(t, dir, "x86_64-w64-mingw32-gcc", "-shared", "-o", library, w.write("prng.c", processPrng))
	}
	return w
}

func (w wine) command(args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	w.t.Cleanup(cancel)
	command := exec.CommandContext(ctx, "wine", append([]string{w.program}, args...)...)
	command.Dir = w.Dir
	command.Env = w.Env
	return command
}

func (w wine) run(args ...string) outcome {
	w.t.Helper()
	return runToEnd(w.t, w.command(args...))
}

// checkWindows uses all that needs no browser.
func checkWindows(t *testing.T, archive string) {
	if runtime.GOARCH != "amd64" {
		t.Skip("Wine runs only programs for this machine's processor")
	}
	w := newWine(t, archive)
	s := serve(t, pages{"/": "<h1>Lamp</h1>"})
	wantIn(t, w.run("version").ok(), "v0 windows/amd64")

	// The import is bundled in a child process.
	w.write("shop/lib/visits.ts", `export const visit = async (): Promise<number> => {
		const visits = ((await state.get("visits")) ?? 0) + 1;
		await state.set("visits", visits);
		return visits }`)
	w.write("shop/lamp.ts", `import { visit } from "./lib/visits.ts";
		export default async () => [await (await fetch("`+s.URL+`")).text(), await visit()]`)
	w.run("scripts", "save", "lamp", `shop\lamp.ts`).ok()
	w.run("scripts", "run", "lamp").fails(3, "denied", "loopback")
	wantJSON(t, w.run("scripts", "run", "lamp", "--allow-private", s.Host).ok(), `["<h1>Lamp</h1>", 1]`)
	w.write("spin.js", "for (;;);")
	w.run("run", "spin.js", "--fuel", "10000000").fails(4, "out_of_fuel")
	w.write("bloat.js", "for (const all = []; ; ) all.push(new ArrayBuffer(1 << 20))")
	w.run("run", "bloat.js").fails(4, "out_of_memory")
	if cached, _ := filepath.Glob(w.Dir + "/prefix/drive_c/users/*/AppData/Local/cache/glovebox/modules/*/wazero*"); len(cached) != 1 {
		t.Errorf("got %q, want the engine in the cache", cached)
	}

	server := binarytest.NewServer(w.command("mcp", "--allow-private", s.Host))
	via, err := server.StartOnStdio()
	must.Succeed(t, err)
	a := connect(t, server, via)
	wantJSON(t, string(a.runScript("lamp", nil).Result), `["<h1>Lamp</h1>", 2]`)
	a.fails("script_error", "run_code", args{"code": "throw new Error('no luck')"}, "no luck")
	server.Stdin.Close()
	must.Succeed(t, server.Wait())

	wantIn(t, w.run("runs").ok(), "completed", "denied", "out_of_fuel", "script_error")
	wantIn(t, w.run("audit").ok(), s.URL)
}
