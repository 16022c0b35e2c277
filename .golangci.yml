version: "2"

run:
  build-tags: [real]

linters:
  default: standard
  enable:
    - bodyclose
    - containedctx
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - gosec
    - intrange
    - misspell
    - nilerr
    - noctx
    - nolintlint
    - revive
    - rowserrcheck
    - sqlclosecheck
    - unconvert
    - unparam
    - usetesting
  settings:
    errcheck:
      # These write to buffers that keep their first error for the flush.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    gosec:
      # CCE's job is to read files that the user names, and its cookie is for plain HTTP on loopback.
      excludes: [G104, G304, G703, G124]
    revive:
      rules:
        - name: exported
        - name: package-comments
        - name: context-as-argument
        - name: error-return
        - name: indent-error-flow
        - name: receiver-naming
        - name: unused-parameter
        - name: var-naming
    depguard:
      rules:
        only-index-uses-bleve:
          files: ["!**/index/*.go", "!**/index/segment/*.go", "!**/search/relevance_test.go"] # that test stems words by other means than the index
          deny: [{pkg: github.com/blevesearch, desc: only package index imports bleve}]
        chat-is-plain:
          list-mode: strict
          files: ["**/engine/chat/*.go", "!$test"]
          allow: [$gostd, cce/engine/lazyregexp]
        lower-layers-know-only-the-model:
          list-mode: lax
          files:
            - "**/engine/{discover,merge,journal,catalog,export}/*.go"
            - "**/index/*.go"
            - "!$test"
          allow: [cce/engine/chat, cce/engine/contain, cce/engine/diff, cce/engine/disk, cce/engine/journal/internal, cce/engine/linematch, cce/engine/outcome, cce/engine/private, cce/engine/recent, cce/engine/redact, cce/engine/reply, cce/engine/result, cce/engine/secrets, cce/engine/textfile, cce/index/english, cce/index/segment]
          deny: [{pkg: cce/, desc: a lower layer imports only the model and small leaf packages}]
        backends-know-only-the-model:
          list-mode: lax
          files: ["**/engine/source/**", "!$test"]
          allow: [cce/engine/chat, cce/engine/contain, cce/engine/discover, cce/engine/lazyregexp, cce/engine/private, cce/engine/source, cce/engine/textfile]
          deny: [{pkg: cce/, desc: a backend imports only the model}]
        engine-knows-no-page:
          files: ["**/engine/**", "!$test"]
          deny:
            - {pkg: cce/web, desc: the engine is below the server}
            - {pkg: cce/views, desc: the engine is below the pages}
        # The rows of docs/how-it-works/architecture.md: none imports one above it.
        features:
          files: ["**/engine/{remote,knowledge,assistant,credentials,recap,setup,login,resume,exporter,forget,repair,repo,status,versions}/**", "!$test"]
          deny: [{pkg: cce/engine$}, {pkg: cce/engine/demo}]
        windows-and-marks:
          files: ["**/engine/{window,marks,usage}/**", "!$test"]
          deny: [{pkg: cce/engine$}, {pkg: cce/engine/demo}, {pkg: cce/engine/knowledge}, {pkg: cce/engine/assistant},
            {pkg: cce/engine/setup}, {pkg: cce/engine/exporter}, {pkg: cce/engine/forget}, {pkg: cce/engine/repair}, {pkg: cce/engine/repo},
            {pkg: cce/engine/versions}, {pkg: cce/engine/recap},
            {pkg: cce/engine/status}, {pkg: cce/engine/remote}, {pkg: cce/engine/resume}]
        the-way-in:
          files: ["**/engine/ingest/**", "!$test"]
          deny: [{pkg: cce/engine$}, {pkg: cce/engine/demo}, {pkg: cce/engine/knowledge}, {pkg: cce/engine/assistant},
            {pkg: cce/engine/setup}, {pkg: cce/engine/exporter}, {pkg: cce/engine/forget}, {pkg: cce/engine/repair}, {pkg: cce/engine/repo},
            {pkg: cce/engine/versions}, {pkg: cce/engine/recap},
            {pkg: cce/engine/status}, {pkg: cce/engine/remote}, {pkg: cce/engine/resume}, {pkg: cce/engine/window}, {pkg: cce/engine/marks}]
        queries:
          files: ["**/engine/{query,search,indexer,meaning}/**", "!$test"]
          deny: [{pkg: cce/engine$}, {pkg: cce/engine/demo}, {pkg: cce/engine/knowledge}, {pkg: cce/engine/assistant},
            {pkg: cce/engine/setup}, {pkg: cce/engine/exporter}, {pkg: cce/engine/forget}, {pkg: cce/engine/repair}, {pkg: cce/engine/repo},
            {pkg: cce/engine/versions}, {pkg: cce/engine/recap},
            {pkg: cce/engine/status}, {pkg: cce/engine/remote}, {pkg: cce/engine/resume}, {pkg: cce/engine/window}, {pkg: cce/engine/marks}, {pkg: cce/engine/ingest}]
        store:
          files: ["**/engine/{store,home}/**", "!$test"]
          deny: [{pkg: cce/engine$}, {pkg: cce/engine/demo}, {pkg: cce/engine/knowledge}, {pkg: cce/engine/assistant},
            {pkg: cce/engine/setup}, {pkg: cce/engine/exporter}, {pkg: cce/engine/forget}, {pkg: cce/engine/repair}, {pkg: cce/engine/repo},
            {pkg: cce/engine/versions}, {pkg: cce/engine/recap},
            {pkg: cce/engine/status}, {pkg: cce/engine/remote}, {pkg: cce/engine/resume}, {pkg: cce/engine/window}, {pkg: cce/engine/marks}, {pkg: cce/engine/ingest},
            {pkg: cce/engine/query}, {pkg: cce/engine/search}, {pkg: cce/engine/indexer}, {pkg: cce/engine/meaning}]
        sources:
          files: ["**/engine/{capture,discover,exclude}/**", "!$test"]
          deny: [{pkg: cce/engine$}, {pkg: cce/engine/demo}, {pkg: cce/engine/knowledge}, {pkg: cce/engine/assistant},
            {pkg: cce/engine/setup}, {pkg: cce/engine/exporter}, {pkg: cce/engine/forget}, {pkg: cce/engine/repair}, {pkg: cce/engine/repo},
            {pkg: cce/engine/versions}, {pkg: cce/engine/recap},
            {pkg: cce/engine/status}, {pkg: cce/engine/remote}, {pkg: cce/engine/resume}, {pkg: cce/engine/window}, {pkg: cce/engine/marks}, {pkg: cce/engine/ingest},
            {pkg: cce/engine/query}, {pkg: cce/engine/search}, {pkg: cce/engine/indexer}, {pkg: cce/engine/meaning}, {pkg: cce/engine/store},
            {pkg: cce/engine/home}]
        leaves-know-only-leaves:
          list-mode: lax
          files: ["**/engine/{activity,config,contain,diff,disk,embed,gitrepo,input,jsonc,lazyregexp,linematch,logs,model,outcome,peer,private,recent,redact,reply,result,secrets,shell,textfile}/*.go", "!$test"]
          allow: [cce/engine/chat, cce/engine/config, cce/engine/diff, cce/engine/disk, cce/engine/embed, cce/engine/jsonc, cce/engine/lazyregexp, cce/engine/private, cce/engine/reply, cce/engine/result, cce/engine/secrets, cce/engine/textfile]
          deny: [{pkg: cce/, desc: a leaf imports only the model and other leaves}]
        a-hook-opens-no-cache:
          list-mode: lax
          files: ["**/engine/hook/*.go", "!$test"]
          allow: [cce/engine/chat, cce/engine/journal, cce/engine/private, cce/engine/result, cce/engine/source/protocol]
          deny: [{pkg: cce/, desc: a hook only appends to its queue and reads prepared context}]
        static-is-only-files:
          list-mode: strict
          files: ["**/static/*.go"]
          allow: [$gostd]
        views-take-plain-data:
          list-mode: lax
          files: ["**/views/**", "!$test"]
          allow: [cce/engine/chat, cce/engine/config, cce/engine/diff, cce/engine/result, cce/engine/source$, cce/static, cce/views]
          deny: [{pkg: cce/, desc: views render plain data and do no I/O}]
        web-has-no-storage:
          files: ["**/web/**", "!$test"]
          deny:
            - {pkg: database/sql, desc: handlers call the engine}
            - {pkg: cce/engine/catalog, desc: handlers call the engine}
            - {pkg: cce/engine/journal, desc: handlers call the engine}
            - {pkg: cce/engine/source, desc: handlers call the engine}
            - {pkg: cce/index, desc: handlers call the engine}
  exclusions:
    rules:
      # Tests make up their data with seeded randomness, and start the binary under test.
      - {path: _test\.go, linters: [gosec]}
      - {path: cmd/ccebench, text: G204}

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
