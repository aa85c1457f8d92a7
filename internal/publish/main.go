// Command publish redraws figures/ and rewrites the docs' tables from data/, with no training and
// no data set. Run it with `make figures`.
package main

import (
	"cmp"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"l2d/internal/files"
	"l2d/l2dlib/analysis"
	"l2d/l2dlib/results"
)

func main() {
	log.SetFlags(0)
	var flags struct {
		Export string `placeholder:"DIR" help:"Write to DIR/figures, and leave the docs alone."`
	}
	kong.Parse(&flags)
	if err := publish(".", flags.Export); err != nil {
		log.Fatal(err)
	}
}

func publish(root, export string) error {
	published, err := load(root)
	if err != nil {
		return err
	}
	figures, err := published.figures()
	if err != nil {
		return err
	}
	dir := filepath.Join(cmp.Or(export, root), "figures")
	for name, figure := range figures {
		if err := figure.Save(filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	texts, err := published.tableFiles(dir)
	if err == nil && export == "" {
		var pages map[string]string
		pages, err = published.pages(root)
		maps.Copy(texts, pages)
	}
	for path, text := range texts {
		err = cmp.Or(err, files.Write(path, []byte(text)))
	}
	if err == nil {
		log.Printf("Wrote %d figures and the tables to %s.", len(figures), dir)
	}
	return err
}

// published holds what data/ has of each study, by the file's name.
type published struct {
	panels, firstSeed map[string]results.Panel
	margins           map[string]analysis.MeasuredMargins
	deferrals         map[string][]analysis.Deferrals
}

func load(root string) (published, error) {
	p := published{
		panels: map[string]results.Panel{}, firstSeed: map[string]results.Panel{},
		margins: map[string]analysis.MeasuredMargins{}, deferrals: map[string][]analysis.Deferrals{},
	}
	data := filepath.Join(root, "data")
	return p, cmp.Or(
		eachFile(filepath.Join(data, "results"), ".csv", p.readResults),
		eachFile(filepath.Join(data, "margins"), ".json", readInto(p.margins)),
		eachFile(filepath.Join(data, "deferrals"), ".json", readInto(p.deferrals)))
}

func (p published) named(studies []string) (panels []results.Panel) {
	for _, name := range studies {
		panels = append(panels, p.panels[name])
	}
	return panels
}

func only(panels []results.Panel, methods []string) (narrowed []results.Panel) {
	for _, panel := range panels {
		narrowed = append(narrowed, panel.Only(methods...))
	}
	return narrowed
}

func (p published) readResults(name, path string) error {
	rows, err := results.Read(path)
	if err != nil {
		return err
	}
	panels := results.Panels(rows)
	if len(panels) != 1 {
		return fmt.Errorf("%s mixes %d studies or recipes: give each its own file", path, len(panels))
	}
	first := rows[0].Seed
	ofFirst := slices.DeleteFunc(rows, func(row results.Row) bool { return row.Seed != first })
	p.panels[name], p.firstSeed[name] = panels[0], results.Panels(ofFirst)[0]
	return nil
}

func readInto[T any](byName map[string]T) func(name, path string) error {
	return func(name, path string) error {
		value, err := files.ReadJSON[T](path)
		byName[name] = value
		return err
	}
}

func eachFile(dir, extension string, read func(name, path string) error) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), extension); ok && err == nil {
			err = read(name, filepath.Join(dir, entry.Name()))
		}
	}
	return err
}
