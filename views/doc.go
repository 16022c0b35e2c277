// Package views renders the dashboard's pages from typed structs. It does no I/O.
package views
