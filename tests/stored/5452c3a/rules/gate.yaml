# The rules that a change must meet. `aep-gate check` reads them from the default branch.
version: aep-gate/1
profile: gate.standard
# For each changed file, the first match wins. Patterns are as in .gitignore.
paths:
  # Prose needs no check and no approval.
  - match: [/README.md, /README.rst, /CHANGELOG.md, /CHANGELOG.rst, /CHANGES.md, /CHANGES.rst,
            "/docs/**/*.md", "/docs/**/*.rst"]
    kind: documentation
    profile: gate.docs
  # A lock file needs passing checks, and no approval.
  - match: ["*.lock", "*.lockfile", package-lock.json, pnpm-lock.yaml, go.sum]
    kind: dependency-upgrade
    profile: gate.checks
