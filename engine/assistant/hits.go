package assistant

import (
	"context"
	"slices"
	"strings"

	"cce/engine/chat"
	"cce/engine/query"
	"cce/engine/result"
	"cce/engine/search"
)

const (
	shownHits = 8
	// searchedRunes is how much of a question is searched for.
	searchedRunes = 2000
)

// questionWords make a sentence a question and say nothing of its subject.
var questionWords = strings.Fields(`a about again an and any are at be can could did do does for from had has have how i in is it
	me my of on or our please remind
	said say should tell that the there this to us was we were what when where which who why will with would you`)

// Hits returns the best search hits for a question, which is what there is without a model.
func (a *Assistant) Hits(ctx context.Context, question Question) (result.Search, error) {
	words := strings.Fields(strings.ReplaceAll(chat.Excerpt(question.Text, searchedRunes), "?", " "))
	subject := slices.DeleteFunc(slices.Clone(words), func(word string) bool {
		return slices.Contains(questionWords, strings.ToLower(strings.Trim(word, ",.!")))
	})
	if len(subject) > 0 {
		words = subject
	}
	if len(words) == 0 {
		return result.Search{}, nil
	}
	if question.Project != "" {
		project, err := a.services.Projects.Find(ctx, question.Project)
		if err != nil {
			return result.Search{}, err
		}
		words = append([]string{"project:" + project.Key}, words...)
	}
	options := search.Options{Page: query.Page{Limit: shownHits}, NoFacets: true}
	return a.services.Search.Find(ctx, "-is:asked "+strings.Join(words, " "), options)
}
