// Package netns gives a test two hosts of its own, as Linux network namespaces that reach
// only each other. Such a test needs root, ip, tc and nft, and skips unless GAMEWIRE_NETNS is set.
package netns
