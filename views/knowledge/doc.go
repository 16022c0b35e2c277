// Package knowledge renders the tabs of the Knowledge page.
package knowledge
