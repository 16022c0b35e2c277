package early

import (
	"os"
	"runtime"
	"runtime/debug"
)

// startPercent has the first collection come at 16 MB rather than 4, which a short command does not reach.
const startPercent = 400

func putOffCollecting() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(startPercent)
	}
}

// SetGCPercent is that of package debug, from the next collection on. GOGC overrides it.
func SetGCPercent(percent int) {
	if os.Getenv("GOGC") == "" {
		runtime.AddCleanup(new(*int), func(percent int) { debug.SetGCPercent(percent) }, percent)
	}
}
