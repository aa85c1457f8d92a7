package results

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"l2d/internal/files"
	"l2d/l2dlib"
)

// Read loads a results file, as Write saved it or as a spreadsheet saved it again: columns are
// found by name, and the separator is the one that the header uses.
func Read(path string) ([]Row, error) {
	text, err := files.ReadText(path, 100)
	if err != nil {
		return nil, err
	}
	rows, err := parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return rows, nil
}

func parse(text string) ([]Row, error) {
	reader, header, err := findHeader(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text))
	if err != nil {
		return nil, err
	}
	var rows []Row
	places := columnPlaces(header)
	lineOf, spelt := map[Row]int{}, Spellings{}
	for {
		record, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		// Joined files repeat the header.
		if strings.TrimSpace(strings.Join(record, "")) == "" || slices.Equal(columnPlaces(record), places) {
			continue
		}
		line, _ := reader.FieldPos(0)
		row, err := parseRow(record, places, len(header))
		if err = cmp.Or(err, spelt.Add("study", row.Study), spelt.Add("recipe", row.Recipe), spelt.Add("method", row.Method)); err != nil {
			return nil, fmt.Errorf("line %d: %w", line, err)
		}
		run := Row{Study: row.Study, Recipe: row.Recipe, Method: row.Method, Cost: row.Cost, Seed: row.Seed}
		if first, repeated := lineOf[run]; repeated {
			return nil, fmt.Errorf("lines %d and %d are the same run, %s at cost %v with seed %d: keep one", first, line, row.Method, row.Cost, row.Seed)
		}
		rows, lineOf[run] = append(rows, row), line
	}
	if len(rows) == 0 {
		return nil, errors.New("there is a header but no run")
	}
	return rows, nil
}

// Spellings catches a name typed in two ways, which would split one method's runs in two.
type Spellings map[[2]string]string

// Add returns an error if the name differs from an earlier one of its kind only in case, Unicode
// form or a full stop.
func (s Spellings) Add(kind, name string) error {
	folded := [2]string{kind, strings.TrimSuffix(strings.ToLower(norm.NFKC.String(name)), ".")}
	if earlier, found := s[folded]; found && earlier != name {
		return fmt.Errorf("%s %+q looks like %+q: spell them the same, or further apart", kind, name, earlier)
	}
	s[folded] = name
	return nil
}

// findHeader returns a reader just past the header, and the header.
func findHeader(text string) (*csv.Reader, []string, error) {
	const linesAboveHeader = 20
	closest := columnPlaces(nil)
	missing := func(places []int) (names []string) {
		for i, column := range new(Row).columns()[:requiredColumns] {
			if places[i] < 0 {
				names = append(names, column.name)
			}
		}
		return names
	}
	for _, separator := range ",;\t|" {
		reader := csv.NewReader(strings.NewReader(text))
		reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
		for range linesAboveHeader {
			record, _ := reader.Read() // A line that does not parse is not the header.
			places := columnPlaces(record)
			if len(missing(places)) == 0 {
				return reader, record, nil
			} else if len(missing(places)) < len(missing(closest)) {
				closest = places
			}
		}
	}
	return nil, nil, fmt.Errorf("not a results file: its header lacks %s", strings.Join(missing(closest), ", "))
}

func columnPlaces(header []string) (places []int) {
	for _, column := range new(Row).columns() {
		places = append(places, slices.IndexFunc(header, func(name string) bool {
			return strings.EqualFold(strings.Join(strings.Fields(name), "_"), column.name)
		}))
	}
	return places
}

func parseRow(record []string, places []int, width int) (row Row, err error) {
	if len(record) > width && strings.TrimSpace(strings.Join(record[width:], "")) != "" {
		return row, fmt.Errorf("it has %d columns, and the header %d", len(record), width)
	}
	if needed := slices.Max(places) + 1; len(record) < needed {
		return row, fmt.Errorf("it is cut off after %d of %d columns", len(record), needed)
	}
	for i, column := range row.columns() {
		cell := ""
		if places[i] >= 0 {
			cell = strings.TrimSpace(record[places[i]])
		}
		if cell == "" && i >= requiredColumns {
			continue
		}
		if err := parseCell(cell, column.field); err != nil {
			return row, fmt.Errorf("%s %w", column.name, err)
		}
	}
	for _, value := range []float64{row.Risk / 2, row.SystemAccuracy, row.ClassifierAccuracy, row.Coverage} {
		if value < 0 || value > 1 {
			return row, errors.New("a measure is out of range: they are fractions, not percentages")
		}
	}
	return row, l2dlib.CheckCost(row.Cost)
}

func parseCell(cell string, field any) error {
	if cell == "" {
		return errors.New("is empty")
	}
	if text, ok := field.(*string); ok {
		if *text = cell; strings.ContainsRune(cell, utf8.RuneError) {
			return fmt.Errorf("%q is not UTF-8: save the file as UTF-8", cell)
		} else if strings.ContainsFunc(cell, unicode.IsControl) {
			return fmt.Errorf("%q holds a control character", cell)
		}
		return nil
	}
	// A comma is a decimal one: only seconds, which nothing is drawn from, can reach thousands.
	number, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
	if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
		return fmt.Errorf("%q is not a plain number", cell)
	}
	if whole, ok := field.(*int); ok {
		if *whole = int(number); float64(*whole) != number {
			return fmt.Errorf("%q is not a whole number", cell)
		}
		return nil
	}
	*field.(*float64) = number
	return nil
}
