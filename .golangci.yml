version: "2"
linters:
  enable: [bodyclose, errorlint, gocritic, misspell, nilerr, nolintlint, revive, unconvert, unparam]
  settings:
    revive:
      rules:
        - name: exported
        - name: indent-error-flow
        - name: redefines-builtin-id
        - name: unreachable-code
    staticcheck:
      # Graph code reads as formulas with GoMLX's operations unqualified, as its own docs advise.
      dot-import-whitelist: [github.com/gomlx/gomlx/core/graph]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
