//go:build race && linux

package main

const raced = true
