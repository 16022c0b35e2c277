package catalog

import (
	"context"

	"cce/engine/chat"
)

// archiveOnly is the condition on a session that no file holds. Whether one on another machine still does is not known.
const archiveOnly = `(archive_only AND NOT EXISTS (SELECT 1 FROM marks JOIN json_each(stored, '$.sources')
	WHERE kind = '` + string(chat.MachineMark) + `' AND value ->> 'machine' = mark ->> 'to'))`

// nameMachines tells sessions which machines have read them.
func (c *Catalog) nameMachines(ctx context.Context, q querier, sessions map[string]*chat.SessionSummary) error {
	marks, err := marksOfKind(ctx, q, chat.MachineMark)
	names := chat.MachineNames(marks)
	for _, session := range sessions {
		session.Machines = chat.MachinesOf(session.Stored.Sources, names, c.Self)
	}
	return err
}
