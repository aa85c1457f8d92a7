// Command publish redraws figures/ and rewrites the docs' tables from data/results/, with no
// training and no data set. Run it with `make figures`.
package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"l2d/internal/files"
	"l2d/l2dlib/results"
)

func main() {
	log.SetFlags(0)
	if err := publish("."); err != nil {
		log.Fatal(err)
	}
}

func publish(root string) error {
	published, err := load(root)
	if err != nil {
		return err
	}
	figures, err := published.figures()
	if err != nil {
		return err
	}
	for name, figure := range figures {
		if err := figure.Save(filepath.Join(root, "figures", name)); err != nil {
			return err
		}
	}
	pages, err := published.pages(root)
	for path, text := range pages {
		if err := files.Write(path, []byte(text)); err != nil {
			return err
		}
	}
	return err
}

// published holds each results file's one panel, by the file's name.
type published map[string]results.Panel

func load(root string) (published, error) {
	all, dir := published{}, filepath.Join(root, "data", "results")
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), ".csv"); ok {
			rows, err := results.Read(filepath.Join(dir, entry.Name()))
			if err != nil {
				return nil, err
			}
			panels := results.Panels(rows)
			if len(panels) != 1 {
				return nil, fmt.Errorf("%s mixes %d studies or recipes: give each its own file", entry.Name(), len(panels))
			}
			all[name] = panels[0]
		}
	}
	return all, nil
}
