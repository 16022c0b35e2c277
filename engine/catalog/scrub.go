package catalog

import (
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// eraseOption has SQLite overwrite the rows and pages that it frees.
const eraseOption = "&_pragma=secure_delete(1)"

// Scrub sees that nothing deleted stays in the file or its log. It keeps other writers out only for moments.
// A catalog in memory cannot, so it removes the file's folder, with all that was derived there.
func (c *Catalog) Scrub(ctx context.Context) error {
	if c.FileError() == nil {
		if err := c.clearGaps(ctx); err != nil {
			return c.checked("scrub", err)
		}
	}
	if c.FileError() != nil {
		return wrap("scrub", os.RemoveAll(filepath.Dir(c.path)))
	}
	return c.checked("scrub", c.emptyLog(ctx))
}

// pagesAtOnce is how many pages one transaction clears.
const pagesAtOnce = 128

// clearGaps overwrites the one place that eraseOption does not: when SQLite rearranges a page, it leaves
// old copies of rows in the page's gap. VACUUM would do, but keeps writers out while it copies the whole file.
func (c *Catalog) clearGaps(ctx context.Context) error {
	var pages []int64
	err := Each(context.WithoutCancel(ctx), c.db(), func(rows *sql.Rows) error {
		var number int64
		var page sql.RawBytes
		err := rows.Scan(&number, &page)
		if hasLeftovers(page) {
			pages = append(pages, number)
		}
		return errors.Join(err, ctx.Err())
	}, `SELECT pgno, data FROM sqlite_dbpage WHERE substr(data, 1, 1) > x'01'`)
	for some := range slices.Chunk(pages, pagesAtOnce) {
		if err != nil || c.FileError() != nil {
			break
		}
		err = c.Update(ctx, func(t *Tx) {
			for _, number := range some {
				// It is read again, as it may have changed.
				for _, page := range column[[]byte](t, `SELECT data FROM sqlite_dbpage WHERE pgno = ?`, number) {
					clear(gapOf(page))
					t.exec(`UPDATE sqlite_dbpage SET data = ? WHERE pgno = ?`, page, number)
				}
			}
		})
	}
	return err
}

func hasLeftovers(page []byte) bool {
	gap := gapOf(page)
	return len(gap) > 0 && (gap[0] != 0 || !slices.Equal(gap[1:], gap[:len(gap)-1]))
}

// gapOf returns the unused bytes between a B-tree page's cell pointers and its cells, as sqlite.org/fileformat.html lays them out.
// Other pages start with the top byte of a page number, which is below 2 in a file under 512 GiB. The first holds only the schema.
func gapOf(page []byte) []byte {
	const interiorIndex, interiorTable, leafIndex, leafTable = 2, 5, 10, 13
	const leafHeader, interiorHeader = 8, 12
	if len(page) < interiorHeader {
		return nil
	}
	start, end := 2*int(binary.BigEndian.Uint16(page[3:])), int(binary.BigEndian.Uint16(page[5:]))
	switch page[0] {
	case leafIndex, leafTable:
		start += leafHeader
	case interiorIndex, interiorTable:
		start += interiorHeader
	default:
		return nil
	}
	if start > end || end > len(page) {
		return nil
	}
	return page[start:end]
}

const (
	// readerPatience is how long one read may go on before its process counts as suspended.
	readerPatience = 2 * time.Minute
	readerPause    = 20 * time.Millisecond
)

// emptyLog moves the write-ahead log into the file. SQLite would keep writers out
// while it waits for the readers of the log, so that wait is short, and repeated.
func (c *Catalog) emptyLog(ctx context.Context) (err error) {
	db, err := sql.Open("sqlite", c.fileURL("mode=rw&_pragma=busy_timeout(20)"))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	var busy, pages, moved int
	checkpoint := func(mode string) error {
		return db.QueryRowContext(ctx, `PRAGMA wal_checkpoint(`+mode+`)`).Scan(&busy, &pages, &moved)
	}
	for deadline := time.Now().Add(readerPatience); time.Now().Before(deadline); time.Sleep(readerPause) {
		// This copies most of it with writers let in.
		if err := checkpoint("PASSIVE"); err != nil {
			return err
		}
		if err := c.inTurn(ctx, func() error { return checkpoint("TRUNCATE") }); err != nil || busy == 0 {
			return err
		}
	}
	return errors.New("another process is in the middle of reading it; if that is suspended, resume it or end it")
}
