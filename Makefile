# Every target installs what it lacks; only Go is assumed.

VERSION  ?= $(shell git describe --tags --always --dirty 2>/dev/null)
BINARY   := bin/glovebox$(shell go env GOEXE)
GOLANGCI_VERSION := v2.15.0
GOLANGCI := bin/golangci-lint-$(GOLANGCI_VERSION)/golangci-lint
JS_TOOLS := .ci/node_modules/.bin
GO_BUILD := CGO_ENABLED=0 go build -trimpath -ldflags '-s -w -X main.version=$(VERSION)'
PLAIN_TEST := CGO_ENABLED=0 go test -trimpath -count=1
TARGETS  ?= linux_amd64 linux_arm64 darwin_amd64 darwin_arm64 windows_amd64 windows_arm64
PREFIX   ?= $(if $(filter 0,$(shell id -u)),/usr/local,$(HOME)/.local)
INSTALLED = $(DESTDIR)$(PREFIX)
PACKAGES  = $$(go list ./... | grep -v -e /bench -e /e2e)
# Property tests try the same cases every time. RAPID_SEED=0 picks new ones.
export RAPID_SEED ?= 1

.PHONY: build demo check test test-packages test-binary test-apps test-asking test-confinement test-dashboard test-dry-runs test-healing test-traces test-relay test-writes bench bench-apps fuzz soak conformance lint format docs engine browser npm
.PHONY: completions install uninstall dist test-deploy test-release vulncheck

build: engine
	$(GO_BUILD) -o $(BINARY) ./cmd/glovebox

completions: build
	mkdir -p bin/completions
	$(BINARY) completion bash > bin/completions/glovebox.bash
	$(BINARY) completion zsh > bin/completions/_glovebox
	$(BINARY) completion fish > bin/completions/glovebox.fish
	$(BINARY) completion powershell > bin/completions/glovebox.ps1

install: completions
	mkdir -p "$(INSTALLED)/bin" "$(INSTALLED)/share/bash-completion/completions" "$(INSTALLED)/share/zsh/site-functions" "$(INSTALLED)/share/fish/vendor_completions.d"
	install -m 755 $(BINARY) "$(INSTALLED)/$(BINARY)"
	install -m 644 bin/completions/glovebox.bash "$(INSTALLED)/share/bash-completion/completions/glovebox"
	install -m 644 bin/completions/_glovebox "$(INSTALLED)/share/zsh/site-functions/"
	install -m 644 bin/completions/glovebox.fish "$(INSTALLED)/share/fish/vendor_completions.d/"
	@case ":$$PATH:" in *":$(PREFIX)/bin:"*) ;; *) echo "Add $(PREFIX)/bin to your PATH." ;; esac

uninstall:
	cd "$(INSTALLED)" && rm -f $(BINARY) share/bash-completion/completions/glovebox share/zsh/site-functions/_glovebox share/fish/vendor_completions.d/glovebox.fish

dist: completions
	rm -rf dist bin/dist
	for target in $(TARGETS); do GOOS=$${target%_*} GOARCH=$${target#*_} $(GO_BUILD) -o bin/dist/$$target/ ./cmd/glovebox || exit 1; done
	SOURCE_DATE_EPOCH=$$(git log -1 --format=%ct) go run ./internal/dev/release $(VERSION) bin/dist/*/*

# Installs the last commit in each way, and uses the result. On Linux, with bash-completion and qemu-user.
test-release: browser
	.ci/install wine
	go test -tags release -count=1 -timeout 30m -v -run TestRelease ./e2e

# Builds the image, and uses the compose file's services. On Linux, as root, with Docker.
test-deploy: engine browser
	docker build --file deploy/Dockerfile --tag glovebox .
	$(PLAIN_TEST) -tags deploy -timeout 20m -v -run TestDeploy ./e2e

vulncheck:
	go run golang.org/x/vuln/cmd/govulncheck@v1.10.0 ./...

demo: browser build
	$(BINARY) demo

# For every commit: no race detector and no built binary, and a package that has passed is skipped until it changes.
SLOW_TESTS := TestEveryOperationAnswersBadArgumentsClearly
check: lint
	.ci/install browser postgres proxy
	CGO_ENABLED=0 go test -trimpath -vet=off -skip '$(SLOW_TESTS)' $(PACKAGES)
	$(PLAIN_TEST) -vet=off e2e/layout_test.go

test:
	.ci/install npm compiler browser display keyring postgres proxy sandbox
	$(MAKE) lint
	$(MAKE) -j2 test-packages test-binary

# The rewriter's suites and the bad arguments are too slow for the race detector.
test-packages:
	go test -race -count=1 $(PACKAGES)
	$(PLAIN_TEST) ./runtime/meter
	$(PLAIN_TEST) ./hostfuncs -run BadArguments

# These use the binary as a release builds it, into which the race detector cannot see. Many of them mostly wait.
test-binary:
	$(PLAIN_TEST) -timeout 20m -parallel 4 ./e2e

# The targets that have a peer, and every feature through each interface. On Linux. PARTS="crawl fuel" runs only those.
bench: engine browser bench/node_modules
	go -C bench/wasmtime mod download
	go run ./bench $(PARTS)

# The tasks of test-apps beside Playwright MCP. APPS=django runs one; PEER=unsettled takes away that server's pauses.
bench-apps: engine browser bench/node_modules
	$(PLAIN_TEST) -tags apps -timeout 30m -run '^$$' -bench 'BesidePlaywright/$(or $(PEER),default)/$(APPS)' -benchtime $(or $(ROUNDS),1)x ./e2e/apps

bench/node_modules: bench/package-lock.json | npm
	@echo "Installing the peers into bench/node_modules"
	npm ci --prefix bench --no-audit --no-fund
	@touch $@

# Ten sessions under kills and bad sites, on Linux: make soak SOAK='-soak.for 2m -soak.seed 7'
soak: engine browser
	go test -tags soak -count=1 -v -timeout 0 -run TestSoak ./e2e $(SOAK)

# Each fuzz test in turn: make fuzz FUZZ_TIME=30s. `make test` runs only their seeds.
FUZZ_TIME ?= 10m
fuzz: engine
	grep -ro --include='*_test.go' '^func Fuzz[A-Za-z]*' guests internal runtime | while IFS=': ' read -r file _ name; do \
		$(PLAIN_TEST) "./$${file%/*}" -run '^$$' -fuzz "^$$name$$" -fuzztime $(FUZZ_TIME) || exit 1; done

# The suites of browsing and of the guard, through the extension in a person's Chrome.
RELAY_SUITES := $(wildcard $(patsubst %,e2e/%_test.go,navigate snapshot tabs fill pointer files inspect frameworks page playwright \
	traffic trace record heal guard_evaluate guard_fields guard_network guard_secrets guard_sensitive guard_transport))
test-relay: engine
	.ci/install browser display
	GLOVEBOX_E2E_RELAY=1 go test -count=1 -timeout 30m ./e2e -run "^($$(sed -n 's/^func \(Test[A-Za-z0-9]*\).*/\1/p' $(RELAY_SUITES) | paste -sd '|' -))$$"

# Every way out of a confined run through every door, and each again with confinement off.
test-confinement: engine browser
	$(PLAIN_TEST) -tags confinement -timeout 30m -run TestConfinement ./e2e

# Tasks and scrapes in real applications, which it installs in the user's cache. On Debian 12, with micromamba. APPS=wordpress runs one.
test-apps: engine browser
	$(PLAIN_TEST) -tags apps -timeout 30m -v -run 'Test(Tasks|ConfinedTasks|TracedScripts|Scrapes)/$(APPS)' ./e2e/apps

# The tasks of two of them as dry runs, and then saved with the meta that those give.
test-dry-runs: engine browser
	$(PLAIN_TEST) -tags apps -timeout 30m -v -run 'TestDryRuns/$(APPS)' ./e2e/apps

# Their tasks under `writes: ask`, with an approver that keeps what it is asked.
test-asking: engine browser
	$(PLAIN_TEST) -tags apps -timeout 30m -v -run 'TestAsking/$(APPS)' ./e2e/apps

# Saved scripts that learn on an old version of each of several such applications, and run on a new one with other data.
test-healing: engine browser
	$(PLAIN_TEST) -tags apps -timeout 30m -v -run 'TestHealing/$(APPS)' ./e2e/apps

# Values in such applications, each traced to a declared source.
test-traces: engine browser
	$(PLAIN_TEST) -tags apps -timeout 30m -v -run 'TestTraces/$(APPS)' ./e2e/apps

# Every route by which a write could leave, through every door and under each setting.
test-writes: engine browser
	$(PLAIN_TEST) -tags writes -timeout 30m -run TestEveryWriteRoute ./e2e

# The dashboard in Chromium: on SQLite, on PostgreSQL with a worker in another home, and behind nginx with TLS.
test-dashboard: engine $(JS_TOOLS)
	.ci/install browser postgres nginx
	$(PLAIN_TEST) -tags dashboard -run 'Dashboard|TestTheOperator' ./e2e

# The MCP project's own inspector and scenarios, which need Node 22 or later.
conformance: engine browser $(JS_TOOLS)
	go test -tags conformance -count=1 -v -run 'TestInspector|TestConformance' ./e2e

# With the flags of the build, so that no package is compiled again. golangci-lint includes go vet.
lint: engine $(GOLANGCI) $(JS_TOOLS)
	CGO_ENABLED=0 go run -trimpath ./internal/dev/onestatement $$(find . -name '*.go' -not -path '*/node_modules/*')
	CGO_ENABLED=0 GOFLAGS=-trimpath $(GOLANGCI) run --config .ci/golangci.yml
	$(JS_TOOLS)/biome ci --config-path .ci/js-style.json .
	for project in .ci/tsconfig.*.json; do $(JS_TOOLS)/tsc --project $$project || exit 1; done

format: $(GOLANGCI) $(JS_TOOLS)
	$(GOLANGCI) fmt --config .ci/golangci.yml
	$(JS_TOOLS)/biome check --write --config-path .ci/js-style.json .

# Rewrites the generated references in docs/: the operations, the config and its schema.
docs:
	go test ./hostfuncs ./configs -run TestReferenceIsCurrent -update

# The JS engine and the dashboard's library are pinned downloads that the build embeds.
engine: npm
	go generate ./guests/js ./cmd/glovebox/internal/dashboard/morph

browser:
	.ci/install browser

npm:
	@.ci/install npm

$(GOLANGCI):
	@echo "Installing golangci-lint $(GOLANGCI_VERSION) into bin/"
	GOBIN="$(CURDIR)/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_VERSION)

$(JS_TOOLS): .ci/package-lock.json | npm
	@echo "Installing Biome, TypeScript and the libraries that tests drive into .ci/node_modules"
	npm ci --prefix .ci --no-audit --no-fund
	@touch $@
