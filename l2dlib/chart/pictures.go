package chart

import (
	"fmt"
	"image"

	xdraw "golang.org/x/image/draw"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Picture is a small image with a caption of up to two lines.
type Picture struct {
	Image   image.Image
	Caption string
}

// Pictures is a pane of up to MostPictures thumbnails.
type Pictures struct {
	Title    string
	Pictures []Picture
}

const pictureColumns, pictureRows = 5, 3

// MostPictures is how many thumbnails a pane holds.
const MostPictures = pictureColumns * pictureRows

func (g Pictures) plot(*palette) (*plot.Plot, error) {
	if len(g.Pictures) > MostPictures {
		return nil, fmt.Errorf("a pane holds %d pictures, not %d", MostPictures, len(g.Pictures))
	}
	p := newPlot(g.Title, "", "")
	p.HideAxes()
	p.Add(g)
	return p, nil
}

// Plot implements plot.Plotter.
func (g Pictures) Plot(canvas draw.Canvas, _ *plot.Plot) {
	const enlarge = 4 // Viewers blur what they have to enlarge themselves.
	caption := lettering(7)
	caption.XAlign, caption.YAlign = draw.XCenter, draw.YTop
	for i, picture := range g.Pictures {
		tile := draw.Tiles{Rows: pictureRows, Cols: pictureColumns}.At(canvas, i%pictureColumns, i/pictureColumns)
		side := min(tile.Size().X-4, tile.Size().Y-3*caption.Font.Size)
		corner := vg.Point{X: tile.Center().X - side/2, Y: tile.Max.Y - side}
		large := image.NewRGBA(image.Rectangle{Max: picture.Image.Bounds().Size().Mul(enlarge)})
		xdraw.NearestNeighbor.Scale(large, large.Bounds(), picture.Image, picture.Image.Bounds(), xdraw.Src, nil)
		tile.DrawImage(vg.Rectangle{Min: corner, Max: corner.Add(vg.Point{X: side, Y: side})}, large)
		tile.FillText(caption, vg.Point{X: tile.Center().X, Y: corner.Y - 1}, picture.Caption)
	}
}
