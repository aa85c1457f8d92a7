package main

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

const root, advice = "../..", "%s disagrees with data/results: run `make figures`"

func TestTheDocsTablesAgreeWithTheResults(t *testing.T) {
	all, err := load(root)
	require.NoError(t, err)
	pages, err := all.pages(root)
	require.NoError(t, err)
	require.NotEmpty(t, pages)
	tables, err := all.tableFiles(filepath.Join(root, "figures"))
	require.NoError(t, err)
	maps.Copy(pages, tables)
	for path, want := range pages {
		committed, err := os.ReadFile(path)
		require.NoError(t, err)
		require.Equal(t, want, string(committed), advice, path)
	}
}

func TestTheDockerImageGetsTheDataBehindTheFigures(t *testing.T) {
	rules, err := os.ReadFile(filepath.Join(root, ".dockerignore"))
	require.NoError(t, err)
	image := t.TempDir()
	for _, rule := range regexp.MustCompile(`(?m)^!(data/\w+)`).FindAllStringSubmatch(string(rules), -1) {
		folder := rule[1]
		require.NoError(t, os.CopyFS(filepath.Join(image, folder), os.DirFS(filepath.Join(root, folder))))
	}
	_, err = load(image)
	require.NoError(t, err)
}

func TestTheFiguresAgreeWithTheResults(t *testing.T) {
	all, err := load(root)
	require.NoError(t, err)
	figures, err := all.figures()
	require.NoError(t, err)
	require.Contains(t, figures, "cifar100-94")
	numbers := regexp.MustCompile(`-?\d+\.?\d*`)
	for name, figure := range figures {
		path := filepath.Join(root, "figures", name+".svg")
		committed, err := os.ReadFile(path)
		require.NoError(t, err)
		drawn, err := figure.Render("svg")
		require.NoError(t, err)
		// Another processor may round a coordinate's last digit the other way.
		values := func(svg []byte) (all []float64) {
			for _, text := range numbers.FindAll(svg, -1) {
				value, err := strconv.ParseFloat(string(text), 64)
				require.NoError(t, err)
				all = append(all, value)
			}
			return all
		}
		require.True(t, bytes.Equal(numbers.ReplaceAll(drawn, nil), numbers.ReplaceAll(committed, nil)), advice, path)
		require.InDeltaSlice(t, values(drawn), values(committed), 0.05, advice, path)
	}
}
