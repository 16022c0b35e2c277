package main

// version is that of the release that this source is, or leads to.
const version = "1.0.0"
