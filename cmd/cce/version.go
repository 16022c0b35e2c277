package main

// release is set when a release is built, with -ldflags "-X main.release=…".
var release = "0.1.0"

func version() string { return release }
