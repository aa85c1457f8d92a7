package l2dlib

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
)

// Stream returns the random numbers that a seed gives for one purpose, such as "split".
// Streams are independent, so a method that draws more for one purpose shifts no other.
func Stream(seed int, purpose string) *rand.Rand {
	return rand.New(rand.NewChaCha8(sha256.Sum256(fmt.Appendf(nil, "%d/%s", seed, purpose))))
}
