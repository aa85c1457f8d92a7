package encoder

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"l2d/internal/testbed"
)

const mockName = "someone/tiny"

// mockHub serves folders as the revisions of one model, and redirects for weights as the real hub does.
type mockHub struct {
	*httptest.Server
	newest    atomic.Int32
	downloads atomic.Int32 // Of weights.
}

func mockCommit(revision int) string { return fmt.Sprintf("%040d", revision) }

func newMockHub(t *testing.T, revisions ...string) *mockHub {
	hub, routes := &mockHub{}, http.NewServeMux()
	list := func(w http.ResponseWriter, revision int) {
		fmt.Fprintf(w, `{"sha": %q, "siblings": [{"rfilename": "config.json"},
			{"rfilename": "preprocessor_config.json"}, {"rfilename": %q}]}`, mockCommit(revision), weightsFile)
	}
	listings := "/api/models/" + mockName + "/revision/"
	routes.HandleFunc(listings+"main", func(w http.ResponseWriter, _ *http.Request) { list(w, int(hub.newest.Load())) })
	for i, dir := range revisions {
		weights, stored := read(t, dir, weightsFile), "/stored/"+mockCommit(i)
		prefix := "/" + mockName + "/resolve/" + mockCommit(i) + "/"
		routes.HandleFunc(listings+mockCommit(i), func(w http.ResponseWriter, _ *http.Request) { list(w, i) })
		routes.Handle(prefix, http.StripPrefix(prefix, http.FileServer(http.Dir(dir))))
		routes.HandleFunc(prefix+weightsFile, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("X-Linked-Etag", fmt.Sprintf(`"%x"`, sha256.Sum256(weights)))
			w.Header().Set("X-Linked-Size", strconv.Itoa(len(weights)))
			http.Redirect(w, r, stored, http.StatusFound)
		})
		routes.HandleFunc(stored, func(w http.ResponseWriter, r *http.Request) {
			hub.downloads.Add(1)
			http.ServeFile(w, r, filepath.Join(dir, weightsFile))
		})
	}
	hub.Server = httptest.NewServer(routes)
	t.Cleanup(hub.Close)
	t.Setenv("HF_ENDPOINT", hub.URL)
	return hub
}

func TestAPinOpensItsOwnRevisionAndNeedsNoNetworkOnceDownloaded(t *testing.T) {
	hub := newMockHub(t, testbed.TinyVision(t, 1), testbed.TinyVision(t, 2))
	first, second := scratch(t), scratch(t)
	var pin Pin
	require.NoError(t, json.Unmarshal(marshal(t, mustOpen(t, mockName, first).Pin()), &pin))
	assert.Equal(t, Pin{Name: mockName, Revision: mockCommit(0), Checksum: pin.Checksum, Side: tinySide}, pin)

	hub.newest.Store(1)
	assert.NotEqual(t, pin.Checksum, mustOpen(t, mockName, second).Pin().Checksum)
	reopen := func(name string, options Options) {
		e, err := OpenPinned(t.Context(), pin, name, options)
		require.NoError(t, err)
		assert.Equal(t, pin, e.Pin())
		e.Close()
	}
	reopen(mockName, second)
	assert.EqualValues(t, 3, hub.downloads.Load())

	hub.Close()
	reopen("", first)
	reopen("", second)
	assert.Equal(t, pin, mustOpen(t, mockName, first).Pin())
	_, err := OpenPinned(t.Context(), pin, "", scratch(t))
	assert.ErrorContains(t, err, "has not been downloaded, and "+hub.URL+" cannot be reached")
}

func TestAPinTakesACopyAndNothingElse(t *testing.T) {
	model, options := testbed.TinyVision(t, 1), scratch(t)
	newMockHub(t, model)
	pin := mustOpen(t, mockName, options).Pin()
	copied, err := OpenPinned(t.Context(), pin, model, Options{Backend: options.Backend, NoCache: true})
	require.NoError(t, err)
	assert.Equal(t, pin, copied.Pin())
	copied.Close()

	folderPin := mustOpen(t, model, options).Pin()
	edit(t, model, "preprocessor_config.json", "0.485", "0.5")
	for _, other := range []string{model, testbed.TinyVision(t, 2), "someone/else"} {
		_, err = OpenPinned(t.Context(), pin, other, options)
		assert.ErrorContains(t, err, "is not the pinned one, "+mockName)
	}
	require.NoError(t, os.RemoveAll(model))
	_, err = OpenPinned(t.Context(), folderPin, "", options)
	assert.ErrorContains(t, err, model+": there is no such folder")
	pin.Revision = "../main"
	_, err = OpenPinned(t.Context(), pin, "", options)
	assert.ErrorContains(t, err, "is not a commit")
}

func TestBadModelsAreRefused(t *testing.T) {
	changed := func(name, old, replacement string) string {
		dir := testbed.TinyVision(t, 1)
		edit(t, dir, name, old, replacement)
		return dir
	}
	hub := newMockHub(t, changed("config.json", "dinov2", "gpt2"))
	cut := testbed.TinyVision(t, 1)
	weights := read(t, cut, weightsFile)
	write(t, cut, weightsFile, weights[:len(weights)-1])
	pointer := testbed.TinyVision(t, 1)
	write(t, pointer, weightsFile, strings.Repeat("not weights ", 9))

	for _, c := range []struct{ name, want string }{
		{mockName, `its type "gpt2" is not supported`},
		{"someone/else", "has no such public model"},
		{"minilm", "or one of all-MiniLM-L6-v2, dinov2-small"},
		{t.TempDir(), "it has no config.json"},
		{cut, "its weights are corrupt"},
		{pointer, "its weights are corrupt"},
		{changed("config.json", "{", "["), "cannot read"},
		{changed("config.json", `"mlp_ratio": 2`, `"mlp_ratio": 4`), "the configuration needs [64 16]"},
		{changed("config.json", `layers": 2`, `layers": 2000000000`), "encoder.layer.2"},
		{changed("config.json", `heads": 2`, `heads": 0`), "impossible"},
		{changed("config.json", `"patch_size": 7`, `"patch_size": 8`), "a multiple of 8 pixels"},
		{changed("config.json", "{", `{"use_swiglu_ffn": true,`), "SwiGLU"},
		{changed("preprocessor_config.json", "0.229", "0"), "does not standardise"},
	} {
		_, err := Open(t.Context(), c.name, scratch(t))
		assert.ErrorContains(t, err, c.want)
		assert.ErrorContains(t, err, c.name)
	}
	assert.Zero(t, hub.downloads.Load(), "a model is refused before its weights are downloaded")
}
