# Needs npm and uv on PATH. `check` also needs stylua; `test` needs nvim, code-server, chromium and spade-lsp.

NPM := npm --prefix vscode
PACKAGES := vscode/node_modules/.package-lock.json

.PHONY: vsix check test test-neovim test-vscode

vsix: $(PACKAGES)
	rm -rf vscode/dist
	uv build --wheel --no-create-gitignore --out-dir vscode/dist ..
	$(NPM) run package

check: $(PACKAGES)
	$(NPM) run check
	stylua --check neovim

test: test-neovim test-vscode

test-neovim:
	nvim --headless --clean -n -l neovim/test/main.lua

test-vscode: vsix
	$(NPM) test

$(PACKAGES): vscode/package-lock.json
	$(NPM) ci
