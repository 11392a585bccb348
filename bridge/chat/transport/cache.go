package transport

import lru "github.com/hashicorp/golang-lru/v2"

// NewCache returns a cache for what a platform has said, which spares asking again. Size is at least one.
func NewCache[K comparable, V any](size int) *lru.Cache[K, V] {
	cache, _ := lru.New[K, V](size) // Fails only for a size below one.
	return cache
}
