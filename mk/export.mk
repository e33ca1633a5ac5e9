# The scripts of the HTML export: style, and the types in their JSDoc comments.

PAGE_DIR := analyze/export/page/scripts
# Where Debian's eslint has its modules. Only Debian's own build of Node.js looks there unasked.
DEBIAN_NODE_MODULES := /usr/share/nodejs

.PHONY: lint-js

lint-js:
	NODE_PATH=$(DEBIAN_NODE_MODULES) eslint --format unix $(PAGE_DIR)
	tsc --project $(PAGE_DIR)
