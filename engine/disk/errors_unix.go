//go:build unix

package disk

import "syscall"

var fullErrors = []error{syscall.ENOSPC, syscall.EDQUOT, syscall.EFBIG}

const readOnlyError = syscall.EROFS
