package main

// version is that of the release that this source is, or leads to.
const version = "2.0.0"
