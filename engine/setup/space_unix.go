//go:build unix

package setup

import "golang.org/x/sys/unix"

// freeBytes returns the space that this user may still fill on the disk of path.
func freeBytes(path string) (int64, error) {
	var disk unix.Statfs_t
	err := unix.Statfs(path, &disk)
	//nolint:gosec,unconvert // the fields' types differ between systems, and no disk overflows them
	return int64(disk.Bavail) * int64(disk.Bsize), err
}
