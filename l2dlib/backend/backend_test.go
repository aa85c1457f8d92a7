package backend

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAutoTakesTheFastestBackendThatWorks(t *testing.T) {
	broken := errors.New("no device")
	for _, c := range []struct {
		simd         bool
		errors       map[string]error
		want, notice string
	}{
		{true, nil, XLACUDA, ""},
		{true, map[string]error{XLACUDA: errMissing}, Go, ""},
		{true, map[string]error{XLACUDA: broken}, Go, "no device."},
		{false, map[string]error{XLACUDA: errMissing}, XLACPU, ""},
		{false, map[string]error{XLACUDA: errMissing, XLACPU: errMissing}, Go, ""},
	} {
		chosen, err := choose(c.simd, func(name string) (Backend, error) { return Backend{Name: name}, c.errors[name] })
		require.NoError(t, err)
		require.Equal(t, Backend{Name: c.want, Notice: c.notice}, chosen)
	}
}

func TestAMissingBackendSaysHowToGetIt(t *testing.T) {
	_, err := openXLA("absent")
	require.ErrorContains(t, err, "l2d install-xla absent")
	_, err = Open("gpu")
	require.ErrorContains(t, err, "use auto, go, xla:cpu or xla:cuda")
}
