# docs/editors.md lists the programs that each target needs.

NPM := npm --prefix vscode
PACKAGES := vscode/node_modules/.package-lock.json

.PHONY: vsix check test test-neovim test-vscode pictures

vsix: $(PACKAGES)
	$(NPM) run package

check: $(PACKAGES)
	$(NPM) run check
	stylua --check neovim

test: test-neovim test-vscode

test-neovim:
	nvim --headless --clean -n -l neovim/test/main.lua

test-vscode: vsix
	$(NPM) test

pictures: vsix
	$(NPM) run pictures

$(PACKAGES): vscode/package-lock.json
	$(NPM) ci
