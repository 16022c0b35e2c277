package codex

import (
	"cmp"
	"context"
	"database/sql"
	"errors"

	"cce/engine/chat"
	"cce/engine/lazyregexp"
	"cce/engine/source/agent"
	"cce/engine/source/internal/sqlite"
	"cce/engine/source/internal/wire"
	"cce/engine/textfile"
)

// namesName is the log of the names that threads were given, which older releases have in place of a column.
const namesName = "session_index.jsonl"

// indexName is that of the database that lists the threads.
var indexName = lazyregexp.New(`^state_\d+\.sqlite$`)

// readIndex returns the titles that are more than a first prompt. It reads no other column, and no other table.
func readIndex(ctx context.Context, path string) (agent.Bundle, error) {
	titles, err := sqlite.Read(ctx, path, func(ctx context.Context, db *sql.DB) (map[string]string, error) {
		titles := map[string]string{}
		schema, err := sqlite.SchemaOf(ctx, db)
		if err != nil || !schema.Has("threads", "id", "title") {
			return titles, err
		}
		name, prompt, source := "''", "''", "''"
		if schema.Has("threads", "name") {
			name = "name"
		}
		if schema.Has("threads", "first_user_message") {
			prompt = "first_user_message"
		}
		if schema.Has("threads", "source") {
			source = "source"
		}
		// Only a thread that Codex started for itself has an object for its source.
		query := `SELECT id, ifnull(` + name + `, ''), iif(instr(ifnull(` + prompt + `, ''), title) > 0, '', ifnull(title, ''))
			FROM threads WHERE ifnull(` + source + `, '') NOT LIKE '{%'`
		var id, given, title string
		return titles, sqlite.Each(ctx, db, []any{&id, &given, &title}, func() error {
			if typed, _ := cutEditorContext(title); given+typed != "" {
				titles[id] = chat.FirstLine(cmp.Or(given, typed))
			}
			return nil
		}, query)
	})
	return agent.Bundle{Titles: titles}, err
}

// readNames returns the last name of each thread.
func readNames(_ context.Context, path string) (agent.Bundle, error) {
	file, err := textfile.Open(path)
	if err != nil {
		return agent.Bundle{}, err
	}
	bundle := agent.Bundle{Titles: map[string]string{}}
	var warnings wire.Warnings
	err = wire.Records(textfile.Decode(file), &warnings, func(_ int, line []byte) error {
		var named payload
		err := wire.Decode(line, &named)
		if err == nil && named.ID != "" && named.ThreadName != "" {
			bundle.Titles[named.ID] = named.ThreadName
		}
		return err
	})
	if problems := warnings.List(); err == nil && problems != nil {
		err = errors.New(problems[0])
	}
	return bundle, errors.Join(err, file.Close())
}
