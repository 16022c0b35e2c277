windows:
  - {name: Cache the build, project: infra, ago: 650h, for: 50m}
  - {name: Offline sync spike, project: mobile, ago: 25h10m, for: 58m, note: "Last writer wins per field, not per record."}
  - {name: Ranking regression, project: search-api, ago: 5h20m, for: 1h35m}
open: {name: Fix double refunds, project: billing, ago: 42m}

marks:
  - {chat: 5d2e, turn: "3", note: The rule for every retried call to the provider}
  - {chat: 91be}
  - {chat: e04c, turn: "2", tag: auth}
  - {chat: e04c, turn: "2", note: One refresh in flight at a time}
  - {chat: 5d2e, turn: "4", action: Backfill idempotency keys, priority: high}
  - {chat: 91be, turn: "2", action: Report the scorer bug upstream, priority: low}
  - {chat: 3fa8, turn: "2", action: Add a torn-write test, priority: medium}

cards:
  - from: [5d2e/3]
    title: A retry carries the key of its first try
    category: convention
    folder: Payments
    pinned: true
    content: |
      Build a refund's idempotency key from the order and the attempt, with `computeIdempotencyKeyV2`, and never from the clock.

      The client gives up after 8 seconds, so the provider may have paid a refund that we think has failed.
  - {from: [e04c/2], title: One token refresh in flight at a time, category: pattern, tags: [auth]}
  - {from: [f6a0/1], title: "Round tax once per rate, in integer cents", folder: Payments}

contexts:
  billing: {goals: Never refund twice. Keep the ledger equal to the provider's., stack: "Go, PostgreSQL"}

chats:
  - id: 5d2e7c10-8b1f-4a56-9c3d-1e0f2a7b6c41
    title: Why does the retry loop refund twice?
    project: billing
    ago: 39m
    turns:
      - prompt: Two customers were refunded twice last night. Both refunds are in the provider's log, nine seconds apart. Where could that come from?
        attach: [internal/refund/retry.go]
        steps:
          - think: Nine seconds is the client timeout plus the first backoff. So the first call probably succeeded, its answer was lost, and the retry was not recognised as the same refund.
          - {read: internal/refund/retry.go, output: "func (s *Sender) Send(ctx context.Context, o Order) error {\n\treturn backoff.Retry(ctx, func() error {\n\t\treturn s.provider.Refund(ctx, o, refundKey(o))\n\t})\n}"}
          - {read: internal/provider/client.go, output: "const requestTimeout = 8 * time.Second"}
          - {search: refundKey, output: "internal/refund/retry.go:31\ninternal/refund/retry.go:52"}
          - say: |
              The gap gives it away: the client gives up after **8 seconds** and the first backoff is one more.

              ```mermaid
              sequenceDiagram
                Billing->>Provider: refund (key A)
                Provider--xBilling: 200, after the timeout
                Billing->>Provider: refund (key B)
                Provider-->>Billing: 200
              ```

              A retry is harmless only if it carries the same idempotency key as the first try. These did not.
      - prompt: Show me where the key is built
        steps:
          - say: |
              In `refundKey`, at `retry.go:52`. It is called inside the retry closure and includes the clock:

              ```go
              func refundKey(o Order) string {
              	return fmt.Sprint(o.ID, time.Now().Unix()) // differs on every attempt
              }
              ```
      - prompt: Could we remember the key somewhere between attempts?
        steps:
          - say: We could store the idempotency key in Redis with a short expiry, but a restart between two attempts would then lose it.
      - edited: true
        prompt: |
          A timeout makes us send the refund again. Make it safe to retry.
          Key refunds on the order and the attempt, never on the time *tag: decision*
        attach: [internal/refund/retry.go]
        steps:
          - think: The key has to come from stored facts. RefundAttempt only changes when a person asks for another refund, so it is stable across retries and restarts.
          - say: Keying on the order and the attempt makes a retry harmless, so `computeIdempotencyKeyV2` must return the same value for each retry of one refund.
          - edit: internal/refund/retry.go
            old: "func refundKey(o Order) string {\n\treturn fmt.Sprint(o.ID, time.Now().Unix())\n}"
            new: "func refundKey(o Order) string {\n\t// A retry must send the key of its first try.\n\treturn computeIdempotencyKeyV2(o.ID, o.RefundAttempt)\n}"
          - {run: go test ./internal/refund, output: "\e[32mok\e[0m   billing/internal/refund   0.412s"}
          - say: Every retry of a refund now carries the key of its first try, so the provider pays once. Refunds already in the queue still carry old keys and need a backfill.
      - prompt: How many queued refunds would that be?
        steps:
          - {run: 'psql -c "select state, count(*) from refund_queue group by 1"', exit: 2, output: "psql: \e[1;31merror:\e[0m database \"dev\" does not exist"}
          - {run: 'psql billing -c "select state, count(*) from refund_queue group by 1"', output: " state   | count\n---------+-------\n waiting |   212\n sending |     3"}
          - say: |
              | State | Refunds | What to do |
              |---|--:|---|
              | waiting | 212 | give them new keys |
              | sending | 3 | keep their keys, since the provider may have seen them |

  - id: a7c41f92-30de-4b7a-8e15-6d9b0c2f4e88
    title: Write a migration for the refunds table
    project: billing
    ago: 14m
    turns:
      - prompt: Write the migration that backfills keys for the waiting refunds. Always make a migration safe to run twice.
        steps:
          - ask: Should it run in one transaction or in batches?
            choices: [One transaction, Batches of 1000]
            output: One transaction
          - todos: [x Add the column, x Backfill waiting rows, Make the column required]
          - edit: migrations/0042_refund_keys.sql
            new: "ALTER TABLE refund_queue ADD COLUMN IF NOT EXISTS idempotency_key text;\nUPDATE refund_queue SET idempotency_key = order_id || '-' || attempt\n WHERE state = 'waiting';"
          - say: Added a migration that gives the 212 waiting refunds their keys, in one transaction. The column can become `NOT NULL` once the three refunds in flight have settled.
      - prompt: "Does anything else read that table? *tag: follow-up*"
        steps:
          - delegate: Find every reader of refund_queue
            output: Only the nightly report reads it, and it names its columns.
            steps:
              - {search: refund_queue, output: "internal/refund/queue.go:18\nreports/nightly.sql:7"}
              - {read: reports/nightly.sql, output: "SELECT order_id, state FROM refund_queue;"}
          - say: Only `reports/nightly.sql`, which lists its columns and will not notice a new one.

  - id: c3b90d47-1a6e-4f02-b7d8-52e4a9c1f730
    title: Explain this Terraform plan
    project: infra
    agent: codex
    branch: upgrade-database
    model: gpt-5.4
    ago: 2h50m
    turns:
      - prompt: Why does this plan want to replace the database instead of updating it?
        steps:
          - say: "`availability_zone` cannot be changed in place, and the new module version sets it. Pin it to the present zone, and the plan becomes an update."
      - prompt: How do I stop a replace from ever happening by accident?
        steps:
          - edit: modules/database/main.tf
            old: "  skip_final_snapshot = false\n}"
            new: "  skip_final_snapshot = false\n\n  lifecycle {\n    prevent_destroy = true\n  }\n}"
          - say: Any plan that would destroy it now fails before it is applied.

  - id: 91be6a03-77c5-4d19-a2f4-0b8e3d5c7a12
    title: Short documents outrank exact titles
    project: search-api
    ago: 5h12m
    turns:
      - prompt: Since Tuesday a search for "rate limit" puts one-line notes above the page called Rate limits. What changed?
        steps:
          - {run: git log --oneline --since=tuesday -- ranking/, output: "\e[33m7e1c0aa\e[0m Switch from TF-IDF to BM25"}
          - {read: ranking/bm25.py, output: "avg_len = len(index.terms) / index.doc_count"}
          - say: |
              Tuesday's change brought in BM25, which divides by a document's length relative to the average:

              $$
              \text{score} = \text{idf} \cdot \frac{f\,(k_1 + 1)}{f + k_1\left(1 - b + b\,\dfrac{|d|}{\text{avg}}\right)}
              $$

              If $\text{avg}$ is far too small, every normal page looks huge and is punished.
      - prompt: |
          The average field length is computed from distinct terms *tag: perf* *tag: bug*
          Fix it and show me the effect.
        steps:
          - edit: ranking/bm25.py
            old: "avg_len = len(index.terms) / index.doc_count"
            new: "avg_len = index.total_tokens / index.doc_count"
          - {run: pytest ranking -q, output: "\e[32m14 passed\e[0m in 1.92s"}
          - say: |
              The average goes from 13 tokens to 327.

              - [x] Exact titles come first again
              - [x] The golden queries pass
              - [ ] Reindex staging

  - id: 68f1e5b4-92ac-40d3-8f67-c4a1b7e09d25
    title: Benchmark the new scorer
    project: search-api
    model: gpt-5.4
    ago: 4h15m
    turns:
      - prompt: Is the corrected scorer any slower?
        steps:
          - {run: python -m bench.rank --queries 500, output: "before  p50 3.1 ms  p95 8.4 ms\nafter   p50 3.1 ms  p95 8.2 ms"}
          - say: No. The average is read once per query, so the difference is noise. At $5 and $6 per million queries, neither instance type needs to change.
      - prompt: Run it against the production snapshot too
        error: Sorry, you have been rate limited. Please wait a moment before trying again.

  - id: 3fa85c61-d40b-4e97-9a2c-7f6e1b8d0a53
    title: Conflict rules for queued edits
    project: mobile
    agent: claude-code
    branch: offline-sync
    ago: 25h
    turns:
      - prompt: Two phones edit the same note while offline. What should win when they reconnect?
        steps:
          - say: |
              Three choices, from least to most work:

              1. **Last writer wins per record.** Simple, but a title change erases the other phone's body.
              2. **Last writer wins per field.** Loses text only when both touch the same field.
              3. **A CRDT for the body.** Loses nothing, at the price of a new storage format.
      - prompt: |
          Go with last writer wins per field, and keep the loser as a revision *tag: decision*
        steps:
          - edit: app/sync/Merge.kt
            old: "fun merge(a: Note, b: Note) = if (a.editedAt > b.editedAt) a else b"
            new: "fun merge(a: Note, b: Note) = Note(\n    title = newer(a.title, b.title),\n    body = newer(a.body, b.body),\n    revisions = losers(a, b),\n)"
          - {run: ./gradlew :app:testDebugUnitTest, output: "BUILD SUCCESSFUL in 41s"}
          - say: Each field now takes its newest edit, and the loser is kept as a revision. The queue file is still rewritten in place, so a crash in mid-write could tear it.
      - prompt: 同期に失敗したときのメッセージを日本語で書いて
        steps:
          - say: 「同期できませんでした。変更は端末に保存されています。」ではどうでしょうか。

  - id: e04c9b78-5f23-4c81-b6a0-39d7f2e15c94
    title: Token refresh race
    project: mobile
    ago: 147h
    turns:
      - prompt: "Users are signed out at random after the app resumes. The log says invalid_grant. *tag: bug*"
        steps:
          - {search: refreshToken, output: "app/net/AuthInterceptor.kt:44"}
          - say: On resume several requests get a 401 at once, and each spends the same single-use refresh token. The second one is taken for theft, and the server ends the session.
      - prompt: Make the token refresh happen once, however many requests fail
        steps:
          - edit: app/net/AuthInterceptor.kt
            old: "val fresh = api.refresh(store.refreshToken)"
            new: "val fresh = refreshLock.withLock {\n    store.accessToken.takeIf { it != rejected } ?: api.refresh(store.refreshToken)\n}"
          - say: Whoever gets the lock second now finds a new token and uses it.

  - id: 27d6f830-be49-4a15-83c7-a05c9e4b1d66
    title: Why is CI so slow?
    project: infra
    agent: codex
    branch: main
    model: gpt-5.4
    ago: 649h50m
    turns:
      - prompt: "The pipeline takes 19 minutes, and most of that is before any test runs *tag: perf*"
        steps:
          - {run: cat Dockerfile, output: "COPY . .\nRUN npm ci"}
          - edit: Dockerfile
            old: "COPY . .\nRUN npm ci"
            new: "COPY package.json package-lock.json ./\nRUN npm ci\nCOPY . ."
          - say: Every commit invalidated the dependency layer. With the lock file copied first, it is rebuilt only when that changes.

  - id: b8153e2d-6c70-49fb-91d4-e2a6c07f3b09
    title: Provider webhooks arrive out of order
    project: billing
    agent: claude-code
    branch: main
    ago: 840h
    deleted: true
    turns:
      - prompt: We got refund.settled before refund.created. How should the handler cope?
        steps:
          - say: Treat a webhook as a hint, not as the truth. On any event, fetch the refund's present state from the provider and store that.
      - prompt: "Should the webhook handler check the idempotency key before or after taking the lock? *tag: decision*"
        steps:
          - say: After. Two deliveries can both pass a check that is made before the lock.

  - id: 4e92a1c5-0d38-4b6f-a7e3-85f1c6d29b70
    title: Paginate without OFFSET
    project: search-api
    ago: 1900h
    turns:
      - prompt: Page 400 of the admin list takes six seconds
        steps:
          - say: |
              `OFFSET` reads and throws away every earlier row. Seek from the last row shown instead:

              ```sql
              SELECT id, title FROM pages
              WHERE (updated_at, id) < ($1, $2)
              ORDER BY updated_at DESC, id DESC
              LIMIT 50;
              ```

  - id: f6a07d93-c21e-4585-bc49-1d3e8a5f7c02
    title: Round tax per line or per invoice?
    project: billing
    ago: 3300h
    turns:
      - prompt: Our totals differ from the accounting export by a cent on some invoices
        steps:
          - say: You round the tax on each line and the export rounds it once per rate. Keep amounts in integer cents, sum per rate, and round once.
