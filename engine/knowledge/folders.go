package knowledge

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"cce/engine/input"
	"cce/engine/reply"
	"cce/engine/result"
)

// A folder exists while a card names it. Those made ahead of any card are listed by project key.
const emptyFolders document[map[string][]string] = "folders.json"

func inFolder(folder, above string) bool {
	return strings.HasPrefix(strings.ToLower(folder)+"/", strings.ToLower(above)+"/")
}

// folders counts the cards in each folder, with those below it. Letter case does not tell folders apart.
func (s *Cards) folders(cards []card, project result.Project) ([]result.Tally, error) {
	made, err := emptyFolders.load(s.dir)
	tallies := map[string]result.Tally{}
	count := func(folder string, cards int) {
		for ; folder != "" && folder != "."; folder = path.Dir(folder) {
			// The key sorts a folder's own next to it.
			key := strings.ReplaceAll(strings.ToLower(folder), "/", "\x00")
			name := min(cmp.Or(tallies[key].Value, folder), folder)
			tallies[key] = result.Tally{Value: name, Label: name, Count: tallies[key].Count + cards}
		}
	}
	for of, names := range made {
		for _, name := range names {
			if of == "" || belongs(project, of) {
				count(tidyFolder(name), 0)
			}
		}
	}
	for _, c := range cards {
		count(c.Folder, 1)
	}
	var folders []result.Tally
	for _, key := range slices.Sorted(maps.Keys(tallies)) {
		folders = append(folders, tallies[key])
	}
	return folders, err
}

// AddFolder makes a folder ahead of its cards.
func (s *Cards) AddFolder(ctx context.Context, projectText, folder string) (result.Done, error) {
	folder, err := input.Text("folder", tidyFolder(folder), maxTitle)
	if err == nil && folder == "" {
		err = reply.Errorf(reply.BadRequest, "A folder needs a name.")
	}
	if err != nil {
		return result.Done{}, err
	}
	err = s.publisher.write(ctx, func() error {
		project, err := s.projects.saved(ctx, projectText)
		if err != nil {
			return err
		}
		return emptyFolders.change(s.dir, func(made *map[string][]string) error {
			put(made, project.Key, union((*made)[project.Key], []string{folder}))
			return nil
		})
	})
	return result.Done{Code: reply.KnowledgeSaved, Message: fmt.Sprintf("Added the folder “%s”.", folder)}, err
}

// put sets a key of a map that may be nil.
func put[V any](into *map[string]V, key string, value V) {
	if *into == nil {
		*into = map[string]V{}
	}
	(*into)[key] = value
}

// Organize files each of a project's cards that is in no folder, if one folder's
// name fits its title, category and tags better than any other's.
func (s *Cards) Organize(ctx context.Context, projectText string) (result.Done, error) {
	project, err := s.projects.named(ctx, projectText)
	if err != nil {
		return result.Done{}, err
	}
	moved := 0
	err = s.publisher.write(ctx, func() error {
		set, err := s.files.load()
		if err != nil {
			return err
		}
		folders, err := s.folders(set.inUse(project), project)
		for _, c := range set.inUse(project) {
			if err == nil && c.Folder == "" {
				if c.Folder = bestFolder(c, folders); c.Folder != "" {
					moved, err = moved+1, s.files.store(c)
				}
			}
		}
		return err
	})
	return result.Done{Code: reply.KnowledgeSaved, Message: "Filed " + result.Count(moved, "card") + "."}, err
}

func bestFolder(c card, folders []result.Tally) (best string) {
	words, most := wordsOf(c.Title+" "+c.Category+" "+strings.Join(c.Tags, " ")), 0
	for _, folder := range folders {
		fits := 0
		for _, word := range wordsOf(folder.Value) {
			if slices.Contains(words, word) || slices.Contains(words, word+"s") || slices.Contains(words, strings.TrimSuffix(word, "s")) {
				fits++
			}
		}
		if fits > most {
			best, most = folder.Value, fits
		} else if fits == most && (best == "" || !inFolder(folder.Value, best)) {
			best = ""
		}
	}
	return best
}
